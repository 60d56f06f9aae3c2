import asyncio
import base64
import os
import subprocess
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mimoflow_desktop.agents.permissions.paths import check_writable, is_secret
from mimoflow_desktop.agents.tools.builtin.edit import edited
from mimoflow_desktop.agents.tools.files.diff import unified_diff
from mimoflow_desktop.agents.tools.toolbox import describe
from mimoflow_desktop.core.questions import Denied

NINE = ["read", "write", "edit", "glob", "grep", "bash", "webfetch", "websearch", "skill"]


def test_the_specs_are_small_and_the_same_everywhere(bench, tmp_path):
    specs = bench.box().specs
    assert [spec.name for spec in specs] == NINE
    assert len(msgspec.json.encode(specs)) <= 4300
    assert bench.box(NINE[::-1], folder=tmp_path, root=tmp_path, in_worktree=True).specs == specs


def test_other_spellings(bench):
    box = bench.box(["terminal", "Read", "read_file", "Bash(git *)", "TodoWrite"])
    assert ([spec.name for spec in box.specs], box.unknown) == (["read", "bash"], ["TodoWrite"])
    assert bench.call("Read", filePath="a.txt", limit=None, offset="1").text == "1\talpha"
    assert [box.reads_only(name) for name in ("read", "bash", "nothing")] == [True, False, False]
    assert describe("Grep", {"path": "src", "pattern": "a\nb"}) == "a b"


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("fly", {}, "You have: read, write"),
        ("read", {}, "missing required field `path`"),
        ("read", {"path": 5}, "read takes path, offset, limit"),
        ("read", {"path": "a\0"}, "NUL"),
        ("read", {"path": "none"}, "does not exist"),
        ("read", {"path": "a.txt/b"}, "Not a directory"),
        ("read", {"path": "a.txt", "offset": 9}, "only 1 line"),
        ("read", {"path": "pipe"}, "not a regular file"),
        ("read", {"path": "data.bin"}, "binary"),
        ("edit", {"path": "a.txt", "old_string": "a", "new_string": "b"}, "more than once"),
        ("edit", {"path": "a.txt", "old_string": "z", "new_string": "b"}, "not in the file"),
        ("write", {"path": ".", "content": ""}, "a folder"),
        ("grep", {"pattern": "("}, "unclosed group"),
        ("grep", {"pattern": "a\0"}, "NUL"),
        ("glob", {"pattern": "{a"}, "not a valid glob"),
    ],
)
def test_a_mistake_comes_back_as_advice(bench, tool, arguments, advice):
    os.mkfifo(bench.folder / "pipe")
    bench.file("data.bin", b"\0\1")
    result = bench.call(tool, **arguments)
    assert (result.failed, result.refused, bench.changes) == (True, False, [])
    assert advice in result.text


def test_read_shows_any_saved_form_alike_and_asks_nothing(bench):
    bench.file("说明 1.txt", "\ufeff一\r\n二\r\n")
    bench.file("empty")
    png = bench.file("picture", b"\x89PNG\r\n\x1a\n\0").read_bytes()
    assert bench.call("read", path="说明 1.txt").text == "1\t一\n2\t二"
    assert bench.call("read", path="empty").text == "[The file is empty.]"
    assert bench.call("read", path=".").text.split("\n")[:2] == [".git/", "a.txt"]
    (image,) = bench.call("read", path="picture").images
    assert (image.media_type, base64.b64decode(image.base64)) == ("image/png", png)
    assert (bench.needs, bench.changes) == ([], [])


def test_a_long_file_is_read_in_pages(bench):
    lines = [f"line {number} " * 5 for number in range(3000)]
    bench.file("long", "\n".join(lines))
    seen = []
    while len(seen) < len(lines):
        page = bench.call("read", path="long", offset=len(seen) + 1).text
        seen += [line.partition("\t")[2] for line in page.split("\n") if "\t" in line]
        assert len(seen) == len(lines) or page.endswith(f"offset={len(seen) + 1}.]")
    assert seen == lines


def test_outside_and_secret_files_need_external(bench, tmp_path):
    (tmp_path / "outside").write_text("private")
    (bench.folder / "link").symlink_to(tmp_path / "outside")
    bench.file(".env", "private")
    bench.allow("all")
    for path in ("../outside", "link", ".env"):
        assert bench.call("read", path=path).refused
        assert bench.call("grep", path=path, pattern="private").refused
        assert bench.call("write", path=path, content="x").refused
    assert bench.call("glob", pattern="../*").refused
    assert bench.call("write", path=".mcp.json", content="{}").refused
    assert bench.call("grep", pattern="private").text.startswith("No matches")
    bench.allow("edit", "external:.env", f"external:{tmp_path}/outside")
    assert bench.call("read", path=".env").text == bench.call("read", path="link").text == "1\tprivate"
    assert not bench.call("write", path="link", content="x").failed
    assert (bench.changes, (tmp_path / "outside").read_text()) == ([True], "x")


