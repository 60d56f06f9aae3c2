"""Closing the store while a thread whose caller was cancelled still uses it."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait

from sqlalchemy import event

from mimoflow_desktop.store.database import Database


def test_closing_waits_for_a_look_at_the_generation(tmp_path):
    """SQLite would crash the process if the connection were closed under the query."""
    database, asking, go_on = Database(tmp_path), threading.Event(), threading.Event()

    @event.listens_for(database._engine, "before_cursor_execute")
    def hold(*_):
        asking.set()
        go_on.wait(10)

    with ThreadPoolExecutor() as threads:
        looking = threads.submit(database.generation)
        assert asking.wait(10)
        closing = threads.submit(database.close)
        closed_early, _ = wait([closing], 0.2)
        go_on.set()
    assert not closed_early
    assert (looking.exception(), closing.exception()) == (None, None)
