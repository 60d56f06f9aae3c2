"""The numbers that a workbook shows as codes, such as 007, or as percentages. Calamine reads no formats."""

import functools
import io
import itertools
import posixpath
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from xml.etree import ElementTree

from mimoflow_desktop.documents.model import OLD_OFFICE, Sheet, percentage

# A format's parts: a digit's place, quoted text, an escaped character, or a separator.
PART = re.compile(r'(0)|"([^"]*)"|\\(.)|([-+ ()])')
PERCENT = "0%"
TABLE, OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office"))
Formatted = tuple[str, int, int, str]  # a cell's sheet, its row and column counted from 0, and its format


def apply_formats(content: bytes, sheets: list[Sheet]) -> None:
    """Replaces each such number in the file's sheets with the text that it shows."""
    if content.startswith(OLD_OFFICE):
        cells = _in_xls(content)
    else:
        archive = zipfile.Path(io.BytesIO(content))
        cells = _in_ods(archive) if (archive / "content.xml").exists() else _in_xlsx(archive)
    rows_of = {sheet.name: sheet.rows for sheet in sheets}
    for name, row, column, number_format in cells:
        with suppress(LookupError):  # an empty cell may have a format too
            number = rows_of[name][row][column]
            if not isinstance(number, str | bool):
                rows_of[name][row][column] = _shown(number, number_format) or number


def _in_xlsx(archive: zipfile.Path) -> Iterator[Formatted]:
    def found(part: str, path: str) -> list[ElementTree.Element]:
        file = archive / "xl" / part
        return ElementTree.fromstring(file.read_bytes()).findall(path) if file.exists() else []

    own = {each.get("numFmtId"): each.get("formatCode", "") for each in found("styles.xml", "*/{*}numFmt")}
    codes = {"9": PERCENT, "10": PERCENT, **own}
    styles = (codes.get(each.get("numFmtId", ""), "") for each in found("styles.xml", "{*}cellXfs/*"))
    formats = {str(at): code for at, code in enumerate(styles) if _shown(1, code)}
    parts = {each.get("Id"): each.attrib["Target"] for each in found("_rels/workbook.xml.rels", "*")}
    for sheet in found("workbook.xml", "{*}sheets/*") if formats else ():
        part = next(parts[value] for name, value in sheet.items() if name.endswith("}id"))
        row = -1
        for _, element in ElementTree.iterparse((archive / posixpath.join("/xl", part)[1:]).open("rb")):
            if element.tag.endswith("}row"):
                row, column = int(element.get("r", row + 2)) - 1, -1
                for cell in element:
                    column = _column(cell.get("r", "").rstrip("0123456789")) if cell.get("r") else column + 1
                    if code := formats.get(cell.get("s", "0")):
                        yield sheet.attrib["name"], row, column, code
                element.clear()


@functools.cache
def _column(letters: str) -> int:
    return functools.reduce(lambda number, letter: number * 26 + ord(letter) - 64, letters.upper(), 0) - 1


def _in_xls(content: bytes) -> Iterator[Formatted]:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=sys.stderr)
    except Exception:  # it is stricter than calamine, whose values stand
        return
    for sheet in book.sheets():
        for row, column in itertools.product(range(sheet.nrows), range(sheet.ncols)):
            if sheet.cell_type(row, column) == xlrd.XL_CELL_NUMBER:
                found = book.format_map[book.xf_list[sheet.cell_xf_index(row, column)].format_key]
                yield sheet.name, row, column, found.format_str or ""


def _in_ods(archive: zipfile.Path) -> Iterator[Formatted]:
    """A cell holds the text that it shows, from which its format follows."""
    sheet, top = "", 0
    for event, element in ElementTree.iterparse((archive / "content.xml").open("rb"), ("start", "end")):
        if (event, element.tag) == ("start", f"{TABLE}table"):
            sheet, top = element.get(f"{TABLE}name", ""), 0
        elif (event, element.tag) == ("end", f"{TABLE}table-row"):
            rows, left = range(top, top := top + int(element.get(f"{TABLE}number-rows-repeated", 1))), 0
            for cell in element:
                columns = range(left, left := left + int(cell.get(f"{TABLE}number-columns-repeated", 1)))
                kind, value = cell.get(f"{OFFICE}value-type"), cell.get(f"{OFFICE}value")
                if value and kind in ("float", "percentage") and (text := cell.findtext("{*}p")) != value:
                    zeros = re.sub(r"\d", "0", re.sub(r"^[^\W\d]\D*", r'"\g<0>"', text or ""))
                    for row, column in itertools.product(rows, columns):
                        yield sheet, row, column, PERCENT if kind == "percentage" else zeros
            element.clear()


def _shown(number: float, number_format: str) -> str:
    """Empty unless it is a percentage, or the format is two or more zeros with only fixed text among them."""
    positive = number_format.partition(";")[0]
    other = PART.sub("", positive)
    if "%" in re.sub(r"[_*].", "", other):  # those two only make room for a character
        return percentage(number)
    parts = PART.findall(positive)
    places = sum(bool(zero) for zero, *_ in parts)
    if places < 2 or other or number < 0 or number % 1:
        return ""
    digits = str(int(number)).zfill(places)
    spare = len(digits) - places  # these go in the first place
    filling = iter([digits[: spare + 1], *digits[spare + 1 :]])
    return "".join(next(filling) if zero else "".join(fixed) for zero, *fixed in parts)
