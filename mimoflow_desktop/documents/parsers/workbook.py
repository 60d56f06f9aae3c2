"""A workbook's sheets as cells, or as text."""

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from mimoflow_desktop.documents.model import MOST_CELLS, OLD_OFFICE, ZIP, Cell, Page, Sheet, Unreadable

# A format's parts: a digit's place, quoted text, an escaped character, or a separator.
PART = re.compile(r'(0)|"([^"]*)"|\\(.)|([-+ ()])')


def sheets(content: bytes) -> list[Sheet]:
    """The sheets that hold anything."""
    book, found, cells = _open(content), [], 0
    for about in book.sheets_metadata:
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        if not sheet.end:
            continue
        cells += (sheet.end[0] + 1) * (sheet.end[1] + 1)
        if cells > MOST_CELLS:
            raise Unreadable("cells")
        rows = [list(map(_cell, row)) for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]
        found.append(Sheet(about.name, about.visible != SheetVisibleEnum.Visible, rows))
    rows_of = {sheet.name: sheet.rows for sheet in found}
    for name, row, column, text in _padded_numbers(content):
        rows_of[name][row][column] = text
    return found


def pages(content: bytes) -> list[Page]:
    found = sheets(content)
    return [
        Page(f"[Sheet {n} of {len(found)}{', hidden' if sheet.hidden else ''}: {sheet.name}]", _csv(sheet))
        for n, sheet in enumerate(found, 1)
    ]


def _open(content: bytes) -> CalamineWorkbook:
    try:
        return CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError:
        raise Unreadable("encrypted") from None
    except CalamineError:
        streams = (name.encode("utf-16-le") for name in ("WordDocument", "PowerPoint Document"))
        is_old = content.startswith(OLD_OFFICE) and any(name in content for name in streams)
        raise Unreadable("old-format" if is_old else "damaged") from None


def _cell(value: object) -> Cell:
    """A number has the 15 digits that Excel shows. Dates and times are ISO text."""
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else float(f"{value:.15g}")
    if isinstance(value, str | int):
        return value
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value.value if isinstance(value, CellError) else str(value)


def _csv(sheet: Sheet) -> str:
    file = io.StringIO()
    rows = (row if any(cell != "" for cell in row) else [] for row in sheet.rows)
    csv.writer(file, lineterminator="\n").writerows(rows)
    return file.getvalue().rstrip("\n")


def _padded_numbers(content: bytes) -> Iterator[tuple[str, int, int, str]]:
    """The numbers that an .xlsx file shows as codes, such as 7 in the format `000`, which calamine ignores.

    Gives each one's sheet, its row and column counted from 0, and its text.
    """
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
