"""Schemas that cannot be used."""

from collections.abc import Iterator

from msgspec import UNSET
from tree_sitter import Node

from mimoflow_desktop.core import schemas
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.script.analysis.findings import Finding
from mimoflow_desktop.script.analysis.usage import NameUsage
from mimoflow_desktop.script.reading.meta import Meta
from mimoflow_desktop.script.reading.syntax import value_of


def schema_findings(usage: NameUsage, meta: Meta, meta_node: Node) -> Iterator[Finding]:
    if meta.args is not None and (problem := schemas.schema_problem(meta.args)):
        message = tr("meta.args is not a usable JSON Schema: {problem}", problem=problem)
        yield Finding(value_of(meta_node, "args"), message, severity="error")
    for node in set(map(usage.resolved, usage.given_as("schema", "agent", "skill", "ask"))):
        schema = usage.value(node)
        if schema not in (UNSET, None, False) and (problem := schemas.schema_problem(schema)):
            message = tr("This is not a usable JSON Schema: {problem}", problem=problem)
            yield Finding(node, message, severity="error")
