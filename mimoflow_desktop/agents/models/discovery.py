"""Finds the models within reach: of connected providers, of nearby servers, or at a pasted address."""

import asyncio
import math
import os
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count

import msgspec
from msgspec.structs import replace

from mimoflow_desktop.agents.models import pasted
from mimoflow_desktop.agents.models.credentials import (
    Credentials,
    KeyCommand,
    check_destination,
    variable_in_use,
)
from mimoflow_desktop.agents.models.listing import ASK_S, Listed, NoListThere, ask_for_models, described
from mimoflow_desktop.agents.models.outside_agents import installed
from mimoflow_desktop.agents.models.provider_rows import LM_STUDIO, Provider
from mimoflow_desktop.agents.models.providers import address_of, address_variable, providers, split_name
from mimoflow_desktop.core import keys
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.model_info import KeyNeeded, ModelInfo, ModelList, ProviderInfo
from mimoflow_desktop.core.settings import Settings
from mimoflow_desktop.core.settings.models import ModelSettings, ProviderSettings
from mimoflow_desktop.core.values import Json

PROBE_S, MENU_S = 2.0, 5.0
FRESH_S = 60.0  # how long a provider's list is used before a menu asks again
# What a server calls the owner of its models shows which program it is.
_DIALECT_OF_OWNER = {"library": "ollama", "organization_owner": "lmstudio"}


