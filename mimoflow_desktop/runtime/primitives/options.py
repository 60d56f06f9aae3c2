"""A call's options, checked. Unknown ones are ignored, and null means unset."""

from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import Mark
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.schemas import schema_problem
from mimoflow_desktop.core.values import Json

Milliseconds = Annotated[float, Meta(ge=0)]
SPELLINGS = {"read_only": "readOnly", "timeout_ms": "timeoutMs"}


class Options(Struct, frozen=True, rename="camel"):
    pass


class Retry(Options, frozen=True):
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
    retry: Retry = Retry()
    check: str = ""
    base: Json = None

    @property
    def isolated(self) -> bool:
        return self.isolation == "worktree" or self.base is not None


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
    given = {SPELLINGS.get(name, name): value for name, value in written.items() if value is not None}
    if "schema" in given and (problem := schema_problem(given["schema"])):
        raise Refused(tr("The option `schema` is wrong: {problem}", problem=problem))
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        raise Refused(tr("An option is wrong: {error}", error=str(error).replace("$.", ""))) from None


def marks_of(written: dict[str, Json]) -> list[Mark]:
    marks: dict[Mark, Json] = {
        "schema": written.get("schema") is not None,
        "worktree": written.get("isolation") == "worktree" or written.get("base"),
        "read-only": written.get("readOnly") or written.get("read_only"),
        "check": written.get("check"),
    }
    return [mark for mark, present in marks.items() if present]
