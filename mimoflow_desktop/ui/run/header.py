"""The run's name, state and figures, and the actions on the whole of it."""

import time
from collections.abc import Callable

from PySide6.QtGui import QResizeEvent

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.runtime import Aftermath, RunView
from mimoflow_desktop.ui.formatting import day_and_time, duration, joined, run_look, saving, spending
from mimoflow_desktop.ui.routes import ToEditor, ToRun
from mimoflow_desktop.ui.run.steering.control import RunController
from mimoflow_desktop.ui.sidebar.actions import run_again
from mimoflow_desktop.ui.widgets.basics import button, chip, restyle, tip
from mimoflow_desktop.ui.widgets.header import Header

ROOM_FOR_EDIT = 900


def has_result(view: RunView) -> bool:
    if not view.ended or view.status != "completed":
        return False
    return bool(view.files) or view.ended.result is not None


class RunHeader(Header):
    def __init__(self, control: RunController, show_result: Callable[[], None]) -> None:
        super().__init__()
        self._control, app = control, control.app
        self._aftermath = Aftermath()
        self.status = chip()
        self.chips.addWidget(self.status)
        if control.view.started.dry:
            self.chips.addWidget(chip(tr("Dry run"), "warn"))
        self._result = button(tr("See the result"), show_result, "primary")
        self._limits = button(tr("Limits…"), lambda: app.start(control.change_options()))
        self._pause = button(tr("Pause"), lambda: app.start(control.pause()))
        self._stop = button(tr("Stop"), lambda: app.start(control.cancel()))
        self._edit = button(tr("Edit script"), lambda: app.go(ToEditor(run_id=control.view.id)))
        again = tr("Run it for real") if control.view.started.dry else tr("Run again")
        self._again = button(again, lambda: app.start(run_again(app, self, control.view.summary())))
        self._reuse = button(
            tr("Run what changed"),
            lambda: app.start(run_again(app, self, control.view.summary(), reusing=True)),
        )
        self._reuse.setToolTip(tip(tr("Runs it again, and reuses this run's answers where they still hold.")))
        if parent := control.view.options.parent:
            self.buttons.addWidget(button(tr("Back to its run"), lambda: app.go(ToRun(parent, thread=True))))
        for each in self._result, self._limits, self._pause, self._edit, self._again, self._reuse, self._stop:
            self.buttons.addWidget(each)

    def refresh(self, result_shown: bool, aftermath: Aftermath) -> None:
        self._aftermath = aftermath
        control, view = self._control, self._control.view
        run, live, dry = view.summary(), not view.ended, view.started.dry
        look = run_look(run, aftermath)
        self.title.setText(run.shown_title)
        self.status.say(look.name, "muted" if dry and look.tone == "good" else look.tone)
        self._write_subtitle()
        self._result.setVisible(has_result(view) and not result_shown and not control.resumable)
        restyle(self._result, look="plain" if aftermath.waiting else "primary")  # Review comes first
        self._limits.setVisible(live and control.steerable)
        self._pause.setVisible(live and not dry)
        self._pause.setEnabled(not view.pausing)
        self._stop.setVisible(view.status in ("running", "paused", "interrupted"))
        self._offer_repeats()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._offer_repeats()

    def _offer_repeats(self) -> None:
        """Shows the buttons that repeat a run. If room is short, editing is left to the Script tab."""
        view = self._control.view
        repeatable = bool(view.ended) and not (view.options.follows or view.options.parent)
        has_answers = view.status == "completed" and view.root.counts["completed"] > 0
        reusable = repeatable and has_answers and not view.started.dry
        crowded = reusable and self.width() < ROOM_FOR_EDIT
        self._edit.setVisible(repeatable and not crowded)
        self._again.setVisible(repeatable)
        self._reuse.setVisible(reusable)

    def _write_subtitle(self) -> None:
        view = self._control.view
        run, saved = view.summary(), saving(view.saved)
        parts = [run.workflow_title if run.workflow_title != run.shown_title else ""]
        if view.started.dry:
            parts.append(tr("placeholder answers, no model calls"))
        else:
            parts += [duration(view.seconds(time.time())), spending(self._aftermath.total_usage(run))]
            if count := len(self._aftermath.follow_ups):
                parts.append(plural(count, tr("with 1 follow-up"), tr("with {n} follow-ups")))
            parts.append(saved)
            if view.ended:
                parts.append(day_and_time(run.updated))
        if not view.ended and not view.owned:
            parts.append(tr("running in another process"))
        if view.pausing:
            parts.append(tr("calls in flight finish first"))
        self.subtitle.setText(joined(*parts))
        self.title.setToolTip(tip(run.subject))
