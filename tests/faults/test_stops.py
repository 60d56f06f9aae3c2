"""What a stop catches half done, and what changes on disk before the resume."""

import shutil
import signal
import subprocess
import sys

import pytest

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.settings import save_setting
from mimoflow_desktop.runtime.engine.resume import Resumption
from mimoflow_desktop.runtime.review import Review
from support.project import until
from support.runner import errors, reasons
from support.scripts import MODEL, turns

EDIT = "{tool: 'edit', input: {path: 'a.txt', old_string: 'alpha', new_string: 'alpha beta'}}"
# The command, killed just before or after it puts a new a.txt in place.
KILLED_WRITING = """
import os, pathlib, sys
from mimoflow_desktop.cli import main
when, replace = sys.argv.pop(1), pathlib.Path.replace
def replace_and_die(self, target):
    if target.name != "a.txt" or when == "after":
        replace(self, target)
    if target.name == "a.txt":
        os._exit(9)
pathlib.Path.replace = replace_and_die
main()
"""


def only_run(project):
    (run,) = project.json("runs")
    return run["runID"]


def kill_writing(project, body, when):
    run = ["run", project.workflow(body), "--model", MODEL, "--allow", "edit"]
    assert (
        subprocess.run([sys.executable, "-c", KILLED_WRITING, when, *run], cwd=project.path).returncode == 9
    )
    return only_run(project)


def kill_at(project, body, moment, *flags):
    process = project.start(body, *flags)
    until(moment)
    process.kill()
    process.wait()
    return only_run(project)


def work_in(project, report):
    """The names of the files that the run's one worktree changed."""
    (worktree,) = report["worktrees"]
    return project.git("diff", "--name-only", "main", worktree["branch"]).split()


@pytest.mark.parametrize(
    ("when", "by_hand", "told", "content"),
    [
        ("before", None, "Changed a.txt.", "alpha beta\n"),
        ("after", None, "Changed a.txt.", "alpha beta\n"),
        ("before", "mine\n", "outcome is unknown", "mine\n"),
    ],
)
def test_a_caught_edit_is_settled_from_the_file(project, model, when, by_hand, told, content):
    run_id = kill_writing(project, f"await agent(P('a', R('a.txt'), {EDIT}, {{}}))", when)
    if by_hand:
        project.write("a.txt", by_hand)
    report = project.json("resume", run_id)
    assert told in model.log[-1]["last"] and turns(model, "a") == [0, 1, 2]
    assert (project.read("a.txt"), project.git("status", "--porcelain")) == (content, " M a.txt\n")
    assert any("`edit a.txt` is unknown" in line["text"] for line in report["transcript"]) == bool(by_hand)


def test_a_killed_writes_temporary_file_is_never_committed(project, model):
    body = f"await agent(P('a', W('b.txt', 'b'), {EDIT}, {{}}), {{isolation: 'worktree'}})"
    run_id = kill_writing(project, body, "before")
    project.json("worktrees", "list")  # which commits what the dead run left
    assert work_in(project, project.json("show", run_id)) == ["b.txt"]
    assert work_in(project, project.json("resume", run_id)) == ["a.txt", "b.txt"]


def test_a_command_that_was_cut_short_is_an_error_in_every_later_pass(flow, project):
    view = flow.start("return (await sh('touch began; sleep 30')).code", allow=["bash"])
    flow.until((project.path / "began").exists)
    flow.wait(flow.service.cancel(view.id))
    for _ in range(2):
        assert (flow.resume(view).status, view.ended.result, view.problems) == ("completed", None, 1)
        assert "`touch began; sleep 30` was running when the run stopped" in errors(view)[0]


@pytest.mark.parametrize("reviewed_first", [False, True])
def test_only_an_agent_whose_work_vanished_with_its_folder_starts_again(project, model, home, reviewed_first):
    body = """await parallel([P('writer', W('x.txt', 'x'), {gate: 'g'}), P('reader', R('a.txt'), {gate: 'g'})]
        .map((prompt, n) => agent(prompt, {isolation: 'worktree', label: 'agent ' + n})))"""
    run_id = kill_at(project, body, lambda: len(model.log) == 4, "--max-concurrent", 2)
    model.open("g")
    shutil.rmtree(home / "worktrees")
    if reviewed_first:
        project.json("worktrees", "list")
    report = project.json("resume", run_id)
    assert (turns(model, "writer"), turns(model, "reader")) == ([0, 1, 0, 1], [0, 1, 1])
    assert work_in(project, report) == ["x.txt"]
    assert report["transcript"][0]["text"].startswith("agent 0 starts again")


