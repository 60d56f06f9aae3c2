"""Files that are kept with a run, so that a resume finds them as they were. All of it blocks."""

import shutil
from pathlib import Path

from mimoflow_desktop.agents.permissions.paths import is_secret
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.script.arguments import properties_of_format

MOST_FILES = 20
MOST_MB = 50  # for each


def attachments_folder(run_id: str) -> Path:
    """The folder that a run's script and agents, and those of its follow-ups, may read unasked."""
    return home() / "attachments" / run_id


def check_attachments(paths: list[Path]) -> None:
    """Raises Refused unless all of these can be attached to one run."""
    if len(paths) > MOST_FILES:
        raise Refused(tr("A run takes at most {most} attachments.", most=MOST_FILES))
    for path in paths:
        if not path.is_file():
            raise Refused(tr("{path} cannot be attached, because it is not a file.", path=path))
        if is_secret(path) or is_secret(path.resolve()):
            raise Refused(tr("{path} cannot be attached, because it may hold secrets.", path=path))
        if path.stat().st_size > MOST_MB << 20:
            text = tr("{path} cannot be attached, because it is over {most} MB.")
            raise Refused(text.format(path=path, most=MOST_MB))


def keep_attachments(run_id: str, schema: Json, args: Json, workspace: Path) -> Json:
    """Copies the files that arguments of `format: "attachment"` name. Gives `args` with the copies' paths."""
    given = args if isinstance(args, dict) else {}
    names = [name for name in properties_of_format(schema, "attachment") if given.get(name)]
    if not names:
        return args
    for name in names:  # or a script could help itself to any of the user's files
        if schema["properties"][name].get("default") or name in (schema.get("default") or {}):
            raise Refused(tr("The argument {name} is an attachment, so it cannot have a default.", name=name))
    listed = {name: given[name] if isinstance(given[name], list) else [given[name]] for name in names}
    sources = {each: workspace / Path(each).expanduser() for name in names for each in map(str, listed[name])}
    check_attachments(list(sources.values()))
    copies = {}
    try:
        for number, (written, source) in enumerate(sources.items(), 1):
            folder = attachments_folder(run_id) / str(number)  # two may have one name
            folder.mkdir(parents=True)
            copies[written] = str(shutil.copyfile(source, folder / source.name))
    except OSError:
        delete_attachments(run_id)
        raise
    kept = {name: [copies[str(each)] for each in listed[name]] for name in names}
    return given | {
        name: paths if isinstance(given[name], list) else paths[0] for name, paths in kept.items()
    }


def delete_attachments(run_id: str) -> None:
    shutil.rmtree(attachments_folder(run_id), ignore_errors=True)
