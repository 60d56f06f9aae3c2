"""Finds the models that are within reach: keys already given, and servers on this machine."""

import asyncio
import os
from typing import Literal

from msgspec import Struct

from mimoflow_desktop.agents.models.credentials import Credentials
from mimoflow_desktop.agents.models.faults import Fault
from mimoflow_desktop.agents.models.providers import Provider, address_of, address_variable, providers
from mimoflow_desktop.agents.models.served import connect
from mimoflow_desktop.agents.models.wires import WIRES
from mimoflow_desktop.core import keys
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.settings.models import ModelSettings

ASK_S, PROBE_S = 15.0, 2.0
# It becomes a provider in the settings once it is chosen.
LM_STUDIO = Provider("lmstudio", "LM Studio", "http://localhost:1234/v1", needs_key=False)
KeySource = Literal["environment", "keyring", ""]


class Found(Struct, frozen=True):
    provider: Provider
    model: str
    through: KeySource | Literal["server"]

    @property
    def name(self) -> str:
        return f"{self.provider.id}/{self.model}"


def key_source(name: str) -> KeySource:
    """Where the key in force for a provider or service comes from. Blocks."""
    if os.environ.get(keys.variable(name), "").strip():
        return "environment"
    return "keyring" if keys.saved_key(name) else ""


def with_keys(settings: ModelSettings) -> list[Found]:
    """The suggested model of each provider that has a key. Nothing is sent. Blocks."""
    rows = (row for row in providers(settings).values() if row.needs_key and row.models)
    return [Found(row, row.models[0], source) for row in rows if (source := key_source(row.id))]


async def on_servers(settings: ModelSettings) -> list[Found]:
    """The chat models of Ollama, LM Studio and any other server that needs no key, where they answer."""
    rows = {LM_STUDIO.id: LM_STUDIO} | providers(settings)

    async def ask(row: Provider) -> list[Found]:
        try:
            listed = await listed_models(row, PROBE_S)
        except Refused:
            return []
        return [Found(row, model, "server") for model in listed if "embed" not in model.lower()]

    answers = await asyncio.gather(*(ask(row) for row in rows.values() if not row.needs_key))
    return [found for answer in answers for found in answer]


async def listed_models(provider: Provider, seconds: float = ASK_S) -> list[str]:
    """Asks the provider, with its key, which costs nothing. Raises Refused, saying how to mend it."""
    address, key = address_of(provider), await Credentials().key(provider)
    connection = await asyncio.to_thread(connect, provider.wire, address, key)
    cure = tr(
        "Check the network, and the address in the settings or {provider}.",
        provider=address_variable(provider),
    )
    try:
        async with time_limit(seconds):
            answer = await connection.fetch(WIRES[provider.wire].models_path)
    except TimeoutError:
        raise Refused(
            tr(
                "{address} did not answer in {seconds:g} s. {cure}",
                address=address,
                seconds=seconds,
                cure=cure,
            )
        ) from None
    except Fault as fault:
        told = fault.told(key)
        if fault.kind == "bad-key":
            cure = tr("Set {id}, or enter the key in the window.", id=keys.variable(provider.id))
            raise Refused(
                tr("{title} refused the key: {told}. {cure}", title=provider.title, told=told, cure=cure)
            ) from None
        raise Refused(
            tr("{address} gave no list of models: {told}. {cure}", address=address, told=told, cure=cure)
        ) from None
    finally:
        await connection.close()
    if not isinstance(answer, dict) or not isinstance(answer.get("data", ""), list | None):
        raise Refused(
            tr("{address} answered, but not with a list of models. {cure}", address=address, cure=cure)
        )
    return sorted(
        {str(each["id"]) for each in answer["data"] or () if isinstance(each, dict) and "id" in each}
    )
