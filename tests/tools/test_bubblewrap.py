import subprocess

import pytest

from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.agents.permissions.sandbox import bubblewrap
from mimoflow_desktop.agents.permissions.sandbox.plan import Plan


def test_a_command_runs_though_a_folder_that_it_could_read_has_just_gone(tmp_path):
    if sandbox.detect()[0] != "bubblewrap":
        pytest.skip("needs bubblewrap")
    own, temp, sibling = (tmp_path / name for name in ("own", "temp", "sibling"))
    for folder in (own, temp, sibling):
        folder.mkdir()
    plan = Plan(own, temp, writable=[own, temp], frozen=[], hidden=[], visible=[sibling], network=False)
    wrapper = bubblewrap.wrapper(plan)
    sibling.rmdir()
    done = subprocess.run([*wrapper, "echo", "ran"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("ran\n", "")
