"""What we ourselves say to an outside agent."""

from mimoflow_desktop.agents.models.context_window import as_plain_text
from mimoflow_desktop.agents.models.outside_agents import SERVER
from mimoflow_desktop.core.conversation import Reply, WireMessage
from mimoflow_desktop.core.values import clip

ENTRY_CHARACTERS, HISTORY_CHARACTERS = 4_000, 40_000
BORROWED = f"Prefer the tools of the MCP server `{SERVER}` to your own of the same purpose."
ACCEPTED = "Accepted. End your turn now, with no more calls."
CARRY_ON = "You were interrupted. Check what is done before you repeat anything, and carry on."
REFUSED = "Your last call was refused: {reason}\nCarry on without it."
RETOLD = "This work was begun in a conversation that could not be loaded. What happened there:"


def opening(system: str, messages: list[WireMessage]) -> str:
    """The first prompt of a new conversation, with whatever an earlier one got done."""
    task, *rest = messages
    parts = [system, BORROWED, f"The task:\n{task.text}"]
    if any(isinstance(message, Reply) for message in rest):
        return "\n\n".join([*parts, RETOLD, _history(rest), CARRY_ON])
    return "\n\n".join([*parts, *(message.text for message in rest)])


def after_reload(last: Reply, news: list[WireMessage]) -> str:
    """The first prompt of a reloaded conversation, whose own record may lack its last call."""
    if news and not last.calls:
        return "\n\n".join(message.text for message in news)
    return f"{_history([last, *news])}\n\n{CARRY_ON}"


def _history(messages: list[WireMessage]) -> str:
    entries = (clip(as_plain_text(message), ENTRY_CHARACTERS) for message in messages)
    return clip("\n".join(entries), HISTORY_CHARACTERS)
