"""The child process: `text`, `sheets` or `images PAGE...`. A file comes in, and MessagePack goes out.

The answer is what was asked for, or the name of a problem. Any other failure means a damaged file.
"""

import io
import sys
import zipfile
from typing import Literal

import msgspec

from mimoflow_desktop.documents.model import MOST_UNPACKED_MB, OLD_OFFICE, ZIP, Document, Page, Unreadable


def _format_of(content: bytes) -> Literal["pdf", "word", "slides", "workbook"]:
    if content.startswith(OLD_OFFICE):
        # The container lists its streams by name, in UTF-16.
        if "EncryptedPackage\0".encode("utf-16-le") in content:
            raise Unreadable("encrypted")
        return "workbook"
    if not content.startswith(ZIP):
        return "pdf"
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        folders = {name.partition("/")[0] for name in archive.namelist()}
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_MB << 20:
            raise Unreadable("unpacked-size")
        if "xl" in folders or b"opendocument.spreadsheet" in content[:100]:
            return "workbook"
    if "[Content_Types].xml" in folders and folders & {"word", "ppt"}:
        return "word" if "word" in folders else "slides"
    raise Unreadable("not-a-document")


def _pages(content: bytes) -> list[Page]:
    match _format_of(content):
        case "pdf":
            from mimoflow_desktop.documents.parsers.pdf import pages
        case "word":
            from mimoflow_desktop.documents.parsers.word import pages
        case "slides":
            from mimoflow_desktop.documents.parsers.slides import pages
        case "workbook":
            from mimoflow_desktop.documents.parsers.workbook import pages
    return pages(content)


def _answer(content: bytes, wanted: str, *numbers: str) -> object:
    if wanted == "text":
        return Document(_pages(content))
    if wanted == "images":
        from mimoflow_desktop.documents.parsers.pdf import images

        return images(content, [int(number) for number in numbers])
    from mimoflow_desktop.documents.parsers.workbook import sheets

    return sheets(content) if _format_of(content) == "workbook" else []


if __name__ == "__main__":
    try:
        answer = _answer(sys.stdin.buffer.read(), *sys.argv[1:])
    except Unreadable as error:
        answer = error.problem
    sys.stdout.buffer.write(msgspec.msgpack.encode(answer))
