"""Adds schedules and the search index. Commands leave `runs`, and events may hold what format 1 cannot."""

from alembic import op
from sqlalchemy import Column, Float, ForeignKey, Integer, Text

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
