"""The run's whole log, with a filter, and the full text of the chosen line."""

import datetime

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.view import Line as LogLine
from mimoflow_desktop.runtime.view import RunView
from mimoflow_desktop.ui.theme.tokens import GAP, MARGIN, font
from mimoflow_desktop.ui.widgets.basics import button, column, row
from mimoflow_desktop.ui.widgets.painting import Line
from mimoflow_desktop.ui.widgets.rows import RowList, State, draw_ground
from mimoflow_desktop.ui.widgets.states import States

ROW, DETAIL_HEIGHT = 24, 140


class _Lines(RowList[LogLine]):
    def describe(self, item: LogLine) -> str:
        return item.text

    def draw(self, painter: QPainter, rect: QRect, item: LogLine, state: State) -> None:
        draw_ground(painter, rect, state)
        line = Line(painter, rect.adjusted(GAP, 0, -GAP, 0))
        line.text(
            datetime.datetime.fromtimestamp(item.time).strftime("%H:%M:%S"), "code", "muted", gap=2 * GAP
        )
        if item.kind == "error":
            line.icon("cross", "bad")
        text = one_line(item.text, 400)
        line.text(
            text, "strong" if item.kind == "phase" else "body", "bad" if item.kind == "error" else "text"
        )


class LogTab(QWidget):
    def __init__(self, view: RunView) -> None:
        super().__init__()
        self._view, self.lines, self.search = view, _Lines(tr("Log"), ROW), QLineEdit()
        self.search.setPlaceholderText(tr("Filter the log"))
        self.search.setAccessibleName(tr("Filter the log"))
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self.refresh)
        self.errors = button(tr("Errors only"), look="chip")
        self.errors.setCheckable(True)
        self.errors.toggled.connect(self.refresh)
        self.states, self.detail = States(self.lines), QPlainTextEdit(readOnly=True)
        self.detail.setProperty("look", "field")
        self.detail.setAccessibleName(tr("The whole line"))
        self.detail.setFont(font("code"))
        self.detail.setFixedHeight(DETAIL_HEIGHT)
        self.setLayout(
            column(row(self.search, self.errors), self.states, self.detail, margins=(MARGIN, 12, MARGIN, 12))
        )
        self.detail.hide()
        self.lines.moved.connect(self._show_whole)

    def refresh(self) -> None:
        text, lines, bar = (
            self.search.text().casefold(),
            self._view.transcript,
            self.lines.verticalScrollBar(),
        )
        if self.errors.isChecked():
            lines = [line for line in lines if line.kind == "error"]
        if text:
            lines = [line for line in lines if text in line.text.casefold()]
        at_end = bar.value() == bar.maximum()
        self.lines.show_rows(lines)
        if lines:
            self.states.ready()
        elif self._view.transcript:
            self.states.empty(tr("No line matches"))
        else:
            self.states.empty(
                tr("Nothing is logged"), tr("Phases, the script's log() calls and errors appear here.")
            )
        if at_end and not self._view.ended:
            self.lines.scrollToBottom()

    def _show_whole(self, line: LogLine) -> None:
        self.detail.setPlainText(line.text)
        self.detail.show()
