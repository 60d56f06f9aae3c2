"""Gives a run to a process of its own, which outlives this one. `runtime/detached.py` is that process."""

import os
import pickle
import subprocess

import msgspec
from msgspec import Struct

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.log import log_path
from mimoflow_desktop.core.paths import home
from mimoflow_desktop.core.processes import python_child, start_unattached
from mimoflow_desktop.runtime.engine.choices import NoModel
from mimoflow_desktop.runtime.engine.launch import StartRun
from mimoflow_desktop.runtime.engine.resume import Resumption

PROGRAM = "mimoflow_desktop.runtime.detached"


class ResumeRun(Struct, frozen=True):
    """The arguments of `Service.resume`."""

    run_id: str
    how: Resumption = Resumption()


class TakeOver(Struct, frozen=True):
    """The argument of `Service.take_over`."""

    run_id: str


Job = StartRun | ResumeRun | TakeOver


class Launched(Struct):
    """The one line that the process prints: the run that it has stored, or why it has none."""

    run_id: str = ""
    refusal: str = ""
    no_model: bool = False


def spawn(job: Job) -> str:
    """Gives the run's id once the new process owns the run. Raises Refused. Blocks."""
    try:
        process = start_unattached(
            python_child(PROGRAM),
            cwd=home(),  # so that it holds no folder of the user's
            env=os.environ | {"MIMOFLOW_HOME": str(home())},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert process.stdin and process.stdout
        with process.stdout:
            with process.stdin:
                pickle.dump(job, process.stdin)
            line = process.stdout.readline()
    except OSError as error:
        raise Refused(tr("The run cannot start: {error}", error=error)) from error
    if not line:
        raise Refused(tr("The run's process ended as it started. {log} may say why.", log=log_path()))
    launched = msgspec.json.decode(line, type=Launched)
    if launched.refusal:
        raise (NoModel if launched.no_model else Refused)(launched.refusal)
    return launched.run_id
