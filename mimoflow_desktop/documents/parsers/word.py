"""A Word file as Markdown, with its tables, notes and comments."""

import io

import mammoth
from markdownify import markdownify

from mimoflow_desktop.documents.model import Page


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
    if any("oMath" in note.message for note in converted.messages):
        text += "\n\n[The file has equations, which could not be read and are left out.]"
    return [Page("", text.strip())]
