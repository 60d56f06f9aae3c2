"""Who gets a reviewer's message, what is said of the outcome, and what the merge then says."""

import json
from pathlib import Path

import pytest

from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.settings import save_setting
from mimoflow_desktop.runtime.engine.resume import Resumption
from mimoflow_desktop.runtime.followups import read_thread
from mimoflow_desktop.runtime.record.ledger import amend
from mimoflow_desktop.runtime.review.merges import MergeRequest
from support.review import committed
from support.runner import errors
from support.scripts import MODEL, script, turns

WRITE_ASKED = '@@{"id": "new", "steps": [{"tool": "write", "input": {"path": "asked", "content": ""}}, {}]}@@'


def run(bench, body, args=None):
    options = RunOptions(MODEL, allow=["bash"])
    bench.view = bench.finish(bench.service.start(script(body), bench.project.path, args, options))
    return [item.id for item in bench.items()]


def in_one_worktree(bench, steps, then=""):
    body = f"const cwd = await worktree(); await agent(P('writer', {steps}), {{cwd}}); {then}"
    (id,) = run(bench, body)
    return id


def test_a_comment_goes_to_the_last_agent_that_could_edit(bench, model):
    reporter = "await agent(P('reporter', {}), {cwd, tools: []})"
    id = in_one_worktree(bench, "W('x', '1'), {}, W('asked', '2'), {}", reporter)
    view = bench.finish(bench.review.ask(id, "Add the file."))
    assert (committed(bench, id), errors(view), turns(model, "reporter")) == (["asked", "x"], [], [0])


def test_a_stored_author_with_no_tools_gives_way_to_a_new_agent(bench):
    id = in_one_worktree(bench, "W('x', '1'), {}", "await agent(P('reporter', {}), {cwd, tools: []})")
    amend(bench.service.store.worktrees, id, ["kept"], author=(bench.view.id, max(bench.view.agents)))
    view = bench.finish(bench.review.ask(id, WRITE_ASKED))
    assert committed(bench, id) == ["asked", "x"]
    task = bench.wait(bench.service.history.conversation(view, 1)).attempts[0].messages[0]
    assert "It touches these files:\nx\n" in task.text


def test_a_follow_up_that_changed_nothing_says_so_until_one_does(bench):
    id = in_one_worktree(bench, "W('x', '1'), {}, {say: 'Done!'}, W('y', '2'), {}")
    Path(bench.entry(id).worktree.directory, "by-hand").write_text("not the agent's")
    view = bench.finish(bench.review.ask(id, "Is it right?"))
    assert [line.text for line in view.transcript] == ["The agent changed no file."]
    assert "error" not in bench.project.cli("runs").stdout
    assert [(item.left_unchanged, item.sound) for item in bench.items()] == [(True, False)]
    assert errors(bench.finish(bench.review.ask(id, "Really."))) == []
    assert [(item.left_unchanged, item.sound) for item in bench.items()] == [(False, True)]


@pytest.mark.parametrize(
    ("before", "follow_up", "state", "requests"),
    [
        ("good", "B('echo good > y'), {}", "passed", 4),
        ("good", "B('echo bad > x'), {}, B('echo good again > x'), {}", "passed", 6),
        ("bad", "B('echo worse > x'), {}", "failed", 4),
        ("good", "B('echo bad > x'), {fail: [400]}", "failed", 4),
    ],
    ids=["still passes", "broken and mended", "failed already", "the agent fails"],
)
def test_a_scripts_check_runs_again_after_a_follow_up(bench, model, before, follow_up, state, requests):
    check = "await sh('grep -q good x', {cwd, check: true})"
    id = in_one_worktree(bench, f"W('x', '{before}'), {{}}, {follow_up}", check)
    view = bench.finish(bench.review.ask(id, "More."))
    assert ([item.check for item in bench.items()], len(turns(model, "writer"))) == ([state], requests)
    (follow_up,) = bench.wait(read_thread(bench.service, bench.view.id, []))
    said = f"The check {'passes' if state == 'passed' else 'fails'}: grep -q good x"
    assert (follow_up.run.id, follow_up.message, follow_up.remarks[-1].text) == (view.id, "More.", said)


