"""Text in any common encoding."""


def encoding_of(content: bytes) -> str | None:
    """None for what is not text. Only Unicode encodings are certain: a legacy one is a guess."""
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(content, encoding_era=era, max_bytes=len(content) + 1, prefer_superset=True)
    return found["encoding"]


def decode_text(content: bytes) -> str | None:
    """None for what is binary."""
    text = content.decode(encoding_of(content) or "utf-8", "replace")
    return None if "\0" in text[:8192] else text
