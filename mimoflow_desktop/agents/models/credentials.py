"""Which key may go to a provider's address."""

import asyncio
import os
import time

from mimoflow_desktop.agents.models.providers import SHARED_ADDRESS, SHARED_KEY, Provider, address_variable
from mimoflow_desktop.core import keys
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr

# Long enough for a fan-out to ask the keyring once, and shorter than a person takes to change a key.
REMEMBER_S = 2.0


class Credentials:
    def __init__(self) -> None:
        self._saved: dict[str, tuple[str | None, float, int]] = {}
        self._asking = asyncio.Lock()

    async def key(self, provider: Provider) -> str | None:
        """Raises Refused where the provider needs a key and has none."""
        own = keys.variable(provider.id)
        shared = _given(SHARED_ADDRESS) if address_variable(provider) == SHARED_ADDRESS else None
        key = _given(own) or (shared and _given(SHARED_KEY))
        if not key and shared and provider.id == "openai" and shared.rstrip("/") != provider.address:
            raise Refused(
                tr(
                    "{address} names another server, which never gets a key saved for OpenAI. Set "
                    "{key} to that server's key, or unset {address}.",
                    address=SHARED_ADDRESS,
                    key=SHARED_KEY,
                )
            )
        if key := key or await self._from_keyring(provider.id):
            return keys.checked_key(provider.id, key)
        if provider.needs_key:
            raise Refused(
                tr(
                    "There is no key for {title}. Set {own}, or enter the key in the window.",
                    title=provider.title,
                    own=own,
                )
            )
        return None

    async def _from_keyring(self, name: str) -> str | None:
        async with self._asking:
            key, until, saves = self._saved.get(name, (None, 0.0, 0))
            if time.monotonic() >= until or saves != keys.saves:
                saves = keys.saves
                key = await asyncio.to_thread(keys.saved_key, name)
                self._saved[name] = key, time.monotonic() + REMEMBER_S, saves
            return key


def _given(variable: str) -> str | None:
    return os.environ.get(variable, "").strip() or None
