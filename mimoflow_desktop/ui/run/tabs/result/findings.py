"""A result's findings: the list, the chosen one beside it, and Fix and Dismiss."""

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.runtime import RunView
from mimoflow_desktop.runtime.results import (
    Dismissals,
    Finding,
    FixRun,
    ProjectCode,
    Result,
    fix_findings,
    fixes_of,
    with_dismissals,
)
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.gallery.saved_values import saved_commands
from mimoflow_desktop.ui.routes import ToRun
from mimoflow_desktop.ui.run.tabs.result.finding_detail import FindingDetail
from mimoflow_desktop.ui.run.tabs.result.finding_list import FindingList, Row
from mimoflow_desktop.ui.run.tabs.result.page_feed import PageFeed
from mimoflow_desktop.ui.theme.tokens import GAP
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, frame, keys_adrift, row, rule
from mimoflow_desktop.ui.widgets.states import StateStack

LIST_WIDTHS = 280, 380


class FindingsPanel(StateStack):
    def __init__(self, app: AppContext, view: RunView, result: Result) -> None:
        content = QWidget()
        super().__init__(content)
        self._app, self._view, self._result = app, view, result
        self._workspace = Path(view.started.workspace)
        self._just_dismissed: list[Finding] = []
        self._acting: asyncio.Task[None] | None = None
        self.list, self.finding = FindingList(), FindingDetail(app, self._code)
        self._beside = StateStack(self.finding)
        self._count = Label("", "caption", "muted")
        self._undo = button(tr("Undo"), lambda: self._change(Dismissals.remove, self._just_dismissed), "link")
        self._dismiss = button("", self._dismiss_or_restore)
        self._fix = button("", lambda: self._one_at_a_time(self._start_fix), "primary")
        self._count.setFixedHeight(22)  # as tall as the link, so that the list stays put when that appears
        head = row(self._count, self._undo, grow=self._count)
        buttons = row(self._dismiss, STRETCH, self._fix)  # apart, since their texts grow with the ticks
        left = frame(column(head, self.list, buttons, margins=(0, GAP, 12, 0), grow=self.list))
        left.setMinimumWidth(LIST_WIDTHS[0])
        left.setMaximumWidth(LIST_WIDTHS[1])
        content.setLayout(layout := row(left, rule(upright=True), self._beside, gap=0))
        layout.setStretch(0, 2)
        layout.setStretch(2, 3)
        self.list.moved.connect(self._show_current)
        self.list.ticks_changed.connect(self._show_buttons)
        self.list.delete_pressed.connect(self._dismiss.click)
        self._beside.loading()
        self._reread_fixes = app.coalesced(self._read_fixes, self)
        self._show_finding = app.coalesced(self._read_finding, self)
        app.store_changed.connect(self._follow_fixes)
        self._reload()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_fixes()
        self._show_finding()

    def _code(self) -> ProjectCode:
        """The files as they are now. One that was kept would miss the user's edits and merged fixes."""
        return ProjectCode(self._workspace, self._result.commit)

    def _positions(self) -> list[int]:
        """The positions of the ticked findings, or else of the current one."""
        rows: list[Row | None] = [*sorted(self.list.ticked)] or [self.list.current]
        return [at for at in rows if isinstance(at, int)]

    def _chosen(self) -> list[Finding]:
        return [self.list.findings[at] for at in self._positions()]

    def _follow_fixes(self) -> None:
        if self.isVisible():
            self._reread_fixes()

    async def _find_fixes(self) -> dict[int, FixRun]:
        return await asyncio.to_thread(fixes_of, self._app.service, self._view, self.list.findings)

    async def _read_fixes(self) -> None:
        earlier, self.list.fixes = self.list.fixes, await self._find_fixes()
        if self.list.fixes != earlier:
            self._show_finding()
        self.list.viewport().update()
        self._show_buttons()

    def _reload(self) -> None:
        self.loading()
        self._app.start(self._load())

    async def _load(self) -> None:
        result: Result | Refused
        try:
            result = await asyncio.to_thread(with_dismissals, self._result, self._workspace)
        except Refused as error:
            result = error
        if not isValid(self):  # the page was closed meanwhile
            return
        if isinstance(result, Refused):
            self.error(tr("The findings cannot be shown"), str(result), self._reload)
            return
        self.list.show_findings(result.findings, result.repeats)
        self._reread_fixes()
        self._count.setText(plural(self.list.open_count, tr("1 finding"), tr("{n} findings")))
        self._show_current()
        if result.findings:
            self.ready()
            if isinstance(self.window().focusWidget(), PageFeed) or keys_adrift(self):
                self.list.setFocus()
        else:
            self.empty(tr("No findings"))

    def _show_current(self) -> None:
        self._show_buttons()
        self._show_finding()
        if isinstance(self.list.current, int):
            self._beside.ready()
        else:
            self._beside.empty("" if self.list.open_count else tr("No findings are left"))

    async def _read_finding(self) -> None:
        if isinstance(at := self.list.current, int):
            fix = self.list.fixes.get(at)
            await self.finding.show_finding(self.list.findings[at], bool(fix and fix.stage == "merged"))

    def _show_buttons(self) -> None:
        states, ticks = {finding.state for finding in self._chosen()}, len(self.list.ticked)
        dismiss = tr("Dismiss {n}", n=ticks) if ticks else tr("Dismiss")
        self._dismiss.setText(tr("Restore") if states == {"dismissed"} else dismiss)
        self._dismiss.setEnabled(bool(states - {"refuted"}) and not self._view.started.dry)
        unfixed = sum(at not in self.list.fixes for at in self._positions())
        fix = tr("Fix {n} selected", n=unfixed) if ticks else tr("Fix")
        self._fix.setText(tr("Show the fix") if states and not unfixed else fix)
        self._fix.setEnabled(bool(states) and not self._view.started.dry)
        self._undo.setVisible(bool(self._just_dismissed))

    def _dismiss_or_restore(self) -> None:
        chosen = self._chosen()
        self._change(Dismissals.add if chosen[0].state == "open" else Dismissals.remove, chosen)

    def _change(self, change: Callable[[Dismissals, list[Finding]], None], findings: list[Finding]) -> None:
        async def store() -> None:
            await asyncio.to_thread(change, Dismissals(self._code()), findings)
            self._just_dismissed = findings if change is Dismissals.add else []
            self._app.dismissals_changed.emit()
            await self._load()

        self.list.setFocus()
        self._one_at_a_time(store)

    def _one_at_a_time(self, work: Callable[[], Coroutine[None, None, None]]) -> None:
        """Starts a Fix or a Dismiss unless one is under way, so that a second click repeats nothing."""
        if not self._acting or self._acting.done():
            self._acting = self._app.start(work())

    async def _start_fix(self) -> None:
        """Starts a fix, or opens the one that exists, which the list may not show yet."""
        app, positions = self._app, self._positions()
        fixes = await self._find_fixes()
        if unfixed := [self.list.findings[at] for at in positions if at not in fixes]:
            check, setup = saved_commands(app.memory, self._workspace)
            run = await fix_findings(app.service, self._view, unfixed, self._result.commit, check, setup)
            app.go(ToRun(run.id))
        else:
            app.go(ToRun(fixes[positions[0]].run_id))
