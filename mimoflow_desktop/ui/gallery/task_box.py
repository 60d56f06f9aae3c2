"""The box at the top of the start screen, which runs the built-in `task` or has a workflow written."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.language import plural, sentences, tr
from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.threads import cancellable
from mimoflow_desktop.core.values import Json, one_line
from mimoflow_desktop.runtime.setup import command_rules, project_files, project_state
from mimoflow_desktop.runtime.workflows import LaunchInfo, launch_info, load_script
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.formatting import compact, money
from mimoflow_desktop.ui.forms.inputs import ComboBox, send_keys
from mimoflow_desktop.ui.forms.model_menu import ModelMenu
from mimoflow_desktop.ui.forms.parsing import read_dollars, read_tokens
from mimoflow_desktop.ui.gallery.attached_files import AttachedFiles
from mimoflow_desktop.ui.gallery.launcher import Launcher
from mimoflow_desktop.ui.gallery.saved_values import SavedValues, saved_commands
from mimoflow_desktop.ui.gallery.task_edit import TaskEdit
from mimoflow_desktop.ui.routes import ToEditor, ToGallery, ToRun
from mimoflow_desktop.ui.widgets.basics import (
    STRETCH,
    Label,
    Note,
    button,
    column,
    frame,
    restyle,
    row,
    stack_if,
    tip,
)
from mimoflow_desktop.ui.widgets.dialogs import pick_file
from mimoflow_desktop.ui.widgets.header import help_button

MOST_ATTEMPTS = 4  # the workflow's own form allows more
WIDEST_MENU = 320
NARROW = 780  # below this width, the buttons go under the choices


def task_path() -> Path:
    return resource("workflows", "task.js")


class TaskBox(QWidget):
    """The task box. Its check, cap, setup command and permissions are those of the workflow's own form."""

    def __init__(self, app: AppContext, launcher: Launcher) -> None:
        super().__init__()
        self._app, self._launcher = app, launcher
        self._task: LaunchInfo | None = None  # the workflow, once it is known that it can run here
        self._default_model = ""
        self._starting = False
        self.title, self.edit, self.files = Label("", "title"), TaskEdit(), AttachedFiles()
        self.edit.setPlaceholderText(tr("Describe a change. Type @ for a file, or paste an image."))
        self.attempts = ComboBox(
            (plural(n, tr("1 attempt"), tr("{n} attempts")), n) for n in range(1, MOST_ATTEMPTS + 1)
        )
        self.attempts.setAccessibleName(tr("Number of attempts"))
        self.attempts.setSizeAdjustPolicy(ComboBox.SizeAdjustPolicy.AdjustToContents)
        self.models = [ModelMenu(app, tr("No model"))]
        self.models += [
            ModelMenu(app, tr("Attempt {n}: same model", n=n)) for n in range(2, MOST_ATTEMPTS + 1)
        ]
        for number, menu in enumerate(self.models, 1):
            menu.setAccessibleName(tr("Model of attempt {n}", n=number))
        self.uncommitted = QCheckBox(tr("Start from my uncommitted changes"))
        self.uncommitted.hide()
        self.terms, self.refusal = Note(tr("Loading…")), Note(tone="bad", kind="body")
        self._options = button(tr("Options…"), self._open_form, "link")
        self._write = button(tr("Write a workflow for it"), self._write_workflow)
        self._run = button(tr("Run task"), self._start, "primary")
        self._run.setToolTip(send_keys())
        self._set_up = button(tr("Set up a model…"), launcher.set_up_model, "primary")
        self._lay_out()
        self.edit.submitted.connect(self._start)
        self.edit.textChanged.connect(self._show)
        self.edit.files_given.connect(lambda paths: self._act(self.files.add(paths)))
        self.edit.image_given.connect(lambda image: self._act(self.files.add_image(image)))
        self.edit.mention_begun.connect(app.coalesced(self._offer_files))
        self.attempts.currentIndexChanged.connect(self._show)
        self.edit.focused.connect(lambda has_keys: restyle(self._card, edge="accent" if has_keys else ""))
        self.models[0].chosen.connect(self.refresh)
        app.project_changed.connect(self._forget_project)
        app.settings_changed.connect(self._follow_default_model)
        app.settings_changed.connect(self._show)
        self._follow_default_model()
        self._show()

    def _lay_out(self) -> None:
        attach = button(tr("Attach"), lambda: self._act(self._pick_file()))
        for menu in self.models:
            menu.setMaximumWidth(WIDEST_MENU)
        first = row(attach, self.models[0], self.attempts, STRETCH)
        first.setStretch(1, 10)
        choices = column(first, *self.models[1:])
        buttons = row(STRETCH, self._write, self._run, self._set_up)
        self._controls = row(choices, buttons, grow=choices)
        self._controls.setAlignment(buttons, Qt.AlignmentFlag.AlignTop)
        terms = row(self.terms, self._options, grow=self.terms)
        parts = self.edit, self.files, self._controls, self.uncommitted, terms
        self.edit.setProperty("look", "bare")
        self._card = frame(column(*parts, margins=(14, 10, 14, 12)), "card")
        self.setLayout(column(row(self.title, STRETCH, help_button(self)), self._card, self.refusal, gap=10))

    def resizeEvent(self, event: QResizeEvent) -> None:
        stack_if(self.width() < NARROW, self._controls)

    def refresh(self) -> None:
        """Takes up the open project, its check command and the state of its files."""
        self._launcher.remember()
        project = self._app.project
        asked = tr("What should be done in {project}?", project=project.name) if project else ""
        self.title.setText(asked or tr("What should be done?"))
        self._app.start(self._read_project(project), replacing=self)

    def _forget_project(self) -> None:
        """Disables Run until the next project is read, or it would use the last one's check command."""
        self._app.cancel(self)
        self._task = None
        self.terms.say(tr("Loading…"))
        self.uncommitted.setChecked(False)
        self._show()

    async def _read_project(self, project: Path | None) -> None:
        task, dirty = None, False
        terms = tr("A task needs a project that is a git repository with a commit.")
        try:
            state = await cancellable(project_state, project) if project else None
            if state and state.head:
                task, dirty = await asyncio.to_thread(self._read_workflow, project), state.dirty
                terms = self._terms(task)
                with suppress(Refused):  # Run says what is wrong with the model or the cap
                    terms = sentences(terms, _cap_in_words(await self._cap(task)))
        except Refused as error:
            terms = str(error)
        self._task = task
        self.terms.say(terms)
        self.uncommitted.setVisible(dirty)
        self._show()

    def _read_workflow(self, project: Path | None) -> LaunchInfo:
        """Reads the built-in `task`, never a project's own, whose permissions no form would show."""
        script = load_script(task_path(), self._app.service.settings.limits)
        return launch_info(script, "built-in", script.meta, project)

    def _saved(self, task: LaunchInfo) -> dict[str, Json]:
        return SavedValues(self._app.memory, self._app.workspace, task.script.path).values

    def _commands(self, task: LaunchInfo) -> tuple[str, str]:
        """The project's check and setup commands."""
        check, setup = saved_commands(self._app.memory, self._app.workspace)
        return task.check if check is None else check, setup

    def _rules(self, task: LaunchInfo) -> list[str]:
        """The permissions that the workflow's own form has ticked."""
        ticks = self._saved(task).get("ticks", {})
        return [rule for grant in task.grants if ticks.get(grant.key, grant.ticked) for rule in grant.rules]

    async def _cap(self, task: LaunchInfo) -> dict[str, float]:
        """The run's limit: in dollars, or in tokens if the model's price is unknown. Raises Refused."""
        service, typed = self._app.service, self._saved(task).get("caps", {})
        limits = service.settings.limits
        if (await service.models.open(self.models[0].name)).priced:
            return {"spend_usd": read_dollars(typed.get("spend_usd") or str(limits.spend_usd))}
        return {"spend_tokens": read_tokens(typed.get("spend_tokens") or str(limits.spend_tokens))}

    def _terms(self, task: LaunchInfo) -> str:
        check, setup = (one_line(command, 80) for command in self._commands(task))
        free = tr("Commands run in the sandbox.") if task.confined else tr("Commands run unasked.")
        terms = [
            tr("Checked with “{command}”.", command=check) if check else tr("Nothing will be tested."),
            tr("Set up with “{command}”.", command=setup) if setup else "",
            free if "bash" in self._rules(task) else tr("It asks before other commands."),
        ]
        return sentences(*terms)

    def _follow_default_model(self) -> None:
        """Shows the default model, unless the user has picked another."""
        if self.models[0].name in ("", self._default_model):
            self.models[0].set_name(self._app.default_model)
        self._default_model = model = self._app.default_model
        self._write.setToolTip(tip(tr("{model} writes a script for it.", model=model) if model else ""))

    def _show(self) -> None:
        ready = bool(self.edit.text()) and not self._starting
        self._write.setEnabled(ready)
        self._run.setEnabled(ready and bool(self._task))
        self._run.setVisible(bool(self.models[0].name))
        self._set_up.setVisible(not self.models[0].name)
        self._options.setEnabled(bool(self._task))
        for at, menu in enumerate(self.models[1:], 1):
            menu.setVisible(at < self.attempts.currentData())

    def _act(self, work: Awaitable[None]) -> None:
        """Starts an action, whose refusal is shown in the box."""

        async def run() -> None:
            self.refusal.say("")
            try:
                await work
            except Refused as error:
                self.refusal.say(one_line(str(error), 600))

        self._app.start(run())

    async def _offer_files(self) -> None:
        paths: list[str] = []
        with suppress(Refused):  # outside a repository, a mention is typed in full
            paths = await cancellable(project_files, self._app.project) if self._app.project else []
        self.edit.offer(paths)

    async def _pick_file(self) -> None:
        if path := await pick_file(self, tr("Attach a file"), self._app.project or Path.home(), ""):
            await self.files.add([path])

    def _chosen_models(self) -> list[str]:
        """The model of each attempt."""
        menus = self.models[: self.attempts.currentData()]
        for menu in menus:
            menu.settle()
        return [menu.name or menus[0].name for menu in menus]

    def _args(self) -> dict[str, Json]:
        models = self._chosen_models()
        args: dict[str, Json] = {"task": self.edit.text(), "attempts": len(models)}
        if set(models) != {self._default_model}:
            args["models"] = models
        if self.files.paths:
            args["files"] = [str(path) for path in self.files.paths]
        return args

    def _open_form(self) -> None:
        if self._task:
            self._app.go(ToGallery(self._task.script, self._args()))

    def _write_workflow(self) -> None:
        if not self._app.default_model:
            self._launcher.set_up_model()
        elif job := self.edit.text():
            self.edit.clear()  # or a second click would pay for it again
            self._app.go(ToEditor(job=job))

    def _start(self) -> None:
        self._launcher.remember()
        if not self._chosen_models()[0]:
            self._launcher.set_up_model()
        elif self._task and self._run.isEnabled():
            self._starting = True
            self._show()
            self._act(self._launch(self._task))

    async def _launch(self, task: LaunchInfo) -> None:
        app, args, models = self._app, self._args(), self._chosen_models()
        workspace, allow, (check, setup) = app.workspace, self._rules(task), self._commands(task)
        from_uncommitted = self.uncommitted.isChecked() and not self.uncommitted.isHidden()
        try:
            for name in dict.fromkeys(models):  # a run would put another in place of a mistyped one
                await app.service.models.open(name)
            if check:
                args["verify"] = check
                allow += await asyncio.to_thread(command_rules, [check])
            cap = await self._cap(task)
            options = RunOptions(
                models[0], allow=allow, limits=cap, from_uncommitted=from_uncommitted, setup=setup
            )
            view = await app.service.start(task.script, workspace, args, options)
        finally:
            self._starting = False
            self._show()
        self.edit.clear()
        self.files.clear()
        self.attempts.setCurrentIndex(0)  # or the next task would be paid for several times, unnoticed
        app.go(ToRun(view.id))


def _cap_in_words(cap: dict[str, float]) -> str:
    if "spend_usd" in cap:
        return tr("It stops at {cap}.", cap=money(cap["spend_usd"]))
    return tr("It stops at {cap} tokens.", cap=compact(int(cap["spend_tokens"])))
