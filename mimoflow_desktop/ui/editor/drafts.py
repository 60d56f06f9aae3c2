"""Stores unsaved text as drafts, so that it survives a crash."""

import asyncio
import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from mimoflow_desktop.core.paths import home
from mimoflow_desktop.core.values import well_formed
from mimoflow_desktop.ui.disk import write_file
from mimoflow_desktop.ui.editor.document import ScriptDocument

T = TypeVar("T")


class Drafts:
    """Unsaved documents, a file each. One thread does all the work, so that it happens in order."""

    def __init__(self) -> None:
        self._folder = home() / "drafts"
        self._worker = ThreadPoolExecutor(1, "drafts")

    def keep(self, document: ScriptDocument) -> asyncio.Future[None]:
        """Saves the draft, or drops it if nothing is edited. Cancelling does not stop the writing."""
        if not document.edited:
            return self.drop(document)
        kept, file = msgspec.structs.replace(document), self._file(document.key)

        def write() -> None:
            kept.text = well_formed(kept.text)
            write_file(file, msgspec.json.encode(kept))

        return self._do(write)

    def drop(self, document: ScriptDocument) -> asyncio.Future[None]:
        file = self._file(document.key)
        return self._do(lambda: file.unlink(missing_ok=True))

    def all(self) -> asyncio.Future[list[ScriptDocument]]:
        """Newest first."""

        def read() -> list[ScriptDocument]:
            found = []
            for file in sorted(self._folder.glob("*.json"), key=lambda each: -each.stat().st_mtime):
                with suppress(msgspec.DecodeError):
                    found.append(msgspec.json.decode(file.read_bytes(), type=ScriptDocument))
            return found

        return self._do(read)

    def _file(self, key: str) -> Path:
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.json"

    def _do(self, work: Callable[[], T]) -> asyncio.Future[T]:
        return asyncio.shield(asyncio.wrap_future(self._worker.submit(work)))
