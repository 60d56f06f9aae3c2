"""The dry-run panel, which shows what the script would do beside its text."""

import asyncio
import functools
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import UNSET
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPlainTextEdit, QScrollArea, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import Json, as_text, clip, one_line
from mimoflow_desktop.runtime import AgentNode, Node, PhaseNode, RunView, authoring
from mimoflow_desktop.runtime.authoring import DRY_LIMITS, Failures, dry_problems
from mimoflow_desktop.runtime.workflows import Script
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.editor.failures import errors_of, place_of
from mimoflow_desktop.ui.formatting import agent_count, joined
from mimoflow_desktop.ui.forms.form import SchemaForm
from mimoflow_desktop.ui.forms.layout import refill
from mimoflow_desktop.ui.run.tabs.tree import WorkflowTree
from mimoflow_desktop.ui.run.wording import CardNode, script_line
from mimoflow_desktop.ui.theme.tokens import GAP, MARGIN, Tone
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, frame, row, rule
from mimoflow_desktop.ui.widgets.states import StateStack

PAUSE_S = 0.4
FAILURES_PAUSE_S = 0.6  # more, so that the many runs that rehearse failure wait until typing has stopped
LONGEST_PROMPT = 50_000
PROMPT_HEIGHT, FORM_HEIGHT = 170, 260
SIDES = (MARGIN, 0, MARGIN, 0)
MOST_REMARKS, MOST_MODELS = 3, 3


class DryRunNote(NamedTuple):
    text: str
    tone: Tone
    line: int = 0


def totals(view: RunView, uncertain: int) -> str:
    models = Counter(agent.model or tr("no model chosen") for agent in view.agents.values())
    named = [
        name if len(models) == 1 else f"{name} × {count}" for name, count in models.most_common(MOST_MODELS)
    ]
    said = joined(agent_count(len(view.agents)), *named, "…" if len(models) > MOST_MODELS else "")
    one = tr("1 of them follows from a placeholder answer, so the real number may vary.")
    many = tr("{n} of them follow from placeholder answers, so the real number may vary.")
    return f"{said}\n{plural(uncertain, one, many)}" if uncertain else said


def remarks(view: RunView) -> list[DryRunNote]:
    found, errors = [], errors_of(view)
    for problem in dry_problems(view)[:MOST_REMARKS]:
        line, text = place_of(problem, view.started.path)
        if any(f"limits.{name}" in text for name in DRY_LIMITS):  # which are not the user's settings
            text = tr(
                "The dry run was cut short, because the script took too long. Look for an endless loop."
            )
        if problem in errors:  # which may start with an agent's label
            found.append(DryRunNote(text, "bad", line))
        else:
            found.append(DryRunNote(text[:1].upper() + text[1:], "warn", line))
    if not found and not view.agents and view.ended and view.ended.result is not None:
        early = tr("It starts no agent, and returns: {result}", result=as_text(view.ended.result))
        found.append(DryRunNote(early, "text"))
    return found


def failure_remarks(failures: Failures, view: RunView) -> list[DryRunNote]:
    crash = tr("One failed agent would crash the script.")
    found = [DryRunNote(crash, "warn", each.line) for each in failures.crashes[:MOST_REMARKS]]
    if failures.tried < failures.calls:
        text = tr("There was time to rehearse the failure of only {tried} of {calls} calls.")
        found.append(DryRunNote(text.format(tried=failures.tried, calls=failures.calls), "muted"))
    elif failures.calls and not found and view.status == "completed":
        one = tr("Its 1 call was made to fail, and nothing crashed.")
        many = tr("{n} calls were made to fail in turn, and nothing crashed.")
        found.append(DryRunNote(plural(failures.calls, one, many), "muted"))
    return found


class _Tree(WorkflowTree):
    def __init__(self) -> None:
        super().__init__(filters=False)
        self.uncertain: set[PhaseNode] = set()

    def refresh(self) -> None:
        super().refresh()
        for phase in self.uncertain:
            self.cards.notes[phase] = joined(agent_count(len(phase.children)), tr("may vary"))


