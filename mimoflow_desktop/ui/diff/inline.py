"""One edit, small enough to sit in a conversation or a request for approval."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.diff.canvas import Canvas
from mimoflow_desktop.ui.diff.cards import ROW, FileCard
from mimoflow_desktop.ui.diff.pairing import parse_unified

MOST_ROWS = 16


class InlineDiff(Canvas):
    """A diff that is as tall as its rows, up to a cap beyond which it scrolls."""

    def __init__(self, unified: str, path: str) -> None:
        super().__init__(framed=False)
        self.card = FileCard(path, loaded=True, text=parse_unified(unified, path))
        self.setAccessibleName(tr("Changes to {path}", path=path))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.viewport().setAutoFillBackground(False)
        self.show_cards([self.card])
        if len(self.card.rows) <= MOST_ROWS:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalScrollBar().rangeChanged.connect(self._fit, Qt.ConnectionType.QueuedConnection)
        self._fit()

    def sizeHint(self) -> QSize:
        bar = self.horizontalScrollBar()
        rows = min(len(self.card.rows), MOST_ROWS)
        return QSize(320, rows * ROW + (bar.sizeHint().height() if bar.maximum() else 0))

    def _fit(self) -> None:
        self.setFixedHeight(self.sizeHint().height())
