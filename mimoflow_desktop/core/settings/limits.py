"""Every limit on a run. Messages name one as `limits.<field>`, which is its place in the settings file."""

import os
import re
from collections.abc import Mapping
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr

CORES = os.cpu_count() or 1
Count = Annotated[int, Meta(ge=1, le=10**15)]
Amount = Annotated[float, Meta(gt=0, le=10**12)]  # infinity could not be stored


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    concurrency: Annotated[int, Meta(ge=1, le=256)] = 64  # waiting for a model takes no CPU
    commands: Count = min(16, 2 * CORES)  # checking out a worktree counts as one
    checks: Count = max(1, CORES // 2)
    copies_mb: Count = 20_480  # worktrees' copies of ignored files, held at once
    agents: Count = 1000
    fan_out: Count = 50  # in the window, more agents than this ask first
    depth: Count = 8
    children: Count = 256  # child workflows alive at once: each is a process
    spend_usd: Amount = 10.0
    spend_tokens: Count = 20_000_000  # on models whose price is unknown

    script_seconds: Amount = 12 * 3600.0
    step_seconds: Amount = 10.0
    script_memory_mb: Count = 256
    source_kb: Count = 1024
    value_mb: Count = 32  # one call's arguments, one result, or one file that a script reads

    agent_seconds: Amount | None = None
    turns: Count = 250
    identical_calls: Count = 5
    stall_seconds: Amount = 180.0
    outage_seconds: Amount = 120.0
    command_seconds: Amount = 600.0

    def but(self, changes: Mapping[str, float]) -> "Limits":
        if unknown := changes.keys() - self.__struct_fields__:
            raise Refused(
                tr(
                    "There is no limit {unknown!r}. They are: {names}.",
                    unknown=min(unknown),
                    names=", ".join(self.__struct_fields__),
                )
            )
        try:
            return msgspec.convert(msgspec.structs.asdict(self) | dict(changes), Limits, strict=False)
        except msgspec.ValidationError as error:
            raise Refused(
                tr("A limit is wrong: {error}", error=str(error).replace("$.", "limits."))
            ) from None


def limit_named(error: str) -> str | None:
    """An error that a limit caused names its setting, in whichever language it was written."""
    named = re.findall(r"limits\.([a-z_]+)", error)
    return next((name for name in named if name in Limits.__struct_fields__), None)
