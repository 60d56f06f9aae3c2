"""Runs a script in a child process, one step at a time."""

import asyncio
import importlib.util
import json
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec
from msgspec import UNSET

from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.processes import child_process, python_child
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.values import Json, well_formed
from mimoflow_desktop.script.errors import ScriptError
from mimoflow_desktop.script.execution.javascript import child
from mimoflow_desktop.script.execution.protocol import (
    Call,
    CallResult,
    CaughtError,
    Dropped,
    Log,
    Moment,
    Phase,
    Step,
    Threw,
)
from mimoflow_desktop.script.execution.reports import (
    Item,
    Report,
    ReportedError,
    explained,
    read_report,
    within_size,
)
from mimoflow_desktop.script.execution.ruby import interpreter
from mimoflow_desktop.script.execution.ruby.body import RubyBody
from mimoflow_desktop.script.reading.body import Body
from mimoflow_desktop.script.reading.syntax import Syntax
from mimoflow_desktop.script.source import Script
from mimoflow_desktop.script.vocabulary import Signature

MB = 1 << 20
# The engine stops most loops itself, and then knows their line. This is its head start.
GRACE_S = 1.0
START_S = 60.0
ENCODER = json.JSONEncoder(ensure_ascii=False)


class ScriptProcess:
    """A running script. Whatever it does wrong comes back as a `Step`, never as an exception."""

    def __init__(
        self, process: asyncio.subprocess.Process, script: Script, body: Body | RubyBody, limits: Limits
    ) -> None:
        self._process = process
        self._script = script
        self._body = body
        self._limits = limits
        self._waiting: dict[int, Call] = {}

    async def start(
        self, args: Json, calls: Iterable[Signature], budget_total: int | None, moment: Moment
    ) -> Step:
        """`calls` are the functions that the script can call on the runtime."""
        setup = {"meta": self._script.meta.raw, "dialect": self._script.dialect, "total": budget_total}
        setup["calls"] = {each.name: each.types for each in calls}
        if args is not UNSET:
            setup["args"] = args
        return await self._step(setup, moment, None)

    async def deliver(self, answer: CallResult, moment: Moment) -> Step:
        return await self._step(msgspec.structs.asdict(answer), moment, self._waiting.pop(answer.id, None))

    async def compile(self) -> None:
        """Raises ScriptError."""
        code = self._body.code
        end = (await self._exchange(b"%d\n%s" % (len(code), code), START_S)).end
        if isinstance(end, ReportedError):
            if end.cause == "syntax":
                raise self._body.syntax_error(end.text)
            raise ScriptError(self._script.file, 1, 1, explained(end, self._limits))

    async def _step(self, message: dict[str, Json], moment: Moment, answered: Call | None) -> Step:
        message |= {"now": moment.now_ms, "seed": moment.seed, "spent": moment.spent}
        line = well_formed(ENCODER.encode(message)).encode() + b"\n"
        size = self._limits.value_mb
        if len(line) <= size * MB:
            report = await self._exchange(line, self._limits.step_seconds + GRACE_S)
        else:
            too_large = (
                tr("A call's result is over {size} MB (limits.value_mb).")
                if "id" in message
                else tr("args is over {size} MB (limits.value_mb).")
            )
            report = Report(end=ReportedError("error", too_large.format(size=size)))
        output = [self._placed(item) for item in report.output]
        if isinstance(report.end, ReportedError):
            return Step(output, Threw(self._text(report.end, answered)))
        return Step(output, report.end)

    async def _exchange(self, data: bytes, seconds: float) -> Report:
        assert self._process.stdin and self._process.stdout
        try:
            async with time_limit(seconds):
                self._process.stdin.write(data)
                line = await self._process.stdout.readuntil()
        except TimeoutError:
            return Report(end=ReportedError("time"))
        except asyncio.IncompleteReadError:
            return Report(end=ReportedError("lost"))
        except asyncio.LimitOverrunError:
            return Report(end=ReportedError("memory"))
        report = read_report(line)
        return within_size(report, self._limits) if len(line) > self._limits.value_mb * MB else report

    def _placed(self, item: Item) -> Call | Dropped | Phase | Log | CaughtError:
        if isinstance(item, ReportedError):
            # `problem()` speaks of the user's work, so a place in the script would mislead.
            return CaughtError(item.text if item.call == "problem" else self._text(item))
        if isinstance(item, Call):
            line, column = self._body.position(item.line, item.column, item.kind) or (0, 0)
            item = self._waiting[item.id] = Call(item.id, item.kind, item.args, line, column)
        elif isinstance(item, Dropped):
            self._waiting.pop(item.id, None)
        return item

    def _text(self, failure: ReportedError, answered: Call | None = None) -> str:
        """`answered` is the call whose result began this step."""
        message = explained(failure, self._limits)
        if failure.cause == "time" and failure.line:
            position = self._body.loop(failure.line, failure.column)
        else:
            position = self._body.position(failure.line, failure.column, failure.call)
        if not position and failure.cause == "time" and answered and answered.line:
            position = answered.line, answered.column
            message = tr("{error} It had just been given this call's result.", error=message)
        place = f":{position[0]}:{position[1]}" if position else ""
        return f"{self._script.file}{place}: {message}"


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
        await running.compile()
        yield running


async def check_compiles(script: Script, limits: Limits) -> None:
    """Raises ScriptError."""
    async with running_script(script, limits):
        pass


def _command(script: Script, limits: Limits) -> list[str]:
    memory = limits.script_memory_mb * MB
    if script.language == "ruby":
        if step := interpreter.missing_step():
            raise ScriptError(script.file, 1, 1, step)
        return interpreter.command(interpreter.compiled_path(), memory)
    engine = importlib.util.find_spec("_quickjs")
    assert engine and engine.origin
    return python_child(child.__name__, Path(engine.origin).parent, memory, limits.step_seconds, bare=True)


def _body(script: Script) -> Body | RubyBody:
    if script.language == "ruby":
        return RubyBody(script.source, script.file)
    return Body(Syntax(script.source, script.file))
