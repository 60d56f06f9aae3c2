"""One row a worktree. Unlike a run's record, it changes as people decide on it. All of it blocks."""

from collections.abc import Collection

from sqlalchemy import select, update
from sqlalchemy.dialects.sqlite import insert

from mimoflow_desktop.store.database import Database
from mimoflow_desktop.store.tables import worktrees


class WorktreeStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, **row: str | float) -> None:
        """Takes a value for each column."""
        with self._database.writing() as connection:
            connection.execute(insert(worktrees).prefix_with("OR REPLACE"), row)

    def find(self, states: Collection[str] = (), **equal: str) -> list[str]:
        """The `data` of the rows with these column values, oldest first."""
        query = select(worktrees.c.data).filter_by(**equal).order_by(worktrees.c.created)
        with self._database.reading() as connection:
            return list(connection.scalars(query.where(worktrees.c.state.in_(states)) if states else query))

    def swap(self, id: str, old: str, *, repository: str, state: str, data: str) -> bool:
        """Replaces a row's `data` only if it is still `old`."""
        row = update(worktrees).filter_by(id=id, data=old)
        with self._database.writing() as connection:
            done = connection.execute(row.values(repository=repository, state=state, data=data))
            return bool(done.rowcount)
