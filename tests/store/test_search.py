"""The search of runs finds the same runs, however far its index has got."""

import random
import sqlite3
from contextlib import closing

import pytest

from mimoflow_desktop.core import events as ev
from mimoflow_desktop.core.conversation import Reply
from mimoflow_desktop.runtime.record.history import view_of
from mimoflow_desktop.store import search
from mimoflow_desktop.store.store import Store
from support.project import until

LETTERS = "abABéÉ数据库快%_\\*'^:(-😀" + '"'


@pytest.fixture
def store(home, monkeypatch):
    monkeypatch.setattr(search, "PASSAGE_CHARACTERS", 200)
    with closing(Store(home)) as made:
        yield made


def say(store, run_id, texts, ended=True):
    """Adds a pass with these replies to a run."""
    earlier = store.runs.read(run_id)
    added = [
        ev.PassStarted("x", "", "", "/x", ev.RunOptions(), 0, 0),
        ev.CallIssued(1, "agent", "", 0, "", "", 1),
    ]
    added += [ev.MessageRecorded(1, body=Reply(text)) for text in texts]
    added += [ev.PassEnded("completed")] * ended
    for seq, event in enumerate(added, len(earlier) + 1):
        event.seq = seq
    summary = view_of(run_id, earlier + added).summary()
    store.runs.append(summary, added)
    store.runs.append(summary, [])


def found(store, words):
    return {run.id for run in store.runs.searcher.submit(store.runs.summaries, search=words).result()}


def count(store, rows):
    with closing(sqlite3.connect(store.database.path)) as connection:
        return connection.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


def test_any_word_finds_the_runs_that_hold_it(store):
    chance, said = random.Random(1), {}

    def check():
        for _ in range(100):
            text = chance.choice(said[chance.choice(list(said))])
            word = text[(at := chance.randrange(len(text))) : at + chance.randint(1, 6)]
            if word[0] not in '\\"' or len(word) > 2:  # alone, those also match the JSON around the text
                wanted = word.encode().lower()
                holders = {run for run in said if any(wanted in each.encode().lower() for each in said[run])}
                assert holders <= (runs := found(store, word)), word
                assert runs == holders or {"\\", '"'} & set(word), word

    for ended in (True, True, False):  # each run is resumed twice, and is live at last
        for run_id in "1234":
            texts = ["".join(chance.choices(LETTERS, k=12)) for _ in range(15)]
            said.setdefault(run_id, []).extend(texts)
            say(store, run_id, texts, ended)
        check()
        list(search.indexing(store.database))
        check()
    assert count(store, "passages") > 16


def test_a_search_fills_the_index_past_a_damaged_run(store):
    say(store, "1", ["数据库很快"])
    say(store, "2", ["other"])
    say(store, "3", ["other"])
    with closing(sqlite3.connect(store.database.path)) as connection, connection:
        connection.execute("UPDATE events SET data = '{' WHERE run = '2'")
    assert count(store, "passages") == 0
    assert found(store, "很快") == {"1"}
    until(lambda: count(store, "passages") == 2)
    assert found(store, "快") == found(store, "很快") == found(store, "据库很") == {"1"}


def test_deleted_runs_leave_the_index(store):
    for run_id in "123":
        say(store, run_id, [f"word{run_id}"])
    list(search.indexing(store.database))
    store.runs.delete("3")
    assert count(store, "search_index") == 3
    store.runs.delete("2")
    assert count(store, "search_trigrams") == 0
    assert found(store, "word") == {"1"}
