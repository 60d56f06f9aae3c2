import shutil
import subprocess

import pytest

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.worktrees.combination import combine
from mimoflow_desktop.worktrees.content import current
from mimoflow_desktop.worktrees.diff import changed_files, file_diff, for_reading
from mimoflow_desktop.worktrees.forecast import Conflict, forecast
from mimoflow_desktop.worktrees.landing import follow_submodules, land, undo
from mimoflow_desktop.worktrees.lifecycle import commit_work, create_trial, remove
from mimoflow_desktop.worktrees.merging import ConflictError
from mimoflow_desktop.worktrees.summary import branch_changes, summarise
from mimoflow_desktop.worktrees.updating import update

every_mode = pytest.mark.parametrize("mode", ["merge", "squash", "apply"])


def merge(worktrees, mode="merge", files=None):
    return land(combine(worktrees, mode, files), "--message $(x)")


def test_forecast_names_the_files_and_the_other_worktree(repo):
    edits = [{"a.txt": repo.text(**line)} for line in ({"l3": "a"}, {"l9": "b"}, {"l3": "c"}, {"l9": "d"})]
    edits += [{"src/b.txt": "theirs"}, {"x": "file"}, {"x/y": "folder"}, {"alone": "x"}]
    worktrees = [repo.worktree(files) for files in edits]
    a, b, c, d, stale, file, folder, alone = (worktree.id for worktree in worktrees)
    repo.commit({"src/b.txt": "mine"})
    before = repo.state()
    git, changes = worktrees[0].git, branch_changes(worktrees)
    summaries = dict(zip(changes, summarise([(each, changes[each.id]) for each in worktrees]), strict=True))
    found = forecast(git, repo.git("rev-parse", "HEAD"), summaries, {a, b, c, file, alone})
    assert found.pop(folder).others == [file]
    assert found == dict.fromkeys([a, b, file, alone]) | {
        c: Conflict(["a.txt"], [a]),
        d: Conflict(["a.txt"], [b]),
        stale: Conflict(["src/b.txt"]),
    }
    assert repo.state() == before


@every_mode
def test_many_land_beside_uncommitted_work_and_are_undone(repo, mode):
    one, two = repo.worktree({"a.txt": repo.text(l3="one")}), repo.worktree({"新/x": "x"})
    repo.inside(two).write({"by hand": "h"})
    head = repo.commit({"a.txt": repo.text(l9="mine")})
    repo.write({"src/b.txt": "draft", "notes": "n"})
    if mode != "merge":
        repo.git("add", "notes")
    before = repo.state()
    combination = combine([one, two], mode)
    scratch = create_trial(one, combination.commit)
    assert (repo.inside(scratch).read("新/x"), repo.state()) == ("x", before)
    remove(scratch)
    landing = land(combination, "--message $(x)")
    expected = {"a.txt": repo.text(l3="one", l9="mine"), "by hand": "h", "src/b.txt": "draft"}
    assert {name: repo.read(name) for name in expected} == expected
    if mode == "apply":
        assert (repo.git("rev-parse", "HEAD"), repo.git("diff", "--cached", "--name-only")) == (head, "notes")
    else:
        assert repo.git("log", "-1", "--format=%s") == "--message $(x)"
        assert sorted(line[3:] for line in repo.git("status", "--porcelain").splitlines()) == [
            "notes",
            "src/b.txt",
        ]
        assert (f"Work of {one.id}" in repo.git("log")) == (mode == "merge")
    undo(landing)
    assert repo.state() == before


@every_mode
def test_a_conflict_changes_nothing(repo, mode):
    worktrees = [repo.worktree({"x": "x", "src/b.txt": text}) for text in ("one", "two")]
    before = repo.state()
    with pytest.raises(ConflictError, match=r"src/b\.txt") as caught:
        merge(worktrees, mode)
    assert (caught.value.worktree, repo.state()) == (worktrees[1].id, before)


@every_mode
@pytest.mark.parametrize("mine", ["kept.log", "kept.log/inner"])
def test_ignored_files_are_not_overwritten(repo, mode, mine):
    worktree = repo.worktree({".gitignore": "", "kept.log": "theirs"})
    repo.write({mine: "mine"})
    before = repo.state()
    with pytest.raises(Refused, match=f"overwrite uncommitted work in {mine}"):
        merge([worktree], mode)
    assert repo.state() == before


