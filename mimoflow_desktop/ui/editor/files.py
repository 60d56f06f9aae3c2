"""Loads and saves the editor's document, and keeps its text, draft and file in step."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QRadioButton, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime.workflows import MIMO_FOLDER, NameTaken, SaveScope, read_source, save_workflow
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.disk import write_file
from mimoflow_desktop.ui.editor.document import ScriptDocument, as_stored, plain, untitled
from mimoflow_desktop.ui.editor.drafts import Drafts
from mimoflow_desktop.ui.editor.notices import Notices
from mimoflow_desktop.ui.editor.text import ScriptEdit
from mimoflow_desktop.ui.widgets.basics import Note, column, frame
from mimoflow_desktop.ui.widgets.dialogs import choose, confirm

DRAFT_MS = 500


class SaveAsDialog:
    """Asks for a workflow's name and scope. It keeps the answers, to ask again after a refusal."""

    def __init__(self, parent: QWidget, document: ScriptDocument, has_project: bool) -> None:
        self._parent, self._has_project = parent, has_project
        self.name = Path(document.name).stem if document.path else document.name
        self.scope: SaveScope = "project" if has_project else "user"
        if MIMO_FOLDER.search(Path(document.path).as_posix()):
            self._hint = tr(
                'Outside its folder, this script needs dialect: "mimo" in its meta to behave the same.'
            )
        else:
            self._hint = tr("It appears among your workflows, ahead of any built-in of the same name.")

    async def ask(self, fault: str) -> bool:
        name = QLineEdit(self.name)
        name.setAccessibleName(tr("Name"))
        here, everywhere = QRadioButton(tr("For this project")), QRadioButton(tr("For all my projects"))
        here.setEnabled(self._has_project)
        (here if self.scope == "project" else everywhere).setChecked(True)
        body = frame(column(name, here, everywhere, Note(fault, "bad")))
        body.setFocusProxy(name)
        chosen = await choose(
            self._parent, tr("Save as a workflow"), self._hint, [(tr("Save"), "primary")], body
        )
        self.name, self.scope = name.text().strip(), "project" if here.isChecked() else "user"
        return chosen is not None


class DocumentStore(QObject):
    changed = Signal()  # the document is another, or has been saved

    def __init__(self, app: AppContext, text: ScriptEdit, notices: Notices) -> None:
        super().__init__(text)
        self._app, self._text, self._notices = app, text, notices
        self.drafts, self._document = Drafts(), untitled("")
        self._on_disk = asyncio.Lock()
        self._watcher = QFileSystemWatcher(self)
        self._look = app.coalesced(self._notice_changes)
        self._watcher.fileChanged.connect(lambda: self._look())
        self._watcher.directoryChanged.connect(lambda: self._look())
        self._draft_timer = QTimer(self, singleShot=True, interval=DRAFT_MS)
        self._draft_timer.timeout.connect(lambda: app.start(self.keep_draft()))
        text.textChanged.connect(lambda: None if self._draft_timer.isActive() else self._draft_timer.start())

    @property
    def document(self) -> ScriptDocument:
        self._document.text = self._text.source
        return self._document

    async def show(self, document: ScriptDocument) -> None:
        """Raises Refused, and leaves the old document open, if that one's text cannot be kept."""
        while document is not self._document:
            kept = self.document.text
            await self.keep_draft()
            if kept == self._text.source:
                self._document = document
                self._notices.clear("file", "draft", "keep")
                self._text.load(document.text, document.path)
                self._draft_timer.stop()
        self._watch()

    async def keep_draft(self) -> None:
        self._draft_timer.stop()
        await self.drafts.keep(self.document)

    def put_away(self) -> None:
        """Starts no task, since the window may be closing."""
        self._draft_timer.stop()
        self.drafts.keep(self.document)

    async def other_drafts(self) -> list[ScriptDocument]:
        return [each for each in await self.drafts.all() if each.key != self._document.key]

    async def read(self, path: Path) -> str:
        return await asyncio.to_thread(read_source, path, self._app.service.settings.limits)

    def revert(self) -> None:
        self._text.replace_source(plain(self._document.stored))
        self._notices.clear("draft")

    async def save(self) -> None:
        document = self.document
        if not document.in_file:
            await self.save_as()
            return
        path = Path(document.path)
        async with self._on_disk:
            if await self._clashes(document) and not await confirm(
                self._text,
                tr("{name} was changed by another program", name=path.name),
                tr("Saving replaces those changes with your text."),
                tr("Replace"),
                danger=True,
            ):
                return
            content = await asyncio.to_thread(as_stored, document.text, document.stored)
            await asyncio.to_thread(write_file, path, content.encode())
            document.stored = content
        await self._saved(document)

    async def save_as(self) -> None:
        document = self.document
        naming = SaveAsDialog(self._text, document, bool(self._app.project))
        path, fault = None, ""
        while not path:
            if not await naming.ask(fault):
                return
            try:
                path, fault = await self._store(document, naming.name, naming.scope), ""
            except Refused as refused:
                fault = str(refused)
        self.drafts.drop(document)
        document.key = document.path = str(path)
        document.stored, document.in_file = await self.read(path), True
        if document.edited:  # its `meta` has taken the new name
            document.text = plain(document.stored)
            if document is self._document:
                self.revert()
        await self._saved(document)

    async def _store(self, document: ScriptDocument, name: str, scope: SaveScope) -> Path | None:
        given = document.text, name, scope, self._app.project or Path(), self._app.service.settings.limits
        try:
            return await save_workflow(*given)
        except NameTaken as taken:
            title = tr("Replace that workflow?")
            if await confirm(self._text, title, str(taken), tr("Replace"), danger=True):
                return await save_workflow(*given, overwrite=True)
        return None

    async def _saved(self, document: ScriptDocument) -> None:
        if document is self._document:
            self._notices.clear("file", "draft", "keep")
            self._watch()
        await self.drafts.keep(self.document if document is self._document else document)

    async def _clashes(self, document: ScriptDocument) -> bool:
        try:
            return await self.read(Path(document.path)) != document.stored
        except Refused:
            return Path(document.path).exists()

    def _watch(self) -> None:
        if watched := self._watcher.files() + self._watcher.directories():
            self._watcher.removePaths(watched)
        self._look()
        self.changed.emit()

    async def _notice_changes(self) -> None:
        document, path = self._document, Path(self._document.path)
        if not document.in_file:
            return
        # An editor that saves by renaming ends the watch on the file, so its folder is watched too.
        watched = self._watcher.files() + self._watcher.directories()
        for each in {str(path), str(path.parent)}.difference(watched):
            self._watcher.addPath(each)
        async with self._on_disk:
            try:
                content, fault = await self.read(path), ""
            except Refused as refused:
                content, fault = "", str(refused)
        if document is not self._document:
            return
        if fault:
            said = tr("{error} Save writes the file again.", error=fault)
            self._notices.say("file", said, edge="warn")
        elif content == document.stored:
            self._notices.clear("file")
        elif self.document.edited and document.text != plain(content):
            said = tr("Another program changed this file. Your text here is untouched.")
            self._notices.say("file", said, (tr("Load the file"), lambda: self._take(content)), edge="warn")
        else:
            self._take(content)

    def _take(self, content: str) -> None:
        self._document.stored = content
        self.revert()
        self._notices.clear("file")
