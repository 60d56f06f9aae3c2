"""Asks a provider for its models, which costs nothing, and finds each one's price and window."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import quote

from mimoflow_desktop.agents.models import prices
from mimoflow_desktop.agents.models.context_window import context_of, entries
from mimoflow_desktop.agents.models.credentials import KeyCommand
from mimoflow_desktop.agents.models.faults import Fault
from mimoflow_desktop.agents.models.provider_rows import Provider
from mimoflow_desktop.agents.models.served import connect
from mimoflow_desktop.agents.models.wires import WIRES
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.model_info import KeyNeeded, ModelInfo
from mimoflow_desktop.core.settings.models import ModelSettings, Price
from mimoflow_desktop.core.values import Json

if TYPE_CHECKING:
    from mimoflow_desktop.agents.models.connection import Connection

T = TypeVar("T")
Listed = dict[str, Json]  # each model's id, and what the provider says of it
ASK_S = 15.0
_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|whisper|\btts\b|transcribe|moderation|dall-e|imagen|gpt-image", re.I
)


class NoListThere(Refused):
    """A server answered, but has no list of models at that path."""


async def ask_for_models(
    provider: Provider, address: str, key: str | KeyCommand | None, seconds: float = ASK_S
) -> Listed:
    """Its chat models. Raises Refused, which is KeyNeeded or NoListThere where those fit."""
    connection = await asyncio.to_thread(connect, provider, address, key)
    try:
        async with time_limit(seconds):
            if provider.key_check_path:
                await connection.fetch(provider.key_check_path)
            listed = await _all_pages(connection, WIRES[provider.wire].models_path)
    except TimeoutError:
        text = tr("{address} did not answer in {seconds:g} s. Check the network and the address.")
        raise Refused(text.format(address=address, seconds=seconds)) from None
    except Fault as fault:
        told = fault.message(connection.secrets)
        if fault.kind == "bad-key":
            raise KeyNeeded(tr("{title} refused the key: {told}.", title=provider.title, told=told)) from None
        text = tr("{address} gave no list of models: {told}. Check the network and the address.")
        error = NoListThere if fault.status in (200, 404, 405) else Refused
        raise error(text.format(address=address, told=told)) from None
    finally:
        await connection.close()
    prefix = "models/" if provider.listed_as == "google" else ""  # which its requests do without
    found = {str(entry["id"]).removeprefix(prefix): entry for entry in listed if entry.get("id")}
    return {model: found[model] for model in sorted(found) if not _NOT_FOR_CHAT.search(model)}


async def _all_pages(connection: "Connection", path: str) -> list[Json]:
    listed: list[Json] = []
    query = ""
    while True:
        answer = await connection.fetch(path + query)
        answer = {"data": answer} if isinstance(answer, list) else answer
        if not isinstance(answer, dict) or not isinstance(answer.get("data", ""), list | None):
            raise Fault("rejected", tr("it answered with something else"), status=200)
        listed += entries(answer, "data")
        following = f"?after_id={quote(str(answer.get('last_id')))}"
        if not answer.get("has_more") or following == query:
            return listed
        query = following


def described(provider: Provider, listed: Listed, settings: ModelSettings) -> list[ModelInfo]:
    """Each model with its price and window, the suggested ones first. Blocks, to load the price list."""

    def describe(model: str) -> ModelInfo:
        name, entry = f"{provider.id}/{model}", listed[model]
        tariff, context = prices.look_up(provider, model, setting_for(settings.prices, name))
        price = prices.per_million(tariff) or (_quoted(entry) if provider.billing == "reported" else None)
        context = setting_for(settings.windows, name) or context or context_of(entry) or provider.context
        return ModelInfo(name, price, context)

    suggested = [model for model in provider.models if model in listed]
    return list(map(describe, dict.fromkeys([*suggested, *listed])))


def setting_for(table: Mapping[str, T], name: str) -> T | None:
    """A model's value in one of the settings' tables, whose keys may have any letter case."""
    return next((value for key, value in table.items() if key.strip().lower() == name.lower()), None)


def _quoted(entry: Json) -> Price | None:
    """OpenRouter's price, which is for one token, and negative where it depends on the request."""
    with suppress(LookupError, TypeError, ValueError):
        read, written = (float(entry["pricing"][part]) * 1e6 for part in ("prompt", "completion"))
        if min(read, written) >= 0:
            return Price(read, written)
    return None
