"""One run on screen: its head, its banner, its tabs and the panel of one agent."""

import functools
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime import AgentNode, Node, RunUpdate
from mimoflow_desktop.ui.routes import ToReview, ToRun
from mimoflow_desktop.ui.run.aftermath import AftermathBanner
from mimoflow_desktop.ui.run.agent.panel import AgentPanel, AgentSplitter
from mimoflow_desktop.ui.run.forecast import ForecastLabel
from mimoflow_desktop.ui.run.header import RunHeader, has_result
from mimoflow_desktop.ui.run.progress_bars import PhaseBar
from mimoflow_desktop.ui.run.steering.banner import ResumeBanner
from mimoflow_desktop.ui.run.steering.control import RunController
from mimoflow_desktop.ui.run.steering.false_start import FalseStartBanner
from mimoflow_desktop.ui.run.tabs.log import LogTab
from mimoflow_desktop.ui.run.tabs.result.tab import ResultTab
from mimoflow_desktop.ui.run.tabs.script import ScriptTab
from mimoflow_desktop.ui.run.tabs.timeline import TimelineTab
from mimoflow_desktop.ui.run.tabs.tree import WorkflowTree
from mimoflow_desktop.ui.run.tabs.worktrees import WorktreesTab
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, column, row, rule
from mimoflow_desktop.ui.widgets.menus import action

TREE, TIMELINE, LOG, RESULT, WORKTREES, SCRIPT = range(6)
BURST_MS, TICK_MS = 100, 1000


