"""The widget for one entry of a conversation."""

import base64
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QAbstractButton, QDialog, QPushButton, QSizePolicy, QWidget

from mimoflow_desktop.core.conversation import Image
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import clip, one_line
from mimoflow_desktop.runtime.results import describe_tool_call
from mimoflow_desktop.ui.diff.inline import InlineDiff
from mimoflow_desktop.ui.diff.pairing import split_by_file
from mimoflow_desktop.ui.formatting import StatusStyle, joined, node_look
from mimoflow_desktop.ui.run.agent.entries import ConversationEntry
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, frame, row
from mimoflow_desktop.ui.widgets.markdown import code_html, markdown_html, passage, plain_html
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_ground

FOLDED_CHARS, LONGEST, LIVE_LINES = 500, 100_000, 10
PADDING = 12
MOST_DIFFS = 10


class Picture(QPushButton):
    """An image in a conversation, scaled to the width available."""

    def __init__(self, image: Image) -> None:
        super().__init__()
        self.pixmap = QPixmap()
        self.pixmap.loadFromData(base64.b64decode(image.base64))
        self.setAccessibleName(tr("Picture"))
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def heightForWidth(self, width: int) -> int:
        return self._fitted(QSize(width, self.pixmap.height())).height()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            size = self._fitted(self.size())
            painter.drawPixmap(0, 0, size.width(), size.height(), self.pixmap)

    def _fitted(self, room: QSize) -> QSize:
        return self.pixmap.size().scaled(room, Qt.AspectRatioMode.KeepAspectRatio)


def thumbnail(image: Image) -> QWidget:
    picture = Picture(image)
    picture.setCursor(Qt.CursorShape.PointingHandCursor)
    picture.setToolTip(tr("Show it larger"))
    picture.clicked.connect(lambda: _enlarge(picture, image))
    return picture


def _enlarge(small: Picture, image: Image) -> None:
    dialog, large = QDialog(small.window()), Picture(image)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(tr("Picture"))
    dialog.setLayout(column(large))
    large.clicked.connect(dialog.accept)
    dialog.resize(small.pixmap.size().boundedTo(small.window().size()))
    dialog.open()


class _FoldLine(QAbstractButton):
    """The line that stands for a tool call or for reasoning."""

    def __init__(
        self, look: StatusStyle, name: str, subject: str = "", outcome: str = "", *, tool: bool = False
    ) -> None:
        super().__init__()
        self._look, self._name, self._subject, self._outcome, self._tool = look, name, subject, outcome, tool
        self.setAccessibleName(joined(name, subject, look.name, outcome))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def sizeHint(self) -> QSize:
        return QSize(0, 34 if self._tool else 22)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_ground(painter, self.rect(), RowState(focused=self.hasFocus()))
            inset = PADDING if self._tool else 0
            line = Line(painter, self.rect().adjusted(inset, 0, -inset, 0))
            line.icon(self._look.icon, self._look.tone)
            line.text(self._name, "strong" if self._tool else "small", "text" if self._tool else "muted")
            line.text(self._outcome, "small", "muted", right=True)
            line.text(self._subject, "code")


def entry_card(entry: ConversationEntry, unfolded: bool, toggle: Callable[[], None]) -> QWidget:
    match entry.kind:
        case "text":
            return passage(markdown_html(clip(entry.text, LONGEST)))
        case "note":
            note = Label(entry.title, "caption", "muted")
            note.setAlignment(Qt.AlignmentFlag.AlignRight)
            return note
        case "thought":
            return _thought(entry, unfolded, toggle)
        case "tool":
            return _tool(entry, unfolded, toggle)
    return _boxed(entry, unfolded, toggle)


def _thought(entry: ConversationEntry, unfolded: bool, toggle: Callable[[], None]) -> QWidget:
    fold = _FoldLine(StatusStyle("chevron-down" if unfolded else "chevron-right", "muted", ""), entry.title)
    fold.clicked.connect(lambda: toggle())
    parts = column(fold, gap=2)
    if unfolded:
        parts.addWidget(passage(plain_html(clip(entry.text, LONGEST), "muted")))
    return frame(parts)


def _boxed(entry: ConversationEntry, unfolded: bool, toggle: Callable[[], None]) -> QWidget:
    long = len(entry.text) > FOLDED_CHARS * (4 if entry.kind == "result" else 1)
    text = entry.text[:FOLDED_CHARS] + "…" if long and not unfolded else clip(entry.text, LONGEST)
    data = entry.kind == "result" and text.startswith(("{", "["))
    top = row(Label(entry.title, "small", "bad" if entry.kind == "failure" else "muted"), STRETCH)
    if long:
        top.addWidget(button(tr("Show less") if unfolded else tr("Show all"), toggle, "link"))
    body = passage(code_html(text, "json") if data else plain_html(text))
    edge = "bad" if entry.kind == "failure" else ""
    return frame(column(top, body, gap=2, margins=(PADDING, 8, PADDING, 8)), "card", edge)


def _diffs(unified: str, subject: str) -> list[QWidget]:
    """A call's change. If it is to several files, each stands under its path."""
    files = split_by_file(unified)
    if len(files) < 2:
        return [InlineDiff(unified, subject)]
    widgets: list[QWidget] = []
    for at, (path, hunks) in enumerate(files):
        heading = Label(path, "small", "muted")
        heading.setContentsMargins(PADDING, 6, PADDING, 4)
        widgets += [heading, InlineDiff(hunks, path)] if hunks and at < MOST_DIFFS else [heading]
    return widgets


def _tool(entry: ConversationEntry, unfolded: bool, toggle: Callable[[], None]) -> QWidget:
    name, subject, arguments = describe_tool_call(entry.call) if entry.call else (entry.title, "", "")
    if answer := entry.answer:
        look = node_look("failed" if answer.failed or answer.refused else "completed")
    else:
        look = node_look("running" if entry.running else "queued")
    outcome = one_line(answer.summary, 28) if answer else ""
    fold = _FoldLine(look, name[:1].upper() + name[1:], one_line(subject), outcome, tool=True)
    fold.clicked.connect(lambda: toggle())
    parts = column(fold, gap=0)
    if answer and answer.diff:
        parts.addLayout(column(*_diffs(answer.diff, subject), gap=0))
    shown = [code_html(clip(arguments, LONGEST), "json")] if unfolded and arguments else []
    if answer and (unfolded or look.tone == "bad"):
        shown.append(code_html(clip(answer.text, LONGEST if unfolded else FOLDED_CHARS)))
    elif entry.text:
        shown.append(code_html("\n".join(entry.text.splitlines()[-LIVE_LINES:])))
    if shown:
        parts.addLayout(column(*map(passage, shown), margins=(PADDING, 0, PADDING, 8)))
    if answer and answer.images and (unfolded or answer.failed):
        parts.addLayout(column(*map(thumbnail, answer.images), margins=(PADDING, 0, PADDING, PADDING)))
    return frame(parts, "card")
