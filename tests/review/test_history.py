"""The commits that a merge leaves on the user's branch."""

import pytest

from mimoflow_desktop.runtime.review import MergeRequest
from support.project import until
from support.scripts import turns


def adds(name, then=""):
    return f"W('{name}', '1'), {{say: 'Added {name}.'}}, {then}", ""


def log(project):
    """Subjects with their number of parents, oldest first, without the project's first commit."""
    rows = [
        line.split("|")
        for line in project.git("log", "--reverse", "--topo-order", "--format=%s|%p").splitlines()
    ]
    return [(subject.lower(), len(parents.split())) for subject, parents in rows[1:]]


def test_each_worktree_gives_one_commit_that_the_hooks_have_seen_and_undo_takes_back(bench, project):
    ids = bench.run(adds("x", "W('x', '2'), {say: 'Done'}"), adds("y"), adds("z"))
    bench.finish(bench.review.ask(ids[0], "Make it two"))
    project.write(".git/hooks/commit-msg", '#!/bin/sh\nprintf "\\nSeen" >> "$1"\n').chmod(0o755)
    before = bench.checkout()
    bench.wait(bench.review.merge(MergeRequest(ids)))
    assert log(project) == [("add x", 1), ("add y", 1), ("add z", 1)]
    assert project.git("log", "-3", "--format=%b", "--name-only").split() == [
        "Seen",
        "z",
        "Seen",
        "y",
        "Seen",
        "x",
    ]
    assert (project.read("x"), bench.checkout()[1]) == ("2", "")
    bench.wait(bench.review.undo(str(project.path)))
    assert bench.checkout() == before


def test_an_agents_own_commits_are_kept(bench, project):
    steps = "B('touch x && git add x && git commit -qm First'), W('y', '1'), {say: 'Added y.'}"
    bench.wait(bench.review.merge(MergeRequest(bench.run((steps, "")))))
    assert {"first", "add y"} <= {subject for subject, parents in log(project) if parents == 1}


@pytest.mark.parametrize("options", [["--keep-commits"], ["-m", "Both"], []])
def test_a_merge_commit_is_made_when_asked_for(bench, project, options):
    if not options:
        project.git("config", "merge.ff", "false")
    ids = bench.run(adds("x"), adds("y"))
    assert project.cli("worktrees", "merge", *ids, *options).returncode == 0
    assert log(project)[-1][1] == 2


def test_a_resumed_agents_message_replaces_that_of_the_crashs_commit(project, model):
    steps = "W('x', '1'), {gate: 'go', say: 'Added retries.'}"
    process = project.start(f"await agent(P('a', {steps}), {{isolation: 'worktree'}})")
    until(lambda: turns(model, "a") == [0, 1])
    process.kill()
    process.wait()
    (worktree,) = project.json("worktrees", "list")
    subjects = lambda: project.git("log", "--format=%s", f"main..{worktree['branch']}").lower()  # noqa: E731
    assert subjects() == "update x\n"
    model.open("go")
    assert project.json("resume", project.json("runs")[0]["runID"])["status"] == "completed"
    assert subjects() == "add retries\n"
