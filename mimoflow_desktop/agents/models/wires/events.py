"""JSON in and out of bytes. msgspec is the fast way, but it refuses half a surrogate pair."""

import json
from collections.abc import Iterator

import msgspec

from mimoflow_desktop.agents.models.faults import Fault
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, well_formed

DONE = {"type": "[DONE]"}


def encode(value: Json) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeError:
        return well_formed(json.dumps(value, ensure_ascii=False, default=msgspec.structs.asdict)).encode()


def decode(data: bytes) -> Json:
    try:
        return msgspec.json.decode(data)
    except ValueError:
        if data.strip() == b"[DONE]":
            return DONE
    try:
        return json.loads(data.decode(errors="replace"))
    except ValueError:
        raise Fault("passing", tr("its answer was cut off or is not JSON")) from None


class EventReader:
    """Server-sent events as model providers write them: one `data:` line of JSON each."""

    def __init__(self) -> None:
        self._partial: list[bytes] = []

    def feed(self, chunk: bytes) -> Iterator[Json]:
        self._partial.append(chunk)
        if b"\n" not in chunk:
            return iter(())
        lines = b"".join(self._partial).split(b"\n")
        self._partial = [lines.pop()]
        return (decode(line[5:]) for line in lines if line.startswith(b"data:") and line[5:].strip())
