"""Keeps one window for each data folder. A later launch leaves a request file for that window."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.paths import home, window_lock_path, write_atomically

PATIENCE_S = 15.0


class OpenRequest(msgspec.Struct, frozen=True):
    folder: str | None
    run_id: str | None


def requests_folder() -> Path:
    return home() / "window"


@contextmanager
def only_window(request: OpenRequest) -> Iterator[bool]:
    """True if this process is to be the window, and False once another has taken the request."""
    lock = FileLock(window_lock_path())
    try:
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        requests_folder().mkdir(exist_ok=True)
        ours = _acquired(lock) or not _handed_over(request, lock)
    except OSError as error:
        raise Refused(f"MiMoFlow cannot use its folder {home()}: {error.strerror}.") from None
    try:
        yield ours
    finally:
        lock.release()


def take_requests() -> list[OpenRequest]:
    requests = []
    for file in requests_folder().glob("*.json"):
        with suppress(FileNotFoundError):  # its sender gave up
            requests.append(msgspec.json.decode(file.read_bytes(), type=OpenRequest))
            file.unlink()
    return requests


def _handed_over(request: OpenRequest, lock: FileLock) -> bool:
    """False if that window closed instead, and the lock is now ours."""
    file, deadline = requests_folder() / f"{uuid.uuid4()}.json", time.monotonic() + PATIENCE_S
    write_atomically(file, msgspec.json.encode(request))
    try:
        while file.exists():
            if _acquired(lock, 0.05):
                return False
            if time.monotonic() > deadline:
                raise Refused(f"A MiMoFlow window is already open on {home()}, but it does not answer.")
    finally:
        file.unlink(missing_ok=True)
    return True


def _acquired(lock: FileLock, patience: float = 0) -> bool:
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        return False
    return True
