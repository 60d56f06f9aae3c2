"""The store as a whole: one database, with its runs, worktrees and schedules."""

from pathlib import Path

from mimoflow_desktop.store.database import Database
from mimoflow_desktop.store.runs import RunStore
from mimoflow_desktop.store.schedules import ScheduleStore
from mimoflow_desktop.store.worktrees import WorktreeStore


class Store:
    def __init__(self, folder: Path) -> None:
        """Opens it, migrating it if need be. Blocks."""
        self.database = Database(folder)
        self.runs, self.worktrees = RunStore(self.database), WorktreeStore(self.database)
        self.schedules = ScheduleStore(self.database)

    def close(self) -> None:
        self.runs.close()
        self.database.close()
