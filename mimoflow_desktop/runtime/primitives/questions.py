"""What a script asks of a person or of the run itself: `ask()`, `runInfo()`, `translations()`, timers."""

import asyncio

from msgspec import UNSET, field

from mimoflow_desktop.core.conversation import Wait
from mimoflow_desktop.core.errors import NeedsPerson, Refused
from mimoflow_desktop.core.events import CallFinished
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.questions import Question
from mimoflow_desktop.core.schemas import map_schema, placeholder
from mimoflow_desktop.core.values import Json, as_text, one_line, parse_json
from mimoflow_desktop.runtime.context.call import CallContext
from mimoflow_desktop.runtime.context.questions import typed_answer
from mimoflow_desktop.runtime.primitives.options import Options, read_options

DRY_TIMER_SPEED = 1000


class AskOptions(Options, frozen=True):
    schema: Json = None
    show: Json = None
    choices: list[str] = field(default_factory=list)

    @property
    def answer_schema(self) -> Json:
        """What the whole answer must fit: the form's value, a choice, or `{choice, value}` for both."""
        if not self.choices:
            return self.schema
        choice = {"enum": self.choices}
        if self.schema is None:
            return choice
        parts = {"choice": choice, "value": map_schema(self.schema, _moved_under_value)}
        return {"type": "object", "properties": parts, "required": list(parts)}


def _moved_under_value(schema: Json) -> Json:
    """Repoints a `$ref`, now that the script's schema stands under `value` and not at the root."""
    target = schema.get("$ref")
    return schema | {"$ref": f"#/properties/value{target[1:]}"} if isinstance(target, str) else schema


async def ask(call: CallContext) -> CallFinished:
    run, text = call.run, as_text(call.args.get("question", ""))
    options = read_options(call.options, AskOptions)
    schema, default = options.answer_schema, call.options.get("default", UNSET)
    if call.record.answer is not UNSET:
        return call.result(call.record.answer)
    typed, run.answer = run.answer, None
    if typed is not None:
        try:
            return call.result(typed_answer(schema, typed))
        except Refused as refused:
            problem = tr("The script asks: {text}\n{refused}", text=text, refused=refused)
            raise NeedsPerson("question", problem) from None
    if run.started.attended:
        return call.result(await _ask_person(call, text, options, default))
    if default is UNSET:
        raise NeedsPerson("question", tr("The script asks: {text}", text=text))
    return call.result(default)


async def choose(call: CallContext, text: str, choices: list[str]) -> str:
    """Has the person who attends the run pick one, on a primitive's behalf."""
    return str(await _ask_person(call, text, AskOptions(choices=choices), UNSET))


async def _ask_person(call: CallContext, text: str, options: AskOptions, default: Json) -> Json:
    question = Question(
        call=call.id,
        label=call.label,
        text=text,
        schema=options.answer_schema,
        default=default,
        show=options.show,
        choices=options.choices,
        form=options.schema if options.choices else None,
    )
    with call.waiting(Wait("question", one_line(text))):
        return await call.run.questions.ask(question)


async def dry_ask(call: CallContext) -> CallFinished:
    schema = read_options(call.options, AskOptions).answer_schema or {"type": "string"}
    default = call.options.get("default", UNSET)
    return call.result(placeholder(schema) if default is UNSET else default)


async def run_info(call: CallContext) -> CallFinished:
    """The run's figures so far. They are recorded, so a resumed script sees those that it saw before."""
    started, usage = call.run.started, call.run.recorder.view.usage
    return call.result(
        {"dry": started.dry, "attended": started.attended, "costUSD": usage.cost, "tokens": usage.tokens}
    )


async def translations(call: CallContext) -> CallFinished:
    """The built-ins' phrases in Chinese. Being recorded, they stay the same for a run across an upgrade."""
    catalogue = await asyncio.to_thread(resource("workflows", "zh_CN.json").read_text, "utf-8")
    return call.result(parse_json(catalogue))


async def timer(call: CallContext) -> CallFinished:
    with call.waiting():
        await asyncio.sleep(call.args["ms"] / 1000)
    return call.result()


async def dry_timer(call: CallContext) -> CallFinished:
    """A timer that is sped up, not skipped, so that timers keep their order and still lose races."""
    due = call.run.skipped_ms + int(call.args["ms"])
    await asyncio.sleep(call.args["ms"] / 1000 / DRY_TIMER_SPEED)
    call.run.skipped_ms = max(call.run.skipped_ms, due)
    return call.result()