class Discovery:
    """Lists providers and their models. It saves no setting and sends no prompt. Raises Refused."""

    is_address = staticmethod(pasted.is_address)
    owner_of_key = staticmethod(pasted.owner_of_key)

    def __init__(self, settings: Callable[[], Settings], credentials: Credentials) -> None:
        self._settings, self._credentials = settings, credentials
        self._lists: dict[Provider, Listed] = {}
        self._asked_at: dict[Provider, float] = {}

    @property
    def _rows(self) -> dict[str, Provider]:
        return providers(self._settings().models)

    async def providers(self) -> list[ProviderInfo]:
        """Every provider but the local model. Nothing is sent."""

        def describe(row: Provider) -> ProviderInfo:
            try:
                address = address_of(row)
            except Refused as error:
                address = str(error)
            name = variable_in_use(row)
            source = keys.key_source(row.id, name)
            commanded = not source and row.key_command
            return ProviderInfo(
                row.id, row.title, address, name, "command" if commanded else source, row.needs_key
            )

        return await asyncio.to_thread(
            list, (describe(row) for row in self._rows.values() if row.id != "local")
        )

    def check_address(self, name: str, address: str) -> None:
        """Raises Refused unless the provider `name` can have this address. A built-in one may have none."""
        if address or name not in providers(ModelSettings()):
            address_of(Provider(name, name, address))

    async def connected(self) -> list[Provider]:
        """The providers that have a key, or need none from us and are in use. Nothing is sent or run."""
        models = self._settings().models
        in_use = [*models.providers, models.default or "", *models.groups.values()]
        named = {split_name(name)[0] for name in in_use}

        async def is_connected(row: Provider) -> bool:
            if not _address(row):
                return False
            is_chosen = row.id in named or bool(os.environ.get(address_variable(row)))
            try:
                return bool(await self._credentials.key(replace(row, key_command=()))) or is_chosen
            except Refused:
                return is_chosen and bool(row.key_command)

        return [row for row in self._rows.values() if await is_connected(row)]

    async def ready(self) -> list[ModelList]:
        """The suggested model of each provider that has a key, and the outside agents. Nothing is sent."""
        rows = [row for row in await self.connected() if row.needs_key and row.models]
        found = [await self._model_list(row, {row.models[0]: {}}, confirmed=False) for row in rows]
        agents = list(map(ModelInfo, await asyncio.to_thread(installed, self._settings())))
        return [*found, ModelList("acp", tr("Outside agent, on its own login"), agents, confirmed=False)]

    async def nearby(self) -> list[ModelList]:
        """The models of Ollama, LM Studio and any other server that needs no key, where they answer."""

        async def ask(row: Provider) -> ModelList | None:
            with suppress(Refused):
                found = await self._ask(row, await self._credentials.key(row), PROBE_S)
                entry = {"title": row.title, "address": address_of(row), "like": row.id, "needs_key": False}
                return replace(found, entry=entry) if row is LM_STUDIO else found
            return None

        rows = {LM_STUDIO.id: LM_STUDIO} | self._rows
        answers = await asyncio.gather(*(ask(row) for row in rows.values() if not row.needs_key))
        return [found for found in answers if found and found.confirmed]

    async def models_of(self, provider: str, key: str = "") -> ModelList:
        """Asks with `key`, or else with the key in force."""
        row = self._rows[provider]
        if key:
            check_destination(row)
            return await self._ask(row, keys.checked_key(row.id, key))
        try:
            return await self._ask(row, await self._credentials.key(row))
        except KeyNeeded as error:
            cure = tr("Set {id}, or enter the key in the window.", id=variable_in_use(row))
            raise KeyNeeded(f"{error} {cure}") from None

    async def models_at(self, address: str, key: str = "") -> ModelList:
        """The models at a pasted address. Raises KeyNeeded. A new server gets no key but `key`."""
        server = pasted.read_address(address)
        at = set(map(_plain, server.addresses))
        if known := next((row for row in reversed(self._rows.values()) if _plain(_address(row)) in at), None):
            if not key:
                try:
                    await self._credentials.key(known)
                except Refused as error:
                    raise KeyNeeded(str(error)) from None
            return await self.models_of(known.id, key)
        if server.cloud:
            return await self._in_cloud(server, server.cloud, key)
        name, key = self._unused(server.name), key and keys.checked_key(server.name, key)
        for candidate in server.addresses:
            row = Provider(name, name, candidate, server.wire)
            try:
                listed = await ask_for_models(row, address_of(row), key or None)
                break
            except NoListThere:
                if candidate == server.addresses[-1]:
                    raise
        owners = (str(entry.get("owned_by")) for entry in listed.values())
        like = next(filter(None, map(_DIALECT_OF_OWNER.get, owners)), None)
        wire = None if server.wire == "chat" else server.wire
        entry = {"address": candidate, "wire": wire, "like": like, "needs_key": bool(key)}
        row = self._row_with(name, entry)
        self._lists[row] = listed
        return replace(await self._model_list(row, listed), entry=entry)

    async def menu(self, first: list[str], *, ask: bool) -> list[ModelInfo]:
        """The models named `first`, then all those of each connected provider.

        Without `ask` nothing is sent, and only the lists that were given earlier are used.
        """
        connected = await self.connected()

        async def refresh(row: Provider) -> None:
            if time.monotonic() - self._asked_at.get(row, -math.inf) > FRESH_S:
                with suppress(Refused):  # its Test says why
                    await self._ask(row, await self._credentials.key(row), MENU_S)
                self._asked_at[row] = time.monotonic()

        if ask:
            await asyncio.gather(*map(refresh, connected))
        lists = {row: dict(self._lists[row]) for row in connected if row in self._lists}
        rows = self._rows
        for provider, model in map(split_name, first):
            if provider in rows:
                lists.setdefault(rows[provider], {}).setdefault(model, {})
        found = {name: ModelInfo(name) for name in first}
        for row, listed in lists.items():
            found |= {model.name: model for model in (await self._model_list(row, listed)).models}
        return list(found.values())

    async def _ask(self, row: Provider, key: str | KeyCommand | None, seconds: float = ASK_S) -> ModelList:
        address = address_of(row)
        if row.lists_models:
            try:
                listed = await ask_for_models(row, address, key, seconds)
            except NoListThere:
                if not row.models:
                    raise
            else:
                self._lists[row] = listed
                return await self._model_list(row, listed)
        return await self._model_list(row, {model: {} for model in row.models}, confirmed=False)

    async def _in_cloud(self, server: pasted.PastedServer, cloud: str, key: str) -> ModelList:
        """The first address in a cloud goes to its built-in provider, and any other to a new one like it."""
        entry: dict[str, Json] = {"address": server.addresses[0]}
        name, command = cloud, self._rows[cloud].key_command
        if _address(self._rows[cloud]):
            name = self._unused(server.name)
            entry |= {"like": cloud, "key_command": list(command) or None}
        row = self._row_with(name, entry)
        if not (key or command):
            raise KeyNeeded(tr("{title} needs a key.", title=row.title))
        credential = keys.checked_key(name, key) if key else await self._credentials.key(row)
        return replace(await self._ask(row, credential), entry=entry)

    async def _model_list(self, row: Provider, listed: Listed, *, confirmed: bool = True) -> ModelList:
        models = await asyncio.to_thread(described, row, listed, self._settings().models)
        return ModelList(row.id, row.title, models, confirmed)

    def _row_with(self, name: str, entry: dict[str, Json]) -> Provider:
        return providers(ModelSettings(providers={name: msgspec.convert(entry, ProviderSettings)}))[name]

    def _unused(self, name: str) -> str:
        names = (name if n == 1 else f"{name}-{n}" for n in count(1))
        return next(each for each in names if each not in self._rows)


def _address(row: Provider) -> str:
    """Its address, or "" if it has none that can be used."""
    try:
        return address_of(row)
    except Refused:
        return ""


def _plain(address: str) -> str:
    return address.removesuffix("/v1").replace("//127.0.0.1:", "//localhost:")
