"""Why a run stopped, what resuming it would do, and the button that does it."""

from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import clip
from mimoflow_desktop.runtime.preview import Preview
from mimoflow_desktop.runtime.view import RunView
from mimoflow_desktop.ui.routes import ToSettings
from mimoflow_desktop.ui.run.shares import FATE_SHADES, ShareBar
from mimoflow_desktop.ui.run.steering.control import Control
from mimoflow_desktop.ui.run.steering.forms import limit_names, number_in
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, frame, restyle, row
from mimoflow_desktop.ui.words import compact, money, unmarked

LONGEST_CAUSE = 500


class Banner(QFrame):
    def __init__(self, control: Control, show_problems: Callable[[], None]) -> None:
        super().__init__()
        self._control, desk = control, control.desk
        self.title, self.cause = Label("", "strong", wrap=True), Label(wrap=True)
        self.outlook, self.warning = (
            Label("", "body", "muted", wrap=True),
            Label("", "body", "warn", wrap=True),
        )
        self._bar, self.cap, self._cap_name = ShareBar(), QLineEdit(), Label()
        self.cap.setFixedWidth(120)
        self.cap.returnPressed.connect(lambda: desk.start(self._resume()))
        self._cap_row = frame(row(self._cap_name, self.cap, STRETCH))
        self._capped = ""  # the limit that paused the run
        self._retry = QCheckBox(tr("Retry failed agents"))
        self._retry.clicked.connect(lambda on: control.replan(replace(control.plan, retry_failed=on)))
        self._settings = button(tr("Open settings"), self._open_settings)
        self._problems = button(tr("Show the errors"), show_problems)
        self._go = button("", lambda: desk.start(self._resume()), "primary")
        self._model = Label("", "small", "muted")
        change = button(tr("Model and limits…"), lambda: desk.start(control.change_options()), "link")
        self._choices = frame(row(self._model, change, STRETCH, self._retry))
        words = column(self.title, self.cause, self.outlook, self.warning, self._cap_row, gap=4)
        top = row(words, self._settings, self._problems, self._go)
        top.setStretch(0, 1)
        self.setLayout(column(top, self._bar, self._choices, margins=(16, 12, 16, 10)))
        self.setProperty("surface", "card")

    def refresh(self) -> None:
        control, view = self._control, self._control.view
        ended, preview, resumable = view.ended, control.preview, control.resumable
        wanted = bool(ended and (resumable or view.problems or ended.error))
        self.setVisible(wanted)
        if not (ended and wanted):
            self._capped = ""
            return
        failed, dry = view.root.counts["failed"], view.started.dry
        restyle(self, edge="bad" if view.status == "failed" else "warn")
        outlook = _outlook(view, preview) if preview else tr("Working out what a resume would do…")
        for label, text in (
            (self.title, tr("Resume with your edited script.") if control.plan.script else _title(view)),
            (self.cause, "" if control.plan.script else _cause(view)),
            (self.outlook, outlook if resumable and not control.problem else ""),
            (self.warning, clip(control.problem or _warning(preview), LONGEST_CAUSE)),
        ):
            label.setText(text)
            label.setVisible(bool(text))
        self._show_fates(preview)
        self._show_cap()
        self._bar.setVisible(resumable)
        self._choices.setVisible(resumable)
        self._model.setText(control.options.model)
        self._retry.setVisible(bool(failed))
        self._retry.setChecked(control.plan.retry_failed)
        self._settings.setVisible(ended.cause in ("bad-key", "quota", "search"))
        self._problems.setVisible(not resumable and bool(view.problems))
        self._go.setVisible(resumable or bool(failed and not dry))
        restyle(self._go, look="primary" if resumable else "plain")
        self._go.setEnabled(not control.resuming)
        verb = tr("Raise the cap and resume") if self._capped else tr("Resume")
        self._go.setText(verb if resumable else tr("Retry the failures"))

    def _open_settings(self) -> None:
        ended = self._control.view.ended
        self._control.desk.go(
            ToSettings(tr("Tools") if ended and ended.cause == "search" else tr("Providers"))
        )

    def _show_fates(self, preview: Preview | None) -> None:
        counts = Counter(preview.fates.values() if preview else ())
        standing = _standing_failures(self._control.view, preview) if preview else 0
        counts.update({"reused": -standing, "again": standing, "starts": preview.new if preview else 0})
        self._bar.show_shares(
            [(counts[fate], role) for fate, role in FATE_SHADES.items()], self.outlook.text()
        )

    def _spent(self) -> dict[str, float]:
        return {
            "spend_usd": self._control.view.known_cost,
            "spend_tokens": self._control.view.unpriced_tokens,
        }

    def _show_cap(self) -> None:
        limits, spent = self._control.limits, self._spent()
        reached = (name for name in spent if spent[name] >= getattr(limits, name))
        capped = next(reached, "") if self._control.resumable else ""
        if capped and capped != self._capped:
            self._cap_name.setText(limit_names()[capped])
            self.cap.setAccessibleName(limit_names()[capped])
            self.cap.setText(f"{max(0.01, round(spent[capped] + getattr(limits, capped), 2)):.12g}")
        self._capped = capped
        self._cap_row.setVisible(bool(capped))

    async def _resume(self) -> None:
        control, plan = self._control, self._control.plan
        if self._capped:
            cap, spent = number_in(self.cap), self._spent()[self._capped]
            if cap <= spent:
                raise Refused(
                    tr("The cap must be above the {spent} already used.").format(spent=f"{spent:,.6g}")
                )
            plan = replace(
                plan, options=replace(control.options, limits=control.options.limits | {self._capped: cap})
            )
        await control.resume(plan if control.resumable else replace(plan, retry_failed=True))


