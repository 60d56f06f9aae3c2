"""`export` chooses by the file's ending."""

import pypdfium2

from mimoflow_desktop.documents.parsers.workbook import sheets
from support.scripts import MODEL


def test_the_ending_chooses_what_is_written(project, model, tmp_path):
    project.workflow(
        'return { summary: "Two **rows**", rows: [{ id: "007", n: 1.5 }, { id: "=a|<b>" }], k: 1 }'
    )
    run = project.json("run", "test", "--model", MODEL)["runID"]

    def export(name, *flags):
        done = project.cli("export", run, "-o", tmp_path / name, *flags)
        assert done.returncode == 0, done.stderr
        return (tmp_path / name).read_bytes()

    assert export("a.CSV").decode("utf-8-sig") == "id,n\r\n007,1.5\r\n'=a|<b>,\r\n"
    assert sheets(export("a.xlsx"))[0].rows == [["id", "n"], ["007", 1.5], ["=a|<b>", ""]]
    assert export("a.md").startswith(b"Two **rows**\n\n| id | n |\n| --- | --- |\n| 007 | 1.5 |")
    assert "=a|<b>" in pypdfium2.PdfDocument(export("a.pdf"))[0].get_textpage().get_text_range()
    page = export("a.html", "--result")
    assert b"<td>=a|&lt;b&gt;</td>" in page and b"Script" not in page


def test_a_report_is_not_a_table(project, model, tmp_path):
    project.workflow('return "Words"')
    run = project.json("run", "test", "--model", MODEL)["runID"]
    done = project.cli("export", run, "-o", tmp_path / "a.csv")
    assert done.returncode and "not a table" in done.stderr and not (tmp_path / "a.csv").exists()
