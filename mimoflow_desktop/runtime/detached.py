"""The program that owns a detached run. It reads its job from `engine/detach.py`, and ends with the run."""

import asyncio
import logging
import os
import pickle
import sys
from contextlib import suppress

import msgspec

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.log import start_log
from mimoflow_desktop.core.startup import settle
from mimoflow_desktop.core.system import LOOP_SIGNALS, lift_limits
from mimoflow_desktop.runtime.engine.choices import NoModel
from mimoflow_desktop.runtime.engine.detach import Job, Launched, ResumeRun, TakeOver
from mimoflow_desktop.runtime.engine.launch import StartRun
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.runtime.service import Service, open_service


async def _own(job: Job) -> None:
    """Launches the job and waits for its run to end. A signal leaves the run interrupted."""
    task = asyncio.current_task()
    assert task
    for number in LOOP_SIGNALS:
        asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    try:
        async with open_service(attended=True) as service:
            view = await _launch(service, job)
            _report(Launched(view.id))
            settle()
            await service.until_idle()
    except Refused as refused:
        _report(Launched(refusal=str(refused), no_model=isinstance(refused, NoModel)))


async def _launch(service: Service, job: Job) -> RunView:
    match job:
        case StartRun():
            return await service.start(job.script, job.workspace, job.args, job.options)
        case ResumeRun():
            return await service.resume(job.run_id, job.how)
        case TakeOver():
            return await service.take_over(job.run_id)


def _report(launched: Launched) -> None:
    with suppress(OSError):  # whoever asked may have gone
        os.write(sys.stdout.fileno(), msgspec.json.encode(launched) + b"\n")


if __name__ == "__main__":
    start_log("detached")
    lift_limits()
    try:
        with suppress(asyncio.CancelledError):
            asyncio.run(_own(pickle.load(sys.stdin.buffer)))
    except Exception as error:
        logging.getLogger(__package__).error("A detached run's process failed", exc_info=error)
        raise
