"""What the tabs of Settings share."""

from PySide6.QtWidgets import QWidget

from mimoflow_desktop.ui.forms.layout import scrolled
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, Part, column

PAGE_WIDTH = 760


class SettingsPage(QWidget):
    """One tab. `refresh` is awaited when it is shown, and when the settings change meanwhile."""

    def lay_out(self, *parts: Part) -> None:
        area = scrolled(column(*parts, STRETCH, gap=12, margins=MARGIN), PAGE_WIDTH)
        self.setLayout(column(area))

    async def refresh(self) -> None:
        pass


def section(title: str, text: str = "") -> Part:
    return column(Label(title, "heading"), Note(text), gap=4)
