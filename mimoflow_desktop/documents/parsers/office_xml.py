"""The text in those XML parts of an Office file that its parser's library does not read."""

from xml.etree import ElementTree


def paragraphs(xml: bytes) -> list[str]:
    """The paragraphs that have text."""
    texts = [""]
    for element in _shown(ElementTree.fromstring(xml)):
        match element.tag.rpartition("}")[2]:
            case "p":
                texts.append("")
            case "t":
                texts[-1] += element.text or ""
            case "tab" | "ptab" | "br":
                texts[-1] += "\t"
            case "text":  # a whole comment, in PowerPoint's older format
                texts.append(element.text or "")
    return [text.strip() for text in texts if text.strip()]


def _shown(element: ElementTree.Element) -> list[ElementTree.Element]:
    """An element and those inside it, without the copy of a drawing that is kept for older programs."""
    if element.tag.endswith("}Fallback"):
        return []
    return [element, *(inner for child in element for inner in _shown(child))]
