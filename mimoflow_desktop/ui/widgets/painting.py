"""What delegates paint with, so that painted rows look like the widgets beside them."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QStyle

from mimoflow_desktop.ui.theme.icons import draw_icon
from mimoflow_desktop.ui.theme.tokens import CONTROL_RADIUS, GAP, ICON, RADIUS, Tone, Type, colours, font

CHIP_HEIGHT = 17
CHIP_PADDING = 6
ONE_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip


class RowState(NamedTuple):
    chosen: bool = False
    hovered: bool = False
    focused: bool = False


def row_state(flags: QStyle.StateFlag) -> RowState:
    return RowState(
        chosen=QStyle.StateFlag.State_Selected in flags,
        hovered=QStyle.StateFlag.State_MouseOver in flags,
        focused=QStyle.StateFlag.State_HasFocus in flags,
    )


@functools.cache
def metrics(kind: Type) -> QFontMetrics:
    return QFontMetrics(font(kind))


def chip_width(text: str) -> int:
    return metrics("caption").horizontalAdvance(text) + 2 * CHIP_PADDING


def draw_box(
    painter: QPainter, rect: QRect, fill: str | QColor, edge: str | None = None, radius: int = RADIUS
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(edge)) if edge else QPen(Qt.PenStyle.NoPen))
    painter.setBrush(QColor(fill))
    inset = 0.5 if edge else 0
    painter.drawRoundedRect(QRectF(rect).adjusted(inset, inset, -inset, -inset), radius, radius)


def draw_card(painter: QPainter, rect: QRect, *, selected: bool = False, hovered: bool = False) -> None:
    theme = colours()
    draw_box(
        painter, rect, theme.hover if hovered else theme.card, theme.accent if selected else theme.border
    )


def draw_ground(painter: QPainter, rect: QRect, state: RowState) -> None:
    """Draws the background of a row that is not a card, if it is chosen, hovered or focused."""
    if any(state):
        theme = colours()
        fill = theme.selected if state.chosen else theme.hover
        draw_box(painter, rect, fill, theme.accent if state.focused else None, CONTROL_RADIUS)


def draw_tick(painter: QPainter, room: QRect, ticked: bool) -> None:
    """Draws a tick box as wide as `room`."""
    theme, size = colours(), room.width()
    box, inset = QRect(room.left(), room.center().y() - size // 2 + 1, size, size), (size - ICON) // 2
    draw_box(painter, box, theme.accent if ticked else theme.card, theme.accent if ticked else theme.muted, 4)
    if ticked:
        draw_icon(painter, box.adjusted(inset, inset, -inset, -inset), "ticked", "text")


class Line:
    """Fills one line of a row from both ends. What does not fit is cut short or left out.

    Paint the right end first. Each method gives the rectangle it used, for hit tests.
    """

    def __init__(self, painter: QPainter, rect: QRect) -> None:
        self.painter, self.room = painter, QRect(rect)

    def text(
        self, text: str, kind: Type = "body", tone: Tone = "text", *, right: bool = False, gap: int = GAP
    ) -> QRect:
        text, width = _fitted(text, kind, max(0, self.room.width()))
        rect = self.take(width, right, gap if text else 0)
        self.painter.setFont(font(kind))
        self.painter.setPen(colours().of(tone))
        self.painter.drawText(rect, ONE_LINE, text)
        return rect

    def chip(self, text: str, tone: Tone = "muted", *, right: bool = False) -> QRect:
        width = chip_width(text)
        if width > self.room.width():
            return QRect()
        rect = _centred(self.take(width, right, 6), CHIP_HEIGHT)
        draw_box(self.painter, rect, colours().chip, radius=4)
        self.painter.setFont(font("caption"))
        self.painter.setPen(colours().of(tone))
        self.painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)
        return rect

    def icon(self, name: str, tone: Tone, *, right: bool = False) -> QRect:
        rect = _centred(self.take(ICON, right), ICON)
        draw_icon(self.painter, rect, name, tone)
        return rect

    def take(self, width: int, right: bool = False, gap: int = GAP) -> QRect:
        rect = QRect(self.room)
        if right:
            rect.setLeft(rect.right() + 1 - width)
            self.room.adjust(0, 0, -width - gap, 0)
        else:
            rect.setWidth(width)
            self.room.adjust(width + gap, 0, 0, 0)
        return rect

    @contextmanager
    def leaving(self, width: int) -> Iterator[None]:
        """What is painted meanwhile leaves that much room for what follows."""
        self.room.adjust(0, 0, -width, 0)
        yield
        self.room.adjust(0, 0, width, 0)


@functools.lru_cache(512)  # a live run repaints the same rows ten times a second
def _fitted(text: str, kind: Type, room: int) -> tuple[str, int]:
    shown = metrics(kind).elidedText(text, Qt.TextElideMode.ElideRight, room)
    return shown, metrics(kind).horizontalAdvance(shown)


def _centred(rect: QRect, height: int) -> QRect:
    return QRect(rect.left(), rect.top() + (rect.height() - height) // 2, rect.width(), height)
