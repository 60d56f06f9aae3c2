"""Reads a table from a CSV file or a workbook, as people really save them."""

import asyncio
import csv
import io
import itertools
import re
import statistics
from collections import Counter
from collections.abc import Sequence

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.documents.model import MOST_CELLS, Cell, Sheet, Table, cell_text, is_document
from mimoflow_desktop.documents.reading import check_size, read_sheets, refusal
from mimoflow_desktop.documents.text import decode_text

SEPARATORS = "\t;,|"
SAMPLE_ROWS = 100
NUMBER = re.compile(r"[-+]?\d[\d.,]*")


class SeveralSheets(Refused):
    """The caller must choose one of `sheets`."""

    def __init__(self, name: str, sheets: list[str]) -> None:
        text = tr("{name} has several sheets: {sheets}. Choose one.", name=name, sheets=", ".join(sheets))
        super().__init__(text)
        self.sheets = sheets


async def read_table(content: bytes, name: str, *, sheet: str = "", header_row: int = 0) -> Table:
    """A CSV file's cells are text, as typed. A workbook's are text, numbers and booleans.

    Empty rows and columns are left out. `header_row` counts from 1, and without it the header is looked for.
    """
    rows: Sequence[Sequence[Cell]]
    if is_document(content):
        rows = _chosen(await read_sheets(content, name), name, sheet).rows
    else:
        rows = await asyncio.to_thread(_csv_rows, content, name)
    return await asyncio.to_thread(_table, rows, name, header_row)


def _chosen(sheets: list[Sheet], name: str, wanted: str) -> Sheet:
    if not sheets:
        raise Refused(tr("{name} holds no table.", name=name))
    if wanted:
        for sheet in sheets:
            if sheet.name.strip().casefold() == wanted.strip().casefold():
                return sheet
        text = tr("{name} has no table on a sheet called {wanted}. It has: {sheets}.")
        raise Refused(text.format(name=name, wanted=wanted, sheets=", ".join(each.name for each in sheets)))
    shown = [sheet for sheet in sheets if not sheet.hidden] or sheets
    if len(shown) > 1:
        raise SeveralSheets(name, [sheet.name for sheet in shown])
    return shown[0]


def _csv_rows(content: bytes, name: str) -> list[list[str]]:
    check_size(content, name)
    if (text := decode_text(content)) is None:
        raise refusal("not-a-document", name)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    file = io.StringIO(text, newline="")
    separator = _separator(file)
    first = next((line for line in text[:10_000].splitlines() if separator in line), "")
    is_spaced = 0 < first.count(separator) == first.count(f"{separator} ")
    reader = csv.reader(file, delimiter=separator, skipinitialspace=is_spaced, strict=True)
    rows, cells, line = [], 0, 1
    try:
        for row in reader:
            rows.append(row)
            cells, line = cells + len(row) + (not row), reader.line_num + 1
            if cells > MOST_CELLS:
                raise refusal("cells", name)
    except csv.Error:
        message = tr("{name} has a stray or unclosed quotation mark in the row at line {line}.")
        raise Refused(message.format(name=name, line=line)) from None
    return rows


def _separator(file: io.StringIO) -> str:
    """The one that splits the most rows into the same number of cells. It leaves the file at its start."""

    def agreeing_rows(separator: str) -> tuple[int, int]:
        rows = filter(None, csv.reader(file, delimiter=separator))
        widths = [len(row) for row in itertools.islice(rows, SAMPLE_ROWS)]
        file.seek(0)
        split = Counter(width for width in widths if width > 1)
        if not split or _is_one_column(widths):
            return 0, 0
        return max((count, width) for width, count in split.items())

    best, separator = max(((agreeing_rows(each), each) for each in SEPARATORS), key=lambda pair: pair[0])
    return separator if best[0] else "\0"


def _is_one_column(widths: list[int]) -> bool:
    """Whether rows of these widths are prose with a comma here and there, rather than a title and a table."""
    below_title = list(itertools.dropwhile(lambda width: width == 1, widths))
    return widths[0] == 1 and (len(below_title) < 2 or below_title.count(1) * 3 > len(below_title))


def _table(rows: Sequence[Sequence[Cell]], name: str, header_row: int) -> Table:
    filled = [(number, row) for number, row in enumerate(rows, 1) if any(map(_is_filled, row))]
    start = header_row or (_header_row(filled[:SAMPLE_ROWS], name) if filled else 0)
    above = [" ".join(map(cell_text, filter(_is_filled, row))) for number, row in filled if number < start]
    body = [row for number, row in filled if number >= start]
    if not body:
        raise Refused(tr("{name} holds no table.", name=name))
    width = max(map(len, body))
    if width * len(body) > MOST_CELLS:
        raise refusal("cells", name)
    used = [at for at in range(width) if any(at < len(row) and _is_filled(row[at]) for row in body)]
    header, *records = ([row[at] if at < len(row) else "" for at in used] for row in body)
    return Table(_unique_names(header), records, above)


def _is_filled(cell: Cell) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def _header_row(rows: list[tuple[int, Sequence[Cell]]], name: str) -> int:
    """The first row that reaches as far right as most do, or fills over half of their columns."""
    places = [[at for at, cell in enumerate(row) if _is_filled(cell)] for _, row in rows]
    left = min(each[0] for each in places)
    reaches = [each[-1] + 1 - left for each in places]
    usual = max(statistics.multimode(reaches))
    apart = (at for at in range(1, min(len(rows), 6)) if at == 1 or rows[at][0] > rows[at - 1][0] + 1)
    if usual == 1 and any(reaches[at] > 1 for at in apart):
        usual = 2  # a title, then a header over columns that are still to be filled in
    at = next(at for at, each in enumerate(places) if reaches[at] >= usual or len(each) * 2 > usual)
    number, header = rows[at]
    if at and rows[at - 1][0] == number - 1 and NUMBER.fullmatch(cell_text(header[places[at][0]])):
        raise _unclear_header(name, number - 1, number)
    full = next((below for below in range(at, len(rows) - 1) if len(places[below]) >= usual), at)
    if full == at or any(_has_number(row) for _, row in rows[at + 1 : full + 1]):
        return number
    # A row with gaps is either a header that lacks some names, or notes that are spread over the width.
    is_sparse, heads_numbers = len(places[at]) * 2 < usual, _has_number(rows[full + 1][1])
    if is_sparse and heads_numbers:
        return rows[full][0]
    if is_sparse or heads_numbers:
        raise _unclear_header(name, number, rows[full][0])
    return number


def _has_number(row: Sequence[Cell]) -> bool:
    return any(NUMBER.fullmatch(cell_text(cell)) for cell in row)


def _unclear_header(name: str, one: int, other: int) -> Refused:
    message = tr("In {name}, the header could be row {one} or row {other}. Choose one.")
    return Refused(message.format(name=name, one=one, other=other))


def _unique_names(header: list[Cell]) -> list[str]:
    """An empty name becomes `Column 3`, and a repeated one `name (2)`."""
    typed = [cell_text(cell).strip() or f"Column {number}" for number, cell in enumerate(header, 1)]
    taken, uses, names = set(typed), Counter[str](), []
    for name in typed:
        uses[name] += 1
        while uses[name] > 1 and f"{name} ({uses[name]})" in taken:
            uses[name] += 1
        names.append(f"{name} ({uses[name]})" if uses[name] > 1 else name)
    return names
