"""Trying a worktree before it is merged: a remembered command, its output, and a link to what it serves."""

import re

from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QTextCursor
from PySide6.QtWidgets import QFrame

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line, without_colours
from mimoflow_desktop.runtime.review import QueueItem
from mimoflow_desktop.ui.gallery.saved_values import SavedValues
from mimoflow_desktop.ui.review.state import ReviewState
from mimoflow_desktop.ui.theme.tokens import GAP, MARGIN, Tone, font
from mimoflow_desktop.ui.widgets.basics import (
    STRETCH,
    Label,
    OptionalButton,
    button,
    column,
    icon_button,
    line_field,
    row,
    rule,
    text_box,
)

OUTPUT_HEIGHT = 120
MOST_LINES = 2000  # of output, the latest
MOST_AT_ONCE = 20_000  # characters for one repaint; more than that scrolls past unseen anyway
SEARCHED = 200_000  # characters at the output's start, in which an address is looked for
REPAINT_MS = 100
LOCAL_URL = re.compile(
    r"(https?)://(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d{2,5})\b(/[^\s\"'<>),]*)?"
)
PORT = re.compile(r"(?:\bport:? *|\blocalhost:|\b127\.0\.0\.1:|\b0\.0\.0\.0:|\bon :)(\d{2,5})\b", re.I)


def served_address(output: str) -> str:
    """The address on this machine that a server's output names, or "". It never leads to another host."""
    if url := LOCAL_URL.search(output):
        scheme, host, port, path = url.groups("")
        return f"{scheme}://{'localhost' if host in ('0.0.0.0', '[::]') else host}:{port}{path}"
    ports = PORT.findall(output)
    return f"http://localhost:{ports[-1]}" if ports else ""


class TryPanel(QFrame):
    """Runs one command at a time, since two copies of a server would want the same port."""

    def __init__(self, board: ReviewState) -> None:
        super().__init__()
        self._board, self._app = board, board.app
        self._item: QueueItem | None = None
        self._running = self._stop_asked = False
        self._unshown: list[str] = []
        self._start_of_output = ""
        self._repaint = QTimer(self, singleShot=True, interval=REPAINT_MS)
        self._repaint.timeout.connect(self._show_output)
        self.title, self.status = Label("", "strong"), Label("", "small", "muted", wrap=True)
        self.command = line_field(tr("A command, such as npm run dev"))
        self.command.setFont(font("code"))
        self.command.returnPressed.connect(self._start)
        self.output = text_box(tr("Output"))
        self.output.setMaximumBlockCount(MOST_LINES)
        self.output.setFixedHeight(OUTPUT_HEIGHT)
        self._link = OptionalButton("link")
        self._toggle = button(tr("Run"), lambda: self._stop() if self._running else self._start())
        close = icon_button("cross", tr("Stop and close"), self.dismiss)
        head = row(self.title, self._link.button, STRETCH, close)
        parts = head, row(self.command, self._toggle, grow=self.command), self.output, self.status
        self.setProperty("surface", "side")
        self.setLayout(column(rule(), column(*parts, gap=6, margins=(16, GAP, MARGIN, GAP)), gap=0))
        self._app.project_changed.connect(self._leave)
        board.changed.connect(self._close_if_decided)
        self.hide()

    def open(self, item: QueueItem) -> None:
        """Runs the project's remembered command in that worktree, or waits for one to be typed."""
        self._item = item
        self.title.setText(tr("Trying “{label}”", label=one_line(item.entry.label, 60)))
        self.command.setText(self._remembered.values.get("command", ""))
        self._link.make(None)
        self.output.hide()
        self.status.say(tr("It runs in the worktree, inside the sandbox, and may use the network."), "muted")
        self.show()
        self.command.setFocus()
        self._start()

    def dismiss(self) -> None:
        self._stop()
        self.hide()

    @property
    def _remembered(self) -> SavedValues:
        return SavedValues(self._app.memory, self._app.workspace, ":try")

    def _start(self) -> None:
        if self._item and (command := self.command.text().strip()):
            self._remembered.keep({"command": command})
            self._app.start(self._run(self._item, command), replacing=self)

    def _close_if_decided(self) -> None:
        now = self._board.items.get(self._item.id) if self._item else None
        if now and not now.entry.undecided:
            self.hide()

    def _leave(self) -> None:
        self._app.start(self._board.review.stop_trying())
        self.hide()

    def _stop(self) -> None:
        self._stop_asked = True
        self._app.start(self._board.review.stop_trying())

    async def _run(self, item: QueueItem, command: str) -> None:
        review = self._board.review
        await review.stop_trying()
        self._unshown.clear()
        self._start_of_output, self._stop_asked = "", False
        self.output.clear()
        self.output.show()
        self._say(tr("Starting…"), "muted", running=True)
        try:
            code = await review.try_out(item.id, command, self._take)
        except Refused as refused:
            self._say(one_line(str(refused), 400), "bad")
        else:
            ending = tr("Stopped.") if code is None else tr("Exit code {code}.", code=code)
            self._say(ending, "bad" if code else "muted")
            if code is None and not self._stop_asked:  # the panel may be out of sight by now
                text = tr("“{command}” was stopped, because you acted on its worktree or left the project.")
                self._app.told.emit(text.format(command=one_line(command, 60)), False)
        self._board.refresh(thorough=True)  # it may have changed files

    def _say(self, status: str, tone: Tone, *, running: bool = False) -> None:
        self._running = running
        self._show_output()
        self.status.say(status, tone)
        self._toggle.setText(tr("Stop") if running else tr("Run"))
        self._link.make(None)

    def _take(self, piece: str) -> None:
        self._unshown.append(piece)
        if not self._repaint.isActive():
            self._repaint.start()

    def _show_output(self) -> None:
        if not self._unshown:
            return
        text = without_colours("".join(self._unshown)[-MOST_AT_ONCE:])
        self._unshown.clear()
        bar = self.output.verticalScrollBar()
        at_end, cursor = bar.value() == bar.maximum(), QTextCursor(self.output.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.insertText(text)
        if at_end:
            bar.setValue(bar.maximum())
        self.status.say(tr("Running. It stops when you decide on this worktree, or quit."))
        if len(self._start_of_output) < SEARCHED:
            self._start_of_output += text
            if address := served_address(self._start_of_output):
                self._link.make((one_line(address, 60), lambda: QDesktopServices.openUrl(QUrl(address))))
