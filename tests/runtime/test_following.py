"""Views that follow the store never get in the way of a run, or of each other."""

import asyncio
import sqlite3
import threading
from contextlib import closing

import pytest

from support.scripts import turns


@pytest.mark.parametrize(
    "data", ["{", '{"event": "Began", "call": 99, "seq": 999}', '{"event": "Said", "call": 99, "seq": 999}']
)
def test_one_unreadable_run_does_not_stop_the_others_being_followed(attended, project, model, home, data):
    broken = attended.run("return 1")
    project.start("return agent(P('a', {gate: 'go'}))")
    attended.until(lambda: turns(model, "a"))
    other = attended.wait(attended.service.history.view(attended.wait(attended.service.history.runs())[0].id))
    with closing(sqlite3.connect(home / "store.sqlite")) as store, store:
        store.execute("INSERT INTO events VALUES (?, 999, 'Said', 99, ?, NULL)", (broken.id, data))
    model.open("go")
    attended.until(lambda: other.status == "completed")


def test_a_catch_up_that_overlaps_a_resume_swallows_no_result(flow, model, monkeypatch):
    """Its read is slow, so it comes back with a result that the run has stored but not yet taken."""
    view = flow.run("await ask('Go?'); return agent(P('a'))")
    history, store = flow.service.history, flow.service.store.runs
    read, append, stored, folded = store.read, store.append, threading.Event(), threading.Event()

    def slow_read(*args, **options):
        monkeypatch.setattr(store, "read", read)
        stored.wait(30)
        return read(*args, **options)

    def slow_append(summary, batch, give_up):
        append(summary, batch, give_up)
        if any(getattr(event, "body", None) == "ok" for event in batch):
            stored.set()
            folded.wait(30)

    async def catch_up():
        await history.catch_up(view)
        folded.set()

    monkeypatch.setattr(store, "read", slow_read)
    monkeypatch.setattr(store, "append", slow_append)
    catching_up = flow.do(lambda: asyncio.ensure_future(catch_up()))
    flow.until(lambda: store.read is read)
    assert flow.resume(view, answer="yes").ended.result == "ok" and catching_up.done()
