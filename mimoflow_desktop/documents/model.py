"""The plain types of documents and tables, and the limits on their size."""

from typing import Literal

from msgspec import Struct

from mimoflow_desktop.core.values import Json, as_text

PDF, ZIP, OLD_OFFICE = b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

MOST_FILE_MB = 200
MOST_UNPACKED_MB = 500
MOST_PAGES = 5000
MOST_CELLS = 10_000_000

Cell = str | int | float | bool
Problem = Literal["damaged", "encrypted", "old-format", "not-a-document", "unpacked-size", "pages", "cells"]


class Unreadable(Exception):
    """A parser's reason for giving up. The app's process puts it in the user's language."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


def is_document(content: bytes) -> bool:
    """Whether it begins as a PDF or an Office file does. Names and media types are too often wrong."""
    return content.startswith((ZIP, OLD_OFFICE)) or content[:1024].lstrip(b"\xef\xbb\xbf \r\n").startswith(
        PDF
    )


class Page(Struct, frozen=True):
    """A PDF's page, a slide, a sheet, or the whole of a Word file. A `scanned` page is only a picture."""

    heading: str
    text: str
    scanned: bool = False

    @property
    def with_heading(self) -> str:
        return f"{self.heading}\n{self.text}".strip("\n") + "\n\n"


class Document(Struct, frozen=True):
    pages: list[Page]

    @property
    def text(self) -> str:
        return "".join(page.with_heading for page in self.pages).removesuffix("\n\n")

    @property
    def has_text(self) -> bool:
        return any(page.text and not page.scanned for page in self.pages)

    def start_of(self, page: int) -> int:
        """Where that page, counted from 1, begins in `text`."""
        return sum(len(each.with_heading) for each in self.pages[: max(page - 1, 0)])


class Sheet(Struct, frozen=True):
    """A workbook's sheet, with its cells from A1."""

    name: str
    hidden: bool
    rows: list[list[Cell]]


class Table(Struct, frozen=True):
    """Rows of equal length under unique column names. `above` is the text that stood over the header."""

    columns: list[str]
    rows: list[list[Json]]
    above: list[str] = []


def cell_text(value: Json) -> str:
    """A value as one cell shows it. A list of texts has a line for each."""
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return "\n".join(value)
    return "" if value is None else as_text(value)


def percentage(number: float) -> str:
    """A number as a percentage: 0.15 is 15%. No digit is lost, however few its sheet shows."""
    return f"{number * 100:.15g}%"
