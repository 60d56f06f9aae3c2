"""The banner of a run that failed before anything was spent: why, and the way back to what must change."""

from msgspec.structs import replace
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QFrame

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import clip, without_colours
from mimoflow_desktop.runtime import RunView
from mimoflow_desktop.ui.routes import ToEditor
from mimoflow_desktop.ui.run.steering.control import RunController
from mimoflow_desktop.ui.run.steering.outlook import LONGEST_CAUSE, ORIGIN, SCRIPT_BUG
from mimoflow_desktop.ui.sidebar.actions import run_again
from mimoflow_desktop.ui.widgets.basics import (
    STRETCH,
    Label,
    OptionalButton,
    button,
    column,
    restyle,
    row,
    text_box,
)

OUTPUT_HEIGHT = 132


def false_start(view: RunView) -> str:
    """Why the run ended before any agent could begin, or "" if it did not."""
    if not view.ended or view.status not in ("failed", "completed"):
        return ""
    if view.usage.tokens or view.started.dry or view.options.follows or view.options.parent:
        return ""
    failures = [agent.failure for agent in view.agents.values()]
    if not failures:
        return view.ended.error or ""
    rejections = [failure.detail for failure in failures if failure and failure.reason == "spawn-reject"]
    return rejections[0] if len(rejections) == len(failures) else ""


class FalseStartBanner(QFrame):
    def __init__(self, control: RunController) -> None:
        super().__init__()
        self._control, self._why = control, ""
        self.cause, self.output = Label(wrap=True), text_box(tr("Details"))
        self.mend = OptionalButton("primary")
        self.output.setFixedHeight(OUTPUT_HEIGHT)
        self._retry = button(tr("Try again as it is"), self._try_again)
        title = Label(tr("The run could not start. Nothing was spent."), "strong", wrap=True)
        buttons = row(self.mend.button, self._retry, STRETCH)
        self.setLayout(column(title, self.cause, self.output, buttons, margins=(16, 12, 16, 12)))
        restyle(self, surface="card", edge="bad")
        self.hide()

    def refresh(self) -> None:
        control = self._control
        why = "" if control.plan.script else false_start(control.view)
        if why != self._why:
            self._why = why
            self._explain(why)
        self._retry.setVisible(bool(control.preview and not control.preview.error) or not control.resumable)
        self.setVisible(bool(why))

    def _try_again(self) -> None:
        control = self._control
        control.app.start(control.resume(replace(control.plan, retry_failed=True)))

    def _explain(self, why: str) -> None:
        app, view = self._control.app, self._control.view
        cause, _, output = ORIGIN.sub("", without_colours(why)).partition("\n")
        if SCRIPT_BUG.match(cause):
            cause = why.partition("\n")[0]
            self.mend.make((tr("Edit script"), lambda: app.go(ToEditor(run_id=view.id))))
        else:
            self.mend.make((tr("Back to the form"), lambda: app.start(run_again(app, self, view.summary()))))
        self.cause.say(clip(cause, LONGEST_CAUSE))
        self.output.setPlainText(output.strip())
        self.output.setVisible(bool(output.strip()))
        self.output.moveCursor(QTextCursor.MoveOperation.End)  # test runners sum up at the end
