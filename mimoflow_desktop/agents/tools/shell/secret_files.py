"""Which files that look secret are really hidden from commands. Everything here blocks.

Hiding one whose content commands can know anyway would protect nothing, and would break builds and
`git add`. They can know what git holds, and what one of them wrote.
"""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from mimoflow_desktop.agents.permissions import paths
from mimoflow_desktop.core.paths import home, up_to_repository

MOST_BYTES = 1 << 20  # a larger file stays hidden


def is_hidden(path: Path) -> bool:
    if not paths.is_secret(path):
        return False
    try:
        content = _content(path)
        return len(content) > MOST_BYTES or not (_receipt(path, content).exists() or _in_git(path, content))
    except (OSError, ValueError):
        return True


def note_written(files: Iterable[Path]) -> None:
    """Remembers that a sandboxed command left these files as they are now."""
    for path in files:
        with suppress(OSError):
            receipt = _receipt(path, _content(path))
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.touch()


def _content(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MOST_BYTES + 1)


def _receipt(path: Path, content: bytes) -> Path:
    return home() / "caches" / "written" / hashlib.sha256(os.fsencode(path) + b"\0" + content).hexdigest()


def _in_git(path: Path, content: bytes) -> bool:
    """Whether the index names this content, with its line ends as they are or as git stores them."""
    index = (paths.git_folders(up_to_repository(path.parent)[-1])[0] / "index").read_bytes()
    blobs = [b"blob %d\0%b" % (len(form), form) for form in {content, content.replace(b"\r\n", b"\n")}]
    return any(digest(blob).digest() in index for blob in blobs for digest in (hashlib.sha1, hashlib.sha256))
