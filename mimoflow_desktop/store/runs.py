"""Appends to and reads the record of runs. All of it blocks."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import msgspec
from sqlalchemy import ColumnElement, LargeBinary, Text, case, cast, delete, func, select, update
from sqlalchemy.dialects.sqlite import insert

from mimoflow_desktop.core.events import Event, PassEnded, RunSummary, Status, tag_of
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.store.database import Database
from mimoflow_desktop.store.search import indexing, mentions, prune_index
from mimoflow_desktop.store.tables import events, runs

PAGE = 500  # events decoded at a go, during which no other thread runs

_read_events = msgspec.json.Decoder(list[Event]).decode
_read_summary = msgspec.json.Decoder(RunSummary).decode
_new_run = insert(runs)
_SAVE_RUN = _new_run.on_conflict_do_update(
    index_elements=[runs.c.id],
    set_={name: _new_run.excluded[name] for name in ("workspace", "updated", "status", "summary")},
)
_ADD_EVENTS = events.insert()


class RunStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        # Threads of their own, so that no commit queues behind git or a search, nor the reverse.
        self.committer, self.searcher = ThreadPoolExecutor(1, "commit"), ThreadPoolExecutor(1, "search")
        self._indexing: Iterator[str] | None = None

    def close(self) -> None:
        for executor in (self.committer, self.searcher):
            executor.shutdown(wait=False)
        self._indexing = None

    def append(
        self, summary: RunSummary, batch: Sequence[Event], hurried: Callable[[], bool] | None = None
    ) -> None:
        """Stores events in one commit. `summary` trails them, so any new one leaves the row `running`."""
        rows = [_row(summary.id, event) for event in batch]
        head = {
            "id": summary.id,
            "workspace": summary.workspace,
            "created": summary.created,
            "updated": time.time(),
            "status": "running" if batch else summary.status,
            "summary": _text(summary),
        }
        with self._database.writing(hurried) as connection:
            connection.execute(_SAVE_RUN, head)
            if rows:
                connection.execute(_ADD_EVENTS, rows)

    def read(
        self, run_id: str, *, bodies: Collection[type[Event]] = (), after: int = 0, call: int | None = None
    ) -> list[Event]:
        return list(self.stream(run_id, bodies=bodies, after=after, call=call))

    def stream(
        self, run_id: str, *, bodies: Collection[type[Event]] = (), after: int = 0, call: int | None = None
    ) -> Iterator[Event]:
        """The run's events in order, or one call's. Only the kinds in `bodies` come with theirs."""
        whole = events.c.kind.in_([tag_of(kind) for kind in bodies]) & events.c.body.is_not(None)
        open_ended = func.substr(events.c.data, 1, func.length(events.c.data) - 1, type_=Text)
        text = case((whole, open_ended + ',"body":' + events.c.body + "}"), else_=events.c.data)
        query = select(text if bodies else events.c.data).where(events.c.run == run_id, events.c.seq > after)
        if call is not None:
            query = query.where(events.c.call == call)
        with self._database.reading() as connection:
            pages = connection.scalars(query.order_by(events.c.seq)).partitions(PAGE)
            for page in pages:
                yield from _read_events(f"[{','.join(page)}]")

    def summaries(
        self,
        *,
        workspace: str | None = None,
        statuses: Collection[Status] = (),
        prefix: str = "",
        search: str = "",
        tag: str = "",
        parent: str | None = None,
        parents: Collection[str] | None = None,
        since: float | None = None,
        limit: int | None = None,
    ) -> list[RunSummary]:
        """Newest first. `search` wants every word somewhere in the run; `since` is its last activity.

        `parent` wants the follow-ups of that run, or if it is "", the runs that are not follow-ups.
        `parents` wants the follow-ups of any of those runs.
        """
        wanted: list[ColumnElement[bool]] = []
        if workspace is not None:
            wanted.append(runs.c.workspace == workspace)
        if statuses:
            wanted.append(runs.c.status.in_(statuses))
        if prefix:
            wanted.append(runs.c.id.between(prefix, prefix + "~"))
        wanted += map(mentions, search.split())
        if tag:
            wanted.append(func.json_extract(runs.c.summary, "$.tag") == tag)
        if parent is not None:
            wanted.append(func.coalesce(func.json_extract(runs.c.summary, "$.parent"), "") == parent)
        if parents is not None:
            wanted.append(func.json_extract(runs.c.summary, "$.parent").in_(parents))
        if since is not None:
            wanted.append(runs.c.updated >= since)
        query = (
            select(runs.c.summary, runs.c.status, runs.c.title).where(*wanted).order_by(runs.c.created.desc())
        )
        with self._database.reading() as connection:
            rows = connection.execute(query.limit(limit))
            found = [
                msgspec.structs.replace(_read_summary(text), status=status, title=title or "")
                for text, status, title in rows
            ]
        if search and not self._indexing:
            self._indexing = indexing(self._database)
            self._index_on()
        return found

    def summary(self, run_id: str) -> RunSummary | None:
        return next(iter(self.summaries(prefix=run_id)), None) if run_id else None

    def _index_on(self) -> None:
        """Fills the search index on the searcher's thread, in steps, so that searches get their turn."""

        def step() -> None:
            steps, self._indexing = self._indexing, None
            if steps and next(steps, None):
                self._indexing = steps
                self._index_on()

        with suppress(RuntimeError):  # the store has been closed
            self.searcher.submit(step)

    def results(self, run_ids: Sequence[str]) -> dict[str, Json]:
        """What each run's last pass to end returned."""
        wanted = func.json_each(_text(run_ids)).table_valued("value").c.value
        ends = select(events.c.data).where(events.c.run == wanted, events.c.kind == tag_of(PassEnded))
        last = ends.order_by(events.c.seq.desc()).limit(1).scalar_subquery()
        with self._database.reading() as connection:
            rows = connection.execute(select(wanted, last))
            return {run: msgspec.json.decode(data, type=PassEnded).result for run, data in rows if data}

    def size(self, run_id: str) -> int:
        """The bytes of a run's record."""
        data, body = (func.total(func.length(cast(each, LargeBinary))) for each in events.c["data", "body"])
        with self._database.reading() as connection:
            return int(connection.execute(select(data + body).where(events.c.run == run_id)).scalar_one())

    def rename(self, run_id: str, title: str) -> None:
        with self._database.writing() as connection:
            connection.execute(update(runs).where(runs.c.id == run_id).values(title=title))

    def delete(self, run_id: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(runs).where(runs.c.id == run_id))
            prune_index(connection)


def _row(run_id: str, event: Event) -> dict[str, object]:
    body = getattr(event, "body", None)
    return {
        "run": run_id,
        "seq": event.seq,
        "kind": tag_of(type(event)),
        "call": getattr(event, "call", None),
        "data": _text(event if body is None else msgspec.structs.replace(event, body=None)),
        "body": None if body is None else _text(body),
    }


def _text(value: object) -> str:
    return msgspec.json.encode(value).decode()
