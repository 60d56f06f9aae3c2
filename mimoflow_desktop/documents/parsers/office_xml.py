"""The text in those XML parts of an Office file that its parser's library does not read."""

from collections.abc import Iterator
from xml.etree import ElementTree

MARKS = {"tab": "\t", "ptab": "\t", "br": "\t", "cr": "\t", "noBreakHyphen": "-"}
# The copy of a drawing that is kept for older programs, and the old place of text that was moved.
NOT_SHOWN = ("Fallback", "moveFrom")


def paragraphs(xml: bytes) -> list[str]:
    """The paragraphs that have text. A damaged part says so, and the rest of the file is still read."""
    try:
        lines = "".join(_pieces(ElementTree.fromstring(xml))).split("\n")
    except ElementTree.ParseError:
        return ["[This part is damaged, and could not be read.]"]
    return [line.strip() for line in lines if line.strip()]


def _pieces(element: ElementTree.Element) -> Iterator[str]:
    name = element.tag.rpartition("}")[2]
    if name in NOT_SHOWN:
        return
    edge = "\n" if name in ("p", "text") else ""  # `text` is a whole comment, in PowerPoint's older format
    yield edge
    yield (element.text or "") if name in ("t", "text") else MARKS.get(name, "")
    for child in element:
        yield from _pieces(child)
    yield edge
