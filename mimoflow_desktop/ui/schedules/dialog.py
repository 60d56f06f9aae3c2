"""The dialog that saves a launch as a schedule, and the one that shows and changes a saved schedule."""

from functools import partial
from pathlib import Path

from msgspec import UNSET
from msgspec.structs import replace
from PySide6.QtWidgets import QDialog, QWidget

from mimoflow_desktop.core.errors import without_file
from mimoflow_desktop.core.events import LAST_RUN, RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import is_built_in
from mimoflow_desktop.core.values import Json, as_text, one_line
from mimoflow_desktop.runtime import StartRun
from mimoflow_desktop.runtime.schedules import Scheduler, ScheduleStatus, in_words, local_now
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.forms.inputs import CheckRow
from mimoflow_desktop.ui.language import shown_meta
from mimoflow_desktop.ui.routes import ToRun
from mimoflow_desktop.ui.schedules.timetable_field import TimetableField
from mimoflow_desktop.ui.schedules.wording import outcome_look, terms
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, Part, button, column, frame, row
from mimoflow_desktop.ui.widgets.dialogs import confirm, new_dialog, shown

WIDTH = 540
SAVE, REMOVE, SWITCH, RUN_NOW, OPEN_RUN = range(1, 6)  # a dialog's result codes


class ScheduleForm:
    """What both dialogs hold: the timetable, the tick for reuse, and the terms of each run."""

    def __init__(self, parent: QWidget, title: str, options: RunOptions, timetable: TimetableField) -> None:
        self.dialog, self._options = new_dialog(parent, title, WIDTH), options
        self.timetable = timetable
        self.reuse = CheckRow(
            tr("Reuse the last run's answers"), tr("Agents whose inputs have not changed cost nothing.")
        )
        self.reuse.box.setChecked(bool(options.reuse))

    @property
    def options(self) -> RunOptions:
        return replace(self._options, reuse=LAST_RUN if self.reuse.box.isChecked() else "")

    async def ask(self, workspace: Path, args: Json, notice: list[Part], actions: list[Part]) -> int:
        """Shows the dialog, and gives its result code."""
        lines = [tr("Project: {folder}", folder=workspace), *terms(self._options)]
        if args not in (UNSET, {}):
            lines.insert(1, tr("Arguments: {args}", args=as_text(args)))
        card = frame(
            column(*(Note(one_line(line, 400), "text") for line in lines), gap=4, margins=12), "card"
        )
        rules = tr(
            "It fires while MiMoFlow is open or in the tray. A time that was missed fires once, "
            "and a time is skipped while its last run is running or paused."
        )
        save = button(tr("Save"), self._save, "primary")
        buttons = row(*actions, STRETCH, button(tr("Cancel"), self.dialog.reject), save)
        heading = Label(self.dialog.windowTitle(), "heading", wrap=True)
        parts = [heading, *notice, self.timetable, self.reuse, card, Note(rules), STRETCH, buttons]
        self.dialog.setLayout(column(*parts, gap=12, margins=MARGIN))
        save.setDefault(True)
        self.timetable.setFocus()
        return await shown(self.dialog)

    def _save(self) -> None:
        if self.timetable.cron():
            self.dialog.done(SAVE)


async def add_schedule(app: AppContext, parent: QWidget, launch: StartRun) -> None:
    script = launch.script
    name = shown_meta(script.meta, "built-in" if is_built_in(script.path) else "user").title
    form = ScheduleForm(parent, tr("Schedule “{name}”", name=name), launch.options, TimetableField())
    if await form.ask(launch.workspace, launch.args, [], []) and (cron := form.timetable.cron()):
        await Scheduler(app.service).add(replace(launch, options=form.options), cron, local_now())
        app.told.emit(joined(tr("“{name}” is scheduled", name=name), in_words(cron)), False)


async def open_schedule(app: AppContext, parent: QWidget, status: ScheduleStatus) -> None:
    schedule, scheduler = status.schedule, Scheduler(app.service)
    title = tr("Schedule of “{name}”", name=schedule.shown_title)
    timetable = TimetableField(schedule.cron, will_fire=bool(status.next_time) and not status.is_held)
    form = ScheduleForm(parent, title, schedule.options, timetable)
    done = form.dialog.done
    actions: list[Part] = [
        button(tr("Remove…"), partial(done, REMOVE)),
        button(tr("Turn off") if status.next_time else tr("Turn on"), partial(done, SWITCH)),
        button(tr("Run now"), partial(done, RUN_NOW)),
    ]
    choice = await form.ask(Path(schedule.workspace), schedule.args, _last_time(form.dialog, status), actions)
    if choice in (SAVE, SWITCH, RUN_NOW) and (cron := timetable.cron()):
        await scheduler.change(schedule.id, cron, form.options, local_now())
    if choice == SWITCH:
        await scheduler.set_enabled(schedule.id, not status.next_time, local_now())
    elif choice == OPEN_RUN:
        app.go(ToRun(schedule.last_run))
    elif choice == RUN_NOW:
        firing = await scheduler.fire(schedule.id, local_now())
        if firing.outcome == "started":
            app.go(ToRun(firing.schedule.last_run))
        else:
            app.told.emit(firing.text, True)
    elif choice == REMOVE:
        title = tr("Remove the schedule of “{name}”?", name=schedule.shown_title)
        if await confirm(parent, title, tr("Its runs stay."), tr("Remove"), danger=True):
            await scheduler.remove(schedule.id, local_now())


def _last_time(dialog: QDialog, status: ScheduleStatus) -> list[Part]:
    """How its last time went and why, and whether it will fire again."""
    look, run = outcome_look(status), status.last_run
    why = one_line(without_file(run.error or "") if run else status.schedule.refusal, 400)
    outcome = Label(joined(look.name, why), tone=look.tone, wrap=True)
    link = [button(tr("Open the last run"), partial(dialog.done, OPEN_RUN), "link")] if run else []
    idle = "" if status.next_time else tr("It will not fire until you turn it on.")
    if status.is_held:
        idle = tr("It will not fire until you resume or stop that run.")
    return [row(outcome, *link, grow=outcome), Note(idle, "text", "body")]
