"""Searches 100 MB of stored runs with and without the index: `python tests/benchmarks/search.py`.

The agents have read Python's own library, and one in the oldest run has answered in Chinese.
"""

import sysconfig
import tempfile
import time
from contextlib import closing
from pathlib import Path

from harness import MODEL, report
from sqlalchemy import select

from mimoflow_desktop.core import events as ev
from mimoflow_desktop.core.conversation import ToolResult
from mimoflow_desktop.runtime.record.history import view_of
from mimoflow_desktop.store import search
from mimoflow_desktop.store.store import Store
from mimoflow_desktop.store.tables import runs

RUNS, RESULTS, RESULT_CHARACTERS = 200, 100, 5000
WORDS = ("kubernetes", "NamedTemporaryFile", "interstation", "数据库", "很快", "e")


def fill(store):
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    library = "".join(path.read_text(errors="replace") for path in files)
    for run in range(RUNS):
        events = [ev.PassStarted("bench", "", "", "/project", ev.RunOptions(MODEL), 0, 0)]
        events.append(ev.CallIssued(1, "agent", "", 0, "", "", 1))
        for number in range(run * RESULTS, (run + 1) * RESULTS):
            at = number * RESULT_CHARACTERS % len(library)
            text = library[at : at + RESULT_CHARACTERS] if number else "数据库很快"
            events.append(ev.MessageRecorded(1, body=ToolResult("1", text)))
        events.append(ev.PassEnded("completed"))
        for seq, event in enumerate(events, 1):
            event.seq, event.time = seq, run
        summary = view_of(f"{run:010x}", events).summary()
        store.runs.append(summary, events)
        store.runs.append(summary, [])


def search_each(store, how):
    """Gives the runs that each word is in. Unlike the app's search, this starts no indexing."""
    results = []
    with store.database.reading() as connection:
        for word in WORDS:
            began = time.process_time()
            results.append(set(connection.scalars(select(runs.c.id).where(search.mentions(word)))))
            report(
                f"{how}: {word}, in {len(results[-1])} runs", (time.process_time() - began) * 1000, "ms CPU"
            )
    return results


def megabytes(store):
    with store.database.reading() as connection:
        ask = connection.exec_driver_sql
        return ask("PRAGMA page_count").scalar() * ask("PRAGMA page_size").scalar() / 1e6


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder))) as store:
        fill(store)
        report("The store", megabytes(store), "MB")
        scanned, began = search_each(store, "Scanning"), time.process_time()
        steps = len(list(search.indexing(store.database)))
        report(f"Indexing, in {steps} steps", time.process_time() - began, "s CPU")
        report("The store, with its index", megabytes(store), "MB")
        assert search_each(store, "Indexed") == scanned
