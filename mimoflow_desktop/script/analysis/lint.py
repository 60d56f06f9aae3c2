"""Finds mistakes in a script without running it. It speaks only where the text leaves no doubt."""

import asyncio
import json
import re
from collections.abc import Iterator, Mapping

from msgspec import UNSET, Struct
from tree_sitter import Node

from mimoflow_desktop.core import schemas
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.script.analysis.findings import Finding, Severity, misspelt
from mimoflow_desktop.script.analysis.result_rules import batch_around, unawaited, unguarded
from mimoflow_desktop.script.analysis.usage import Usage, arguments, global_names
from mimoflow_desktop.script.errors import ScriptError
from mimoflow_desktop.script.execution.javascript.body import meta_declaration, meta_value
from mimoflow_desktop.script.execution.process import running_script
from mimoflow_desktop.script.lookup import NAME, SUFFIXES
from mimoflow_desktop.script.reading.abandoning import abandonable
from mimoflow_desktop.script.reading.syntax import Syntax, entries, field, parts, text
from mimoflow_desktop.script.source import Script, read_script
from mimoflow_desktop.script.vocabulary import PRIMITIVES, Primitive

# What an option, or `workflow()`, can name in some project, each with a line of help.
Names = Mapping[str, Mapping[str, str]]
MOST_UNKNOWN_NAMES = 20  # each suggestion compares a name with all the others


class Fix(Struct, frozen=True):
    """Replaces `length` characters from that place."""

    line: int
    column: int
    length: int
    text: str


class Problem(Struct, frozen=True, omit_defaults=True):
    line: int
    column: int  # in characters, from 1
    severity: Severity
    message: str
    length: int = 0  # in characters; 0 where only the start is known
    fix: Fix | None = None


class Checked(Struct, frozen=True):
    script: Script | None  # if it can be launched
    problems: list[Problem]


async def check_source(source: str, path: str, limits: Limits, names: Names | None = None) -> list[Problem]:
    return (await checked(source, path, limits, names)).problems


async def checked(source: str, path: str, limits: Limits, names: Names | None = None) -> Checked:
    """Problems come in the order of the text. A script that cannot be launched has just that one."""
    with abandonable():
        try:
            script = await asyncio.to_thread(read_script, source, path, limits)
            async with running_script(script, limits):
                pass
        except ScriptError as error:
            return Checked(None, [Problem(error.line, error.column, "error", error.message)])
        if script.language == "ruby":
            return Checked(script, [])
        return Checked(script, await asyncio.to_thread(lambda: _Linter(script, names or {}).problems()))


