import sqlite3
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.store.database import Database, StoreError, _migrate
from mimoflow_desktop.store.tables import metadata
from support.runner import Runner


def test_the_migrations_make_the_tables_that_a_new_store_has(home):
    special = "SELECT name, iif(sql LIKE '%VIRTUAL%', sql, sql LIKE '%AUTOINCREMENT%') FROM sqlite_master ORDER BY 1"
    with create_engine("sqlite://").begin() as migrated:
        _migrate(migrated)
        not_the_index = {"include_name": lambda name, *_: not (name or "").startswith("search_")}
        assert compare_metadata(MigrationContext.configure(migrated, opts=not_the_index), metadata) == []
        expected = migrated.exec_driver_sql(special).all()
    with closing(Database(home)) as database, database.reading() as connection:
        assert connection.exec_driver_sql(special).all() == expected
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2


@pytest.mark.parametrize("kind", ["newer", "damaged"])
def test_a_newer_or_damaged_store_is_refused_untouched(home, kind):
    Database(home).close()
    path = home / "store.sqlite"
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9000'")
    if kind == "damaged":
        path.write_bytes(b"rubbish" + path.read_bytes()[7:])
    before = path.read_bytes()
    with pytest.raises(StoreError, match="newer MiMoFlow" if kind == "newer" else "not a database"):
        Database(home)
    assert path.read_bytes() == before


def test_runs_are_paged_searched_renamed_and_deleted(project, model):
    with closing(Runner(project)) as flow:
        history = flow.service.history
        said = flow.run("await agent(P('a', {say: ['数据', '库很快'].join('')}))")
        given = flow.run("return '100%' + \"sure\"", args={"topic": 'a "Quoted" C:\\path'})
        flow.wait(history.rename(said.id, "My Favourite"))

        def found(search):
            return [run.id for run in flow.wait(history.runs(search=search))]

        assert found("据库") == found("favourite 很快") == [said.id]
        assert found('"quoted"') == found("c:\\PATH") == found("0%s") == [given.id]
        assert found("usage") == found("1%e") == found("据库 quoted") == []
        assert len(flow.wait(history.runs(project.path, limit=1))) == 1

        live = flow.start("await agent(P('b', {gate: 'never'}))")
        with pytest.raises(Refused, match="still running"):
            flow.wait(history.delete(live.id))
        flow.wait(history.delete(said.id))
        assert found("") == [live.id, given.id] and not flow.service.store.runs.read(said.id)


def test_one_damaged_run_hides_no_other_and_is_not_shown_as_running(project, model, home):
    with closing(Runner(project)) as flow:
        damaged, sound = flow.run("return 1").id, flow.run("return 2").id
    with closing(sqlite3.connect(home / "store.sqlite")) as connection, connection:
        connection.execute("UPDATE runs SET status = 'running' WHERE id = ?", [damaged])
        connection.execute("UPDATE events SET data = '{' WHERE run = ?", [damaged])
    with closing(Runner(project)) as flow:
        assert [run.status for run in flow.wait(flow.service.history.runs())] == ["completed", "interrupted"]
        assert flow.wait(flow.service.history.view(sound)).ended.result == 2
        with pytest.raises(StoreError, match="damaged record"):
            flow.wait(flow.service.history.view(damaged))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_a_data_folder_that_existed_is_made_private(home):
    home.mkdir(exist_ok=True)
    home.chmod(0o755)
    Database(home).close()
    assert home.stat().st_mode & 0o777 == 0o700
