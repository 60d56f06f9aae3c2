"""Converts text and positions between Python and Qt, which counts UTF-16 units."""

# Qt would take these for line breaks, so in its document others stand for them.
STAND_INS = {"\u2029": "\ufdef", "\ufdd0": "\ufdee", "\ufdd1": "\ufded"}


def units(text: str) -> int:
    """A text's length in UTF-16 units."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def characters(text: str, position: int) -> int:
    """The index in a text of a position that Qt gave."""
    return len(text.encode("utf-16-le", "surrogatepass")[: 2 * position].decode("utf-16-le", "replace"))


def to_qt(text: str) -> str:
    for real, stand_in in STAND_INS.items():
        text = text.replace(real, stand_in)
    return text


def from_qt(text: str) -> str:
    text = text.replace("\u2029", "\n")
    for real, stand_in in STAND_INS.items():
        text = text.replace(stand_in, real)
    return text
