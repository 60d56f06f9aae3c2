"""What Review is doing, or how the last decision went. It stays until it is replaced or dismissed."""

from PySide6.QtWidgets import QFrame, QSizePolicy

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import clip
from mimoflow_desktop.ui.theme.tokens import MARGIN, Tone
from mimoflow_desktop.ui.widgets.basics import Action, Label, Offer, button, column, row, rule

LONGEST = 600  # characters


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.label = Label(wrap=True)
        self.label.setSizePolicy(QSizePolicy.Policy.Expanding, self.label.sizePolicy().verticalPolicy())
        self._offer = Offer("link")
        dismiss = button(tr("Dismiss"), self.hide, "quiet")
        line = row(self.label, self._offer.button, dismiss, margins=(MARGIN, 6, MARGIN, 6))
        self.setProperty("surface", "side")
        self.setLayout(column(line, rule(), gap=0))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def say(self, text: str, tone: Tone = "text", offer: Action | None = None) -> None:
        self.label.say(clip(text, LONGEST), tone)
        self._offer.make(offer)
        self.show()
