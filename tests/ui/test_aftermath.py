"""A run's page and its row in the sidebar follow what becomes of its worktrees."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from ui.test_card_status import painted_tones

from mimoflow_desktop.runtime.review import Review
from mimoflow_desktop.ui.formatting import compact
from support.run_page import said, watch


def in_sidebar(user, view):
    return user.window.sidebar.list.runs.index_of(view.id).data(Qt.ItemDataRole.AccessibleTextRole) or ""


def test_a_follow_up_that_breaks_the_check_shows_on_the_run_and_counts_in_its_cost(user):
    steps = "W('x', 'good'), {say: 'Done'}, B('echo bad > x'), {say: 'Changed'}, {}, {}, {}, {}"
    options = "{isolation: 'worktree', label: 'one', check: 'grep good x'}"
    watcher = watch(user, f"await agent(P('a', {steps}), {options}); return 'It passes'", allow=["bash"])
    watcher.ends()
    view, head, service = watcher.view, watcher.page.head, user.app.service
    user.sees("1 waiting for review")
    assert head.status.text() == "Completed"
    assert user.button("Review and merge").property("look") == "primary"
    watcher.tab("Log")
    assert user.until(lambda: user.button("See the result")).property("look") == "plain"

    review, id = Review(service), view.agents[1].worktree
    follow_up = user.wait(review.ask(id, "Change it"))
    user.wait(service.wait(follow_up.id))
    user.sees("The check fails in: one")
    assert user.button("Open in Review") and not user.button("Review and merge")
    total = f"{compact(view.usage.tokens + follow_up.usage.tokens)} tokens"
    assert follow_up.usage.tokens and head.status.text() == "Check fails"
    user.until(lambda: total in head.subtitle.text())
    user.until(lambda: "Check fails" in in_sidebar(user, view) and total in in_sidebar(user, view))
    user.press("Ctrl+K")
    palette = user.until(QApplication.activePopupWidget)
    assert "Check fails" in user.until(lambda: [row for row in said(palette.list) if "Today" in row])[0]
    user.press("Esc")

    user.wait(review.discard([id]))
    user.sees("1 discarded")
    user.until(lambda: "Check fails" not in in_sidebar(user, view))


def test_a_scripts_failed_check_shows_on_the_card_the_bar_and_the_phase(user):
    script = """
    phase('Change');
    for (const label of ['good', 'bad']) {
      const made = await agent(P(label, W('x', label), {}), {isolation: 'worktree', label, schema: N});
      await sh('grep good x', {cwd: made._worktree, check: true});
    }
    phase('Verify');
    problem('x: it fails');"""
    watcher = watch(user, script, allow=["bash"])
    watcher.ends()
    watcher.tab("Agents")
    watcher.row("bad", "The check fails: grep good x")
    assert (painted_tones(watcher, "good"), painted_tones(watcher, "bad")) == ({"good"}, {"warn"})
    assert watcher.page.progress.segments[0].shares == [(1, "good"), (1, "warn")]
    assert said(watcher.cards)[-1] == "Verify · 1 error"
    assert [line.text for line in watcher.view.transcript if line.kind == "error"] == ["x: it fails"]


def test_the_banner_of_a_lone_agent_says_whether_it_or_its_check_failed(user):
    steps = "W('x', '1'), {say: 'Done'}, {say: 'Done'}, {say: 'Done'}"
    watch(user, f"await agent(P('a', {steps}), {{isolation: 'worktree', check: 'false'}})", allow=["bash"])
    assert user.sees("The run completed, but its agent's work did not pass the check.")
    watch(user, "await agent(P('b', {fail: [400]}))")
    assert user.sees("The run completed, but its agent failed.")
