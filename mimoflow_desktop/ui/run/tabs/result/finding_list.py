"""The list of findings: open ones with tick boxes, possible repeats last, then the refuted and dismissed."""

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.results import Finding, FixRun, severity_name
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.theme.tokens import GAP, ICON, Tone
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_ground, draw_tick
from mimoflow_desktop.ui.widgets.rows import RowList

Row = int | str  # a finding's position, or the group of findings that a heading folds
ROW, HEADING, TEXT_LINE = 52, 32, 20
TICK = ICON + 2
TONES: dict[str, Tone] = {"critical": "bad", "high": "bad", "medium": "warn"}


class FindingList(RowList[Row]):
    ticks_changed = Signal()
    delete_pressed = Signal()

    def __init__(self) -> None:
        super().__init__(tr("Findings"), ROW)
        self.findings: list[Finding] = []
        self.fixes: dict[int, FixRun] = {}
        self.ticked: set[int] = set()
        self._open: set[int] = set()
        self._groups: dict[str, list[int]] = {}
        self._unfolded = {"repeats"}
        self.opened.connect(self._fold)

    @property
    def open_count(self) -> int:
        return len(self._open)

    def show_findings(self, findings: list[Finding], repeats: frozenset[int]) -> None:
        """Shows the findings, of which those at `repeats` may repeat a dismissed one."""
        self.findings = findings
        self._groups = {"open": [], "repeats": [], "refuted": [], "dismissed": []}
        for at, finding in enumerate(findings):
            self._groups["repeats" if at in repeats else finding.state].append(at)
        self._open = {*self._groups["open"], *repeats}
        self.ticked &= self._open
        self._show_groups()

    def _show_groups(self) -> None:
        """Lists the groups. If the current finding is folded away, the nearest open one is current."""
        rows: list[Row] = [*self._groups["open"]]
        for group in ("repeats", "refuted", "dismissed"):
            if members := self._groups[group]:
                rows += [group, *(members if group in self._unfolded else ())]
        place = self.currentIndex().row()
        self.show_rows(rows)
        if self.current is None and rows:
            still_open = [row for row in rows if row in self._open] or rows[:1]
            self.setCurrentIndex(self.index_of(still_open[max(min(place, len(still_open) - 1), 0)]))

    def size_rows(self, inserted: range) -> None:
        for at in (at for at in inserted if isinstance(self.rows[at], str)):
            self.setRowHeight(at, HEADING)

    def describe(self, item: Row) -> str:
        if isinstance(item, int):
            finding, tick = self.findings[item], tr("Ticked") if item in self.ticked else ""
            return joined(
                finding.title, severity_name(finding.severity), finding.place, self._fix_of(item), tick
            )
        count = len(self._groups[item])
        if item == "repeats":
            return tr("{n} may repeat what you dismissed", n=count)
        if item == "refuted":
            return plural(
                count, tr("1 was refuted by a second reader"), tr("{n} were refuted by a second reader")
            )
        return tr("{n} you dismissed", n=count)

    def draw(self, painter: QPainter, rect: QRect, item: Row, state: RowState) -> None:
        draw_ground(painter, rect.adjusted(0, 1, 0, -1), state)
        inside = rect.adjusted(GAP, 6, -GAP, -6)
        first = Line(painter, QRect(inside.left(), inside.top(), inside.width(), TEXT_LINE))
        if isinstance(item, str):
            first.icon("chevron-down" if item in self._unfolded else "chevron-right", "muted")
            first.text(self.describe(item), "small", "muted")
            return
        finding, box = self.findings[item], first.take(TICK)
        if finding.state == "open":
            draw_tick(painter, box, item in self.ticked)
        first.text(finding.title, "body", "text" if finding.state == "open" else "muted")
        second = Line(painter, inside.adjusted(TICK + GAP, TEXT_LINE, 0, 0))
        if fix := self._fix_of(item):
            second.chip(fix, "good" if self.fixes[item].stage == "merged" else "accent", right=True)
        second.text(severity_name(finding.severity), "small", TONES.get(finding.severity, "muted"))
        second.text(one_line(finding.place), "small", "muted")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        point = event.position().toPoint()
        if self.indexAt(point).isValid() and point.x() < TICK + 2 * GAP:
            self._tick(self.current)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and isinstance(self.current, int):
            self._tick(self.current)
        elif event.key() == Qt.Key.Key_Delete:
            self.delete_pressed.emit()
        elif event.key() == Qt.Key.Key_A and event.modifiers() == Qt.KeyboardModifier.ControlModifier:
            self._set_ticks(set() if len(self.ticked) == self.open_count else set(self._open))
        else:
            super().keyPressEvent(event)

    def _fix_of(self, at: int) -> str:
        names = {"started": tr("Fix started"), "in review": tr("Fix in Review"), "merged": tr("Fix merged")}
        return names[self.fixes[at].stage] if at in self.fixes else ""

    def _tick(self, item: Row | None) -> None:
        if isinstance(item, int) and self.findings[item].state == "open":
            self._set_ticks(self.ticked ^ {item})

    def _set_ticks(self, ticked: set[int]) -> None:
        self.ticked = ticked
        self.viewport().update()
        self.ticks_changed.emit()

    def _fold(self, item: Row) -> None:
        if isinstance(item, str):
            self._unfolded ^= {item}
            self._show_groups()