class RunPage(QWidget):
    def __init__(self, control: RunController) -> None:
        super().__init__()
        self.control, self.view, self._app = control, control.view, control.app
        self.drawn_status = self.view.status
        self.head = RunHeader(control, lambda: self.tabs.setCurrentIndex(RESULT))
        self.banner, self.progress = ResumeBanner(control, self._show_problems), PhaseBar(self.view)
        self.false_start, self._aftermath = FalseStartBanner(control), AftermathBanner(self._app, self.view)
        self.tree, self.tabs = WorkflowTree(), QTabBar(expanding=False, usesScrollButtons=False)
        self._makers: list[tuple[str, Callable[[], QWidget]]] = [
            (tr("Agents"), lambda: self.tree),
            (tr("Timeline"), self._timeline),
            (tr("Log"), lambda: LogTab(self.view)),
            (tr("Result"), self._result),
            (tr("Worktrees"), lambda: WorktreesTab(self._app, self.view)),
            (tr("Script"), lambda: ScriptTab(self._app, self.view)),
        ]
        self._made: dict[int, Any] = {}
        self._stack = QStackedWidget()
        self._beside = AgentSplitter(control, self._stack)
        self._timer = QTimer(self, singleShot=True)
        for name, _ in self._makers:
            self.tabs.addTab(name)
        self.tabs.setAccessibleName(tr("Views of the run"))
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.forecast = ForecastLabel(self.view)
        tabs = row(self.tabs, STRETCH, self.forecast)
        banners = self.false_start, self.banner, self._aftermath
        top = column(self.progress, *banners, tabs, gap=10, margins=(MARGIN, 0, MARGIN, 0))
        self.setLayout(column(self.head, top, rule(), self._beside, gap=0, grow=self._beside))
        self._connect()
        self._bind_keys()
        self.tree.show_run(self.view)
        self._stack.addWidget(self.tree)
        if self.view.status == "completed":
            self._offer_result()

    def _connect(self) -> None:
        self._timer.timeout.connect(self.refresh)
        self._app.run_changed.connect(self._changed)
        self._app.store_changed.connect(self._store_changed)
        self.control.changed.connect(self._soon)
        self._aftermath.changed.connect(self._aftermath_changed)
        self.tabs.currentChanged.connect(self.refresh)
        self.tree.agent_opened.connect(self._beside.open_agent)
        self.tree.line_wanted.connect(self._show_line)
        self.tree.cards.moved.connect(self._follow_reader)
        self.tree.cards.followed.connect(self._follow_link)
        self._beside.line_wanted.connect(self._show_line)
        self._beside.closed.connect(self.take_keys)

    def _bind_keys(self) -> None:
        for number in range(self.tabs.count()):
            QShortcut(QKeySequence(f"Alt+{number + 1}"), self, functools.partial(self._go_to_tab, number))
        QShortcut(QKeySequence("Ctrl+F"), self, self._find)
        QShortcut(QKeySequence("Escape"), self, self._escape)
        action(self, tr("Resume"), self._resume, "Ctrl+Return", "Ctrl+Enter").setAutoRepeat(False)

    @property
    def tab(self) -> Any:
        """The one that is shown. Each is made when first wanted, and has `refresh` and `takes_keys`.

        That widget is not its focus proxy, with which Tab would skip the others or go round in circles.
        """
        number = self.tabs.currentIndex()
        if number not in self._made:
            _, make = self._makers[number]
            self._made[number] = make()
            self._stack.addWidget(self._made[number])
        return self._made[number]

    @property
    def panel(self) -> AgentPanel | None:
        return self._beside.panel

    def open(self, route: ToRun) -> None:
        self.control.replan(replace(self.control.plan, script=route.script))
        if route.script:
            self.tabs.setCurrentIndex(TREE)
        if route.thread:
            self.tabs.setCurrentIndex(RESULT)
            self.tab.show_thread()
        if agent := self.view.agents.get(route.call or 0):
            self.tabs.setCurrentIndex(TREE)
            self.tree.reveal(agent)
            self._beside.open_agent(agent)

    def take_keys(self) -> None:
        self.tabs.setFocus()  # which keeps them for as long as the tab has nothing to show
        self.tab.takes_keys.setFocus(Qt.FocusReason.TabFocusReason)

    def refresh(self) -> None:
        view, control = self.view, self.control
        if not self.isVisible():
            return
        control.follow()
        self._follow_status()
        self.head.refresh(self.tabs.currentIndex() == RESULT, self._aftermath.found)
        self._aftermath.refresh()
        self.forecast.refresh()
        self.false_start.refresh()
        if self.false_start.isHidden():
            self.banner.refresh()
        else:
            self.banner.hide()
        self.progress.refresh()
        self.progress.setVisible(bool(self.progress.segments) and not control.resumable)
        self.tree.cards.fates = control.preview.fates if control.preview else {}
        self.tree.cards.offers_review = not view.started.dry
        self.tree.cards.offers_retry = control.steerable and (
            view.status == "failed" or not control.resumable
        )
        self._stack.setCurrentWidget(self.tab)
        self.tab.refresh()
        self._beside.refresh_panel(wanted=self.tabs.currentIndex() in (TREE, TIMELINE, RESULT))
        if view.ended:
            self._timer.stop()
        else:
            self._timer.start(TICK_MS)

    def showEvent(self, event: QShowEvent) -> None:
        self._aftermath.reread()
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _changed(self, change: RunUpdate) -> None:
        if change.view is self.view:
            if self.panel and (self.panel.agent in change.nodes or self.view.root in change.nodes):
                self.panel.conversation.catch_up()
            self._soon()

    def _store_changed(self) -> None:
        if self.isVisible():
            self._aftermath.reread()

    def _aftermath_changed(self) -> None:
        self.view.mark_checks(self._aftermath.found.failing)
        self.refresh()

    def _soon(self) -> None:
        due_already = 0 <= self._timer.remainingTime() <= BURST_MS * 1.1  # a timer may be set a little late
        if self.isVisible() and not due_already:
            self._timer.start(BURST_MS)

    def _follow_status(self) -> None:
        if self.view.status == self.drawn_status:
            return
        self.drawn_status = self.view.status
        if self.view.status == "completed":
            self._offer_result()
        elif self.view.status == "running" and self.tabs.currentIndex() == RESULT:
            self.tabs.setCurrentIndex(TREE)

    def _offer_result(self) -> None:
        """Opens the Result tab, unless the reader is busy elsewhere. The header has a button for them."""
        busy = self.tabs.currentIndex() != TREE or self.panel
        if has_result(self.view) and not self.view.started.dry and not busy:
            self.tabs.setCurrentIndex(RESULT)

    def _timeline(self) -> QWidget:
        timeline = TimelineTab(self.view)
        timeline.bars.opened.connect(self._beside.open_agent)
        timeline.bars.moved.connect(self._follow_reader)
        return timeline

    def _result(self) -> QWidget:
        result = ResultTab(self._app, self.view)
        result.views.agent_opened.connect(self._beside.open_agent)
        return result

    def _follow_reader(self, node: Node) -> None:
        if self.panel and isinstance(node, AgentNode):
            self._beside.open_agent(node)

    def _follow_link(self, link: str, agent: AgentNode) -> None:
        if link == "review":
            self._app.go(ToReview(agent.worktree))
        elif link == "retry":
            self._app.start(self.control.retry(agent))

    def _go_to_tab(self, number: int) -> None:
        self.tabs.setCurrentIndex(number)
        self.take_keys()

    def _resume(self) -> None:
        if not self.false_start.isHidden():
            self.false_start.mend.button.click()
        elif self.control.resumable:
            self.banner.go.click()

    def _show_line(self, line: int) -> None:
        self._go_to_tab(SCRIPT)
        self.tab.code.go_to_line(line)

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
        elif isinstance(self.tab, ResultTab):
            self.tab.focus_filter()

    def _escape(self) -> None:
        if self.panel and self.panel.isVisible():
            if self.panel.conversation.close_search():
                self.panel.conversation.feed.setFocus()
            else:
                self._beside.close_agent()