def test_a_link_that_is_moved_during_approval_is_judged_again(bench, tmp_path):
    for name in ("granted", "other"):
        (tmp_path / name).write_text(name)
    link = bench.folder / "link"
    link.symlink_to(tmp_path / "granted")

    def move_link(need):
        link.unlink()
        link.symlink_to(tmp_path / "other")
        return need.subject.endswith("granted")

    bench.allows = move_link
    assert bench.call("read", path="link").refused
    assert [Path(need.subject).name for need in bench.needs] == ["granted", "other"]


def test_what_is_secret(home):
    user = Path.home()
    secret = [user / ".ssh/config", user / "p/.ENV.local", home / "settings.toml", home / "worktrees/a/.env"]
    plain = [user / "p/.env.example", user / "p/env.py", user / ".sshx", home / "worktrees/a/b.py"]
    assert list(filter(is_secret, secret + plain)) == secret


def test_hooks_config_and_our_data_are_never_written(bench, home):
    bench.allow("all", "external")
    (bench.folder / "innocent").symlink_to(".git/hooks")
    paths = [".git/hooks/pre-commit", ".GIT/config", "innocent/x", "sub/.git", "~/.gitconfig"]
    for path in [*paths, str(home / "settings.toml")]:
        assert bench.call("write", path=path, content="x").refused, path
    assert bench.changes == []
    check_writable(home / "worktrees/a/.gitignore")
    with pytest.raises(Denied):
        check_writable(home / "worktrees/a/.git")


def test_an_edit_is_approved_by_its_diff_and_keeps_the_files_form(bench):
    path = bench.file("run.sh", "\ufeffone\r\ntwo\r\nthree")
    path.chmod(0o750)
    change = {"path": "run.sh", "old_string": "one\ntwo", "new_string": "1\n\\1\n2"}
    assert bench.call("edit", **change).refused
    bench.allow("edit:*.sh")
    result = bench.call("edit", **change)
    assert (result.summary, result.diff, bench.changes) == ("+3 −2", bench.needs[0].diff, [False])
    assert path.read_bytes().decode() == "\ufeff1\r\n\\1\r\n2\r\nthree"
    bench.call("write", path="run.sh", content="a\n\ud800\n")
    assert (path.read_bytes().decode(), path.stat().st_mode & 0o777) == ("\ufeffa\r\n\ufffd\r\n", 0o750)


def test_lines_that_end_in_cr_alone(bench):
    bench.allow("edit")
    path = bench.file("old.txt", "one\rtwo\rthree\r")
    assert bench.call("read", path="old.txt").text == "1\tone\n2\ttwo\n3\tthree"
    assert bench.call("grep", pattern="^t(wo|hree)$").text == "old.txt:2:two\nold.txt:3:three"
    result = bench.call("edit", path="old.txt", old_string="one\ntwo", new_string="1\n1.5\n2")
    assert (path.read_bytes(), result.summary) == (b"1\r1.5\r2\rthree\r", "+3 −2")
    bench.call("write", path="old.txt", content="a\nb\n")
    assert path.read_bytes() == b"a\rb\r"


def test_a_file_in_another_encoding_is_never_garbled(bench):
    bench.allow("edit")
    path = bench.file("old.c", "// 注释\nint a;\n".encode("gbk"))
    shown = bench.call("read", path="old.c").text
    assert "not UTF-8" in shown
    assert bench.call("write", path="old.c", content="// 别的\nint a;\n").failed
    assert bench.call("edit", path="old.c", old_string="int a", new_string="int 甲").failed
    bench.call("edit", path="old.c", old_string="int a", new_string="int b")
    assert path.read_bytes().decode("gbk") == "// 注释\nint b;\n"


def test_a_worktree_is_edited_unasked_but_not_the_checkout(bench, home):
    tree = home / "worktrees/a"
    box = bench.box(folder=tree, root=tree, in_worktree=True)
    assert not bench.call("write", box, path="新/x.txt", content="x").failed
    assert not bench.call("read", box, path=str(bench.folder / "a.txt")).failed
    assert (bench.needs, (tree / "新/x.txt").read_text()) == ([], "x")
    assert bench.call("write", box, path=str(bench.folder / "a.txt"), content="x").refused


