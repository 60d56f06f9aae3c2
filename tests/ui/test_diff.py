import difflib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QGuiApplication

from mimoflow_desktop.agents.tools.files.diff import unified_diff
from mimoflow_desktop.runtime import WorktreeEntry
from mimoflow_desktop.runtime.review import QueueItem, WorktreeReader
from mimoflow_desktop.ui.diff.cards import ROW, FileCard
from mimoflow_desktop.ui.diff.inline import MOST_ROWS, InlineDiff
from mimoflow_desktop.ui.diff.intraline import changed_words
from mimoflow_desktop.ui.diff.pairing import OPENING, file_text, opening, parse_unified
from mimoflow_desktop.ui.diff.rows import NEW, OLD
from mimoflow_desktop.ui.diff.viewer import DiffViewer
from mimoflow_desktop.ui.review import loading
from mimoflow_desktop.ui.theme.tokens import colours
from mimoflow_desktop.worktrees.diff import ChangedFile, FileSide
from mimoflow_desktop.worktrees.records import Worktree

LINES = st.sampled_from(
    ["a = 1\n", "a = 2\n", "b(a)\r\n", "\n", "-- x\n", "++ 你好\n", "@@ -1 +1 @@\n", "\x0c\r \n"]
)
RUNS = st.integers(0, 60).map(lambda n: "".join(f"same {at}\n" for at in range(n)))
PIECES = st.lists(st.tuples(RUNS, st.lists(LINES, max_size=4), st.lists(LINES, max_size=4)), max_size=4)
ENDS = st.sampled_from(["", "", "end"])


split_lines = re.compile(r"[^\n]*\n|[^\n]+").findall


@st.composite
def sides(draw):
    pieces = draw(PIECES)
    return ["".join(piece[0] + "".join(piece[side]) for piece in pieces) + draw(ENDS) for side in (1, 2)]


def rebuilt(text, rows, side):
    """What the rows show of one side, with the lines that their gaps stand for."""
    lines, built = text.sides[side].lines, []
    for row in rows:
        if row.part:
            continue
        if row.kind == "gap":
            built += lines[row.index(side) : row.index(side) + row.size]
        elif (line := row.line(side)) and line[0] == side:
            built.append(lines[line[1]])
        if row.kind in ("gap", "same"):
            old, new = (
                text.sides[each].lines[row.index(each) : row.index(each) + row.size] for each in (OLD, NEW)
            )
            assert old == new
    return "".join(built)


def compared(old, new, path="a.py"):
    old, new = split_lines(old), split_lines(new)
    steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return file_text(path, old, new, [step[1:] for step in steps if step[0] != "equal"])


def test_rows_rebuild_both_sides_of_what_git_compares(project):
    worktree = Worktree("w", str(project.path), str(project.path / ".git"), "", "", "", "")
    reader = WorktreeReader(QueueItem(WorktreeEntry(worktree, "run", 0, "", 0, "kept"), "", None))

    def stored(text):
        return FileSide(
            "a.py",
            "100644",
            worktree.git("hash-object", "-w", "--stdin", stdin=text.encode()).decode().strip(),
        )

    @settings(max_examples=25)
    @given(sides().filter(lambda both: both[0] != both[1]), st.randoms())
    def rebuilds(both, random):
        file = ChangedFile("a.py", "modified", "text", *map(stored, both), 0, 0)
        text = loading.read(reader, file, False, print).text
        while True:
            for rows in (text.pairs, text.unified(), text.wrapped(text.unified(), 4)):
                assert [rebuilt(text, rows, side) for side in (OLD, NEW)] == both
            if not (gaps := [row for row in text.pairs if row.kind == "gap"]):
                break
            text.reveal(random.choice(gaps), everything=random.random() < 0.2)

    rebuilds()


@given(sides())
def test_an_edit_as_text_shows_each_line_under_its_own_number(both):
    text = parse_unified(unified_diff("a.py", *(side.encode() for side in both)), "a.py")
    for side, whole in enumerate(map(split_lines, both)):
        shown = [line[1] for row in text.unified() if (line := row.line(side)) and line[0] == side]
        assert shown == list(range(len(text.sides[side].lines)))
        assert text.sides[side].lines == [whole[number - 1] for number in text.sides[side].numbers]
    removed, added = (sum(row.kind == kind for row in text.unified()) for kind in ("removed", "added"))
    assert added - removed == len(split_lines(both[NEW])) - len(split_lines(both[OLD]))
    assert bool(added or removed) == (both[OLD] != both[NEW])


