"""Follows the tutorial and the guides in the real window, with a scripted model, and makes their pictures.

uv run pytest -n0 tests/screenshots.py
"""

import re
from pathlib import Path

import pytest
from built_ins.conftest import actors, web  # noqa: F401
from built_ins.jobs import PAGE, changes, deep_research, tool
from built_ins.stage import gives
from PIL import Image, ImageQt
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QPlainTextEdit
from ui.conftest import launch, qt_loop  # noqa: F401

from mimoflow_desktop.core.settings import save_setting
from support.forms import choose_workflow, click_row, click_run, control, enter
from support.project import Project
from support.run_page import LEFT, Watcher
from support.scripts import MODEL

DOCS = Path(__file__).parents[1] / "docs"
FILES = [f"src/{name}.py" for name in ("billing", "catalog", "orders", "search", "shipping", "webhooks")]
CODE = """\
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
BUGS = ["The request has no timeout, so it can hang.", "The token is never sent."]


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path / "shop-api")
    for name in FILES:
        made.write(name, CODE)
    made.write("Makefile", "test:\n\tgrep -q requests src/billing.py\n")
    made.commit()
    yield made
    made.close()


@pytest.fixture
def parts(actors):  # noqa: F811
    return actors.parts


@pytest.fixture
def user(launch, project, parts):  # noqa: F811
    save_setting(("models", "default"), MODEL)
    save_setting(("models", "prices", MODEL), {"input": 3, "output": 15})
    save_setting(("theme",), "light")
    user = launch(project.path)
    user.window.resize(1200, 720)
    return user


def picture(user, name):
    user.qtbot.wait(1200)
    image = ImageQt.fromqpixmap(user.window.grab()).convert("RGB")
    image.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(
        DOCS / "images" / f"{name}.png", optimize=True
    )


def watcher(user):
    return Watcher(user, user.until(lambda: getattr(user.app.route, "run_id", None)))


def paid(steps, tokens=900):
    return [step | {"tokens": tokens, "delay": 0.5} for step in steps]


def test_the_tutorial(user, project, parts, actors, monkeypatch):  # noqa: F811
    summary = "The request now gives up after ten seconds."
    done = {"summary": summary, "commitMessage": "Add a timeout to billing requests"}
    more = changes(FILES[0], "timeout=10", "timeout=30", done | {"summary": "It now waits 30 seconds."})
    parts["Do this task"] = paid(changes(FILES[0], "json=order", "json=order, timeout=10", done) + more)
    for name in ("OLLAMA", "LMSTUDIO"):  # the set-up looks for these
        monkeypatch.setenv(f"{name}_BASE_URL", f"{actors.url}/none")
    user.wait(user.app.set(("models", "default"), None))

    enter(user, "What should be done?", "Add a timeout to the request in src/billing.py")
    user.click("Set up a model…")
    enter(user, "Address or key", actors.url, finish=True)
    click_row(user, "Its models", "scripted")
    user.until(lambda: user.button("Run task"))
    user.wait(user.app.set(("models", "default"), MODEL))  # the same server, by a name that has a price
    user.sees("make test")
    picture(user, "start")
    click_run(user, "Run task")

    user.click("Review")
    viewer = user.until(lambda: user.screen.viewer)
    card = user.until(lambda: viewer.page and next((each for each in viewer.page.cards if each.loaded), None))
    user.qtbot.mouseClick(viewer.viewport(), LEFT, pos=viewer.row_rect(card, 5).topLeft() + QPoint(20, 10))
    user.qtbot.keyClicks(user.visible(QPlainTextEdit, viewer)[0], "Charges can be slow. Make it 30 seconds.")
    picture(user, "review")
    user.click("Send to the agent")
    user.sees("It now waits 30 seconds.")
    user.click("Merge…")
    user.click("Merge")
    user.sees("Merged 1 worktree into main.")
    assert "timeout=30" in project.read(FILES[0])
    user.click("Undo")
    user.until(lambda: project.git("log", "-1", "--format=%s") == "files\n")


def test_review_code(user, project, parts):
    project.write(FILES[0], CODE.replace("    if not", '    log.info("Charged with %s", token)\n    if'))
    found = [
        ("if r.ok:", "critical", "Every successful charge raises", "The `not` was lost. Put it back."),
        ("log.info(", "high", "The token is written to the log", "Log the order's id instead."),
    ]
    keys = ("quote", "severity", "title", "detail")
    findings = [dict(zip(keys, each, strict=True), file=FILES[0], line=11) for each in found]
    verdict = {"evidence": "The code does as the finding says.", "refuted": False}
    parts["Here is part"] = lambda prompt: paid(gives(verdict if "Try to refute" in prompt else findings))
    parts["Which"] = gives([[0, 1, 2], [3, 4, 5]])
    parts["Do this task"] = changes(
        FILES[0], '    log.info("Charged with %s", token)\n', "", {"summary": "Done", "commitMessage": "Fix"}
    )

    choose_workflow(user, "code-review")
    assert len(click_run(user).ended.result["findings"]) == 2
    picture(user, "findings")
    reviewed = user.app.route.run_id
    user.click("Dismiss")
    user.until(lambda: user.button("Undo"))
    user.click("Fix")
    user.until(lambda: user.app.route.run_id != reviewed)
    watcher(user).ends()
    assert len(project.json("worktrees", "list")) == 1


def test_fill_in_a_table(user, project, parts):
    bills = [("Acme Paper", 84.5), ("Northwind", 1200), ("City Power", 310.2), ("Blue Freight", 96)] * 4
    for number, (who, amount) in enumerate(bills, 101):
        project.write(f"invoices/{number}.txt", f"From {who}: {amount + number - 101:.2f}")

    def fill(prompt):
        who, amount = re.search(r"From (.*): ([\d.]+)", prompt).groups()
        return paid(gives({"columns": {"Billed by": who, "Amount": float(amount)}}), 60)

    columns = {"Billed by": "text", "Amount": "number"}
    parts["Propose"] = gives(
        [{"name": key, "type": kind, "description": key} for key, kind in columns.items()]
    )
    parts["Fill"] = fill

    choose_workflow(user, "tabulate")
    enter(user, "Source", "invoices")
    enter(user, "Task", "Who billed us, and how much?")
    user.click("Run")
    user.click("Answer…", user.window.inbox)
    user.until(lambda: user.button("Try these again"))
    user.click("Fill the rest")
    assert len(watcher(user).ends()["rows"]) == len(bills)
    assert (project.path / "invoices-table.xlsx").exists()
    picture(user, "table")


def test_research_a_question(user, parts, web):  # noqa: F811
    web.pages["/water"] = PAGE
    save_setting(("projects", str(user.app.project), "allow"), [f"external:{web.url}/*"])
    parts |= deep_research(web.url).parts

    choose_workflow(user, "deep-research")
    enter(user, "Question", "Does water boil?")
    assert "It boils [1]." in click_run(user).ended.result["answer"]
    user.until(lambda: user.button("Save as…"))


def test_write_a_script_then_watch_resume_and_schedule_it(user, project, parts, actors):  # noqa: F811
    def find(prompt):
        return paid([tool("read", path=prompt.split()[-1].rstrip(".")), *gives(BUGS)])

    def check(prompt):
        file = re.search(r"src/\w+\.py", prompt)[0]
        answer = {"say": "Both are real. `requests.post` has no `timeout`, and `token` is never used."}
        return paid([tool("read", path=file), answer | ({} if file in FILES[:3] else {"gate": "later"})])

    parts |= {"List the bugs": find, "Which of these": check}
    guide = (DOCS / "guides/first-script.md").read_text("utf-8")

    user.press("Ctrl+N")
    editor = user.until(lambda: hasattr(user.screen, "dry") and user.screen)
    user.until(lambda: editor.text.names)
    QApplication.clipboard().setText(re.search(r"```js\n(.*?)```", guide, re.S)[1])
    for key in (Qt.Key.Key_A, Qt.Key.Key_V, Qt.Key.Key_Home):
        user.qtbot.keyClick(editor.text, key, Qt.KeyboardModifier.ControlModifier)
    user.until(lambda: editor.dry.view and len(editor.dry.view.agents) == 2 * len(FILES))
    assert not editor.problems.list.rows
    picture(user, "editor")
    user.click("Save")
    user.until(QApplication.activeModalWidget)
    user.click("Save")
    user.until((project.path / ".mimoflow/workflows/find-bugs.js").exists)
    user.click("Run")
    control(user, "Files")
    user.click("Run")

    run = watcher(user)
    user.until(lambda: len(actors.log) == 4 * len(FILES) and run.view.summary().succeeded == 9)
    run.open(FILES[0], "Both are real")
    picture(user, "run")
    user.press("Escape")
    user.click("Stop")
    user.click("Stop the run")
    run.ends("cancelled")
    user.until(lambda: user.button("Resume"))
    picture(user, "resume")
    actors.open("later")
    user.click("Resume")
    assert len(run.ends(passes=2)) == len(FILES)
    assert len(actors.log) == 4 * len(FILES) + 3

    project.write(FILES[0], CODE + "# edited\n")
    user.click("Run what changed")
    control(user, "Files")
    user.click("Run")
    again = watcher(user)
    again.ends()
    assert again.view.summary().reused == 2 * len(FILES) - 2

    choose_workflow(user, "find-bugs")
    user.click("Schedule…")
    user.click("Reuse the last run's answers")
    user.click("Save")
    user.until(lambda: project.json("schedule", "list"))
