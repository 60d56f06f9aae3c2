"""The editor's screen: the text, its problems and its dry run, and the ways to save and run it."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import UNSET
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QSplitter, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import is_built_in
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime import RunUpdate, RunView
from mimoflow_desktop.runtime.authoring import Checked, Problem, check_script, known_names, written_in
from mimoflow_desktop.runtime.workflows import Script
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.editor import opening
from mimoflow_desktop.ui.editor.commands import command_menu
from mimoflow_desktop.ui.editor.document import ScriptDocument, untitled
from mimoflow_desktop.ui.editor.dry_run import DryRun
from mimoflow_desktop.ui.editor.failures import first_failure
from mimoflow_desktop.ui.editor.files import DocumentStore
from mimoflow_desktop.ui.editor.finder import FindBar
from mimoflow_desktop.ui.editor.fixes import offer_to_save
from mimoflow_desktop.ui.editor.header import EditorHeader
from mimoflow_desktop.ui.editor.notices import Notices
from mimoflow_desktop.ui.editor.problems import ProblemsPanel
from mimoflow_desktop.ui.editor.script_writer import ScriptWriter, ask_request
from mimoflow_desktop.ui.editor.text import ScriptEdit
from mimoflow_desktop.ui.routes import ToEditor, ToGallery, ToRun
from mimoflow_desktop.ui.widgets.basics import column, frame, rule
from mimoflow_desktop.ui.widgets.dialogs import confirm, pick_file
from mimoflow_desktop.ui.widgets.menus import action, drop_down, passing_menu
from mimoflow_desktop.ui.widgets.states import StateStack

CHECK_S = 0.05
NARROWEST_PANEL = 250
MOST_DRAFTS = 20
Work = Callable[[], Coroutine[Any, Any, object]]


class EditorScreen(StateStack):
    def __init__(self, app: AppContext) -> None:
        page = QWidget()
        super().__init__(page)
        self.app = app
        self.run: RunView | None = None  # that Resume takes up
        self.text, self.notices, self.dry = ScriptEdit(), Notices(), DryRun(app)
        self.finder, self.problems = FindBar(self.text), ProblemsPanel(self.text)
        self.files = DocumentStore(app, self.text, self.notices)
        self.writer = ScriptWriter(app, self.text, self.files, self.notices, self._workspace)
        self.head = EditorHeader()
        self._add_commands(page)
        self._lay_out(page)
        self.text.textChanged.connect(self._check_soon)
        self.text.cursorPositionChanged.connect(self._follow_cursor)
        self.dry.line_wanted.connect(self.text.go_to_line, Qt.ConnectionType.QueuedConnection)
        self.dry.crashes_found.connect(self._mark_crashes)
        self.files.changed.connect(self._check_soon)
        app.run_changed.connect(self._run_changed)

    def _add_commands(self, page: QWidget) -> None:
        head = self.head
        head.new.clicked.connect(self._task(self._new_menu))
        for made, work, keys in (
            (head.describe, self.writer.change, "Ctrl+Shift+D"),
            (head.save, self.files.save, "Ctrl+S"),
            (head.run, self._launch, "Ctrl+R"),
            (head.resume, self._resume, "Ctrl+Return"),
        ):
            command = action(page, made.text(), self._task(work), keys)
            made.clicked.connect(command.trigger)
            made.setToolTip(
                made.toolTip() or command.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            )
        more = command_menu(self.app, page, self.text, self.finder, self.files)
        page.addAction(action(more, tr("Open a file…"), self._task(self._pick), "Ctrl+Shift+O"))
        head.more.setMenu(more)

    def _lay_out(self, page: QWidget) -> None:
        left = column(self.notices, self.finder, self.text, rule(), self.problems, gap=0, grow=self.text)
        split = QSplitter(handleWidth=1, childrenCollapsible=False)
        self.dry.setMinimumWidth(NARROWEST_PANEL)
        for part, share in ((frame(left), 2), (self.dry, 1)):
            split.addWidget(part)
            split.setStretchFactor(split.count() - 1, share)
        split.setSizes([8000, 3800])
        page.setLayout(column(self.head, rule(), split, gap=0, grow=split))

    def open(self, route: ToEditor) -> None:
        self.loading()
        self.app.start(self._open(route), replacing=EditorScreen)

    async def may_leave(self) -> bool:
        """Unsaved text is kept as a draft, so there is only a question if that fails."""
        try:
            await self.files.keep_draft()
        except Refused as refused:
            return await confirm(
                self, tr("Your unsaved text would be lost"), str(refused), tr("Quit"), danger=True
            )
        return True

    def showEvent(self, event: QShowEvent) -> None:
        self._check_soon()

    def hideEvent(self, event: QHideEvent) -> None:
        self.dry.hold()
        self.files.put_away()

    def _task(self, work: Work) -> Callable[[], object]:
        return lambda: self.app.start(work())

    async def _open(self, route: ToEditor) -> None:
        try:
            run = await self.app.service.history.view(route.run_id) if route.run_id else None
            if route.path:
                document = await opening.file_document(self.files, route.path)
            elif run:
                document = await opening.run_document(self.files, run)
            else:
                document = untitled("") if route.job else await opening.new_document(self.files)
        except Refused as refused:
            self.error(tr("This script could not be opened"), str(refused), lambda: self.open(route))
            return
        if run and (written_in(run) or (route.path and str(route.path) != run.started.path)):
            run = None  # this text is not that run's script
        await self._show(document, run, route.line)
        if route.job:
            self.writer.start(route.job)

    async def _show(self, document: ScriptDocument, run: RunView | None = None, line: int = 0) -> None:
        fresh = document is not self.files.document
        try:
            await self.files.show(document)
        finally:
            self.ready()
        self.run, document.run_id = run, run.id if run else ""
        if fresh or run:
            self.dry.reset(run.started.args if run else UNSET)
        if fresh:
            self.problems.refresh(None)
        if fresh and document.edited:
            said = tr("Your unsaved text was restored.")
            self.notices.say("draft", said, (tr("Discard it"), self.files.revert))
        self.head.show_document(document, self.app.project, run)
        self.writer.show()
        failed_at = self._tell_of_run(document)
        if line or failed_at:
            self.text.go_to_line(line or failed_at)
        self.text.setFocus()
        self.text.names = await known_names(self.app.service, self._workspace())
        self._check_soon()

    def _tell_of_run(self, document: ScriptDocument) -> int:
        """Gives the line at which the run failed, or 0."""
        self.notices.clear("run", "older")
        if not (run := self.run):
            return 0
        if document.path and not document.in_file and not is_built_in(document.path):
            said = tr("This is the script as it ran. Its file has changed since.")
            route = ToEditor(Path(document.path), run.id)
            self.notices.say("older", said, (tr("Open the file"), lambda: self.app.go(route)))
        self._offer_to_keep(run)
        line, error = first_failure(run)
        if error:
            said = tr("Line {line}: {error}", line=line, error=error) if line else error
            self.notices.say("run", said, edge="bad" if run.status == "failed" else "warn")
        return line

    def _run_changed(self, change: RunUpdate) -> None:
        if change.view.root in change.nodes and self._offer_to_keep(change.view) and not self.isVisible():
            self.app.told.emit(
                tr("This script is not saved. To keep it as a workflow, choose Edit script."), False
            )

    def _offer_to_keep(self, run: RunView) -> bool:
        if run.started.dry or run.started.path or run.status != "completed" or run.problems:
            return False
        document = self.files.document
        if wanted := not document.path and document.text == run.started.source:
            save = tr("Save as a workflow"), self._task(self.files.save_as)
            self.notices.say("keep", tr("This script ran well. Keep it?"), save)
        return wanted

    def _workspace(self) -> Path:
        ran_in = Path(self.run.started.workspace) if self.run else None
        return ran_in if ran_in and ran_in.is_dir() else self.app.workspace

    def _check_soon(self) -> None:
        self.dry.hold()
        if self.isVisible():
            self.app.start(self._check(), replacing=self.text)

    async def _check(self) -> None:
        await asyncio.sleep(CHECK_S)
        document = self.files.document
        self.head.show_document(document, self.app.project, self.run)
        self.finder.recount()
        self.writer.text_changed()
        found = await self._checked(document) if document.text.strip() else Checked(None, [])
        self.text.show_problems(found.problems)
        self.problems.refresh(len(found.problems))
        if found.script and self.isVisible():
            self.dry.rehearse(found.script, self._workspace())
        else:
            self.dry.cannot(
                tr("Nothing to show yet"), tr("Its agents appear here once the script has no errors.")
            )

    def _mark_crashes(self, crashes: list[Problem]) -> None:
        """The linter may have warned of such a line already."""
        listed = [each.problem for each in self.text.problems]
        warned = {each.line for each in listed if each.severity != "note"}
        if new := [each for each in crashes if each.line not in warned]:
            self.text.show_problems(sorted(listed + new, key=lambda each: (each.line, each.column)))
            self.problems.refresh(len(listed + new))

    async def _checked(self, document: ScriptDocument) -> Checked:
        return await check_script(
            document.text, document.path, self.app.service.settings.limits, self.text.names
        )

    def _follow_cursor(self) -> None:
        self.dry.follow(self.text.line)

    async def _script(self) -> Script:
        found = await self._checked(self.files.document)
        if not found.script:
            first = found.problems[0]
            self.text.go_to_line(first.line)
            said = tr("The script cannot run yet. Line {line}: {error}")
            raise Refused(said.format(line=first.line, error=first.message))
        return found.script

    async def _launch(self) -> None:
        self.app.go(ToGallery(await self._script(), self.dry.given))

    async def _resume(self) -> None:
        if run := self.run:
            await self._script()  # one that cannot run is not worth saving
            if await offer_to_save(self, self.files):
                self.app.go(ToRun(run.id, script=await self._script()))

    async def _pick(self) -> None:
        kinds = tr("Workflow scripts (*.js *.mjs *.rb)")
        if path := await pick_file(self, tr("Open a script"), self.app.project or Path.home(), kinds):
            self.app.go(ToEditor(path))

    async def _describe_job(self) -> None:
        if job := await ask_request(self.app, self, tr("Describe a job")):
            self.app.go(ToEditor(job=job))

    async def _new_menu(self) -> None:
        drafts = await self.files.other_drafts()
        menu = passing_menu(self)
        action(menu, tr("Describe a job…"), self._task(self._describe_job))
        menu.addSeparator()
        for name, title in opening.templates().items():
            action(menu, title, self._task(partial(self._show, opening.from_template(name))))
        menu.addSeparator()
        for draft in drafts[:MOST_DRAFTS]:
            title = tr("Unsaved: {name}", name=one_line(draft.name, 60) or tr("New script"))
            action(menu, title, self._task(partial(self._show, draft)))
        drop_down(menu, self.head.new)