@pytest.mark.parametrize("mode", ["merge", "squash"])
def test_uncommitted_changes_never_land(repo, mode):
    repo.write({"draft": "private", "a.txt": repo.text(l3="private")})
    apart, within = (
        repo.worktree(files, uncommitted=True)
        for files in ({"x": "x"}, {"a.txt": repo.text(l3="private", l9="y")})
    )
    merge([apart], mode)
    assert "private" not in repo.git("log", "-p") and repo.git("show", "HEAD:x") == "x"
    with pytest.raises(Refused, match=r"overwrite uncommitted work in a\.txt.*apply"):
        merge([within], mode)
    merge([within], "apply")
    assert repo.read("a.txt") == repo.text(l3="private", l9="y")


def test_another_branchs_commits_do_not_come_along(repo):
    repo.git("checkout", "-qb", "feature")
    repo.commit({"feature": "f"}, "feature")
    worktree = repo.worktree({"x": "x"})
    repo.git("checkout", "-q", "main")
    merge([worktree])
    assert "feature" not in repo.git("log", "--name-only") and repo.read("x") == "x"


def test_chosen_files(repo):
    worktree = repo.worktree({"a.txt": None, "*": repo.text(), "x": "x"})
    with pytest.raises(Refused, match="does not change nope"):
        merge([worktree], files={worktree.id: ["nope"]})
    merge([worktree], files={worktree.id: ["*"]})
    assert repo.git("ls-files").split() == ["*", ".gitignore", "src/b.txt"]
    merge([worktree])
    assert repo.read("x") == "x"
    with pytest.raises(Refused, match="already has"):
        merge([worktree])


@pytest.mark.parametrize("mode", ["merge", "squash"])
@pytest.mark.parametrize("obstacle", ["hook", "signing"])
def test_the_users_settings_are_followed_and_a_refusal_changes_nothing(repo, mode, obstacle):
    worktree = repo.worktree({"a.txt": None, "new/x": "x", "src/b.txt": "b2"})
    repo.commit({"later": "l"})
    repo.write({"later": "draft"})
    if obstacle == "hook":
        repo.script(".git/hooks/commit-msg", "echo needs a ticket >&2; exit 1")
    else:
        repo.git("config", "commit.gpgSign", "true")
        repo.git("config", "gpg.program", "false")
    before = repo.state()
    with pytest.raises(Refused, match="needs a ticket" if obstacle == "hook" else "sign"):
        merge([worktree], mode)
    assert repo.state() == before and not (repo.path / ".git/MERGE_HEAD").exists()


@pytest.mark.parametrize("mode", ["merge", "squash"])
def test_no_identity_and_a_detached_head(repo, home, mode):
    repo.git("checkout", "-q", "--detach")
    (home.parent / ".gitconfig").unlink()
    before = repo.state()
    landing = merge([repo.worktree({"x": "x"}), repo.worktree({"y": "y"})], mode)
    assert (repo.git("show", "HEAD:y"), repo.git("branch", "--show-current")) == ("y", "")
    undo(landing)
    assert repo.state() == before


def test_a_workspace_below_the_top_of_a_worktree(repo, tmp_path):
    repo.git("worktree", "add", "-qb", "side", tmp_path / "side")
    side, before = type(repo)(tmp_path / "side"), repo.state()
    side.commit({"src/side": "s"})
    worktree = side.worktree({"src/x": "x"}, workspace="src")
    assert (worktree.subfolder, worktree.git_dir) == ("src", str(repo.path / ".git"))
    merge([worktree])
    assert (repo.git("show", "side:src/x"), repo.state()) == ("x", before)


