"""Tests a model with one tiny request that offers a tool with a schema, as agents' requests do."""

import json
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext

from mimoflow_desktop.agents.models.base import Estimate, Model, ModelFailed, Request
from mimoflow_desktop.agents.written_calls import is_written_call
from mimoflow_desktop.core.conversation import Briefing, Prompt, Reply, ToolSpec, Usage, Wait
from mimoflow_desktop.core.errors import NeedsPerson, Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.model_info import ModelFinding
from mimoflow_desktop.core.schemas import problems_for_model
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.values import one_line

SCHEMA = {
    "type": "object",
    "properties": {
        "colour": {"type": "string", "enum": ["red", "green"]},
        "numbers": {"type": "array", "items": {"type": "integer"}},
    },
    "required": ["colour", "numbers"],
}
BRIEFING = Briefing("", [ToolSpec("report", "Reports a colour and some numbers.", SCHEMA)])
TASK = Prompt("Call report with the colour green and the numbers 1 and 2.")


async def findings(model: Model, limits: Limits) -> list[ModelFinding]:
    """What works and what does not. This spends a few hundred tokens, outside any run."""
    request = Request(BRIEFING, [TASK], limits.stall_seconds, limits.outage_seconds)
    try:
        reply = await model.reply(request, _Impatient())
    except (ModelFailed, NeedsPerson, Refused) as error:
        return [ModelFinding("failed", str(error))]
    answered = ModelFinding("ok", tr("It answered in {seconds:.1f} s.", seconds=reply.seconds))
    return [answered, *_tool_findings(reply), _cost_finding(reply.usage)]


def _tool_findings(reply: Reply) -> list[ModelFinding]:
    call = next((call for call in reply.calls if call.name == "report"), None)
    if not call and is_written_call(reply.text, BRIEFING.tools):
        text = tr("It wrote a tool call as text. Its server may need a parser for tool calls.")
        return [ModelFinding("failed", text)]
    if not call:
        text = tr("It did not call the tool, so its agents could not read or change files. It said: {text}")
        return [ModelFinding("failed", text.format(text=one_line(reply.text, 200)))]
    try:
        problems = problems_for_model(SCHEMA, json.loads(call.arguments))
    except ValueError as error:
        problems = [str(error)]
    called = ModelFinding("ok", tr("It calls tools."))
    if problems:
        text = tr("Its result did not fit the schema: {summary}", summary=one_line(problems[0], 200))
        return [called, ModelFinding("failed", text)]
    return [called, ModelFinding("ok", tr("Its result fits a schema."))]


def _cost_finding(usage: Usage) -> ModelFinding:
    if not usage.tokens:
        return ModelFinding(
            "warning", tr("It reports no token counts, so a run cannot tell what it has spent.")
        )
    if usage.cost is None:
        text = tr("It used {tokens:,} tokens. Its price is unknown, so its runs are capped by tokens.")
        return ModelFinding("warning", text.format(tokens=usage.tokens))
    cost = f"${usage.cost:.6f}".rstrip("0").rstrip(".")
    return ModelFinding(
        "ok", tr("It used {tokens:,} tokens, which cost {cost}.", tokens=usage.tokens, cost=cost)
    )


class _Impatient:
    """A listener that shows nothing, has no cap, and gives up where a run would wait and try again."""

    @asynccontextmanager
    async def reserve(self, estimate: Estimate) -> AsyncIterator["_Impatient"]:
        yield self

    def waiting(self, wait: Wait) -> AbstractContextManager[None]:
        if wait.why in ("retrying", "rate-limited"):
            raise ModelFailed(tr("The request failed: {reason}.", reason=wait.detail))
        return nullcontext()

    def settle(self, usage: Usage) -> None: ...

    def checkpoint(self, *, spending: bool) -> None: ...

    def text(self, piece: str) -> None: ...

    def reasoning(self, piece: str) -> None: ...

    def note(self, text: str) -> None: ...

    def restart(self, wasted: Usage | None) -> None: ...
