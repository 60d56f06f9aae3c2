"""Finds the document that a route leads to, preferring an unsaved draft to the stored file."""

from contextlib import suppress
from pathlib import Path

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import is_built_in, resource
from mimoflow_desktop.runtime import RunView
from mimoflow_desktop.runtime.authoring import written_in
from mimoflow_desktop.ui.editor.document import ScriptDocument, plain, untitled
from mimoflow_desktop.ui.editor.files import DocumentStore


def templates() -> dict[str, str]:
    """The templates' titles, by file name."""
    return {
        "fan-out": tr("Fan-out"),
        "pipeline": tr("Pipeline with verification"),
        "loop": tr("Loop until dry"),
    }


def from_template(name: str) -> ScriptDocument:
    text = resource("templates", f"{name}.js").read_text("utf-8")
    return untitled(text, text)


async def new_document(files: DocumentStore) -> ScriptDocument:
    """The first time, that is a new script that was left unsaved."""
    left = [] if files.document.text else await files.other_drafts()
    return next((each for each in left if not each.path), None) or from_template("fan-out")


async def file_document(files: DocumentStore, path: Path) -> ScriptDocument:
    if files.document.key == str(path) and files.document.edited:
        return files.document
    if draft := next((each for each in await files.other_drafts() if each.key == str(path)), None):
        return draft
    stored = await files.read(path)
    if (files.document.key, files.document.stored) == (str(path), stored):
        return files.document
    return ScriptDocument(str(path), plain(stored), stored, str(path), in_file=not is_built_in(str(path)))


async def run_document(files: DocumentStore, view: RunView) -> ScriptDocument:
    """Its file, if that still holds what ran. For a run that wrote a script, what it wrote."""
    written = written_in(view)
    source, path, key = written or view.started.source, view.started.path, f"run:{view.id}"
    for each in [files.document, *await files.other_drafts()]:
        if each.key == key or each.run_id == view.id or (not each.path and not path and each.text == source):
            return each
    with suppress(Refused):
        if path and plain(await files.read(Path(path))) == source:
            return await file_document(files, Path(path))
    return ScriptDocument(key, plain(source), source, path)
