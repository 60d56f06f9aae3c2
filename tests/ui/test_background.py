"""Runs that outlive the window, and the window on another process's run."""

import pytest
from PySide6.QtWidgets import QLineEdit

from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.runtime import StartRun
from mimoflow_desktop.ui.routes import ToGallery, ToRun
from mimoflow_desktop.ui.run.page import LOG, TIMELINE
from support.project import until
from support.scripts import MODEL, script, turns


@pytest.fixture(autouse=True)
def leave_nothing_running(project, model):
    yield
    for run in project.json("runs"):
        if run["status"] == "running":
            project.cli("cancel", run["runID"])


def test_keep_running_repeats_no_request_and_the_next_window_shows_the_run(launch, project, model):
    user, closed = launch(project.path), []
    user.window.closed.connect(lambda: closed.append(True))
    body = "return parallel([agent(P('a', {...B('echo hi'), gate: 'g'}, {})), agent(P('failed', {fail: [400]}))])"
    view = user.start(body)
    user.until(lambda: turns(model, "a") and view.problems)
    user.press("Ctrl+Q")
    user.click("Keep running")
    user.sees("Moving to the background…")
    user.until(lambda: view.pausing)
    assert not closed
    model.open("g")
    user.until(lambda: closed)

    user = launch(project.path)
    assert user.app.route == ToRun(view.id) and not user.app.working
    user.click("Answer…")
    user.click("Allow once")
    page = user.until(lambda: user.screen.page)
    user.until(lambda: page.view.status == "completed")
    assert (page.view.ended.result, turns(model, "a"), turns(model, "failed")) == (["ok", None], [0, 1], [0])
    assert not page.view.reused and [line.kind for line in page.view.log].count("error") == 1


def test_the_timeline_and_log_keep_every_pass(user, model):
    body = "log('begun'); return agent(P('a', {fail: [400], delay: 0.2}), {label: 'a'})"
    view = user.start(body)
    user.until(lambda: view.ended and not view.owned)
    user.app.go(ToRun(view.id))
    user.click("Retry the failures")
    user.until(lambda: view.passes == 2 and view.ended)
    page = user.screen.page
    page.tabs.setCurrentIndex(TIMELINE)
    stretches = list(page.tab.bars._stretches(view.agents[1]))
    assert [doing for _, _, doing in stretches].count("model") == 2
    assert stretches[0][0] >= 0 and stretches[-1][1] <= view.seconds(0)
    page.tabs.setCurrentIndex(LOG)
    lines = user.until(lambda: [line.text.partition(" (")[0] for line in page.tab.lines.rows])
    assert lines == ["begun", "a failed", "Resumed", "begun"]


def test_another_processes_agent_streams_and_is_steered(user, project, model):
    body = "return agent(P('a', {say: 'word '.repeat(600), chunks: 600, gap: 0.1}))"
    view = user.wait(user.app.service.detach(StartRun(script(body), project.path, options=RunOptions(MODEL))))
    user.until(lambda: view.agents and view.agents[1].status == "running")
    user.app.go(ToRun(view.id, 1))
    panel = user.until(lambda: user.screen.page and user.screen.page.panel)
    user.until(lambda: any("word word" in entry.words for entry in panel.conversation.entries))
    assert not view.agents[1].turns and user.visible(QLineEdit, panel)
    user.click("Skip")
    user.until(lambda: view.status == "completed")
    assert view.agents[1].failure.reason == "skipped"


def test_after_a_crash_the_window_opens_on_the_interrupted_run_once(launch, project, model):
    launch(project.path)
    process = project.start("return agent(P('a', {gate: 'g'}))")
    until(lambda: model.log)
    run = until(lambda: project.json("runs"))[0]["runID"]
    process.kill()
    process.wait()
    user = launch()
    assert user.app.route == ToRun(run)
    user.sees("The app closed while this run was working")
    assert launch().app.route == ToGallery()
