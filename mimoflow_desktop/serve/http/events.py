"""The six public events, in MiMo Code's shapes."""

from collections.abc import Iterator

from mimoflow_desktop.core.events import CallFinished, ChildEnded, PassEnded
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime.record.report import notices
from mimoflow_desktop.runtime.record.view import RunUpdate
from mimoflow_desktop.serve.http.structure import workflow_id
from mimoflow_desktop.serve.shapes import present


def public_events(change: RunUpdate) -> Iterator[dict[str, Json]]:
    view = change.view
    for event in change.events:
        for fields in notices(RunUpdate(view, [event], [])):
            match event:
                case CallFinished():
                    agent = view.agents[event.call]
                    fields["errorMessage"] = fields.pop("error")
                    fields["actorID"] = agent.id
                    fields["agentType"] = agent.agent_type
                    fields["phase"] = agent.parent.label or None
                case ChildEnded():
                    fields["childRunID"] = workflow_id(view, view.workflows[event.script])
                    fields["status"] = "failed"
                case PassEnded():
                    fields["problems"] = view.problems
            kind = fields.pop("type")
            yield {"type": kind, "properties": present(sessionID=view.options.tag or None, **fields)}
