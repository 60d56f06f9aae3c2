"""Adds schedules, titles and a search index. Commands leave `runs`, and events may hold new things."""

import json

from alembic import op
from sqlalchemy import Column, Float, ForeignKey, Integer, Text, text

from mimoflow_desktop.core.titles import readable, title_from

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """The events of format 1 read as they are."""
    with op.batch_alter_table("runs") as runs:
        runs.drop_column("request")
    op.create_table(
        "schedules",
        Column("id", Text, primary_key=True),
        Column("created", Float, nullable=False),
        Column("data", Text, nullable=False),
    )
    _add_search_index()
    _title_runs()


def _title_runs() -> None:
    """A summary gets the title that a view of its run would give it. A damaged run is left as it is."""
    store = op.get_bind()
    firsts = "SELECT run, data FROM events WHERE seq = 1 AND kind = 'Started' AND json_valid(data)"
    save = (
        "UPDATE runs SET summary = json_set(summary, '$.asked', :asked) "
        "WHERE id = :id AND json_valid(summary)"
    )
    for run, data in store.execute(text(firsts)).all():
        started = json.loads(data)
        asked = title_from(started.get("args"), readable(started.get("name", "")))
        store.execute(text(save), {"id": run, "asked": asked})


def _add_search_index() -> None:
    """It starts empty, and keeps neither the text nor where in a passage a trigram is."""
    op.create_table(
        "passages",
        Column("id", Integer, primary_key=True),
        Column("run", Text, ForeignKey("runs.id", ondelete="CASCADE"), nullable=False),
        Column("first_seq", Integer, nullable=False),
        Column("last_seq", Integer, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("passages_by_run", "passages", ["run", "last_seq"])
    op.execute(
        "CREATE VIRTUAL TABLE search_index "
        "USING fts5(text, content='', detail=none, tokenize='trigram case_sensitive 1')"
    )
    op.execute("CREATE VIRTUAL TABLE search_trigrams USING fts5vocab(search_index, instance)")
