"""Everything that is chosen for one run of one script, and the buttons that start it."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from msgspec import UNSET
from msgspec.structs import replace
from PySide6.QtWidgets import QLayout, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import LAST_RUN, RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, one_line
from mimoflow_desktop.runtime import RunView, StartRun
from mimoflow_desktop.runtime.setup import command_rules, source_rules
from mimoflow_desktop.runtime.workflows import LaunchInfo, Meta
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.formatting import agent_count, joined, run_look, saving, spending
from mimoflow_desktop.ui.forms.editors import PathEditor
from mimoflow_desktop.ui.forms.fields import FIELD_GAP
from mimoflow_desktop.ui.forms.form import SchemaForm
from mimoflow_desktop.ui.forms.inputs import CheckRow, send_keys
from mimoflow_desktop.ui.forms.layout import scrolled
from mimoflow_desktop.ui.gallery.cards import LONGEST_DESCRIPTION
from mimoflow_desktop.ui.gallery.example import ExampleButton
from mimoflow_desktop.ui.gallery.grants import Grants
from mimoflow_desktop.ui.gallery.more_choices import MoreChoices
from mimoflow_desktop.ui.gallery.phases import Phases
from mimoflow_desktop.ui.gallery.saved_values import CHECK, CheckField, SavedValues, worth_keeping
from mimoflow_desktop.ui.gallery.spending import ModelAndCap
from mimoflow_desktop.ui.gallery.worktree_start import WorktreeStart
from mimoflow_desktop.ui.language import shown_meta
from mimoflow_desktop.ui.routes import ToEditor, ToRun
from mimoflow_desktop.ui.schedules.dialog import add_schedule
from mimoflow_desktop.ui.settings.model_test import show_model_test
from mimoflow_desktop.ui.sidebar.buttons import open_folder
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, Part, button, column, row, rule, tip
from mimoflow_desktop.ui.widgets.menus import action

RUNS_SEARCHED = 300


class LaunchForm(QWidget):
    def __init__(
        self, app: AppContext, info: LaunchInfo, args: Json, set_up_model: Callable[[], None]
    ) -> None:
        super().__init__()
        self.app, self.script, self.workspace = app, info.script, app.workspace
        script, meta = self.script, self.script.meta
        self.lacks_project = not app.project and meta.raw.get("project") is not False
        self._starting: asyncio.Task[None] | None = None
        self._needs_form = False  # the start under way has not read all of it yet
        self._retired = False
        self._remembered = SavedValues(app.memory, self.workspace, script.path or meta.name)
        earlier = self._remembered.values
        self._check = CheckField(info.schema, info.check, SavedValues(app.memory, self.workspace, CHECK))
        args = self._check.added_to(earlier.get("args", UNSET) if args is UNSET else args)
        declared = meta.args is not None  # else nobody knows which fields are required
        self.form = SchemaForm(info.schema, args, offers_json=True, loose=not declared, folds=declared)
        self.example = ExampleButton(self.form, has_project=bool(app.project))
        paths = self.form.findChildren(PathEditor)
        for editor in paths:
            editor.base = app.project
        if first_file := next((editor for editor in paths if editor.files), None):
            first_file.take_drops_on(self)
        self.spending = ModelAndCap(app, script, earlier, set_up_model)
        self.more = MoreChoices(app, script, earlier)
        why = tr("Only the agents whose files, tool results or instructions have changed are paid for.")
        self.reuse, self._run_to_reuse = CheckRow(tr("Reuse earlier answers that still hold"), why), LAST_RUN
        self.reuse.hide()  # until there is an earlier run
        self.grants = Grants(info, earlier.get("ticks", {}))
        self.worktrees: WorktreeStart | None = None
        if info.isolates and app.project:
            self.worktrees = WorktreeStart(self.workspace, SavedValues(app.memory, self.workspace))
        self.refusal, self.last_time = Note(tone="bad", kind="body"), Note()
        self.brief = Note()
        self._more = button(tr("Show"), lambda: self.area.ensureWidgetVisible(self.grants), "link")
        self._test = button(tr("Test…"), self._test_model, "link")
        self.dry_run = button(tr("Dry run"), lambda: self._start(dry=True))
        self.dry_run.setToolTip(
            tip(tr("Runs the script with stand-in answers. Nothing is spent or changed."))
        )
        self.schedule = button(tr("Schedule…"), lambda: self._start(later=True))
        self.run = button(tr("Run"), self._start, "primary")
        self._set_up = button(tr("Set up a model…"), set_up_model, "primary")
        self._open = button(tr("Open a folder…"), lambda: app.start(open_folder(app, self)), "primary")
        self._lay_out(shown_meta(meta, info.scope))
        action(self, tr("Run"), self._press_primary, "Ctrl+Return", "Ctrl+Enter")
        self.run.setToolTip(send_keys())
        self.spending.changed.connect(self._show_buttons)
        self.form.changed.connect(self._show_commands)
        for part in (self.spending, self.grants, self.more):
            part.changed.connect(self._show_brief)
        self.reuse.box.toggled.connect(self._show_brief)
        self.area.verticalScrollBar().rangeChanged.connect(self._show_brief)
        if self.worktrees:
            self.worktrees.changed.connect(self._show_brief)
        self._show_commands()
        self.refresh()

    def _head(self, meta: Meta) -> QLayout:
        title = row(Label(meta.title, "title"), STRETCH, self.example, gap=16)
        if path := self.script.path:
            title.addWidget(button(tr("View script"), lambda: self.app.go(ToEditor(Path(path))), "link"))
        head = column(title, Note(one_line(meta.description, LONGEST_DESCRIPTION), kind="body"), gap=6)
        if meta.phases:
            head.addWidget(Phases([phase.title for phase in meta.phases]))
        if self.lacks_project:
            head.addWidget(Note(tr("This workflow works on a project, and none is open."), "warn"))
        elif not self.app.project:
            where = tr("No project is open, so it works in {folder}.", folder=self.workspace)
            head.addWidget(Note(where))
        return head

    def _lay_out(self, meta: Meta) -> None:
        worktrees = [self.worktrees] if self.worktrees else []
        choices = self.spending, self.reuse, self.more, *worktrees, self.grants
        parts: list[Part] = [self._head(meta), self.form, *choices]
        self.area = scrolled(column(*parts, STRETCH, gap=FIELD_GAP, margins=(MARGIN, 8, MARGIN, 16)))
        buttons = row(STRETCH, self.schedule, self.dry_run, self.run, self._set_up, self._open)
        brief = row(self.brief, self._test, self._more, grow=self.brief)
        foot = column(self.refusal, self.last_time, brief, buttons, margins=(MARGIN, 12, MARGIN, 14))
        self.setLayout(column(self.area, rule(), foot, gap=0, grow=self.area))

    def refresh(self) -> None:
        """Takes up what may have changed outside the form: settings, runs and the state of git."""
        self.spending.refresh()
        self.app.start(self._refresh(), replacing=self)

    def reuse_answers_of(self, view: RunView) -> None:
        """Takes that run's models and effort too, since its answers hold for no others."""
        self._run_to_reuse = view.id
        self.spending.pick(view.options.model)
        self.more.take(view.options)
        self.reuse.show()
        self.reuse.box.setChecked(True)

    def set_startable(self, startable: bool) -> None:
        self.run.setEnabled(startable)
        self.schedule.setEnabled(startable)
        self.dry_run.setEnabled(startable)

    def retire(self) -> None:
        """Saves its values and ends its tasks, before it is deleted. A run being started goes on."""
        self.remember()
        self._retired = True
        self.app.cancel(self)
        self.app.cancel(self.spending)
        self.app.cancel(self.more)
        if self._starting and self._needs_form:
            self._starting.cancel()

    def focus_first(self) -> None:
        fields = (field.control for field in self.form.fields.walk() if field.editor)
        next((control for control in fields if control.isVisible()), self.spending.menu).setFocus()

    def remember(self) -> None:
        values = self.spending.choices() | self.more.choices() | {"ticks": self.grants.changes()}
        if (args := self.form.draft()) is not UNSET:
            values["args"] = worth_keeping(self._check.taken_from(args), self.form.schema)
        self._remembered.keep(values)
        if self.worktrees:
            self.worktrees.remember()

    async def _refresh(self) -> None:
        try:
            self.grants.show_remembered(self.app.service.settings.project(self.workspace).allow)
        except Refused as error:
            self.refusal.say(str(error))
        if self.worktrees:
            await self.worktrees.refresh()
        runs = await self.app.service.history.runs(self.workspace, limit=RUNS_SEARCHED)
        ended = [run for run in runs if run.name == self.script.meta.name and run.status != "running"]
        self.reuse.setVisible(self.reuse.box.isChecked() or any(run.succeeded for run in ended))
        if last := next(iter(ended), None):
            ending = "" if last.status == "completed" and not last.problems else run_look(last).name
            figures = joined(ending, agent_count(last.agents), spending(last.usage), saving(last.saved))
            self.last_time.say(tr("Last time: {figures}", figures=figures))

    def _show_commands(self) -> None:
        self.grants.show_typed(self.form.commands(), self.form.chosen_paths())
        self._show_brief()

    def _show_brief(self) -> None:
        """Sums up what Run agrees to, above the buttons, if the form is too long for the window."""
        reuse = tr("Reuse earlier answers") if self.reuse.box.isChecked() else ""
        trees = self.worktrees.in_brief() if self.worktrees else ()
        terms = joined(reuse, *self.more.in_brief(), *self.grants.in_brief(), *trees)
        text = f"{self.spending.in_brief()}\n{one_line(terms, 240)}".strip()
        self.brief.say(text if self.area.verticalScrollBar().maximum() else "")
        self._more.setVisible(bool(self.brief.text()))
        self._test.setVisible(bool(self.brief.text() and self.spending.menu.name))

    def _test_model(self) -> None:
        self.app.start(show_model_test(self.app, self, self.spending.menu.name))

    def _show_buttons(self) -> None:
        has_model = bool(self.spending.menu.name)
        self._open.setVisible(self.lacks_project)
        self._set_up.setVisible(not self.lacks_project and not has_model)
        self.run.setVisible(not self.lacks_project and has_model)
        self.schedule.setVisible(not self.lacks_project and has_model)
        self.dry_run.setVisible(not self.lacks_project)

    def _press_primary(self) -> None:
        next(each for each in (self._open, self._set_up, self.run) if not each.isHidden()).click()

    def _start(self, dry: bool = False, later: bool = False) -> None:
        if not self._starting or self._starting.done():
            self._needs_form = True
            self._starting = self.app.start(self._launch(dry, later))

    async def _launch(self, dry: bool, later: bool) -> None:
        """Starts a run as the form stands, or with `later` offers to save that as a schedule."""
        self.refusal.say("")
        self.remember()
        try:
            args, commands, paths = self.form.value(), self.form.commands(), self.form.chosen_paths()
            model, limits = (self.spending.menu.name, {}) if dry else await self.spending.settled()
            reuse = self._run_to_reuse if self.reuse.box.isChecked() else ""
            options = await self.more.added_to(RunOptions(model, reuse=reuse, limits=limits))
        except Refused:
            if wrong := self.area.focusWidget():
                self.area.ensureWidgetVisible(wrong, 0, 60)
            return
        self._needs_form = False
        allow, trees, window = self.grants.rules(), self.worktrees, self.window()
        from_uncommitted, setup = (trees.from_uncommitted, trees.setup) if trees else (False, "")
        try:
            if commands:
                allow += await asyncio.to_thread(command_rules, commands)
            allow += await asyncio.to_thread(source_rules, self.workspace, paths)
            await self.app.make_workspace()
            options = replace(options, allow=allow, from_uncommitted=from_uncommitted, setup=setup)
            if later:
                await add_schedule(self.app, window, StartRun(self.script, self.workspace, args, options))
                return
            view = await self.app.service.start(self.script, self.workspace, args, options, dry)
        except Refused as error:
            if self._retired:
                raise
            self.refusal.say(one_line(str(error), 600))
        else:
            if not (dry or self._retired):  # reuse is asked for anew each time
                self._run_to_reuse = LAST_RUN
                self.reuse.box.setChecked(False)
            self.app.go(ToRun(view.id))