def _title(view: RunView) -> str:
    assert view.ended
    counts = view.root.counts
    if view.status == "completed" and counts["failed"]:
        text = tr("The run completed, but {failed} of its {total} agents failed. Its result may have gaps.")
        return text.format(failed=f"{counts['failed']:,}", total=f"{counts.total():,}")
    if view.status == "completed":
        return plural(
            view.problems, tr("The run completed with 1 error."), tr("The run completed with {n} errors.")
        )
    if view.started.dry:
        return tr("The dry run stopped early.")
    return {
        "interrupted": tr("The app closed while this run was working. Its finished work is saved."),
        "failed": tr("The run failed. Its finished work is saved."),
        "cancelled": tr("This run was cancelled. Its finished work is saved."),
        "person": tr("This run is paused. Its work so far is saved."),
        "spending-cap": tr("This run paused at its spending cap."),
        "login": tr("An outside agent is not logged in. Log in to it, then resume."),
        "bad-key": tr("The provider refused the key. Mend it in the settings, then resume."),
        "quota": tr("The provider's quota has run out. Add credit, or resume on another model."),
        "outage": tr("The provider is not answering. Resume when it is back, or on another model."),
        "search": tr("Web search is not working. Mend it in the settings, then resume."),
        "question": tr("The script has a question. Resume, and answer it here in the window."),
    }[view.ended.cause or ("person" if view.status == "paused" else view.status)]


def _cause(view: RunView) -> str:
    assert view.ended
    if view.ended.cause == "question":
        return unmarked(view.ended.error or "")
    said_already = view.ended.cause == "spending-cap" or view.ended.error == "You paused it."
    return "" if said_already else clip(view.ended.error or "", LONGEST_CAUSE)


def _standing_failures(view: RunView, preview: Preview) -> int:
    return sum(fate == "reused" and bool(view.agents[call].failure) for call, fate in preview.fates.items())


def _outlook(view: RunView, preview: Preview) -> str:
    counts, standing, kept = Counter(preview.fates.values()), _standing_failures(view, preview), preview.kept
    fates = [
        (counts["reused"] - standing, tr("1 result is reused."), tr("{n} results are reused.")),
        (
            counts["continues"],
            tr("1 agent continues where it stopped."),
            tr("{n} agents continue where they stopped."),
        ),
        (
            counts["restarts"],
            tr("1 outside agent cannot load its conversation: it starts over, told what was done."),
            tr("{n} outside agents cannot load their conversations: they start over, told what was done."),
        ),
        (counts["again"], tr("1 runs again."), tr("{n} run again.")),
        (counts["starts"] + preview.new, tr("1 agent starts."), tr("{n} agents start.")),
        (counts["maybe"], tr("1 may run again."), tr("{n} may run again.")),
        (standing, tr("1 failure stands."), tr("{n} failures stand.")),
    ]
    said = [plural(*fate) for fate in fates if fate[0]]
    if kept.cost:
        said.append(tr("{money} is not spent again.").format(money=money(kept.cost)))
    elif kept.tokens:
        said.append(tr("{count} tokens are not spent again.").format(count=compact(kept.tokens)))
    return " ".join([*said, tr("Resuming can make new model calls.")])


def _warning(preview: Preview | None) -> str:
    if preview and preview.error:
        return tr("As it stands, the script fails before anything runs: {error}").format(error=preview.error)
    if preview and preview.head_moved:
        return tr("The project's HEAD has moved since this run, so reused results may describe older code.")
    return ""
