"""The head of a screen: title, chips, a line beneath, and on the right its actions and its help."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, column, icon_button, row

HELP = "help"  # the name of the window's action that opens the manual


class Header(QWidget):
    def __init__(self, title: str = "", subtitle: str = "") -> None:
        super().__init__()
        self.title, self.subtitle = Label(title, "title"), Label(subtitle, "small", "muted")
        self.title.setMinimumHeight(30)
        self.chips, self.buttons = row(gap=6), row()
        top = row(self.title, self.chips, STRETCH, self.buttons, help_button(self))
        self.setLayout(column(top, self.subtitle, gap=4, margins=(MARGIN, 16, MARGIN, 11)))


def help_button(screen: QWidget) -> QPushButton:
    def press() -> None:
        if action := screen.window().findChild(QAction, HELP):
            action.trigger()

    return icon_button("question", tr("Help for this screen"), press)
