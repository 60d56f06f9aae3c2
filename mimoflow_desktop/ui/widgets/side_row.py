"""Paints a row of the sidebar, which stands for a run or a schedule."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from mimoflow_desktop.ui.formatting import StatusStyle
from mimoflow_desktop.ui.theme.tokens import GAP, ICON
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_ground

ROW_HEIGHT, LINE_HEIGHT = 49, 18


def first_line(box: QRect) -> QRect:
    return QRect(box.left() + GAP, box.top() + 6, box.width() - 2 * GAP, LINE_HEIGHT)


def draw_side_row(
    painter: QPainter,
    box: QRect,
    state: RowState,
    look: StatusStyle,
    *,
    title: str,
    when: str,
    detail: str,
    project: str,
) -> None:
    """An icon, a title and a time, over a line of detail. The project's name is never crowded out."""
    draw_ground(painter, box, state)
    line = Line(painter, top := first_line(box))
    line.text(when, "small", "muted", right=True)
    line.icon(look.icon, look.tone)
    line.text(title)
    line = Line(painter, top.adjusted(ICON + GAP, LINE_HEIGHT, 0, LINE_HEIGHT - 1))
    half = line.room.width() // 2
    line.room.adjust(half, 0, 0, 0)
    line.text(project, "small", "accent", right=True)
    line.room.adjust(-half, 0, 0, 0)
    line.text(detail, "small", "muted")
