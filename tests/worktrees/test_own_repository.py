"""Git inside a worktree behaves as in a clone, and what is done there is saved or stays there."""

import shutil
import subprocess
from pathlib import Path

import pytest

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.worktrees import retention
from mimoflow_desktop.worktrees.content import current
from mimoflow_desktop.worktrees.lifecycle import commit_or_remove, commit_work, create
from mimoflow_desktop.worktrees.retention import free
from mimoflow_desktop.worktrees.updating import update


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


@pytest.fixture
def library(repo, new_repository):
    """The origin of the submodule `lib`. It is one commit ahead, at the tag v2."""
    library = new_repository("library", {"lib.py": "1\n"})
    library.git("tag", "v1")
    repo.git("config", "--global", "protocol.file.allow", "always")
    repo.git("submodule", "add", "-q", library.path, "lib")
    repo.commit({})
    library.commit({"lib.py": "2\n"})
    library.git("tag", "v2")
    return library


def test_each_has_a_stash_of_its_own(repo):
    repo.write({"a.txt": "the user's"})
    repo.git("stash", "-q")
    before, agents = repo.state(), {name: repo.inside(repo.worktree()) for name in "ab"}
    for name, agent in agents.items():
        agent.write({name: name})
        agent.git("stash", "-qu")
    for name, agent in agents.items():
        agent.git("stash", "pop")
        assert (agent.git("status", "--porcelain"), agent.git("stash", "list")) == (f"?? {name}", "")
    assert repo.state() == before


@pytest.mark.parametrize(
    ("commands", "where"),
    [
        (["stash -q"], "stash"),
        (["checkout -qb side", "commit -qam mine", "checkout -q -"], "side"),
        (["commit -qam mine", "checkout -q main"], "HEAD~"),
    ],
)
def test_work_that_was_put_aside_keeps_the_worktree(repo, commands, where):
    worktree = repo.worktree()
    agent = repo.inside(worktree)
    agent.write({"a.txt": "paid for"})
    for command in commands:
        agent.git(*command.split())
    assert commit_or_remove(worktree, "") and agent.git("show", f"{where}:a.txt") == "paid for"


def test_the_users_refs_settings_and_hooks_come_along(repo, home):
    (home.parent / "work.inc").write_text("[user]\nemail = work@example.com\n")
    repo.git("config", "--global", f"includeIf.gitdir:{repo.path}/.path", str(home.parent / "work.inc"))
    odd = 'a "b" \\ # 值\n\tc'
    repo.git("config", 'odd.Sub."x".key', odd)
    repo.git("tag", "-am", "First", "v1")
    repo.script(".git/hooks/commit-msg", 'echo hooked > "$1"')
    repo.write({".git/info/exclude": "notes\n"})
    worktree = repo.worktree()
    agent = repo.inside(worktree)
    agent.commit({"x": "x", "notes": "n"})
    assert agent.git("show", "--name-only", "--format=%s %ae").split() == ["hooked", "work@example.com", "x"]
    assert (agent.git("describe", "--abbrev=0"), agent.git("config", 'odd.Sub."x".key')) == ("v1", odd)
    later = repo.commit({"later": "l"})
    create(worktree)
    assert agent.git("rev-parse", "main") == later


def test_an_installed_hook_stays_in_the_worktree_until_it_is_committed(repo):
    config, worktree = repo.read(".git/config"), repo.worktree()
    agent = repo.inside(worktree)
    agent.git("config", "core.hooksPath", ".husky/_")
    hook = agent.script(".git/hooks/pre-commit", "exit 1")
    assert (repo.read(".git/config"), (repo.path / ".git/hooks").exists()) == (config, False)
    commit_work(worktree, "")
    assert "husky" not in agent.git("config", "--list") and not hook.exists()


