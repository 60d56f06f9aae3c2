"""Files that are kept with a run, so that a resume finds them as they were. All of it blocks."""

import os
import shutil
from pathlib import Path

from mimoflow_desktop.agents.permissions.paths import is_secret, is_within
from mimoflow_desktop.agents.permissions.rules import rules_for
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home, resolved, resource
from mimoflow_desktop.core.questions import PermissionRequest
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.script.arguments import prepare_args, properties_of_format
from mimoflow_desktop.script.source import Script

MOST_FILES = 20
MOST_MB = 50  # for each
SAMPLE = resource("authoring", "sample-attachment.txt")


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


def attachment_rules(script: Script, args: Json, workspace: Path) -> list[str]:
    """The rules that someone other than the user needs, to attach the files that these arguments name."""
    if not properties_of_format(script.meta.args, "attachment"):
        return []
    sources = _sources(_listed(script.meta.args, prepare_args(script, args)), workspace)
    real = (resolved(workspace, str(path)) for path in sources.values())
    outside = (path for path in real if not is_within(path, [workspace.resolve()]))
    return [rule for path in outside for rule in rules_for(PermissionRequest("external", str(path)))]


def with_sample_attachments(schema: Json, args: Json) -> Json:
    """Placeholder arguments with a sample for each attachment, since a schema could name any file."""
    if not (names := properties_of_format(schema, "attachment")):
        return args
    given = args if isinstance(args, dict) else {}
    return given | {
        name: [str(SAMPLE)] if isinstance(given[name], list) else str(SAMPLE)
        for name in names
        if name in given
    }


def keep_attachments(run_id: str, schema: Json, args: Json, workspace: Path) -> Json:
    """Copies the files that arguments of `format: "attachment"` name. Gives `args` with the copies' paths."""
    if not (listed := _listed(schema, args)):
        return args
    default = schema.get("default") or {}  # a bare text stands for an argument too
    for name in listed:  # or a script could help itself to any of the user's files
        if schema["properties"][name].get("default") or not isinstance(default, dict) or name in default:
            raise Refused(tr("The argument {name} is an attachment, so it cannot have a default.", name=name))
    sources = _sources(listed, workspace)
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
    kept = {name: [copies[each] for each in written] for name, written in listed.items()}
    return args | {name: paths if isinstance(args[name], list) else paths[0] for name, paths in kept.items()}


def delete_attachments(run_id: str) -> None:
    shutil.rmtree(attachments_folder(run_id), ignore_errors=True)


def _listed(schema: Json, args: Json) -> dict[str, list[str]]:
    """The paths in each attachment argument that is given, as they were written."""
    given = args if isinstance(args, dict) else {}
    values = {name: given[name] for name in properties_of_format(schema, "attachment") if given.get(name)}
    return {name: list(map(str, each if isinstance(each, list) else [each])) for name, each in values.items()}


def _sources(listed: dict[str, list[str]], workspace: Path) -> dict[str, Path]:
    expand = os.path.expanduser  # Path's raises for a name such as `~notes.txt`
    return {each: workspace / expand(each) for written in listed.values() for each in written}
