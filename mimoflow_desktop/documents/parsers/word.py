"""A Word file as Markdown, with its tables, notes, comments, headers and footers."""

import io
import re
import zipfile

import mammoth
from markdownify import markdownify

from mimoflow_desktop.documents.model import Page
from mimoflow_desktop.documents.parsers.office_xml import paragraphs


def pages(content: bytes) -> list[Page]:
    converted = mammoth.convert_to_html(
        io.BytesIO(content),
        style_map="comment-reference => sup",
        convert_image=mammoth.images.img_element(lambda image: {"src": "picture"}),
    )
    text = markdownify(
        converted.value,
        heading_style="ATX",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    text = "\n\n".join([text.strip(), *_headers_and_footers(content)])
    if any("oMath" in note.message for note in converted.messages):
        text += "\n\n[The file has equations, which could not be read and are left out.]"
    return [Page("", text.strip())]


def _headers_and_footers(content: bytes) -> list[str]:
    """A line for each that has text. Sections often repeat them, so each is given once."""
    lines = []
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for kind in ("Header", "Footer"):
            names = (name for name in archive.namelist() if re.fullmatch(rf"word/{kind}\d*\.xml", name, re.I))
            texts = (" | ".join(paragraphs(archive.read(name))) for name in names)
            lines += [f"{kind}: {text}" for text in texts if text]
    return list(dict.fromkeys(lines))
