"""Reads the `# @description` and `# @param` lines that open a Ruby script."""

import re
from collections.abc import Iterator

from mimoflow_desktop.core.values import Json

# A parameter has no type. A form or a command line gives text, which is why that comes first.
ANY_TYPE = ["string", "number", "boolean", "array", "object"]
COLON = "[:：]"


def read_header(source: str) -> tuple[str, Json]:
    """The description, or else the first plain comment; and the arguments' JSON Schema, or None."""
    described, plain, parameters = [], [], []
    for comment in _opening_comments(source):
        tag, rest = _split(comment, r"\s+")
        if tag.lower() in ("@description", "@description:"):
            described.append(rest)
        elif tag.lower() == "@param" and _split(rest, COLON)[0]:
            parameters.append(rest)
        else:
            plain.append(comment)
    description = next((text for text in (*described, *plain) if text), "")
    return description, _schema(parameters) if parameters else None


def _opening_comments(source: str) -> Iterator[str]:
    for line in map(str.strip, source.split("\n")):
        if line and not line.startswith("#"):
            return
        if line and not line.startswith("#!"):
            yield line.removeprefix("#").strip()


def _schema(parameters: list[str]) -> Json:
    """Each is written `name [required]: what it is`."""
    properties: dict[str, Json] = {}
    required: list[str] = []
    for parameter in parameters:
        head, about = _split(parameter, COLON)
        name, *words = head.split()
        needed = bool(words) and words[0].lower() == "required"
        properties[name] = {"type": ANY_TYPE if needed else [*ANY_TYPE, "null"], "description": about}
        if needed and name not in required:
            required.append(name)
    return {"type": "object", "properties": properties, "required": required}


def _split(text: str, separator: str) -> tuple[str, str]:
    first, *rest = re.split(separator, text, maxsplit=1)
    return first.strip(), "".join(rest).strip()
