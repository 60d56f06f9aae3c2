import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import git
import msgspec
import pytest

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.paths import erase
from mimoflow_desktop.worktrees import folder, staging
from mimoflow_desktop.worktrees.byproducts import before_check, record_leftovers, record_setup
from mimoflow_desktop.worktrees.git import Git, head_of
from mimoflow_desktop.worktrees.lifecycle import commit_or_remove, commit_work, create
from mimoflow_desktop.worktrees.project import ProjectState, locate, project_state
from mimoflow_desktop.worktrees.project_commands import propose_setup
from mimoflow_desktop.worktrees.records import Worktree


def test_changed_is_kept_and_unchanged_vanishes(repo, home):
    before = repo.state()
    files = {"新 *.txt": "x", "src/b.txt": None, "-n\nl": "y"}
    changed, idle = repo.worktree(files), repo.worktree()
    repo.inside(idle).write({"ignored.log": "x", "a.txt": repo.text()})
    assert [commit_or_remove(each, "") for each in (changed, idle, idle)] == [True, False, False]
    assert repo.changed(changed) == sorted(files)
    assert len(repo.git("worktree", "list").splitlines()) == len(repo.git("branch").splitlines()) == 2
    assert sorted(path.name for path in (home / "worktrees").iterdir()) == [changed.id, f"{changed.id}.state"]
    assert (repo.state(), repo.inside(changed).git("status", "--porcelain")) == (before, "")
    assert msgspec.json.decode(msgspec.json.encode(changed), type=Worktree) == changed


def test_a_worktree_that_is_reset_to_its_base_vanishes(repo):
    worktree = repo.worktree({"x": "x"})
    assert commit_work(worktree, "")
    repo.inside(worktree).git("reset", "-q", "--hard", worktree.base)
    assert not commit_or_remove(worktree, "")


def test_packages_that_are_being_erased_are_not_work(repo, monkeypatch):
    worktree, seen = repo.worktree(), []
    repo.inside(worktree).write({"packages/.gitignore": "/a\n", "packages/a": "x"})
    remove = shutil.rmtree
    monkeypatch.setattr(shutil, "rmtree", lambda *a, **k: (seen.append(look()), remove(*a, **k)))

    def look():
        return staging.untracked(Git(worktree.directory))

    erase(Path(worktree.directory, "packages"))
    assert seen[0] == []


def test_unsealed_work_is_never_removed(repo):
    worktree = repo.worktree()
    repo.inside(worktree).write({"src/b.txt": "c\n"})  # the same size, within the same second
    assert commit_or_remove(worktree, "")


def test_an_agents_own_commits_are_kept(repo):
    worktree = repo.worktree()
    agent = repo.inside(worktree)
    agent.write({"forced.log": "x"})
    agent.git("add", "-f", "forced.log")
    mine = agent.commit({"x": "x"}, "mine")
    assert commit_or_remove(worktree, "Rest")
    assert (repo.git("rev-parse", worktree.branch), repo.changed(worktree)) == (mine, ["forced.log", "x"])


@pytest.mark.parametrize(
    "commands",
    [
        ["checkout -qb other", "commit -qam mine"],
        ["checkout -q --detach", "commit -qam mine", "branch -D BRANCH"],
        ["checkout -q --orphan alone"],
        ["commit -qam mine --amend"],
        ["update-index --assume-unchanged a.txt", "rm -rq --cached src"],
        ["symbolic-ref refs/heads/BRANCH refs/heads/main"],
    ],
)
def test_the_files_are_the_truth(repo, commands):
    worktree = repo.worktree()
    agent, before = repo.inside(worktree), repo.state()
    agent.write({"a.txt": "new"})
    for command in commands:
        agent.git(*command.replace("BRANCH", worktree.branch).split())
    (agent.path / ".git/index.lock").touch()
    assert commit_work(worktree, "Work")
    assert (repo.changed(worktree), repo.state()) == (["a.txt"], before)
    assert repo.git("merge-base", "main", worktree.branch) == worktree.base
    assert agent.git("status", "--porcelain", "--branch") == f"## {worktree.branch}"