class _Linter:
    def __init__(self, script: Script, names: Names) -> None:
        self._script, self._names = script, names
        self._syntax = Syntax(script.source, script.file)
        self._usage = Usage(self._syntax)
        declaration = meta_declaration(self._syntax)
        assert declaration
        self._meta = meta_value(declaration)
        self._schemas: set[Node] = set()

    def problems(self) -> list[Problem]:
        usage = self._usage
        findings = [*self._phases(), *self._racing_phases(), *self._unknown_names()]
        findings += [*unawaited(usage), *unguarded(usage)]
        if self._script.meta.args is not None:
            findings += self._schema(self._meta_entry("args"), "meta.args")
        for primitive in PRIMITIVES.values():
            for call in usage.calls(primitive.name) if primitive.options else ():
                findings += self._options(primitive, call)
        for call in usage.calls("workflow"):
            for ref in arguments(call)[:1]:
                findings += self._named(ref, "workflow", "There is no workflow named “{}”.")
        return sorted(
            set(map(self._placed, findings)), key=lambda each: (each.line, each.column, each.message)
        )

    def _placed(self, finding: Finding) -> Problem:
        node, position, fix = finding.node, self._syntax.position, None
        if finding.fix:
            start, end, replacement = finding.fix
            fix = Fix(*position(start), len(self._syntax.data[start:end].decode()), replacement)
        length = len(text(node).partition("\n")[0])
        return Problem(*position(node.start_byte), finding.severity, finding.message, length, fix)

    def _options(self, primitive: Primitive, call: Node) -> Iterator[Finding]:
        given = self._usage.options(primitive, call)
        known = {name for option in primitive.options for name in (option.name, *option.spellings)}
        for name, entry in given.items():
            value = field(entry, "value")
            if name not in known:
                unused = [option.name for option in primitive.options if option.name not in given]
                written = str if entry.type == "pair" else f"{{}}: {name}".format
                message = f"{primitive.name}() has no option “{name}”."
                yield misspelt(field(entry, "key"), name, unused, message, written)
            elif name == "schema":
                yield from self._schema(value, "This")
            elif name == "agentType":
                yield from self._named(value, name, "There is no agent type “{}”.")
            elif name == "model":
                yield from self._named(value, name, "“{}” names no model, so the run's model is used.")
            elif name == "isolation":
                word = self._usage.value(value)
                if isinstance(word, str) and word not in ("", "none", "worktree"):
                    message = f"“{word}” does not isolate an agent: it would work in your own files."
                    yield misspelt(value, word, ["worktree"], message, _quoted)

    def _named(self, node: Node, kind: str, message: str) -> Iterator[Finding]:
        """Paths, source text and `provider/model` are not names."""
        known, word = self._names.get(kind), self._usage.value(node)
        if known is None or not isinstance(word, str) or not NAME.fullmatch(word) or word.endswith(SUFFIXES):
            return
        if word.casefold() not in map(str.casefold, known):
            yield misspelt(node, word, known, message.format(word), _quoted)

    def _unknown_names(self) -> Iterator[Finding]:
        usage = self._usage
        for name in usage.undeclared()[:MOST_UNKNOWN_NAMES]:
            known = [
                each
                for each in (*usage.declared, *sorted(global_names()))
                if each[0].lower() == name[0].lower()
            ]
            first = usage.uses[name][0]
            written = str if first.type == "identifier" else f"{name}: {{}}".format
            yield misspelt(first, name, known, f"“{name}” is not defined.", written)

    def _schema(self, node: Node, what: str) -> Iterator[Finding]:
        node = self._usage.resolved(node)
        if node in self._schemas:
            return
        self._schemas.add(node)
        schema = self._usage.value(node)
        if schema not in (UNSET, None, False) and (problem := schemas.schema_problem(schema)):
            yield Finding(node, f"{what} is not a usable JSON Schema: {problem}", severity="error")

    def _racing_phases(self) -> Iterator[Finding]:
        for call in self._usage.calls("phase"):
            if batch := batch_around(call):
                yield Finding(
                    field(call, "function"),
                    f"phase() inside {batch}() also moves the agents of other branches. "
                    "Give the agent a “phase” option instead.",
                )

    def _phases(self) -> Iterator[Finding]:
        usage, declared = self._usage, [phase.title for phase in self._script.meta.phases]
        if not declared:
            return
        listed = parts(self._meta_entry("phases"))
        uses = [title for call in usage.calls("phase") for title in arguments(call)[:1]]
        for primitive in PRIMITIVES["agent"], PRIMITIVES["skill"]:
            given = (usage.options(primitive, call) for call in usage.calls(primitive.name))
            uses += [field(options["phase"], "value") for options in given if "phase" in options]
        uses = [usage.resolved(use) for use in uses]
        titles = [usage.value(use) for use in uses]
        for use, title in zip(uses, titles, strict=True):
            if isinstance(title, str) and title not in declared:
                found = misspelt(use, title, declared, f"The phase “{title}” is not in meta.phases.", _quoted)
                if not found.message.endswith("?") and len(listed) == len(declared):
                    end = listed[-1].end_byte
                    found = found._replace(fix=(end, end, f", {_quoted(title)}"))
                yield found
        # A computed title, or a child workflow, may be any of them.
        passed_on = len(usage.uses.get("phase", ())) > len(usage.calls("phase"))
        if UNSET in titles or usage.calls("workflow") or passed_on:
            return
        missing = [pair for pair in zip(listed, declared, strict=False) if pair[1] not in titles]
        body = self._syntax.data[self._meta.end_byte :].decode()
        for node, title in missing:
            if not re.search(f"""(["'`]){re.escape(title)}\\1""", body):
                yield Finding(node, f"The phase “{title}” is declared but never used.")

    def _meta_entry(self, key: str) -> Node:
        return field(entries(self._meta).get(key, self._meta), "value")


def _quoted(word: str) -> str:
    return json.dumps(word, ensure_ascii=False)
