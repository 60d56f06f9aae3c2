"""Job Objects, with which Windows ends a process together with all that it has started.

Following parent ids, as `taskkill /T` does, misses the children of a process that has already exited.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import pywintypes
import win32api
import win32con
import win32job

assert sys.platform == "win32"  # which also keeps type checks for other systems out of this file

SUSPENDED: int = win32con.CREATE_SUSPENDED
_jobs: dict[int, int] = {}  # by the id of the first process in each


@contextmanager
def job_for(pid: int) -> Iterator[None]:
    """Puts a process that was started `SUSPENDED` in a new job, and lets it run. Raises OSError.

    The job ends on the way out. It also ends when the app dies, since that closes its only handle.
    """
    import psutil

    child = psutil.Process(pid)
    try:
        _jobs[pid] = _new_job(pid)
    except pywintypes.error as error:
        child.kill()
        raise OSError(f"{error.funcname}: {error.strerror}") from error
    try:
        child.resume()
        yield
    finally:
        end(pid)


def end(pid: int) -> None:
    """Ends every process in the job of this one."""
    if job := _jobs.pop(pid, None):
        win32api.CloseHandle(job)


def _new_job(pid: int) -> int:
    """No process may break away from it: Git Bash would have each of its children do so."""
    job: int = win32job.CreateJobObject(None, "")  # type: ignore[func-returns-value, assignment]
    limits = win32job.QueryInformationJobObject(job, win32job.JobObjectExtendedLimitInformation)
    limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
    win32job.SetInformationJobObject(job, win32job.JobObjectExtendedLimitInformation, limits)
    process = win32api.OpenProcess(win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE, False, pid)
    win32job.AssignProcessToJobObject(job, process)
    return job
