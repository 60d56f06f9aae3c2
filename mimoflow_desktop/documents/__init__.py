"""Reads documents, text and tables from bytes, and writes tables. What cannot be read raises `Refused`."""

from mimoflow_desktop.documents.model import MOST_FILE_MB, Cell, Document, Page, Table, cell_text, is_document
from mimoflow_desktop.documents.passive import PASSIVE_ENDINGS, is_passive
from mimoflow_desktop.documents.reading import read_document, render_pages
from mimoflow_desktop.documents.table_reading import SeveralSheets, read_table
from mimoflow_desktop.documents.table_writing import delimited, write_csv, write_xlsx
from mimoflow_desktop.documents.text import decode_text, encoding_of

__all__ = [
    "MOST_FILE_MB",
    "PASSIVE_ENDINGS",
    "Cell",
    "Document",
    "Page",
    "SeveralSheets",
    "Table",
    "cell_text",
    "decode_text",
    "delimited",
    "encoding_of",
    "is_document",
    "is_passive",
    "read_document",
    "read_table",
    "render_pages",
    "write_csv",
    "write_xlsx",
]
