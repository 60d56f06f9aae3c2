"""A script's calls for people's files: `listFiles()`, `readDocument()`, `readTable()` and `writeTable()`.

Those that read may leave the workspace with the `external` permission, since a document lies wherever
its owner keeps it. `writeTable()` is confined like `writeFile()`, but may add a file beside such a source.
"""

import asyncio
import hashlib
import itertools
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from mimoflow_desktop import documents
from mimoflow_desktop.agents.permissions.paths import is_secret, is_within
from mimoflow_desktop.agents.permissions.rules import rules_for
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import CallFinished
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home, resolved, write_atomically
from mimoflow_desktop.core.questions import Denied, PermissionRequest
from mimoflow_desktop.core.threads import to_the_end
from mimoflow_desktop.core.values import Json, well_formed
from mimoflow_desktop.documents import Document, Page, SeveralSheets, Table
from mimoflow_desktop.runtime.context.call import CallContext
from mimoflow_desktop.runtime.context.permissions import ScriptToolContext
from mimoflow_desktop.runtime.primitives.files import ScriptFiles, file_turn, shown_path, with_path, writable
from mimoflow_desktop.runtime.primitives.options import Options, read_options
from mimoflow_desktop.runtime.primitives.questions import choose

WRITERS = {".csv": documents.write_csv, ".xlsx": documents.write_xlsx}
# Hidden files, Office's locks on open files, and what Windows leaves in a folder.
CLUTTER = re.compile(r"\..*|~\$.*|thumbs\.db|desktop\.ini", re.IGNORECASE | re.DOTALL)
MOST_FILES = 100_000


class TableOptions(Options, frozen=True):
    sheet: str = ""
    header_row: Annotated[int, Meta(ge=0)] = 0


class WriteOptions(Options, frozen=True):
    beside: str = ""


async def list_files(call: CallContext) -> CallFinished:
    async with file_turn(call) as files:
        start, pattern = await asyncio.to_thread(_start_and_pattern, files.folder, call.args["source"])
        if not _is_inside(files, start):
            await ScriptToolContext(call).require(PermissionRequest("external", str(start)))
        found = await asyncio.to_thread(_files_under, start, pattern)
    names = (shown_path(files.folder, path) or path.as_posix() for path in found)
    return call.result([well_formed(name) for name in names])


async def read_document(call: CallContext) -> CallFinished:
    name = call.args["path"]
    async with file_turn(call) as files:  # held while parsing, so that one file is in memory at a time
        content = await _content(call, files)
        with call.waiting():
            if documents.is_document(content):
                document = await documents.read_document(content, name)
            elif (text := await asyncio.to_thread(documents.decode_text, content)) is not None:
                document = Document([Page("", text)])
            else:
                raise Refused(
                    tr("{name} is binary, and not a PDF, Word, PowerPoint or Excel file.", name=name)
                )
    scans = [number for number, page in enumerate(document.pages, 1) if page.scanned]
    return await _sized_result(call, {"text": document.text, "scannedPages": scans})


async def read_table(call: CallContext) -> CallFinished:
    name, options = call.args["path"], read_options(call.options, TableOptions)
    async with file_turn(call) as files:
        content = await _content(call, files)
    try:
        table = await documents.read_table(content, name, sheet=options.sheet, header_row=options.header_row)
    except SeveralSheets as several:
        if not call.run.started.attended or call.run.started.dry:
            raise
        sheet = await choose(call, tr("The workbook has several sheets. Which one is meant?"), several.sheets)
        table = await documents.read_table(content, name, sheet=sheet, header_row=options.header_row)
    return await _sized_result(call, msgspec.structs.asdict(table))


async def write_table(call: CallContext) -> CallFinished:
    """Writes a table as a file. A dry run keeps it in memory, as CSV."""
    name, source = call.args["path"], read_options(call.options, WriteOptions).beside
    if not (write := WRITERS.get(Path(name).suffix.lower())):
        raise Refused(tr("{name} must end in .xlsx or .csv.", name=name))
    async with file_turn(call) as files:
        path = await with_path(call, files, writable)
        # Beside a source the path says nothing of which table it is, so the run and its name for it do.
        own: list[Json] = [call.run.id, str(path)]
        outside = await _place_beside(call, files, source, path.suffix, own) if source else None
        path = outside or path
        table = await asyncio.to_thread(_given_table, call.args.get("table"))
        content = await asyncio.to_thread(write, table)
        if call.run.started.dry:
            files.memory[path] = await asyncio.to_thread(documents.delimited, table, ",")
        else:
            await ScriptToolContext(call).before_change()
            job: list[Json] = [call.run.started.name, call.run.started.args]
            if is_within(path, files.worktrees):  # where Review shows what it replaced
                await to_the_end(write_atomically, path, content)
            elif outside:
                outside = await to_the_end(_write_sparing, outside, content, own)
            elif (saved := await to_the_end(_write_sparing, path, content, job)) != path:
                text = tr("{name} holds other work, so the table is saved as {saved}.")
                call.run.note_once(text.format(name=name, saved=saved.name))
                name = (path if Path(name).name != path.name else Path(name)).with_name(saved.name).as_posix()
    if outside:
        return CallFinished(call.id, body=well_formed(outside.as_posix()), wrote=well_formed(str(outside)))
    return CallFinished(call.id, body=name, wrote=shown_path(call.run.workspace, call.scope.folder / name))


