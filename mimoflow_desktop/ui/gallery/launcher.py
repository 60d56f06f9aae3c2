"""The page behind a card: a script's launch form, the model set-up, or why there is neither."""

import asyncio
from pathlib import Path

from msgspec import UNSET
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import Scope
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime import RunView, setup
from mimoflow_desktop.runtime.workflows import Script, launch_info
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.layout import refill
from mimoflow_desktop.ui.gallery.launch_form import LaunchForm
from mimoflow_desktop.ui.gallery.model_setup import ModelSetup
from mimoflow_desktop.ui.gallery.ruby_setup import RubySetup
from mimoflow_desktop.ui.gallery.saved_values import worth_keeping
from mimoflow_desktop.ui.language import shown_meta
from mimoflow_desktop.ui.routes import ToEditor
from mimoflow_desktop.ui.widgets.basics import column, frame
from mimoflow_desktop.ui.widgets.states import StateStack


class Launcher(QStackedWidget):
    ruby_ready = Signal()
    wanted = Signal()  # the model set-up is to be shown, though no form is open
    left = Signal()  # and that is over

    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self._app, self._slot = app, column()
        self.page: LaunchForm | None = None
        self.setup: ModelSetup | None = None
        self.ruby: RubySetup | None = None
        self._given: tuple[Script, Json] | None = None  # kept until a form holds it, as a rescan may cut in
        self._reuse: tuple[Script, RunView] | None = None  # likewise
        self._has_form_behind = False  # the model set-up
        self.states = StateStack(frame(self._slot))
        self.addWidget(self.states)
        self.states.loading()

    def hold(self) -> None:
        """Disables the open form's buttons until it is known whether another replaces it."""
        self._app.cancel(self)
        if self.page:
            self.page.set_startable(False)

    def await_form(self, script: Script | None) -> None:
        """Shows the loading state, unless this script's form is the one that is open."""
        self.setCurrentWidget(self.states)
        if not (self.page and self.page.script == script):
            self.states.loading()

    def show_script(
        self, script: Script, scope: Scope, args: Json = UNSET, reuse: RunView | None = None
    ) -> None:
        if self.page and self.page.script != script:
            self.hold()
        if args is not UNSET:
            self._given = script, args
        if reuse:
            self._reuse = script, reuse
        self._app.start(self._show(script, scope), replacing=self)

    def show_error(self, name: str, error: str, path: Path | None) -> None:
        self.hold()
        self._app.start(self._show_nothing(tr("{name} cannot run", name=name), error, path), replacing=self)

    def remember(self) -> None:
        if self.page:
            self.page.remember()

    async def _show(self, script: Script, scope: Scope) -> None:
        missing = await asyncio.to_thread(setup.missing_ruby_step) if script.language == "ruby" else ""
        if missing:
            self._set_up_ruby(script)
            return
        page = self.page
        args = self._given[1] if self._given and self._given[0] == script else UNSET
        if page and page.script == script and args is UNSET:
            if page.workspace == self._app.workspace:
                page.set_startable(True)
                self._pass_on_reuse(page)
                page.refresh()
                self._reveal(page)
                return
            if page.lacks_project and worth_keeping(page.form.draft(), page.form.schema):
                args = page.form.draft()
        try:
            info = await asyncio.to_thread(
                launch_info, script, scope, shown_meta(script.meta, scope), self._app.project
            )
        except Refused as error:
            self.show_error(script.meta.title, str(error), Path(script.path) if script.path else None)
            return
        self._clear()  # first, since the last form may have a new check command to remember
        self.page = LaunchForm(self._app, info, args, self.set_up_model)
        self._slot.addWidget(self.page)
        self._pass_on_reuse(self.page)
        self.setCurrentWidget(self.states)
        self._reveal(self.page)

    def _reveal(self, page: LaunchForm) -> None:
        self.states.ready()
        if page.isVisible() and not page.isAncestorOf(self.window().focusWidget()):
            page.focus_first()

    def _pass_on_reuse(self, page: LaunchForm) -> None:
        if self._reuse and self._reuse[0] == page.script:
            page.reuse_answers_of(self._reuse[1])
        self._reuse = None

    def _clear(self) -> None:
        if self.page:
            self.page.retire()
        self.page = self._given = None
        refill(self._slot, [])

    async def _show_nothing(self, title: str, detail: str, path: Path | None) -> None:
        self._clear()
        mend = (tr("View script"), lambda: self._app.go(ToEditor(path)))
        self.states.empty(title, detail, mend if path else None)
        self.setCurrentWidget(self.states)

    def set_up_model(self) -> None:
        if not self.setup:
            self.setup = ModelSetup(self._app, self._back)
            self.setup.chosen.connect(self._use)
            self.addWidget(self.setup)
        self._has_form_behind = self.isVisible()
        self.setup.look(self.page.spending.menu.name if self.page and self._has_form_behind else "")
        self.setCurrentWidget(self.setup)
        self.wanted.emit()
        self.setup.setFocus()

    def _set_up_ruby(self, script: Script) -> None:
        self._clear()
        if not self.ruby:
            self.ruby = RubySetup(self._app)
            self.ruby.ready.connect(self.ruby_ready)
            self.addWidget(self.ruby)
        self.ruby.look(script, setup.has_ruby_extra())
        self.setCurrentWidget(self.ruby)

    def _use(self, name: str) -> None:
        self._back()
        if self.page and self._has_form_behind:
            self.page.spending.pick(name)
            self.page.focus_first()

    def _back(self) -> None:
        if self.currentWidget() is self.setup:
            self.setCurrentWidget(self.states)
            if self.page and self._has_form_behind:
                self.page.spending.menu.setFocus()
            else:
                self.left.emit()
