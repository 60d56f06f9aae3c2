"""Draws what a card has besides rows: its frame and head, its note, its pictures."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.diff.cards import FileCard
from mimoflow_desktop.ui.diff.lines import VISIBLE
from mimoflow_desktop.ui.theme.tokens import GAP, ICON, RADIUS, Type, colours
from mimoflow_desktop.ui.widgets.painting import Line, draw_tick, metrics

PADDING = 12


def viewed_rect(head: QRect) -> QRect:
    width = metrics("small").horizontalAdvance(tr("Viewed")) + ICON + GAP + 2 * PADDING
    return head.adjusted(head.width() - width, 0, 0, 0)


def draw_head(painter: QPainter, card: FileCard, rect: QRect, *, focused: bool, stuck: bool) -> None:
    theme, shape = colours(), QPainterPath()
    shape.setFillRule(Qt.FillRule.WindingFill)
    shape.addRoundedRect(QRectF(rect.adjusted(0, 1, 0, -1)), RADIUS - 1, RADIUS - 1)
    if not card.folded:
        shape.addRect(QRectF(rect.adjusted(0, 0 if stuck else RADIUS, 0, 0)))
    painter.fillPath(shape, QColor(theme.selected if focused else theme.card))
    if not card.folded:
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, QColor(theme.border))
    if stuck:
        painter.fillRect(rect.left(), rect.top(), rect.width(), 1, QColor(theme.border))
    line = Line(painter, rect.adjusted(PADDING, 0, -PADDING, 0))
    line.text(tr("Viewed"), "small", "accent" if card.viewed else "muted", right=True, gap=6)
    draw_tick(painter, line.take(ICON, right=True, gap=PADDING), card.viewed)
    draw_counts(line, card.added, card.removed)
    line.icon("chevron-right" if card.folded else "chevron-down", "muted")
    facts = metrics("caption").horizontalAdvance(card.facts) + 20 if card.facts else 0
    room = line.room.width() - min(facts, line.room.width() // 2)
    line.text(fitted_path(card.title or card.path, "code", room), "code")
    if card.facts:
        line.chip(
            metrics("caption").elidedText(card.facts, Qt.TextElideMode.ElideRight, line.room.width() - 12)
        )


def fitted_path(path: str, kind: Type, room: int) -> str:
    """The path, cut to fit. It keeps its last folder, since that tells files of one name apart."""
    font, path = metrics(kind), path.translate(VISIBLE)
    above, slash, name = path.rpartition("/")
    folder = above.rpartition("/")[2] + slash
    if font.horizontalAdvance(path) <= room or font.horizontalAdvance(f"…/{folder}{name}") <= room:
        return font.elidedText(path, Qt.TextElideMode.ElideLeft, room)
    folder = font.elidedText(folder, Qt.TextElideMode.ElideLeft, room // 3)
    return folder + font.elidedText(name, Qt.TextElideMode.ElideMiddle, room - font.horizontalAdvance(folder))


def draw_counts(line: Line, added: int, removed: int) -> None:
    if removed:
        line.text(f"−{removed:,}", "small", "bad", right=True, gap=4 if added else GAP)
    if added:
        line.text(f"+{added:,}", "small", "good", right=True)


def draw_note(painter: QPainter, note: str, rect: QRect) -> None:
    Line(painter, rect.adjusted(PADDING + ICON + GAP, 0, -PADDING, 0)).text(note, "small", "muted")


def draw_pictures(painter: QPainter, pictures: tuple[QImage, QImage], rect: QRect) -> None:
    named = [pair for pair in zip((tr("Before"), tr("After")), pictures, strict=True) if not pair[1].isNull()]
    width = rect.width() // len(named)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    for at, (name, picture) in enumerate(named):
        room = QRect(rect.left() + at * width, rect.top(), width, rect.height()).adjusted(
            PADDING, 0, -PADDING, -GAP
        )
        caption = f"{name} · {picture.text('size')}"
        Line(painter, QRect(room.left(), room.top(), room.width(), 32)).text(caption, "small", "muted")
        room.setTop(room.top() + 32)
        fitted = picture.size().scaled(
            room.size().boundedTo(picture.size()), Qt.AspectRatioMode.KeepAspectRatio
        )
        painter.fillRect(QRect(room.topLeft(), fitted), QColor(colours().chip))
        painter.drawImage(QRect(room.topLeft(), fitted), picture)
