from datetime import timedelta

import pytest
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication

from mimoflow_desktop.runtime.schedules import local_now
from mimoflow_desktop.ui.schedules.timer import ScheduleTimer
from mimoflow_desktop.ui.tray import Tray
from support.forms import choose_workflow, control, enter, rows
from support.scripts import MODEL


@pytest.fixture
def save(launch, project, model):
    """Opens the window, and gets as far as the dialog that saves a workflow as a schedule."""

    def begin(body, meta=""):
        project.workflow(body, meta=f"model: '{MODEL}', {meta}")
        user = launch(project.path)
        choose_workflow(user, "test")
        user.until(control(user, "Stop at").isEnabled)
        enter(user, "Stop at", "70000")
        user.click("Schedule…")
        user.sees("Next: ")
        return user

    return begin


class Days:
    """The window's timer, on a clock that is some days ahead."""

    def __init__(self, user):
        self.ahead, self.failures = 0, []
        self.timer = ScheduleTimer(user.app, lambda: local_now() + timedelta(self.ahead))
        self.timer.failed.connect(self.failures.append)

    def go_by(self, days):
        self.ahead += days
        self.timer.look()


def listed(user, text):
    return user.until(lambda: [row for row in rows(user.window.sidebar.schedules.list) if text in row])


def open_first(user):
    user.window.sidebar.schedules.take_keys()
    user.press("Return")


def test_a_form_is_saved_with_its_permissions_and_cap_and_fires(save, project):
    user = save("return agent(P('a', W('b.txt', 'new'), {}))", "permissions: [{permission: 'edit'}]")
    control(user, "Repeat")
    user.press("Down")
    enter(user, "At", "25:00", finish=True)
    user.sees("is not a time of day")
    control(user, "Reuse the last run's answers").click()
    enter(user, "At", "6:15 pm", finish=True)
    assert "No run yet" in listed(user, "Every weekday at 18:15")[0]
    Days(user).go_by(5)
    listed(user, "Completed")
    open_first(user)
    user.click("Open the last run")
    run = user.wait(user.app.service.history.view(user.until(lambda: getattr(user.app.route, "run_id", ""))))
    assert (run.options.limits, run.options.reuse) == ({"spend_tokens": 70000}, "last")
    assert project.read("b.txt") == "new"


def test_a_last_run_that_left_a_failing_check_is_not_shown_as_completed(save):
    made = "(await agent(P('a', W('x', '1'), {}), {isolation: 'worktree', schema: N}))._worktree"
    user = save(f"await sh('false', {{cwd: {made}, check: true}})", "permissions: [{permission: 'bash'}]")
    user.click("Save")
    listed(user, "No run yet")
    Days(user).go_by(1)
    assert listed(user, "Check fails")


def test_one_that_keeps_failing_stops_and_says_so(save):
    user = save("throw new Error('no luck')")
    user.click("Save")
    listed(user, "No run yet")
    days, view = Days(user), user.window.sidebar.schedules.list
    for failures in (1, 2, 3):
        days.go_by(2)
        user.until(lambda failures=failures: view.rows[0].schedule.failures == failures)
    assert "Failed 3 times in a row" in listed(user, "Stopped")[0]
    assert "no luck" in user.until(lambda: days.failures)[0]
    days.ahead = 0
    open_first(user)
    user.sees("no luck")
    user.click("Turn on")
    listed(user, "09:00 · Failed ·")


def test_it_can_be_changed_turned_off_run_now_and_removed(save):
    user = save("return 1")
    user.click("Save")
    listed(user, "Every day at 09:00")
    open_first(user)
    control(user, "Repeat")
    user.press("End")
    enter(user, "Minute, hour, day, month, weekday", "*/20 8 * * *", finish=True)
    listed(user, "*/20 8 * * *")
    for press, then in (("Turn off", "Off"), ("Run now", "Off · Completed")):
        open_first(user)
        user.click(press)
        listed(user, then)
    open_first(user)
    user.click("Remove…")
    user.click("Remove")
    user.until(user.window.sidebar.schedules.isHidden)


class CloseButton(QCloseEvent):
    """What the window gets when the button in its title bar is pressed."""

    def spontaneous(self):
        return True


def test_with_a_schedule_on_closing_leaves_the_app_in_the_tray(save, monkeypatch):
    monkeypatch.setattr(Tray, "isSystemTrayAvailable", lambda _: True)
    user, quits = save("return 1"), []
    tray = Tray(user.window)
    user.window.closed.connect(lambda: quits.append(True))
    user.click("Save")
    user.until(tray.isVisible)
    QApplication.sendEvent(user.window, CloseButton())
    assert user.window.isHidden()
    tray.activated.emit(Tray.ActivationReason.Trigger)
    assert user.window.isVisible() and not quits
    user.press("Ctrl+Q")
    user.until(lambda: quits)
