"""The run's whole log, with a filter, and the full text of the chosen line."""

import datetime

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime import RunView, TranscriptLine
from mimoflow_desktop.ui.language import shown_phase
from mimoflow_desktop.ui.theme.tokens import GAP, MARGIN
from mimoflow_desktop.ui.widgets.basics import button, column, line_field, row, text_box
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_ground
from mimoflow_desktop.ui.widgets.rows import RowList
from mimoflow_desktop.ui.widgets.states import StateStack

ROW, DETAIL_HEIGHT = 24, 140


class _LogList(RowList[TranscriptLine]):
    def __init__(self, view: RunView) -> None:
        super().__init__(tr("Log"), ROW)
        self._view = view

    def describe(self, item: TranscriptLine) -> str:
        return shown_phase(item.text, self._view.started.path) if item.kind == "phase" else item.text

    def draw(self, painter: QPainter, rect: QRect, item: TranscriptLine, state: RowState) -> None:
        draw_ground(painter, rect, state)
        line, text = Line(painter, rect.adjusted(GAP, 0, -GAP, 0)), one_line(self.describe(item), 400)
        when = datetime.datetime.fromtimestamp(item.time).strftime("%H:%M:%S")
        line.text(when, "code", "muted", gap=2 * GAP)
        if item.kind == "error":
            line.icon("cross", "bad")
            line.text(text, tone="bad")
        else:
            line.text(text, "strong" if item.kind == "phase" else "body")


class LogTab(QWidget):
    def __init__(self, view: RunView) -> None:
        super().__init__()
        self._view, self.lines, self.search = view, _LogList(view), line_field(tr("Filter the log"))
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self.refresh)
        self.errors = button(tr("Errors only"), look="chip")
        self.errors.setCheckable(True)
        self.errors.toggled.connect(self.refresh)
        self.states, self.detail = StateStack(self.lines), text_box(tr("The whole line"))
        self.detail.setFixedHeight(DETAIL_HEIGHT)
        self.setLayout(
            column(row(self.search, self.errors), self.states, self.detail, margins=(MARGIN, 12, MARGIN, 12))
        )
        self.takes_keys = self.lines
        self.detail.hide()
        self.lines.moved.connect(self._show_whole)

    def refresh(self) -> None:
        text, lines = self.search.text().casefold(), self._view.log
        if self.errors.isChecked():
            lines = [line for line in lines if line.kind == "error"]
        if text:
            lines = [line for line in lines if text in self.lines.describe(line).casefold()]
        bar = self.lines.verticalScrollBar()
        at_end = bar.value() == bar.maximum()
        self.lines.show_rows(lines)
        if not self.lines.current:  # the chosen line has been filtered out
            self.detail.hide()
        if lines:
            self.states.ready()
        elif self._view.log:
            self.states.empty(tr("No line matches"))
        else:
            self.states.empty(
                tr("Nothing is logged"), tr("Phases, the script's log() calls and errors appear here.")
            )
        if at_end and not self._view.ended:
            self.lines.scrollToBottom()

    def _show_whole(self, line: TranscriptLine) -> None:
        self.detail.setPlainText(self.lines.describe(line))
        self.detail.show()
