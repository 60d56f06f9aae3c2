"""The thread under a run's result: each message sent since, with what came of it."""

from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import clip, one_line
from mimoflow_desktop.runtime.followups import FollowUp
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.routes import ToReview, ToRun
from mimoflow_desktop.ui.theme.tokens import GAP
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, button, chip, column, frame, row
from mimoflow_desktop.ui.widgets.markdown import MarkdownView, passage, plain_html
from mimoflow_desktop.ui.words import clock, day, joined, run_look, spending

LONGEST_MESSAGE, LONGEST_ANSWER = 4000, 100_000


@dataclass(frozen=True)
class FollowUpPart:
    """Makes one follow-up's widget. The feed keeps that widget for as long as the part is equal."""

    app: AppContext
    follow_up: FollowUp

    def __call__(self) -> QWidget:
        follow_up, run = self.follow_up, self.follow_up.run
        sent = f"{day(run.created)} {clock(run.created)}"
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
        return frame(row(*status, spent, conversation, review, STRETCH))
