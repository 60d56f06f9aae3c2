"""Toast messages at the foot of the screen. An error, or one that leads somewhere, stays until dismissed."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QGuiApplication
from PySide6.QtWidgets import QFrame, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.theme.tokens import GAP, MARGIN
from mimoflow_desktop.ui.widgets.basics import Label, button, column, frame, row
from mimoflow_desktop.ui.widgets.painting import metrics

PASSING_MS = 5000
WIDTH, MOST_SHOWN, MOST_LINES, MOST_CHARACTERS = 560, 3, 6, 400


class Messages(QWidget):
    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self._over, self._column = over, column()
        self._cards: dict[str, QFrame] = {}
        self.setLayout(self._column)
        self.hide()
        over.installEventFilter(self)

    def tell(self, text: str, error: bool, show: Callable[[], object] | None = None) -> None:
        """With `show`, it has a link that leads to what it is about."""
        self._dismiss(text)
        start = "\n".join(text[:MOST_CHARACTERS].split("\n")[:MOST_LINES])
        label = Label(text if start == text else f"{start}…", wrap=True)
        line = row(label, margins=(14, 10, 10, 10), grow=label)
        card = self._cards[text] = frame(line, "card", "bad" if error else "accent")
        if show:
            line.addWidget(link := button(tr("Show"), lambda: self._dismiss(text), "link"))
            link.clicked.connect(lambda: show())
        elif error:
            line.addWidget(button(tr("Copy"), lambda: QGuiApplication.clipboard().setText(text), "link"))
        if show or error:
            line.addWidget(button(tr("Dismiss"), lambda: self._dismiss(text), "link"))
        else:
            card.setMaximumWidth(metrics("body").horizontalAdvance(text) + 2 * MARGIN)
            QTimer.singleShot(PASSING_MS, card, lambda: self._dismiss(text))
        self._column.addWidget(card)
        self._place()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self._over, text))

    def dismiss_all(self) -> None:
        for text in list(self._cards):
            self._dismiss(text)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _dismiss(self, text: str) -> None:
        if card := self._cards.pop(text, None):
            card.hide()
            card.deleteLater()
            self._place()

    def _place(self) -> None:
        """Older errors come back into sight as newer ones are dismissed."""
        for age, card in enumerate(reversed(self._cards.values())):
            card.setVisible(age < MOST_SHOWN)
        width = min(WIDTH, self._over.width() - 2 * MARGIN)
        height = self._column.totalHeightForWidth(width)
        self.setGeometry(MARGIN, self._over.height() - height - 2 * GAP, width, height)
        self.setVisible(bool(self._cards))
        self.raise_()
