"""Who owns a run. The system frees the lock when its holder dies, so liveness is never a guess."""

from filelock import BaseFileLock, FileLock, Timeout

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home
from mimoflow_desktop.store.database import StoreError


def own_run(run_id: str, patience: float = 0) -> BaseFileLock | None:
    """The run's lock, held; or None if someone else has it."""
    lock = FileLock(home() / "locks" / run_id, thread_local=False)
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        return None
    except OSError as error:
        raise StoreError(
            tr("The run cannot be locked at {path}: {reason}.", path=lock.lock_file, reason=error.strerror)
        ) from error
    return lock


def is_owned(run_id: str) -> bool:
    if lock := own_run(run_id):
        lock.release()
    return not lock


def own_worktree(id: str) -> BaseFileLock | None:
    """A worktree's lock, held while a person's decision on it is carried out; or None if it is taken."""
    return own_run(f"worktree-{id}")
