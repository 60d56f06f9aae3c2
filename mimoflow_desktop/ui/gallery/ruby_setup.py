"""Installs the Ruby interpreter. It replaces a Ruby script's launch form until that is done."""

import asyncio
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QProgressBar, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime import setup
from mimoflow_desktop.runtime.workflows import Script
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.disk import size
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, button, column, row, rule
from mimoflow_desktop.ui.widgets.dialogs import pick_file


class RubySetup(QWidget):
    ready = Signal()

    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self._app, self._has_extra = app, True
        self._task: asyncio.Task[None] | None = None
        self._name, self._description = Label("", "title"), Note()
        self.step, self.outcome = Note(tone="text", kind="body"), Note()
        self.progress = QProgressBar(maximum=0)
        self.progress.setAccessibleName(tr("Download"))
        download = tr("Download {size}", size=size(setup.RUBY_BYTES))
        self.download = button(download, lambda: self._start(None), "primary")
        self.choose = button(tr("Choose a file…"), lambda: app.start(self._pick()))
        self.cancel = button(tr("Cancel"), lambda: self._task and self._task.cancel())
        self.command = Label(setup.ADD_RUBY_EXTRA, "code")
        self.copy = button(tr("Copy"), lambda: QApplication.clipboard().setText(setup.ADD_RUBY_EXTRA))
        head = column(self._name, self._description, gap=6)
        buttons = row(self.download, self.choose, self.cancel, self.copy, STRETCH)
        work = column(self.step, self.command, self.progress, self.outcome, buttons)
        self.setLayout(column(head, rule(), work, STRETCH, gap=16, margins=(MARGIN, 16, MARGIN, 16)))

    def look(self, script: Script, has_extra: bool) -> None:
        self._has_extra = has_extra
        self._name.setText(script.meta.title)
        self._description.say(one_line(script.meta.description, 400))
        self.step.say(
            tr("This workflow is written in Ruby. Its interpreter is downloaded once, from npm.")
            if has_extra
            else tr("This workflow is written in Ruby. To add Ruby, run this in MiMoFlow's source folder:")
        )
        self._show_state()

    def _show_state(self) -> None:
        busy = self._task is not None
        for widgets, shown in (
            ((self.download, self.choose), self._has_extra and not busy),
            ((self.progress, self.cancel), busy),
            ((self.command, self.copy), not self._has_extra),
        ):
            for widget in widgets:
                widget.setVisible(shown)

    def _start(self, file: Path | None) -> None:
        self.outcome.say("")
        self._task = self._app.start(self._install(file))
        self._show_state()
        self.cancel.setFocus()

    def _advance(self, stage: setup.RubyStage) -> None:
        said = {
            "download": tr("Downloading the interpreter…"),
            "compile": tr("Preparing it for this computer, which can take a minute…"),
        }
        self.outcome.say(said[stage], "muted")

    async def _install(self, file: Path | None) -> None:
        try:
            await setup.install_ruby(file, self._advance)
        except Refused as error:
            self.outcome.say(str(error), "bad")
        except asyncio.CancelledError:
            self.outcome.say("")
            raise
        else:
            self.outcome.say("")
            self.ready.emit()
        finally:
            self._task = None
            self._show_state()

    async def _pick(self) -> None:
        title = tr("Choose the file of {package}", package=setup.RUBY_PACKAGE)
        if file := await pick_file(self, title, Path.home(), tr("Ruby's package (*.tgz *.wasm)")):
            self._start(file)
