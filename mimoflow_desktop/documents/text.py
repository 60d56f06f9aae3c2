"""Text in any common encoding."""


def encoding_of(content: bytes) -> str | None:
    """None for what is not text. Only Unicode encodings are certain: a legacy one is a guess."""
    if _is_damaged_utf8(content):
        return "utf-8-sig"
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(content, encoding_era=era, max_bytes=len(content) + 1, prefer_superset=True)
    return found["encoding"]


def _is_damaged_utf8(content: bytes) -> bool:
    """chardet rules UTF-8 out over one bad byte, which would garble every sound character."""
    text = content.decode(errors="replace")
    bad = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - bad
    return 0 < 3 * bad <= sound


def decode_text(content: bytes) -> str | None:
    """None for what is binary."""
    text = content.decode(encoding_of(content) or "utf-8", "replace")
    return None if "\0" in text[:8192] else text
