"""The base class and row background of Review's lists."""

from typing import TypeVar

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from mimoflow_desktop.ui.theme.tokens import GAP
from mimoflow_desktop.ui.widgets.painting import RowState, draw_ground
from mimoflow_desktop.ui.widgets.rows import PaintedList

T = TypeVar("T")


class ReviewList(PaintedList[T]):
    def keyboardSearch(self, search: str) -> None:
        """Does nothing, since letters are the screen's commands."""


def draw_inset(painter: QPainter, rect: QRect, state: RowState, current: bool) -> QRect:
    """Draws a row's ground, and gives the room inside it."""
    ground = rect.adjusted(GAP, 0, -GAP, -1)
    draw_ground(painter, ground, state._replace(chosen=current))
    return ground.adjusted(GAP, 0, -GAP, 0)
