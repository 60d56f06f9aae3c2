"""A view's content, or in its place the empty, loading or error state."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.theme.tokens import MARGIN, Tone
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, frame, literal, restyle, row

Action = tuple[str, Callable[[], object]]


class States(QStackedWidget):
    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self.title, self.detail = Label("", "heading", wrap=True), Label("", "body", "muted", wrap=True)
        self._action: Action | None = None
        self.button = button("", lambda: self._action and self._action[1]())
        for label in (self.title, self.detail):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        middle = row(STRETCH, self.button, STRETCH)
        self.addWidget(content)
        self.addWidget(frame(column(STRETCH, self.title, self.detail, 4, middle, STRETCH, margins=MARGIN)))

    def ready(self) -> None:
        self.setCurrentIndex(0)

    def loading(self) -> None:
        self._say("", tr("Loading…"), None, "text")

    def empty(self, title: str, detail: str = "", action: Action | None = None) -> None:
        self._say(title, detail, action, "text")

    def error(self, title: str, detail: str, retry: Callable[[], object] | None = None) -> None:
        self._say(title, detail, (tr("Try again"), retry) if retry else None, "bad")

    def _say(self, title: str, detail: str, action: Action | None, tone: Tone) -> None:
        self._action = action
        self.title.show_text(title)
        self.detail.show_text(detail)
        restyle(self.title, tone=tone)
        self.button.setText(literal(action[0]) if action else "")
        self.button.setVisible(bool(action))
        self.setCurrentIndex(1)
