"""What every screen is given: the service, the open project, navigation, and a way to start tasks."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine, Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs
from PySide6.QtCore import QObject, QSettings, Signal

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home
from mimoflow_desktop.runtime import RunView, Service
from mimoflow_desktop.ui.routes import Route, ToGallery

logger = logging.getLogger(__name__)
RECENT_PROJECTS = 10


class AppContext(QObject):
    project_changed = Signal()
    settings_changed = Signal()
    went = Signal(object)  # a Route
    run_changed = Signal(object)  # a Change
    store_changed = Signal()
    inbox_changed = Signal()
    dismissals_changed = Signal()
    told = Signal(str, bool)  # a passing message, and whether it is an error
    told_of_elsewhere = Signal(str, bool, object)  # the same, with a function that goes to what it is about

    def __init__(self, service: Service) -> None:
        super().__init__()
        self.service, self.inbox = service, service.inbox
        self.memory = QSettings(str(home() / "window.ini"), QSettings.Format.IniFormat)  # never settings
        self.project: Path | None = None
        self.route: Route | None = None
        self._tasks: dict[Hashable, asyncio.Task[Any]] = {}
        service.tell = lambda notice: self.told.emit(notice, True)
        service.listeners.append(self.run_changed.emit)
        service.store_listeners.append(self.store_changed.emit)
        self.inbox.listeners.append(self.inbox_changed.emit)

    @property
    def workspace(self) -> Path:
        """Where a run started now would work."""
        return self.project or _no_project()

    @property
    def working(self) -> list[RunView]:
        """The real runs that this window is running."""
        return [view for view in self.service.live if not view.started.dry]

    @property
    def default_model(self) -> str:
        """The default model's full name, also where the setting names a group, or "" if there is none."""
        name = self.service.settings.models.default
        return self.service.models.resolve(name) or name or ""

    def go(self, route: Route) -> None:
        self.route = route
        self.went.emit(route)

    def recent_projects(self) -> list[Path]:
        stored: Any = self.memory.value("projects", [], list)
        return [Path(folder) for folder in stored if Path(folder).is_dir()]

    def last_project(self) -> Path | None:
        return next((each for each in self.recent_projects() if str(each) == self.memory.value("open")), None)

    async def run_left_behind(self, folder: Path | None) -> str | None:
        """The run for a new window to open on: one interrupted since the last opened, or else a live one.

        Only an interruption leads out of the open project, and nothing out of a `folder` that was asked for.
        """
        last_opened: Any = self.memory.value("opened", time.time(), float)
        self.memory.setValue("opened", time.time())
        self.memory.sync()
        with suppress(Refused):  # the sidebar reports what is wrong with the store
            runs = await self.service.history.runs(folder, statuses=["interrupted", "running"])
            interrupted = [run for run in runs if run.status == "interrupted" and run.updated >= last_opened]
            live = [run for run in runs if run.status == "running" and Path(run.workspace) == self.workspace]
            return next((run.id for run in interrupted + live), None)
        return None

    def open_project(self, folder: Path | None) -> None:
        self.memory.setValue("open", str(folder or ""))
        if folder:
            recent = dict.fromkeys(map(str, [folder, *self.recent_projects()]))
            self.memory.setValue("projects", list(recent)[:RECENT_PROJECTS])
            self.memory.sync()
        if folder != self.project:
            self.project = folder
            self.project_changed.emit()

    def switch_project(self, folder: Path | None) -> None:
        """Opens a project and goes to its gallery."""
        self.open_project(folder)
        self.go(ToGallery())

    def open_project_of(self, workspace: str) -> None:
        """Opens a run's project, or none if it had none or its folder is gone."""
        folder = Path(workspace)
        if folder != self.project:
            self.open_project(folder if folder.is_dir() and folder != _no_project().resolve() else None)

    async def make_workspace(self) -> None:
        """With no project, the folder that stands in for one is made when it is first needed."""
        if not self.project:
            folder = self.workspace
            try:
                await asyncio.to_thread(folder.mkdir, parents=True, exist_ok=True)
            except OSError as error:
                text = tr("{folder} cannot be made: {reason}. Open a folder to work in instead.")
                raise Refused(text.format(folder=folder, reason=error.strerror)) from None

    async def set(self, keys: tuple[str, ...], value: object) -> None:
        await self.service.set(keys, value)
        self.settings_changed.emit()

    async def reload_settings(self) -> None:
        """Takes up changes made by hand. Raises Refused, and then the last sound settings stay in force."""
        if await self.service.reload_settings():
            self.settings_changed.emit()

    def start(self, work: Coroutine[Any, Any, object], replacing: Hashable = None) -> asyncio.Task[Any]:
        """Runs an action as a task and reports its failure. It cancels any with the same `replacing`."""
        task = asyncio.ensure_future(work)
        key = task if replacing is None else replacing
        self.cancel(key)
        self._tasks[key] = task
        task.add_done_callback(lambda _: self._ended(key, task))
        return task

    def cancel(self, replacing: Hashable) -> None:
        if task := self._tasks.pop(replacing, None):
            task.cancel()

    def coalesced(
        self, load: Callable[[], Awaitable[object]], owner: QObject | None = None
    ) -> Callable[[], None]:
        """Gives a function that starts `load`. Calls made while it works make it go once more, afterwards.

        `cancel(load)` stops it, as does the deletion of its `owner`.
        """
        wanted = False
        if owner:
            owner.destroyed.connect(lambda: self.cancel(load))

        async def repeat() -> None:
            nonlocal wanted
            while wanted:
                wanted = False
                await load()

        def request() -> None:
            nonlocal wanted
            wanted = True
            if load not in self._tasks or self._tasks[load].done():
                self.start(repeat(), replacing=load)

        return request

    def report(self, error: BaseException) -> None:
        if isinstance(error, Refused):
            self.told.emit(str(error), True)
        else:
            logger.error("A fault in the window", exc_info=error)
            text = tr("Something went wrong in the window. No run is affected. {error}")
            self.told.emit(text.format(error=repr(error)), True)

    async def close(self) -> None:
        self.blockSignals(True)  # runs end after this, and no view should start work on that
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self.memory.sync()

    def _ended(self, key: Hashable, task: asyncio.Task[Any]) -> None:
        if self._tasks.get(key) is task:
            del self._tasks[key]
        if not task.cancelled() and (error := task.exception()):
            self.report(error)


def _no_project() -> Path:
    return platformdirs.user_documents_path() / "MiMoFlow"
