"""The list of problems beneath the text."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.ui.editor.text import SEVERITIES, ScriptEdit, TrackedProblem
from mimoflow_desktop.ui.theme.tokens import GAP
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, column, row
from mimoflow_desktop.ui.widgets.painting import Line, RowState, draw_ground, metrics
from mimoflow_desktop.ui.widgets.rows import RowList

ROW, FEWEST_ROWS, MOST_ROWS = 24, 2, 5


class ProblemsPanel(QWidget):
    def __init__(self, text: ScriptEdit) -> None:
        super().__init__()
        self._text = text
        self.list, self.count = _ProblemList(text), Label("", "small", "muted")
        head = row(Label(tr("Problems"), "strong"), self.count, STRETCH, margins=(GAP, 0, 0, 0))
        self.setLayout(column(head, self.list, gap=4, margins=GAP))
        self.refresh(None)

    def refresh(self, total: int | None) -> None:
        """Lists the problems marked in the text. Pass None while the first check is under way."""
        self.list.show_rows(list(self._text.problems))
        if total is None:
            self.count.setText(tr("Checking…"))
        else:
            self.count.setText(str(total) if total else tr("None found"))
        self.list.setFixedHeight(ROW * max(FEWEST_ROWS, min(MOST_ROWS, len(self.list.rows))))
        self.list.setEnabled(bool(total))


class _ProblemList(RowList[TrackedProblem]):
    def __init__(self, text: ScriptEdit) -> None:
        super().__init__(tr("Problems"), ROW)
        self._text = text
        self.setAccessibleDescription(tr("Enter goes to a problem. Space applies its fix."))
        self.opened.connect(text.go_to)

    def describe(self, item: TrackedProblem) -> str:
        return f"{item.problem.line}:{item.problem.column} {item.problem.message}"

    def draw(self, painter: QPainter, rect: QRect, item: TrackedProblem, state: RowState) -> None:
        problem = item.problem
        draw_ground(painter, rect, state._replace(chosen=False))
        line = Line(painter, rect.adjusted(GAP, 0, -GAP, 0))
        if problem.fix:
            line.text(tr("Fix"), tone="accent", right=True)
        line.text(f"{problem.line}:{problem.column}", tone="muted", right=True)
        line.icon(*SEVERITIES[problem.severity])
        line.text(one_line(problem.message, 400))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point = event.position().toPoint()
        fix_starts = self.viewport().width() - metrics("body").horizontalAdvance(tr("Fix")) - 2 * GAP
        if point.x() >= fix_starts and (index := self.indexAt(point)).isValid():
            self._text.fix(self.rows[index.row()])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.current and self.current.fix:
            self._text.fix(self.current)
        else:
            super().keyPressEvent(event)
