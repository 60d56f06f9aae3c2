"""Runs a script in a child process, one step at a time."""

import asyncio
import importlib.util
import json
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import UNSET, Struct

from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.processes import child_process, python_child
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.values import Json, well_formed
from mimoflow_desktop.script.errors import ScriptError
from mimoflow_desktop.script.execution.javascript import child
from mimoflow_desktop.script.execution.javascript.body import Body
from mimoflow_desktop.script.execution.protocol import (
    Answer,
    Call,
    Dropped,
    Fault,
    Log,
    Moment,
    Phase,
    Returned,
    Step,
    Threw,
)
from mimoflow_desktop.script.execution.ruby import interpreter
from mimoflow_desktop.script.execution.ruby.body import RubyBody
from mimoflow_desktop.script.reading.syntax import Syntax
from mimoflow_desktop.script.source import Script

MB = 1 << 20
# The engine stops most loops itself, and then knows their line. This is its head start.
GRACE_S = 1.0
START_S = 60.0

Cause = Literal["error", "syntax", "time", "memory", "null", "stack", "size", "stuck", "lost"]
MESSAGES: dict[Cause, str] = {
    "time": "The script ran for {0.step_seconds:g} s without waiting for a call (limits.step_seconds). "
    "Look for an endless loop.",
    "memory": "The script needs more than {0.script_memory_mb} MB of memory (limits.script_memory_mb).",
    # With no room left for an error, the engine throws null.
    "null": "The script threw null, or needs more than {0.script_memory_mb} MB of memory "
    "(limits.script_memory_mb).",
    "stack": "The script's calls are nested too deeply for its stack, a fixed part of "
    "limits.script_memory_mb. Look for endless recursion.",
    "size": "{1} is over {0.value_mb} MB (limits.value_mb).",
    "stuck": "The script waits for a promise that nothing can settle: no call is outstanding.",
    "lost": "The script's process ended unexpectedly. If the system ran out of memory, "
    "lower limits.script_memory_mb or limits.children.",
}


class Failure(Struct, frozen=True, tag=True):
    """An error as a prelude reports it, at its own position. `call` is the primitive that raised it."""

    cause: Cause
    text: str = ""
    line: int = 0
    column: int = 0
    call: str = ""


class Report(Struct, frozen=True):
    output: list[Call | Dropped | Phase | Log | Failure] = []
    end: Returned | Failure | None = None


DECODER = msgspec.json.Decoder(Report)


