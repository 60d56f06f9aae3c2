"""A new user's first run, by clicks, in an app that is killed half way."""

import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from built_ins.stage import Actors, gives
from PySide6.QtWidgets import QListView, QWidget

from mimoflow_desktop.core.settings import save_setting
from support.forms import choose_workflow
from support.run_page import Watcher, said
from support.scripts import MODEL

READ = {"tool": "read", "input": {"path": "a.txt"}}
FOUND = {"value": {"purpose": "Holds alpha", "key_files": ["a.txt"]}}


def first_half(launch):
    """Collected only by the process that the test below starts, and kills."""
    os.environ["MIMOFLOW_HOME"], os.environ["OPENAI_BASE_URL"] = (
        os.environ["KEPT_HOME"],
        os.environ["MODEL_AT"],
    )
    user = launch(Path(os.environ["PROJECT"]))
    choose_workflow(user, "parallel-understand")
    user.click("Run")
    run = Watcher(user, user.until(lambda: getattr(user.app.route, "run_id", None)))
    run.row("quick", "Done")
    run.open("slow")
    user.until(
        lambda: any(
            agent.label == "slow" and agent.doing == "model" and agent.tools
            for agent in run.view.agents.values()
        )
    )
    user.until(lambda: any("a.txt" in row.accessibleName() for row in user.visible(QWidget, run.page.panel)))
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.fixture
def actors(monkeypatch):
    with closing(Actors()) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        yield server


def test_click_run_watch_kill_resume_and_read(launch, project, actors, home):
    save_setting(("models", "default"), MODEL)
    actors.parts = {
        "Divide": gives(["quick", "slow"]),
        "Read": lambda prompt: [READ, FOUND | {"gate": "later"} if prompt.endswith("slow") else FOUND],
        "Write": gives("# The map\n\nStart at `a.txt`."),
    }
    given = {"KEPT_HOME": str(home), "MODEL_AT": f"{actors.url}/v1", "PROJECT": str(project.path)}
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-n0",
        "-pno:cacheprovider",
        "-opython_functions=first_half",
        __file__,
    ]
    app = subprocess.run(command, env=os.environ | given, capture_output=True, text=True)
    assert app.returncode == -signal.SIGKILL, app.stdout

    user = launch()
    assert user.app.project == project.path
    (runs,) = user.until(lambda: user.visible(QListView, user.window.sidebar))
    at = user.until(lambda: [at for at, text in enumerate(said(runs)) if "Interrupted" in text])[0]
    user.click_row(runs, runs.model().index(at, 0))
    user.sees("2 results are reused. 1 agent continues where it stopped.")
    run, asked = Watcher(user, user.app.route.run_id), len(actors.log)
    actors.open("later")
    user.click("Resume")
    assert run.ends(passes=2).startswith("# The map")
    run.reads("Start at a.txt.")
    assert [entry["turn"] for entry in actors.log[asked:]] == [1, 0]
