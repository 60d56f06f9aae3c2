"""What the tabs of Settings share."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QComboBox, QWidget

from mimoflow_desktop.ui.forms.fold import Fold
from mimoflow_desktop.ui.forms.layout import scroll_to, scrolled
from mimoflow_desktop.ui.settings.controls import SettingControl
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, Part, column

PAGE_WIDTH = 760


class Findable(NamedTuple):
    """Something on a tab that the search can lead to."""

    title: str
    words: str  # others by which it is found
    show: Callable[[], object]


class Section(QWidget):
    """A heading, with a line about what follows it."""

    def __init__(self, title: str, text: str = "") -> None:
        super().__init__()
        self.title, self.text = title, text
        self.setLayout(column(Label(title, "heading"), Note(text), gap=4))


class SettingsPage(QWidget):
    """One tab. `refresh` is awaited when it is shown, and when the settings change meanwhile."""

    def lay_out(self, *parts: Part) -> None:
        area = scrolled(column(*parts, STRETCH, gap=12, margins=MARGIN), PAGE_WIDTH)
        self.setLayout(column(area))

    async def refresh(self) -> None:
        pass

    async def findable(self) -> list[Findable]:
        """Its sections and settings. A setting is also found by its key in the file, and its choices."""
        found = []
        for each in self.findChildren(QWidget):
            if isinstance(each, Section):
                found.append(Findable(each.title, each.text, partial(self.reveal, each, each)))
            elif isinstance(each, SettingControl) and not each.isHidden():
                menu = each.control
                choices = map(menu.itemText, range(menu.count())) if isinstance(menu, QComboBox) else ()
                words = " ".join([".".join(each.keys), *choices])
                found.append(Findable(menu.accessibleName(), words, partial(self.reveal, each, menu)))
        return found

    def reveal(self, part: QWidget, focus: QWidget) -> None:
        """Unfolds a part and scrolls to it. From a heading, Tab leads on to its first control."""
        for fold in self.findChildren(Fold):
            if fold.isAncestorOf(part):
                fold.set_open(True)
        focus.setFocus()
        scroll_to(part)