@pytest.mark.parametrize(
    "opening",
    [
        "const cwd = await worktree(); await agent(P('done', W('done.txt', 'x'), {}), {cwd});",
        "const cwd = await agent(P('done', W('done.txt', 'x'), {}), {isolation: 'worktree', schema: N});",
    ],
)
def test_a_shared_worktree_that_vanished_is_reported_and_its_agent_starts_again(
    project, model, home, opening
):
    body = opening + "await agent(P('a', W('x.txt', 'x'), {gate: 'g'}), {cwd})"
    run_id = kill_at(project, body, lambda: turns(model, "a") == [0, 1])
    model.open("g")
    shutil.rmtree(home / "worktrees")
    report = project.json("resume", run_id, code=3)
    assert "not yet committed in it is lost" in report["transcript"][-1]["text"]
    assert (work_in(project, report), turns(model, "done")) == (["done.txt", "x.txt"], [0, 1])


def test_work_that_was_committed_outlives_its_folder(flow, model, home):
    view = flow.start("await agent(P('a', W('x.txt', 'x'), {gate: 'g'}), {isolation: 'worktree'})")
    flow.until(lambda: len(model.log) == 2)
    flow.wait(flow.service.cancel(view.id))
    shutil.rmtree(home / "worktrees")
    model.open("g")
    assert (flow.resume(view).problems, view.agents[1].changed, turns(model, "a")) == (0, True, [0, 1, 1])


@pytest.mark.parametrize("step", ["{gate: 'g'}", "{...W('y.txt', 'y'), gate: 'g'}, {}"])
def test_an_agent_whose_folder_vanishes_under_it_fails(flow, model, home, step):
    view = flow.start(f"return agent(P('a', W('x.txt', 'x'), {step}), {{isolation: 'worktree'}})")
    flow.until(lambda: len(model.log) == 2)
    shutil.rmtree(home / "worktrees" / view.agents[1].worktree)
    model.open("g")
    assert reasons(flow.finish(view)) == ["actor-error"] and "vanished" in errors(view)[0]
    assert flow.resume(view).agents[1].changed


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=lambda how: how.name)
def test_a_stopped_setup_is_no_work_and_starts_afresh(project, model, home, how):
    setup = "mkdir deps && echo more >> a.txt && touch deps/half"
    body = "await agent(P('a', W('x.txt', 'x'), {}), {isolation: 'worktree'})"
    process = project.start(body, "--setup", f"{setup} && sleep 30")
    until(lambda: list(home.glob("worktrees/*/deps/half")))
    process.send_signal(how)
    process.wait(30)
    if how == signal.SIGINT:
        assert project.json("runs")[0]["worktrees"] == []
    assert work_in(project, project.json("resume", only_run(project), "--setup", setup)) == ["x.txt"]


@pytest.mark.parametrize("reviewed_first", [False, True])
def test_what_a_killed_check_left_is_no_work(project, model, home, reviewed_first):
    check = "test -e litter || { touch litter; sleep 30; }"
    body = f"await agent(P('a', W('x.txt', 'x'), {{}}), {{isolation: 'worktree', check: '{check}'}})"
    run_id = kill_at(project, body, lambda: list(home.glob("worktrees/*/litter")), "--allow", "bash")
    if reviewed_first:
        project.json("worktrees", "list")
    assert work_in(project, project.json("resume", run_id)) == ["x.txt"]


@pytest.mark.parametrize(
    ("caught", "summary"),
    [
        ("sh('touch began; sleep 30', {cwd})", "One"),
        ("agent(P('b', W('began', ''), {gate: 'g'}), {cwd})", ""),
    ],
)
def test_a_summary_outlives_a_crash_unless_another_agent_had_begun(project, model, home, caught, summary):
    body = f"const cwd = await worktree(); await agent(P('a', W('x', 'x'), {{say: 'One'}}), {{cwd}}); await {caught}"
    kill_at(project, body, lambda: list(home.glob("worktrees/*/began")), "--allow", "bash")
    (listed,) = project.json("worktrees", "list")
    assert (listed["summary"], listed["unfinished"]) == (summary, True)  # its script has not completed


