"""A Word file as Markdown, with its tables, notes and comments."""

import io

import mammoth
from markdownify import markdownify

from mimoflow_desktop.documents.model import Page


def pages(content: bytes) -> list[Page]:
    html = mammoth.convert_to_html(
        io.BytesIO(content),
        style_map="comment-reference => sup",
        convert_image=mammoth.images.img_element(lambda image: {"src": "picture"}),
    ).value
    text = markdownify(
        html, heading_style="ATX", escape_asterisks=False, escape_underscores=False, table_infer_header=True
    )
    return [Page("", text.strip())]
