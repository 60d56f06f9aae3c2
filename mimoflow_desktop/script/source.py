"""Reads a script's text and its `meta`, without running any of it."""

import re
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Struct
from tree_sitter import Node

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.values import Json, well_formed
from mimoflow_desktop.script.errors import ScriptError
from mimoflow_desktop.script.execution.javascript.body import (
    Body,
    compile_report,
    meta_declaration,
    meta_value,
)
from mimoflow_desktop.script.reading.ruby_header import read_header
from mimoflow_desktop.script.reading.syntax import Syntax, entries, field, parts

INLINE = "<inline>"
MIMO_FOLDER = re.compile(r"(^|/)(\.mimocode|\.config/mimocode)/", re.IGNORECASE)
Dialect = Literal["claude", "mimo"]
Language = Literal["javascript", "ruby"]
Filled = Annotated[str, msgspec.Meta(pattern=r"\S")]


class PhaseSpec(Struct, frozen=True):
    title: str
    detail: str = ""
    model: str | None = None


class PermissionSpec(Struct, frozen=True):
    permission: str
    patterns: list[str] = []
    reason: str = ""


class Meta(Struct, frozen=True):
    name: str
    description: str
    when_to_use: str = ""
    model: str | None = None
    phases: list[PhaseSpec] = []
    permissions: list[PermissionSpec] = []
    args: Json | None = None  # a JSON Schema
    raw: dict[str, Json] = {}


class Script(Struct, frozen=True):
    source: str
    path: str  # "" for inline source
    meta: Meta
    dialect: Dialect

    @property
    def file(self) -> str:
        """What the script's errors start with."""
        return self.path or INLINE

    @property
    def language(self) -> Language:
        return language_of(self.source, self.path)


class _Written(Struct, rename="camel"):
    """`meta` as a script may spell it."""

    name: Filled
    description: Filled
    when_to_use: str | None = None
    model: str | None = None
    phases: list[str | PhaseSpec] | None = None
    permissions: list[PermissionSpec] | None = None
    args: Json = None
    dialect: Dialect | None = None


def language_of(source: str, path: str) -> Language:
    """By the file's name. Text with no file is Ruby if it opens with a `#` comment."""
    is_ruby = path.lower().endswith(".rb") if path else re.match(r"\ufeff?\s*#(?!!)", source)
    return "ruby" if is_ruby else "javascript"


def load_script(path: Path, limits: Limits) -> Script:
    return read_script(read_source(path, limits), str(path), limits)


def read_source(path: Path, limits: Limits) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limits.source_kb * 1024 + 1)
        _check_size(len(data), str(path), limits)
        return data.decode()
    except OSError as error:
        raise Refused(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        lines = _normalised(data[: error.start].decode()).split("\n")
        message = "This is not UTF-8 text. Save the script as UTF-8."
        raise ScriptError(str(path), len(lines), len(lines[-1]) + 1, message) from None


def read_script(source: str, path: str, limits: Limits) -> Script:
    source = _normalised(source)
    _check_size(len(source.encode()), path or INLINE, limits)
    if language_of(source, path) == "ruby":
        name, (description, args) = Path(path).stem or "workflow", read_header(source)
        return Script(source, path, Meta(name, description or name, args=args), "claude")
    syntax = Syntax(source, path or INLINE)
    _check_syntax(syntax)
    declaration = meta_declaration(syntax)
    if not declaration:
        raise syntax.error(0, "A script starts with `export const meta = { name: ..., description: ... }`.")
    node = meta_value(declaration)
    raw = syntax.literal(node)
    written = _checked(syntax, node, raw)
    meta = Meta(
        name=written.name,
        description=written.description,
        when_to_use=written.when_to_use or "",
        model=written.model or None,
        phases=[PhaseSpec(phase) if isinstance(phase, str) else phase for phase in written.phases or ()],
        permissions=written.permissions or [],
        args=written.args if _is_schema(written.args) else None,
        raw=raw,
    )
    by_folder: Dialect = "mimo" if MIMO_FOLDER.search(Path(path).as_posix()) else "claude"
    return Script(source, path, meta, written.dialect or by_folder)


def _normalised(source: str) -> str:
    return well_formed(source).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _check_size(size: int, file: str, limits: Limits) -> None:
    if size > limits.source_kb * 1024:
        raise ScriptError(file, 1, 1, f"The script is over {limits.source_kb} KB (limits.source_kb).")


def _check_syntax(syntax: Syntax) -> None:
    if (nul := syntax.data.find(b"\0")) >= 0:
        raise syntax.error(nul, "A script cannot hold a NUL character. Save it as UTF-8, or write \\0.")
    imports = syntax.nodes("import") if re.search(rb"\bimport\b", syntax.data) else []
    imports += [node for node in syntax.root.named_children if node.child_by_field_name("source")]
    if imports:
        raise syntax.error(imports[0], "A script cannot import anything. Put the code in the script itself.")
    # tree-sitter stumbles on a little valid JavaScript, so QuickJS has the last word.
    if syntax.root.has_error and (report := compile_report((body := Body(syntax)).code.decode())):
        raise body.syntax_error(report)


def _checked(syntax: Syntax, node: Node, raw: Json) -> _Written:
    try:
        return msgspec.convert(raw, _Written)
    except msgspec.ValidationError as error:
        message, _, path = str(error).partition(" - at `$")
    path = path.removesuffix("`")
    for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", path):
        inner = entries(node).get(key) if key else parts(node)[int(index)] if node.type == "array" else None
        node = field(inner, "value") if inner else node
    message = "It cannot be empty" if "matching regex" in message else message
    message = message.replace("Invalid enum value", 'Expected "claude" or "mimo", got')
    raise syntax.error(node, f"meta{path}: {message}.")


def _is_schema(args: Json) -> bool:
    """Scripts for other systems keep notes of any shape under `args`, which must not stop a launch."""
    if not isinstance(args, dict):
        return False
    return isinstance(args.get("type"), str | list) or any(
        isinstance(args.get(keyword), shape)
        for keyword, shape in {"properties": dict, "required": list, "anyOf": list, "oneOf": list}.items()
    )
