"""What callers send, and the limits on it."""

from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import UNSET, Meta, Struct

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.values import Json, one_line, parse_json

T = TypeVar("T")
MOST_BYTES = 4 * 1024 * 1024
Short = Annotated[str, Meta(max_length=4096, pattern=r"^[^\x00]*$")]


class RequestBody(Struct, forbid_unknown_fields=True):
    pass


class Start(RequestBody):
    name: Short = ""
    script: str = ""
    args: Json = UNSET
    workspace: Short = ""
    dialect: Literal["", "mimo", "claude"] = ""


class Resume(RequestBody):
    answer: str | None = None
    script: str = ""


class Steer(RequestBody):
    agent: Short
    action: Literal["skip", "retry", "say", "result"]
    message: str = ""
    value: Json = UNSET


class AnswerQuestion(RequestBody):
    question: Short
    value: Json


class LowerLimits(RequestBody):
    limits: dict[Literal["concurrency", "agents", "spend_usd", "spend_tokens"], float]


def read_request(data: bytes, shape: type[T]) -> T:
    """Parses a request. A null counts as left out, as models mean it, except in `args`."""
    if len(data) > MOST_BYTES:
        raise Refused(f"The request is over {MOST_BYTES:,} bytes.")
    try:
        value = parse_json(data.decode("utf-8-sig"))
    except ValueError as error:
        raise Refused(f"The request is not usable UTF-8 JSON: {error}.") from None
    if isinstance(value, dict):
        value = {key: item for key, item in value.items() if item is not None or key == "args"}
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise Refused(f"The request is wrong: {one_line(str(error).replace('$.', ''), 300)}.") from None
