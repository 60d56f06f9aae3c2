"""Holds a run's tabs, with the panel of one agent beside them."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSplitter, QWidget

from mimoflow_desktop.runtime.record.nodes import AgentNode
from mimoflow_desktop.ui.run.agent.panel import AgentPanel
from mimoflow_desktop.ui.run.steering.control import Control
from mimoflow_desktop.ui.theme.tokens import PANEL_WIDTH
from mimoflow_desktop.ui.widgets.basics import column, frame

NARROWEST_PANEL = 320


class Beside(QSplitter):
    closed = Signal()
    line_wanted = Signal(int)

    def __init__(self, control: Control, tabs: QWidget) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self._control, self._slot, self._sized = control, column(), False
        self.panel: AgentPanel | None = None
        self._side = frame(self._slot)
        self._side.setMinimumWidth(NARROWEST_PANEL)
        self.addWidget(tabs)
        self.addWidget(self._side)
        self.setStretchFactor(0, 1)
        self._side.hide()

    def open_agent(self, agent: AgentNode) -> None:
        if self.panel and self.panel.agent is agent:
            return
        self._drop_panel()
        self.panel = AgentPanel(self._control, agent)
        self.panel.closed.connect(self.close_agent)
        self.panel.line_wanted.connect(self.line_wanted)
        self._slot.addWidget(self.panel)
        self.panel.show()
        self._side.show()
        if not self._sized:
            self._sized, width = True, min(PANEL_WIDTH, self.width() // 2)
            self.setSizes([self.width() - width - self.handleWidth(), width])

    def close_agent(self) -> None:
        self.closed.emit()
        self._drop_panel()
        self._side.hide()

    def refresh_panel(self, wanted: bool) -> None:
        self._side.setVisible(wanted and bool(self.panel))
        if self.panel:
            self.panel.refresh()

    def _drop_panel(self) -> None:
        if self.panel:
            self.panel.hide()
            self.panel.deleteLater()
            self.panel = None
