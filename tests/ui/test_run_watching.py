from collections import deque

import pytest
from PySide6.QtCore import Qt, QTimer, QTranslator
from PySide6.QtWidgets import QAbstractButton, QApplication, QPlainTextEdit, QTableView

from mimoflow_desktop.core.conversation import Reply, ToolCall, ToolResult
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.runtime.context.call import Draft
from mimoflow_desktop.runtime.record.history import Attempt
from mimoflow_desktop.script.source import read_script
from mimoflow_desktop.ui.diff.inline import InlineDiff
from mimoflow_desktop.ui.routes import ToEditor, ToGallery, ToReview, ToRun
from mimoflow_desktop.ui.run.agent.entries import stored_entries, with_draft
from mimoflow_desktop.ui.run.tabs.result.chart import ChartView, read_chart
from mimoflow_desktop.ui.run.tabs.result.table import RecordTable
from mimoflow_desktop.ui.run.tabs.result.values import ValueTree
from mimoflow_desktop.ui.widgets.markdown import pieces
from support.run_page import Watcher, said, watch
from support.scripts import MODEL, script, source

Key, CTRL, ALT = Qt.Key, Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.AltModifier
CHILD = 'export const meta = { name: "child", description: "c" }; return agent("hi", { label: "inner" })'


@pytest.fixture
def routes(user):
    """Where the run screen sends people, without opening those screens."""
    seen = []
    user.app.went.disconnect(user.window._show)
    user.app.went.connect(
        lambda route: user.window._show(route) if isinstance(route, ToRun) else seen.append(route)
    )
    return seen


def test_the_tree_folds_filters_and_leads_to_children_and_lines(user, model):
    run = watch(
        user,
        f"""phase("Work"); await parallel([() => agent(P("a", {{ say: "好" }}), {{ label: "<b>good</b>" }}),
        () => agent(P("b", {{ fail: [400] }}), {{ label: "bad" }}),
        () => agent(P("c", {{ gate: "g" }}), {{ label: "slow" }}), () => workflow(`{CHILD}`)])""",
        meta='phases: ["Work", "Later"]',
    )
    run.row("<b>good</b>", "Done"), run.row("bad", "Failed"), run.row("child", "Done")
    run.row("Later", "not started"), run.row("Work", "2 of 4 · 1 failed")
    user.click("Failed 1")
    assert run.labels() == ["Work", "bad"]
    user.click("All 4")
    run.fill("Filter agents", "INNER")
    assert run.labels() == ["Work", "child"]
    run.fill("Filter agents", "nobody")
    user.click("Show all")
    run.open("child")
    assert run.labels() == ["inner"]
    user.click("Back")
    run.press(Key.Key_Right, run.cards)
    assert run.labels() == ["inner"]
    for key in (Key.Key_Backspace, Key.Key_Left, Key.Key_Left):
        run.press(key)
    assert run.labels() == ["Work", "Later"]
    for key in (Key.Key_Return, Key.Key_Down, Key.Key_Return):
        run.press(key)
    run.reads("好")
    run.press(Key.Key_Down)
    run.reads("scripted failure 400")
    run.press(Key.Key_Escape)
    assert not run.page.panel
    run.press(Key.Key_L)
    assert run.page.tab.code.line == 3
    run.follow("slow", "line")
    assert run.page.tab.code.line == 4

    model.open("g")
    run.ends()
    user.sees("1 of its 4 agents failed")
    assert run.page.head.status.text() == "Completed with errors"
    user.click("Show the errors")
    assert run.labels() == ["Work", "bad"]
    run.press(Key.Key_3, modifier=ALT)
    log = run.page.tab
    user.click("Errors only")
    assert [line[:10] for line in said(log.lines)] == ["bad failed"]
    run.press(Key.Key_Home, log.lines)
    assert "scripted failure 400" in log.detail.toPlainText()
    run.fill("Filter the log", "nothing like it")
    user.sees("No line matches")
    assert not log.detail.isVisible()
    timeline = run.tab("Timeline")
    assert [("Model" in bar, "Failed" in bar) for bar in said(timeline.bars)[:2]] == [
        (True, False),
        (True, True),
    ]
    assert said(timeline.costs[1]) == ["openai-compatible/scripted · 330 tokens · price unknown"]
    assert not [timer for timer in run.page.findChildren(QTimer) if timer.isActive() and timer.interval()]


