"""Rewriting the checkout's path to a worktree's, in variables, scripts and links."""

import functools
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

_PYTHON_SHEBANG = re.compile(rb"\A#!(/.*/(?:python|pypy)[\d.]*)( -\w+)?\n")
_BARE_ASSIGNMENT = re.compile(rb"^( *(?:export )?VIRTUAL_ENV=)(/.*)$", re.MULTILINE)


class Relocation:
    """Rewrites paths in the user's checkout to their counterparts in a worktree."""

    def __init__(self, checkout: str, worktree: str) -> None:
        self.checkout, self.worktree = Path(checkout), Path(worktree)
        self._old, self._new = os.fsencode(self.checkout), os.fsencode(self.worktree)
        # Not a part of another path, such as that of `shop-old` beside `shop`. It may follow `-I`.
        self._mention = re.compile(rb"(?:(?<![\w.])|(?<=-[IL]))" + re.escape(self._old) + rb"(?![\w.-])")

    def variable(self, value: str) -> str:
        return os.fsdecode(self._replace(os.fsencode(value)))

    def text(self, content: bytes) -> bytes:
        """Rewrites a file's content, unless it is binary, since a longer path would break that."""
        if self._old not in content or b"\0" in content:
            return content
        content = self._replace(content)
        if b" " in self._new:  # as on macOS, under Application Support
            content = _PYTHON_SHEBANG.sub(rb"""#!/bin/sh\n'''exec' "\1"\2 "$0" "$@"\n' '''\n""", content)
            content = _BARE_ASSIGNMENT.sub(rb'\1"\2"', content)
        return content

    def link(self, path: str) -> Path:
        """Where the copy of one of the checkout's links must lead. `path` is from the top."""
        written = Path(str((self.checkout / path).readlink()).removeprefix("\\\\?\\"))
        target = Path(os.path.normpath((self.checkout / path).parent / written))
        if not target.is_relative_to(self.checkout):
            return target
        return self.worktree / target.relative_to(self.checkout) if written.is_absolute() else written

    def linked_programs(self, path: list[str]) -> dict[str, Path]:
        """The programs on a PATH that are links into the checkout, each with its counterpart."""
        found = {}
        for folder in filter(os.path.isdir, path):
            for name, target in _links_into(self.checkout, folder, Path(folder).stat().st_mtime_ns).items():
                chosen = shutil.which(name, path=os.pathsep.join(path)) == str(Path(folder, name))
                if chosen and not target.is_relative_to(self.worktree):
                    found[name] = self.worktree / target.relative_to(self.checkout)
        return found

    def is_installed_in(self, environment: Path) -> bool:
        """Whether a Python environment has an editable install that leads to the checkout."""
        sites = (*environment.glob("lib/python*/site-packages"), environment / "Lib/site-packages")
        files = (file for site in sites for name in ("*.pth", "_*editable*.py") for file in site.glob(name))
        return any(self._mention.search(file.read_bytes().replace(b"\\\\", b"\\")) for file in files)

    def _replace(self, content: bytes) -> bytes:
        return self._mention.sub(lambda _: self._new, content)


@functools.lru_cache(128)
def _links_into(checkout: Path, folder: str, _changed: int) -> dict[str, Path]:
    """A folder's links into the checkout, by name. Cached until the folder changes, since there are many."""
    targets = {}
    with suppress(OSError), os.scandir(folder) as entries:
        targets = {entry.name: Path(os.path.realpath(entry)) for entry in entries if entry.is_symlink()}
    return {name: target for name, target in targets.items() if target.is_relative_to(checkout)}