def test_files_folders_and_links_change_places(repo):
    worktree = repo.worktree()
    agent = repo.inside(worktree)
    agent.write({"a.txt": None, "a.txt/inner": "x"})
    (agent.path / "src").rename(agent.path / "lib")
    (agent.path / "src").symlink_to("lib")
    commit_work(worktree, "Move")
    assert not commit_work(repo.worktree(sources=[worktree]), "Nothing")
    commit_work(worktree, "Again")
    assert repo.changed(worktree) == ["a.txt", "a.txt/inner", "lib/b.txt", "src", "src/b.txt"]


@pytest.mark.parametrize("redirected", [False, True])
def test_nothing_an_agent_configured_is_run(repo, tmp_path, redirected):
    repo.git("config", "extensions.worktreeConfig", "true")
    repo.git("config", "core.hooksPath", "hooks")
    worktree = repo.worktree()
    agent = repo.inside(worktree)
    agent.git("init", "-q", "nested")
    probe = agent.script("hooks/reference-transaction", f"touch {tmp_path}/ran; cat")
    agent.write({".gitattributes": "* filter=probe", "nested/work.txt": "x"})
    for config in (agent.path / ".git/config", agent.path / "nested/.git/config"):
        config.write_text(f'[core]\nfsmonitor = {probe}\n[filter "probe"]\nclean = {probe}\n')
    if redirected:
        shutil.rmtree(agent.path / ".git")
        agent.write({".git": "gitdir: nested/.git"})
    assert commit_work(worktree, "Work")
    assert not agent.git("status", "--porcelain", "a.txt")
    assert not (tmp_path / "ran").exists()
    assert repo.git("show", f"{worktree.branch}:nested/work.txt") == "x"


def test_no_identity_failing_hooks_and_forced_signing(repo, home):
    (home.parent / ".gitconfig").write_text("[commit]\ngpgSign = true\n[gpg]\nprogram = false\n")
    for hook in ("pre-commit", "commit-msg", "post-checkout", "reference-transaction"):
        repo.script(f".git/hooks/{hook}", "exit 1")
    repo.write({"draft": "x"})
    worktree = repo.worktree({"x": "x"}, uncommitted=True)
    assert repo.git("log", "-1", "--format=%an", worktree.branch) == "MiMoFlow"


def test_a_failed_query_or_commit_keeps_the_folder(repo):
    worktree = repo.worktree()
    repo.inside(worktree).write({"only copy": "x", ".gitattributes": "* filter=broken"})
    for key, value in (("clean", "false"), ("required", "true")):
        repo.git("config", f"filter.broken.{key}", value)
    with pytest.raises(Refused, match="broken"):
        commit_or_remove(worktree, "Work")
    shutil.rmtree(worktree.private)
    with pytest.raises(Refused, match="Cannot tell what changed"):
        commit_or_remove(worktree, "")
    assert repo.inside(worktree).read("only copy") == "x"


def test_removal_follows_no_link(repo):
    holding, replaced = repo.worktree(), repo.worktree()
    before = repo.state()
    Path(holding.directory, "link.log").symlink_to(repo.path)
    shutil.rmtree(replaced.directory)
    Path(replaced.directory).symlink_to(repo.path)
    assert not commit_or_remove(holding, "") and not commit_or_remove(replaced, "")
    assert repo.state() == before


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, lambda n: ProcessPoolExecutor(2, get_context("spawn"))])
def test_many_at_once(repo, pool):
    worktrees = [repo.plan(f"p{number}") for number in range(8)]
    with pool(8) as workers:
        assert list(workers.map(create, worktrees)) == [[]] * 8
        for worktree in worktrees[:4]:
            repo.inside(worktree).write({worktree.id: "x"})
        assert list(workers.map(commit_or_remove, worktrees, ["同じ"] * 8)) == [True] * 4 + [False] * 4
    assert len(repo.git("worktree", "list").splitlines()) == 5


