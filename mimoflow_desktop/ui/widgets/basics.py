"""Labels, buttons, surfaces and layouts. Text given to these is always shown as text."""

import html
from collections.abc import Callable
from typing import Literal, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from mimoflow_desktop.ui.theme.icons import icon
from mimoflow_desktop.ui.theme.tokens import GAP, Tone, Type, font

STRETCH = None
ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
BY_TAB = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
Part = QWidget | QLayout | int | None  # a number is that much space
Margins = int | tuple[int, int, int, int]
ButtonLook = Literal["plain", "primary", "danger", "link", "quiet", "chip"]
Action = tuple[str, Callable[[], object]]  # its name, and what it does
Box = TypeVar("Box", bound=QBoxLayout)


def restyle(widget: QWidget, **properties: object) -> None:
    """Sets properties that `resources/style.qss` selects on."""
    changed = [name for name, value in properties.items() if widget.property(name) != value]
    for name in changed:
        widget.setProperty(name, properties[name])
    if changed and widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def keys_adrift(screen: QWidget) -> bool:
    """Whether nothing in sight has the focus, as when a screen was opened before its content had loaded."""
    focused = screen.window().focusWidget()
    return not focused or not focused.isVisible() or focused.focusPolicy() == Qt.FocusPolicy.NoFocus


def tip(text: str) -> str:
    """Plain text for a tooltip, which Qt would otherwise read as HTML."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def literal(text: str) -> str:
    """Plain text for a button, tab or menu, where Qt reads `&` as a shortcut."""
    return text.replace("&", "&&")


class Label(QLabel):
    """One line that ends in "…" when short of room, or with `wrap` a paragraph that can be selected."""

    def __init__(
        self, text: str = "", kind: Type = "body", tone: Tone = "text", *, wrap: bool = False
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setFont(font(kind))
        self.setProperty("tone", tone)
        self.setWordWrap(wrap)
        if wrap:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def say(self, text: str, tone: Tone | None = None) -> None:
        """Sets its text and tone. With no text, it is hidden."""
        self.setText(text)
        self.setVisible(bool(text))
        if tone:
            restyle(self, tone=tone)

    def minimumSizeHint(self) -> QSize:
        hint = super().minimumSizeHint()
        return QSize(min(hint.width(), 40), hint.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.contentsRect()
        if self.wordWrap() or self.sizeHint().width() <= self.width():
            super().paintEvent(event)
            return
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, room.width())
            painter.drawText(room, self.alignment(), text)


class Note(Label):
    """A paragraph that takes no room while it has nothing to say."""

    def __init__(self, text: str = "", tone: Tone = "muted", kind: Type = "small") -> None:
        super().__init__(text, kind, tone, wrap=True)
        if not text:
            self.hide()


def chip(text: str = "", tone: Tone = "muted") -> Label:
    label = Label(text, "caption", tone)
    label.setProperty("look", "chip")
    label.setFixedHeight(18)
    label.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)  # a status is never cut short
    return label


def button(text: str, action: Callable[[], object] | None = None, look: ButtonLook = "plain") -> QPushButton:
    made = QPushButton(literal(text))
    made.setProperty("look", look)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAutoDefault(True)  # or Enter would press it only in a dialog
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    if action:
        made.clicked.connect(lambda: action())
    return made


class OptionalButton:
    """A `button` for whichever action is on offer, and hidden while none is."""

    def __init__(self, look: ButtonLook) -> None:
        self._action: Action | None = None
        self.button = button("", lambda: self._action and self._action[1](), look)

    def make(self, action: Action | None) -> None:
        self._action = action
        self.button.setText(literal(action[0]) if action else "")
        self.button.setVisible(bool(action))


def icon_button(name: str, purpose: str, action: Callable[[], object] | None = None) -> QPushButton:
    made = button("", action, "quiet")
    made.setIcon(icon(name))
    made.setAccessibleName(purpose)
    made.setToolTip(tip(purpose))
    return made


def line_field(purpose: str) -> QLineEdit:
    """A field of one line that shows its purpose as a placeholder, and so needs no label."""
    field = QLineEdit(placeholderText=purpose)
    field.setAccessibleName(purpose)
    return field


def text_field(name: str, text: str = "") -> QPlainTextEdit:
    """A field of several lines. Tab leaves it."""
    field = QPlainTextEdit(text, tabChangesFocus=True)
    field.setAccessibleName(name)
    field.setProperty("look", "field")
    return field


def text_box(name: str, text: str = "") -> QPlainTextEdit:
    """A read-only `text_field` in the font for code."""
    box = text_field(name, text)
    box.setReadOnly(True)
    box.setFont(font("code"))
    return box


def row(*parts: Part, gap: int = GAP, margins: Margins = 0, grow: Part = None) -> QHBoxLayout:
    """A horizontal layout of the parts. The one to `grow` takes the spare room, here and in a column."""
    return _filled(QHBoxLayout(), parts, gap, margins, grow)


def column(*parts: Part, gap: int = GAP, margins: Margins = 0, grow: Part = None) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, gap, margins, grow)


def stack_if(narrow: bool, layout: QBoxLayout) -> None:
    """Puts a layout's parts one under another if `narrow`, and else side by side."""
    layout.setDirection(QBoxLayout.Direction.TopToBottom if narrow else QBoxLayout.Direction.LeftToRight)


def frame(layout: QLayout, surface: Literal["", "side", "card", "notice"] = "", edge: str = "") -> QFrame:
    """A widget that holds a layout. A card's `edge` may be "accent", "warn" or "bad"."""
    made = QFrame()
    made.setProperty("surface", surface)
    made.setProperty("edge", edge)
    made.setLayout(layout)
    return made


def rule(*, upright: bool = False) -> QFrame:
    line = QFrame()
    line.setProperty("surface", "rule")
    if upright:
        line.setFixedWidth(1)
    else:
        line.setFixedHeight(1)
    return line


def _filled(box: Box, parts: tuple[Part, ...], gap: int, margins: Margins, grow: Part) -> Box:
    box.setSpacing(gap)
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for part in parts:
        if isinstance(part, QWidget):
            box.addWidget(part, int(part is grow))
        elif isinstance(part, QLayout):
            box.addLayout(part, int(part is grow))
        elif part is STRETCH:
            box.addStretch(1)
        else:
            box.addSpacing(part)
    return box
