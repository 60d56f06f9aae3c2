"""Has an agent write or change the script, and offers what it wrote."""

import asyncio
import difflib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.runtime import NoModel, RunUpdate, RunView
from mimoflow_desktop.runtime.authoring import CORRECTIONS, Written, write_script
from mimoflow_desktop.runtime.workflows import language_of
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.diff.inline import InlineDiff
from mimoflow_desktop.ui.editor.document import ScriptDocument, untitled
from mimoflow_desktop.ui.editor.files import DocumentStore
from mimoflow_desktop.ui.editor.notices import Notices
from mimoflow_desktop.ui.editor.text import ScriptEdit
from mimoflow_desktop.ui.formatting import joined, spending
from mimoflow_desktop.ui.forms.inputs import TextArea
from mimoflow_desktop.ui.routes import ToRun, ToSettings
from mimoflow_desktop.ui.widgets.basics import Action, Label
from mimoflow_desktop.ui.widgets.dialogs import choose


async def ask_request(app: AppContext, parent: QWidget, title: str, request: str = "") -> str:
    """Gives "" if it is cancelled. Raises Refused if the settings have a mistake."""
    await app.reload_settings()
    if model := app.default_model:
        hint = tr(
            "A read-only agent on {model} looks at the project and writes it. "
            "The script does not run until you press Run.",
            model=model,
        )
    else:
        hint = tr("This needs a default model, and none is set up yet.")
    field = TextArea(lines=5)
    field.setPlainText(request)
    field.setAccessibleName(title)
    chosen = await choose(parent, title, hint, [(tr("Write it"), "primary")], field)
    return "" if chosen is None else field.toPlainText().strip()


class _WritingJob:
    def __init__(self, document: ScriptDocument, request: str) -> None:
        self.document, self.request, self.base = document, request, document.text
        self.language = language_of(document.text, document.path)
        self.view: RunView | None = None
        self.correction = 0
        self.label: Label | None = None
        self.written: Written | None = None
        self.error: Refused | None = None
        self.draft: ScriptDocument | None = None  # keeps what was written until the user decides


class ScriptWriter(QObject):
    """Runs the agent that writes a script. A job goes on while another document is open."""

    def __init__(
        self,
        app: AppContext,
        text: ScriptEdit,
        files: DocumentStore,
        notices: Notices,
        workspace: Callable[[], Path],
    ) -> None:
        super().__init__(text)
        self._app, self._text, self._files, self._notices = app, text, files, notices
        self._workspace = workspace
        self._jobs: list[_WritingJob] = []
        app.run_changed.connect(self._progressed)

    async def change(self) -> None:
        job = self._job()
        if job and not job.error:
            raise Refused(tr("A change is already being written, or waits for your decision."))
        title = tr("Describe a change") if self._text.source.strip() else tr("Describe a job")
        if request := await ask_request(self._app, self._text, title, job.request if job else ""):
            self.start(request)

    def start(self, request: str) -> None:
        job = _WritingJob(self._files.document, request)
        self._forget()
        self._notices.clear("draft")
        self._jobs.append(job)
        self._app.start(self._write(job, self._workspace()), replacing=job)
        self.show()

    def show(self) -> None:
        """How the open document's job stands."""
        for each in self._jobs:
            each.label = None
        if not (job := self._job()):
            self._notices.clear("describe")
            return
        view = job.view
        run: list[Action] = [(tr("Show run"), lambda: self._app.go(ToRun(view.id)))] if view else []
        if job.error:
            if isinstance(job.error, NoModel):
                run = [(tr("Open settings"), lambda: self._app.go(ToSettings()))]
            again = tr("Try again"), lambda: self._app.start(self.change())
            said = tr("No script was written. {error}", error=job.error)
            actions = *run, again, (tr("Dismiss"), self._forget)
            self._notices.say("describe", said, *actions, edge="bad", stays=True)
        elif job.written:
            self._app.start(self._propose(job, job.written, run), replacing=self)
        else:
            # Until there is a run to cancel, stopping would leave it to start unseen.
            stop: list[Action] = [(tr("Stop"), partial(self._stop, job, view))] if view else []
            job.label = self._notices.say("describe", _progress(job), *run, *stop, stays=True)

    def text_changed(self) -> None:
        if (job := self._job()) and job.written:
            self.show()

    def _job(self) -> _WritingJob | None:
        return next((job for job in self._jobs if job.document.key == self._files.document.key), None)

    async def _write(self, job: _WritingJob, workspace: Path) -> None:
        def on_round(view: RunView, correction: int) -> None:
            job.view, job.correction = view, correction
            self.show()

        try:
            await self._app.make_workspace()
            job.written = await write_script(
                self._app.service, workspace, job.request, job.base, job.language, on_round
            )
        except Refused as refused:
            job.error = refused
        if job.written and job is self._job() and not self._text.source.strip():
            self._accept(job.written)
            said = joined(tr("Written. Read it before you press Run."), _outcome(job, job.written))
            self._notices.say("draft", said, edge="warn" if job.written.problems else "accent")
            return
        self.show()
        if job.written:
            job.draft = untitled(job.written.source)
            await self._files.drafts.keep(job.draft)
        if job is not self._job() or not self._text.isVisible():
            done = tr("The script is written. The editor has it under New, among the unsaved scripts.")
            self._app.told.emit(str(job.error or done), bool(job.error))

    async def _propose(self, job: _WritingJob, written: Written, run: list[Action]) -> None:
        old, new = (
            [f"{line}\n" for line in text.split("\n")] for text in (self._text.source, written.source)
        )
        unified = await asyncio.to_thread(lambda: "".join(difflib.unified_diff(old, new)))
        if job is not self._job():
            return
        title = tr("Proposed change") if unified else tr("The agent changed nothing")
        if unified and job.base != self._text.source:
            title = tr("Proposed change, which undoes your edits since you asked")
        actions, diff = [*run, (tr("Discard"), self._forget)], None
        if unified:
            actions.append((tr("Accept"), lambda: self._accept(written)))
            diff = InlineDiff(unified, "script.rb" if job.language == "ruby" else "script.js")
        self._notices.say("describe", joined(title, _outcome(job, written)), *actions, body=diff, stays=True)

    def _accept(self, written: Written) -> None:
        self._text.replace_source(written.source)
        self._text.setFocus()
        self._files.drafts.keep(self._files.document)
        self._forget()

    def _forget(self) -> None:
        if job := self._job():
            self._jobs.remove(job)
            if job.draft:
                self._files.drafts.drop(job.draft)
        self.show()

    def _stop(self, job: _WritingJob, view: RunView) -> None:
        job.error = Refused(tr("You stopped it."))
        self._app.cancel(job)
        if view.owned:
            self._app.start(self._app.service.cancel(view.id))
        self.show()

    def _progressed(self, change: RunUpdate) -> None:
        for job in self._jobs:
            if job.label and job.view is change.view:
                job.label.setText(_progress(job))


def _progress(job: _WritingJob) -> str:
    correcting = tr("Correcting the script, round {n} of at most {most}…", n=job.correction, most=CORRECTIONS)
    model = job.view.options.model if job.view else ""
    spent = spending(job.view.usage) if job.view and job.view.usage.tokens else ""
    return joined(correcting if job.correction else tr("Writing the script…"), model, spent)


def _outcome(job: _WritingJob, written: Written) -> str:
    left = plural(len(written.problems), tr("1 problem remains"), tr("{n} problems remain"))
    return joined(left if written.problems else "", spending(job.view.usage) if job.view else "")
