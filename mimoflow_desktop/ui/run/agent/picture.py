"""An image in a conversation, such as the page on which a recording failed."""

import base64

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QDialog, QPushButton, QSizePolicy, QWidget

from mimoflow_desktop.core.conversation import Image
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.widgets.basics import column


class Picture(QPushButton):
    """As wide as there is room for."""

    def __init__(self, image: Image) -> None:
        super().__init__()
        self.pixmap = QPixmap()
        self.pixmap.loadFromData(base64.b64decode(image.base64))
        self.setAccessibleName(tr("Picture"))
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def heightForWidth(self, width: int) -> int:
        return self._fitted(QSize(width, self.pixmap.height())).height()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            size = self._fitted(self.size())
            painter.drawPixmap(0, 0, size.width(), size.height(), self.pixmap)

    def _fitted(self, room: QSize) -> QSize:
        return self.pixmap.size().scaled(room, Qt.AspectRatioMode.KeepAspectRatio)


def thumbnail(image: Image) -> QWidget:
    picture = Picture(image)
    picture.setCursor(Qt.CursorShape.PointingHandCursor)
    picture.setToolTip(tr("Show it larger"))
    picture.clicked.connect(lambda: _enlarge(picture, image))
    return picture


def _enlarge(small: Picture, image: Image) -> None:
    dialog, large = QDialog(small.window()), Picture(image)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(tr("Picture"))
    dialog.setLayout(column(large))
    large.clicked.connect(dialog.accept)
    dialog.resize(small.pixmap.size().boundedTo(small.window().size()))
    dialog.open()
