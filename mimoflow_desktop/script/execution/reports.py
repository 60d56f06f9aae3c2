"""What a script's process writes after each step, and its failures put into words."""

from typing import Literal

import msgspec
from msgspec import Struct

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.script.execution.protocol import Call, Dropped, Log, Phase, Returned

Cause = Literal["error", "syntax", "time", "memory", "null", "stack", "stuck", "lost"]


class ReportedError(Struct, frozen=True, tag="Failure"):
    """An error as a prelude reports it, at its own position. `call` is the primitive that raised it."""

    cause: Cause
    text: str = ""
    line: int = 0
    column: int = 0
    call: str = ""


Item = Call | Dropped | Phase | Log | ReportedError


class Report(Struct, frozen=True):
    output: list[Item] = []
    end: Returned | ReportedError | None = None


def read_report(line: bytes) -> Report:
    try:
        return msgspec.json.decode(line, type=Report)
    except msgspec.DecodeError:
        return Report(end=ReportedError("lost"))


def within_size(report: Report, limits: Limits) -> Report:
    """The report up to its first value that is too large, which then ends the script."""
    for index, item in enumerate([*report.output, report.end]):
        if len(msgspec.json.encode(item)) > limits.value_mb << 20:
            return Report(report.output[:index], _too_large(item, limits.value_mb))
    return report


def _too_large(item: Item | Returned | None, size: int) -> ReportedError:
    if isinstance(item, Call):
        message = tr("What {name}() was given is over {size} MB (limits.value_mb).")
        return ReportedError(
            "error", message.format(name=item.kind, size=size), item.line, item.column, item.kind
        )
    if isinstance(item, Returned):
        return ReportedError("error", tr("The result is over {size} MB (limits.value_mb).", size=size))
    return ReportedError("error", tr("A message is over {size} MB (limits.value_mb).", size=size))


def explained(failure: ReportedError, limits: Limits) -> str:
    match failure.cause:
        case "time":
            return tr(
                "The script ran for {seconds} s without waiting for a call (limits.step_seconds). "
                "Look for an endless loop.",
                seconds=f"{limits.step_seconds:g}",
            )
        case "memory":
            message = tr("The script needs more than {size} MB of memory (limits.script_memory_mb).")
            return message.format(size=limits.script_memory_mb)
        case "null":  # with no room left for an error, the engine throws null
            return tr(
                "The script threw null, or needs more than {size} MB of memory (limits.script_memory_mb).",
                size=limits.script_memory_mb,
            )
        case "stack":
            return tr(
                "The script's calls are nested too deeply for its stack, a fixed part of "
                "limits.script_memory_mb. Look for endless recursion."
            )
        case "stuck":
            return tr("The script waits for a promise that nothing can settle: no call is outstanding.")
        case "lost":
            return tr(
                "The script's process ended unexpectedly. If the system ran out of memory, "
                "lower limits.script_memory_mb or limits.children."
            )
    return failure.text
