"""Reads the `# @description` and `# @param` lines that open a Ruby script."""

import itertools
import re

from mimoflow_desktop.core.values import Json

# A parameter has no type. A form or a command line gives text, which is why that comes first.
ANY_TYPE = ["string", "number", "boolean", "array", "object"]


def read_header(source: str) -> tuple[str, Json]:
    """The description, or else the first plain comment; and the arguments' JSON Schema, or None."""
    lines = filter(None, map(str.strip, source.split("\n")))
    described, plain = [], []
    required: list[str] = []
    properties: dict[str, Json] = {}
    for line in itertools.takewhile(lambda line: line.startswith("#"), lines):
        comment = line[1:].strip()
        tag, rest = [*comment.split(maxsplit=1), "", ""][:2]
        head, about = [*re.split("[:：]", rest, maxsplit=1), ""][:2]
        if tag.lower().removesuffix(":") == "@description":
            described.append(rest)
        elif tag.lower() == "@param" and (words := head.split()):
            needed = "".join(words[1:2]).lower() == "required"
            types = ANY_TYPE if needed else [*ANY_TYPE, "null"]
            properties[words[0]] = {"type": types, "description": about.strip()}
            required += words[:1] * needed
        elif not line.startswith("#!"):
            plain.append(comment)
    schema = {"type": "object", "properties": properties, "required": list(dict.fromkeys(required))}
    return next(filter(None, [*described, *plain]), ""), schema if properties else None
