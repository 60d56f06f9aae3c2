"""The `apply_patch` tool."""

import contextlib
import difflib
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mimoflow_desktop.agents.tools.builtin.apply_patch import prefers_patches
from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.agents.tools.files import changing
from mimoflow_desktop.agents.tools.files.patch import parse_patch, patched

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=200)
SOURCE = "def one():\n    return 0\n\n\ndef two():\n    return 0\n"
SEVERAL = "*** Update File: a.txt\n-alpha\n+beta\n*** Add File: new/b.txt\n+made\n*** Delete File: old.txt"


def envelope(body):
    return f"*** Begin Patch\n{body}\n*** End Patch"


def apply(bench, body):
    return bench.call("apply_patch", input=envelope(body))


def files(bench):
    found = (path for path in bench.folder.rglob("*.txt"))
    return {path.relative_to(bench.folder).as_posix(): path.read_text() for path in found}


def test_which_models_are_offered_it():
    trained = ["openai/gpt-5.5", "openrouter/openai/gpt-4.1-mini", "azure/gpt-6-sol", "mine/codex-mini"]
    others = ["openai/gpt-4o", "ollama/gpt-oss:20b", "anthropic/claude-opus", "acp/codex", "codex/qwen"]
    assert [model for model in trained + others if prefers_patches(model)] == trained


def test_one_patch_changes_adds_deletes_and_moves(bench):
    bench.file("old.txt", "gone\n")
    bench.file("run.txt", "one\n").chmod(0o755)
    bench.allow("edit")
    result = apply(bench, f"{SEVERAL}\n*** Update File: run.txt\n*** Move to: 运行.txt\n@@\n one\n+two")
    assert files(bench) == {"a.txt": "beta\n", "new/b.txt": "made\n", "运行.txt": "one\ntwo\n"}
    assert os.access(bench.folder / "运行.txt", os.X_OK) and result.summary == "+4 −3"
    assert [need.subject for need in bench.needs] == ["a.txt", "new/b.txt", "运行.txt", "old.txt", "run.txt"]
    assert "".join(need.diff for need in bench.needs) == result.diff
    assert not apply(bench, "*** Delete File: a.txt\n*** Add File: a.txt\n+again").failed
    assert files(bench)["a.txt"] == "again\n"


@pytest.mark.parametrize(
    ("last", "why"),
    [
        ("*** Add File: other.md\n+x", "No rule grants edit"),
        ("*** Add File: ../out.txt\n+x", "No rule grants external"),
        ("*** Add File: .git/hooks/x.txt\n+x", "git's own folder"),
        ("*** Update File: kept.txt\n*** Move to: other.md", "No rule grants edit"),
        ("*** Update File: kept.txt\n*** Move to: a.txt", "exists already"),
        ("*** Add File: kept.txt\n+x", "exists already"),
        ("*** Delete File: none.txt", "does not exist"),
        ("*** Delete File: link.txt", "is a link"),
        ("*** Update File: kept.txt\n-return 0\n+return 1", "starts on line 2"),
        ("*** Update File: kept.txt\n-    return 0\n+    return 1", "lines 2 and 6"),
        ("*** Update File: kept.txt\n@@ def\n-    return 0", "lines 2 and 6"),
        ("*** Update File: kept.txt\n@@ def three():\n+x", "after @@ is not in the file"),
        ("*** Update File: kept.txt\n def one():", "changes nothing"),
        ("*** Update File: kept.txt\nunmarked", "Line 9 of the patch"),
    ],
)
def test_if_any_part_is_refused_no_file_changes(bench, last, why):
    bench.file("old.txt", "gone\n")
    (bench.folder / "link.txt").symlink_to(bench.file("kept.txt", SOURCE))
    before = files(bench)
    bench.allow("edit:*.txt")
    result = apply(bench, f"{SEVERAL}\n{last}")
    assert result.failed and why in result.text
    assert (files(bench), bench.changes) == (before, [])


def test_it_needs_both_edit_and_write(bench):
    bench.allow("all")
    for box in (bench.box(read_only=True), bench.box(["read", "edit"]), bench.box(["write"])):
        assert bench.call("apply_patch", box, input=envelope("*** Delete File: a.txt")).failed
    assert files(bench) == {"a.txt": "alpha\n"}


