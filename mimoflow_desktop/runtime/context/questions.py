"""The questions that one pass has put to a person. Each is an event, and so is its answer."""

import asyncio
import itertools
from collections.abc import Callable
from contextlib import suppress

from msgspec import UNSET

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import QuestionAsked, QuestionClosed
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import (
    VERDICTS,
    WIDTHS,
    Approval,
    InboxItem,
    PermissionRequest,
    Question,
    settled_together,
)
from mimoflow_desktop.core.schemas import problems
from mimoflow_desktop.core.values import Json, parse_json
from mimoflow_desktop.runtime.record.recorder import Recorder


class OpenQuestions:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._numbers = itertools.count(recorder.view.seq + 1)  # beyond those of any earlier pass
        self._open: dict[InboxItem, asyncio.Future[Json]] = {}

    async def ask(self, item: InboxItem) -> Json:
        """Waits for the answer. Cancelling this withdraws the question."""
        view = self._recorder.view
        item.id, item.run_id, item.run_name = f"{view.id}-{next(self._numbers)}", view.id, view.started.name
        summary = view.summary()
        item.workflow_title, item.run_title = summary.workflow_title, summary.shown_title
        answer = self._open[item] = asyncio.get_running_loop().create_future()
        self._recorder.add(QuestionAsked(item.call, item))
        try:
            return await answer
        finally:
            self._close(item)

    def find(self, item_id: str) -> InboxItem:
        for item in self._open:
            if item.id == item_id:
                return item
        raise Refused(tr("That question is no longer waiting for an answer."))

    def answer(self, item: InboxItem, value: Json) -> None:
        """Answers the item, and with it all identical requests for permission."""
        for other in list(self._open):
            if settled_together(item, other):
                self._close(other, value)

    def release(self, allowed: Callable[[PermissionRequest], bool]) -> None:
        """Grants the requests that a new rule has come to cover."""
        for item in list(self._open):
            if isinstance(item, Approval) and allowed(item.need):
                self._close(item, "once")

    def _close(self, item: InboxItem, value: Json = UNSET) -> None:
        if waiting := self._open.pop(item, None):
            allows = item.key if isinstance(item, Approval) and value not in (UNSET, "refuse") else ""
            self._recorder.add(QuestionClosed(item.call, item.id, value, allows))
            if not waiting.done():
                waiting.set_result(value)


def check_answer(item: InboxItem, value: Json) -> None:
    """Raises Refused if the value does not answer the item."""
    if isinstance(item, Question):
        check_fit(item.schema, value)
    elif value not in (choices := VERDICTS if isinstance(item, Approval) else WIDTHS):
        raise Refused(tr("The answer must be one of these: {choices}.", choices=", ".join(choices)))


def check_fit(schema: Json, value: Json) -> None:
    if schema is not None and (found := problems(schema, value)):
        raise Refused(tr("That does not fit: {problems}", problems="; ".join(found)))


def typed_answer(schema: Json, text: str) -> Json:
    """What a person means by `text`: the text itself where that fits, or else its JSON. Raises Refused."""
    value: Json = text
    if schema is not None and problems(schema, text):
        with suppress(ValueError):
            value = parse_json(text)
    check_fit(schema, value)
    return value
