"""The protocol's library is slow to import, so most tests' agents live here, behind a relay process."""

import asyncio
import sys
from contextlib import asynccontextmanager, closing, suppress

import acp
import pytest
from outside.scripted_agent import ScriptedAgent

from mimoflow_desktop.agents.outside.launch import RELAY
from mimoflow_desktop.agents.outside.relay import TOKEN_VARIABLE
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.settings import save_setting
from support.runner import Runner

STEPS = (
    'const E = (path, content = "new") => ({ own: { kind: "edit", path, content } }); '
    'const O = (input) => ({ tool: "structured_output", input }); '
    'const HEARD = { say: "{heard}" }; '
)


class Outside(Runner):
    def __init__(self, project, attended=False):
        super().__init__(project, attended)
        self.sessions, self.reloads, self.agents, self.connected = {}, True, [], 0
        self.silences = []
        self._server = self.wait(asyncio.start_server(self._serve, "127.0.0.1"))
        port = self._server.sockets[0].getsockname()[1]
        command = [sys.executable, "-I", "-S", str(RELAY), str(port)]
        self.configure(command=command, env={TOKEN_VARIABLE: "-"}, asks=True, login="scripted login")

    def configure(self, **fields):
        for name, value in fields.items():
            self.service.resources.settings = save_setting(("models", "outside", "scripted", name), value)

    def start(self, body, **how):
        return super().start(STEPS + body, **{"model": "acp/scripted"} | how)

    def hanging(self, body, **how):
        view = self.start(body, **how)
        self.until(self.hangs)
        return view

    def hangs(self):
        return any(session.get("hangs") for session in self.sessions.values())

    def lose_patience(self):
        """From now on a short silence is a stall, however slowly the agent got this far."""
        for limit in self.silences:
            limit._seconds = 0.1
            limit.restart()

    def close(self):
        self.wait(self._stack.aclose())  # which ends any run that a failed test left
        self._server.close()
        for agent in self.agents:
            if agent.server:
                self.wait(agent.server.communicate())
        super().close()

    async def _serve(self, reader, writer):
        await reader.readline()
        self.agents.append(ScriptedAgent(self.sessions, self.reloads))
        self.connected += 1
        with closing(writer), suppress(ConnectionError):  # it may be stopped in the middle of a message
            await acp.run_agent(self.agents[-1], writer, reader)
        self.connected -= 1


@pytest.fixture
def flow(project, monkeypatch):
    @asynccontextmanager
    async def watched_limit(seconds):
        async with time_limit(seconds) as limit:
            runner.silences.append(limit)
            yield limit

    monkeypatch.setattr("mimoflow_desktop.agents.outside.session.time_limit", watched_limit)
    with closing(Outside(project)) as runner:
        yield runner


@pytest.fixture
def attended(project):
    with closing(Outside(project, attended=True)) as runner:
        yield runner
