"""A view's content, or in its place the empty, loading or error state."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.theme.tokens import MARGIN, Tone
from mimoflow_desktop.ui.widgets.basics import STRETCH, Action, Label, OptionalButton, column, frame, row


class StateStack(QStackedWidget):
    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self.title, self.detail = Label("", "heading", wrap=True), Label("", "body", "muted", wrap=True)
        self._offer = OptionalButton("plain")
        for label in (self.title, self.detail):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        middle = row(STRETCH, self._offer.button, STRETCH)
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
        self.title.say(title, tone)
        self.detail.say(detail)
        self._offer.make(action)
        self.setCurrentIndex(1)