def test_a_conversation_streams_shows_edits_and_can_be_searched(user, model, routes):
    run = watch(
        user,
        """const edit = { tool: "edit", input: { path: "a.txt", old_string: "alpha", new_string: "beta" } };
        const long = "para\\n\\n".repeat(60) + "x ".repeat(5000);
        return agent(P("a", R("a.txt"), edit, { gate: "g", say: "done" }), { label: "a", isolation: "worktree" })
          .then(() => agent(P("b", { say: long, chunks: 1000, gap: 0.05 }), { label: "b" }))""",
    )
    conversation = run.open("a").conversation
    user.until(lambda: user.visible(InlineDiff))
    read = next(b for b in user.visible(QAbstractButton) if b.accessibleName().startswith("Read · a.txt"))
    user.qtbot.mouseClick(read, Qt.MouseButton.LeftButton)
    run.reads('"path": "a.txt"')
    run.press(Key.Key_F, run.cards, CTRL)
    run.fill("Find in this conversation", "BETA")
    user.sees("1 of 2")
    run.press(Key.Key_Return)
    user.sees("2 of 2")
    run.menu("Copy the conversation")
    assert "+beta" in QApplication.clipboard().text()
    model.open("g")
    run.row("a", "Done")
    user.until(lambda: not conversation.poll.isActive())
    run.follow("a", "review")
    worktrees = run.tab("Worktrees").list
    assert "a · undecided" in user.until(lambda: said(worktrees))[0]
    user.click_row(worktrees, worktrees.model().index(0, 0))
    assert routes == [ToReview(run.view.agents[1].worktree)] * 2

    conversation = run.open("b").conversation
    bar = conversation.feed.verticalScrollBar()
    run.reads("x x")
    assert bar.value() == bar.maximum() > 0 and run.view.agents[2].status == "running"
    run.press(Key.Key_Home, conversation.feed)
    length = len(conversation.entries[-1].text)
    user.until(lambda: len(conversation.entries[-1].text) > length)
    assert bar.value() == 0
    run.tab("Log")
    assert not conversation.poll.isActive()


def test_the_result_opens_by_itself_with_each_kind_of_part(user, model, routes):
    run = watch(
        user,
        """await agent(P("a", { gate: "g" })); await writeFile("out.txt", "written");
        return { answer: "**Yes**", chart: { points: [{ x: 1, y: 2 }, { x: 2, y: 2, kept: false }] },
                 rows: [{ name: "<i>a</i>" }, null], more: { deepDown: [1], "a_b.py": true } }""",
    )
    assert run.tab("Result").title.text() == "No result yet"
    run.tab("Agents")
    model.open("g")
    run.ends()
    assert run.reads("Yes").toPlainText() == "Yes"
    assert "not kept" in user.visible(ChartView)[0].accessibleDescription()
    assert not user.visible(ValueTree)
    user.click("Details")
    table, tree = user.visible(RecordTable)[0].model(), user.visible(ValueTree)[0].model()
    assert [table.index(row, 0).data() for row in range(2)] == ["<i>a</i>", "null"]
    assert table.headerData(0, Qt.Orientation.Horizontal) == "Name" and user.sees("Rows")
    assert [tree.index(row, 0, tree.index(0, 0)).data() for row in range(2)] == ["Deep down", "a_b.py"]
    assert tree.index(1, 1, tree.index(0, 0)).data() == "yes"
    run.press(Key.Key_End, run.page.tab.feed)
    files = run.field("Files it wrote", QTableView)
    user.click_row(files, files.model().index(0, 0))
    user.until(lambda: [text for text in user.visible(QPlainTextEdit) if text.toPlainText() == "written"])
    user.click("Close")
    run.tab("Agents")
    user.click("See the result")
    assert files.isVisible()  # where the reader left it
    user.click("Edit script")
    user.click("Run again")
    user.until(lambda: len(routes) == 2)
    assert routes[0] == ToEditor(run_id=run.view.id)
    assert isinstance(routes[1], ToGallery) and routes[1].script.source == run.view.started.source


def test_a_run_that_gave_nothing_offers_no_result(user):
    watch(user, 'await agent(P("a"))').ends()
    user.until(lambda: user.button("Run again"))
    assert not user.button("See the result")


