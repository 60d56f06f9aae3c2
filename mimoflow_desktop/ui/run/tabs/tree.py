"""The tree of cards of any run, with its filters and its child workflows' pages."""

import functools

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QPushButton, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime import AgentNode, Node, NodeStatus, PhaseNode, RunView, WorkflowNode
from mimoflow_desktop.ui.formatting import node_look
from mimoflow_desktop.ui.run.tabs.cards import NodeCards
from mimoflow_desktop.ui.run.wording import CardNode, flawed, script_line
from mimoflow_desktop.ui.theme.icons import icon
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, frame, line_field, literal, row
from mimoflow_desktop.ui.widgets.menus import shortcut
from mimoflow_desktop.ui.widgets.states import StateStack

FILTERS: tuple[NodeStatus | None, ...] = (None, "running", "failed", "stopped", "queued")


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
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self.refresh)
        self._chips: dict[NodeStatus | None, QPushButton] = {}
        group = QButtonGroup(self)
        for status in FILTERS:
            made = self._chips[status] = button("", functools.partial(self.show_only, status), "chip")
            made.setCheckable(True)
            group.addButton(made)
        self._back, self._title = button("", self._go_back, "link"), Label("", "strong")
        self._back.setIcon(icon("chevron-left"))
        self._back.setAccessibleName(tr("Back"))
        self._crumbs = frame(row(self._back, self._title, STRETCH))
        bar = frame(row(self.search, *self._chips.values(), gap=6))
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

    def show_run(self, view: RunView) -> None:
        """Phases that went well start folded, when others have more to show."""
        self.cards.view, self._page = view, 0
        done = [phase for phase in view.root.order if phase.status == "completed"]
        well = [phase for phase in done if not view.problems or not any(map(flawed, phase.children))]
        fold = any(phase.children for phase in view.root.order if phase not in well)
        self.cards.folded = {phase.id for phase in well if fold and phase.label}
        self.refresh()

    def show_only(self, status: NodeStatus | None) -> None:
        self._only = status
        self.refresh()

    def reveal(self, card: CardNode) -> None:
        assert card.parent
        self._page = card.parent.parent.number
        self.cards.folded.discard(card.parent.id)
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
        self.cards.notes.clear()
        self.cards.show_rows(self._rows(page))
        if self.cards.rows:
            self.states.ready()
        elif self._only or self.search.text():
            self.states.empty(tr("No agent matches"), "", (tr("Show all"), self._clear_filters))
        else:
            self.states.empty(tr("No agents yet") if page.status == "running" else tr("No agents ran"))

    def _show_filters(self, page: WorkflowNode) -> None:
        for status, made in self._chips.items():
            count = page.counts[status] if status else page.counts.total()
            made.setText(f"{node_look(status).name if status else tr('All')} {count:,}")
            made.setVisible(bool(count) or status in (None, self._only))
        self._chips[self._only].setChecked(True)

    def _rows(self, page: WorkflowNode) -> list[Node]:
        text = self.search.text().strip().casefold()
        filtered = bool(text or self._only)
        rows: list[Node] = []
        for phase in page.order:
            cards = phase.children
            if filtered:
                cards = [card for card in cards if self._matches(card, text)]
            if phase.label and (cards or not filtered):
                rows.append(phase)
            if filtered or phase.id not in self.cards.folded:
                rows += cards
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
            self.agent_opened.emit(node)
        elif isinstance(node, PhaseNode):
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


def _searched(card: CardNode) -> str:
    if isinstance(card, WorkflowNode):
        return card.label
    return f"{card.label} {card.model} {card.failure.detail if card.failure else card.summary}"