def test_submodules(repo, new_repository):
    library = new_repository("library", {"lib.py": "1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "vendor/lib")
    repo.commit({})
    shutil.rmtree(library.path)
    worktree = repo.worktree()
    agent = repo.inside(worktree)
    assert (agent.read("vendor/lib/lib.py"), agent.git("status", "--porcelain")) == ("1\n", "")
    assert not commit_work(worktree, "Nothing")
    agent.write({"vendor/lib/lib.py": "2\n"})
    (file,) = changed_files(worktree, current(worktree))
    outer, inner = for_reading(worktree, [file])
    assert (outer.kind, inner.path) == ("submodule", "vendor/lib/lib.py")
    shown = file_diff(worktree, inner)
    assert (*shown.old_lines, *shown.new_lines, *shown.hunks) == ("1\n", "2\n", (0, 1, 0, 1))
    assert list(file_diff(worktree, outer).new_lines) == [f"Submodule at {file.new.blob[:12]}\n"]
    repo.commit({"later": "l"})
    worktree, _ = update(worktree)
    assert agent.read("vendor/lib/lib.py") == "2\n"
    landing = merge([worktree])
    assert "push" in follow_submodules(landing.repository, landing.before, landing.after)[0]
    assert (repo.read("vendor/lib/lib.py"), repo.git("status", "--porcelain")) == ("2\n", "")
    undo(landing)
    follow_submodules(landing.repository, landing.after, landing.before)
    assert (repo.read("vendor/lib/lib.py"), repo.git("status", "--porcelain")) == ("1\n", "")

    repo.write({"vendor/lib/lib.py": "mine\n"})
    landing = merge([worktree])
    assert "left as it was" in follow_submodules(landing.repository, landing.before, landing.after)[0]
    assert repo.read("vendor/lib/lib.py") == "mine\n"


def test_one_worktree_makes_at_most_one_merge_commit_and_keeps_the_message(repo):
    first, second, third = (repo.worktree({name: name}) for name in "xyz")
    landing = land(combine([first], "merge"), f"Work of {first.id}")
    assert landing.after == repo.git("rev-parse", first.branch)
    undo(landing)
    merge([second])
    merge([third])
    assert repo.git("log", "--merges", "--format=%s").splitlines() == ["--message $(x)"] * 2


def test_forced_signing_is_not_skipped_by_a_fast_forward(repo):
    worktree = repo.worktree({"x": "x"})
    repo.git("config", "commit.gpgSign", "true")
    repo.git("config", "gpg.program", "false")
    with pytest.raises(Refused, match="sign"):
        land(combine([worktree], "merge"), f"Work of {worktree.id}")


def test_a_merge_during_a_rebase_is_explained(repo):
    worktree = repo.worktree({"x": "x"})
    subprocess.run(["git", "rebase", "--root", "--exec", "false"], cwd=repo.path, capture_output=True)
    with pytest.raises(Refused, match=r"rebase is under way.*git rebase --abort"):
        merge([worktree])


def test_later_work_is_not_lost(repo):
    worktree = repo.worktree({"x": "x"})
    stale = combine([worktree], "squash")
    repo.commit({"later": "l"})
    with pytest.raises(Refused, match="moved on"):
        land(stale, "Stale")
    repo.write({"staged": "s"})
    repo.git("add", "staged")
    with pytest.raises(Refused, match="staged"):
        merge([worktree])
    for mode in ("apply", "squash"):
        landing = merge([worktree], mode)
        repo.write({"x": "edited"})
        with pytest.raises(Refused, match="overwrite uncommitted work in x"):
            undo(landing)
        repo.write({"x": None})
    repo.commit({})
    with pytest.raises(Refused, match="git revert"):
        undo(landing)


def test_update_with_markers_for_an_agent(repo):
    worktree = repo.worktree({"a.txt": repo.text(l3="theirs")})
    agent = repo.inside(worktree)
    agent.write({"installed.log": "kept"})
    head = repo.commit({"a.txt": repo.text(l3="mine"), "src/b.txt": None, "later": "l"})
    before = agent.state()
    with pytest.raises(ConflictError):
        update(worktree)
    assert agent.state() == before
    worktree, conflicts = update(worktree, keep_markers=True)
    assert (worktree.base, conflicts, agent.git("status", "--porcelain")) == (head, ["a.txt"], "")
    assert agent.read("installed.log") == "kept" and "mine\n=======\ntheirs" in agent.read("a.txt")
    with pytest.raises(ConflictError, match="markers"):
        merge([worktree])
    agent.write({"a.txt": repo.text(l3="both")})
    merge([worktree])
    assert (repo.changed(worktree), repo.read("a.txt")) == (["a.txt"], repo.text(l3="both"))


@every_mode
@pytest.mark.parametrize(
    "command",
    ["sparse-checkout set --sparse-index other", "update-index --split-index", "config core.autocrlf true"],
)
def test_unusual_checkouts(repo, mode, command):
    repo.git(*command.split())
    repo.write({"draft": "d"})
    worktree = repo.worktree({"a.txt": repo.text(l3="new")}, uncommitted=True)
    assert (repo.git("show", f"{worktree.branch}:src/b.txt"), repo.changed(worktree)) == ("b", ["a.txt"])
    merge([worktree], mode)
    assert repo.read("a.txt") == repo.text(l3="new")
    assert repo.git("diff", "--name-only", f"{worktree.base}^") == "a.txt"


@every_mode
def test_a_folder_replaces_a_file(repo, mode):
    worktree = repo.worktree({"src/b.txt": None, "a.txt": None, "a.txt/inner": "x"})
    before = repo.state()
    landing = merge([worktree], mode)
    assert repo.read("a.txt/inner") == "x"
    undo(landing)
    assert repo.state() == before
