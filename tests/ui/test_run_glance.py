"""What a run's page says at a glance: answers, progress, samples and failures."""

import pytest
from PySide6.QtCore import Qt

from mimoflow_desktop.cli.summaries import closing
from mimoflow_desktop.runtime.primitives.gist import gist_of
from mimoflow_desktop.ui.routes import ToEditor
from support.forms import click_run
from support.run_page import said, watch


@pytest.mark.parametrize(
    ("answer", "line"),
    [
        ({"team": "账单", "urgent": True, "note": None}, "team: 账单 · urgent: yes"),
        ({"n": 0, "summary": "All\nwell"}, "All well"),
        ({"bugs": [{"file": "a.py", "line": 3}], "tags": []}, "bugs: 1 item: a.py, 3 · tags: none"),
        ([{"file": "a.py", "line": 3, "title": "Off by one"}], "1 item: Off by one"),
        ({"read": False, "columns": {"a": 1, "b": 2}}, "a: 1 · b: 2 · read: no"),
        (["a", "b"], "a, b"),
        ({}, "none"),
    ],
)
def test_an_answer_reads_as_words(answer, line):
    assert gist_of(answer) == line


def test_a_wide_phase_is_a_table_and_finished_phases_fold(user, model):
    body = """
        phase('Read'); await agent(P('r'), {label: 'reader'})
        phase('Plan'); await agent(P('p', {gate: 'plan'}), {label: 'planner'})
        phase('Fill in'); await parallel([...Array(13).keys()].map((n) => () => agent(
            P('a' + n, {value: {n: 700 + n}, ...{4: {fail: [400]}, 9: {gate: 'last'}}[n]}),
            {label: 'row ' + n, schema: N})))
        phase('Write'); await agent(P('w', {gate: 'end'}), {label: 'writer'})"""
    run = watch(user, body)
    user.until(lambda: run.labels() == ["Read", "Plan", "planner"])
    assert not run.cards.as_table
    run.open("planner")
    run.press(Qt.Key.Key_Escape)
    model.open("plan")
    user.until(lambda: run.labels()[3:7] == ["Fill in", "row 9", "row 4", "row 12"])
    assert run.cards.as_table and run.labels()[:3] == ["Read", "Plan", "planner"]
    user.until(lambda: run.page.progress.accessibleName() == "Read\nPlan\nFill in · 11 of 13 · 1 failed")
    user.until(lambda: [list(each.widths) for each in run.cards.columns.values()][-1:] == [["n"]])
    run.fill("Filter agents", "712")
    assert run.labels() == ["Fill in", "row 12"] and said(run.cards)[1].endswith("n: 712")
    run.page.tree.search.clear()
    model.open("last")
    user.until(lambda: run.labels()[3:] == ["Fill in", "Write", "writer"])
    assert "1 failed" in said(run.cards)[3]
    user.click("Failed 1")
    run.follow("row 4", "retry")
    user.until(lambda: run.view.root.counts["completed"] == 15)
    user.click("Cards")
    assert not run.cards.as_table


def test_a_sample_is_no_failure_and_the_rest_can_be_run(user, model):
    body = "return parallel([...'abcdefgh'].map((n) => () => agent(P(n, {say: n}), {label: n})))"
    run = watch(user, body, meta=f"title: '{'Long ' * 30}'", limits={"fan_out": 2})
    user.click("Answer…")
    user.click("Start a sample of 5")
    run.ends()
    user.sees("This was a sample: 5 of 8 agents ran")
    assert run.page.head.status.text() == "Completed in part" and run.row("h", "Skipped")
    user.until(lambda: run.page.head.status.width() == run.page.head.status.sizeHint().width())
    assert "completed in part. 5 of 8 agents done, 3 skipped" in closing(run.view)
    report = user.wait(user.app.service.report(run.view))
    assert (report["failed"], report["skipped"], report["problems"]) == (3, 3, 3)
    assert (report["nodes"][-1]["status"], report["nodes"][-1]["reason"]) == ("failed", "skipped")
    user.click("Run the other 3")
    assert run.ends(passes=2) == list("abcdefgh") and len(model.log) == 8
    user.until(lambda: run.page.head.status.text() == "Completed" and not run.page.banner.isVisible())


def test_a_failed_run_leads_with_its_cause_and_the_timeline_marks_it(user):
    run = watch(user, "const answer = await agent(P('a'))\nreturn answer.no.such")
    run.ends("failed")
    banner = run.page.banner
    user.sees("Mend the script", banner)
    assert banner.title.text().startswith("Line 3: TypeError")
    assert run.tab("Timeline").axis.accessibleName().endswith("Failed")
    user.click("Edit script", banner)
    assert user.app.route == ToEditor(run_id=run.view.id)


def test_going_back_to_the_form_does_not_pay_again(user, model):
    watch(user, "await agent(P('a'))\nthrow new Error('No file matches')").ends("failed")
    user.click("Back to the form")
    again = click_run(user)
    assert again.summary().reused == 1 and len(model.log) == 1
