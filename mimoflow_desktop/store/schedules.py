"""One row a schedule. All of it blocks."""

from typing import TypeVar

import msgspec
from sqlalchemy import delete, select
from sqlalchemy.dialects.sqlite import insert

from mimoflow_desktop.store.database import Database
from mimoflow_desktop.store.tables import schedules

T = TypeVar("T")


class ScheduleStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, id: str, created: float, schedule: msgspec.Struct) -> None:
        row = {"id": id, "created": created, "data": msgspec.json.encode(schedule).decode()}
        with self._database.writing() as connection:
            connection.execute(insert(schedules).prefix_with("OR REPLACE"), row)

    def read(self, kind: type[T]) -> list[T]:
        """All of them, oldest first."""
        with self._database.reading() as connection:
            rows = connection.scalars(select(schedules.c.data).order_by(schedules.c.created))
            return [msgspec.json.decode(data, type=kind) for data in rows]

    def delete(self, id: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(schedules).filter_by(id=id))
