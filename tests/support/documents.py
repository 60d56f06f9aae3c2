"""Small documents, made in memory."""

import io
import zipfile

import pypdfium2
import xlsxwriter
from PIL import Image


def pdf(*pages):
    """A page for each text, and a scanned one for each None."""
    whole, file = pypdfium2.PdfDocument.new(), io.BytesIO()
    for text in pages:
        whole.import_pages(pypdfium2.PdfDocument(_scan() if text is None else _typed(text)))
    whole.save(file)
    return file.getvalue()


def _scan():
    file = io.BytesIO()
    Image.new("RGB", (60, 80), "gray").save(file, "PDF")
    return file.getvalue()


def _typed(text, trailer=""):
    stream = f"BT /F1 12 Tf 72 700 Td ({text}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF\n".encode()


def locked_pdf():
    return _typed(
        "secret", f"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"
    )


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def docx(text, *rows):
    def paragraph(words):
        return f"<w:p><w:r><w:t>{words}</w:t></w:r></w:p>"

    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    table = f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"
    base = "http://schemas.openxmlformats.org"
    body = f'<w:document xmlns:w="{base}/wordprocessingml/2006/main"><w:body>{paragraph(text)}{table}</w:body></w:document>'
    types = f'<Types xmlns="{base}/package/2006/content-types"/>'
    return zipped({"[Content_Types].xml": types, "word/document.xml": body})


def pptx(title, notes):
    from pptx import Presentation

    deck, file = Presentation(), io.BytesIO()
    slide = deck.slides.add_slide(deck.slide_layouts[0])
    slide.shapes.title.text, slide.notes_slide.notes_text_frame.text = title, notes
    deck.save(file)
    return file.getvalue()


def xlsx(**sheets):
    """A sheet whose name begins with an underscore is hidden."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "d/m/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name.startswith("_"):
                sheet.hide()
    return file.getvalue()
