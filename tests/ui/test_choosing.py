"""What is chosen and shown before paying: the folded choices, reuse, and the forecast."""

import pytest

from mimoflow_desktop.core.settings import save_setting
from mimoflow_desktop.ui.routes import ToGallery, ToRun
from support.forms import choose_workflow, click_run, control, enter
from support.run_page import Watcher, watch
from support.scripts import MODEL

OTHER = "anthropic/scripted"
SURVEY = (
    """await parallel(['a.txt', 'b.txt'].map((path) => () => agent(P(path, R(path), {}), {label: path})))"""
)


@pytest.fixture
def user(launch, project, model):
    save_setting(("models", "default"), MODEL)
    save_setting(("models", "prices", MODEL), {"input": 1000, "output": 0})  # ten cents a request
    return launch(project.path)


def test_the_folded_choices_reach_the_run_and_stay_in_sight(user, launch, project, model):
    save_setting(("models", "prices", OTHER), {"input": 1, "output": 1})
    body = "phase('Find'); await agent('a'); phase('Write'); await agent('b'); return budget.total"
    project.workflow(body, meta="phases: ['Find', 'Write']")
    user.app.go(ToGallery())
    page = choose_workflow(user, "test")
    assert not page.more.budget.isVisible() and not page.reuse.isVisible()
    user.until(control(user, "Stop at").isEnabled)
    control(user, "Stop at").setFocus()
    user.press("Tab", "Space", "Tab", "H", "Tab")
    assert page.more.budget.hasFocus()
    enter(user, "Token budget", "lots")
    enter(user, "Model for Find", "nobody/x")
    user.click("More choices")
    user.click("Run")
    user.sees("Enter a number of tokens")
    enter(user, "Token budget", "50k")
    user.click("Run")
    user.sees("names no model")
    assert not model.log
    enter(user, "Model for Find", OTHER)
    view = click_run(user)
    assert view.ended.result == 50_000 and model.log[1]["effort"] == "high"
    assert [agent.model for agent in view.agents.values()] == [OTHER, MODEL]

    user = launch(project.path)
    choose_workflow(user, "test")
    user.sees(f"Effort: high · Token budget: 50k · Find: {OTHER}")


def test_a_finished_run_is_run_again_for_what_changed(user, project, model):
    first = watch(user, SURVEY, effort="low")
    first.ends()
    project.write("b.txt", "new\n")
    model.log.clear()
    user.click("Run what changed")
    user.sees("Last time: 2 agents · 440 tokens · $0.40")
    second = Watcher(user, click_run(user).id)
    assert {entry["id"] for entry in model.log} == {"b.txt"}
    user.sees("$0.20 · saved $0.20 by reuse")
    second.open("a.txt", f"reused from {first.view.id[:6]}")
    user.click(f"reused from {first.view.id[:6]}")
    assert user.app.route == ToRun(first.view.id)


def test_running_again_asks_which_version_once_the_script_has_changed(user, project):
    project.workflow("return 'old'")
    choose_workflow(user, "test")
    first = click_run(user)
    project.workflow("return 'new'")
    for version, result in (("As it ran", "old"), ("As it is now", "new")):
        user.app.go(ToRun(first.id))
        user.click("Run again")
        user.click(version)
        assert click_run(user).ended.result == result


def test_the_tick_reuses_the_last_run_and_is_not_kept(user, project):
    project.workflow(SURVEY)
    for ticked, reused in ((False, 0), (True, 2), (False, 0)):
        user.app.go(ToGallery())
        choose_workflow(user, "test")
        if ticked:
            user.click("Reuse earlier answers that still hold")
        assert click_run(user).reused == reused


def test_a_forecast_waits_for_finished_agents_and_ends_with_the_run(user, model):
    body = """const step = (n) => n < 3 ? {delay: 1, gate: 'first'} : {gate: 'rest'}
    await parallel([...Array(9)].map((_, n) => () => agent(P('a' + n, step(n)))))"""
    run = watch(user, body, limits={"concurrency": 3})
    user.until(lambda: len(model.log) == 3)
    user.qtbot.wait(1100)
    assert not run.page.forecast.isVisible()
    model.open("first")
    assert user.sees("6 agents to go: about").text().endswith("s and $0.60")
    model.open("rest")
    run.ends()
    assert not run.page.forecast.isVisible()
