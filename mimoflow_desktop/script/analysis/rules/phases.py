"""Phases that race, or that differ from `meta.phases`."""

import re
from collections.abc import Iterator

from msgspec import UNSET
from tree_sitter import Node

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.script.analysis.findings import Finding, misspelt, nearest, quoted
from mimoflow_desktop.script.analysis.rules.results import batch_around
from mimoflow_desktop.script.analysis.usage import NameUsage
from mimoflow_desktop.script.reading.meta import Meta
from mimoflow_desktop.script.reading.syntax import Edit, field, parts, value_of


def phase_findings(usage: NameUsage, meta: Meta, meta_node: Node) -> Iterator[Finding]:
    yield from _racing(usage)
    if declared := [phase.title for phase in meta.phases]:
        written = [*usage.first_arguments("phase"), *usage.given_as("phase", "agent", "skill")]
        uses = [usage.resolved(node) for node in written]
        yield from _undeclared(usage, uses, declared, meta_node)
        yield from _unused(usage, uses, declared, meta_node)


def _racing(usage: NameUsage) -> Iterator[Finding]:
    for call in usage.calls("phase"):
        if batch := batch_around(call):
            message = tr(
                "phase() inside {batch}() also moves the agents of other branches. "
                "Give the agent a “phase” option instead."
            )
            yield Finding(field(call, "function"), message.format(batch=batch))


def _undeclared(
    usage: NameUsage, uses: list[Node], declared: list[str], meta_node: Node
) -> Iterator[Finding]:
    listed = parts(value_of(meta_node, "phases"))
    for use in uses:
        title = usage.value(use)
        if not isinstance(title, str) or title in declared:
            continue
        message = tr("The phase “{title}” is not in meta.phases.", title=title)
        if suggestion := nearest(title, declared):
            yield misspelt(use, message, suggestion, quoted)
        elif len(listed) == len(declared):
            end = listed[-1].end_byte
            yield Finding(use, message, Edit(end, end, f", {quoted(title)}"))
        else:
            yield Finding(use, message)


def _unused(usage: NameUsage, uses: list[Node], declared: list[str], meta_node: Node) -> Iterator[Finding]:
    titles = [usage.value(use) for use in uses]
    passed_on = len(usage.uses.get("phase", ())) > len(usage.calls("phase"))
    if UNSET in titles or usage.calls("workflow") or passed_on:
        return  # a computed title, or a child workflow's, may be any of them
    body = usage.syntax.data[meta_node.end_byte :].decode()
    for node, title in zip(parts(value_of(meta_node, "phases")), declared, strict=False):
        if title not in titles and not re.search(f"""(["'`]){re.escape(title)}\\1""", body):
            yield Finding(node, tr("The phase “{title}” is declared but never used.", title=title))
