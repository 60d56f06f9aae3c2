"""A worktree's status as short phrases, for the queue and the lines above its changes."""

from collections.abc import Sequence

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.review import QueueItem
from mimoflow_desktop.ui.review.state import ReviewState
from mimoflow_desktop.ui.theme.tokens import Tone

StatusText = tuple[str, Tone]


def branch(board: ReviewState) -> str:
    return (board.queue and board.queue.branch) or tr("the detached HEAD")


def standing(board: ReviewState, item: QueueItem) -> list[StatusText]:
    """A worktree's status as phrases. Bad news comes first, since a narrow row cuts off the end."""
    if doing := board.doing.get(item.id):
        return [(doing, "accent")]
    if item.entry.state == "discarded" and item.partly_merged:
        return [(tr("Partly merged, the rest discarded"), "muted")]
    if item.entry.state != "kept":
        states: dict[str, StatusText] = {
            "working": (tr("Being worked on"), "accent"),
            "merged": (tr("Merged"), "muted"),
            "discarded": (tr("Discarded"), "muted"),
            "replaced": (tr("Went into another worktree"), "muted"),
        }
        return [states[item.entry.state]]
    phrases = [merging(board, item), check(item)]
    if item.unfinished and not (
        item.check == "failed" and item.failure and item.failure.reason == "check-failed"
    ):
        phrases.insert(0, (_unfinished(item), "warn"))
    elif item.unjudged:
        phrases.insert(0, (tr("Run not completed"), "warn"))
    if item.left_unchanged:
        phrases.insert(0, (tr("Follow-up changed nothing"), "warn"))
    if item.retried:
        phrases.insert(0, (tr("Earlier attempt"), "warn"))
    if item.partly_merged:
        phrases.append((tr("Partly merged"), "accent"))
    order = ["bad", "warn", "accent", "good", "muted"]
    return sorted(phrases, key=lambda phrase: order.index(phrase[1]))


def standing_of_all(board: ReviewState, items: Sequence[QueueItem]) -> list[StatusText]:
    """The shared status of sound worktrees that made the same change."""
    if doing := next((board.doing[item.id] for item in items if item.id in board.doing), ""):
        return [(doing, "accent")]
    if clashes := sum(bool(board.states.get(item.id)) for item in items):
        return [(plural(clashes, tr("1 conflicts with another"), tr("{n} conflict with others")), "bad")]
    if not all(item.id in board.states for item in items):
        return [(tr("Trying the merge…"), "muted")]
    checked = sum(item.check == "passed" for item in items)
    some = tr("{n} checked", n=checked) if checked else tr("No checks")
    return [(tr("Merge cleanly"), "good"), (tr("Checks pass") if checked == len(items) else some, "muted")]


def check(item: QueueItem) -> StatusText:
    checks: dict[str, StatusText] = {
        "none": (tr("No check"), "muted"),
        "passed": (tr("Check passes"), "muted"),
        "failed": (tr("Check fails"), "bad"),
        "stale": (tr("Changed since its check"), "warn"),
    }
    return checks[item.check]


def merging(board: ReviewState, item: QueueItem) -> StatusText:
    if item.id not in board.states:
        return tr("Trying the merge…"), "muted"
    if not (conflict := board.states[item.id]):
        return tr("Merges cleanly"), "good"
    if conflict.uncommitted:
        return tr("Applies to your uncommitted changes"), "good"
    if item.markers:
        return tr("Holds conflict markers"), "bad"
    others = ", ".join(
        one_line(board.items[id].entry.label, 40) for id in conflict.others[:3] if id in board.items
    )
    return tr("Conflicts with {other}", other=others or branch(board)), "bad"


def _unfinished(item: QueueItem) -> str:
    if not item.failure:
        return tr("Unfinished: stopped early")
    known = {"timeout": tr("Unfinished: timed out"), "skipped": tr("Unfinished: skipped")}
    return known.get(item.failure.reason, tr("Unfinished: its agent failed"))
