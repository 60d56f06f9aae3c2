"""A part of a request that scrolls only when it must."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLayout, QScrollArea, QSizePolicy, QWidget

from mimoflow_desktop.ui.widgets.basics import frame


class Fitted(QScrollArea):
    """As tall as what it holds, up to a share of the window, of which `below` takes its part first."""

    def __init__(self, content: QLayout, share: float, below: QWidget | None = None) -> None:
        super().__init__(widgetResizable=True)
        self._content, self._share, self._below = content, share, below
        self.setWidget(frame(content))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setProperty("look", "framed")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.verticalScrollBar().rangeChanged.connect(self._take_keys_to_scroll)

    def _take_keys_to_scroll(self, _: int, most: int) -> None:
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if most else Qt.FocusPolicy.NoFocus)

    def sizeHint(self) -> QSize:
        content, width = self._content, self.viewport().width()
        inner = (
            content.totalHeightForWidth(width) if content.hasHeightForWidth() else content.sizeHint().height()
        )
        wanted = inner + 2 * self.frameWidth()
        taken = self._below.sizeHint().height() if self._below else 0
        return QSize(0, min(wanted, round(self.window().height() * self._share) - taken))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.updateGeometry()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().event(event)
