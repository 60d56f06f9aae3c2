"""Finds mistakes in a script without running it. It speaks only where the text leaves no doubt."""

import asyncio

from msgspec import Struct

from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.script.analysis.mistakes import Mistake, Severity
from mimoflow_desktop.script.analysis.portability import portability_notes
from mimoflow_desktop.script.analysis.rules import Names as Names
from mimoflow_desktop.script.analysis.rules import mistakes_in
from mimoflow_desktop.script.analysis.usage import NameUsage
from mimoflow_desktop.script.errors import ScriptError
from mimoflow_desktop.script.execution.process import check_compiles
from mimoflow_desktop.script.reading.abandoning import abandonable
from mimoflow_desktop.script.reading.meta import meta_declaration, meta_value
from mimoflow_desktop.script.reading.syntax import Syntax, text
from mimoflow_desktop.script.source import Script, read_script
from mimoflow_desktop.script.vocabulary import Vocabulary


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


async def checked(source: str, path: str, limits: Limits, vocabulary: Vocabulary, names: Names) -> Checked:
    """Problems come in the order of the text. A script that cannot be launched has just that one."""
    with abandonable():
        try:
            script = await asyncio.to_thread(read_script, source, path, limits)
            await check_compiles(script, limits)
        except ScriptError as error:
            return Checked(None, [Problem(error.line, error.column, "error", error.message)])
        if script.language == "ruby":
            return Checked(script, [])
        return Checked(script, await asyncio.to_thread(_lint, script, vocabulary, names))


def _lint(script: Script, vocabulary: Vocabulary, names: Names) -> list[Problem]:
    syntax = Syntax(script.source, script.file)
    usage, declaration = NameUsage(syntax, vocabulary), meta_declaration(syntax)
    assert declaration
    mistakes = [*mistakes_in(usage, names, script.meta, meta_value(declaration))]
    mistakes += portability_notes(usage, script.path)
    problems = {_placed(syntax, mistake) for mistake in mistakes}
    return sorted(problems, key=lambda problem: (problem.line, problem.column, problem.message))


def _placed(syntax: Syntax, mistake: Mistake) -> Problem:
    fix = None
    if edit := mistake.fix:
        replaced = syntax.data[edit.start : edit.end].decode()
        fix = Fix(*syntax.position(edit.start), len(replaced), edit.text)
    line, column = syntax.position(mistake.node.start_byte)
    first_line = text(mistake.node).partition("\n")[0]
    return Problem(line, column, mistake.severity, mistake.message, len(first_line), fix)
