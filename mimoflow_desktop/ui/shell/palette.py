"""The command palette: commands, workflows and runs, found by typing."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QDialog, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.workflows import list_workflows
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.formatting import day_and_time, joined, run_look
from mimoflow_desktop.ui.language import shown_meta
from mimoflow_desktop.ui.routes import ToGallery, ToRun
from mimoflow_desktop.ui.theme.tokens import CONTROL_HEIGHT, GAP, Tone
from mimoflow_desktop.ui.widgets.basics import ENTER, column, line_field
from mimoflow_desktop.ui.widgets.dialogs import shown
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_ground
from mimoflow_desktop.ui.widgets.rows import ListModel, PaintedList, matching
from mimoflow_desktop.ui.widgets.states import StateStack

RECENT_RUNS = 500
SIZE = QSize(620, 400)


class Choice(NamedTuple):
    icon: str
    tone: Tone
    name: str
    detail: str
    note: str
    act: Callable[[], object]


async def show_palette(app: AppContext, window: QWidget, commands: Sequence[QAction]) -> None:
    palette = Palette(window, [_command(each) for each in commands if each.isEnabled()])
    loading = app.start(_load(app, palette))
    try:
        accepted = await shown(palette)
    finally:
        loading.cancel()
    if accepted and (choice := palette.list.current):
        window.activateWindow()
        choice.act()


def _command(action: QAction) -> Choice:
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    return Choice("chevron-right", "muted", action.text(), "", keys, action.trigger)


async def _load(app: AppContext, palette: "Palette") -> None:
    listings = await asyncio.to_thread(list_workflows, app.workspace, app.service.settings.limits)
    more = []
    for each in listings:
        if each.script:
            meta = shown_meta(each.script.meta, each.scope)
            about = joined(each.name, one_line(meta.description))
            launch = partial(app.go, ToGallery(each.script))
            more.append(Choice("workflow", "muted", meta.title, about, tr("Workflow"), launch))
    runs = await app.service.history.runs(app.project, parent="", limit=RECENT_RUNS)
    aftermaths = await app.service.aftermaths([run.id for run in runs])
    for run in runs:
        look, when = run_look(run, aftermaths[run.id]), day_and_time(run.created)
        about = joined(look.name, run.workflow_title)
        more.append(
            Choice(look.icon, look.tone, run.shown_title, about, when, partial(app.go, ToRun(run.id)))
        )
    palette.add(more)


class Palette(QDialog):
    def __init__(self, window: QWidget, choices: list[Choice]) -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self._all = choices
        self.field = line_field(tr("Find a command, workflow or run"))
        self.list = _Matches(tr("Matches"), CONTROL_HEIGHT, ListModel(_spoken, tips=False))
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.states = StateStack(self.list)
        self.setProperty("look", "popup")
        self.setLayout(column(self.field, self.states, margins=GAP))
        self.setFixedSize(SIZE)
        self.move(window.geometry().center().x() - SIZE.width() // 2, window.geometry().top() + 72)
        self.field.textChanged.connect(self._narrow)
        self.list.clicked.connect(self.accept)
        self.field.setFocus()
        self._narrow()

    def add(self, choices: list[Choice]) -> None:
        self._all += choices
        self._narrow()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = Qt.Key
        if event.key() in (keys.Key_Up, keys.Key_Down, keys.Key_PageUp, keys.Key_PageDown):
            self.list.keyPressEvent(event)
        elif event.key() in ENTER and self.list.rows:
            self.accept()
        else:
            super().keyPressEvent(event)

    def _narrow(self) -> None:
        found = matching(self.field.text(), self._all, lambda each: (each.name, each.detail, each.note))
        self.list.set_rows(found)
        self.list.go_to(0)
        if found:
            self.states.ready()
        else:
            self.states.empty("", tr("Nothing matches."))


def _spoken(choice: Choice) -> str:
    return joined(choice.name, choice.detail, choice.note)


class _Matches(PaintedList[Choice]):
    def draw(self, painter: QPainter, rect: QRect, choice: Choice, state: RowState) -> None:
        draw_ground(painter, rect, RowState(chosen=state.chosen))
        line = Line(painter, rect.adjusted(GAP, 0, -GAP, 0))
        line.text(choice.note, "small", "muted", right=True)
        line.icon(choice.icon, choice.tone)
        line.text(choice.name)
        line.text(choice.detail, "small", "muted")