class ScriptProcess:
    """Whatever the script does wrong comes back as a `Step`, never as an exception."""

    def __init__(
        self, process: asyncio.subprocess.Process, script: Script, body: Body | RubyBody, limits: Limits
    ) -> None:
        self._process = process
        self._script = script
        self._body = body
        self._limits = limits

    async def start(self, args: Json, budget_total: int | None, moment: Moment) -> Step:
        script = self._script
        setup = {"meta": script.meta.raw, "dialect": script.dialect, "total": budget_total}
        return await self._step("args", setup if args is UNSET else setup | {"args": args}, moment)

    async def deliver(self, answer: Answer, moment: Moment) -> Step:
        return await self._step("A call's result", msgspec.structs.asdict(answer), moment)

    async def _compile(self) -> None:
        failure = (await self._exchange(_framed(self._body), START_S)).end
        if isinstance(failure, Failure):
            if failure.cause == "syntax":
                raise self._body.syntax_error(failure.text)
            raise ScriptError(self._script.file, 1, 1, self._message(failure))

    async def _step(self, what: str, message: dict[str, Json], moment: Moment) -> Step:
        message |= {"now": moment.now_ms, "seed": moment.seed, "spent": moment.spent}
        line = well_formed(json.dumps(message, ensure_ascii=False)).encode() + b"\n"
        if len(line) > self._limits.value_mb * MB:
            report = Report(end=Failure("size", what))
        else:
            report = await self._exchange(line, self._limits.step_seconds + GRACE_S)
        output = [self._placed(item) for item in report.output]
        return Step(output, Threw(self._text(report.end)) if isinstance(report.end, Failure) else report.end)

    async def _exchange(self, data: bytes, seconds: float) -> Report:
        assert self._process.stdin and self._process.stdout
        try:
            async with time_limit(seconds):
                self._process.stdin.write(data)
                line = await self._process.stdout.readuntil()
        except TimeoutError:
            return Report(end=Failure("time"))
        except asyncio.IncompleteReadError:
            return Report(end=Failure("lost"))
        except asyncio.LimitOverrunError:
            return Report(end=Failure("memory"))
        report = _decoded(line)
        return self._within_size(report) if len(line) > self._limits.value_mb * MB else report

    def _within_size(self, report: Report) -> Report:
        for index, item in enumerate([*report.output, report.end]):
            if len(msgspec.json.encode(item)) > self._limits.value_mb * MB:
                if isinstance(item, Call):
                    failure = Failure(
                        "size", f"What {item.kind}() was given", item.line, item.column, item.kind
                    )
                else:
                    failure = Failure("size", "The result" if isinstance(item, Returned) else "A message")
                return Report(report.output[:index], failure)
        return report

    def _placed(self, item: Call | Dropped | Phase | Log | Failure) -> Call | Dropped | Phase | Log | Fault:
        if isinstance(item, Call):
            line, column = self._body.position(item.line, item.column, item.kind) or (0, 0)
            return Call(item.id, item.kind, item.args, line, column)
        return Fault(self._text(item)) if isinstance(item, Failure) else item

    def _text(self, failure: Failure) -> str:
        if failure.cause == "time" and failure.line:
            position = self._body.loop(failure.line, failure.column)
        else:
            position = self._body.position(failure.line, failure.column, failure.call)
        return ":".join(map(str, [self._script.file, *(position or ())])) + f": {self._message(failure)}"

    def _message(self, failure: Failure) -> str:
        return MESSAGES.get(failure.cause, "{1}").format(self._limits, failure.text)


@asynccontextmanager
async def running_script(script: Script, limits: Limits) -> AsyncIterator[ScriptProcess]:
    """Starts the process and compiles the script, raising ScriptError. Nothing has run yet."""
    async with child_process(
        await asyncio.to_thread(_command, script, limits),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        limit=limits.script_memory_mb * MB,
    ) as process:
        running = ScriptProcess(process, script, await asyncio.to_thread(_body, script), limits)
        await running._compile()
        yield running


def check_compiles(script: Script, limits: Limits) -> None:
    """Raises what `running_script` would. Blocks."""
    body = _body(script)
    done = subprocess.run(_command(script, limits), input=_framed(body), capture_output=True, timeout=START_S)
    if isinstance(failure := _decoded(done.stdout).end, Failure):
        raise body.syntax_error(failure.text)


def _command(script: Script, limits: Limits) -> list[str]:
    memory = limits.script_memory_mb * MB
    if script.language == "ruby":
        if step := interpreter.missing_step():
            raise ScriptError(script.file, 1, 1, step)
        return interpreter.command(interpreter.compiled_path(), memory)
    engine = importlib.util.find_spec("_quickjs")
    assert engine and engine.origin
    settings = Path(engine.origin).parent, memory, limits.step_seconds
    return python_child(child.__name__, *settings, bare=True)


def _body(script: Script) -> Body | RubyBody:
    if script.language == "ruby":
        return RubyBody(script.source, script.file)
    return Body(Syntax(script.source, script.file))


def _framed(body: Body | RubyBody) -> bytes:
    return b"%d\n%s" % (len(body.code), body.code)


def _decoded(line: bytes) -> Report:
    try:
        return DECODER.decode(line)
    except msgspec.DecodeError:
        return Report(end=Failure("lost"))