@pytest.mark.parametrize("step", ["_copy_includes", "register"])
def test_creation_is_finished_after_a_crash(repo, monkeypatch, step):
    worktree = repo.plan("half")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(folder, step, lambda *_: 1 / 0)
        create(worktree)
    create(worktree)
    assert repo.inside(worktree).git("status", "--porcelain", "--branch") == f"## {worktree.branch}"
    assert not commit_work(worktree, "Nothing")


def test_a_folder_deleted_by_hand_comes_back(repo):
    worktree = repo.worktree({"x": "x"})
    shutil.rmtree(worktree.directory)
    assert commit_or_remove(worktree, "Nothing more")
    create(worktree)
    repo.inside(worktree).write({"y": "y"})
    create(worktree)
    commit_work(worktree, "More")
    assert repo.changed(worktree) == ["x", "y"]


def test_starting_from_uncommitted_changes(repo):
    repo.write({"staged": "s"})
    repo.git("add", "staged")
    repo.write({"a.txt": "edited", "src/b.txt": None, "new": "n"})
    before, index = repo.state(), (repo.path / ".git/index").read_bytes()
    worktree = repo.plan("dirty", uncommitted=True)
    assert ((repo.path / ".git/index").read_bytes(), repo.state()) == (index, before)
    repo.git("gc", "-q", "--prune=now")
    create(worktree)
    assert sorted(path.name for path in Path(worktree.directory).iterdir()) == [
        ".git",
        ".gitignore",
        "a.txt",
        "new",
        "staged",
    ]
    assert repo.inside(worktree).read("a.txt") == "edited"
    assert not commit_work(worktree, "Nothing")
    assert repo.inside(repo.worktree()).read("a.txt") == repo.text()


def test_sources(repo):
    one, two = repo.worktree({"a.txt": repo.text(l3="one")}), repo.worktree({"a.txt": repo.text(l3="two")})
    other = repo.worktree({"x": "x"})
    follower = repo.worktree(sources=[one])
    assert repo.inside(follower).read("a.txt") == repo.text(l3="one")
    assert not commit_or_remove(follower, "Nothing")
    merged = repo.plan("merged", sources=[one, two, other])
    assert create(merged) == create(merged) == ["a.txt"]
    assert "one\n=======\ntwo\n" in repo.inside(merged).read("a.txt")
    assert commit_work(merged, "Merge") and repo.changed(merged) == ["a.txt", "x"]


def test_includes_are_copied_and_never_committed(repo):
    repo.commit({".worktreeinclude": "\ufeff.env\r\n*.log\r\n.venv/\r\n"})
    repo.write(
        {".env": "secret", "src/配置.log": "x", ".venv/pyvenv.cfg": "", ".venv/lib/a.pth": "", "other": ""}
    )
    worktree = repo.worktree(uncommitted=True)
    agent = repo.inside(worktree)
    assert (agent.read(".env"), agent.read("src/配置.log")) == ("secret", "x")
    assert not (agent.path / ".venv").exists()
    agent.write({".env": "edited"})
    assert not commit_work(worktree, "Nothing")
    agent.commit({"x": "x"}, "everything")
    assert commit_work(worktree, "Work") and repo.changed(worktree) == ["x"]
    assert ".env" not in repo.git("log", "--name-only", "--format=", worktree.branch).split()


def test_products_of_setup_are_not_work(repo):
    worktree = repo.worktree()
    agent = repo.inside(worktree)
    agent.write({"gen/made": "x", "logs/a.log": "x", "a.txt": "rewritten", "src/b.txt": "rewritten"})
    record_setup(worktree)
    assert not commit_work(worktree, "Nothing")
    agent.write({"gen/mine": "x", "logs/mine": "x", "src/b.txt": "mine"})
    assert commit_work(worktree, "Work") and repo.changed(worktree) == ["gen/mine", "logs/mine", "src/b.txt"]


