"""Opens the SQLite file, brings it to this version, and hands out connections. All of it blocks."""

import sqlite3
import stat
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec import DecodeError
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError, IntegrityError, ProgrammingError

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.store.tables import VERSION, create_tables

BUSY_SECONDS = 30
HURRIED_SECONDS = 1  # the same while a person waits: enough for the commits of other processes
BUSY_STEP_MS = 250
MIGRATIONS = Path(__file__).with_name("migrations")


class StoreError(Refused):
    """The disk is full, or the file is locked, read-only, damaged or too new."""


class StoreUnavailable(StoreError):
    """The file is sound, and the same thing may work in a moment."""


class Database:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "store.sqlite"
        self._engine = create_engine(
            URL.create("sqlite", database=str(self.path)),
            connect_args={"timeout": BUSY_SECONDS},
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)
        # Threads queue here, because SQLite makes a second writer sleep and poll.
        self._writer = threading.Lock()
        self._watcher: Connection | None = None
        self._watching = threading.Lock()  # closing a connection under a query crashes the process
        try:
            with self._explained():
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                _make_private(folder)
                if self._version() != VERSION:
                    with FileLock(folder / "store.lock"):
                        self._upgrade()
        except StoreError:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._explained(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self, hurried: Callable[[], bool] | None = None) -> Iterator[Connection]:
        """A locked store is waited for `BUSY_SECONDS`, or only `HURRIED_SECONDS` once `hurried` says so."""
        with self._writer, self._explained(), self._engine.begin() as connection:
            if hurried:
                _begin_in_steps(connection, hurried)
            yield connection

    def generation(self) -> int:
        """A number that changes whenever anyone has committed."""
        with self._watching, self._explained():
            self._watcher = self._watcher or self._engine.connect()
            return int(self._watcher.exec_driver_sql("PRAGMA data_version").scalar_one())

    def shrink(self) -> None:
        """Gives the room of deleted rows back to the disk. Nobody can write meanwhile."""
        with self.writing() as connection:
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._watching:
            if self._watcher:
                self._watcher.close()
        self._engine.dispose()

    def _version(self) -> str:
        """The store's format, or nothing for a new store."""
        # SQLite would take an emptied file for a new one, and delete the log that holds its newest pages.
        if _size(self.path.with_name(f"{self.path.name}-wal")) and _size(self.path) == 0:
            raise self._damaged(tr("the file is empty"))
        with self._engine.connect() as connection:
            ask = connection.exec_driver_sql
            if not (tables := ask("SELECT name FROM sqlite_master").scalars().all()):
                return ""
            marked = "alembic_version" in tables
            version = str(marked and ask("SELECT version_num FROM alembic_version").scalar())
        if not (version.isdecimal() and int(version) and len(version) == len(VERSION)):
            raise self._damaged(tr("it does not say which format it has"))
        if version > VERSION:
            raise StoreError(
                tr(
                    "{path} was written by a newer MiMoFlow (format {version}; this one reads "
                    "{other_version}). It has not been touched. Upgrade MiMoFlow to open it.",
                    path=self.path,
                    version=version,
                    other_version=VERSION,
                )
            )
        return version

    def _upgrade(self) -> None:
        if (version := self._version()) == VERSION:  # another process was first
            return
        if version:
            self._refuse_if_in_use()
            self._back_up(self.path.with_name(f"store-{version}.backup.sqlite"))
        with self._engine.begin() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            # SQLite alters a table by dropping it, which would cascade to every event.
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")  # the driver would leave DDL out of the transaction
            if version:
                _migrate(connection)
            else:
                create_tables(connection)
        self._engine.dispose()  # new connections have their foreign keys back

    def _refuse_if_in_use(self) -> None:
        """Refuses to upgrade while an older MiMoFlow holds a lock, as it would fail on the new tables."""
        for path in (self.path.parent / "locks").glob("*"):
            try:
                if path.is_file():
                    with FileLock(path, timeout=0.5):  # whoever lists runs holds one for a moment
                        pass
            except Timeout:
                text = tr(
                    "An older MiMoFlow is still working on {run}, so the store cannot be upgraded yet. "
                    "Let that end, or pause it there. Then quit the older MiMoFlow, and try again."
                )
                raise StoreError(text.format(run=path.name)) from None

    def _back_up(self, target: Path) -> None:
        """Copies the store. Only a whole copy of a sound one takes the place of an earlier backup."""
        with (
            tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch,
            closing(sqlite3.connect(self.path, timeout=BUSY_SECONDS)) as store,
        ):
            if store.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise self._damaged(tr("it fails SQLite's check"))
            with closing(sqlite3.connect(Path(scratch, "copy"))) as copy:
                store.backup(copy)
            Path(scratch, "copy").replace(target)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (IntegrityError, ProgrammingError):
            raise
        except DBAPIError as error:
            raise self._translated(error.orig) from error
        except sqlite3.Error as error:
            raise self._translated(error) from error
        except DecodeError as error:
            raise StoreError(
                tr("The store {path} holds a damaged record: {error}.", path=self.path, error=error)
            ) from error
        except OSError as error:
            raise StoreUnavailable(self._unusable(error.strerror)) from error

    def _translated(self, error: BaseException | None) -> StoreError:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                return self._damaged(str(error))
            case sqlite3.SQLITE_BUSY:
                return StoreUnavailable(self._unusable(tr("another program keeps it locked")))
            case sqlite3.SQLITE_FULL:
                return StoreUnavailable(self._unusable(tr("the disk is full")))
            case sqlite3.SQLITE_IOERR | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY:
                return StoreUnavailable(self._unusable(_why_unwritable(self.path.parent) or error))
        return StoreError(self._unusable(error))

    def _unusable(self, why: object) -> str:
        return tr("The store {path} cannot be used: {why}.", path=self.path, why=why)

    def _damaged(self, how: str) -> StoreError:
        return StoreError(
            tr(
                "The store {path} is damaged: {how}. It has been left in place. To go on, move it and "
                "its -wal file elsewhere, and put a backup there if you have one.",
                path=self.path,
                how=how,
            )
        )


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, VERSION)


def _begin_in_steps(connection: Connection, hurried: Callable[[], bool]) -> None:
    """Takes the write lock. SQLite's own wait for it cannot be interrupted."""
    sqlite, began = connection.connection.driver_connection, time.monotonic()
    assert sqlite
    sqlite.execute(f"PRAGMA busy_timeout={min(BUSY_STEP_MS, BUSY_SECONDS * 1000):.0f}")
    try:
        while not sqlite.in_transaction:
            try:
                sqlite.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                waited = time.monotonic() - began
                if not busy or waited >= BUSY_SECONDS or (waited >= HURRIED_SECONDS and hurried()):
                    raise
    finally:
        sqlite.execute(f"PRAGMA busy_timeout={BUSY_SECONDS * 1000:.0f}")


def _why_unwritable(folder: Path) -> str | None:
    """The system's reason, found by a small write, since SQLite does not give it."""
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(b"?")
    except OSError as error:
        return error.strerror
    return None


def _make_private(folder: Path) -> None:
    """Shuts other users out of the data folder, and so out of all in it. One such as /tmp is not ours."""
    mode = folder.stat().st_mode
    if mode & 0o077 and not mode & stat.S_ISVTX:
        with suppress(OSError):  # it is read-only or another's, and opening the store says what matters
            folder.chmod(mode & 0o700)


def _size(path: Path) -> int | None:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return None


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.executescript("PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON;")
