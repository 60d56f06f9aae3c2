"""A file's bytes: loading them, and telling what form they are in."""

import hashlib
import re
import stat
from pathlib import Path

from mimoflow_desktop.agents.tools.tool import Invocation, ToolFailed

LINE_END = re.compile(rb"\r?\n")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def is_binary(content: bytes) -> bool:
    """Text in UTF-16 counts as binary too."""
    return b"\0" in content[:8192]


def is_utf8(content: bytes) -> bool:
    return content.isascii() or content.decode(errors="replace").encode() == content


def has_cr_ends(content: bytes) -> bool:
    """Beside any LF, a lone CR is part of its line."""
    return b"\r" in content and b"\n" not in content


def in_lines(content: bytes) -> bytes:
    """With LF for line ends that are CR alone."""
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
