"""Offers to save the edits with which a run is resumed, so that the workflow's next run has them too."""

import asyncio
from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import is_built_in
from mimoflow_desktop.ui.disk import write_file
from mimoflow_desktop.ui.editor.document import ScriptDocument, as_stored, merged, plain
from mimoflow_desktop.ui.editor.files import DocumentStore
from mimoflow_desktop.ui.widgets.dialogs import choose


async def offer_to_save(parent: QWidget, files: DocumentStore) -> bool:
    """False if the person would rather not resume yet."""
    document = files.document
    if not document.path or not document.edited:
        return True
    name, save, verb = Path(document.path).name, files.save_as, tr("Save a copy")
    if document.in_file:
        save, verb = files.save, tr("Save and preview")
        text = tr("Otherwise {name} stays as it is, and its next run may fail in the same way.")
    elif is_built_in(document.path):
        text = tr("{name} is built in. A copy with your fix, under the same name, takes its place.")
    elif await _with_fix(files, document):
        save, verb = lambda: _add_to_file(files, document), tr("Save and preview")
        text = tr("{name} has changed since this run. Your fix is added to it, and those changes stay.")
    else:
        text = tr(
            "{name} has gone or changed since this run, and your fix does not fit. You can save a copy."
        )
    title, once = tr("Save this fix to the workflow?"), tr("Only for this run")
    chosen = await choose(parent, title, text.format(name=name), [(once, "plain"), (verb, "primary")])
    if chosen == 1:
        await save()
        return not files.document.edited
    return chosen is not None


async def _with_fix(files: DocumentStore, document: ScriptDocument) -> str | None:
    """What its file would hold with the document's edits added, if they fit."""
    with suppress(Refused):
        stored = await files.read(Path(document.path))
        if text := await asyncio.to_thread(merged, plain(document.stored), document.text, plain(stored)):
            return await asyncio.to_thread(as_stored, text, stored)
    return None


async def _add_to_file(files: DocumentStore, document: ScriptDocument) -> None:
    if not (content := await _with_fix(files, document)):
        raise Refused(tr("{name} has just changed again, so nothing was saved.", name=document.name))
    await asyncio.to_thread(write_file, Path(document.path), content.encode())
    document.stored = document.text
    await files.keep_draft()
