"""The tables as they stand at `VERSION`. A change here, or to a stored type, needs a migration."""

from sqlalchemy import Column, Connection, Float, ForeignKey, Index, Integer, MetaData, Table, Text

VERSION = "0002"
metadata = MetaData()

runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workspace", Text, nullable=False),
    Column("created", Float, nullable=False),
    Column("updated", Float, nullable=False),
    Column("status", Text, nullable=False),
    Column("title", Text),
    Column("summary", Text, nullable=False),
    Index("runs_by_time", "created"),
    Index("runs_by_workspace", "workspace", "created"),
    Index("runs_by_update", "updated"),
    Index("runs_by_status", "status"),
)

events = Table(
    "events",
    metadata,
    Column("run", Text, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("call", Integer),
    Column("data", Text, nullable=False),
    Column("body", Text),  # last, so that SQLite can skip its pages
    Index("events_by_call", "run", "call", "seq"),
)

worktrees = Table(
    "worktrees",
    metadata,
    Column("id", Text, primary_key=True),
    Column("run", Text, nullable=False),  # no foreign key: a worktree may outlast its run
    Column("repository", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("created", Float, nullable=False),
    Column("data", Text, nullable=False),
    Index("worktrees_by_run", "run"),
    Index("worktrees_by_repository", "repository", "state"),
)

schedules = Table(
    "schedules",
    metadata,
    Column("id", Text, primary_key=True),
    Column("created", Float, nullable=False),
    Column("data", Text, nullable=False),
)

# Stretches of a run's events that are in the search index. `search.py` describes the index's own tables.
passages = Table(
    "passages",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run", Text, ForeignKey("runs.id", ondelete="CASCADE"), nullable=False),
    Column("first_seq", Integer, nullable=False),
    Column("last_seq", Integer, nullable=False),
    Index("passages_by_run", "run", "last_seq"),
    sqlite_autoincrement=True,  # the index may still hold the id of a deleted one
)

alembic_version = Table("alembic_version", metadata, Column("version_num", Text, primary_key=True))


def create_tables(connection: Connection) -> None:
    """Makes what the migrations would, for a new store. Importing Alembic would slow the first start."""
    metadata.create_all(connection, checkfirst=False)
    connection.exec_driver_sql(
        "CREATE VIRTUAL TABLE search_index "
        "USING fts5(text, content='', detail=none, tokenize='trigram case_sensitive 1')"
    )
    connection.exec_driver_sql("CREATE VIRTUAL TABLE search_trigrams USING fts5vocab(search_index, instance)")
    connection.execute(alembic_version.insert().values(version_num=VERSION))
