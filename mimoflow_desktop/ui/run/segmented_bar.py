"""A progress bar with a coloured segment for each status."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.runtime import Fate, NodeStatus, RunView
from mimoflow_desktop.ui.theme.tokens import Shade, colours

Shares = Sequence[tuple[int, Shade]]
BAR_HEIGHT = 6
STATUS_SHADES: dict[NodeStatus, Shade] = {
    "completed": "good",
    "failed": "bad",
    "running": "accent",
    "stopped": "warn",
    "queued": "chip",
}
FATE_SHADES: dict[Fate, Shade] = {
    "reused": "good",
    "continues": "warn",
    "restarts": "bad",
    "again": "bad",
    "maybe": "muted",
    "starts": "chip",
}


def status_shade(status: NodeStatus, dry: bool) -> Shade:
    """Nothing succeeds in a dry run."""
    return "chip" if dry and status == "completed" else STATUS_SHADES[status]


def status_shares(counts: Counter[NodeStatus], dry: bool, failing_checks: int = 0) -> Shares:
    """`failing_checks` of the completed agents left a worktree whose check fails."""
    done, *rest = [(counts[status], status_shade(status, dry)) for status in STATUS_SHADES]
    if not failing_checks:
        return [done, *rest]
    return [(done[0] - failing_checks, done[1]), (failing_checks, "warn"), *rest]


def run_shares(view: RunView) -> Shares:
    """A run that goes on is never drawn as all done: each phase ahead counts as one agent to come."""
    counts = view.root.counts.copy()
    if not view.ended:
        ahead = sum(not phase.entered for phase in view.root.order)
        counts["queued"] += ahead
        if not counts["running"] and not counts["queued"]:
            counts["queued"] = 1
    return status_shares(counts, view.started.dry, sum(a.status == "completed" for a in view.failing_checks))


def draw_shares(painter: QPainter, rect: QRect, shares: Shares) -> None:
    """Each share gets a few pixels at least, so that one failure in thousands can be seen."""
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
        painter.fillPath(outline.intersected(part), colours().of(shade))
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
