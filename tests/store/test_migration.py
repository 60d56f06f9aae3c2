import shutil
import sqlite3
from contextlib import ExitStack, closing

import pytest

from mimoflow_desktop.store import database
from mimoflow_desktop.store.database import Database, StoreError
from mimoflow_desktop.store.locks import own_run

NEXT = """
from alembic import op
from sqlalchemy import Column, Text

revision, down_revision = "0003", "0002"

def upgrade():
    with op.batch_alter_table("runs", recreate="always") as runs:
        runs.add_column(Column("colour", Text))
    op.execute({then!r})
"""
OLD_CONTENT = ("0002", 1, False)


@pytest.fixture
def store(home):
    Database(home).close()
    change(
        home / "store.sqlite",
        "INSERT INTO runs VALUES ('r', '/', 0, 0, 'completed', NULL, '{}');"
        "INSERT INTO events VALUES ('r', 1, 'Logged', NULL, '{}', NULL)",
    )
    return home / "store.sqlite"


@pytest.fixture
def next_version(tmp_path, monkeypatch):
    def install(then="SELECT 1"):
        folder = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
        (folder / "versions/0003_next.py").write_text(NEXT.format(then=then))
        monkeypatch.setattr(database, "MIGRATIONS", folder)
        monkeypatch.setattr(database, "VERSION", "0003")

    return install


def change(path, statements):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(statements)


def content(path):
    """Its format, its number of events, and whether it has the new column."""
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(
            "SELECT version_num, (SELECT count(*) FROM events),"
            " 'colour' IN (SELECT name FROM pragma_table_info('runs')) FROM alembic_version"
        ).fetchone()


def test_a_migration_keeps_every_event_and_a_backup_with_what_was_still_in_the_log(home, store, next_version):
    assert not list(home.glob("*backup*"))
    next_version()
    with closing(sqlite3.connect(store, isolation_level=None)) as other:
        other.execute("INSERT INTO events VALUES ('r', 2, 'Logged', NULL, '{}', NULL)")
        with closing(Database(home)) as opened, opened.reading() as connection:
            assert connection.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1
    assert content(store) == ("0003", 2, True)
    assert content(home / "store-0002.backup.sqlite") == ("0002", 2, False)


def test_no_migration_starts_while_an_older_process_owns_a_run(home, store, next_version):
    next_version()
    with ExitStack() as older:
        older.callback(own_run("r").release)
        with pytest.raises(StoreError, match="older MiMoFlow is still working on r"):
            Database(home)
        assert content(store) == OLD_CONTENT
    Database(home).close()
    assert content(store) == ("0003", 1, True)


def test_a_migration_that_fails_changes_nothing(home, store, next_version):
    next_version(then="SELECT * FROM nowhere")
    with pytest.raises(StoreError, match="nowhere"):
        Database(home)
    assert content(store) == content(home / "store-0002.backup.sqlite") == OLD_CONTENT


def test_without_a_backup_there_is_no_migration(home, store, next_version):
    next_version()
    (home / "store-0002.backup.sqlite").mkdir()
    with pytest.raises(StoreError, match="Is a directory"):
        Database(home)
    assert content(store) == OLD_CONTENT


def test_a_damaged_store_is_not_migrated_and_spoils_no_backup(home, store, next_version):
    next_version()
    backup = shutil.copy(store, home / "store-0002.backup.sqlite")
    store.write_bytes(damaged := store.read_bytes()[:-4096] + b"?" * 4096)
    with pytest.raises(StoreError, match="is damaged"):
        Database(home)
    assert (store.read_bytes(), content(backup)) == (damaged, OLD_CONTENT)


@pytest.mark.parametrize(
    "damage",
    [
        "DROP TABLE alembic_version",
        "DELETE FROM alembic_version",
        "UPDATE alembic_version SET version_num = '#'",
    ],
)
def test_a_store_that_lost_its_version_is_not_taken_for_a_new_one(home, store, damage):
    change(store, damage)
    before = store.read_bytes()
    with pytest.raises(StoreError, match=r"is damaged.*format"):
        Database(home)
    assert store.read_bytes() == before


def test_an_emptied_store_keeps_its_log(home, store):
    store.write_bytes(b"")
    (log := home / "store.sqlite-wal").write_bytes(b"the newest pages")
    with pytest.raises(StoreError, match=r"is damaged.*empty"):
        Database(home)
    assert (store.read_bytes(), log.read_bytes()) == (b"", b"the newest pages")
