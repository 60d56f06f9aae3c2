"""A PowerPoint file's slides as text, with their tables, charts, SmartArt, comments and speaker's notes."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from pptx import Presentation
from pptx.shapes.group import GroupShape

from mimoflow_desktop.documents.model import Page, cell_text
from mimoflow_desktop.documents.parsers.office_xml import paragraphs

# Text that a slide keeps in parts of its own, by how the type of its link to them ends.
LINKED = {"diagramData": "SmartArt", "comments": "Comments"}


def pages(content: bytes) -> list[Page]:
    slides = Presentation(io.BytesIO(content)).slides
    return [Page(f"[Slide {n} of {len(slides)}]", _text(slide)) for n, slide in enumerate(slides, 1)]


def _text(slide: Any) -> str:
    lines = [*_lines(slide.shapes), *_linked_lines(slide)]
    notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    if notes and notes.text.strip():
        lines.append(f"Notes: {notes.text}")
    return "\n".join(line for line in lines if line.strip()).replace("\v", "\n")


def _lines(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _lines(shape.shapes)
        elif shape.has_text_frame:
            yield shape.text_frame.text
        elif getattr(shape, "has_table", False):
            yield from (" | ".join(cell.text for cell in row.cells) for row in shape.table.rows)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart)


def _linked_lines(slide: Any) -> Iterator[str]:
    for link in slide.part.rels.values():
        if (label := LINKED.get(link.reltype.rpartition("/")[2])) and not link.is_external:
            yield f"{label}: {' | '.join(paragraphs(link.target_part.blob))}"


def _chart(chart: Any) -> Iterator[str]:
    try:
        for plot in chart.plots:
            yield " | ".join(["Chart", *plot.categories])
            yield from (" | ".join([each.name, *map(cell_text, each.values)]) for each in plot.series)
    except (ValueError, NotImplementedError):
        yield "[A chart of a kind that cannot be read]"
