"""Reads a script's text and its `meta`, without running any of it."""

import functools
import re
from pathlib import Path
from typing import Literal

from msgspec import Struct

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.titles import readable
from mimoflow_desktop.core.values import well_formed
from mimoflow_desktop.script.errors import ScriptError
from mimoflow_desktop.script.reading.body import Body, compile_report
from mimoflow_desktop.script.reading.meta import Dialect, Meta, read_meta
from mimoflow_desktop.script.reading.ruby_header import read_header
from mimoflow_desktop.script.reading.syntax import Syntax

INLINE = "<inline>"
MIMO_FOLDER = re.compile(r"(^|/)(\.mimocode|\.config/mimocode)/", re.IGNORECASE)
Language = Literal["javascript", "ruby"]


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


def language_of(source: str, path: str) -> Language:
    """By the file's name. Text with no file is Ruby if it opens with a `#` comment."""
    is_ruby = path.lower().endswith(".rb") if path else re.match(r"\ufeff?\s*#(?!!)", source)
    return "ruby" if is_ruby else "javascript"


def load_script(path: Path, limits: Limits) -> Script:
    return _parse_file(_normalised(read_source(path, limits)), str(path))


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
        message = tr("This is not UTF-8 text. Save the script as UTF-8.")
        raise ScriptError(str(path), len(lines), len(lines[-1]) + 1, message) from None


def read_script(source: str, path: str, limits: Limits) -> Script:
    source = _normalised(source)
    _check_size(len(source.encode()), path or INLINE, limits)
    return _parse(source, path)


def _parse(source: str, path: str) -> Script:
    if language_of(source, path) == "ruby":
        name = Path(path).stem or "workflow"
        description, args = read_header(source)
        return Script(source, path, Meta(name, description or name, readable(name), args=args), "claude")
    syntax = Syntax(source, path or INLINE)
    _check_syntax(syntax)
    meta = read_meta(syntax)
    by_folder: Dialect = "mimo" if MIMO_FOLDER.search(Path(path).as_posix()) else "claude"
    return Script(source, path, meta, meta.dialect or by_folder)


# Start, the palette and the editor each list every workflow, and the files seldom change.
_parse_file = functools.lru_cache(maxsize=128)(_parse)


def _normalised(source: str) -> str:
    return well_formed(source).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _check_size(size: int, file: str, limits: Limits) -> None:
    if size > limits.source_kb * 1024:
        message = tr("The script is over {size} KB (limits.source_kb).", size=limits.source_kb)
        raise ScriptError(file, 1, 1, message)


def _check_syntax(syntax: Syntax) -> None:
    if (nul := syntax.data.find(b"\0")) >= 0:
        problem = tr("A script cannot hold a NUL character. Save it as UTF-8, or write {escape}.")
        raise syntax.error(nul, problem.format(escape="\\0"))  # lupdate would end the text at this escape
    imports = syntax.nodes("import") if re.search(rb"\bimport\b", syntax.data) else []
    imports += [node for node in syntax.root.named_children if node.child_by_field_name("source")]
    if imports:
        message = tr("A script cannot import anything. Put the code in the script itself.")
        raise syntax.error(imports[0], message)
    if syntax.root.has_error:  # tree-sitter stumbles on a little valid JavaScript, so QuickJS decides
        body = Body(syntax)
        if report := compile_report(body.code.decode()):
            raise body.syntax_error(report)
