"""The notices above the editor's text, each with its actions."""

from PySide6.QtWidgets import QFrame, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.ui.theme.tokens import GAP, Tone
from mimoflow_desktop.ui.widgets.basics import Action, Label, Part, button, column, frame, row


class Notices(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._column = column(margins=(GAP, GAP, GAP, 0))
        self._cards: dict[str, QFrame] = {}
        self.setLayout(self._column)
        self.hide()

    def say(
        self,
        topic: str,
        text: str,
        *actions: Action,
        edge: Tone = "accent",
        body: QWidget | None = None,
        stays: bool = False,
    ) -> Label:
        """Shows a notice in place of the last on that topic. One that `stays` cannot be dismissed."""
        self.clear(topic)
        label = Label(one_line(text, 400), wrap=True)
        if not stays:
            actions += ((tr("Dismiss"), lambda: self.clear(topic)),)
        line = row(label, *(button(name, work, "link") for name, work in actions), grow=label)
        parts: list[Part] = [line, body] if body else [line]
        card = self._cards[topic] = frame(column(*parts, margins=(12, 6, 6, 6)), "card", edge)
        self._column.addWidget(card)
        self.show()
        return label

    def clear(self, *topics: str) -> None:
        for topic in topics:
            if card := self._cards.pop(topic, None):
                card.hide()
                card.deleteLater()
        self.setVisible(bool(self._cards))
