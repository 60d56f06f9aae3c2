"""One run on screen: its head, its banner, its tabs and the panel of one agent."""

import functools
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime.nodes import AgentNode, Node
from mimoflow_desktop.runtime.view import Change, RunView
from mimoflow_desktop.ui.desk import Desk
from mimoflow_desktop.ui.routes import ToReview, ToRun
from mimoflow_desktop.ui.run.agent.panel import AgentPanel
from mimoflow_desktop.ui.run.head import RunHead
from mimoflow_desktop.ui.run.shares import ShareBar, run_shares
from mimoflow_desktop.ui.run.steering.banner import Banner
from mimoflow_desktop.ui.run.steering.control import Control
from mimoflow_desktop.ui.run.tabs.log import LogTab
from mimoflow_desktop.ui.run.tabs.result.tab import ResultTab
from mimoflow_desktop.ui.run.tabs.script import ScriptTab
from mimoflow_desktop.ui.run.tabs.timeline import TimelineTab
from mimoflow_desktop.ui.run.tabs.tree import WorkflowTree
from mimoflow_desktop.ui.run.tabs.worktrees import WorktreesTab
from mimoflow_desktop.ui.run.wording import progress
from mimoflow_desktop.ui.theme.tokens import MARGIN, PANEL_WIDTH
from mimoflow_desktop.ui.widgets.basics import STRETCH, column, frame, row, rule

TREE, TIMELINE, LOG, RESULT, WORKTREES, SCRIPT = range(6)
BURST_MS, TICK_MS = 100, 1000
NARROWEST_PANEL = 320


