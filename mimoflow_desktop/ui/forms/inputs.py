"""Inputs that behave in a form that scrolls, the label, help and error around one, and a message's box."""

import re
from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QPlainTextEdit, QSizePolicy, QWidget

from mimoflow_desktop.ui.theme.tokens import Tone, Type, font
from mimoflow_desktop.ui.widgets.basics import ENTER, STRETCH, Label, Note, column, restyle, row

MOST_LINES = 12


class TextArea(QPlainTextEdit):
    """A text box that grows with its text. Tab leaves it."""

    def __init__(self, kind: Type = "body", lines: int = 2) -> None:
        super().__init__()
        self._lines = lines
        self.setProperty("look", "field")
        self.setFont(font(kind))
        self.setTabChangesFocus(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        lines = min(max(self._lines, int(self.document().size().height())), MOST_LINES)
        return QSize(120, lines * (self.fontMetrics().lineSpacing() + 1) + 18)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.updateGeometry()


class ComboBox(QComboBox):
    """A drop-down that is never wider than its form, and that the mouse wheel scrolls past."""

    def __init__(self, choices: Iterable[tuple[str, object]] = ()) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(16)
        for text, data in choices:
            self.addItem(text, data)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def _breakable(text: str) -> str:
    """A label cuts off a word too long for its line, which would hide part of what a tick grants."""
    return re.sub(r"(\S{24})(?=\S)", "\\1\u200b", text)


class CheckRow(QWidget):
    """A tick box whose words wrap, with a line of detail beneath."""

    def __init__(self, text: str, detail: str = "", tone: Tone = "text") -> None:
        super().__init__()
        self.box = QCheckBox()
        self.box.setAccessibleName(text)
        self.box.setAccessibleDescription(detail)
        self.box.setFixedSize(18, 18)
        self.box.installEventFilter(self)
        self._label, note = Label(_breakable(text), tone=tone, wrap=True), Note(detail)
        self._tone = tone
        for label in (self._label, note):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        layout = row(self.box, column(self._label, note, gap=2), gap=6)
        layout.setAlignment(self.box, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.box.click()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            restyle(self._label, tone="accent" if self.box.hasFocus() else self._tone)
        return False


class LabelledInput(QWidget):
    def __init__(self, title: str, body: QWidget, help: str = "", aside: str = "") -> None:
        super().__init__()
        self.control = getattr(body, "control", body)
        self.aside, self.help, self.error = Label(aside, "small", "muted"), Note(help), Note(tone="bad")
        self.head = row(*([Label(title), self.aside, STRETCH] if title else []), gap=6)
        self.setLayout(column(self.head, body, self.error, self.help, gap=4))
        self.control.setAccessibleName(title)
        self.control.setAccessibleDescription(help)

    def complain(self, text: str) -> None:
        self.error.say(text)
        self.control.setAccessibleDescription(text or self.help.text())
        restyle(self.control, invalid=bool(text))


def send_keys() -> str:
    """The keys that send a message, as this system writes them."""
    return QKeySequence("Ctrl+Return").toString(QKeySequence.SequenceFormat.NativeText)


class MessageEdit(TextArea):
    """A text box for a message to an agent. Ctrl+Enter sends, whatever it does elsewhere on the screen."""

    submitted = Signal()

    def __init__(self, name: str, lines: int) -> None:
        super().__init__(lines=lines)
        self.setAccessibleName(name)

    def text(self) -> str:
        return self.toPlainText().strip()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and _sends(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if _sends(event):
            self.submitted.emit()
        else:
            super().keyPressEvent(event)


def _sends(event: QEvent) -> bool:
    control = Qt.KeyboardModifier.ControlModifier
    return isinstance(event, QKeyEvent) and event.key() in ENTER and control in event.modifiers()
