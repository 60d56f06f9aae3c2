"""Which key may go to a provider's address, and where it comes from."""

import asyncio
import os
import shlex
import shutil
import time
from pathlib import Path
from subprocess import PIPE

from mimoflow_desktop.agents.models.provider_rows import Provider
from mimoflow_desktop.agents.models.providers import SHARED_ADDRESS, SHARED_KEY, address_variable
from mimoflow_desktop.core import keys
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.processes import child_process
from mimoflow_desktop.core.values import one_line

# Long enough for a fan-out to ask the keyring once, and shorter than a person takes to change a key.
REMEMBER_S = 2.0
COMMAND_S = 60.0


class KeyCommand:
    """A program that prints a key or token. It runs once, and again when the provider refuses that one."""

    def __init__(self, argv: tuple[str, ...]) -> None:
        self._argv = argv
        self._key: str | None = None
        self._running = asyncio.Lock()

    async def key(self, refused: str | None = None) -> str:
        """The key, got afresh if there is none yet or it is the `refused` one. Raises Refused."""
        async with self._running:
            if self._key is None or self._key == refused:
                self._key = await self._run()
            return self._key

    async def _run(self) -> str:
        shown = shlex.join(self._argv[:1])  # its arguments may hold a secret
        name = str(Path(self._argv[0]).expanduser())
        # A bare name is sought on PATH, where on Windows it may end in `.cmd`.
        argv = [await asyncio.to_thread(lambda: shutil.which(name) or name), *self._argv[1:]]
        try:
            async with time_limit(COMMAND_S), child_process(argv, stdout=PIPE, stderr=PIPE) as process:
                printed, complaint = await process.communicate()
        except TimeoutError:
            reason = tr("it did not end in {seconds:g} s", seconds=COMMAND_S)
        except OSError as error:
            reason = error.strerror or str(error)
        else:
            if process.returncode == 0:
                return keys.checked_key(shown, printed.decode("utf-8-sig", errors="replace"))
            said = one_line(complaint.decode(errors="replace"), 300).rstrip(".")
            reason = said or tr("it exited with {code}", code=process.returncode)
        raise Refused(tr("`{command}` gave no key: {reason}.", command=shown, reason=reason))


class Credentials:
    """Finds each provider's key: in the environment, then among the saved ones, then from its command."""

    def __init__(self) -> None:
        self._saved: dict[str, tuple[str | None, float, int]] = {}
        self._commands: dict[tuple[str, ...], KeyCommand] = {}
        self._asking = asyncio.Lock()

    async def key(self, provider: Provider) -> str | KeyCommand | None:
        """A provider's key, or the command that gives it. Raises Refused if it needs one and has none."""
        shared = address_variable(provider) == SHARED_ADDRESS and _given(SHARED_ADDRESS)
        key = _given(variable_in_use(provider)) or (_given(SHARED_KEY) if shared else None)
        if not key:
            check_destination(provider)
        if key := key or await self._from_keyring(provider.id):
            return keys.checked_key(provider.id, key)
        if provider.key_command:
            command = self._commands.setdefault(provider.key_command, KeyCommand(provider.key_command))
            await command.key()
            return command
        if provider.needs_key:
            raise Refused(
                tr(
                    "There is no key for {title}. Set {own}, or enter the key in the window.",
                    title=provider.title,
                    own=variable_in_use(provider),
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


def check_destination(provider: Provider) -> None:
    """Raises Refused if a key that was entered for OpenAI would go to another server."""
    shared = _given(SHARED_ADDRESS)
    if shared and provider.id == "openai" and shared.rstrip("/") != provider.address:
        raise Refused(
            tr(
                "{address} names another server, which never gets a key saved for OpenAI. Set "
                "{key} to that server's key, or unset {address}.",
                address=SHARED_ADDRESS,
                key=SHARED_KEY,
            )
        )


def variable_in_use(provider: Provider) -> str:
    """The environment variable for its key: `<ID>_API_KEY`, unless only the vendor's own is set."""
    own = keys.variable(provider.id)
    uses_vendors = provider.needs_key and not _given(own) and _given(provider.key_variable)
    return provider.key_variable if uses_vendors else own


def _given(variable: str) -> str | None:
    return os.environ.get(variable, "").strip() or None
