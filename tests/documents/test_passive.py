import io
import zipfile

import pytest

from mimoflow_desktop.documents import Table, is_passive, write_csv, write_xlsx

TABLE = Table(["#", "name"], [[1, "=1+1"], [True, -2], [2, "王\nb"]])
LINK = '<Relationships><Relationship Type="x/{}" Target="other" TargetMode="External"/></Relationships>'


def workbook_with(name, content):
    file = io.BytesIO(write_xlsx(TABLE))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr(name, content)
    return file.getvalue()


FILES = {
    "ours.xlsx": (write_xlsx(TABLE), True),
    "ours.csv": (write_csv(TABLE), True),
    "linked.xlsx": (workbook_with("a.rels", LINK.format("hyperlink")), True),
    "template.xlsx": (workbook_with("a.rels", LINK.format("attachedTemplate")), False),
    "macro.xlsx": (workbook_with("xl/vbaProject.bin", ""), False),
    "ours.xlsm": (write_xlsx(TABLE), False),
    "script.xlsx": (b"#!/bin/sh\n", False),
    "page.csv": (b"<html></html>", False),
    "formula.csv": (b"a;=1+1", False),
    "go.bat": (b"echo", False),
}


@pytest.mark.parametrize("name", FILES)
def test_only_a_document_of_plain_data_is_passive(tmp_path, name):
    content, passive = FILES[name]
    (tmp_path / name).write_bytes(content)
    assert is_passive(tmp_path / name) is passive
