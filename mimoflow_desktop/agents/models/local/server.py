"""The local model's server: started on first need, one at a time, again if it dies, and ended when idle."""

import asyncio
import json
import os
import secrets
import time
from collections import deque
from contextlib import AsyncExitStack, nullcontext
from pathlib import Path

from msgspec.structs import replace

from mimoflow_desktop.agents.models import context_window
from mimoflow_desktop.agents.models.base import Listener, ModelFailed, Request
from mimoflow_desktop.agents.models.limiter import Limiter
from mimoflow_desktop.agents.models.prices import Tariff
from mimoflow_desktop.agents.models.provider_rows import Provider
from mimoflow_desktop.agents.models.served import ServedModel, connect
from mimoflow_desktop.agents.models.wires.history import Target
from mimoflow_desktop.core.conversation import Reply, Wait
from mimoflow_desktop.core.errors import NeedsPerson
from mimoflow_desktop.core.keys import without_keys
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.processes import child_process, python_child
from mimoflow_desktop.core.slots import Slots
from mimoflow_desktop.core.values import one_line

CONTEXT = 32_768
STARTS_PER_REQUEST = 3
IDLE_SECONDS = 600  # a loaded model holds gigabytes of memory


class LocalServer:
    def __init__(self) -> None:
        self._turns = asyncio.Lock()
        self._stack = AsyncExitStack()
        self._output: deque[str] = deque(maxlen=4)
        self._running: tuple[LocalModel, ServedModel, asyncio.Task[str | None]] | None = None
        self._last_used = 0.0
        self._idle_watch: asyncio.Task[None] | None = None

    async def reply(self, model: "LocalModel", request: Request, listener: Listener) -> Reply:
        async with AsyncExitStack() as stack:
            busy = Wait("queued", tr("The local model is busy"))
            with listener.waiting(busy) if self._turns.locked() else nullcontext():
                await stack.enter_async_context(self._turns)
            stack.callback(self._note_use)
            for _ in range(STARTS_PER_REQUEST):
                if not self._running or self._running[0] is not model or self._running[2].done():
                    with listener.waiting(Wait("loading", model.path.name)):
                        await self._start(model)
                if reply := await self._unless_it_dies(request, listener):
                    return reply
                listener.restart(None)
        raise ModelFailed(
            tr("The local model's server keeps stopping on this request. {said}", said=self._last_words())
        )

    async def close(self) -> None:
        if watch := self._idle_watch:
            watch.cancel()
            await asyncio.wait([watch])
        await self._unload()

    def _note_use(self) -> None:
        self._last_used = time.monotonic()
        if not self._idle_watch or self._idle_watch.done():
            self._idle_watch = asyncio.create_task(self._unload_when_idle())

    async def _unload_when_idle(self) -> None:
        while self._running:
            await asyncio.sleep(self._last_used + IDLE_SECONDS - time.monotonic())
            async with self._turns:
                if time.monotonic() - self._last_used >= IDLE_SECONDS:
                    await self._unload()

    async def _unload(self) -> None:
        self._running = None
        await self._stack.aclose()

    async def _unless_it_dies(self, request: Request, listener: Listener) -> Reply | None:
        assert self._running
        model, served, alive = self._running
        replying = asyncio.create_task(served.reply(request, listener))
        try:
            await asyncio.wait([replying, alive], return_when=asyncio.FIRST_COMPLETED)
        finally:
            replying.cancel()
            await asyncio.wait([replying])
        model.window = served.window
        if replying.cancelled():
            return None
        if isinstance(replying.exception(), NeedsPerson):  # alive but of no use: resuming starts another
            await self._unload()
        return replying.result()

    async def _start(self, model: "LocalModel") -> None:
        await self._unload()
        self._output.clear()
        key = secrets.token_urlsafe(24)
        async with AsyncExitStack() as stack:
            process = await stack.enter_async_context(
                child_process(
                    python_child(f"{__package__}.child"),
                    stdin=asyncio.subprocess.PIPE,
                    stdout=asyncio.subprocess.PIPE,
                    stderr=asyncio.subprocess.STDOUT,
                    env=without_keys(os.environ),
                    limit=2**24,
                )
            )
            assert process.stdin and process.stdout
            order = {"path": str(model.path), "key": key, "context": model.context}
            process.stdin.write(f"{json.dumps(order)}\n".encode())
            address = await self._read_until_ready(process.stdout)
            if address is None:
                raise NeedsPerson(
                    "person",
                    tr(
                        "{path} could not be loaded. {said} Free some memory or choose another model, "
                        "then resume.",
                        path=model.path,
                        said=self._last_words(),
                    ),
                )
            alive = asyncio.create_task(self._read_until_ready(process.stdout))  # ends when it does
            stack.callback(alive.cancel)
            connection = await asyncio.to_thread(connect, Provider("local", ""), f"{address}/v1", key)
            stack.push_async_callback(connection.close)
            # llama.cpp gives a model no more than it was trained for.
            context = await context_window.listed_context(connection, "/models", "") or model.context
            target = replace(model.target, reply_tokens=model.target.reply_tokens or context // 4)
            served = ServedModel(
                target, connection, Limiter(target.provider.title), None, model.tariff, context
            )
            self._running, self._stack = (model, served, alive), stack.pop_all()

    async def _read_until_ready(self, output: asyncio.StreamReader) -> str | None:
        async for raw in output:
            line = raw.decode(errors="replace").strip()
            if line.startswith("ready http"):
                return line.removeprefix("ready ")
            if line:
                self._output.append(line)
        return None

    def _last_words(self) -> str:
        said = one_line(" ".join(self._output), 500)
        return tr("llama.cpp said: {said}.", said=said) if said else tr("llama.cpp said nothing.")


class LocalModel:
    """A `Model` in a GGUF file, which the one `LocalServer` loads when it is asked."""

    priced = constrains = True

    def __init__(
        self,
        server: LocalServer,
        target: Target,
        path: Path,
        seats: Slots | None,
        tariff: Tariff | None,
        context: int | None,
    ) -> None:
        self.name, self.target, self.path, self.seats, self.tariff = target.name, target, path, seats, tariff
        self.context = context or CONTEXT
        self.window: int | None = self.context * 3 // 4
        self._server = server

    async def reply(self, request: Request, listener: Listener) -> Reply:
        return await self._server.reply(self, request, listener)

    async def reachable(self) -> bool:
        return True
