"""The panel beside the tree: one agent's conversation, and the ways to steer it."""

from collections.abc import Callable, Coroutine
from typing import Any

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QMenu, QSplitter, QWidget
from shiboken6 import isValid

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import well_formed
from mimoflow_desktop.runtime import AgentNode
from mimoflow_desktop.ui.formatting import joined, spending
from mimoflow_desktop.ui.routes import ToReview, ToRun
from mimoflow_desktop.ui.run.agent.conversation import INSET, ConversationView
from mimoflow_desktop.ui.run.steering.control import RunController, at_work
from mimoflow_desktop.ui.run.wording import card_look, reuse_mark, script_line
from mimoflow_desktop.ui.theme.tokens import PANEL_WIDTH
from mimoflow_desktop.ui.widgets.basics import (
    ENTER,
    STRETCH,
    Label,
    button,
    chip,
    column,
    frame,
    icon_button,
    line_field,
    row,
    rule,
    stack_if,
    tip,
)
from mimoflow_desktop.ui.widgets.menus import drop_down, filled_on_opening

NARROWEST_PANEL = 320
ROOM_FOR_MENDING = 380  # in less, the two ways to mend a result go one under the other


class AgentPanel(QWidget):
    closed = Signal()
    line_wanted = Signal(int)

    def __init__(self, control: RunController, agent: AgentNode) -> None:
        super().__init__()
        self._control, self.agent = control, agent
        self.conversation = ConversationView(control, agent)
        self._title, self._status, self._figures = Label("", "strong"), chip(), Label("", "small", "muted")
        self._line = button("", lambda: self.line_wanted.emit(script_line(agent)), "link")
        self._source = button("", lambda: control.app.go(ToRun(agent.reused_from)), "link")
        self._skip = button(tr("Skip"), self._doing(control.skip))
        self._retry = button("", self._doing(control.retry))
        self.menu = filled_on_opening(QMenu(self), self._fill_menu)
        more = icon_button("more", tr("More actions"), lambda: drop_down(self.menu, more))
        close = icon_button("cross", tr("Close the conversation"), self.closed.emit)
        reformat = button(tr("Retry only the formatting"), self._doing(control.reformat))
        typed = button(tr("Type the result…"), self._doing(control.type_result))
        self._ways_to_mend = row(reformat, typed)
        self._mend = frame(row(self._ways_to_mend, STRETCH))
        self._key = control.view.id, agent.call
        self.message = line_field(tr("Send this agent a message"))
        self.message.setText(control.unsent.get(self._key, ""))
        self.message.textChanged.connect(self._keep)
        self.message.returnPressed.connect(self._send)
        top = row(self._title, STRETCH, self._skip, self._retry, more, close, gap=6)
        facts = row(self._status, self._figures, STRETCH, self._source, self._line)
        head = column(top, facts, gap=4, margins=(INSET, 12, 12, 8))
        foot = column(self._mend, self.message, margins=(INSET, 8, INSET, 12))
        self.setLayout(column(head, rule(), self.conversation, foot, gap=0, grow=self.conversation))
        self.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        stack_if(self.width() < ROOM_FOR_MENDING, self._ways_to_mend)

    def event(self, event: QEvent) -> bool:
        """In here Ctrl+Enter sends a message, and does not reach the page's shortcut for Resume."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(event.key() in ENTER)
            return True
        return super().event(event)

    def refresh(self) -> None:
        agent, control = self.agent, self._control
        look, steerable = card_look(agent, control.view.started.dry), control.steerable
        self._title.setText(agent.label)
        self._title.setToolTip(tip(agent.label))
        self._status.say(look.name, look.tone)
        self._figures.setText(
            joined(agent.model.rpartition("/")[2], spending(agent.usage) if agent.usage.tokens else "")
        )
        self._figures.setToolTip(tip(agent.model))
        self._line.setText(tr("script line {n}", n=script_line(agent)))
        self._source.setText(reuse_mark(agent))
        self._source.setVisible(bool(agent.reused_from))
        self._skip.setVisible(steerable and at_work(agent))
        verbs = {"failed": tr("Retry"), "skipped": tr("Run it"), "completed": tr("Run again from here")}
        self._retry.setText(verbs.get(agent.status, tr("Restart")))
        self._retry.setVisible(steerable)
        missed = bool(agent.failure and agent.failure.reason == "no-deliverable" and "schema" in agent.marks)
        self._mend.setVisible(steerable and missed)
        # A message to an agent that has ended joins its conversation, so it must have one.
        # A recording has no model to read one.
        self.message.setVisible(steerable and bool(agent.model) and (at_work(agent) or bool(agent.turns)))

    def _doing(self, action: Callable[[AgentNode], Coroutine[Any, Any, None]]) -> Callable[[], object]:
        return lambda: self._control.app.start(action(self.agent))

    def _fill_menu(self, menu: QMenu) -> None:
        control = self._control
        if control.steerable:
            menu.addAction(tr("Retry on another model…"), self._doing(control.retry_elsewhere))
            menu.addAction(tr("Type the result…"), self._doing(control.type_result))
        if self.agent.worktree:
            menu.addAction(tr("Review its worktree"), lambda: control.app.go(ToReview(self.agent.worktree)))
        menu.addSeparator()
        menu.addAction(tr("Find in this conversation"), self.conversation.open_search)
        menu.addAction(tr("Copy the conversation"), self._copy)

    def _copy(self) -> None:
        QApplication.clipboard().setText("\n\n".join(entry.words for entry in self.conversation.entries))

    def _keep(self, text: str) -> None:
        self._control.unsent[self._key] = text

    def _send(self) -> None:
        """The field is read-only until the message is delivered, so that a second Enter repeats nothing."""
        if (text := self.message.text().strip()) and not self.message.isReadOnly():
            self.message.setReadOnly(True)
            self._control.app.start(self._deliver(well_formed(text)))

    async def _deliver(self, text: str) -> None:
        try:
            if await self._control.tell(self.agent, text):
                self._keep("")
        finally:
            if isValid(self):
                self.message.setText(self._control.unsent[self._key])
                self.message.setReadOnly(False)


class AgentSplitter(QSplitter):
    closed = Signal()
    line_wanted = Signal(int)

    def __init__(self, control: RunController, tabs: QWidget) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self._control, self._slot, self._sized = control, column(), False
        self.panel: AgentPanel | None = None
        self._side = frame(self._slot)
        self._side.setMinimumWidth(NARROWEST_PANEL)
        self.addWidget(tabs)
        self.addWidget(self._side)
        self.setStretchFactor(0, 1)
        self._side.hide()

    def open_agent(self, agent: AgentNode) -> None:
        if self.panel and self.panel.agent is agent:
            return
        self._drop_panel()
        self.panel = AgentPanel(self._control, agent)
        self.panel.closed.connect(self.close_agent)
        self.panel.line_wanted.connect(self.line_wanted)
        self._slot.addWidget(self.panel)
        self.panel.show()
        self._side.show()
        if not self._sized:
            alone = len(self._control.view.agents) == 1
            self._sized = True
            width = self.width() * 3 // 5 if alone else min(PANEL_WIDTH, self.width() // 2)
            self.setSizes([self.width() - width - self.handleWidth(), width])

    def close_agent(self) -> None:
        self.closed.emit()
        self._drop_panel()
        self._side.hide()

    def refresh_panel(self, wanted: bool) -> None:
        self._side.setVisible(wanted and bool(self.panel))
        if self.panel:
            self.panel.refresh()

    def _drop_panel(self) -> None:
        if self.panel:
            self.panel.hide()
            self.panel.deleteLater()
            self.panel = None
