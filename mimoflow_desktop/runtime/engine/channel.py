"""Carries a command from any front end to the process that owns its run, and the reply back."""

import asyncio
import itertools
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

import msgspec
from msgspec import Struct

from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.commands import Command, ReadDraft
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.store.commands import CommandFiles
from mimoflow_desktop.store.locks import is_owned

logger = logging.getLogger(__name__)
COMMAND_POLL_S = 0.05
REPLY_POLL_S = 0.01
POLLS_PER_LOCK_CHECK = 20
PATIENCE_S = 10.0
Obey = Callable[[Command], Awaitable[Json]]


class NotRunning(Refused):
    """No process owns the run, or its pass is ending."""

    def __init__(self, run_id: str) -> None:
        super().__init__(tr("Run {run} is not running.", run=run_id))


class _Reply(Struct, omit_defaults=True):
    value: Json = None
    refusal: str = ""
    ended: bool = False


def decline_waiting(run_id: str) -> None:
    """Answers the commands that a run's last owner never took, saying that it had ended. Blocks."""
    files = CommandFiles()
    files.sweep()
    for run, name in files.posted():
        if run == run_id:
            with suppress(FileNotFoundError):  # it was withdrawn
                files.take(name)
                files.reply(name, msgspec.json.encode(_Reply(ended=True)))


class Channel:
    def __init__(self) -> None:
        self.files = CommandFiles()
        self._owned: dict[str, Obey] = {}
        self._obeying: dict[asyncio.Task[None], str] = {}  # with the run's id
        self._polling: asyncio.Task[None] | None = None

    async def send(self, run_id: str, command: Command) -> Json:
        """Returns once the owner has obeyed, with its reply. Raises Refused, or NotRunning."""
        try:
            name = self.files.post(run_id, msgspec.json.encode(command))
        except OSError as error:
            raise Refused(tr("The run cannot be reached: {reason}.", reason=error.strerror)) from error
        self._take_commands()  # it may be one of ours
        try:
            async with time_limit(PATIENCE_S):
                reply = msgspec.json.decode(await self._reply_to(run_id, name), type=_Reply)
        except TimeoutError:
            text = tr("The process that has run {run} does not answer. It will obey once it does.")
            raise Refused(text.format(run=run_id)) from None
        finally:
            if isinstance(command, ReadDraft):  # of no use later
                self.files.withdraw(name)
        if reply.ended:
            raise NotRunning(run_id)
        if reply.refusal:
            raise Refused(reply.refusal)
        return reply.value

    def open(self, run_id: str, obey: Obey) -> None:
        """From now on, the commands for this run go to `obey`."""
        self._owned[run_id] = obey
        self._polling = self._polling or asyncio.create_task(self._poll())

    async def close(self, run_id: str) -> None:
        """Stops taking a run's commands, and waits for the replies. Release the run's lock only then."""
        del self._owned[run_id]
        if self._polling and not self._owned:
            self._polling.cancel()
            self._polling = None
        if obeying := [task for task, run in self._obeying.items() if run == run_id]:
            await asyncio.wait(obeying)

    async def _reply_to(self, run_id: str, name: str) -> bytes:
        polls, owned = itertools.count(), True
        while (reply := self.files.collect(name)) is None:
            if not owned:
                self.files.withdraw(name)
                raise NotRunning(run_id)
            await asyncio.sleep(REPLY_POLL_S)
            if run_id not in self._owned and not next(polls) % POLLS_PER_LOCK_CHECK:
                owned = await asyncio.to_thread(is_owned, run_id)
        return reply

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(COMMAND_POLL_S)
            self._take_commands()

    def _take_commands(self) -> None:
        """Starts a task for each new command, so that one which waits for the store holds up no cancel."""
        with suppress(OSError):  # it was withdrawn, or the next poll will get it
            for run_id, name in self.files.posted():
                if obey := self._owned.get(run_id):
                    task = asyncio.create_task(self._answer(name, self.files.take(name), obey))
                    self._obeying[task] = run_id
                    task.add_done_callback(self._obeying.pop)

    async def _answer(self, name: str, command: bytes, obey: Obey) -> None:
        try:
            reply = _Reply(await obey(msgspec.json.decode(command, type=Command)))
        except Refused as refused:
            reply = _Reply(refusal=str(refused), ended=isinstance(refused, NotRunning))
        except Exception as error:
            logger.error("A command failed", exc_info=error)
            reply = _Reply(refusal=tr("The run could not obey that: {error!r}", error=error))
        with suppress(OSError):  # the sender is told that no answer came
            self.files.reply(name, msgspec.json.encode(reply))
