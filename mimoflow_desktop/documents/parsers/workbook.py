"""A workbook's sheets as cells, or as text."""

import csv
import datetime
import io

from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from mimoflow_desktop.documents.model import MOST_CELLS, OLD_OFFICE, Cell, Page, Sheet, Unreadable
from mimoflow_desktop.documents.parsers.number_formats import apply_formats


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
    apply_formats(content, found)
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
