"""Everything that waits for a person, from all runs. Only a front end with a person at it has one."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from msgspec import UNSET

from mimoflow_desktop.agents.permissions.requests import PermissionRequest
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.schemas import problems
from mimoflow_desktop.core.values import Json, parse_json

Verdict = Literal["once", "run", "project", "deny"]
Width = Literal["all", "sample", "stop"]


@dataclass(eq=False, kw_only=True)
class _Item:
    run_id: str
    run_name: str
    call: int
    label: str
    answered: asyncio.Future[Json] = field(default_factory=asyncio.Future)


@dataclass(eq=False, kw_only=True)
class Approval(_Item):
    """Answered with a `Verdict`. "run" and "project" grant `rules`."""

    need: PermissionRequest
    rules: list[str]
    granted: Callable[[], bool]  # whether a rule has come to cover it


@dataclass(eq=False, kw_only=True)
class Question(_Item):
    """A script's `ask()`. Answered with a value that fits `schema`, or with text if it has none."""

    text: str
    schema: Json = None
    default: Json = UNSET


@dataclass(eq=False, kw_only=True)
class FanOut(_Item):
    """Answered with a `Width`."""

    waiting: int
    sample: int
    model: str


InboxItem = Approval | Question | FanOut


class Inbox:
    def __init__(self) -> None:
        self.items: list[InboxItem] = []
        self.listeners: list[Callable[[], None]] = []

    async def ask(self, item: InboxItem) -> Json:
        self.items.append(item)
        self._tell()
        try:
            return await item.answered
        finally:
            self.items.remove(item)
            self._tell()

    def answer(self, item: InboxItem, value: Json) -> None:
        """One answer clears the identical requests of that run. Raises Refused if it does not fit."""
        if isinstance(item, Question):
            check_answer(item.schema, value)
        for other in self.items:
            if not other.answered.done() and (other is item or _identical(item, other)):
                other.answered.set_result(value)

    def release_granted(self) -> None:
        for item in self.items:
            if isinstance(item, Approval) and not item.answered.done() and item.granted():
                item.answered.set_result("once")

    def _tell(self) -> None:
        for listener in self.listeners:
            asyncio.get_running_loop().call_soon(listener)


def check_answer(schema: Json, value: Json) -> None:
    if schema is not None and (found := problems(schema, value)):
        raise Refused(tr("That does not fit: {problems}", problems="; ".join(found)))


def typed_answer(schema: Json, text: str) -> Json:
    """What a person means by `text`: the text itself where that fits, or else its JSON. Raises Refused."""
    value: Json = text
    if schema is not None and problems(schema, text):
        with suppress(ValueError):
            value = parse_json(text)
    check_answer(schema, value)
    return value


def _identical(one: InboxItem, other: InboxItem) -> bool:
    both = isinstance(one, Approval) and isinstance(other, Approval) and one.need == other.need
    return both and one.run_id == other.run_id
