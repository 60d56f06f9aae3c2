"""One item of the inbox in full: what is asked, and the answers to it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from msgspec import UNSET
from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFormLayout, QFrame, QLayout, QScrollArea, QSizePolicy, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.questions import Approval, FanOut, InboxItem, Question
from mimoflow_desktop.core.values import Json, as_text, clip, one_line, spelled_out
from mimoflow_desktop.runtime.results import read_result
from mimoflow_desktop.ui.diff.inline import InlineDiff
from mimoflow_desktop.ui.forms.form import SchemaForm
from mimoflow_desktop.ui.inbox.wording import asks, consequences
from mimoflow_desktop.ui.run.tabs.result.reader import MOST_READ
from mimoflow_desktop.ui.run.tabs.result.table import RecordTable
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import (
    STRETCH,
    ButtonLook,
    Label,
    Note,
    Part,
    button,
    column,
    frame,
    row,
)
from mimoflow_desktop.ui.widgets.markdown import code_html, markdown_html, passage

TALLEST, TALLEST_TERMS = 0.5, 0.3  # of the window: both parts together, and the lower one
TALLEST_SHOWING = 0.6  # both, when a question has a value to show
MOST_BUTTONS = 4  # more choices than this are a menu
MOST_ROWS = 6  # of a table in sight


class FittedScrollArea(QScrollArea):
    """A scroll area as tall as its content, up to a share of the window less the height of `below`."""

    def __init__(self, content: QLayout, share: float, below: QWidget | None = None) -> None:
        super().__init__(widgetResizable=True)
        self._content, self._share, self._below = content, share, below
        self.setWidget(frame(content))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setProperty("look", "framed")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.verticalScrollBar().rangeChanged.connect(self._take_keys_to_scroll)

    def _take_keys_to_scroll(self, _: int, most: int) -> None:
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if most else Qt.FocusPolicy.NoFocus)

    def sizeHint(self) -> QSize:
        content, width = self._content, self.viewport().width()
        inner = (
            content.totalHeightForWidth(width) if content.hasHeightForWidth() else content.sizeHint().height()
        )
        wanted = inner + 2 * self.frameWidth()
        taken = self._below.sizeHint().height() if self._below else 0
        return QSize(0, min(wanted, round(self.window().height() * self._share) - taken))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.updateGeometry()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().event(event)


class InboxAnswer(NamedTuple):
    text: str
    value: Callable[[], Json]
    look: ButtonLook = "plain"


class InboxContent(NamedTuple):
    asked: list[Part]
    terms: list[Part]  # what an answer sends or grants
    answers: list[InboxAnswer]


class InboxCard(QFrame):
    def __init__(self, item: InboxItem, answer: Callable[[Json], None]) -> None:
        super().__init__()
        self._answer = answer
        self.setProperty("surface", "request")
        self.setAccessibleName(asks(item))
        match item:
            case Approval():
                asked, terms, answers = _approval(item)
            case Question():
                asked, terms, answers = _question(item)
            case FanOut():
                asked, terms, answers = _fan_out(item)
        is_showing = isinstance(item, Question) and item.show is not None
        # Each scrolls alone, so that a long request cannot hide what a button agrees to.
        fixed = FittedScrollArea(column(*terms), TALLEST_TERMS)
        if not terms:
            fixed.hide()
        self.problem = Label("", "small", "bad")
        buttons = [button(text, partial(self._give, value), look) for text, value, look in answers]
        self.buttons, self.last_button = frame(row(*buttons, self.problem, STRETCH)), buttons[-1]
        self.setLayout(
            column(
                Label(asks(item), "heading"),
                FittedScrollArea(column(*asked), TALLEST_SHOWING if is_showing else TALLEST, fixed),
                fixed,
                self.buttons,
                gap=12,
                margins=(MARGIN, 14, MARGIN, 16),
            )
        )

    def _give(self, value: Callable[[], Json]) -> None:
        try:
            self._answer(value())
        except Refused as refused:
            self.problem.setText(one_line(str(refused)))


def _approval(item: Approval) -> InboxContent:
    need = item.need
    body: list[Part] = []
    if not need.confined:
        warning = tr("This runs outside the sandbox, with all your own access to files and the network.")
        body.append(Label(warning, "strong", "bad", wrap=True))
    body.append(_boxed_code(need.subject))
    if need.diff and need.kind == "edit":
        body.append(frame(column(InlineDiff(need.diff, need.subject), margins=1), "card"))
    elif need.diff:
        body.append(_boxed_code(need.diff))
    answers = [
        InboxAnswer(tr("Allow once"), lambda: "once", "primary"),
        InboxAnswer(tr("Allow for this run"), lambda: "run"),
        InboxAnswer(tr("Always for this project"), lambda: "always"),
        InboxAnswer(tr("Refuse"), lambda: "refuse", "danger"),
    ]
    terms, meanings = QFormLayout(horizontalSpacing=12, verticalSpacing=4), consequences(item)
    terms.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for answer in answers:
        terms.addRow(Label(answer.text, "small"), Note(meanings[answer.value()]))
    terms.addRow(Label(tr("The exact rule"), "small", "muted"), _code("\n".join(item.rules)))
    return InboxContent(body, [terms], answers)


def _question(item: Question) -> InboxContent:
    asked: list[Part] = [passage(markdown_html(item.text)), *_shown(item.show)]
    if not 0 < len(item.choices) <= MOST_BUTTONS:
        form = SchemaForm({"type": "string"} if item.schema is None else item.schema, item.default)
        return InboxContent(asked, [form], [InboxAnswer(tr("Send answer"), form.value, "primary")])
    default = item.default.get("value", UNSET) if isinstance(item.default, dict) else UNSET
    forms = [] if item.form is None else [SchemaForm(item.form, default)]

    def answer(choice: str) -> Json:
        return {"choice": choice, "value": forms[0].value()} if forms else choice

    answers = [
        InboxAnswer(one_line(choice, 32), partial(answer, choice), "plain" if at else "primary")
        for at, choice in enumerate(item.choices)
    ]
    return InboxContent(asked, [*forms], answers)


def _shown(value: Json) -> list[Part]:
    """The value that a question shows, read as a run's result would be."""
    result = read_result(value)
    parts: list[Part] = [passage(markdown_html(clip(result.prose, MOST_READ)))] if result.prose else []
    for name, records in result.tables.items():
        table = RecordTable(name or tr("Table"), records)
        table.fit_rows(MOST_ROWS)
        parts.append(frame(column(table, margins=4), "card"))
    if result.details or (value is not None and not parts):
        parts.append(_boxed_code(clip(as_text(result.details or value, 2), MOST_READ)))
    return parts


def _fan_out(item: FanOut) -> InboxContent:
    text = tr(
        "This is a large fan-out on {model}, and every agent is paid for. "
        "A sample starts the first few and skips the rest."
    )
    sample = plural(item.sample, tr("Start a sample of 1"), tr("Start a sample of {n}"))
    answers = [
        InboxAnswer(sample, lambda: "sample", "primary"),
        InboxAnswer(tr("Start all"), lambda: "all"),
        InboxAnswer(tr("Stop the run"), lambda: "stop", "danger"),
    ]
    return InboxContent([Label(text.format(model=item.model), wrap=True)], [], answers)


def _boxed_code(text: str) -> QWidget:
    return frame(column(_code(text), margins=10), "card")


def _code(text: str) -> QWidget:
    return passage(code_html(spelled_out(text)))
