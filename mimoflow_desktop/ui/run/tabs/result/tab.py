"""What the run gave: its answer, chart, tables and other data, the files it wrote, and the thread since."""

import functools
import sys
from dataclasses import dataclass

from PySide6.QtCore import QRect
from PySide6.QtGui import QHideEvent, QPainter
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import clip, one_line
from mimoflow_desktop.runtime import RunView
from mimoflow_desktop.runtime.results import FollowUp, Result, read_result, read_thread
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.formatting import day_and_time, joined, run_look, spending
from mimoflow_desktop.ui.routes import ToReview, ToRun
from mimoflow_desktop.ui.run.tabs.result.finding_list import FindingList
from mimoflow_desktop.ui.run.tabs.result.message_box import MessageBox, takes_messages
from mimoflow_desktop.ui.run.tabs.result.page_feed import PageFeed
from mimoflow_desktop.ui.run.tabs.result.reader import WIDEST, Part, open_button
from mimoflow_desktop.ui.run.tabs.result.saving import copy_and_save, saved_document
from mimoflow_desktop.ui.run.tabs.result.table import TablePanel
from mimoflow_desktop.ui.run.tabs.result.values import MOST_ROWS
from mimoflow_desktop.ui.run.tabs.result.views import ResultViews, titled
from mimoflow_desktop.ui.theme.tokens import GAP, MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, button, chip, column, frame, row, rule
from mimoflow_desktop.ui.widgets.markdown import MarkdownView, passage, plain_html
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_ground
from mimoflow_desktop.ui.widgets.rows import RowList
from mimoflow_desktop.ui.widgets.states import StateStack

FILE_ROW = 26
LONGEST_MESSAGE, LONGEST_ANSWER = 4000, 100_000


@dataclass(frozen=True)
class FollowUpPart:
    """Makes one follow-up's widget. The feed keeps that widget for as long as the part is equal."""

    app: AppContext
    follow_up: FollowUp

    def __call__(self) -> QWidget:
        follow_up, run = self.follow_up, self.follow_up.run
        sent = day_and_time(run.created)
        heading = Label(joined(tr("You"), sent, one_line(follow_up.recipient, 80)), "small", "muted")
        message = passage(plain_html(clip(follow_up.message, LONGEST_MESSAGE)))
        reply = column(gap=4, margins=(12, 0, 12, GAP))
        if follow_up.answer:
            reply.addWidget(MarkdownView(clip(follow_up.answer, LONGEST_ANSWER), fit=True))
        for remark in follow_up.remarks:
            reply.addWidget(Note(one_line(remark.text, 400), "warn" if remark.kind == "error" else "muted"))
        if run.error:
            reply.addWidget(Note(one_line(run.error, 400), "bad"))
        reply.addWidget(self._foot())
        return frame(column(frame(column(heading, message, gap=2, margins=(12, 8, 12, 8)), "card"), reply))

    def _foot(self) -> QWidget:
        run, go = self.follow_up.run, self.app.go
        look = run_look(run)
        status = [] if run.status == "completed" else [chip(look.name, look.tone)]
        spent = Label(spending(run.usage), "small", "muted")
        conversation = button(tr("Conversation"), lambda: go(ToRun(run.id, call=1)), "link")
        review = button(tr("Review"), lambda: go(ToReview(self.follow_up.worktree)), "link")
        links = [conversation, review] if self.follow_up.worktree else [conversation]
        return frame(row(*status, spent, *links, STRETCH))


class _Files(RowList[str]):
    def describe(self, item: str) -> str:
        return item

    def draw(self, painter: QPainter, rect: QRect, item: str, state: RowState) -> None:
        draw_ground(painter, rect, state._replace(chosen=False))
        Line(painter, rect.adjusted(GAP, 0, -GAP, 0)).text(item, "code", "accent")


