"""Typing, finding and completing in the editor's text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from mimoflow_desktop.ui.editor import context
from mimoflow_desktop.ui.editor.document import as_stored, plain
from mimoflow_desktop.ui.editor.finder import FindBar
from mimoflow_desktop.ui.editor.text import ScriptEdit
from mimoflow_desktop.ui.editor.typing_aids import toggle_comment
from mimoflow_desktop.ui.widgets.basics import column, frame
from support.typist import Typist

Key = Qt.Key
PATIENCE_MS = 30_000
NAMES = {"model": {"lite": "a/small"}, "agentType": {"explore": "Reads."}, "workflow": {"deep-dive": "Digs."}}


@pytest.fixture
def typist(qtbot):
    text = ScriptEdit()
    text.names = NAMES
    window = frame(column(FindBar(text), text, QLineEdit()))
    qtbot.addWidget(window)
    with qtbot.waitActive(window, timeout=PATIENCE_MS):
        window.show()
    text.setFocus()
    yield Typist(qtbot, text)


def test_lines_indent_themselves(typist):
    typist.type("if (a) {\nb([\n1,\n]);\n}\nc")
    assert typist.text.source == "if (a) {\n  b([\n    1,\n  ]);\n}\nc"


def test_tab_and_comment_act_on_every_selected_line_and_undo_in_one_step(typist):
    text, before = typist.text, "😀 = 1\n\n  b\n"
    text.load(before)
    text.selectAll()
    typist.press(Key.Key_Tab)
    toggle_comment(text.textCursor())
    assert text.source == "  // 😀 = 1\n\n  //   b\n"
    text.undo()
    assert text.source == "  😀 = 1\n\n    b\n"
    text.redo()
    text.selectAll()
    toggle_comment(text.textCursor())
    typist.press(Key.Key_Backtab)
    assert text.source == before


def test_escape_leaves_the_text(typist):
    typist.press(Key.Key_Escape)
    assert isinstance(typist.text.window().focusWidget(), QLineEdit)


def test_a_bracket_finds_its_partner_past_strings_and_emoji(typist, qtbot):
    typist.type("f('😀)', /* ( */ [1])")
    qtbot.waitUntil(
        lambda: [cursor.selectedText() for cursor in typist.text.brackets] == ["(", ")"], timeout=PATIENCE_MS
    )
    assert typist.text.brackets[0].selectionStart() == 1


def test_in_a_long_script_a_key_colours_its_line_and_leaves_the_rest_for_later(typist, qtbot):
    text = typist.text
    text.load("log(1);\n" * 4000)
    text.go_to_line(4001)
    text.colouring._idle.setInterval(10 * PATIENCE_MS)
    typist.type("// 7")
    assert not text.colouring.busy
    qtbot.waitUntil(lambda: bool(text.document().lastBlock().layout().formats()), timeout=PATIENCE_MS)
    assert not text.document().firstBlock().layout().formats()
    text.colouring._idle.start(0)
    qtbot.waitUntil(lambda: bool(text.document().firstBlock().layout().formats()), timeout=PATIENCE_MS)


def test_a_name_is_completed_while_typing(typist, qtbot):
    typist.type("agent('😀', { sch")
    qtbot.waitUntil(typist.text.completion.list.isVisible, timeout=PATIENCE_MS)
    typist.type("e\n")
    assert typist.text.source == "agent('😀', { schema"


@pytest.mark.parametrize(
    ("code", "offered"),
    [
        ("await pa", ["parallel"]),
        ("agent(`a ( ${b}`, {\n  label: f(1), // why\n  re", ["readOnly", "retry"]),
        ("sh('ls', { cw", ["cwd"]),
        ("agent('a', { model: '", ["lite"]),
        ("agent('a', { agentType: \"ex", ["explore"]),
        ("workflow('deep-", ["deep-dive"]),
        ("agent(`Run in\npa", []),
        ("result.pa", []),
        ("agent('a', { schema: { re", []),
    ],
)
def test_offers_fit_their_place(code, offered):
    typed, names = context.offers(code, len(code), NAMES)
    assert [name for name in names if name.startswith(typed) and (typed or offered)] == offered


@given(st.text("`'/*\\\n=(a", max_size=40), st.integers(0, 40))
def test_code_that_is_read_in_two_parts_is_what_the_whole_gives(tail, place):
    text = "a;\n" * (context.STRIDE // 3 - 5) + tail
    at = len(text) - min(place, len(tail))
    whole = context.PROSE.sub(lambda found: context.HIDDEN * len(found[0]), text)
    assert context.code_of(text, at)[:at].rstrip("\\\0") == whole[:at].rstrip("\\\0")


def test_hover_help(typist):
    code = "await agent('agent 😀', { check: 'x', agentType: 'explore' }); workflow('deep-dive')"
    typist.text.load(code)

    def help_on(word):
        return typist.text.help_at(len(code[: code.index(word) + 2].encode("utf-16-le")) // 2)

    assert help_on("agent").startswith("agent(prompt, options)\nRuns a fresh agent")
    assert help_on("check") == "check\nA command that must exit 0 afterwards."
    assert (help_on("explore"), help_on("deep"), help_on("'agent")) == (
        "explore\nReads.",
        "deep-dive\nDigs.",
        "",
    )


def test_find_goes_round_and_replace_all_is_one_step(typist, qtbot):
    text, before = typist.text, "😀 cat Cat\ncat"
    text.load(before)
    finder = text.window().findChild(FindBar)
    finder.open(replacing=True)
    qtbot.keyClicks(finder.wanted, "cat")
    assert finder.count.text() == "3 matches"
    starts = []
    for _ in range(3):
        qtbot.keyClick(finder.wanted, Key.Key_Return)
        starts.append(text.textCursor().selectionStart())
    assert starts == [7, 11, 3]
    finder.exact.click()
    finder.replacement.setText("cat猫")
    finder.replace_all()
    assert text.source == "😀 cat猫 Cat\ncat猫"
    text.undo()
    assert text.source == before


@given(st.text("a\ufeff\r\n\xa0", max_size=30))
def test_text_that_was_not_edited_is_stored_as_it_was(stored):
    assert as_stored(plain(stored), stored) == stored


def test_the_gutter_grows_with_the_text(typist):
    text, usual = typist.text, typist.text.gutter.width()
    text.zoom(12)
    assert text.gutter.width() > usual
    text.zoom(0)
    assert text.gutter.width() == usual