@pytest.mark.parametrize("remove", [retention.free, retention.discard])
def test_stashes_and_other_branches_outlive_the_folder(repo, remove):
    worktree = repo.worktree()
    agent = repo.inside(worktree)
    for text in ("first", "second"):
        agent.write({"a.txt": text})
        agent.git("stash")
    agent.git("switch", "-c", "other")
    agent.commit({"a.txt": "third"})
    agent.git("switch", "-")
    remove(worktree)
    kept = repo.git("for-each-ref", "--format=%(refname)", f"refs/mimoflow/aside/{worktree.id}").split()
    assert {repo.git("show", f"{ref}:a.txt") for ref in kept} == {"first", "second", "third"}


def test_its_branch_cannot_be_checked_out_elsewhere(repo):
    worktree = repo.worktree({"x": "x"})
    repo.git("worktree", "prune")
    with pytest.raises(AssertionError, match="already"):
        repo.git("checkout", worktree.branch)


@pytest.mark.parametrize("name", ["", "refs", "objects/info", "hooks", "config"])
def test_committing_writes_through_no_link_in_its_repository(repo, new_repository, name):
    other, worktree = new_repository("other", {"o": "o"}), repo.worktree()
    other.script(".git/hooks/mine", "true")
    link = Path(worktree.directory, ".git", name)
    link.rename(other.path.parent / "moved")
    link.symlink_to(other.path / ".git" / name)
    before = {path: path.read_bytes() for path in other.path.rglob("*") if path.is_file()}
    repo.inside(worktree).write({"x": "x"})
    assert commit_work(worktree, "") and repo.changed(worktree) == ["x"]
    assert {path: path.read_bytes() for path in other.path.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("first", [create, current])
def test_a_linked_worktree_of_version_0_1_keeps_its_work(repo, first):
    worktree = repo.worktree()
    agent = repo.inside(worktree)
    (agent.path / ".git/index").rename(worktree.admin / "index")
    shutil.rmtree(agent.path / ".git")
    agent.write({".git": f"gitdir: {worktree.admin}\n"})
    agent.git("checkout", "-q", "--detach")
    mine = agent.commit({"committed": "c"})
    agent.write({"loose": "l"})
    first(worktree)
    assert agent.git("status", "--porcelain") == "?? loose"
    assert commit_work(worktree, "") and repo.changed(worktree) == ["committed", "loose"]
    assert (agent.git("rev-parse", "HEAD~"), (agent.path / ".git").is_dir()) == (mine, True)


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_shallow_and_partial_clones(repo, tmp_path, option):
    repo.commit({"a.txt": "second"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--sparse", option, repo.path.as_uri(), tmp_path / "clone")
    shutil.rmtree(repo.path)
    clone = type(repo)(tmp_path / "clone")
    worktree = clone.worktree()
    mine = clone.inside(worktree).commit({"x": "x"})
    assert clone.inside(worktree).git("log", "--format=%H").startswith(mine)
    assert commit_work(worktree, "") and clone.git("rev-parse", worktree.branch) == mine


def test_a_repository_of_sha256(repo):
    shutil.rmtree(repo.path / ".git")
    repo.git("init", "-q", "--object-format=sha256")
    repo.commit({})
    worktree = repo.worktree()
    mine = repo.inside(worktree).commit({"x": "x"})
    assert commit_work(worktree, "") and repo.git("rev-parse", worktree.branch) == mine


@needs("git-lfs")
def test_every_version_of_a_large_file_reaches_the_users_store(repo):
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "*.bin")
    repo.commit({"model.bin": "old"})
    worktree = repo.worktree()
    agent = repo.inside(worktree)
    for version in ("newer", "newest"):
        agent.commit({"model.bin": version})
    assert agent.git("cat-file", "--filters", "main:model.bin") == "old"
    free(worktree)
    assert repo.git("cat-file", "--filters", f"{worktree.branch}~:model.bin") == "newer"


@needs("git-crypt")
def test_an_encrypted_file_is_plain_in_the_folder_only(repo):
    subprocess.run(["git-crypt", "init"], cwd=repo.path, check=True, capture_output=True)
    repo.commit({".gitattributes": "vault.yml filter=git-crypt\n", "vault.yml": "old"})
    worktree = repo.worktree()
    assert repo.inside(worktree).read("vault.yml") == "old"
    repo.inside(worktree).commit({"vault.yml": "new"})
    commit_work(worktree, "")
    stored = f"{worktree.branch}:vault.yml"
    assert repo.git("cat-file", "--filters", stored) == "new" and int(repo.git("cat-file", "-s", stored)) > 3


@pytest.mark.parametrize("how", ["web", "--sparse-index web", "--no-cone /web/"])
def test_a_sparse_checkout_loses_nothing_that_it_leaves_out(repo, how):
    repo.commit({"web/page": "p", "huge/one": "1", "huge/two": "2"})
    repo.git("sparse-checkout", "set", *how.split())
    worktree = repo.worktree()
    agent = repo.inside(worktree)
    assert not (agent.path / "huge").exists() and not commit_work(worktree, "")
    agent.write({"web/page": None, "huge/one": "written", "docs/new": "n"})
    assert commit_work(worktree, "") and repo.changed(worktree) == ["docs/new", "huge/one", "web/page"]
    assert agent.git("status", "--porcelain") == ""
    repo.commit({"web/later": "l"})
    worktree, _ = update(worktree)
    for each in (worktree, repo.worktree(sources=[worktree])):
        assert [path.name for path in Path(each.directory).glob("huge/*")] == ["one"]
        commit_work(each, "")
        assert repo.changed(each) == ["docs/new", "huge/one", "web/page"]


def test_what_an_agent_leaves_out_is_not_deleted(repo):
    worktree = repo.worktree()
    repo.inside(worktree).git("sparse-checkout", "set", "other")
    assert not commit_work(worktree, "") and not commit_work(worktree, "")


def test_a_submodule_is_a_repository_too(repo, library):
    worktree = repo.worktree()
    agent = repo.inside(worktree)
    agent.git("submodule", "update", "--init", "--recursive")
    assert agent.git("-C", "lib", "describe", "--tags") == "v1"
    agent.write({"lib/lib.py": "mine\n"})
    assert "+mine" in agent.git("-C", "lib", "diff")
    agent.git("-C", "lib", "commit", "-qam", "Mine")
    agent.write({"lib/more.py": "m"})
    assert commit_work(worktree, "") and agent.git("status", "--porcelain") == ""
    saved = repo.git("rev-parse", f"{worktree.branch}:lib")
    assert repo.git("-C", "lib", "log", "-1", "--format=%s", f"{saved}~") == "Mine"


@pytest.mark.parametrize("checked_out", [True, False])
def test_a_submodule_can_be_moved_to_a_newer_version(repo, library, checked_out):
    if not checked_out:
        repo.git("submodule", "deinit", "-q", "lib")
    worktree = repo.worktree()
    repo.inside(worktree).git("submodule", "update", "--init", "--remote")
    assert commit_work(worktree, "")
    assert repo.git("rev-parse", f"{worktree.branch}:lib") == library.git("rev-parse", "v2")


def test_an_edit_in_a_submodule_that_the_user_lacks_waits_for_their_copy(repo, library):
    repo.git("submodule", "deinit", "-q", "lib")
    worktree = repo.worktree()
    agent = repo.inside(worktree)
    agent.git("submodule", "update", "--init")
    assert not commit_work(worktree, "")
    agent.write({"lib/lib.py": "mine\n"})
    with pytest.raises(Refused, match="git submodule update --init"):
        commit_or_remove(worktree, "")
    repo.git("submodule", "update", "--init")
    assert commit_work(worktree, "")
    saved = repo.git("rev-parse", f"{worktree.branch}:lib")
    assert repo.git("-C", "lib", "show", f"{saved}:lib.py") == "mine"


def test_an_added_submodule_is_saved_as_one(repo, library):
    worktree = repo.worktree()
    repo.inside(worktree).git("submodule", "add", "-q", library.path, "second")
    assert commit_work(worktree, "") and repo.changed(worktree) == [".gitmodules", "second"]
