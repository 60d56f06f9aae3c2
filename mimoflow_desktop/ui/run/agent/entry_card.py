"""The widget for one entry of a conversation."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from mimoflow_desktop.agents.loop import arguments_of
from mimoflow_desktop.agents.structured import TOOL
from mimoflow_desktop.agents.tools.toolbox import describe
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import as_text, clip, one_line
from mimoflow_desktop.ui.diff.inline import InlineDiff
from mimoflow_desktop.ui.run.agent.entries import Entry
from mimoflow_desktop.ui.run.agent.picture import thumbnail
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, frame, row
from mimoflow_desktop.ui.widgets.markdown import MarkdownView, code_html, markdown_html, plain_html
from mimoflow_desktop.ui.widgets.painting import Line
from mimoflow_desktop.ui.widgets.rows import State, draw_ground
from mimoflow_desktop.ui.words import Look, joined, node_look

FOLDED_CHARS, LONGEST, LIVE_LINES = 500, 100_000, 10
PADDING = 12


class _Fold(QAbstractButton):
    """The line that stands for a tool call or for reasoning."""

    def __init__(self, look: Look, name: str, subject: str, outcome: str, tool: bool) -> None:
        super().__init__()
        self._look, self._name, self._subject, self._outcome, self._tool = look, name, subject, outcome, tool
        self.setAccessibleName(joined(name, subject, look.name, outcome))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def sizeHint(self) -> QSize:
        return QSize(0, 34 if self._tool else 22)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_ground(painter, self.rect(), State.State_HasFocus if self.hasFocus() else State.State_None)
            inset = PADDING if self._tool else 0
            line = Line(painter, self.rect().adjusted(inset, 0, -inset, 0))
            line.icon(self._look.icon, self._look.tone)
            line.text(self._name, "strong" if self._tool else "small", "text" if self._tool else "muted")
            line.text(self._outcome, "small", "muted", right=True)
            line.text(self._subject, "code")


def entry_card(entry: Entry, unfolded: bool, toggle: Callable[[], None]) -> QWidget:
    match entry.kind:
        case "text":
            return _text(markdown_html(clip(entry.text, LONGEST)))
        case "note":
            note = Label(entry.title, "caption", "muted")
            note.setAlignment(Qt.AlignmentFlag.AlignRight)
            return note
        case "thought":
            fold = _Fold(
                Look("chevron-down" if unfolded else "chevron-right", "muted", ""), entry.title, "", "", False
            )
            fold.clicked.connect(lambda: toggle())
            return frame(
                column(fold, _text(plain_html(clip(entry.text, LONGEST), "muted")) if unfolded else 0, gap=2)
            )
        case "tool":
            return _tool(entry, unfolded, toggle)
    return _boxed(entry, unfolded, toggle)


def _text(rendered: str) -> MarkdownView:
    view = MarkdownView(fit=True)
    view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    view.set_rendered(rendered)
    return view


def _boxed(entry: Entry, unfolded: bool, toggle: Callable[[], None]) -> QWidget:
    long = len(entry.text) > FOLDED_CHARS * (4 if entry.kind == "result" else 1)
    text = entry.text[:FOLDED_CHARS] + "…" if long and not unfolded else clip(entry.text, LONGEST)
    data = entry.kind == "result" and text.startswith(("{", "["))
    top = row(Label(entry.title, "small", "bad" if entry.kind == "failure" else "muted"), STRETCH)
    if long:
        top.addWidget(button(tr("Show less") if unfolded else tr("Show all"), toggle, "link"))
    body = _text(code_html(text, "json") if data else plain_html(text))
    card = frame(column(top, body, gap=2, margins=(PADDING, 8, PADDING, 8)), "card")
    card.setProperty("edge", "bad" if entry.kind == "failure" else "")
    return card


def _tool(entry: Entry, unfolded: bool, toggle: Callable[[], None]) -> QWidget:
    call, answer = entry.call, entry.answer
    name, subject, arguments = entry.title, "", ""
    if call:
        name, arguments = tr("Gave its result") if call.name == TOOL else call.name, call.arguments
        with suppress(ValueError):
            given = arguments_of(call)
            subject, arguments = "" if call.name == TOOL else describe(call.name, given), as_text(given, 2)
            if subject.startswith("{") and len(given) == 1:
                subject = as_text(*given.values())
    if answer:
        look = node_look("failed" if answer.failed or answer.refused else "completed")
    else:
        look = node_look("running" if entry.running else "queued")
    fold = _Fold(
        look,
        name[:1].upper() + name[1:],
        one_line(subject),
        one_line(answer.summary, 28) if answer else "",
        True,
    )
    fold.clicked.connect(lambda: toggle())
    parts = column(fold, gap=0, margins=(0, 0, 0, 0))
    if answer and answer.diff:
        parts.addWidget(InlineDiff(answer.diff, subject))
    shown = [code_html(clip(arguments, LONGEST), "json")] if unfolded and arguments else []
    if answer and (unfolded or look.tone == "bad"):
        shown.append(code_html(clip(answer.text, LONGEST if unfolded else FOLDED_CHARS)))
    elif entry.text:
        shown.append(code_html("\n".join(entry.text.splitlines()[-LIVE_LINES:])))
    if shown:
        parts.addLayout(column(*map(_text, shown), margins=(PADDING, 0, PADDING, 8)))
    if answer and answer.images and (unfolded or answer.failed):
        parts.addLayout(column(*map(thumbnail, answer.images), margins=(PADDING, 0, PADDING, PADDING)))
    return frame(parts, "card")
