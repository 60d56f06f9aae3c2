"""What a person can do to a run from the list."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Literal

from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunSummary
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.runtime.workflows import Script, load_script, read_script
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.disk import write_file
from mimoflow_desktop.ui.routes import ToGallery, ToRun
from mimoflow_desktop.ui.widgets.dialogs import ask_line, choose, confirm, pick_file


async def rename(app: AppContext, parent: QWidget, run: RunSummary) -> None:
    title = await ask_line(parent, tr("Rename this run"), tr("Rename"), run.shown_title)
    if title is not None:
        await app.service.history.rename(run.id, title.strip())


async def run_again(app: AppContext, parent: QWidget, run: RunSummary, *, reusing: bool = False) -> None:
    view = await app.service.history.view(run.id)
    started = view.started
    script = await asyncio.to_thread(read_script, started.source, started.path, app.service.settings.limits)
    if script_now := await _if_changed(app, script):
        title = tr("The script has changed since this run")
        text = tr("Which version of {name} should run?", name=Path(script.path).name)
        chosen = await choose(
            parent, title, text, [(tr("As it ran"), "plain"), (tr("As it is now"), "primary")]
        )
        if chosen is None:
            return
        script = (script, script_now)[chosen]
    app.open_project_of(run.workspace)
    app.go(ToGallery(script, started.args, view if reusing else None))


async def _if_changed(app: AppContext, script: Script) -> Script | None:
    """What the script's file holds now, if that differs and can run."""
    with suppress(Refused):
        if script.path:
            now = await asyncio.to_thread(load_script, Path(script.path), app.service.settings.limits)
            return now if now.source != script.source else None
    return None


async def delete(app: AppContext, parent: QWidget, run: RunSummary) -> None:
    if run.status == "running":
        raise Refused(tr("“{name}” is still running. Stop it first.", name=run.shown_title))
    text = tr("Its conversations and results are removed for good, and it can no longer be resumed.")
    if waiting := [entry for entry in await app.service.worktrees_of(run.id) if entry.undecided]:
        text += "\n\n" + plural(
            len(waiting),
            tr("1 of its worktrees is still undecided. It stays in Review."),
            tr("{n} of its worktrees are still undecided. They stay in Review."),
        )
    title = tr("Delete “{name}”?", name=run.shown_title)
    if await confirm(parent, title, text, tr("Delete"), danger=True):
        await app.service.history.delete(run.id)
        if isinstance(app.route, ToRun) and app.route.run_id == run.id:
            app.go(ToGallery())


async def export(kind: Literal["html", "json"], app: AppContext, parent: QWidget, run: RunSummary) -> None:
    from mimoflow_desktop.runtime.results import export_run

    kinds = tr("Web page (*.html)") if kind == "html" else tr("JSON (*.json)")
    suggested = Path.home() / f"{Path(run.name).name}-{run.id}.{kind}"
    if not (path := await pick_file(parent, tr("Export this run"), suggested, kinds, save=True)):
        return
    text = await export_run(app.service, run.id, kind)
    await asyncio.to_thread(write_file, path, text.encode())
    app.told.emit(tr("Exported to {path}", path=path), False)
