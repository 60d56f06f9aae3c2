"""A call's options, checked. Unknown ones are ignored, and null means unset."""

import difflib
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import Mark
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.schemas import schema_problem
from mimoflow_desktop.core.values import Json

Milliseconds = Annotated[float, Meta(ge=0)]
SPELLINGS = {"timeout_ms": "timeoutMs", "isolate": "isolation", "isolated": "isolation"}
# Ignoring a slip in one of these would give a call more power than its author meant it to have.
RESTRAINTS = ("readOnly", "isolation")


class Options(Struct, frozen=True, rename="camel"):
    pass


class RetryOptions(Options, frozen=True):
    attempts: int = 1
    base_ms: Milliseconds = 400
    max_ms: Milliseconds = 4000


class CommandOptions(Options, frozen=True):
    cwd: Json = None
    read_only: bool = False
    timeout_ms: Milliseconds = 0


class AgentOptions(CommandOptions, frozen=True):
    schema: Json = None
    effort: str | None = None
    agent_type: str | None = None
    tools: list[str] | None = None
    isolation: Json = None
    stall_ms: Milliseconds = 0
    retry: RetryOptions = RetryOptions()
    check: str = ""
    base: Json = None

    @property
    def isolated(self) -> bool:
        return _isolates(self.isolation) or self.base is not None


class ShellOptions(CommandOptions, frozen=True):
    repeatable: bool = False
    outside_sandbox: bool = False
    check: bool = False


class ChildOptions(Options, frozen=True):
    workspace: str = "."
    max_concurrent_agents: Annotated[int, Meta(ge=1)] | None = None


OptionsT = TypeVar("OptionsT", bound=Options)


def read_options(written: dict[str, Json], kind: type[OptionsT]) -> OptionsT:
    """Raises Refused."""
    given = _as_meant(written)
    if "schema" in given and (problem := schema_problem(given["schema"])):
        raise Refused(tr("The option `schema` is wrong: {problem}", problem=problem))
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        raise Refused(tr("An option is wrong: {error}", error=str(error).replace("$.", ""))) from None


def _as_meant(written: dict[str, Json]) -> dict[str, Json]:
    given = {name: value for name, value in written.items() if value is not None}
    return {_name_meant(name): value for name, value in given.items()} | given


def _name_meant(name: str) -> str:
    word = name.lower()
    for known in RESTRAINTS:
        if word[:1] == known[0] and difflib.get_close_matches(word, [known.lower()], cutoff=0.8):
            return known
    return SPELLINGS.get(name, name)


def _isolates(isolation: Json) -> bool:
    """A worktree is the only isolation there is, so it stands in for any other that a script asks for."""
    return bool(isolation) and isolation != "none"


def marks_of(written: dict[str, Json]) -> list[Mark]:
    written = _as_meant(written)
    marks: dict[Mark, Json] = {
        "schema": written.get("schema") is not None,
        "worktree": _isolates(written.get("isolation")) or written.get("base"),
        "read-only": written.get("readOnly"),
        "check": written.get("check"),
    }
    return [mark for mark, present in marks.items() if present]