def test_a_later_setup_leaves_committed_work_alone(repo):
    worktree = repo.worktree({"x": "x", "a.txt": "work"})
    repo.inside(worktree).write({"made": "m", "a.txt": "rewritten", "src/b.txt": None})
    record_setup(worktree)
    assert commit_work(worktree, "Nothing more") and repo.changed(worktree) == ["a.txt", "x"]
    assert repo.git("show", f"{worktree.branch}:a.txt") == "work"


def test_leftovers_never_hide_a_rename_or_a_commit(repo):
    worktree = repo.worktree({"x": "x"})
    hand = repo.inside(worktree)
    before = before_check(worktree)
    hand.write({"x": None, "y": "x"})
    assert not record_leftovers(worktree, before)
    commit_work(worktree, "")
    assert hand.git("log", "-1", "--format=%s") == "Update x, y"
    before = before_check(worktree)
    hand.write({"snapshot": "s"})
    assert ": snapshot." in record_leftovers(worktree, before)
    hand.commit({})
    assert commit_work(worktree, "") and repo.changed(worktree) == ["snapshot", "y"]


@pytest.mark.parametrize(("attended", "work"), [(False, ["a.txt"]), (True, ["a.txt", "新 report"])])
def test_a_new_file_beside_an_edit_may_be_a_persons(repo, attended, work):
    worktree = repo.worktree()
    before = before_check(worktree)
    repo.inside(worktree).write({"a.txt": "edited", "新 report": "r"})
    record_leftovers(worktree, before, attended=attended)
    assert commit_work(worktree, "") and repo.changed(worktree) == work


def test_setup_is_proposed_from_the_nearest_lock_files(repo):
    assert propose_setup(repo.path) is None
    repo.write({"pnpm-lock.yaml": "", "package-lock.json": "", "src/uv.lock": "", "poetry.lock": ""})
    assert (
        propose_setup(repo.path / "src") == "uv sync --frozen && (cd ../ && pnpm install --frozen-lockfile)"
    )


def test_git_in_a_worktree_writes_nothing_in_the_users_repository(repo):
    worktree = repo.worktree()

    def files():
        return {(path, path.read_bytes()) for path in (repo.path / ".git").rglob("*") if path.is_file()}

    before = files()
    repo.inside(worktree).commit({"x": "x"})
    repo.inside(worktree).git("gc", "-q", "--prune=now")
    assert files() == before
    create(worktree)
    assert commit_work(worktree, "") and repo.git("log", "-1", "--format=%s", worktree.branch) == "commit"


def test_project_state(repo, new_repository, tmp_path):
    head = repo.git("rev-parse", "HEAD")
    assert project_state(repo.path / "src") == ProjectState(head, False)
    repo.git("checkout", "-q", "--detach")
    repo.git("config", "status.showUntrackedFiles", "no")
    repo.write({"new": ""})
    assert project_state(repo.path) == ProjectState(head, True)
    assert project_state(new_repository("empty").path) == ProjectState(None, False)
    assert project_state(tmp_path) is None


def test_no_repository_and_no_commit_are_explained(new_repository, tmp_path):
    with pytest.raises(Refused, match=r"not in a git repository.*git init"):
        locate(tmp_path)
    with pytest.raises(Refused, match=r"no commit yet.*first commit"):
        new_repository("empty").plan("first")


def test_a_folder_that_goes_just_as_git_starts_is_named(repo, monkeypatch):
    directory = repo.worktree().directory
    start = git.cmd.safer_popen

    def too_late(*args, **options):
        shutil.rmtree(directory)
        return start(*args, **options)

    monkeypatch.setattr(git.cmd, "safer_popen", too_late)
    with pytest.raises(Refused, match="is no longer there"):
        Git(directory)("status")


def test_a_folders_commit_is_its_own_when_started_from_another_repositorys_hook(repo, tmp_path, monkeypatch):
    head = repo.git("rev-parse", "HEAD")
    git.Repo.init(tmp_path / "other").index.commit("Other")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other/.git"))
    assert head_of(repo.path) == head
