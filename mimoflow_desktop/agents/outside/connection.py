"""One outside agent's process, and the protocol spoken with it."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE

from acp import PROTOCOL_VERSION, RequestError
from acp.connection import Connection

from mimoflow_desktop.agents.models.base import ModelFailed
from mimoflow_desktop.agents.models.outside_agents import OutsideAgent
from mimoflow_desktop.core.errors import NeedsPerson
from mimoflow_desktop.core.keys import keys_in, redacted
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.processes import child_process
from mimoflow_desktop.core.values import Json, one_line, well_formed

LEAVING_S = 1.0  # to store its conversation before it is killed
# A turn that ends early is over after this many ticks with no update. A busy machine makes each longer.
QUIET_TICKS, TICK_S = 15, 0.1
KEPT_BYTES, SHOWN_CHARACTERS = 1 << 16, 400  # of stderr, which is cut short only once its keys are out
OLDEST_NODE = 22  # that the adapters run on
CRASHED_NODE = re.compile(r"Node\.js v(\d+)[\d.]*$")
# Few agents use the protocol's own codes for these.
LOGGED_OUT = re.compile(r"\b401\b|authenticat|unauthori[sz]ed|not logged in|/login|api key", re.I)
USED_UP = re.compile(
    r"\b(402|429)\b|(usage|rate)[ _]?limit|hit your .*limit|quota|credit balance|insufficient.balance", re.I
)


@dataclass
class SessionUpdate:
    """The body of a `session/update` notification."""

    body: Json


@dataclass
class PermissionQuestion:
    """The agent's request to make a call with a tool of its own. It waits for `answer`."""

    call: Json
    answer: asyncio.Future[bool]
    put_off: bool = False


class AcpConnection:
    """The client's side of the Agent Client Protocol, over one process's pipes."""

    def __init__(
        self,
        row: OutsideAgent,
        process: asyncio.subprocess.Process,
        keys: list[str],
        notify: Callable[[SessionUpdate | PermissionQuestion], None],
    ) -> None:
        assert process.stdin and process.stdout
        self.session, self.reloads = "", False
        self._row, self._process, self._notify = row, process, notify
        self._connection = Connection(self._receive, process.stdin, process.stdout)
        self._keys = keys  # that it was given, which its errors must not quote
        self._stderr = b""
        self._quiet_ticks = 0
        self._reading = asyncio.create_task(self._read_stderr())

    async def open(self, folder: Path, server: Json, earlier: str | None) -> bool:
        """Starts a conversation, or loads the `earlier` one. Returns whether it was loaded."""
        hello = await self._request("initialize", protocolVersion=PROTOCOL_VERSION, clientCapabilities={})
        self.reloads = bool((hello.get("agentCapabilities") or {}).get("loadSession"))
        setting = {"cwd": str(folder), "mcpServers": [server], "_meta": self._row.meta}
        if earlier and self.reloads:
            with suppress(ModelFailed):
                await self._request("session/load", sessionId=earlier, **setting)
                self.session = earlier
        if not self.session:
            self.session = (await self._request("session/new", **setting))["sessionId"]
        if self._row.mode:
            await self._request("session/set_mode", sessionId=self.session, modeId=self._row.mode)
        return self.session == earlier

    async def prompt(self, text: str) -> Json:
        """Returns when the agent's whole turn is over."""
        blocks = [{"type": "text", "text": text}]
        ended = await self._request("session/prompt", sessionId=self.session, prompt=blocks)
        self._quiet_ticks = 0
        while self._row.ends_early and self._quiet_ticks < QUIET_TICKS:
            await asyncio.sleep(TICK_S)
            self._quiet_ticks += 1
        return ended

    async def leave(self) -> None:
        with suppress(ConnectionError, TimeoutError):
            async with asyncio.timeout(LEAVING_S):
                if self.session:
                    await self._connection.send_notification("session/cancel", {"sessionId": self.session})
                assert self._process.stdin
                self._process.stdin.close()
                await self._process.wait()

    async def close(self) -> None:
        self._reading.cancel()
        with suppress(ConnectionError):
            await self._connection.close()

    async def _request(self, method: str, **params: Json) -> Json:
        try:
            return await self._connection.send_request(method, params) or {}
        except ConnectionError:
            await asyncio.wait([self._reading], timeout=LEAVING_S)
            printed = redacted(self._stderr.decode(errors="replace"), self._keys)
            said = one_line(printed[-SHOWN_CHARACTERS:], SHOWN_CHARACTERS)
            if (node := CRASHED_NODE.search(said)) and int(node[1]) < OLDEST_NODE:
                advice = tr(
                    "Install Node.js {version} or later, and put it first on PATH.", version=OLDEST_NODE
                )
                said = f"{advice} {said}"
            message = tr("{name} ended before it answered. {said}", name=self._row.name, said=said)
            raise ModelFailed(message.strip()) from None
        except RequestError as error:
            raise _explained(error, self._row, self._keys) from None

    async def _receive(self, method: str, params: Json, is_notification: bool) -> Json:
        params = json.loads(well_formed(json.dumps(params, ensure_ascii=False)))
        if method == "session/request_permission":
            return {"outcome": await self._permission(params["toolCall"], params["options"])}
        if not is_notification:
            raise RequestError.method_not_found(method)
        # Until the conversation is open, updates only repeat its history.
        if method == "session/update" and params["sessionId"] == self.session:
            self._quiet_ticks = 0
            self._notify(SessionUpdate(params["update"]))
        return None

    async def _permission(self, call: Json, options: list[Json]) -> Json:
        question = PermissionQuestion(call, asyncio.Future())
        self._notify(question)
        # Never "always", after which it would stop asking.
        kind = "allow_once" if await asyncio.shield(question.answer) else "reject_once"
        for option in options:
            if option["kind"] == kind:
                return {"outcome": "selected", "optionId": option["optionId"]}
        return {"outcome": "cancelled"}

    async def _read_stderr(self) -> None:
        assert self._process.stderr
        while piece := await self._process.stderr.read(1 << 16):
            self._stderr = (self._stderr + piece)[-KEPT_BYTES:]


def _explained(error: RequestError, row: OutsideAgent, keys: list[str]) -> NeedsPerson | ModelFailed:
    said = well_formed(
        one_line(redacted(f"{error} {json.dumps(error.data) if error.data else ''}", keys), 400)
    )
    if error.code == RequestError.quota_exceeded().code or USED_UP.search(said):
        message = tr(
            "{name} has reached a usage limit ({said}). "
            "Resume when the limit has reset, or with another model."
        )
        return NeedsPerson("quota", message.format(name=row.name, said=said))
    if error.code == RequestError.auth_required().code or LOGGED_OUT.search(said):
        if row.login:
            message = tr("{name} is not logged in ({said}). Run `{login}` in a terminal, then resume.")
        else:
            message = tr("{name} is not logged in ({said}). Log in to it, then resume.")
        return NeedsPerson("login", message.format(name=row.name, said=said, login=row.login))
    return ModelFailed(tr("{name} failed: {said}", name=row.name, said=said))


@asynccontextmanager
async def connected(
    row: OutsideAgent,
    argv: list[str],
    env: dict[str, str],
    folder: Path,
    notify: Callable[[SessionUpdate | PermissionQuestion], None],
) -> AsyncIterator[AcpConnection]:
    async with child_process(argv, cwd=folder, env=env, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
        acp = AcpConnection(row, process, keys_in(env), notify)
        try:
            yield acp
        finally:
            try:
                await acp.leave()
            finally:
                await acp.close()
