"""Follow-ups about a run as a whole, for an agent that knows its result and can read its conversations."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mimoflow_desktop.core.conversation import Prompt, Reply, ToolResult
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import CallFinished, MessageRecorded, RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.threads import cancellable
from mimoflow_desktop.core.values import as_text, clip, one_line, well_formed
from mimoflow_desktop.runtime.attachments import attachments_folder
from mimoflow_desktop.runtime.followups import read_thread
from mimoflow_desktop.runtime.record.history import Attempt, conversations_in
from mimoflow_desktop.runtime.record.ledger import WorktreeEntry
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.runtime.review.queue import change_of
from mimoflow_desktop.runtime.service import Service
from mimoflow_desktop.script.source import read_script
from mimoflow_desktop.store.runs import RunStore
from mimoflow_desktop.worktrees.diff import patch

SOURCE = """\
export const meta = { name: "follow-up", description: "A message about a finished run" };

const background = BACKGROUND;
return agent(background + args.message, { label: LABEL, readOnly: true, tools: ["read", "glob", "grep"] });
"""
BACKGROUND = """\
The workflow "{name}" has ended ({status}), and the user has a message about it. Answer in their language, \
from the record, and say so where the record does not tell. You can read the project, but change nothing.

Its arguments: {args}

Its result:
{result}

The folder {folder} holds the whole record: result.txt, log.txt, agents.txt (a list of its agents and \
worktrees), each agent's conversation as agent-N.txt, and each worktree's changes as worktree-ID.patch.
{thread}
The user's message:

"""
LONGEST_PART = 20_000  # characters of the result, and of the thread so far, that go into the prompt


async def ask_about_run(service: Service, run_id: str, text: str) -> RunView:
    """Starts a follow-up in which a read-only agent answers a message about a run."""
    view = await service.history.view(run_id)
    folder = attachments_folder(run_id) / "record"
    try:
        await cancellable(_write_record, service.store.runs, view, await service.worktrees_of(run_id), folder)
    except OSError as error:
        raise Refused(tr("The run's record cannot be written out: {error}", error=error)) from error
    thread = "".join(
        f"\nUser, to {each.recipient}: {each.message}\nAnswer: {each.answer or '(none)'}\n"
        for each in await read_thread(service, run_id, [])
    )
    background = BACKGROUND.format(
        name=view.started.name,
        status=view.status,
        args=clip(as_text(view.shareable_args), 8000),
        result=clip(_result(view), LONGEST_PART),
        folder=folder,
        thread=f"\nSaid since:\n{clip(thread, LONGEST_PART)}" if thread else "",
    )
    source = SOURCE.replace("LABEL", json.dumps(tr("About the run")))
    source = source.replace("BACKGROUND", json.dumps(background), 1)
    script = await asyncio.to_thread(read_script, source, "", service.settings.limits)
    options = RunOptions(model=view.options.model, limits=view.options.limits, parent=run_id)
    return await service.start(script, Path(view.started.workspace), {"message": well_formed(text)}, options)


def _result(view: RunView) -> str:
    return (view.ended.error or as_text(view.ended.result, 2)) if view.ended else ""


def _write_record(store: RunStore, view: RunView, worktrees: list[WorktreeEntry], folder: Path) -> None:
    """Writes a run out as text files that an agent can search. Blocks."""

    def write(name: str, text: str) -> None:
        (folder / name).write_text(well_formed(text), "utf-8")

    folder.mkdir(parents=True, exist_ok=True)
    conversations = conversations_in(store.read(view.id, bodies=[MessageRecorded, CallFinished]), view.agents)
    index = []
    for call, agent in view.agents.items():
        write(f"{agent.id}.txt", "\n\n".join(_paragraphs(conversations[call].attempts[-1])))
        index.append(f"{agent.id}.txt: {one_line(agent.label)} ({agent.model}, {agent.status})")
    for entry in worktrees:
        if entry.state in ("kept", "merged", "discarded"):
            with suppress(Refused):  # git may have dropped an old one
                name = f"worktree-{entry.worktree.id}.patch"
                (folder / name).write_bytes(patch(entry.worktree, change_of(entry)))
                index.append(f"{name}: {one_line(entry.label)} ({entry.state})")
    write("agents.txt", "\n".join(index))
    write("log.txt", "\n".join(line.text for line in view.transcript))
    write("result.txt", _result(view))


def _paragraphs(attempt: Attempt) -> Iterator[str]:
    for message in attempt.messages:
        match message:
            case Prompt():
                yield f"[Prompt]\n{message.text}"
            case Reply():
                yield "\n".join(
                    ["[Agent]", message.text, *(f"{c.name} {c.arguments}" for c in message.calls)]
                )
            case ToolResult():
                yield f"[Tool result]\n{message.text}"
    if attempt.failure:
        yield f"[Failed]\n{attempt.failure.detail}"
