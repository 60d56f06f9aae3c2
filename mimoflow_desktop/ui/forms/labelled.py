"""One input with its label, its help and, when it is wrong, the reason."""

from PySide6.QtWidgets import QWidget

from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, column, restyle, row


class Labelled(QWidget):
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
