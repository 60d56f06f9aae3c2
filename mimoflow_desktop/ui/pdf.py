"""HTML as a PDF of A4 pages, with or without a window."""

import sys
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QUrl
from PySide6.QtGui import QFont, QGuiApplication, QPageSize, QPdfWriter, QTextDocument

STYLE = """
    table { border-collapse: collapse; margin: 6px 0; }
    th, td { border: 1px solid #bbb; padding: 3px 5px; }
    th { text-align: left; background-color: #eee; }
    pre { white-space: pre-wrap; }
    a { color: #1a56c4; text-decoration: none; }
"""


class _Document(QTextDocument):
    def loadResource(self, type: int, name: QUrl | str) -> Any:
        return b""  # given None, Qt would look for the file itself


def pdf_of(html: str, title: str) -> bytes:
    """The PDF's bytes. With the window open it may be called on any thread, and else on the main one."""
    if not QGuiApplication.instance():
        # Only Linux may lack a display, and elsewhere the offscreen platform finds no fonts.
        QGuiApplication(["mimoflow", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    file, document = QBuffer(), _Document()
    file.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(file)
    writer.setTitle(title)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())  # the document adds 2 cm, and page numbers
    document.setDefaultFont(QFont(QGuiApplication.font().families(), 10))
    document.setDefaultStyleSheet(STYLE)
    document.setHtml(html)
    document.print_(writer)
    return bytes(file.data().data())