def test_the_keys_follow_a_change_of_tab(user):
    run = watch(user, 'log("one"); log("two")')
    run.ends()
    user.press("Ctrl+L", "Alt+3", "End")
    assert run.page.tab.detail.toPlainText() == "two"


@pytest.mark.parametrize(
    ("tab", "reached"),
    [
        ("Agents", {"Filter agents", "Phases and agents", "Conversation", "Send this agent a message"}),
        ("Timeline", {"Timeline", "Cost by model", "Close the conversation"}),
        ("Log", {"Filter the log", "Errors only", "Log"}),
        ("Script", {"Open in the editor", "Script"}),
    ],
)
def test_tab_goes_once_round_the_whole_page(user, tab, reached):
    run = watch(user, 'phase("A"); await agent(P("a"), { label: "a" }); null.fails')
    run.ends("failed")
    run.open("a", "reused")
    run.reads("ok")
    run.tab(tab)
    user.press("Ctrl+Shift+F", "Tab")
    stops = []
    while (focused := user.window.focusWidget()) is not user.window.sidebar.search:
        assert focused not in stops
        stops.append(focused)
        user.press("Tab")
    names = [each.accessibleName() or each.text() for each in stops]
    assert {"Resume", "Views of the run", *reached} <= set(names)


def test_worktrees_are_listed_after_a_quick_change_of_tabs(user):
    run = watch(user, "await agent(P('a', W('b.txt', 'b'), {}), { label: 'a', isolation: 'worktree' })")
    run.ends()
    user.wait(user.app.service.wait(run.view.id))
    user.app.service.store_listeners.clear()  # a later commit would make it read again
    for name in ("Worktrees", "Log", "Worktrees"):
        tab = run.tab(name)
    assert "a · undecided" in user.until(lambda: said(tab.list))[0]


@pytest.mark.parametrize("built_in", [True, False])
def test_only_a_built_in_has_its_phases_translated(user, qapp, built_in):
    folder = resource("workflows") if built_in else user.app.project
    body = source('phase("Survey"); await agent(P("a", { gate: "g" }))')
    chosen = read_script(body, str(folder / "parallel-understand.js"), user.app.service.settings.limits)
    chinese, title = QTranslator(user.window), "概览" if built_in else "Survey"
    assert chinese.load(str(resource("translations", "zh_CN.qm")))
    qapp.installTranslator(chinese)
    view = user.wait(user.app.service.start(chosen, user.app.project, options=RunOptions(MODEL)))
    run = Watcher(user, view.id)
    run.row("Survey", title)
    user.until(lambda: any(title in row for row in said(user.window.sidebar.list)))
    assert said(run.tab("Log").lines) == [title]
    user.until(lambda: view.agents)
    assert said(run.tab("Timeline").costs[0])[0].startswith(title)
    qapp.removeTranslator(chinese)


def test_a_dry_run_is_labelled_and_offers_no_resume(user):
    dry = script('await agent("hi", { label: "a" }); throw new Error("oops")')
    view = user.wait(user.app.service.start(dry, user.app.project, dry=True))
    run = Watcher(user, view.id)
    run.ends("failed")
    user.sees("Dry run"), user.sees("oops")
    run.open("a", "Placeholder")
    assert not any(map(user.button, ("Resume", "Retry the failures", "Run again from here")))
    user.app.go(ToRun("missing"))
    user.sees("There is no run 'missing'")


def test_command_output_goes_to_the_call_that_is_running():
    calls = [ToolCall(name, "bash", "{}") for name in "abc"]
    stored = stored_entries(Attempt([Reply(reasoning="hm", calls=calls), ToolResult("a", "no", failed=True)]))
    thought, *tools = with_draft(stored, Draft(output=deque(["50", "%"])), in_tool=True)
    assert [(tool.running, tool.text) for tool in tools] == [(False, ""), (True, "50%"), (False, "")]
    assert (thought.kind, thought.text, tools[0].answer.failed) == ("thought", "hm", True)


def test_long_markdown_is_never_cut_inside_a_fence():
    assert list(pieces("one\n\n```\na\n\nb\n```\n\ntwo", 1)) == ["one", "```\na\n\nb\n```", "two"]


@pytest.mark.parametrize(
    "value", [None, {"points": []}, {"points": [{"x": "a", "y": 1}]}, {"points": [{"x": 1, "y": None}]}]
)
def test_what_is_no_chart_is_left_as_data(value):
    assert read_chart(value) is None
