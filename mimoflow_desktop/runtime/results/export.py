"""A run as one file, with every conversation: JSON, or a page that loads nothing and runs nothing."""

import asyncio
import json
from collections.abc import Iterator
from html import escape
from typing import Literal

import msgspec
from markdown_it import MarkdownIt

from mimoflow_desktop.core.conversation import Compacted, Message, Prompt, Reply, ToolResult
from mimoflow_desktop.core.events import CallFinished, MessageRecorded
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.values import Json, as_text
from mimoflow_desktop.runtime.record.history import Attempt, conversations_in, view_of
from mimoflow_desktop.runtime.record.report import full_report
from mimoflow_desktop.runtime.service import Service
from mimoflow_desktop.store.store import Store

MARKDOWN = MarkdownIt("js-default").disable("image")  # that preset escapes raw HTML
PAGE = """\
<!doctype html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>{style}</style>
{body}
"""


async def export_run(service: Service, run_id: str, kind: Literal["html", "json"]) -> str:
    title = (await service.history.view(run_id)).title
    return await asyncio.to_thread(_export, service.store, run_id, title, kind)


def _export(store: Store, run_id: str, title: str, kind: str) -> str:
    events = store.runs.read(run_id, bodies=[MessageRecorded, CallFinished])
    view = view_of(run_id, events)
    conversations = conversations_in(events, view.agents)
    attempts = {view.agents[call].id: each.attempts for call, each in conversations.items()}
    args = view.shareable_args
    report = full_report(store, view) | {"title": title, "args": args, "script": view.started.source}
    if kind == "json":
        return json.dumps(
            report | {"conversations": msgspec.to_builtins(attempts)}, ensure_ascii=False, indent=1
        )
    style, body = resource("export.css").read_text("utf-8"), "\n".join(_sections(report, attempts))
    return PAGE.format(title=escape(title or view.summary().shown_title), style=style, body=body)


def _sections(report: Json, attempts: dict[str, list[Attempt]]) -> Iterator[str]:
    troubled = report["status"] == "completed" and report["problems"]
    status, usage = tr("Completed with errors") if troubled else _named(report["status"]), report["usage"]
    if troubled == report["skipped"] > 0:
        status = tr("Completed in part")
    cost = tr("price unknown") if usage["costUSD"] is None else f"${usage['costUSD']:.2f}"
    if usage["costUSD"] is not None and 0 < usage["costUSD"] < 0.005:
        cost = "&lt;$0.01"
    look = "stopped" if troubled else report["status"]
    yield f"<h1>{escape(report['title'] or report['name'])} <small class={look}>{status}</small></h1>"
    failed = report["failed"] - report["skipped"]
    agents = tr("{succeeded} agents done, {failed} failed", succeeded=report["succeeded"], failed=failed)
    if report["skipped"]:
        agents += " · " + tr("{n} skipped", n=report["skipped"])
    tokens = tr("{count} tokens", count=f"{usage['inputTokens'] + usage['outputTokens']:,}")
    yield f"<p>{report['runID']} · {agents} · {tokens} · {cost}</p>"
    if report["error"]:
        yield _block(tr("Why it stopped"), report["error"], "failed")
    if report["result"] is not None:
        yield _heading(tr("Result")) + _value(report["result"])
    yield _heading(tr("Agents"))
    for node in report["nodes"]:
        state = " ".join(filter(None, (_named(node["status"]), node["reason"])))
        state, look = (tr("Skipped"), "stopped") if node["reason"] == "skipped" else (state, node["status"])
        head = f"{escape(node['label'])} <small class={look}>{state}</small>"
        if node["type"] == "agent":
            yield f"<details><summary>{head}</summary>{''.join(_attempts(attempts[node['id']]))}</details>"
        else:
            yield f"<h3>{head}</h3>"
    log = "".join(f"<div class={line['kind']}>{escape(line['text'])}</div>" for line in report["transcript"])
    yield _heading(tr("Log")) + f"<pre>{log}</pre>"
    yield _heading(tr("Script")) + _block(tr("Arguments"), as_text(report["args"], 2))
    yield _block(tr("Source"), report["script"])


def _attempts(attempts: list[Attempt]) -> Iterator[str]:
    for number, attempt in enumerate(attempts, 1):
        if len(attempts) > 1:
            yield _heading(tr("Attempt {n}", n=number), level=4)
        yield from map(_message, attempt.messages)
        if attempt.failure and attempt.failure.reason == "skipped":
            yield _block(tr("Skipped"), attempt.failure.detail)
        elif attempt.failure:
            yield _block(tr("Failed"), attempt.failure.detail, "failed")


def _message(message: Message) -> str:
    match message:
        case Prompt():
            return _block(tr("Prompt"), message.text)
        case Reply():
            calls = (_block(call.name, call.arguments) for call in message.calls)
            thought = _block(tr("Reasoning"), message.reasoning) if message.reasoning else ""
            return thought + _value(message.text) + "".join(calls)
        case ToolResult():
            return _block(
                tr("Error") if message.failed else tr("Output"),
                message.diff or message.text,
                "failed" * message.failed,
            )
        case Compacted():
            return _block(tr("Summary of the above"), message.summary)
    return ""


def _named(status: str) -> str:
    return {
        "pending": tr("Not started"),
        "queued": tr("Queued"),
        "running": tr("Running"),
        "paused": tr("Paused"),
        "stopped": tr("Unfinished"),
        "completed": tr("Completed"),
        "failed": tr("Failed"),
        "cancelled": tr("Stopped"),
        "interrupted": tr("Interrupted"),
    }[status]


def _heading(text: str, level: int = 2) -> str:
    return f"<h{level}>{text}</h{level}>"


def _block(title: str, text: str, look: str = "") -> str:
    return f'<h5 class="{look}">{escape(title)}</h5><pre>{escape(text)}</pre>'


def _value(value: Json) -> str:
    if not isinstance(value, str):
        return f"<pre>{escape(as_text(value, 2))}</pre>"
    return str(MARKDOWN.render(value))
