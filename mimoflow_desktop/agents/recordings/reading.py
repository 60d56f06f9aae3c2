"""Reads a recording. All of it blocks."""

from typing import Any, Literal

import msgspec
import yaml
from msgspec import Struct

from mimoflow_desktop.agents.recordings.finding import find_recording, folder
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line

MOST_KB = 512
KEYWORDS = ("action", "type")
Action = Literal["navigate", "click", "type", "select", "upload", "wait", "download", "extract", "key"]


class Param(Struct, frozen=True):
    name: str
    default: str = ""
    secret: bool = False


class RecordingOutput(Struct, frozen=True):
    name: str
    type: str = "string"


class Verify(Struct, frozen=True):
    exists: str = ""
    text: str = ""
    url: str = ""


class Anchors(Struct, frozen=True):
    selectors: list[str] = []


class RecordedStep(Struct, frozen=True):
    action: Action
    url: str = ""
    frame: str = ""
    selector: str = ""
    click_x: float = 0
    click_y: float = 0
    value: str = ""
    label: str = ""
    hint: str = ""
    bind: str = ""
    js: str = ""
    network: bool = False
    timeout_ms: int = 0
    verify: Verify = Verify()
    anchors: Anchors | None = None

    def __post_init__(self) -> None:
        needed = {"navigate": "url", "extract": "js", "wait": "action"}.get(self.action, "selector")
        if not getattr(self, needed):
            problem = tr("A step that is `{action}` needs `{field}`", action=self.action, field=needed)
            raise ValueError(problem)

    @property
    def subject(self) -> str:
        return one_line(self.url or self.label or self.hint or self.selector or self.bind, 120)


class Recording(Struct, frozen=True):
    steps: list[RecordedStep]
    description: str = ""
    params: list[Param] = []
    outputs: list[RecordingOutput] = []
    end_url: str = ""


class _TextLoader(yaml.BaseLoader):
    """Leaves `007` and `no` the text they are, takes a null field for an absent one, and ignores case."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        node.value = [(key, value) for key, value in node.value if not _is_null(value)]
        fields = {str(key).lower(): value for key, value in super().construct_mapping(node, deep).items()}
        return fields | {key: word.lower() for key in KEYWORDS if isinstance(word := fields.get(key), str)}


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("", "~", "null")


def load_recording(name: str) -> Recording:
    if not (path := find_recording(name)):
        problem = tr("There is no recording {name} in {folder}.")
        raise Refused(problem.format(name=repr(one_line(name, 80)), folder=folder()))
    try:
        with path.open("rb") as file:
            return read_recording(file.read(MOST_KB * 1024 + 1), str(path))
    except OSError as error:
        raise Refused(tr("{file} cannot be read: {error}", file=path, error=error.strerror)) from None


def read_recording(data: bytes, file: str) -> Recording:
    if len(data) > MOST_KB * 1024:
        raise Refused(tr("{file} is over {n} KB, the most for a recording.", file=file, n=MOST_KB))
    try:
        return msgspec.convert(yaml.load(data, _TextLoader), Recording, strict=False)
    except (yaml.YAMLError, ValueError, OverflowError, msgspec.ValidationError) as error:
        detail = one_line(str(error).replace("$.", ""), 400)
        raise Refused(tr("{file} is not a recording: {error}", file=file, error=detail)) from None
    except RecursionError:
        raise Refused(tr("{file} is not a recording: it is nested too deeply.", file=file)) from None
