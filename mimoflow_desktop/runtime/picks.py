"""From what a person says about one agent to the command that does it."""

from msgspec import UNSET

from mimoflow_desktop.core.commands import Command, GiveResult, Pick, Restart, Retry, Tell
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.record.nodes import FINISHED, AgentNode
from mimoflow_desktop.runtime.record.view import RunView


def find_agent(view: RunView, name: str) -> AgentNode:
    """The agent with this id, such as `agent-3`, or the only one with this label. Raises Refused."""
    name, agents = name.strip(), view.agents.values()
    current = [node for node in view.root.walk() if isinstance(node, AgentNode)]
    found = (
        [agent for agent in agents if agent.id == name]
        or [agent for agent in current if agent.label == name]
        or [agent for agent in current if agent.label.casefold() == name.casefold()]
        or [agent for agent in agents if agent.label == name and agent.status == "running"]
    )
    if not found:
        text = tr("Run {run} has no agent {name!r}. `mimoflow show {run} --json` gives their ids and labels.")
        raise Refused(text.format(run=view.id, name=one_line(name)))
    if len(found) > 1:
        ids = one_line(", ".join(agent.id for agent in found))
        raise Refused(tr("Several agents have that label. Name one by its id: {ids}", ids=ids))
    return found[0]


def command_for(agent: AgentNode, pick: Pick) -> Command:
    """The command that carries out a pick in a live run. An ended run takes it in a `Resumption`."""
    if agent.status in FINISHED:
        return Retry(agent.call, pick)
    if pick.value is not UNSET:
        return GiveResult(agent.call, pick.value)
    return Tell(agent.call, pick.note) if pick.note else Restart(agent.call, pick.model)


def require_finished(view: RunView) -> None:
    """Refuses a pick in a stopped run, since resuming that would start all its other agents too."""
    if view.status not in ("completed", "failed"):
        text = tr("Run {run} is {status}. Resume it first, which continues all of its unfinished work.")
        raise Refused(text.format(run=view.id, status=view.status))
