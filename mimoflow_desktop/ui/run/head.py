"""The run's name, state and figures, and the actions on the whole of it."""

import time
from collections.abc import Callable

from PySide6.QtCore import Qt

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.routes import ToEditor
from mimoflow_desktop.ui.run.steering.control import Control
from mimoflow_desktop.ui.sidebar.actions import run_again
from mimoflow_desktop.ui.widgets.basics import button, chip, restyle, tip
from mimoflow_desktop.ui.widgets.header import Header
from mimoflow_desktop.ui.words import Look, clock, day, duration, joined, run_look, run_title, spending

LONGEST_SUBJECT = 0.45  # of the width, so that the figures after it are never cut off


class RunHead(Header):
    def __init__(self, control: Control, show_result: Callable[[], None]) -> None:
        super().__init__()
        self._control, desk = control, control.desk
        self.status = chip()
        self.chips.addWidget(self.status)
        if control.view.started.dry:
            self.chips.addWidget(chip(tr("Dry run"), "warn"))
        self._result = button(tr("See the result"), show_result, "primary")
        self._limits = button(tr("Limits…"), lambda: desk.start(control.change_options()))
        self._pause = button(tr("Pause"), lambda: desk.start(control.pause()))
        self._cancel = button(tr("Cancel"), lambda: desk.start(control.cancel()))
        self._edit = button(tr("Edit script"), lambda: desk.go(ToEditor(run_id=control.view.id)))
        self._again = button(
            tr("Run again"), lambda: desk.start(run_again(desk, self, control.view.summary()))
        )
        for each in (self._result, self._limits, self._pause, self._edit, self._again, self._cancel):
            self.buttons.addWidget(each)

    def refresh(self, result_shown: bool) -> None:
        control, view = self._control, self._control.view
        run, live, dry = view.summary(), not view.ended, view.started.dry
        look = Look("pause", "warn", tr("Pausing…")) if view.pausing else run_look(run)
        self.title.setText(run_title(run))
        self.status.setText(look.name)
        restyle(self.status, tone="muted" if dry and look.tone == "good" else look.tone)
        subject = self.subtitle.fontMetrics().elidedText(
            run.subject, Qt.TextElideMode.ElideRight, int(self.width() * LONGEST_SUBJECT)
        )
        when = f"{day(run.updated)} {clock(run.updated)}" if view.ended else ""
        figures = joined(duration(view.seconds(time.time())), spending(view.usage), when)
        away = tr("running in another process") if live and not view.owned else ""
        pausing = tr("calls in flight finish first") if view.pausing else ""
        self.subtitle.setText(
            joined(subject, tr("placeholder answers, no model calls") if dry else figures, away, pausing)
        )
        self.subtitle.setToolTip(tip(run.subject))
        self._result.setVisible(view.status == "completed" and not result_shown and not control.resumable)
        self._limits.setVisible(live and control.steerable)
        self._pause.setVisible(live and not dry)
        self._pause.setEnabled(not view.pausing)
        self._cancel.setVisible(view.status in ("running", "paused", "interrupted"))
        self._edit.setVisible(not live)
        self._again.setVisible(not live)
        self._again.setText(tr("Run it for real") if dry else tr("Run again"))
