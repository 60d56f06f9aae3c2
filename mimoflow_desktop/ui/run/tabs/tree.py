"""The agents of any run, as cards or as a table, with its filters and its child workflows' pages."""

from functools import partial
from itertools import chain

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime import AgentNode, Node, NodeStatus, PhaseNode, RunView, WorkflowNode
from mimoflow_desktop.ui.formatting import node_look
from mimoflow_desktop.ui.run.tabs.cards import NodeCards
from mimoflow_desktop.ui.run.wording import CardNode, flaws_in, script_line
from mimoflow_desktop.ui.theme.icons import icon
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, frame, line_field, literal, row
from mimoflow_desktop.ui.widgets.menus import shortcut
from mimoflow_desktop.ui.widgets.states import StateStack

FILTERS: tuple[NodeStatus | None, ...] = (None, "running", "failed", "stopped", "queued", "skipped")
TABLE_ORDER: tuple[NodeStatus, ...] = ("running", "failed", "stopped", "completed", "queued", "skipped")
ROOM_FOR_SHAPES = 560  # in less, as beside a conversation, the filter needs the room of Cards and Table
MOST_CARDS = 12  # a phase with more is wide


class WorkflowTree(QWidget):
    """The tree widget. Give it a run with `show_run`, and call `refresh` when that has changed."""

    agent_opened = Signal(object)  # an AgentNode, by a click or Enter
    line_wanted = Signal(int)  # of the run's script

    def __init__(self, *, filters: bool = True) -> None:
        super().__init__()
        self.cards, self.search = NodeCards(), line_field(tr("Filter agents"))
        self.states = StateStack(self.cards)
        self._page = 0
        self._only: NodeStatus | None = None
        self._touched: set[str] = set()  # the phases that the reader has opened or folded, which stay so
        self._as_table: bool | None = None if filters else False  # with no choice, wide phases decide
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self.refresh)
        self._chips = {each: button("", partial(self.show_only, each), "chip") for each in FILTERS}
        self._shapes = {
            as_table: button(name, partial(self._show_as_table, as_table))
            for as_table, name in ((False, tr("Cards")), (True, tr("Table")))
        }
        for alternatives in (self._chips.values(), self._shapes.values()):
            group = QButtonGroup(self)
            for made in alternatives:
                made.setCheckable(True)
                group.addButton(made)
        self._back, self._title = button("", self._go_back, "link"), Label("", "strong")
        self._back.setIcon(icon("chevron-left"))
        self._back.setAccessibleName(tr("Back"))
        self._crumbs = frame(row(self._back, self._title, STRETCH))
        bar = frame(row(self.search, *self._chips.values(), 6, *self._shapes.values(), gap=6))
        top = column(bar, self._crumbs, margins=(0, 0, MARGIN, 0))
        self.setLayout(column(top, self.states, margins=(MARGIN, 12, 0, 0)))
        bar.setVisible(filters)
        self._crumbs.hide()
        self.takes_keys = self.cards
        self.cards.opened.connect(self._open)
        self.cards.followed.connect(lambda link, card: self._to_line(card) if link == "line" else None)
        shortcut(self.cards, "Left", lambda: self._fold(True))
        shortcut(self.cards, "Right", lambda: self._fold(False))
        shortcut(self.cards, "Backspace", self._go_back)
        shortcut(self.cards, "L", lambda: self._to_line(self.cards.current))

    def resizeEvent(self, event: QResizeEvent) -> None:
        for made in self._shapes.values():
            made.setVisible(self.width() >= ROOM_FOR_SHAPES)

    def show_run(self, view: RunView) -> None:
        self.cards.view, self._page = view, 0
        self.cards.folded, self._touched = set(), set()
        self.refresh()

    def show_only(self, status: NodeStatus | None) -> None:
        self._only = status
        self.refresh()

    def reveal(self, card: CardNode) -> None:
        assert card.parent
        self._page = card.parent.parent.number
        self.cards.folded.discard(card.parent.id)
        self._touched.add(card.parent.id)
        self._clear_filters()
        self.cards.setCurrentIndex(self.cards.index_of(card))

    def refresh(self) -> None:
        if not (view := self.cards.view):
            return
        page = view.workflows.get(self._page, view.root)
        self._show_filters(page)
        self._crumbs.setVisible(bool(page.parent))
        if page.parent:
            self._back.setText(literal(page.parent.parent.label))
            self._title.setText(page.label)
        if not view.started.dry:
            self._fold_finished(page, view)
        wide = any(map(_is_wide, page.order))
        self.cards.show_as_table(wide if self._as_table is None else self._as_table)
        self._shapes[self.cards.as_table].setChecked(True)
        self.cards.notes.clear()
        self.cards.columns.clear()
        self.cards.show_rows(self._rows(page))
        self.cards.pin_heading()
        if self.cards.rows:
            self.states.ready()
        elif self._only or self.search.text():
            self.states.empty(tr("No agent matches"), "", (tr("Show all"), self._clear_filters))
        else:
            self.states.empty(tr("No agents yet") if page.status == "running" else tr("No agents ran"))

    def _show_as_table(self, as_table: bool) -> None:
        self._as_table = as_table
        self.refresh()

    def _fold_finished(self, page: WorkflowNode, view: RunView) -> None:
        """Folds the phases that are out of the way, when others have more to show."""
        done = {phase for phase in page.order if _may_fold(phase, view)}
        others = any(phase.children for phase in page.order if phase not in done)
        for phase in page.order:
            if phase.id in self._touched:
                continue
            if phase not in done:
                self.cards.folded.discard(phase.id)
            elif others:
                self.cards.folded.add(phase.id)

    def _show_filters(self, page: WorkflowNode) -> None:
        for status, made in self._chips.items():
            count = page.counts[status] if status else page.counts.total()
            made.setText(f"{node_look(status).name if status else tr('All')} {count:,}")
            made.setVisible(bool(count) or status in (None, self._only))
        self._chips[self._only].setChecked(True)

    def _rows(self, page: WorkflowNode) -> list[Node]:
        text = self.search.text().strip().casefold()
        filtered = bool(text or self._only)
        self.cards.filtered = filtered
        rows: list[Node] = []
        for phase in page.order:
            cards = phase.children
            if filtered:
                cards = [card for card in cards if self._matches(card, text)]
            if (phase.label or self.cards.as_table) and (cards or not filtered):
                rows.append(phase)
            if filtered or phase.id not in self.cards.folded:
                rows += _by_status(cards, phase) if self.cards.as_table else cards
        return rows

    def _matches(self, card: CardNode, text: str) -> bool:
        if isinstance(card, WorkflowNode):
            inner = (child for phase in card.order for child in phase.children)
            if any(self._matches(child, text) for child in inner):
                return True
        return self._only in (None, card.status) and (not text or text in _searched(card).casefold())

    def _clear_filters(self) -> None:
        self.search.clear()
        self.show_only(None)

    def _open(self, node: Node) -> None:
        if isinstance(node, AgentNode):
            self._touched.add(node.parent.id)
            self.agent_opened.emit(node)
        elif isinstance(node, PhaseNode):
            self._touched.add(node.id)
            self.cards.folded ^= {node.id}
            self.refresh()
        else:
            self._page = node.number
            self.refresh()
            self.cards.selectRow(0)

    def _go_back(self) -> None:
        page = self.cards.view.workflows.get(self._page) if self.cards.view else None
        if page and page.parent:
            self._page = page.parent.parent.number
            self.refresh()
            self.cards.setCurrentIndex(self.cards.index_of(page))
            self.cards.setFocus()

    def _fold(self, fold: bool) -> None:
        node = self.cards.current
        if isinstance(node, PhaseNode):
            if (node.id in self.cards.folded) != fold:
                self._open(node)
        elif node and not fold:
            self._open(node)
        elif node and node.parent and node.parent.label:
            self.cards.setCurrentIndex(self.cards.index_of(node.parent))

    def _to_line(self, node: Node | None) -> None:
        if isinstance(node, CardNode):
            self.line_wanted.emit(script_line(node))


def _is_wide(phase: PhaseNode) -> bool:
    return len(phase.children) > MOST_CARDS


def _may_fold(phase: PhaseNode, view: RunView) -> bool:
    """Whether a phase is over. One with failures folds only to keep live agents in view."""
    live = not view.ended
    if not phase.label or phase.status in ("pending", "running", "stopped"):
        return False
    if live and phase is phase.parent.current:
        return False
    return (live and _is_wide(phase)) or not (phase.status == "failed" or flaws_in(phase, view))


def _by_status(cards: list[CardNode], phase: PhaseNode) -> list[CardNode]:
    """What needs watching comes first. While the phase runs, so do its latest answers."""
    groups: dict[NodeStatus, list[CardNode]] = {status: [] for status in TABLE_ORDER}
    for card in cards:
        groups[card.status].append(card)
    if phase.status == "running":
        groups["completed"].reverse()
    return list(chain.from_iterable(groups.values()))


def _searched(card: CardNode) -> str:
    if isinstance(card, WorkflowNode):
        return card.label
    outcome = card.failure.detail if card.failure else card.summary
    return " ".join((card.label, card.model, outcome, *card.fields.values()))
