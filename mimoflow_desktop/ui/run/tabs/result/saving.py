"""Copy and Save as…, for a whole result or one of its tables."""

import asyncio
import functools
import re
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime import RunView
from mimoflow_desktop.runtime.results import (
    PASSIVE_ENDINGS,
    Result,
    Table,
    cells_as_text,
    for_clipboard,
    html_of,
    result_file,
    with_dismissals,
)
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.disk import write_file
from mimoflow_desktop.ui.pdf import pdf_of
from mimoflow_desktop.ui.widgets.basics import button
from mimoflow_desktop.ui.widgets.dialogs import pick_file
from mimoflow_desktop.ui.widgets.menus import action, drop_down, passing_menu


def formats_of(result: Result) -> dict[str, str]:
    """The endings that are offered, with their names."""
    return {
        "report": {".md": "Markdown", ".html": tr("Web page"), ".pdf": "PDF"},
        "findings": {".md": "Markdown", ".sarif": "SARIF", ".xlsx": tr("Excel workbook"), ".csv": "CSV"},
        "table": {".xlsx": tr("Excel workbook"), ".csv": "CSV"},
    }.get(result.kind, {}) | {".json": "JSON"}


def saved_document(view: RunView) -> Path | None:
    """The last workbook or other document that the run wrote."""
    names = (name for name in reversed(view.files) if name.lower().endswith(PASSIVE_ENDINGS))
    return None if view.started.dry else next((Path(view.started.workspace, name) for name in names), None)


def copy_and_save(app: AppContext, view: RunView, result: Result) -> tuple[QWidget, QWidget]:
    """The two buttons."""

    def save_as(ending: str) -> None:
        app.start(_save(app, save.window(), view, result, ending))

    def offer_formats() -> None:
        menu = passing_menu(save)
        for ending, name in formats_of(result).items():
            action(menu, f"{name} ({ending})", functools.partial(save_as, ending))
        drop_down(menu, save)

    save = button(tr("Save as…"), offer_formats)
    return button(tr("Copy"), lambda: app.start(_copy(app, view, result))), save


def copy_cells(table: Table) -> None:
    """A selection, without its header."""
    QApplication.clipboard().setText(cells_as_text(table))


async def _copy(app: AppContext, view: RunView, result: Result) -> None:
    result = await asyncio.to_thread(with_dismissals, result, Path(view.started.workspace))
    plain, rich = await asyncio.to_thread(for_clipboard, result)
    data = QMimeData()
    data.setText(plain)
    if rich:
        data.setHtml(f'<meta charset="utf-8">{rich}')
    QApplication.clipboard().setMimeData(data)
    app.told.emit(tr("Copied"), False)


async def _save(app: AppContext, parent: QWidget, view: RunView, result: Result, ending: str) -> None:
    formats, title = formats_of(result), view.summary().shown_title
    if result.kind == "table" and (document := saved_document(view)):
        suggested = document.with_suffix(ending)
    else:
        stem = re.sub(r"[^\w-]+", "-", title)[:60].strip("-") or view.id
        suggested = Path(str(app.memory.value("saved_in", Path.home())), stem + ending)
    path = await pick_file(
        parent, tr("Save the result"), suggested, f"{formats[ending]} (*{ending})", save=True
    )
    if not path:
        return
    if path.suffix.lower() in formats:
        ending = path.suffix.lower()
    elif await asyncio.to_thread((path := path.with_name(path.name + ending)).exists):
        # The dialog asked about overwriting only the name as it was typed.
        raise Refused(tr("{path} exists. To replace it, choose it by its whole name.", path=path))

    result = await asyncio.to_thread(with_dismissals, result, Path(view.started.workspace))

    def write() -> None:
        write_file(
            path, pdf_of(html_of(result), title) if ending == ".pdf" else result_file(result, ending, title)
        )

    await asyncio.to_thread(write)
    app.memory.setValue("saved_in", str(path.parent))
    app.told.emit(tr("Saved to {path}", path=path), False)
