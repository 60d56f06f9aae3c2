"""The service behind Review, on worktrees that real runs leave."""

import asyncio
import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from mimoflow_desktop.cli.worktrees import worktrees
from mimoflow_desktop.core.commands import Pick
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.runtime import Resumption
from mimoflow_desktop.runtime.record.ledger import entries
from mimoflow_desktop.runtime.review import queue
from mimoflow_desktop.runtime.review.checks import CheckFailed
from mimoflow_desktop.runtime.review.merges import MergeRequest
from mimoflow_desktop.runtime.review.reconcile import reconcile
from support.project import until
from support.review import committed
from support.scripts import MODEL, script, turns


def test_a_check_that_fails_only_on_the_combination_changes_nothing(bench, project):
    check = "test -e deps/ready && test $(ls *.new | wc -l) = 1"
    agents = [(f"W('{name}.new', 'x'), {{}}", check) for name in "ab"]
    ids, before = bench.run(*agents, setup="mkdir deps && touch deps/ready"), bench.checkout()
    with pytest.raises(CheckFailed):
        bench.wait(bench.review.merge(MergeRequest(ids)))
    assert bench.checkout() == before
    assert len(project.git("worktree", "list").splitlines()) == 3
    assert [item.check for item in bench.items()] == ["passed", "passed"]

    both, told = "test -e deps/ready -a -e a.new -a -e b.new", []
    bench.wait(bench.review.merge(MergeRequest(ids, checks=[both]), told.append))
    assert told[-2:] == [both, ""]
    assert project.git("ls-files").split() == ["a.new", "a.txt", "b.new"]


def test_a_check_cannot_write_outside_its_worktree(bench, project):
    (id,) = bench.run(("W('b.txt', 'b'), {}", ""))
    assert not bench.wait(bench.review.check(id, f"touch '{project.path}/out'")).passed
    assert not (project.path / "out").exists()


def test_a_hook_that_a_check_installs_is_gone_before_a_person_opens_the_folder(bench):
    (id,) = bench.run(("W('b.txt', 'b'), {}", ""))
    assert bench.wait(bench.review.check(id, "touch .git/hooks/pre-commit")).passed
    assert not Path(bench.entry(id).worktree.directory, ".git/hooks/pre-commit").exists()


def test_files_that_a_check_leaves_are_not_work_until_they_are_edited(bench, project):
    (id,) = bench.run(("W('b.txt', 'b'), {}", ""))
    assert "report.xml" in bench.wait(bench.review.check(id, "echo $$ | tee report.xml > notes")).output
    project.write("later", "")
    project.commit()
    bench.wait(bench.review.update(id))
    (item,) = bench.items()
    queue.look(item)
    assert (item.check, item.edited, item.summary.paths) == ("passed", False, {"b.txt"})
    Path(item.entry.worktree.directory, "notes").write_text("mine")
    bench.wait(bench.review.merge(MergeRequest([id])))
    assert project.git("ls-files").split() == ["a.txt", "b.txt", "later", "notes"]


def test_what_a_check_leaves_during_a_run_is_not_the_agents_work(bench):
    check = "echo $$ > .coverage; touch same.txt; echo tidied >> b.txt; test -e c.txt"
    mend = "B('touch same.txt; echo c > c.txt'), {}"  # writes the very bytes that the check did
    (id,) = bench.run((f"W('b.txt', 'b'), {{}}, {mend}", check), ("{}", "touch only-a-cache"))
    assert committed(bench, id) == ["b.txt", "c.txt", "same.txt"]
    assert ".coverage. Commit" in bench.entry(id).check.output
    (item,) = bench.items()
    queue.look(item)
    assert (item.check, item.edited) == ("passed", False)


@pytest.mark.parametrize("first", ["W('b.txt', 'b'), {}", "{}"])
def test_a_file_that_a_failed_check_made_and_the_agent_kept_is_work(bench, first):
    check = "echo $$ > .coverage; test -e snapshot || { echo new > snapshot; false; }"
    (id,) = bench.run((f"{first}, {{}}", check))
    assert set(committed(bench, id)) - {"b.txt"} == {"snapshot"}
    assert bench.entry(id).check.passed


