"""Makes the manual's screenshots from the real window, with a scripted model.

uv run pytest -n0 tests/screenshots.py
"""

import json
from pathlib import Path

import pytest
from ui.conftest import launch, qt_loop  # noqa: F401

from mimoflow_desktop.core.settings import save_setting
from mimoflow_desktop.ui.routes import ToReview
from support.project import Project
from support.run_page import Watcher
from support.scripts import MODEL

IMAGES = Path(__file__).parents[1] / "docs" / "images"
FILES = [
    "billing/client.py",
    "billing/webhooks.py",
    "legacy/soap.py",
    "orders/sync.py",
    "orders/export.py",
    "search/index.py",
]
BEFORE = """\
import logging

import requests

log = logging.getLogger(__name__)


def send(order, token):
    url = f"{API}/charges"
    r = requests.post(url, json=order)
    if not r.ok:
        raise ChargeFailed(r.text)
    return r.json()
"""
AFTER = (
    BEFORE.replace("requests", "httpx")
    .replace("json=order", "json=order, timeout=10")
    .replace("not r.ok", "r.is_error")
)
SUMMARY = "Moved to `httpx`. It has no `ok`, so the test is now `is_error`, and the timeout is explicit."


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path / "shop-api")
    for name in FILES:
        made.write(name, BEFORE)
    made.commit()
    return made


def test_screenshots(launch, project, model, monkeypatch):  # noqa: F811
    from support import model_server

    def play(messages):
        task = model_server.text_of(next(each for each in messages if each["role"] == "user")["content"])
        turn, file = sum(each["role"] == "assistant" for each in messages), task.split()[-1].rstrip(".")
        last = {"legacy": {"fail": [400]}, "billin": {}}.get(file[:6], {"gate": "later"})
        steps = [
            {"tool": "read", "input": {"path": file}, "tokens": 900, "delay": 1},
            {"tool": "write", "input": {"path": file, "content": AFTER}, "tokens": 2400, "delay": 1},
            {"say": SUMMARY, "tokens": 300} | last,
        ]
        return file, turn, steps[turn] if file in FILES else {"say": "Six files import requests."}

    def save(name):
        user.qtbot.wait(1500)
        IMAGES.mkdir(exist_ok=True)
        assert user.window.grab().save(str(IMAGES / f"{name}.png"))

    monkeypatch.setattr(model_server, "find_step", play)
    save_setting(("models", "default"), MODEL)
    save_setting(("models", "prices", MODEL), {"input": 3, "output": 15})
    save_setting(("theme",), "dark")
    user = launch(project.path)
    user.window.resize(1280, 760)
    body = f"""phase("Discover"); await agent("List the files that use requests.", {{ label: "Find the files" }});
        phase("Migrate"); await parallel({json.dumps(FILES)}.map((file) => () =>
          agent(`Replace requests with httpx in ${{file}}.`, {{ label: file, isolation: "worktree", check: "! grep requests " + file }})));
        phase("Report")"""
    view = user.start(
        body,
        "use-httpx",
        'phases: ["Discover", "Migrate", "Report"]',
        allow=["bash"],
        limits={"concurrency": 3},
    )
    run = Watcher(user, view.id)
    user.until(lambda: sum(entry["turn"] == 2 for entry in model.log) == len(FILES))
    run.open(FILES[0], "Done")
    save("run")

    model.open("later")
    run.ends()
    user.wait(user.app.set(("theme",), "light"))
    user.app.go(ToReview())
    user.until(lambda: user.screen.board.queue and user.screen.board.settled)
    save("review")
