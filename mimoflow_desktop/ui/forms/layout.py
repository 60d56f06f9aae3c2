"""Layout helpers for forms: scroll areas, and replacing a layout's widgets."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget

from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import frame, row


def scrolled(layout: QLayout, widest: int | None = None) -> QScrollArea:
    area, content = QScrollArea(), frame(layout)
    if widest:
        content.setMaximumWidth(widest)
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def centred(widget: QWidget, widest: int) -> QLayout:
    widget.setMaximumWidth(widest)
    return row(widget, gap=0, grow=widget)


def scroll_to(widget: QWidget) -> None:
    """Scrolls the area that holds the widget to it, once it has been laid out."""
    area = widget.parentWidget()
    while area and not isinstance(area, QScrollArea):
        area = area.parentWidget()
    if isinstance(area, QScrollArea):
        QTimer.singleShot(0, widget, partial(area.ensureWidgetVisible, widget, 0, MARGIN))


def refill(layout: QLayout, widgets: Iterable[QWidget]) -> None:
    while item := layout.takeAt(0):
        if old := item.widget():
            old.hide()
            old.deleteLater()
    for widget in widgets:
        layout.addWidget(widget)