class DryRun(QWidget):
    line_wanted = Signal(int)
    crashes_found = Signal(list)  # of Problem

    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self._app = app
        self.view: RunView | None = None
        self.given: Json = UNSET  # arguments from the user or from a run, in place of placeholders
        self.form: SchemaForm | None = None
        self._wanted: tuple[Script, Path] | None = None
        self._prompts: dict[int, str] = {}
        self._line, self._following = 0, False
        self.tree, self.totals = _Tree(), Label("", "small", "muted", wrap=True)
        self.status = Label("", "small", "muted", wrap=True)
        self._notes = column(margins=(MARGIN, 4, MARGIN, 0))
        self.prompt, self._prompt_title = QPlainTextEdit(readOnly=True), Label("", "small", "muted")
        self.prompt.setAccessibleName(tr("Prompt"))
        self.prompt.setFixedHeight(PROMPT_HEIGHT)
        self.prompt.setTabChangesFocus(True)
        self.prompt.document().setDocumentMargin(0)
        self._detail = frame(column(rule(), column(self._prompt_title, self.prompt, gap=4, margins=SIDES)))
        self._detail.hide()
        self._arguments = QScrollArea(widgetResizable=True)
        self._arguments.hide()
        self._arguments.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._switch = button(tr("Arguments"), look="quiet")
        self._switch.setCheckable(True)
        self._switch.toggled.connect(self._arguments.setVisible)
        figures = column(self.status, self.totals, gap=2, margins=SIDES)
        body = column(figures, self._notes, self.tree, self._detail, gap=4, grow=self.tree)
        self.states = StateStack(frame(body))
        title = Label(tr("Dry run"), "strong")
        title.setMinimumHeight(self._switch.sizeHint().height())
        head = row(title, STRETCH, self._switch, margins=(MARGIN, GAP, MARGIN - 4, 0))
        self.setLayout(column(head, self._arguments, self.states, gap=4, grow=self.states))
        self.tree.cards.moved.connect(self._chosen)
        self.tree.line_wanted.connect(self.line_wanted)
        self.reset(UNSET)

    def reset(self, given: Json) -> None:
        """Clears the panel for another script."""
        self.hold()
        self.view, self.form, self.given = None, None, given
        self._switch.setChecked(False)
        self._switch.hide()
        self.status.setText("")
        self.states.loading()

    def rehearse(self, script: Script, workspace: Path) -> None:
        self._wanted = script, workspace
        self._app.start(self._rehearse(script, workspace, PAUSE_S if self.view else 0), replacing=self)

    def hold(self) -> None:
        """Ends the dry run under way, since the text has moved on."""
        self._wanted = None
        self._app.cancel(self)

    def cannot(self, title: str, detail: str) -> None:
        """The last tree stays, because most errors are a line half typed."""
        self.status.setText(tr("Out of date: the script has an error") if self.view else "")
        if not self.view:
            self.states.empty(title, detail)

    def follow(self, line: int) -> None:
        """Selects the card of the call that starts on that line."""
        current, self._line = self.tree.cards.current, line
        if not self.view or (isinstance(current, CardNode) and script_line(current) == line):
            return
        cards = (card for phase in self.view.root.order for card in phase.children)
        if card := next((card for card in cards if card.line == line), None):
            self._following = True
            self.tree.reveal(card)
            self._following = False

    async def _rehearse(self, script: Script, workspace: Path, pause: float) -> None:
        await asyncio.sleep(pause)
        service = self._app.service
        self.status.setText(tr("Working…"))
        schema, sample = await authoring.sample_args(script)
        args = sample if self.given is UNSET else self.given
        self._offer_form(schema, args, loose=not script.meta.args)
        try:
            await self._app.make_workspace()
            view = await authoring.rehearse(service, script, workspace, args)
        except Refused as refused:
            self.view = None
            self.status.setText("")
            self.states.error(tr("The dry run could not start"), one_line(str(refused), 400))
            return
        self._show(view, await asyncio.to_thread(authoring.uncertain_calls, service, view))
        await asyncio.sleep(FAILURES_PAUSE_S)
        with suppress(Refused):  # the next dry run says why it cannot start
            failures = await authoring.rehearse_failures(service, script, view, args)
            refill(self._notes, map(self._note, remarks(view) + failure_remarks(failures, view)))
            self.crashes_found.emit(failures.crashes)

    def _offer_form(self, schema: Json, args: Json, *, loose: bool) -> None:
        self._switch.setVisible(schema is not None)
        if schema is None:
            self._switch.setChecked(False)
        elif not self.form or self.form.schema != schema:
            self.form = SchemaForm(schema, args, offers_json=True, loose=loose)
            self.form.changed.connect(self._retyped)
            self._arguments.setWidget(frame(column(self.form, STRETCH, margins=SIDES)))
            self._arguments.setFixedHeight(min(FORM_HEIGHT, self.form.sizeHint().height() + GAP))

    def _retyped(self) -> None:
        if self.form:
            self.given = self.form.draft()
        if self._wanted:
            self.rehearse(*self._wanted)

    def _show(self, view: RunView, uncertain: set[int]) -> None:
        tree, first = self.tree, self.view is None
        self.view, self._prompts = view, authoring.dry_prompts(self._app.service, view)
        for call, prompt in self._prompts.items():
            view.agents[call].summary = one_line(prompt[:400], 200)
        folded, scrolled = tree.cards.folded, tree.cards.verticalScrollBar().value()
        tree.uncertain = {view.agents[call].parent for call in uncertain}
        tree.show_run(view)
        tree.cards.folded = set() if first else folded
        tree.refresh()
        tree.cards.verticalScrollBar().setValue(0 if first else scrolled)
        self.status.setText(tr("Placeholder answers, no model calls"))
        self.totals.setText(totals(view, len(uncertain)))
        refill(self._notes, map(self._note, remarks(view)))
        self._detail.hide()
        self.states.ready()
        self.follow(self._line)

    def _note(self, note: DryRunNote) -> QWidget:
        label = Label(one_line(note.text, 240), "small", note.tone, wrap=True)
        line = row(label, grow=label)
        if note.line:
            go = functools.partial(self.line_wanted.emit, note.line)
            link = button(tr("Line {n}", n=note.line), go, "link")
            line.addWidget(link, 0, Qt.AlignmentFlag.AlignTop)
        return frame(line)

    def _chosen(self, node: Node) -> None:
        self._detail.setVisible(isinstance(node, AgentNode))
        if isinstance(node, AgentNode):
            self._prompt_title.setText(joined(tr("Prompt"), node.label, node.model))
            failure = node.failure.detail if node.failure else ""
            self.prompt.setPlainText(clip(self._prompts.get(node.call, failure), LONGEST_PROMPT))
        if isinstance(node, CardNode) and not self._following and script_line(node):
            self.line_wanted.emit(script_line(node))