class RunPage(QWidget):
    def __init__(self, desk: Desk, view: RunView, window: QWidget) -> None:
        super().__init__()
        self.view, self._desk, self.control = view, desk, Control(desk, view, window)
        self.head = RunHead(self.control, lambda: self.tabs.setCurrentIndex(RESULT))
        self.banner, self.progress = Banner(self.control, self._show_problems), ShareBar()
        self.tree, self.tabs = WorkflowTree(), QTabBar(expanding=False, usesScrollButtons=False)
        self.panel: AgentPanel | None = None
        self._makers: dict[str, Callable[[], QWidget]] = {
            tr("Tree"): lambda: self.tree,
            tr("Timeline"): self._timeline,
            tr("Log"): lambda: LogTab(view),
            tr("Result"): lambda: ResultTab(desk, view),
            tr("Worktrees"): lambda: WorktreesTab(desk, view),
            tr("Script"): lambda: ScriptTab(desk, view),
        }
        self._made: dict[int, Any] = {}
        self._stack, self._split = QStackedWidget(), QSplitter(handleWidth=1, childrenCollapsible=False)
        self._beside = column()
        self._side, self._sized = frame(self._beside), False
        self._side.setMinimumWidth(NARROWEST_PANEL)
        self._split.addWidget(self._stack)
        self._split.addWidget(self._side)
        self._split.setStretchFactor(0, 1)
        self._status = view.status
        self._timer = QTimer(self, singleShot=True)
        for name in self._makers:
            self.tabs.addTab(name)
        self.tabs.setAccessibleName(tr("Views of the run"))
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        top = column(
            self.progress, self.banner, row(self.tabs, STRETCH), gap=10, margins=(MARGIN, 0, MARGIN, 0)
        )
        whole = column(self.head, top, rule(), self._split, gap=0)
        whole.setStretchFactor(self._split, 1)
        self.setLayout(whole)
        self._connect()
        self.tree.show_run(view)
        self._stack.addWidget(self.tree)
        if view.status == "completed" and not view.started.dry:
            self._offer_result()

    def _connect(self) -> None:
        self._timer.timeout.connect(self.refresh)
        self._desk.run_changed.connect(self._changed)
        self.control.changed.connect(self._soon)
        self.tabs.currentChanged.connect(self.refresh)
        self.tree.agent_opened.connect(self.open_agent)
        self.tree.line_wanted.connect(self._show_line)
        self.tree.cards.moved.connect(self._follow_reader)
        self.tree.cards.followed.connect(self._follow_link)
        keys: dict[str, Callable[[], object]] = {"Ctrl+F": self._find}
        keys |= {
            f"Alt+{tab + 1}": functools.partial(self.tabs.setCurrentIndex, tab)
            for tab in range(self.tabs.count())
        }
        for key, action in keys.items():
            QShortcut(QKeySequence(key), self, action)
        QShortcut(
            QKeySequence("Escape"), self, self._escape, context=Qt.ShortcutContext.WidgetWithChildrenShortcut
        )

    def open(self, route: ToRun) -> None:
        self.control.replan(replace(self.control.plan, script=route.script))
        if route.script:
            self.tabs.setCurrentIndex(TREE)
        if agent := self.view.agents.get(route.call or 0):
            self.tabs.setCurrentIndex(TREE)
            self.tree.reveal(agent)
            self.open_agent(agent)

    @property
    def tab(self) -> Any:
        """The one that is shown. Each is made when first wanted, and has a `refresh`."""
        number = self.tabs.currentIndex()
        if number not in self._made:
            self._made[number] = list(self._makers.values())[number]()
            self._stack.addWidget(self._made[number])
        return self._made[number]

    def refresh(self) -> None:
        view, control = self.view, self.control
        if not self.isVisible():
            return
        control.follow()
        before, self._status = self._status, view.status
        if view.status == "completed" != before and not view.started.dry:
            self._offer_result()
        elif view.status == "running" != before and self.tabs.currentIndex() == RESULT:
            self.tabs.setCurrentIndex(TREE)
        self.head.refresh(self.tabs.currentIndex() == RESULT)
        self.banner.refresh()
        self.progress.setVisible(not control.resumable)
        self.progress.show_shares(run_shares(view), progress(view.root.counts))
        self.tree.cards.fates = control.preview.fates if control.preview else {}
        self.tree.cards.offers = (
            set() if view.started.dry else {"review", "retry"} if control.steerable else {"review"}
        )
        self._stack.setCurrentWidget(self.tab)
        self.tab.refresh()
        self._place_panel()
        if self.panel:
            self.panel.refresh()
        if view.ended:
            self._timer.stop()
        else:
            self._timer.start(TICK_MS)

    def open_agent(self, agent: AgentNode) -> None:
        if self.panel and self.panel.agent is agent:
            return
        self._drop_panel()
        self.panel = AgentPanel(self.control, agent)
        self.panel.closed.connect(self.close_agent)
        self.panel.line_wanted.connect(self._show_line)
        self._beside.addWidget(self.panel)
        self.panel.show()
        self._place_panel()

    def close_agent(self) -> None:
        self.tab.setFocus()
        self._drop_panel()
        self._place_panel()

    def retire(self) -> None:
        """Actions under way, such as a resume, go on without it."""
        self.hide()
        self.deleteLater()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _place_panel(self) -> None:
        self._side.setVisible(bool(self.panel) and self.tabs.currentIndex() in (TREE, TIMELINE))
        if self.panel and not self._sized:
            self._sized, width = True, min(PANEL_WIDTH, self.width() // 2)
            self._split.setSizes([self.width() - width - 1, width])

    def _drop_panel(self) -> None:
        if self.panel:
            self.panel.hide()
            self.panel.deleteLater()
            self.panel = None

    def _changed(self, change: Change) -> None:
        if change.view is self.view:
            if self.panel and (self.panel.agent in change.nodes or self.view.root in change.nodes):
                self.panel.conversation.catch_up()
            self._soon()

    def _soon(self) -> None:
        if self.isVisible() and not 0 <= self._timer.remainingTime() <= BURST_MS * 1.1:
            self._timer.start(BURST_MS)

    def _offer_result(self) -> None:
        """Unless the reader is busy with something else, for whom the head has a button."""
        has_result = self.view.files or (self.view.ended and self.view.ended.result is not None)
        if has_result and self.tabs.currentIndex() == TREE and not self.panel:
            self.tabs.setCurrentIndex(RESULT)

    def _timeline(self) -> QWidget:
        timeline = TimelineTab(self.view)
        timeline.bars.opened.connect(self.open_agent)
        timeline.bars.moved.connect(self._follow_reader)
        return timeline

    def _follow_reader(self, node: Node) -> None:
        if self.panel and isinstance(node, AgentNode):
            self.open_agent(node)

    def _follow_link(self, link: str, agent: AgentNode) -> None:
        if link == "review":
            self._desk.go(ToReview(agent.worktree))
        elif link == "retry":
            self._desk.start(self.control.retry(agent))

    def _show_line(self, line: int) -> None:
        self.tabs.setCurrentIndex(SCRIPT)
        self.tab.code.go_to_line(line)
        self.tab.code.setFocus()

    def _show_problems(self) -> None:
        if self.view.problems == self.view.root.counts["failed"]:
            self.tabs.setCurrentIndex(TREE)
            self.tree.show_only("failed")
        else:
            self.tabs.setCurrentIndex(LOG)
            self.tab.errors.setChecked(True)

    def _find(self) -> None:
        if self.panel and self.panel.isVisible():
            self.panel.conversation.open_search()
        elif isinstance(self.tab, WorkflowTree | LogTab):
            self.tab.search.setFocus()

    def _escape(self) -> None:
        if self.panel and self.panel.isVisible():
            if self.panel.conversation.close_search():
                self.panel.setFocus()
            else:
                self.close_agent()
