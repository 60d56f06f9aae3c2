"""`steer`, `inbox` and `answer`: commands to a run that any process owns."""

import json

import click
from msgspec import UNSET

from mimoflow_desktop.cli.common import json_option, say, say_json, warn, with_service
from mimoflow_desktop.cli.inputs import limit_changes
from mimoflow_desktop.core.commands import Answer, Pick, SetLimits, Skip
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.questions import InboxItem, Question
from mimoflow_desktop.core.values import Json, as_text, well_formed
from mimoflow_desktop.runtime import (
    ResumeRun,
    Resumption,
    Service,
    command_for,
    find_agent,
    question_report,
    require_finished,
    typed_answer,
)


@click.command()
@click.argument("run_id", metavar="RUN")
@click.argument("agent_name", metavar="[AGENT]", required=False)
@click.option("--skip", is_flag=True, help="Stop it. Its script gets null.")
@click.option("--retry", is_flag=True, help="Start it afresh, and then what depends on it.")
@click.option("--model", metavar="PROVIDER/MODEL", default="", help="With --retry, on this model.")
@click.option("--say", "message", metavar="TEXT", help="Give it a message, which it reads at its next turn.")
@click.option("--result", metavar="VALUE", help="Give its result yourself, as text or JSON.")
@click.option(
    "--limit", multiple=True, metavar="NAME=VALUE", help="With no AGENT: change a limit of the run."
)
@with_service
async def steer(
    service: Service,
    run_id: str,
    agent_name: str | None,
    skip: bool,
    retry: bool,
    model: str,
    message: str | None,
    result: str | None,
    limit: tuple[str, ...],
) -> None:
    """Steer one agent of a run, whichever process has it. AGENT is an id or a label."""
    actions = [skip, retry, message is not None, result is not None, bool(limit)]
    if sum(actions) != 1 or bool(limit) != (agent_name is None) or (model and not retry):
        raise Refused("Give an agent and one of --skip, --retry, --say and --result; or only --limit.")
    if message is not None and not message.strip():
        raise Refused("The message is empty.")
    view = await service.history.view(await service.history.find(run_id))
    if agent_name is None:
        return await service.steer(view.id, SetLimits(view.options.limits | limit_changes(limit)))
    agent = find_agent(view, agent_name)
    if skip:
        return await service.steer(view.id, Skip(agent.call))
    value: Json = UNSET
    if result is not None:
        value = typed_answer(await service.history.schema_of(view, agent.call), well_formed(result))
    pick = Pick(well_formed(model), well_formed(message or ""), value)
    if not view.ended:
        return await service.steer(view.id, command_for(agent, pick))
    require_finished(view)
    await service.detach(ResumeRun(view.id, Resumption(picks={agent.call: pick})))
    return warn(f"Run {view.id} had ended, and has been resumed. To follow it: mimoflow wait {view.id}")


@click.command()
@json_option
@with_service
async def inbox(service: Service, as_json: bool) -> None:
    """List what waits for your answer, from all runs."""
    items = await service.inbox.load()
    if as_json:
        return say_json([question_report(item) for item in items])
    if not items:
        return warn("Nothing is waiting for your answer.")
    return say("\n\n".join(map(described, items)))


@click.command(context_settings={"ignore_unknown_options": True})  # an answer may be a negative number
@click.argument("item_id", metavar="ID")
@click.argument("text", metavar="once|run|always|refuse|VALUE")
@with_service
async def answer(service: Service, item_id: str, text: str) -> None:
    """Answer an item of the inbox. A script's question takes text, or JSON that fits its schema."""
    items = {item.id: item for item in await service.inbox.load()}
    if not (item := items.get(item_id.strip().lower())):
        raise Refused(
            f"Nothing with the id {item_id!r} waits for an answer. `mimoflow inbox` lists what does."
        )
    text = well_formed(text)
    value = typed_answer(item.schema, text) if isinstance(item, Question) else text.strip().lower()
    await service.steer(item.run_id, Answer(item.id, value))


def described(item: InboxItem) -> str:
    """What is asked, in full, and the command that answers it."""
    report = question_report(item)
    answers = "|".join(report.get("answers", ["VALUE"]))
    schema = f"\nThe answer must fit: {json.dumps(report['schema'])}" if "schema" in report else ""
    shown = f"\n{as_text(report['show'], 2)}" if "show" in report else ""
    return f"{item.run_name}: {report['text']}{shown}{schema}\n  mimoflow answer {item.id} {answers}"