class ResultTab(StateStack):
    def __init__(self, app: AppContext, view: RunView) -> None:
        feed, actions = PageFeed(tr("Result")), QWidget()
        box = MessageBox(app, view)
        layout = column(actions, feed, box, gap=0, grow=feed)
        super().__init__(frame(layout))
        self.message_box = box
        box.sent.connect(self.show_thread)
        self._column, self._actions, self.views = layout, actions, ResultViews(app, view, feed)
        self._app, self._view, self.feed = app, view, feed
        self._drawn: object = None
        self._result_parts: list[Part] = []
        self._thread: list[FollowUp] = []
        self._wants_thread = False  # in sight, once it has been read
        self._reread = app.coalesced(self._read_thread, self)
        app.store_changed.connect(self.refresh)

    @property
    def takes_keys(self) -> QWidget:
        return next((each for each in self.feed.findChildren(FindingList) if each.isVisible()), self.feed)

    def refresh(self) -> None:
        view = self._view
        if not self.isVisible():
            return
        self._reread()
        self.message_box.setVisible(takes_messages(view))
        if self._drawn != (now := (view.passes, view.status, len(view.files))):
            self._drawn, self._result_parts = now, self._all_parts()
            self._show()

    def show_thread(self) -> None:
        """Scrolls to the latest follow-up, and stays at the end as it is answered."""
        self._wants_thread = True
        self._reread()

    def hideEvent(self, event: QHideEvent) -> None:
        self._app.cancel(self._read_thread)

    async def _read_thread(self) -> None:
        thread = await read_thread(self._app.service, self._view.id, self._thread)
        if thread != self._thread or self._wants_thread:
            self.feed.following |= self._wants_thread
            self._thread, self._wants_thread = thread, False
            self._show()
        await self.message_box.refresh()

    def _show(self) -> None:
        parts = self._result_parts
        if self._thread:
            notice = [functools.partial(self._thread_notice, len(self._thread))] if parts else []
            follow_ups = (FollowUpPart(self._app, each) for each in self._thread)
            parts = [*notice, *parts, _thread_heading, *follow_ups]
        self.feed.show_items(parts)
        if parts:
            self.ready()
        else:
            self.empty(*self._why_no_result())

    def _thread_notice(self, count: int) -> QWidget:
        text = plural(
            count, tr("1 follow-up came after this result."), tr("{n} follow-ups came after this result.")
        )
        return frame(
            row(Label(text, "small", "muted"), button(tr("Show"), self.show_thread, "link"), STRETCH)
        )

    def _why_no_result(self) -> tuple[str, str]:
        if self._view.status == "completed":
            return tr("No result"), tr("The script returned nothing.")
        return tr("No result yet"), tr("It appears here when the run completes.")

    def _all_parts(self) -> list[Part]:
        view, (title, detail) = self._view, self._why_no_result()
        result = read_result(view.ended.result if view.ended and view.status == "completed" else None)
        self.feed.widest = sys.maxsize if result.kind in ("table", "findings") else WIDEST
        self._offer_actions(result)
        parts = self.views.parts(result, is_last=lambda: not (view.files or self._thread))
        if not parts and (view.files or takes_messages(view)):
            parts.append(lambda: titled(title, Label(detail, "body", "muted")))
        return [*parts, self._files] if view.files else parts

    def _offer_actions(self, result: Result) -> None:
        """Puts Copy, Save and Open above the page, where they stay. A table has its own."""
        self._actions.deleteLater()
        self._actions.hide()
        app, view = self._app, self._view
        buttons = [*copy_and_save(app, view, result)] if result.kind in ("report", "data") else []
        if result.kind != "table":
            buttons += open_button(app, saved_document(view))
        self._actions = frame(row(*buttons, STRETCH, margins=(MARGIN, 12 if buttons else 0, MARGIN, 0)))
        self._column.insertWidget(0, self._actions)

    def focus_filter(self) -> None:
        if panel := next((each for each in self.feed.findChildren(TablePanel) if each.isVisible()), None):
            panel.search.setFocus()

    def _files(self) -> QWidget:
        dry = self._view.started.dry
        title = tr("Files it would write") if dry else tr("Files it wrote")
        files = _Files(title, FILE_ROW)
        files.show_rows(self._view.files[::-1])  # what a run makes last is what it was for
        files.setFixedHeight(FILE_ROW * min(len(files.rows), MOST_ROWS))
        if not dry:
            files.opened.connect(self.views.show_file)
        return titled(title, files)


def _thread_heading() -> QWidget:
    return frame(column(rule(), Label(tr("Follow-ups"), "strong"), gap=12, margins=(0, GAP, 0, 0)))
