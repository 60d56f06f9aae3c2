"""A file's bytes: loading them, telling their form, and converting other encodings to UTF-8 and back."""

import codecs
import hashlib
import re
import stat
from collections import Counter
from pathlib import Path

from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.agents.tools.tool import Invocation
from mimoflow_desktop.documents import encoding_of

LINE_END = re.compile(rb"\r?\n")
BIG_ENDIAN = {codecs.BOM_UTF16_BE: "utf-16-be", codecs.BOM_UTF32_BE: "utf-32-be"}
DOUBLE_BYTE = ("cp932", "gb18030", "cp950")  # in these, a character's second byte may look like ASCII


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def is_binary(content: bytes) -> bool:
    """Whether it has a NUL near its start, as text in UTF-16 has too."""
    return b"\0" in content[:8192]


def is_utf8(content: bytes) -> bool:
    return content.isascii() or content.decode(errors="replace").encode() == content


def has_cr_ends(content: bytes) -> bool:
    """Whether its lines end in CR alone. Beside any LF, a lone CR is part of its line."""
    return b"\r" in content and b"\n" not in content


def in_lines(content: bytes) -> bytes:
    """The content with LF for line ends that are CR alone."""
    return content.replace(b"\r", b"\n") if has_cr_ends(content) else content


def load(path: Path, call: Invocation) -> bytes | None:
    """A regular file's content, or None if there is no such file."""
    try:
        facts = path.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(facts.st_mode):
        raise ToolFailed(f"{path} is {'a folder' if path.is_dir() else 'not a regular file'}.")
    if facts.st_size > call.limits.value_mb << 20:
        raise ToolFailed(f"{path} is over {call.limits.value_mb} MB (limits.value_mb). Use grep or bash.")
    return path.read_bytes()


def other_encoding(content: bytes) -> str | None:
    """The encoding of text that is not UTF-8. None for UTF-8, and for what is not text."""
    if is_utf8(content) and not is_binary(content):
        return None
    encoding = encoding_of(content)
    name = codecs.lookup(encoding).name if encoding else "ascii"
    return None if name in ("ascii", "utf-8", "utf-8-sig") else name


def to_utf8(content: bytes, encoding: str | None) -> bytes:
    return content.decode(encoding, "replace").encode() if encoding else content


def from_utf8(changed: bytes, original: bytes, encoding: str | None) -> bytes:
    """`changed` in the encoding of `original`. Raises ToolFailed if anything might be garbled.

    A legacy encoding is a guess, so only ASCII and the characters already in the file are safe to write.
    """
    if not encoding:
        return changed
    # Python writes these two as little-endian, whatever it read.
    if encoding in ("utf-16", "utf-32"):
        encoding = next((name for mark, name in BIG_ENDIAN.items() if original.startswith(mark)), encoding)
    old, new = original.decode(encoding, "replace"), changed.decode()
    if old.startswith("\ufeff") and not new.startswith("\ufeff"):
        new = f"\ufeff{new}"
    is_known = encoding.startswith("utf") or all(each.isascii() for each in set(new) - set(old))
    if not is_known or old.encode(encoding, "replace") != original:
        raise ToolFailed(
            f"The file is not UTF-8 (it seems to be {encoding}), so this change might garble it. "
            "Keep to ASCII and the characters that it has, or convert it with iconv first."
        )
    return new.encode(encoding)


def check_whole_characters(before: bytes, after: bytes, encoding: str | None) -> None:
    """Raises ToolFailed if an edit may have hit half of a character, in a file that was read byte by byte.

    A short file in Shift-JIS, GBK or Big5 is easily taken for one in a European encoding.
    """
    if len(before.decode(encoding, "replace")) < len(before) if encoding else is_utf8(before):
        return
    for possible in DOUBLE_BYTE:
        old, new = (Counter(content.decode(possible, "replace")) for content in (before, after))
        lost, gained = "".join(old - new), "".join(new - old)
        if "\ufffd" not in old and not lost.isascii() and not gained.isascii():
            raise ToolFailed(
                f"The file is not UTF-8. If it is {possible}, this change would split a character. "
                "Match more of the text around each place, or convert the file with iconv first."
            )
