"""Tells whether a file holds only data, so that the system may be asked to open it.

A run chooses both the name and the content of what it writes, so both are checked. A PDF never counts,
because it can hide a script.
"""

import csv
import io
import re
import zipfile
from pathlib import Path
from xml.parsers import expat

from mimoflow_desktop.documents.model import ZIP
from mimoflow_desktop.documents.table_writing import is_formula

PASSIVE_ENDINGS = (".xlsx", ".docx", ".pptx", ".csv")
PASSIVE_PART = re.compile(r".*(/|\.(xml|rels|vml|png|jpe?g|gif)|/printerSettings\d*\.bin)")
OTHER_FORMAT = re.compile(r"\s*(<|#!|\[Desktop|ID;|sep=)", re.IGNORECASE)  # programs go by how a file begins
MOST_RELATIONS_BYTES = 1 << 20


def is_passive(path: Path) -> bool:
    """Whether it is a table or an Office document in which nothing runs. Blocks."""
    ending = path.suffix.lower()
    if ending not in PASSIVE_ENDINGS or path.is_symlink() or not path.is_file():
        return False
    try:
        content = path.read_bytes()
        return _is_plain_csv(content) if ending == ".csv" else _is_plain_office(content)
    except Exception:  # a damaged archive fails in many ways
        return False


def _is_plain_csv(content: bytes) -> bool:
    """No cell is a formula, whichever separator the spreadsheet assumes."""
    text = content.decode("utf-8-sig")
    rows = (row for each in ",;\t" for row in csv.reader(io.StringIO(text, newline=""), delimiter=each))
    return not ("\0" in text or OTHER_FORMAT.match(text) or any(any(map(is_formula, row)) for row in rows))


def _is_plain_office(content: bytes) -> bool:
    """It has no macro or embedded object, and links to no template or data outside itself."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        relations = (
            archive.open(name).read(MOST_RELATIONS_BYTES) for name in names if name.endswith(".rels")
        )
        return (
            content.startswith(ZIP)
            and "[Content_Types].xml" in names
            and all(map(PASSIVE_PART.fullmatch, names))
            and not any(map(_loads_more, relations))
        )


def _loads_more(relations: bytes) -> bool:
    found: list[dict[str, str]] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda _, attributes: found.append(attributes)
    parser.Parse(relations, True)
    return any(
        each.get("TargetMode") == "External" and not each["Type"].endswith("/hyperlink") for each in found
    )
