import os

import pytest

from mimoflow_desktop.agents.tools.temp_folder import remove_abandoned
from support.project import until


@pytest.fixture
def temp(tmp_path, monkeypatch):
    folder = tmp_path / "temp 临时"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def holding(project, temp, name):
    """A run whose command has filled its temporary folder and waits; and that folder."""
    command = f'cd "$TMPDIR"; mkdir -p shut/in; chmod 500 shut; touch {name}; sleep 600'
    process = project.start(f"await sh('{command}')", "--allow", "bash")
    until(lambda: list(temp.glob(f"*/{name}")))
    return process, next(temp.glob(f"*/{name}")).parent


def test_the_next_process_removes_a_killed_ones_folder_and_no_other(project, model, temp, home):
    (temp / "mimoflow-of-another-store").mkdir()
    _, in_use = holding(project, temp, "alive")
    victim, abandoned = holding(project, temp, "killed")
    victim.kill()
    victim.wait()
    assert abandoned.exists()
    assert project.start("return 1").wait() == 0
    assert set(temp.iterdir()) == {in_use, temp / "mimoflow-of-another-store"}
    assert {path.stem for path in (home / "locks/temp").iterdir()} == {in_use.name}


def test_a_note_that_was_cut_short_removes_nothing(bench, temp, home):
    (home / "locks/temp").mkdir(parents=True)
    (home / "locks/temp/mimoflow-1.path").write_bytes(os.fsencode(temp))
    bench.wait(bench.tools.close())
    assert temp.exists() and not list((home / "locks/temp").iterdir())


def test_a_process_keeps_the_folders_of_its_own_agents(bench):
    bench.call("write", path="$TMPDIR/note", content="kept")
    remove_abandoned()
    assert bench.call("read", path="$TMPDIR/note").text == "1\tkept"
