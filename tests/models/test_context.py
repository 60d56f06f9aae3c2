from mimoflow_desktop.agents.compaction import in_context
from mimoflow_desktop.agents.prompts import CALL_UNKNOWN
from mimoflow_desktop.core.conversation import Compacted, Prompt, Reply, ToolCall, ToolResult, ToolStarted

TASK = Prompt("Go.")
FIRST, SECOND = (Reply(calls=[ToolCall(name, "bash", "{}")]) for name in "ab")


def test_results_of_overlapping_calls_follow_their_own_calls():
    one, two = ToolResult("a", "one"), ToolResult("b", "two")
    for late in ([one, two], [two, one]):
        assert in_context([TASK, FIRST, ToolStarted("a"), SECOND, *late]) == [TASK, FIRST, one, SECOND, two]


def test_a_stopped_call_is_unknown_until_it_is_compacted_away():
    note, unknown = Prompt("Carry on.", "person"), ToolResult("a", CALL_UNKNOWN, failed=True)
    assert in_context([TASK, FIRST, note]) == [TASK, FIRST, unknown, note]
    assert in_context([TASK, FIRST, Compacted("Notes"), note]) == [TASK, Prompt("Notes", "continue"), note]
