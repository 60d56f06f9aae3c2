"""The banner of a stopped run: why it stopped, what a resume would do, and any cap to raise."""

from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import clip
from mimoflow_desktop.runtime import Preview
from mimoflow_desktop.ui.routes import ToEditor, ToSettings
from mimoflow_desktop.ui.run.progress_bars import FATE_SHADES, SegmentedBar
from mimoflow_desktop.ui.run.steering import outlook
from mimoflow_desktop.ui.run.steering.control import RunController
from mimoflow_desktop.ui.run.steering.forms import limit_names, number_in
from mimoflow_desktop.ui.sidebar.actions import run_again
from mimoflow_desktop.ui.widgets.basics import (
    STRETCH,
    Action,
    Label,
    OptionalButton,
    button,
    column,
    frame,
    restyle,
    row,
)


class CapField(QWidget):
    def __init__(self, control: RunController) -> None:
        super().__init__()
        self._control = control
        self.reached = ""  # the name of that limit
        self._name, self.field = Label(), QLineEdit()
        self.field.setFixedWidth(120)
        self.setLayout(row(self._name, self.field, STRETCH, margins=(0, 4, 0, 0)))

    def refresh(self) -> None:
        limits, spent = self._control.limits, self._spent()
        over = [name for name in spent if spent[name] >= getattr(limits, name)]
        reached = over[0] if over and self._control.resumable else ""
        if reached and reached != self.reached:
            as_much_again = max(0.01, round(spent[reached] + getattr(limits, reached), 2))
            self._name.setText(limit_names()[reached])
            self.field.setAccessibleName(limit_names()[reached])
            self.field.setText(f"{as_much_again:,.12g}")
        self.reached = reached
        self.setVisible(bool(reached))

    def raised_options(self) -> RunOptions:
        cap, spent, options = number_in(self.field), self._spent()[self.reached], self._control.options
        if cap <= spent:
            raise Refused(
                tr("The cap must be above the {spent} already used.", spent=f"{round(spent, 4):,.12g}")
            )
        return replace(options, limits=options.limits | {self.reached: cap})

    def _spent(self) -> dict[str, float]:
        view = self._control.view
        return {"spend_usd": view.known_cost, "spend_tokens": view.unpriced_tokens}


