"""What Review is doing, or how the last decision went. It stays until it is replaced or dismissed."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QSizePolicy

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import clip
from mimoflow_desktop.ui.theme.tokens import MARGIN, Tone
from mimoflow_desktop.ui.widgets.basics import Label, button, column, literal, restyle, row, rule

LONGEST = 600  # characters


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self._work: Callable[[], object] | None = None
        self.label = Label(wrap=True)
        self.label.setSizePolicy(QSizePolicy.Policy.Expanding, self.label.sizePolicy().verticalPolicy())
        self.offer = button("", lambda: self._work and self._work(), "link")
        line = row(
            self.label, self.offer, button(tr("Dismiss"), self.hide, "quiet"), margins=(MARGIN, 6, MARGIN, 6)
        )
        self.setProperty("surface", "side")
        self.setLayout(column(line, rule(), gap=0))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def say(
        self, text: str, tone: Tone = "text", offer: str = "", work: Callable[[], object] | None = None
    ) -> None:
        self._work = work
        self.label.setText(clip(text, LONGEST))
        restyle(self.label, tone=tone)
        self.offer.setText(literal(offer))
        self.offer.setVisible(bool(work))
        self.show()
