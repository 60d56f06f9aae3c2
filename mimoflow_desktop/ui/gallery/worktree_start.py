"""What a run's worktrees start from, and the command that prepares each."""

import asyncio
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QRadioButton

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.threads import cancellable
from mimoflow_desktop.runtime.setup import project_state, propose_setup
from mimoflow_desktop.ui.forms.inputs import CheckRow
from mimoflow_desktop.ui.gallery.saved_values import SavedValues
from mimoflow_desktop.ui.theme.tokens import font
from mimoflow_desktop.ui.widgets.basics import Label, Note, column, frame


class WorktreeStart(QFrame):
    changed = Signal()

    def __init__(self, workspace: Path, remembered: SavedValues) -> None:
        super().__init__()
        self._workspace, self._remembered = workspace, remembered
        self.warning = Note(tone="warn")
        self._head = QRadioButton(tr("The last commit"))
        self._head.setChecked(True)
        self._changes = QRadioButton(tr("My uncommitted changes"))
        ask = Note(tr("You have uncommitted changes. Agents start from:"), "text", "body")
        self._question = frame(column(ask, self._head, self._changes, 4, gap=6))
        why = tr(
            "Seldom needed: each gets a copy of your installed packages. The command may use the network."
        )
        self.approved = CheckRow(tr("Run a setup command in each worktree"), why)
        approved = remembered.values.get("setup", "")
        self.command = QLineEdit(approved or remembered.values.get("unticked", ""), placeholderText="npm ci")
        self.command.setFont(font("code"))
        self.command.setAccessibleName(tr("Setup command"))
        self.approved.box.setChecked(bool(approved))
        self.approved.box.toggled.connect(self.command.setVisible)
        self.setProperty("surface", "card")
        parts = [Label(tr("Worktrees"), "strong"), self.warning, self._question, self.approved, self.command]
        self.setLayout(column(*parts, gap=6, margins=12))
        self._question.hide()
        self.command.setVisible(bool(approved))
        for signal in (self._head.toggled, self.approved.box.toggled, self.command.textChanged):
            signal.connect(self.changed)

    @property
    def from_uncommitted(self) -> bool:
        return self._changes.isChecked() and not self._question.isHidden()

    @property
    def setup(self) -> str:
        return self.command.text().strip() if self.approved.box.isChecked() else ""

    def in_brief(self) -> list[str]:
        terms = []
        if self._head.isChecked() and not self._question.isHidden():
            terms.append(tr("Start without your uncommitted changes"))
        if self.setup:
            terms.append(tr("Set up with “{command}”", command=self.setup))
        return terms

    def remember(self) -> None:
        self._remembered.keep({"setup": self.setup, "unticked": "" if self.setup else self.command.text()})

    async def refresh(self) -> None:
        proposal = await asyncio.to_thread(propose_setup, self._workspace)
        if proposal and not self.command.text() and not self.command.isModified():
            self.command.setText(proposal)
            self.command.setCursorPosition(0)
        try:
            state = await cancellable(project_state, self._workspace)
        except Refused as error:
            self.warning.say(str(error))
            return
        lacking = tr("Worktrees need a git repository with a commit, and this folder has none yet.")
        self.warning.say("" if state and state.head else lacking)
        self._question.setVisible(bool(state and state.head and state.dirty))
        self.changed.emit()
