"""Holders for a form's parts."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget

from mimoflow_desktop.ui.widgets.basics import frame


def scrolled(layout: QLayout, widest: int | None = None) -> QScrollArea:
    area, content = QScrollArea(), frame(layout)
    if widest:
        content.setMaximumWidth(widest)
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def refill(layout: QLayout, widgets: Iterable[QWidget]) -> None:
    while item := layout.takeAt(0):
        if old := item.widget():
            old.hide()
            old.deleteLater()
    for widget in widgets:
        layout.addWidget(widget)