def test_a_file_that_a_check_moves_stays_work(bench):
    (id,) = bench.run(("W('b.txt', 'b'), {}", "mv b.txt moved.txt"))
    assert committed(bench, id) == ["moved.txt"]


@pytest.mark.parametrize(
    ("meanwhile", "work"),
    [
        ("writeFile(`${tree.directory}/done`, '')", ["done"]),
        ("agent(P('a', W('done', ''), {}), {cwd: tree})", ["done", "report"]),
    ],
)
def test_what_others_write_during_a_scripts_check_stays_work(bench, project, meanwhile, work):
    body = f"""const tree = await worktree()
        const checking = sh('touch report; until test -e done; do sleep 0.05; done', {{cwd: tree, check: true}})
        while (!(await exists(`${{tree.directory}}/report`))) await new Promise((go) => setTimeout(go, 50))
        await {meanwhile}
        await checking"""
    bench.finish(bench.service.start(script(body), project.path, options=RunOptions(MODEL, allow=["bash"])))
    (item,) = bench.items()
    assert committed(bench, item.id) == work


def test_a_run_without_worktrees_loads_no_code_for_them(project, model, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = project.cli("run", project.workflow("await agent(P('a', {}))"), "--model", MODEL)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "mimoflow_desktop.runtime.primitives.worktrees" in loaded
    assert not loaded & {"git", "mimoflow_desktop.worktrees.lifecycle", "mimoflow_desktop.worktrees.diff"}


def test_an_agent_commits_with_no_identity_and_forced_signing(bench, project):
    project.git("config", "--remove-section", "user")
    project.git("config", "commit.gpgSign", "true")
    project.git("config", "gpg.program", "false")
    (id,) = bench.run(("B('echo b > a.txt; git commit -am Mine'), {}", ""))
    assert project.git("log", "-1", "--format=%an: %s", bench.entry(id).worktree.branch) == "MiMoFlow: Mine\n"


def test_commits_in_a_scripts_worktree_say_what_was_done(bench, project):
    body = """const tree = await worktree()
        await writeFile(`${tree.directory}/plan.md`, 'p')
        await sh('true', {cwd: tree})
        await agent(P('a', W('b.txt', 'b'), {say: 'Add b'}), {cwd: tree})"""
    bench.finish(bench.service.start(script(body), project.path, options=RunOptions(MODEL, allow=["bash"])))
    (item,) = bench.items()
    assert project.git("log", "--format=%s", f"..{item.entry.worktree.branch}") == "Add b\nUpdate plan.md\n"


def test_a_freed_worktree_is_set_up_for_its_check_and_its_agent_and_loses_no_hand_edit(bench, project):
    steps = "W('b.txt', 'b'), {}, W('c.txt', 'c'), {}"
    (id,) = bench.run((steps, "test -e deps"), setup="touch deps")
    worktree = bench.entry(id).worktree
    bench.wait(bench.review.free([id]))
    assert not Path(worktree.directory).exists()
    assert bench.wait(bench.review.check(id)).passed
    (bench.wait(bench.review.folder(id)) / "hand.txt").write_text("mine")
    bench.finish(bench.review.ask(id, "More, please."))
    assert project.git("ls-tree", "--name-only", worktree.branch).split() == [
        "a.txt",
        "b.txt",
        "c.txt",
        "hand.txt",
    ]
    assert [item.check for item in bench.items()] == ["passed"]


def test_an_update_checks_again_and_the_last_look_leaves_out_what_it_brought(bench, project):
    (id,) = bench.run(("W('b.txt', 'b'), {}", "grep -q alpha a.txt"))
    seen = queue.change_of(bench.entry(id))
    project.write("a.txt", "beta\n")
    project.commit()
    assert not bench.wait(bench.review.update(id)).passed
    entry = bench.entry(id)
    new = queue.since(entry, seen, queue.change_of(entry))
    assert project.git("diff", new.base, new.tip) == ""
    assert b"a.txt" not in bench.wait(bench.review.patch(id))


def test_a_conflict_that_the_agent_left_unresolved_is_not_called_clean(bench, project):
    (id,) = bench.run(("B('echo mine > a.txt'), {}", ""))
    project.write("a.txt", "theirs\n")
    project.commit()
    bench.finish(bench.review.resolve(id))
    found = queue.read_queue(bench.service.store, project.path)
    queue.compare(found)
    assert queue.merge_states(found, [])[id].files == ["a.txt"]
    with pytest.raises(Refused, match="conflict markers"):
        bench.wait(bench.review.merge(MergeRequest([id])))


def test_an_edit_made_while_the_result_is_checked_is_kept(bench, project):
    (id,) = bench.run(("W('b.txt', 'b'), {}", ""))
    late = Path(bench.entry(id).worktree.directory, "late.txt")
    merged = bench.wait(
        bench.review.merge(MergeRequest([id], checks=["true"]), lambda _: late.write_text("late"))
    )
    assert "edited while" in merged.remarks[0]
    assert (project.read("b.txt"), late.read_text(), bench.entry(id).state) == ("b", "late", "kept")


def test_a_worktree_restored_after_its_merge_was_dropped_is_not_called_merged(bench, project):
    (id,) = bench.run(("W('b.txt', 'b'), {}", ""))
    merged = bench.wait(bench.review.merge(MergeRequest([id])))
    project.git("reset", "-q", "--hard", merged.landing.before)
    bench.wait(bench.review.restore([id]))
    assert (bench.entry(id).state, bench.entry(id).landing) == ("kept", None)


def test_a_resume_brings_back_no_decided_worktree(bench, project, model):
    merged, discarded = bench.run(("W('b.txt', 'b'), {}", ""), ("W('c.txt', 'c'), {}", ""))
    bench.wait(bench.review.merge(MergeRequest([merged])))
    bench.wait(bench.review.discard([discarded]))
    assert bench.finish(bench.service.resume(bench.view.id)).status == "completed"
    assert [bench.entry(id).state for id in (merged, discarded)] == ["merged", "discarded"]
    assert turns(model, "a0") == [0, 1]
    assert merged not in project.git("branch") and discarded not in project.git("branch")


def test_a_live_run_keeps_its_worktree_and_a_dead_one_leaves_it_committed(bench, project, model):
    body = "await agent(P('a', W('b.txt', 'b'), {gate: 'never'}), {isolation: 'worktree'})"
    process = project.start(body)
    until(lambda: turns(model, "a") == [0, 1])
    bench.wait(reconcile(bench.service))
    (entry,) = entries(bench.service.store.worktrees)
    id = entry.worktree.id
    assert not queue.read_queue(bench.service.store, project.path).waiting
    for decision in (
        bench.review.discard([id]),
        bench.review.merge(MergeRequest([id])),
        bench.review.free([id]),
    ):
        with pytest.raises(Refused, match="being worked on"):
            bench.wait(decision)
    process.kill()
    process.wait()
    bench.wait(reconcile(bench.service))
    (item,) = queue.read_queue(bench.service.store, project.path).waiting
    assert (item.entry.state, item.unfinished) == ("kept", True)
    assert project.git("show", f"{entry.worktree.branch}:b.txt") == "b"


def test_the_worktree_of_an_earlier_attempt_is_never_ready(bench):
    bench.run(("W('b.txt', 'b'), {fail: [400]}", ""))
    call = bench.items()[0].entry.call
    for _ in range(2):
        bench.finish(bench.service.resume(bench.view.id, Resumption(picks={call: Pick()})))
    failed, finished, latest = bench.items()
    assert (failed.unfinished, failed.failure.reason, failed.sound) == (True, "actor-error", False)
    assert (finished.unfinished, finished.retried, finished.sound) == (False, True, False)
    assert (latest.retried, latest.sound) == (False, True)


def test_a_worktree_with_a_live_follow_up_is_left_alone(bench, model):
    (id,) = bench.run(("W('b.txt', 'b'), {}, {gate: 'never'}", ""))
    bench.wait(bench.review.ask(id, "More."))
    with pytest.raises(Refused, match="busy"):
        bench.wait(bench.review.discard([id]))
    bench.wait(asyncio.to_thread(until, lambda: 2 in turns(model, "a0")))
    bench.wait(reconcile(bench.service))
    assert bench.entry(id).state == "working"


def test_reconciling_follows_a_moved_repository_and_drops_what_is_gone(bench, project):
    kept, gone = bench.run(("W('b.txt', 'b'), {}", ""), ("W('c.txt', 'c'), {}", ""))
    worktree = bench.entry(gone).worktree
    shutil.rmtree(worktree.directory)
    project.git("update-ref", "-d", worktree.ref)
    bench.wait(reconcile(bench.service))
    assert [item.id for item in bench.items()] == [kept]

    project.path = project.path.rename(project.path.with_name("moved"))
    with pytest.raises(Refused, match="open it from its new place"):
        bench.wait(bench.review.merge(MergeRequest([kept])))
    bench.wait(reconcile(bench.service, project.path))
    bench.wait(bench.review.merge(MergeRequest([kept])))
    assert project.read("b.txt") == "b"


def test_asking_for_changes_from_a_shell(bench, project):
    (id,) = bench.run(("W('b.txt', 'b'), {}, W('c.txt', 'c'), {}", ""))
    done = project.cli("worktrees", "ask", id, "-m", "More.")
    assert done.returncode == 0, done.stderr
    assert committed(bench, id) == ["b.txt", "c.txt"]


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot delete a process's folder.")
def test_a_shell_left_in_a_discarded_worktree_can_restore_it(bench, monkeypatch):
    (id,) = bench.run(("W('b.txt', 'b'), {}", ""))
    monkeypatch.chdir(bench.entry(id).worktree.directory)
    for args, code in ((["discard", id], 0), (["list"], 2), (["restore", id], 0)):
        done = CliRunner().invoke(worktrees, args, catch_exceptions=False)
        assert done.exit_code == code, done.output
    assert bench.entry(id).state == "kept"


def test_the_commands(bench, project, tmp_path, monkeypatch):
    one, two = bench.run(("B('echo 1 > a.txt'), {}", "true"), ("B('echo 2 > a.txt'), {}", ""))
    monkeypatch.chdir(project.path)

    def command(*args, code=0):
        done = CliRunner().invoke(worktrees, args, catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done.stdout

    first, second = json.loads(command("list", "--json"))
    assert (first["check"], first["mergesCleanly"], first["added"]) == ("passed", True, 1)
    assert second["conflict"] == {"files": ["a.txt"], "with": [one]}
    command("merge", one, two, code=1)
    assert project.cli("worktrees", "discard", "nothing").returncode == 2

    before = bench.checkout()
    command("merge", one, "--squash", "-m", "Mine")
    assert project.git("log", "-1", "--format=%s") == "Mine\n"
    command("undo")
    assert bench.checkout() == before

    project.git("init", "-q", "--bare", tmp_path / "remote")
    project.git("remote", "add", "origin", tmp_path / "remote")
    (tmp_path / "gh").write_text('#!/bin/sh\necho "$@"\n')
    (tmp_path / "gh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert "--title=Two" in command("pr", two, "--title", "Two")
    assert second["branch"] in project.git("ls-remote", "origin")


def test_ignored_files_that_were_made_in_a_worktree_outlast_its_folder(bench, project):
    project.write(".gitignore", "out/\nnode_modules/\n")
    project.commit()
    project.write("out/copied", "the user's")
    report = "B('echo paid > out/report; mkdir node_modules; touch node_modules/x')"
    (id,) = bench.run((f"{report}, W('x', '1'), {{}}", ""), (f"{report}, {{}}", ""))
    (note,) = (line.text for line in bench.view.transcript if "git ignores (out)" in line.text)
    assert [path.name for path in Path(note.partition("days in ")[2][:-1]).rglob("*")] == ["out", "report"]

    bench.wait(bench.review.free([id]))
    bench.wait(bench.review.discard([id]))
    bench.wait(bench.review.restore([id]))
    assert (bench.wait(bench.review.folder(id)) / "out/report").read_text() == "paid\n"

    place = Path(bench.wait(bench.review.merge(MergeRequest([id]))).set_aside.partition("days in ")[2][:-1])
    bench.wait(reconcile(bench.service))
    assert (place / "out/report").read_text() == "paid\n"
    os.utime(place, (0, 0))
    bench.wait(reconcile(bench.service))
    assert not place.exists()
