"""Text in any common encoding."""


def encoding_of(content: bytes) -> str | None:
    """The content's encoding, or None if it is not text. Only Unicode is certain: any other is a guess."""
    if _is_damaged_utf8(content):
        return "utf-8-sig"
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(content, encoding_era=era, max_bytes=len(content) + 1, prefer_superset=True)
    return found["encoding"]


def _is_damaged_utf8(content: bytes) -> bool:
    """Whether it is UTF-8 with a few bad bytes. chardet would rule UTF-8 out, and garble the rest."""
    text = content.decode(errors="replace")
    bad = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - bad
    return 0 < 3 * bad <= sound


def decode_text(content: bytes) -> str | None:
    """The content as text, or None if it is binary."""
    text = content.decode(encoding_of(content) or "utf-8", "replace")
    return None if "\0" in text[:8192] else text