class ResumeBanner(QFrame):
    def __init__(self, control: RunController, show_problems: Callable[[], None]) -> None:
        super().__init__()
        self._control, app = control, control.app
        self.title, self.cause = Label("", "strong", wrap=True), Label(wrap=True)
        self.advice, self.mend = Label(wrap=True), OptionalButton("primary")
        self.forecast = Label("", "body", "muted", wrap=True)
        self.warning = Label("", "body", "warn", wrap=True)
        self._bar, self._cap = SegmentedBar(), CapField(control)
        self._cap.field.returnPressed.connect(lambda: app.start(self._resume()))
        self._retry = QCheckBox()
        self._retry.clicked.connect(lambda on: control.replan(replace(control.plan, retry_failed=on)))
        self._problems = button(tr("Show the errors"), show_problems)
        self.go = button("", lambda: app.start(self._resume()), "primary")
        self._model = Label("", "small", "muted")
        change = button(tr("Model and limits…"), lambda: app.start(control.change_options()), "link")
        self._choices = frame(row(self._model, change, STRETCH, self._retry))
        self._retry.hide()
        words = column(self.title, self.cause, self.advice, self.forecast, self.warning, self._cap, gap=4)
        top = row(words, self.mend.button, self._problems, self.go, grow=words)
        self.setLayout(column(top, self._bar, self._choices, margins=(16, 12, 16, 10)))
        self.setProperty("surface", "card")

    def refresh(self) -> None:
        control, view = self._control, self._control.view
        self._cap.refresh()
        skipped = view.root.counts["skipped"]
        if not view.ended or not (control.resumable or view.problems or skipped or view.ended.error):
            self.hide()
            return
        went_well = view.status == "completed" and skipped and not view.problems
        restyle(self, edge="bad" if view.status == "failed" else "accent" if went_well else "warn")
        edited = control.plan.script
        self.title.setText(tr("Resume with your edited script.") if edited else outlook.headline(view))
        self.cause.say("" if edited else outlook.cause(view))
        remedy = None if edited or view.started.dry else outlook.remedy(view, control.preview)
        self.advice.say("" if edited else outlook.advice(view, remedy, control.preview))
        self._bar.setVisible(control.resumable and not (control.preview and control.preview.error))
        self._choices.setVisible(control.resumable)
        self._model.setText(control.options.model)
        self._retry.setText(tr("Retry failed and skipped agents") if skipped else tr("Retry failed agents"))
        self._retry.setChecked(control.plan.retry_failed)
        if control.preview:
            self._show_preview(control.preview)
        else:
            working = control.resumable and not control.problem
            self.forecast.say(tr("Working out what a resume would do…") if working else "")
            self.warning.say(clip(control.problem, outlook.LONGEST_CAUSE))
            self._bar.show_shares([], "")
        self._show_buttons(remedy)
        self.show()

    def _show_preview(self, preview: Preview) -> None:
        view, retry_failed = self._control.view, self._control.plan.retry_failed
        self.forecast.say(outlook.forecast(view, preview, retry_failed))
        warning = outlook.warning(view, preview)
        self.warning.say(clip(warning, outlook.LONGEST_CAUSE))
        failures, skips = (outlook.fates_of(view, preview, status) for status in ("failed", "skipped"))
        gaps = failures + skips
        self._retry.setVisible(retry_failed or gaps.total() > gaps["again"])  # if it changes anything
        counts = Counter(preview.fates.values())
        counts["reused"] -= gaps["reused"]  # a failure or a skip that stands is not drawn as success
        counts["again"] += failures["reused"]
        counts["starts"] += preview.new + skips["reused"]
        shares = [(counts[fate], shade) for fate, shade in FATE_SHADES.items()]
        self._bar.show_shares(shares, self.forecast.text())

    def _show_buttons(self, remedy: outlook.Remedy | None) -> None:
        view, resumable = self._control.view, self._control.resumable
        self.mend.make(remedy and self._action(remedy))
        self.mend.button.setEnabled(not self._control.resuming)
        self._problems.setVisible(not resumable and bool(view.problems))
        self.go.setVisible(resumable or bool(view.root.counts["failed"] and not view.started.dry))
        self.go.setEnabled(not self._control.resuming)
        restyle(self.go, look="primary" if resumable and not remedy else "plain")
        verb = tr("Raise the cap and resume") if self._cap.reached else tr("Resume")
        self.go.setText(verb if resumable else tr("Retry the failures"))

    def _action(self, remedy: outlook.Remedy) -> Action:
        control, app, run = self._control, self._control.app, self._control.view.summary()
        match remedy:
            case "settings":
                tab = "tools" if run.cause == "search" else "providers"
                return tr("Open settings"), lambda: app.go(ToSettings(tab))
            case "limit":
                return tr("Open settings"), lambda: app.go(ToSettings("limits"))
            case "rest":
                text = plural(run.skipped, tr("Run the skipped agent"), tr("Run the other {n}"))
                return text, lambda: app.start(control.run_the_rest())
            case "retry":
                return tr("Retry the failures"), lambda: app.start(control.retry_failures())
            case "script":
                return tr("Edit script"), lambda: app.go(ToEditor(run_id=run.id))
            case "form":
                return tr("Back to the form"), lambda: app.start(run_again(app, self, run, reusing=True))

    async def _resume(self) -> None:
        plan = self._control.plan
        if self._cap.reached:
            plan = replace(plan, options=self._cap.raised_options())
        await (self._control.resume(plan) if self._control.resumable else self._control.retry_failures())
