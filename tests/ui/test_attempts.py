"""Several attempts at one task, in Review."""

from ui.test_review import agent, listed, review

from support.forms import control, rows


def attempt(number):
    return f"() => agent(P('a', W('x', '1'), {{}}), {{isolation: 'worktree', label: 'Try {number}', check: 'true'}})"


def test_attempts_stand_side_by_side_and_merging_one_offers_to_discard_the_rest(user):
    screen = review(user, attempt(1), attempt(2), attempt(3), agent("other", "W('y', '1')", "{}"))
    assert len(listed(user)) == 4  # alike, but not one row to merge together
    assert [screen.board.ready(item) for item in screen.board.items.values()] == [False] * 3 + [True]
    cards = control(user, "Attempts")
    user.until(lambda: "tokens" in rows(cards)[1])
    assert len(rows(cards)) == 3
    assert rows(cards)[1].startswith("Try 2 · scripted · Check passes · 1 file · +1 −0 · ")
    user.click_row(cards, cards.model().index(1))
    user.until(lambda: screen.detail.title.text() == "Try 2")
    user.click("Merge…")
    user.click("Merge")
    user.sees("Discard the other 2 attempts?")
    user.click("Discard")
    user.sees("Discarded 2 worktrees")
    states = lambda: [item.entry.state for item in screen.board.items.values()]  # noqa: E731
    user.until(lambda: states() == ["discarded", "merged", "discarded", "kept"])
