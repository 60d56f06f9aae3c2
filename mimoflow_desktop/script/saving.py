"""Saves a script where the lookup finds it by name."""

import asyncio
import json
import os
import re
from pathlib import Path
from typing import Literal

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home, write_atomically
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.titles import readable
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.script.execution.process import check_compiles
from mimoflow_desktop.script.lookup import NAME, SUFFIXES
from mimoflow_desktop.script.reading.meta import meta_declaration, meta_value
from mimoflow_desktop.script.reading.syntax import Syntax, entries, field
from mimoflow_desktop.script.source import Script, language_of, read_script

SaveScope = Literal["project", "user"]
LONGEST_NAME = 60  # four bytes each still fit a file name
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


class NameTaken(Refused):
    """A workflow has that name already. Front ends then ask whether to `overwrite` it."""


async def save_workflow(
    source: str, name: str, scope: SaveScope, workspace: Path, limits: Limits, overwrite: bool = False
) -> Path:
    """Refuses a script that could not start, or a name that could not be found again."""
    _check_name(name)
    script = await asyncio.to_thread(read_script, source, "", limits)
    await check_compiles(script, limits)
    return await asyncio.to_thread(_write, script, name, scope, workspace, overwrite)


def _write(script: Script, name: str, scope: SaveScope, workspace: Path, overwrite: bool) -> Path:
    folder = (workspace / ".mimoflow" if scope == "project" else home()) / "workflows"
    file_name = f"{name}.rb" if script.language == "ruby" else f"{name}.js"
    spellings = {name.casefold() + suffix for suffix in SUFFIXES}
    try:
        earlier = sorted(path for path in folder.glob("*") if path.name.casefold() in spellings)
        path = earlier[0] if earlier else folder / file_name
        if language_of(script.source, str(path)) != script.language:
            message = tr("{path} has that name, and is in another language. Choose another name.", path=path)
            raise Refused(message)
        if scope == "project" and not Path(os.path.realpath(path)).is_relative_to(workspace.resolve()):
            raise Refused(tr("{path} leads outside the workspace through a link.", path=path))
        if earlier and not overwrite:
            raise NameTaken(tr("{path} already exists.", path=path))
        write_atomically(path, _renamed(script, name))
    except OSError as error:
        message = tr("The workflow cannot be saved in {folder}: {error}.")
        raise Refused(message.format(folder=folder, error=error.strerror)) from None
    return path


def _renamed(script: Script, name: str) -> bytes:
    """The text with `name` in its `meta`. Under its old name, a copy would hide the original."""
    data = script.source.encode()
    if script.language == "ruby" or script.meta.name.casefold() == name.casefold():
        return data
    declaration = meta_declaration(Syntax(script.source, script.file))
    assert declaration
    values = {"name": name, "title": readable(name)}
    pairs = sorted(entries(meta_value(declaration)).items(), key=lambda entry: -entry[1].start_byte)
    for key, pair in pairs:
        if key in values:
            old, new = field(pair, "value"), json.dumps(values[key], ensure_ascii=False)
            data = data[: old.start_byte] + new.encode() + data[old.end_byte :]
    return data


def _check_name(name: str) -> None:
    if not NAME.fullmatch(name) or name.startswith(".") or len(name) > LONGEST_NAME:
        message = tr(
            "{name} cannot be a workflow's name. Use up to {n} letters, "
            "digits, dots, dashes and underscores, with no dot first."
        )
        raise Refused(message.format(name=repr(one_line(name, 80)), n=LONGEST_NAME))
    if WINDOWS_DEVICE.fullmatch(name):
        message = tr("{name} cannot be a workflow's name, because Windows keeps it for a device.")
        raise Refused(message.format(name=repr(name)))