def _write_sparing(wanted: Path, content: bytes, owner: list[Json]) -> Path:
    """Replaces only a table that is still as its owner left it, or else numbers the name. Blocks."""
    path = _free_place(wanted, owner)
    write_atomically(_receipt(path, content, owner), b"")
    write_atomically(path, content)
    return path


def _free_place(wanted: Path, owner: list[Json]) -> Path:
    def is_free(path: Path) -> bool:
        with suppress(PermissionError):  # someone else's, or held by another program
            if path.is_file() and not path.is_symlink():
                return _receipt(path, path.read_bytes(), owner).exists()
        return not os.path.lexists(path)

    numbered = (wanted.with_stem(f"{wanted.stem}-{n}") for n in itertools.count(2))
    return next(filter(is_free, itertools.chain([wanted], numbered)))


def _receipt(path: Path, content: bytes, owner: list[Json]) -> Path:
    about = ascii([*owner, str(path)]).encode()
    return home() / "caches" / "written" / hashlib.sha256(about + content).hexdigest()


async def _place_beside(
    call: CallContext, files: ScriptFiles, source: str, ending: str, owner: list[Json]
) -> Path | None:
    """A name next to a source outside the workspace, or None if no file may be made there.

    Leave to read the source is enough, since the script does not choose the name and replaces only its own.
    """
    start, _ = await asyncio.to_thread(_start_and_pattern, files.folder, source)
    if _is_inside(files, start):
        return None
    await ScriptToolContext(call).require(PermissionRequest("external", str(start)))

    def place() -> Path | None:
        stem = start.name if start.is_dir() else start.stem
        path = _free_place(start.parent / f"{stem}-table{ending}", owner)
        with suppress(Denied):
            return writable(path) if os.access(start.parent, os.W_OK) and not is_secret(path) else None
        return None

    return await asyncio.to_thread(place)


def source_rules(workspace: Path, sources: list[str]) -> list[str]:
    """The rules that let a run read these files, folders or patterns. It blocks."""
    starts = (_start_and_pattern(workspace, source)[0] for source in sources)
    outside = (start for start in starts if not is_within(start, [workspace.resolve()]))
    return [rule for start in outside for rule in rules_for(PermissionRequest("external", str(start)))]


def _is_inside(files: ScriptFiles, path: Path) -> bool:
    return is_within(path, (files.folder, *files.worktrees))


def _start_and_pattern(folder: Path, source: str) -> tuple[Path, str]:
    """Splits a source at its first part with a wildcard. A name that exists is taken literally."""
    if source.startswith("~/"):
        source = str(Path.home() / source[2:])
    parts = Path(source).parts
    wild = next((at for at, part in enumerate(parts) if re.search(r"[*?[{]", part)), None)
    if wild is None or resolved(folder, source).exists():
        return resolved(folder, source), "**"
    return resolved(folder, str(Path(*parts[:wild]))), "/".join(parts[wild:])


def _files_under(start: Path, pattern: str) -> list[Path]:
    """The visible files that match, in the order in which people count: `2.pdf` before `10.pdf`."""
    from wcmatch import glob

    if start.is_file():
        return [start]
    found: list[Path] = []
    for name in glob.iglob(pattern, root_dir=start, flags=glob.GLOBSTAR | glob.BRACE | glob.IGNORECASE):
        path = start / name
        is_wanted = not CLUTTER.fullmatch(path.name) and not is_secret(path)
        if is_wanted and path.is_file() and is_within(path.resolve(), [start]):
            found.append(path)
        if len(found) > MOST_FILES:
            raise Refused(tr("{name} holds over {n} files.", name=start, n=f"{MOST_FILES:,}"))
    return sorted(found, key=lambda path: (re.sub(r"\d+", _padded, path.as_posix().casefold()), path))


def _padded(number: re.Match[str]) -> str:
    return number[0].zfill(20)


async def _content(call: CallContext, files: ScriptFiles) -> bytes:
    """The bytes of the file at the call's `path`."""
    name = call.args["path"]

    def read(path: Path) -> bytes:
        if path in files.memory:
            return files.memory[path].encode()
        if not path.is_file():
            raise Refused(tr("There is no file {name}.", name=name))
        if path.stat().st_size > documents.MOST_FILE_MB << 20:
            text = tr("{name} is over {n} MB, the most that can be read.")
            raise Refused(text.format(name=name, n=documents.MOST_FILE_MB))
        return path.read_bytes()

    path = await asyncio.to_thread(resolved, files.folder, name)
    if _is_inside(files, path):
        return await with_path(call, files, read)
    await ScriptToolContext(call).require(PermissionRequest("external", str(path)))
    return await asyncio.to_thread(read, path)


async def _sized_result(call: CallContext, value: Json) -> CallFinished:
    """Refuses a value that is too large here, where the script can catch it and go on to its next file."""
    most = call.run.limits.value_mb
    if len(await asyncio.to_thread(msgspec.json.encode, value)) > most << 20:
        text = tr("{name} holds over {size} MB of text (limits.value_mb).")
        raise Refused(text.format(name=call.args["path"], size=most))
    return call.result(value)


def _given_table(value: Json) -> Table:
    try:
        table = msgspec.convert(value, Table)
    except msgspec.ValidationError as error:
        raise Refused(f"writeTable() takes {{columns, rows}}, where each row is an array: {error}") from None
    for number, row in enumerate(table.rows, 1):
        if len(row) != len(table.columns):
            raise Refused(f"Row {number} has {len(row)} cells, but there are {len(table.columns)} columns")
    return table
