"""A Jupyter notebook as text: its cells under headings, which a model reads and edits like any file.

[cell 1: code]
print(6 * 7)
[output]
42
"""

import json
import re
import secrets
from pathlib import Path

import msgspec
from msgspec import Struct

from mimoflow_desktop.agents.tools.context import ToolFailed
from mimoflow_desktop.core.values import Json, clip, well_formed, without_colours

HEADING = re.compile(r"^\[(?:cell(?: (\d{1,9}))?: (code|markdown|raw)|output)\]\n", re.M)
OUTPUT_CHARACTERS = 2000
NOT_RUN: dict[str, Json] = {"execution_count": None, "outputs": []}
HOW_TO_EDIT = (
    "[A notebook. Edit it as the text above. A line such as [cell: code] or [cell: markdown] begins a new "
    "cell. Outputs cannot be edited.]"
)


class _Output(Struct):
    text: str | list[str] = ""
    data: dict[str, Json] = {}
    traceback: list[str] = []


class _Cell(Struct):
    cell_type: str
    source: str | list[str]
    outputs: list[_Output] = []


class _Notebook(Struct):
    cells: list[_Cell]


def cells_as_text(path: Path, content: bytes | None) -> bytes | None:
    """A notebook's cells as text, or None unless the file is a notebook that this form can hold."""
    if not content or path.suffix.lower() != ".ipynb":
        return None
    try:
        cells = msgspec.convert(json.loads(content), _Notebook).cells
    except (ValueError, RecursionError, msgspec.ValidationError):
        return None
    parts = []
    for number, cell in enumerate(cells, 1):
        source, output = "".join(cell.source) + "\n", "\n".join(map(_output_text, cell.outputs))
        if HEADING.search(source) or cell.cell_type not in ("code", "markdown", "raw"):
            return None
        parts.append(f"[cell {number}: {cell.cell_type}]\n{source}")
        if output:
            parts.append("[output]\n" + HEADING.sub(r" \g<0>", f"{clip(output, OUTPUT_CHARACTERS)}\n"))
    return well_formed("".join(parts)).encode() or None


def _output_text(output: _Output) -> str:
    plain = output.data.get("text/plain", "")
    texts = [output.text, plain if isinstance(plain, str) else list(map(str, plain or ())), *output.traceback]
    left_out = [f"[{kind} is left out]" for kind in output.data if kind != "text/plain"]
    return without_colours("\n".join(filter(None, [*("".join(text).rstrip() for text in texts), *left_out])))


def with_cells(content: bytes, shown: bytes, text: bytes) -> bytes:
    """The notebook once `shown` is edited into `text`. A cell that keeps its number keeps all else it has.

    But output belongs to the code that made it, and goes when that is edited.
    """
    outputs = {body.strip() for body in HEADING.split(shown.decode())[3::3]}
    notebook, written = json.loads(content), text.decode().removesuffix("\n") + "\n"
    unused, cells = dict(enumerate(notebook["cells"], 1)), []
    opening, *parts = HEADING.split(written)
    if opening.strip():
        raise ToolFailed("A notebook's text must start with a heading such as [cell: code].")
    for number, kind, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if kind is None:
            if body.strip() not in outputs:
                raise ToolFailed("A cell's output cannot be edited. Put new text before [output].")
            continue
        cell = unused.pop(int(number or 0), None)
        if not cell or cell["cell_type"] != kind:
            cell = _new_cell(kind, with_id=notebook.get("nbformat_minor", 0) >= 5)
        if "".join(cell["source"]) != (source := body.removesuffix("\n")):
            cell["source"] = re.findall(r".*\n|.+", source)
            cell |= NOT_RUN if kind == "code" else {}
        cells.append(cell)
    indent = re.match(rb"\s*\{\r?\n([ \t]*)", content)
    is_escaped = content.isascii() and bool(re.search(rb"\\u(?!00[01])", content))
    saved = json.dumps(
        notebook | {"cells": cells}, indent=indent and indent[1].decode(), ensure_ascii=is_escaped
    )
    saved += "\n" if content.endswith(b"\n") else ""
    return well_formed(saved.replace("\n", "\r\n") if b"\r\n" in content else saved).encode()


def _new_cell(kind: str, with_id: bool) -> dict[str, Json]:
    cell: dict[str, Json] = {"cell_type": kind, "metadata": {}, "source": []}
    cell |= NOT_RUN if kind == "code" else {}
    cell |= {"id": secrets.token_hex(4)} if with_id else {}
    return dict(sorted(cell.items()))