def test_a_file_that_changes_during_approval_stops_all_of_it(bench):
    bench.file("old.txt", "gone\n")
    bench.allow("edit")
    bench.on_change = lambda: bench.file("old.txt", "another's work\n")
    assert "old.txt has changed" in apply(bench, SEVERAL).text
    assert files(bench) == {"a.txt": "alpha\n", "old.txt": "another's work\n"}


def test_a_disk_that_fills_half_way_is_reported_file_by_file(bench, monkeypatch):
    def write(path, content, real=changing.write_atomically):
        if path.name == "b.txt":
            raise OSError("No space left.")
        real(path, content)

    monkeypatch.setattr(changing, "write_atomically", write)
    bench.file("old.txt", "gone\n")
    bench.allow("edit")
    result = apply(bench, SEVERAL)
    assert result.failed and result.text.endswith("Changed a.txt. Still as before: new/b.txt, old.txt.")
    assert files(bench) == {"a.txt": "beta\n", "old.txt": "gone\n"}


@pytest.mark.parametrize(
    ("before", "hunks", "after"),
    [
        (SOURCE, "@@ def two():\n-    return 0\n+    return 2", SOURCE[:-2] + "2\n"),
        (SOURCE, "@@ -5,2 +5,2 @@ def two\n def two():\n-    return 0\n+    return 2\n", SOURCE[:-2] + "2\n"),
        (SOURCE, "-    return 0\n+    return 2\n*** End of File", SOURCE[:-2] + "2\n"),
        ("a\n\nb\n", " a\n\n-b\n+c", "a\n\nc\n"),
        ("a\nb\n", "@@ a\n+x", "a\nx\nb\n"),
        ("a\nb", "+c", "a\nb\nc"),
        ("“a”  \r\nb\n", ' "a"\n+x', "“a”  \r\nx\r\nb\n"),
        ("class A:\n def f():\n  x\nclass B:\n def f():\n  x\n", "@@ class B:\n@@ def f():\n-  x",
         "class A:\n def f():\n  x\nclass B:\n def f():\n"),
    ],
)  # fmt: skip
def test_hunks_as_models_write_them(before, hunks, after):
    text = f"apply_patch <<'EOF'\n{envelope(f'*** Update File: a{chr(10)}{hunks}')}\nEOF"
    for form in (text, text.replace("\n", "\r\n")):
        assert patched(before.encode(), parse_patch(form)[0].hunks).decode() == after


LINES = st.lists(
    st.sampled_from(["", " a", "b", "+c", "-d", "@@", "*** End Patch", "猫\u2028", "\tb "]), max_size=12
)


@SEEDED
@given(
    LINES, LINES, st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(["", "\ufeff"]), st.integers(1, 12)
)
def test_any_diff_applies_exactly_or_is_called_ambiguous(old, new, end, mark, context):
    old, new = ["first", *old], ["first", *new, "last"]
    lines = list(difflib.unified_diff(old, new, n=context, lineterm=""))[2:]
    (file,) = parse_patch(envelope("\n".join(["*** Update File: a", *lines])))
    before, after = ((mark + end.join([*side, ""])).encode() for side in (old, new))
    try:
        assert patched(before, file.hunks) == after
    except ToolFailed as error:
        assert "more than once" in str(error) and context < 12


PIECES = [
    "*** Begin Patch",
    "*** End Patch",
    "*** End of File",
    "*** Move to: b",
    "*** Move to:",
    "@@",
    "@@ a",
]
PIECES += [f"*** {action} File: a" for action in ("Add", "Delete", "Update")] + ["", " a", "-a", "+b", "c"]


@SEEDED
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8))
def test_any_other_text_is_refused_with_advice_or_keeps_the_lines_it_does_not_name(lines):
    with contextlib.suppress(ToolFailed):
        for file in parse_patch(envelope("\n".join(["*** Update File: a", *lines]))):
            assert b"untouched" in patched(b"untouched\na\n", file.hunks)
