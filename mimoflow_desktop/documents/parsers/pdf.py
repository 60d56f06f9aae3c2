"""A PDF's pages as text, or as images."""

import io

import pypdfium2
from pypdfium2 import raw

from mimoflow_desktop.documents.model import MOST_PAGES, Page, Unreadable

STAMP_CHARACTERS = 200  # a scanner or an archive may print this much over a scan
IMAGE_PIXELS = 1568  # the longer side; providers shrink anything larger


def pages(content: bytes) -> list[Page]:
    pdf = _open(content)
    if len(pdf) > MOST_PAGES:
        raise Unreadable("pages")
    return [_page(pdf, index) for index in range(len(pdf))]


def images(content: bytes, numbers: list[int]) -> list[bytes]:
    pdf = _open(content)
    return [_jpeg(pdf[number - 1]) for number in numbers]


def _open(content: bytes) -> pypdfium2.PdfDocument:
    try:
        pdf = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unreadable("encrypted" if locked else "damaged") from None
    pdf.init_forms()
    return pdf


def _page(pdf: pypdfium2.PdfDocument, index: int) -> Page:
    page = pdf[index]
    # What was typed into a form is part of the text only once the page is flattened and loaded again.
    if raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) == raw.FLATTEN_SUCCESS:
        page.close()
        page = pdf[index]
    # PDFium writes U+FFFE for a hyphen at the end of a line.
    text = page.get_textpage().get_text_range().replace("\r\n", "\n").replace("\ufffe", "-\n").strip()
    scanned = len(text) < STAMP_CHARACTERS and _is_picture(page, text)
    page.close()
    note = ": a scan, unreadable as text" if scanned else ""
    return Page(f"[Page {index + 1} of {len(pdf)}{note}]", text, scanned)


def _is_picture(page: pypdfium2.PdfPage, text: str) -> bool:
    if not text:
        return any(True for _ in page.get_objects())
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > page.get_width() * page.get_height() / 2)


def _jpeg(page: pypdfium2.PdfPage) -> bytes:
    file = io.BytesIO()
    page.render(scale=IMAGE_PIXELS / max(page.get_size())).to_pil().convert("RGB").save(file, "JPEG")
    return file.getvalue()
