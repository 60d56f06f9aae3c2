"""Keeps a schedule's permissions to the scripts that it was saved with. All of it blocks.

Any run, and any caller of a server, can write a project's files. A script among them that has changed since
must not gain what the schedule is allowed.
"""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from mimoflow_desktop.agents.permissions.rules import Rules
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home, is_built_in, resolved
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.values import Json, as_text
from mimoflow_desktop.script.lookup import list_workflows
from mimoflow_desktop.script.source import Script, load_script

QUOTED_FILE = re.compile(r"""["'`]([^"'`\n]{1,500}\.(?:m?js|rb))(?=["'`])""", re.IGNORECASE)


def approvals_for(script: Script, args: Json, workspace: Path, limits: Limits) -> list[str]:
    """The digests of a script and of all that it can be seen to reach, by a workflow's name or by a path."""
    listed = [each.script for each in list_workflows(workspace, limits) if each.script]
    own = [script, *(each for each in listed if not is_built_in(each.path))]
    return sorted({_digest(each) for each in with_named_scripts(own, args, workspace, limits)})


def with_named_scripts(scripts: list[Script], args: Json, workspace: Path, limits: Limits) -> list[Script]:
    """These scripts, and those whose paths stand in them or in the arguments, however deep."""
    found, seen = list(scripts), set[str]()
    texts = [as_text([args or None]), *(script.source for script in scripts)]
    while texts:
        for written in set(QUOTED_FILE.findall(texts.pop())) - seen:
            seen.add(written)
            with suppress(Refused):  # it is no workflow
                path = resolved(workspace, os.path.expanduser(written))  # noqa: PTH111  (Path's may raise)
                if path.is_file():
                    found.append(load_script(path, limits))
                    texts.append(found[-1].source)
    return found


def require_approved(script: Script, options: RunOptions) -> None:
    """Raises Refused if the script's file is not as it was approved, and would gain anything by running."""
    if not (options.approved and script.path) or is_built_in(script.path):
        return
    harmless = Rules(["all" if Path(script.path).is_relative_to(home() / "workflows") else "edit"])
    if _digest(script) not in options.approved and not all(map(harmless.covers, options.allow)):
        text = tr("{path} has changed since it was given its permissions. Read it and schedule it anew.")
        raise Refused(text.format(path=script.path))


def _digest(script: Script) -> str:
    content = os.fsencode(os.path.realpath(script.path)) + b"\0" + script.source.encode()
    return hashlib.blake2b(content, digest_size=16).hexdigest()
