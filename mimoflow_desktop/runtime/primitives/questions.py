"""What a script asks of a person or of the run itself: `ask()`, `runInfo()`, `translations()`, timers."""

import asyncio

from msgspec import UNSET

from mimoflow_desktop.core.conversation import Wait
from mimoflow_desktop.core.errors import NeedsPerson, Refused
from mimoflow_desktop.core.events import CallFinished
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.questions import Question
from mimoflow_desktop.core.schemas import placeholder
from mimoflow_desktop.core.values import as_text, one_line, parse_json
from mimoflow_desktop.runtime.context.call import CallContext
from mimoflow_desktop.runtime.context.questions import typed_answer
from mimoflow_desktop.runtime.primitives.options import CommandOptions, read_options

DRY_TIMER_SPEED = 1000


async def ask(call: CallContext) -> CallFinished:
    run, text = call.run, as_text(call.args.get("question", ""))
    read_options(call.options, CommandOptions)
    schema, default = call.options.get("schema"), call.options.get("default", UNSET)
    typed, run.answer = run.answer, None
    if typed is not None:
        try:
            return call.result(typed_answer(schema, typed))
        except Refused as refused:
            problem = tr("The script asks: {text}\n{refused}", text=text, refused=refused)
            raise NeedsPerson("question", problem) from None
    if run.started.attended:
        question = Question(call=call.id, label=call.label, text=text, schema=schema, default=default)
        with call.waiting(Wait("question", one_line(text))):
            return call.result(await run.questions.ask(question))
    if default is UNSET:
        raise NeedsPerson("question", tr("The script asks: {text}", text=text))
    return call.result(default)


async def dry_ask(call: CallContext) -> CallFinished:
    default, schema = call.options.get("default", UNSET), call.options.get("schema") or {"type": "string"}
    return call.result(placeholder(schema) if default is UNSET else default)


async def run_info(call: CallContext) -> CallFinished:
    """It is a call so that it is recorded, and a resumed script sees the figures it saw before."""
    usage = call.run.recorder.view.usage
    return call.result({"dry": call.run.started.dry, "costUSD": usage.cost, "tokens": usage.tokens})


async def translations(call: CallContext) -> CallFinished:
    """The built-ins' phrases in Chinese. Being recorded, they stay the same for a run across an upgrade."""
    catalogue = await asyncio.to_thread(resource("workflows", "zh_CN.json").read_text, "utf-8")
    return call.result(parse_json(catalogue))


async def timer(call: CallContext) -> CallFinished:
    with call.waiting():
        await asyncio.sleep(call.args["ms"] / 1000)
    return call.result()


async def dry_timer(call: CallContext) -> CallFinished:
    """Sped up, so that timers keep their order and a long one still loses a race against an agent."""
    due = call.run.skipped_ms + int(call.args["ms"])
    await asyncio.sleep(call.args["ms"] / 1000 / DRY_TIMER_SPEED)
    call.run.skipped_ms = max(call.run.skipped_ms, due)
    return call.result()
