"""Checks what runs depend on, and says how to mend it. It needs neither sound settings nor a store."""

import asyncio
import re
import tempfile
from contextlib import closing
from typing import Literal

from msgspec import Struct

from mimoflow_desktop.agents.models.catalog import Models
from mimoflow_desktop.agents.models.provider_rows import Provider
from mimoflow_desktop.agents.models.providers import providers, split_name
from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.agents.permissions.rules import Rules
from mimoflow_desktop.agents.permissions.sandbox import probe
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home
from mimoflow_desktop.core.settings import Settings, load_settings, settings_path
from mimoflow_desktop.core.threads import cancellable
from mimoflow_desktop.store.database import Database
from mimoflow_desktop.worktrees.git import Git

OLDEST_GIT = (2, 39)


class Check(Struct, frozen=True):
    name: str
    state: Literal["ok", "warning", "failed"]
    found: str
    cure: str = ""  # where `found` does not already say it


async def run_checks() -> list[Check]:
    """Runs every check. Each provider in use is asked for its list of models, and sent nothing else."""
    first, settings = await asyncio.to_thread(_settings)
    local = await asyncio.gather(cancellable(_git), asyncio.to_thread(_sandbox), asyncio.to_thread(_store))
    if not settings:
        unchecked = Check(tr("Models"), "warning", tr("Not checked."), tr("Mend the settings first."))
        return [first, *local, unchecked]
    return [first, *local, *await _models(settings), *await _providers(settings)]


def _settings() -> tuple[Check, Settings | None]:
    name, path = tr("Settings"), settings_path()
    try:
        settings = load_settings()
    except Refused as error:
        cure = tr("Correct the file, or move it aside to start afresh.")
        return Check(name, "failed", str(error), cure), None
    for folder, project in settings.projects.items():
        try:
            Rules(project.allow)
        except Refused as error:
            cure = tr("Correct `allow` for {folder} in {file}.", folder=folder, file=path)
            return Check(name, "failed", str(error), cure), settings
    if path.exists():
        found = tr("{file} has no mistakes.")
    else:
        found = tr("There is no {file} yet, so the defaults apply.")
    return Check(name, "ok", found.format(file=path)), settings


def _git() -> Check:
    cure = tr("Worktrees need git {version} or later. Install it, or add it to PATH.")
    cure = cure.format(version=".".join(map(str, OLDEST_GIT)))
    try:
        said = Git(tempfile.gettempdir()).line("version")
    except (OSError, Refused):
        said = ""
    if not (version := re.search(r"(\d+)\.(\d+)", said)):
        return Check("Git", "failed", tr("git cannot be started."), cure)
    if (int(version[1]), int(version[2])) < OLDEST_GIT:
        return Check("Git", "failed", tr("{version} is too old.", version=said), cure)
    return Check("Git", "ok", said)


def _sandbox() -> Check:
    means, _ = sandbox.detect()
    if means != "none" and (faults := probe.faults()):
        found = tr("{means} does not work as it should. {faults}", means=means, faults=" ".join(faults))
        cure = tr("Please report this. A rule such as 'external:pytest *' runs a command without it.")
        return Check(tr("Sandbox"), "failed", found, cure)
    if sandbox.confines_fully():
        return Check(tr("Sandbox"), "ok", sandbox.report())
    return Check(tr("Sandbox"), "warning", sandbox.report(), sandbox.advice())


def _store() -> Check:
    name = tr("Store")
    cure = tr(
        "Check the folder's permissions and free space. If the file is damaged, close MiMoFlow and move it "
        "aside: a new store starts without the old runs."
    )
    try:
        with closing(Database(home())) as database, database.reading() as connection:
            verdict = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one()
    except Refused as error:
        return Check(name, "failed", str(error), cure)
    if verdict != "ok":
        found = tr("{file} is damaged: {error}", file=database.path, error=verdict)
        return Check(name, "failed", found, cure)
    return Check(name, "ok", tr("{file} is sound.", file=database.path))


async def _models(settings: Settings) -> list[Check]:
    named = {tr("Default model"): settings.models.default}
    named |= {tr("Group {group}", group=group): name for group, name in settings.models.groups.items()}
    models = Models(lambda: settings)
    try:
        return [await _model(title, name, models) for title, name in named.items()]
    finally:
        await models.close()


async def _model(title: str, name: str | None, models: Models) -> Check:
    if not name:
        cure = tr("Set one up in the window, or set `default` under [models] in the settings.")
        return Check(title, "warning", tr("None is chosen."), cure)
    try:
        model = await models.open(name)
    except Refused as error:
        return Check(title, "failed", str(error))
    return Check(title, "ok", tr("{model} is set up.", model=model.name))


async def _providers(settings: Settings) -> list[Check]:
    models = settings.models
    wanted = [split_name(name) for name in (models.default, *models.groups.values()) if name]
    used = {provider for provider, _ in wanted} | {name.strip().lower() for name in models.providers}
    discovery = Models(lambda: settings).discovery
    used |= {row.id for row in await discovery.connected() if row.needs_key}

    async def check(provider: Provider) -> Check:
        try:
            answer = await discovery.models_of(provider.id)
        except Refused as error:
            return Check(provider.title, "failed", str(error))
        if not answer.confirmed:
            found = tr("It gives no list of models, so its key is untried. Test a model under Models.")
            return Check(provider.title, "warning", found)
        listed = [model.short_name for model in answer.models]
        if absent := [model for owner, model in wanted if owner == provider.id and model not in listed]:
            found = tr("It answers, but does not list {model}.", model=absent[0])
            cure = tr("Unless that is an alias, choose one of the models that Test lists in Settings.")
            return Check(provider.title, "warning", found, cure)
        return Check(provider.title, "ok", tr("It answers. Models listed: {n}.", n=len(listed)))

    rows = (row for row in providers(models).values() if row.id in used and row.id != "local")
    return await asyncio.gather(*map(check, rows))
