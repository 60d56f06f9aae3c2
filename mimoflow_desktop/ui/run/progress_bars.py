"""Progress bars with a coloured share for each status: a single one, and a run's row of them by phase."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime import Fate, NodeStatus, PhaseNode, RunView
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.language import shown_phase
from mimoflow_desktop.ui.run.wording import flaws_in, progress
from mimoflow_desktop.ui.theme.tokens import Shade, colours
from mimoflow_desktop.ui.widgets.basics import tip
from mimoflow_desktop.ui.widgets.painting import Line, metrics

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
LABEL_HEIGHT, BETWEEN = 20, 4
MOST_PHASES = 8  # those before and after these share a bar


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


class Segment(NamedTuple):
    text: str
    shares: Shares
    live: bool = False


class PhaseBar(QWidget):
    """The phases' bars. There is no figure for the whole run, since the work ahead is unknown."""

    def __init__(self, view: RunView) -> None:
        super().__init__()
        self._view = view
        self.segments: list[Segment] = []
        self.setFixedHeight(BAR_HEIGHT + LABEL_HEIGHT)

    def refresh(self) -> None:
        phases = self._view.root.order
        reached = max((at for at, phase in enumerate(phases) if phase.entered), default=0)
        first = max(0, min(reached - MOST_PHASES // 2, len(phases) - MOST_PHASES))
        each = [self._segment(phase, last=at == reached) for at, phase in enumerate(phases)]
        end = first + MOST_PHASES
        segments = [*_merged(each[:first]), *each[first:end], *_merged(each[end:])]
        if segments != self.segments:
            self.segments = segments
            self.setAccessibleName("\n".join(segment.text for segment in segments))
            self.setToolTip(tip(self.accessibleName()))
            self.update()

    def _segment(self, phase: PhaseNode, last: bool) -> Segment:
        view, counts = self._view, phase.counts.copy()
        live = phase.status == "running" or (last and phase.entered and not view.ended)
        said = progress(counts) if phase.children and (phase.status != "completed" or not phase.label) else ""
        if phase.status == "pending" and view.status == "completed":
            said = tr("skipped")
        if not phase.children:
            counts[phase.status] = 1
        elif live and phase.status != "running":  # the script may ask for more
            counts["queued"] = 1
        shares = status_shares(counts, view.started.dry, flaws_in(phase, view))
        title = shown_phase(phase.label, view.started.path)
        return Segment(joined(title, said), [share for share in shares if share[0]], live)

    def paintEvent(self, event: QPaintEvent) -> None:
        """A bar is as wide as its words, and phases with more agents get more of the spare room."""
        least = [metrics("small").horizontalAdvance(each.text) + 2 * BETWEEN for each in self.segments]
        weights = [math.log2(1 + sum(count for count, _ in each.shares)) for each in self.segments]
        spare = self.width() + BETWEEN - sum(least)
        left, shared_by = 0.0, weights if spare > 0 else least
        with QPainter(self) as painter:
            for segment, own, share in zip(self.segments, least, shared_by, strict=True):
                width = own + spare * share / sum(shared_by)
                bar = QRect(round(left), 0, round(width) - BETWEEN, BAR_HEIGHT)
                draw_shares(painter, bar, segment.shares)
                label = Line(painter, QRect(bar.left(), BAR_HEIGHT + 2, bar.width(), LABEL_HEIGHT - 2))
                label.text(segment.text, "small", "text" if segment.live else "muted")
                left += width


def _merged(segments: list[Segment]) -> list[Segment]:
    if len(segments) < 2:
        return segments
    sums: Counter[Shade] = Counter()
    for segment in segments:
        for count, shade in segment.shares:
            sums[shade] += count
    text = tr("{n} phases", n=len(segments))
    return [Segment(text, [(count, shade) for shade, count in sums.items()])]