def test_a_deleted_run_takes_its_thread_along_and_its_worktree_can_still_be_asked(bench):
    id = in_one_worktree(bench, "W('x', '1'), {}, W('y', '2'), {}")
    bench.finish(bench.review.ask(id, "More."))
    bench.wait(bench.service.history.delete(bench.view.id))
    assert not bench.wait(bench.service.history.runs())
    save_setting(("models", "default"), MODEL)
    assert bench.finish(bench.review.ask(id, WRITE_ASKED)).options.parent == ""
    assert committed(bench, id) == ["asked", "x", "y"]


def test_conflict_markers_name_their_sides(bench, project):
    id = in_one_worktree(bench, "B('echo mine > a.txt'), {say: 'Changed the greeting.'}")
    project.write("a.txt", "theirs\n")
    project.commit()
    assert bench.finish(bench.review.resolve(id)).summary().shown_title == "Resolve the merge conflicts"
    first, *_, last = Path(bench.entry(id).worktree.directory, "a.txt").read_text().splitlines()
    assert first.startswith("<<<<<<< branch main (")
    assert last.lower().startswith(">>>>>>> incoming work: change the greeting (")


def merged_message(bench, ids, mode="squash"):
    bench.wait(bench.review.merge(MergeRequest(ids, mode)))
    return bench.project.git("log", "-1", "--format=%B").strip()


def test_a_squash_leads_with_the_first_change_to_code(bench):
    body = """const cwd = await worktree()
        await writeFile(`${cwd.directory}/plan.md`, 'p'); await sh('true', {cwd})
        await agent(P('a', W('x', '1'), {say: 'Added export.'}, W('y', '2'), {say: 'Renamed it.'}), {cwd})"""
    (id,) = run(bench, body)
    bench.finish(bench.review.ask(id, "Rename it."))
    assert merged_message(bench, [id]) == "Add export\n\n- Rename it"


def test_an_agent_that_only_read_the_change_can_give_its_message(bench):
    value = json.dumps({"commitMessage": "Add export\n\nAs CSV."})
    reader = f"await agent(P('r', {{value: {value}}}), {{cwd, readOnly: true, schema: {{type: 'object'}}}})"
    id = in_one_worktree(bench, "W('x', '1'), {}", reader)
    assert (bench.entry(id).label, merged_message(bench, [id])) == ("Add export", "Add export\n\nAs CSV.")


@pytest.mark.parametrize(
    ("args", "subject"),
    [({"change": "Use const everywhere."}, "Use const everywhere"), (None, "Replace var")],
)
def test_a_merge_of_several_says_what_they_share(bench, args, subject):
    each = "agent(P(f, W(f, ''), {say: `Replaced var in ${f}.`}), {isolation: 'worktree'})"
    ids = run(bench, f"for (const f of ['x', 'y']) await {each}", args)
    assert merged_message(bench, ids) == f"{subject}\n\n- Replace var in x\n- Replace var in y"


def test_one_commit_with_a_body_is_still_fast_forwarded(bench, project):
    id = in_one_worktree(bench, "W('x', '1'), {say: 'Added x. It was missing.'}")
    assert merged_message(bench, [id], "merge") == "Add x\n\nAdded x. It was missing."
    assert not project.git("log", "--merges")


def test_a_script_s_worktree_is_not_ready_until_its_run_completes(bench):
    in_one_worktree(bench, "W('x', '1'), {}", "if ((await sh('test -e go')).code) throw new Error('early')")
    before = bench.wait(bench.review.read_queue(bench.project.path))
    assert [(item.sound, item.unjudged) for item in before.items] == [(False, True)]
    assert not bench.wait(bench.review.is_outdated(before))
    bench.project.write("go", "")
    bench.finish(bench.service.resume(bench.view.id, Resumption()))
    assert bench.wait(bench.review.is_outdated(before)) and bench.items()[0].sound
