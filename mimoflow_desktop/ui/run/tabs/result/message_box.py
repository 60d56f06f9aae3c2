"""The box under a finished run's result, from which its thread goes on."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime import RunView
from mimoflow_desktop.runtime.results import ask_about_run
from mimoflow_desktop.runtime.review import Review
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.inputs import ComboBox, MessageEdit, send_keys
from mimoflow_desktop.ui.theme.tokens import GAP, MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, button, column, row, rule, stack_if

THE_RUN = ""  # in place of a worktree's id
NARROW = 700  # below this width, the hint goes under the menu


def takes_messages(view: RunView) -> bool:
    """A follow-up's own page has no box, since the thread belongs to its run."""
    finished = view.status in ("completed", "failed", "cancelled")
    return finished and not view.started.dry and not view.options.parent


class MessageBox(QWidget):
    """A message goes to the agent of a worktree that waits for review, or to one that knows the run."""

    sent = Signal()

    def __init__(self, app: AppContext, view: RunView) -> None:
        super().__init__()
        self._app, self._view = app, view
        self._sending = False
        self._worktrees: dict[str, str] = {}  # their labels, by id
        self.edit, self.about = MessageEdit(tr("Message"), lines=1), ComboBox([(tr("The run"), THE_RUN)])
        self.about.setAccessibleName(tr("About"))
        self.about.setFixedWidth(240)
        self._hint, self._refusal = Label("", "small", "muted"), Note(tone="bad")
        self._send = button(tr("Send"), self._submit)
        self._send.setToolTip(send_keys())
        menu = row(Label(tr("About"), "small", "muted"), self.about, STRETCH)
        self._recipient = row(menu, self._hint, grow=self._hint)
        foot = row(self._recipient, self._send, grow=self._recipient)
        body = column(self.edit, self._refusal, foot, margins=(MARGIN, 12, MARGIN, GAP + 4))
        self.setLayout(column(rule(), body, gap=0))
        self.edit.submitted.connect(self._submit)
        self.edit.textChanged.connect(self._show)
        self.about.currentIndexChanged.connect(self._show)
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        stack_if(self.width() < NARROW, self._recipient)

    async def refresh(self) -> None:
        """Offers the worktrees that wait for review. A run's only one is chosen to begin with."""
        entries = sorted(await self._app.service.worktrees_of(self._view.id), key=lambda each: each.call)
        waiting = {each.worktree.id: one_line(each.label, 80) for each in entries if each.undecided}
        if waiting == self._worktrees:
            return
        chosen = self.about.currentData()
        if len(waiting) == 1 and not self._worktrees and not self.edit.text():
            (chosen,) = waiting
        self._worktrees = waiting
        self.about.clear()
        self.about.addItem(tr("The run"), THE_RUN)
        for id, label in waiting.items():
            self.about.addItem(tr("Worktree: {label}", label=label), id)
        self.about.setCurrentIndex(max(0, self.about.findData(chosen)))

    def _show(self) -> None:
        if self.about.currentData():
            self.edit.setPlaceholderText(tr("Ask for a change, or about this one"))
            self._hint.setText(tr("It goes to the agent that made this change."))
        else:
            self.edit.setPlaceholderText(tr("Ask about this result"))
            self._hint.setText(tr("An agent reads the run, and changes nothing."))
        self.edit.viewport().update()  # a new placeholder is not painted by itself
        if self._sending:
            self._hint.setText(tr("Sending…"))
        self._send.setEnabled(bool(self.edit.text()) and not self._sending)

    def _submit(self) -> None:
        if self.edit.text() and not self._sending:
            self._sending = True
            self._show()
            self._app.start(self._deliver(self.about.currentData(), self.edit.text()))

    async def _deliver(self, worktree: str, text: str) -> None:
        service, refusal = self._app.service, ""
        try:
            if worktree:
                await Review(service).ask(worktree, text)
            else:
                await ask_about_run(service, self._view.id, text)
        except Refused as refused:
            refusal = one_line(str(refused), 400)
        finally:
            self._sending = False
        if not isValid(self):  # the user has gone to another run
            if refusal:
                raise Refused(refusal)
            return
        self._refusal.say(refusal)
        if not refusal:
            if self.edit.text() == text:
                self.edit.clear()
            self.sent.emit()
        self._show()