@pytest.mark.parametrize(
    ("stop", "body"),
    [
        ("pause", "await agent(P('a', B(MAKE), {...B(READ), gate: 'g'}, {}), {isolation: 'worktree'})"),
        ("cancel", "const cwd = await worktree(); await sh(MAKE, {cwd}); "
            "await agent(P('a', {...B(READ), gate: 'g'}, {}), {cwd})"),
    ],
)  # fmt: skip
def test_ignored_files_outlive_a_stop_and_go_with_the_runs_end(flow, project, model, home, stop, body):
    project.write(".gitignore", "*.log\n")
    project.commit()
    commands = "const MAKE = 'echo mark-7 > build.log', READ = 'cat build.log'; "
    view = flow.start(commands + body, allow=["bash"])
    flow.until(lambda: len(model.log) == (2 if stop == "pause" else 1))
    flow.wait(getattr(flow.service, stop)(view.id))
    model.open("g")
    flow.finish(view)
    flow.wait(Review(flow.service).reconcile(project.path))
    assert flow.resume(view).status == "completed" and "mark-7" in model.log[-1]["last"]
    assert not any(home.glob("worktrees/*/build.log")) and not project.git("branch", "--list", "mimoflow/*")


def test_ignored_files_outlive_a_crash_and_go_with_the_run(flow, project, model, home):
    project.write(".gitignore", "*.log\n")
    project.commit()
    body = "await agent(P('a', B('touch build.log'), {gate: 'g'}), {isolation: 'worktree'})"
    run = kill_at(project, body, lambda: len(model.log) == 2, "--allow", "bash")
    flow.wait(Review(flow.service).reconcile(project.path))
    assert any(home.glob("worktrees/*/build.log"))
    flow.wait(flow.service.history.delete(run))
    flow.wait(Review(flow.service).reconcile(project.path))
    assert not any(home.glob("worktrees/*/build.log"))


def test_the_locks_of_a_killed_git_do_not_fail_the_resume(project, model, home):
    project.write("editor.sh", 'test -f began || { touch began; sleep 30; }; echo message > "$1"\n')
    project.commit()
    body = """const options = {cwd: await worktree(), repeatable: true};
    return (await sh("echo more >> a.txt; GIT_EDITOR='sh editor.sh' git commit -qa", options)).stderr"""
    run_id = kill_at(project, body, lambda: list(home.glob("worktrees/*/began")), "--allow", "bash")
    assert list(home.glob("worktrees/*/.git/index.lock"))
    assert project.json("resume", run_id)["result"] == ""


MOVING = """await parallel([
    agent(P('isolated', W('x.txt', 'x'), {...B('git status'), gate: 'g'}, {}), {isolation: 'worktree'}),
    agent(P('in place', R('a.txt'), {gate: 'g', ...W('y.txt', 'y')}, {}))]);
return readFile('y.txt')"""


@pytest.mark.parametrize("way", ["moved", "copied", "put back"])
def test_a_project_that_moved_resumes_with_nothing_paid_again(project, model, way):
    old, new = project.path, project.path.with_name("new place")
    save_setting(("projects", str(old), "allow"), ["edit", "bash"])
    run_id = kill_at(project, MOVING, lambda: len(model.log) == 4, "--max-concurrent", 2)
    model.open("g")
    project.path, named = new, []
    if way == "copied":  # as to another disk
        shutil.copytree(old, new)
        shutil.rmtree(old)
        assert "--workspace" in project.cli("resume", run_id).stderr
        named = ["--workspace", "."]
    else:
        old.rename(new)
    if way == "put back":
        project.json("worktrees", "list")  # which points the worktrees at the new place
        project.path = new.rename(old)
    report = project.json("resume", run_id, *named)
    assert (report["result"], work_in(project, report)) == ("y", ["x.txt"])
    assert turns(model, "isolated") == turns(model, "in place") == [0, 1, 1, 2]
    assert (report["workspace"], only_run(project)) == (str(project.path), run_id)
    assert old.exists() == (way == "put back")
    assert any("has moved" in entry["last"] for entry in model.log) == (way != "put back")


def test_a_run_is_not_resumed_in_another_project(flow, project, tmp_path):
    view, other = flow.run("return 1"), tmp_path / "other"
    subprocess.run(["git", "init", "-q", other], check=True)
    with pytest.raises(Refused, match="has not moved"):
        flow.resume(view, workspace=other)
    project.path.rename(tmp_path / "away")
    with pytest.raises(Refused, match="is not this run's project"):
        flow.resume(view, workspace=other)
    with pytest.raises(Refused, match="does not exist"):
        flow.wait(flow.service.preview(view.id, Resumption(known_folders=[other])))
