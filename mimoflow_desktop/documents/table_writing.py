"""Writes a table as CSV or XLSX. Text stays text, and no cell becomes a formula."""

import csv
import io
import re
from typing import Any

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.documents.model import Table, cell_text, percentage

FORMULA = re.compile(r"\s*[=+\-@]")
SIGNED_NUMBER = re.compile(r"[-+](\d[\d.,]*([eE][-+]?\d+)?%?)?")
PERCENTAGE = re.compile(r"-?\d+(\.\d+)?%")
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS, EXCEL_EXACT = 1_048_576, 16_384, 32_767, 10**15
EXCEL_ROUNDED = 10**11  # from here a number with no format shows as 1.23E+11
WIDEST_COLUMN, SAMPLE_ROWS = 60, 200
LINE_POINTS, HIGHEST_ROW = 15, 409


def write_csv(table: Table) -> bytes:
    """A table as CSV, in UTF-8 with a byte order mark, without which Excel garbles it."""
    return delimited(table, ",").encode("utf-8-sig")


def delimited(table: Table, separator: str) -> str:
    """A table as text. What a spreadsheet would run as a formula gets an apostrophe in front."""
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(map(_inert, row) for row in (table.columns, *table.rows))
    return file.getvalue()


def _inert(value: Json) -> str:
    text = cell_text(value)
    return f"'{text}" if is_formula(text) else text


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would run it, as a cell of a CSV file."""
    return bool(FORMULA.match(text)) and not SIGNED_NUMBER.fullmatch(text)


def write_xlsx(table: Table) -> bytes:
    """One sheet, with a header that stays in sight and filters. Raises Refused rather than cut anything."""
    import xlsxwriter

    if len(table.rows) >= EXCEL_ROWS or len(table.columns) > EXCEL_COLUMNS:
        raise Refused(tr("The table has more rows or columns than Excel holds. Save it as CSV."))
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        bold = book.add_format({"bold": True, "bottom": 1})
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        percent = [book.add_format({"num_format": each, "valign": "top"}) for each in ("0%", "0.0#%")]
        in_full = book.add_format({"num_format": "0", "valign": "top"})
        for at, name in enumerate(table.columns):
            texts = [name, *(cell_text(row[at]) for row in table.rows[:SAMPLE_ROWS])]
            sheet.set_column(at, at, min(max(map(_width, texts)) + 4, WIDEST_COLUMN))
            _write_cell(sheet, 0, at, name, bold)
        for number, row in enumerate(table.rows, 1):
            # LibreOffice does not fit a row to its wrapped text, and so would show only the first line.
            if (lines := max((_lines(cell_text(value)) for value in row), default=1)) > 1:
                sheet.set_row(number, min(lines * LINE_POINTS, HIGHEST_ROW))
            for at, value in enumerate(row):
                if (share := _share(value)) is not None:
                    sheet.write_number(number, at, share, percent["." in value])
                else:
                    is_long = isinstance(value, int) and EXCEL_ROUNDED <= abs(value) < EXCEL_EXACT
                    _write_cell(sheet, number, at, value, in_full if is_long else wrapped)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table.rows), max(len(table.columns) - 1, 0))
    return file.getvalue()


def _share(value: Json) -> float | None:
    """The number of a percentage that reads back as the same text, so that a sheet can still add it up."""
    share = float(f"{value[:-1]}e-2") if isinstance(value, str) and PERCENTAGE.fullmatch(value) else None
    return share if share is not None and percentage(share) == value else None


def _width(text: str) -> int:
    """About how many digits wide it is, of which a Chinese character takes two."""
    return len(text) if text.isascii() else (len(text) + len(text.encode())) // 2


def _lines(text: str) -> int:
    """About how many lines a text takes in the widest column."""
    return sum(_width(line) // WIDEST_COLUMN + 1 for line in text.split("\n"))


def _write_cell(sheet: Any, row: int, column: int, value: Json, style: Any) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value, style)
    elif isinstance(value, int | float) and abs(value) < EXCEL_EXACT:
        sheet.write_number(row, column, value, style)
    elif len(text := cell_text(value)) > EXCEL_CHARACTERS:
        message = tr("Row {row}, column {column} has more text than an Excel cell holds. Save it as CSV.")
        raise Refused(message.format(row=row + 1, column=column + 1))
    elif text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy such a string into the file as XML.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    elif text:
        sheet.write_string(row, column, text, style)
