"""Every model the user can name, and the connections behind them. One serves all runs in a process."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from mimoflow_desktop.agents.models import model_test, prices
from mimoflow_desktop.agents.models.credentials import Credentials
from mimoflow_desktop.agents.models.discovery import Discovery
from mimoflow_desktop.agents.models.limiter import Limiter
from mimoflow_desktop.agents.models.listing import setting_for
from mimoflow_desktop.agents.models.local import files
from mimoflow_desktop.agents.models.local.server import LocalModel, LocalServer
from mimoflow_desktop.agents.models.outside_agents import OutsideModel, command_of, installed, outside_agents
from mimoflow_desktop.agents.models.providers import address_of, headers_of, providers, split_name
from mimoflow_desktop.agents.models.served import ServedModel, connect
from mimoflow_desktop.agents.models.wires.history import Target
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.model_info import ModelFinding, ModelInfo
from mimoflow_desktop.core.settings import Settings
from mimoflow_desktop.core.slots import Slots

if TYPE_CHECKING:
    from mimoflow_desktop.agents.models.connection import Connection

GROUP_OF = {"haiku": "lite", "sonnet": "standard", "opus": "ultra", "fable": "ultra"}


class Models:
    """Opens models by name, and keeps their connections for reuse."""

    def __init__(self, settings: Callable[[], Settings]) -> None:
        self._settings = settings
        self._credentials = Credentials()
        self.discovery = Discovery(settings, self._credentials)
        self._local = LocalServer()
        self._opening = asyncio.Lock()
        self._seats: dict[str, Slots] = {}
        # Both are keyed by all that they were made from, so a changed key or setting makes a new one.
        self._links: dict[object, tuple[Connection, Limiter]] = {}
        self._models: dict[object, ServedModel | LocalModel] = {}

    def resolve(self, name: str | None) -> str | None:
        """`provider/model` for a full name, a mapped group, or a family name that falls into one."""
        settings = self._settings().models
        groups = {group.strip().lower(): model for group, model in settings.groups.items()}
        word = (name or "").strip().lower()
        provider, model = split_name(groups.get(word) or groups.get(GROUP_OF.get(word, "")) or name or "")
        if (outside := f"{provider}/{model.lower()}") in outside_agents(settings):
            return outside
        return f"{provider}/{model}" if model and provider in providers(settings) else None

    async def reachable(self, name: str) -> bool:
        try:
            return await (await self.open(name)).reachable()
        except Refused:
            return False

    async def choices(self) -> list[str]:
        """The default model, the groups' and each provider's suggested ones. Nothing is sent."""
        settings = self._settings().models
        names = [settings.default, *settings.groups.values()]
        for provider in await self.discovery.connected():
            names += [f"{provider.id}/{model}" for model in provider.models]
        names += await asyncio.to_thread(files.at_hand, settings.local_folder)
        names += await asyncio.to_thread(installed, self._settings())
        return list(dict.fromkeys(filter(None, map(self.resolve, names))))

    async def menu(self, *, ask: bool = False) -> list[ModelInfo]:
        """The `choices`, then every model of each connected provider. With `ask`, their lists are fetched."""
        return await self.discovery.menu(await self.choices(), ask=ask)

    async def test(self, name: str) -> list[ModelFinding]:
        """Sends the model one tiny request, which is paid for, and says what works."""
        try:
            model = await self.open(name)
        except Refused as error:
            return [ModelFinding("failed", str(error))]
        if isinstance(model, OutsideModel):
            return [
                ModelFinding("warning", tr("It is installed. An outside agent can be tried only in a run."))
            ]
        return await model_test.findings(model, self._settings().limits)

    async def close(self) -> None:
        models, links = self._models, self._links
        self._models, self._links = {}, {}
        await self._local.close()
        for model in models.values():
            if isinstance(model, ServedModel):
                await model.close()
        for connection, _ in links.values():
            await connection.close()

    async def open(self, given: str) -> ServedModel | LocalModel | OutsideModel:
        """The model of this name, ready to be asked. It spends nothing. Raises Refused."""
        settings = self._settings().models
        rows = providers(settings)
        if not (name := self.resolve(given)):
            known, outside = ", ".join(rows), ", ".join(outside_agents(settings))
            raise Refused(
                tr(
                    "“{given}” names no model. Write provider/model, where the provider is one of "
                    "{known}; or name an outside agent ({outside}), or a group that is mapped under "
                    "[models.groups].",
                    given=given,
                    known=known,
                    outside=outside,
                )
            )
        if row := outside_agents(settings).get(name):
            command = await asyncio.to_thread(command_of, row)
            return OutsideModel(row, command, self._seats_of(name, row.seats))
        provider_id, model = split_name(name)
        provider = rows[provider_id]
        target = Target(provider, model, setting_for(settings.reply_tokens, name))
        price, context = setting_for(settings.prices, name), setting_for(settings.windows, name)
        seats = self._seats_of(provider.id, provider.seats) if provider.seats else None
        if provider.id == "local":
            path = await asyncio.to_thread(files.require, name, settings.local_folder)
            recipe: object = (target, price, context, path)
            if recipe not in self._models:
                tariff, _ = prices.look_up(provider, model, price)
                self._models[recipe] = LocalModel(self._local, target, path, seats, tariff, context)
            return self._models[recipe]

        address = address_of(provider)
        key = await self._credentials.key(provider)
        link = (provider.wire, address, key, provider.key_header, headers_of(provider))
        recipe = (target, price, context, link)
        if recipe not in self._models:
            async with self._opening:
                if link not in self._links:
                    connection = await asyncio.to_thread(connect, provider, address, key)
                    self._links[link] = connection, Limiter(provider.title)
                if recipe not in self._models:
                    tariff, listed = await asyncio.to_thread(prices.look_up, provider, model, price)
                    context = context or listed or provider.context
                    self._models[recipe] = ServedModel(target, *self._links[link], seats, tariff, context)
        return self._models[recipe]

    def _seats_of(self, owner: str, size: int) -> Slots:
        seats = self._seats.setdefault(owner, Slots(size))
        seats.resize(size)
        return seats