def test_a_read_only_agent_cannot_write(bench):
    bench.allow("all")
    box = bench.box(read_only=True)
    assert not {"write", "edit"} & {spec.name for spec in box.specs}
    assert bench.call("write", path="a.txt", content="x").refused


def test_a_file_that_changed_since_it_was_read_is_refused_even_after_a_resume(bench):
    bench.allow("edit")
    seen = bench.call("read", path="a.txt").seen
    path = bench.file("a.txt", "alpha, and theirs\n")
    resumed = bench.box()
    resumed.remember(seen)
    for box in bench.boxes:
        assert "has changed" in bench.call("write", box, path="a.txt", content="mine").text
        assert bench.call("edit", box, path="a.txt", old_string="alpha", new_string="b").failed
    bench.call("read", path="a.txt")
    bench.on_change = lambda: path.write_text("written during approval")
    assert bench.call("write", path="a.txt", content="mine").failed
    assert path.read_text() == "written during approval"


def test_parallel_edits_never_lose_one_that_succeeded(bench):
    bench.allow("edit")
    path = bench.file("shared", "".join(f"<{number}>" for number in range(12)))
    boxes = [bench.box() for _ in range(12)]

    async def together():
        edits = ({"path": "shared", "old_string": f"<{at}>", "new_string": f"[{at}]"} for at in range(12))
        return await asyncio.gather(*(box.run("c", "edit", next(edits), bench) for box in boxes))

    results = bench.wait(together())
    assert [f"[{at}]" in path.read_text() for at in range(12)] == [not result.failed for result in results]
    assert "[" in path.read_text()


around = st.lists(st.sampled_from([b"a", b" ", b"\n", b"\r\n", b"\r", b"\xff", b"\0", b"\xef\xbb\xbf"]))
rows = st.lists(st.text("xy项.*\\1 ", max_size=3), min_size=1, max_size=3)


@settings(max_examples=300)
@given(around.map(b"".join), rows, rows, around.map(b"".join), st.sampled_from(["\n", "\r\n"]))
def test_an_edit_leaves_every_other_byte(before, old, new, after, end):
    def saved(lines, mark):
        return before + f"{mark}{end.join(lines)}>{end}".encode() + after

    old_string, new_string = "<" + "\n".join(old) + ">", "(" + "\n".join(new) + ">"
    assert edited(saved(old, "<"), old_string, new_string, everywhere=False) == saved(new, "(")


texts = st.lists(st.sampled_from([b"a\n", b"a\n", b"a\n", b"b\r\n", b"\n", b"-- c"]), max_size=14).map(
    b"".join
)


@settings(max_examples=60)
@given(texts, texts, texts, texts)
def test_git_can_apply_the_diff(tmp_path_factory, start, old, new, end):
    file = tmp_path_factory.mktemp("diff") / "f"
    file.write_bytes(start + old + end)
    if old != new:
        diff = unified_diff("f", start + old + end, start + new + end).encode()
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=diff, cwd=file.parent, check=True)
    assert file.read_bytes() == start + new + end


def test_glob_and_grep(bench, monkeypatch):
    monkeypatch.setenv("PATH", "")
    bench.file(".gitignore", "built/\n")
    for name in ("src/a.ts", "src/[id]/页 面.tsx", "built/b.ts", ".github/c.yml"):
        bench.file(name, "before\r\n--Needle\r\n")

    def found(tool, **arguments):
        return bench.call(tool, **arguments).text.split("\n")

    assert found("glob", pattern="*.{ts,tsx}") == ["src/[id]/页 面.tsx", "src/a.ts"]
    assert found("glob", pattern="src/*") == found("glob", pattern="**/?.ts") == ["src/a.ts"]
    assert found("glob", pattern="src/[id]/*") == ["src/[id]/页 面.tsx"]
    assert found("glob", pattern=f"{bench.folder}/built/*.ts") == ["built/b.ts"]
    assert found("grep", pattern="--needle$", ignore_case=True, glob="*.tsx") == [
        "src/[id]/页 面.tsx:2:--Needle"
    ]
    assert found("grep", pattern="Needle", path="src/a.ts", context=1) == [
        "src/a.ts:1-before",
        "src/a.ts:2:--Needle",
    ]
    assert found("grep", pattern="Needle", glob="!src/**", files_only=True) == [".github/c.yml"]
    bench.file("many", "hit\n" * 100_000)
    assert found("grep", pattern="hit")[-2:] == [
        "many:500:hit",
        "[There are more. Narrow the pattern or the path.]",
    ]
    assert (bench.needs, bench.changes) == ([], [])