def test_an_opening_stops_at_the_last_change_that_it_is_sure_of():
    old = [f"line {at}\n" for at in range(2 * OPENING)]
    rows = opening("a.py", old, ["added\n", *old[:-1]]).pairs
    assert [(row.old, row.new) for row in rows] == [(-1, 0)]
    assert opening("a.py", old, old[:-1]) is None


def test_changed_words_are_marked_unless_all_has_changed():
    old, new = "r = requests.get(你好)", "r = httpx.get(你们)"
    marks = changed_words(old, new)
    assert [[line[a:b] for a, b in spans] for line, spans in zip((old, new), marks, strict=True)] == [
        ["requests", "好"],
        ["httpx", "们"],
    ]
    assert changed_words("return total", "print(something_else)") == ([], [])


def test_lines_that_are_alike_share_a_row():
    text = compared("call(a, b)\n", "# A new comment\ncall(a, b, c)\n")
    assert [(row.old, row.new) for row in text.pairs] == [(-1, 0), (0, 1)]


@pytest.fixture
def show(qtbot, qt_loop):
    def show(*texts):
        viewer = DiffViewer()
        qtbot.addWidget(viewer)
        viewer.resize(900, 400)
        viewer.show()
        viewer.show_cards([FileCard(text.sides[NEW].path, loaded=True, text=text) for text in texts])
        return viewer

    return show


def test_colours_hold_across_a_string_that_starts_in_a_gap(show, qtbot):
    old = 's = """\n' + "if x\n" * 30 + '"""\nif y: pass\n'
    text = compared(old, old.replace('if x\n"""', 'if z\n"""'))
    viewer = show(text)
    assert text.pairs[0].kind == "gap"
    qtbot.waitUntil(lambda: bool(viewer.colourer.of(text.sides[NEW], 32)), timeout=30_000)
    assert viewer.colourer.of(text.sides[NEW], 30) == ((0, 4, "good"),)
    assert viewer.colourer.of(text.sides[NEW], 32)[0] == (0, 2, "keyword")


def test_keys_search_and_copy(show, qtbot):
    same = "".join(f"line {at}\n" for at in range(60))
    viewer = show(compared(f"one\n{same}two\n", f"uno\n{same}dos 😀 x\n"), compared("", "Needle\n", "b.txt"))
    copied = []
    for _ in range(3):
        viewer.next_change(1)
        qtbot.keyClick(viewer, Qt.Key.Key_Down)
        qtbot.keyClick(viewer, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
        copied.append(QGuiApplication.clipboard().text())
    assert copied == ["uno", "dos 😀 x", "Needle"]

    assert viewer.search("😀 X", 1) is True
    assert viewer.selection.text() == "😀 x"
    assert viewer.search("absent", 1) is False

    viewer.set_side_by_side(True)
    card = viewer.page.cards[0]
    viewer.go_to(card)
    start, end = (viewer.row_rect(card, row).center() - QPoint(20, 0) for row in (0, 2))
    qtbot.mousePress(viewer.viewport(), Qt.MouseButton.LeftButton, pos=start)
    qtbot.mouseClick(viewer.viewport(), Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier, end)
    assert viewer.selection.text() == "\nline 0\nline 1"

    qtbot.mouseClick(viewer.viewport(), Qt.MouseButton.LeftButton, pos=viewer.row_rect(card, 4).center())
    assert [row.size for row in card.rows if row.kind == "gap"] == [54 - 40]


def test_a_long_line_wraps_and_is_copied_whole(show, qtbot):
    long = "\tcall(" + ", ".join(f"参数_{n}" for n in range(40)) + ") # " + "x" * 200
    viewer = show(compared("short\nend\n", f"{long}\nend\n"))
    viewer.set_side_by_side(True)
    viewer.grab()
    (card,) = viewer.page.cards
    assert len(card.rows) > 8 and not viewer.horizontalScrollBar().maximum()
    assert viewer.search("参数_39", 1) and viewer.selection.text() == "参数_39"
    qtbot.keyClick(viewer, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    assert viewer.selection.text() == f"{long}\nend"


def test_an_inline_diff_is_as_tall_as_its_rows_up_to_a_cap(qtbot):
    small, large = (InlineDiff(unified_diff("a", b"x\n", b"y\n" * n), "a") for n in (1, 500))
    for each in (small, large):
        qtbot.addWidget(each)
        each.show()
    assert (small.height(), large.height()) == (2 * ROW, MOST_ROWS * ROW)
    assert large.verticalScrollBar().maximum() == (501 - MOST_ROWS) * ROW
    picture = small.grab().toImage()
    fills = [picture.pixelColor(picture.width() - 5, y) for y in (5, ROW + 5)]
    assert fills == [QColor(colours().removed), QColor(colours().added)]
