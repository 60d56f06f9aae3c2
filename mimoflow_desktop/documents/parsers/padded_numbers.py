"""The numbers that an .xlsx file shows as codes, such as 7 in the format `000`. Calamine reads no formats."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from mimoflow_desktop.documents.model import ZIP

# A format's parts: a digit's place, quoted text, an escaped character, or a separator.
PART = re.compile(r'(0)|"([^"]*)"|\\(.)|([-+ ()])')


def padded_numbers(content: bytes) -> Iterator[tuple[str, int, int, str]]:
    """Each one's sheet, its row and column counted from 0, and its text."""
    if not _may_have_any(content):
        return
    import openpyxl  # ten times slower than calamine

    for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # some programs write wrong ones
        for row in sheet.iter_rows():
            for cell in row:
                is_whole = type(cell.value) in (int, float) and cell.value >= 0 and cell.value % 1 == 0
                if is_whole and (text := _padded(int(cell.value), cell.number_format)):
                    yield sheet.title, cell.row - 1, cell.column - 1, text


def _may_have_any(content: bytes) -> bool:
    if not content.startswith(ZIP):
        return False
    styles = zipfile.Path(io.BytesIO(content), "xl/styles.xml")
    formats = ElementTree.fromstring(styles.read_bytes()).iterfind(".//{*}numFmt") if styles.exists() else ()
    return any(_padded(1, each.get("formatCode", "")) for each in formats)


def _padded(number: int, number_format: str) -> str:
    """As Excel shows it, or "" unless the format is two or more zeros with only fixed text among them."""
    positive = number_format.partition(";")[0]
    parts = PART.findall(positive)
    places = sum(bool(zero) for zero, *_ in parts)
    if places < 2 or PART.sub("", positive):
        return ""
    digits = str(number).zfill(places)
    spare = len(digits) - places  # these go in the first place
    filling = iter([digits[: spare + 1], *digits[spare + 1 :]])
    return "".join(next(filling) if zero else "".join(fixed) for zero, *fixed in parts)
