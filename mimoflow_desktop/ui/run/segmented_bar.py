"""A progress bar with a coloured segment for each status."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.runtime import Fate, NodeStatus
from mimoflow_desktop.ui.theme.tokens import Shade, colours

Shares = Sequence[tuple[int, Shade]]
BAR_HEIGHT = 6
HATCHED = "accent", "muted"  # work under way, cut short or left out, which must not look done
STATUS_SHADES: dict[NodeStatus, Shade] = {
    "completed": "good",
    "failed": "bad",
    "running": "accent",
    "stopped": "muted",
    "skipped": "muted",
    "queued": "chip",
    "pending": "chip",
}
FATE_SHADES: dict[Fate, Shade] = {
    "reused": "good",
    "continues": "muted",
    "restarts": "muted",
    "again": "bad",
    "maybe": "muted",
    "starts": "chip",
}


def status_shade(status: NodeStatus, dry: bool) -> Shade:
    """The colour of a status. Nothing looks like success in a dry run."""
    return "chip" if dry and status == "completed" else STATUS_SHADES[status]


def status_shares(counts: Counter[NodeStatus], dry: bool, flaws: int) -> Shares:
    """`flaws` of the completed agents had errors, or left a worktree whose check fails."""
    done, *rest = [(counts[status], status_shade(status, dry)) for status in STATUS_SHADES]
    return [(done[0] - flaws, done[1]), (flaws, "warn"), *rest]


def draw_shares(painter: QPainter, rect: QRect, shares: Shares) -> None:
    """Draws the bar. Each share gets a few pixels at least, so that one failure in thousands shows."""
    shown = [share for share in shares if share[0]] or [(1, "chip")]
    outline = QPainterPath()
    outline.addRoundedRect(QRectF(rect), BAR_HEIGHT / 2, BAR_HEIGHT / 2)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    unit = (rect.width() + 1 - BAR_HEIGHT * len(shown)) / sum(count for count, _ in shown)
    left = float(rect.left())
    for count, shade in shown:
        width, part = BAR_HEIGHT + count * unit, QPainterPath()
        part.addRect(round(left), rect.top(), round(width) - 1, rect.height())
        part = outline.intersected(part)
        if shade in HATCHED:
            painter.fillPath(part, colours().of("chip"))
            painter.fillPath(part, QBrush(colours().of(shade), Qt.BrushStyle.BDiagPattern))
        else:
            painter.fillPath(part, colours().of(shade))
        left += width
    painter.restore()


class SegmentedBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shares: Shares = []
        self.setFixedHeight(BAR_HEIGHT)

    def show_shares(self, shares: Shares, said: str) -> None:
        if shares != self.shares:
            self.shares = shares
            self.setAccessibleName(said)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_shares(painter, self.rect(), self.shares)
