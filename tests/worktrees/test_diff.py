import os

from hypothesis import example, given, settings
from hypothesis import strategies as st

from mimoflow_desktop.worktrees.content import current
from mimoflow_desktop.worktrees.diff import changed_files, file_diff, for_reading, patch, side_bytes, sizes
from mimoflow_desktop.worktrees.git import Git
from mimoflow_desktop.worktrees.lifecycle import commit_work
from mimoflow_desktop.worktrees.records import Change
from mimoflow_desktop.worktrees.summary import branch_changes, fingerprints, summarise

ODD_SETTINGS = """[diff]
external = false
noprefix = true
context = 9
interHunkContext = 9
renames = copies
algorithm = patience
suppressBlankEmpty = true
[diff "odd"]
textconv = false
command = false
[color]
ui = always
"""


def test_every_kind_of_file_under_unusual_settings(repo, home):
    repo.commit(
        {".gitattributes": "*.txt diff=odd\nmade.py linguist-generated\n", "run": "x\n", "old": "old\n"}
    )
    with (home.parent / ".gitconfig").open("a") as config:
        config.write(ODD_SETTINGS)
    worktree = repo.worktree()
    agent = repo.inside(worktree)
    agent.write({"a.txt": None, "名 字.txt": repo.text(l3="x", l6="y"), "old": None, "P.PNG": b"\x89\0"})
    agent.write({"data": b"\0", "latin": b"caf\xe9\n", "made.py": "1\n", "Cargo.lock": "2\n"})
    (agent.path / "run").chmod(0o755)
    (agent.path / "link").symlink_to("run")
    change = current(worktree)
    files = {file.path: file for file in for_reading(worktree, changed_files(worktree, change))}
    assert {path: (f.status, f.kind, f.added, f.removed, f.generated) for path, f in files.items()} == {
        "名 字.txt": ("renamed", "text", 2, 2, False),
        "old": ("deleted", "text", 0, 1, False),
        "P.PNG": ("added", "image", 0, 0, False),
        "data": ("added", "binary", 0, 0, False),
        "latin": ("added", "text", 1, 0, False),
        "made.py": ("added", "text", 1, 0, True),
        "Cargo.lock": ("added", "text", 1, 0, True),
        "run": ("modified", "text", 0, 0, False),
        "link": ("added", "link", 1, 0, False),
    }
    assert (files["run"].old.mode, files["run"].new.mode) == ("100644", "100755")
    assert sizes(worktree, files["latin"]) == [5]
    assert file_diff(worktree, files["名 字.txt"]).hunks == [(2, 3, 2, 3), (5, 6, 5, 6)]
    assert list(file_diff(worktree, files["latin"]).new_lines) == ["caf\\xe9\n"]
    assert side_bytes(worktree, files["P.PNG"].new) == b"\x89\0"
    (home / "saved.patch").write_bytes(patch(worktree, change))
    repo.git("apply", "--index", home / "saved.patch")
    assert repo.git("write-tree") == repo.git("rev-parse", f"{change.tip}^{{tree}}")


def test_whitespace_can_be_ignored(repo):
    worktree = repo.worktree({"a.txt": repo.text(l3="  line 3", l9="real"), "src/b.txt": "b\r\n"})
    (file,) = changed_files(worktree, current(worktree), ignore_whitespace=True)
    assert file_diff(worktree, file, ignore_whitespace=True).hunks == [(8, 9, 8, 9)]


def test_hand_edits_since_the_last_look(repo):
    worktree = repo.worktree({"x": "x"})
    hand = repo.inside(worktree)
    hand.write({"y": "y"})
    before, seen = hand.state(), current(worktree)
    assert (hand.state(), current(worktree)) == (before, seen)
    repo.git("gc", "-q", "--prune=now")
    hand.write({"z": "z"})
    assert [file.path for file in changed_files(worktree, Change(seen.tip, current(worktree).tip))] == ["z"]


def test_lines_are_counted_once_for_each_version(repo, monkeypatch):
    worktree = repo.worktree({"x": "1\n"})
    committed = current(worktree)
    with monkeypatch.context() as patched:
        patched.delattr(Git, "fields")
        assert summarise([(worktree, committed)])[0].added == 1
    repo.inside(worktree).write({"x": "1\n2\n"})
    assert summarise([(worktree, current(worktree))])[0].added == 2
    (worktree.private / "summary.json").write_text('{"change')
    assert summarise([(worktree, committed)])[0].added == 1


def test_the_same_edit_in_other_files_has_the_same_fingerprint(repo):
    repo.commit({"1.py": "import requests\nrequests.get(a)\n", "2.py": "x = 1\nr = requests.post(b)\n"})
    edits = [
        {"1.py": "import httpx\nhttpx.get(a)\n"},
        {"2.py": "x = 1\nr = httpx.post(b)\n"},
        {"2.py": "x = 2\nr = httpx.post(b)\n"},
        {"2.py": "x = 1\n  r = httpx.post(b)\n"},
        {"bin": b"\0a"},
        {"bin": b"\0b"},
        None,
    ]
    worktrees = [repo.worktree(files) for files in edits]
    git, changes = worktrees[0].git, list(branch_changes(worktrees).values())
    found = fingerprints(git, changes)
    assert found[0] == found[1] and len(set(found)) == 6
    counts = [
        (len(s.files), s.added, s.removed) for s in summarise(list(zip(worktrees, changes, strict=True)))
    ]
    assert counts == [(1, 2, 2), (1, 1, 1), (1, 2, 2), (1, 1, 1), (1, 0, 0), (1, 0, 0), (0, 0, 0)]


NAMES = [":x", "1\t2\t", "a\nb", "-n", "新 [1]*", '"q"', "f" * 40, os.fsdecode(b"\xff")]
PIECES = ["\n", "\n", "a\n", "b\r\n", "\r", "@@ -1 +1 @@\n", "diff --git a b\n", "\\ ", "字\u2028", "f" * 40]
TREES = st.dictionaries(
    st.sampled_from(NAMES), st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=4
)


def test_files_and_hunks_rebuild_the_new_side(repo):
    worktree = repo.worktree()
    agent = repo.inside(worktree)

    def commit(files):
        for path in agent.path.iterdir():
            if path.is_file() and path.name != ".git":
                path.unlink()
        agent.write(files)
        commit_work(worktree, "Step")
        return repo.git("rev-parse", worktree.branch)

    @settings(max_examples=8)
    @example(dict.fromkeys(NAMES, "".join(PIECES)), {}, "\r")
    @given(TREES, TREES, st.sampled_from(PIECES))
    def check(old, new, piece):
        new = {f"{name}~": text + piece for name, text in list(old.items())[:1]} | new
        new |= {name: piece + text + piece for name, text in list(old.items())[2:]}
        files, rebuilt = changed_files(worktree, Change(commit(old), commit(new))), dict(old)
        for file in files:
            if file.old:
                del rebuilt[file.old.path]
        for file in files:
            diff = file_diff(worktree, file)
            lines = list(diff.old_lines)
            assert "".join(lines) == (old[file.old.path] if file.old else "")
            for old_start, old_end, new_start, new_end in reversed(diff.hunks):
                lines[old_start:old_end] = diff.new_lines[new_start:new_end]
            assert file.added - file.removed == len(diff.new_lines) - len(diff.old_lines)
            if file.new:
                rebuilt[file.path] = "".join(lines)
        assert rebuilt == new
        (change,) = branch_changes([worktree]).values()
        assert set(new) <= summarise([(worktree, change)])[0].paths
        first, second = fingerprints(worktree.git, [change, change])
        assert first == second

    check()
