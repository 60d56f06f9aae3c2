"""A client for the provider in `support/stage.py`."""

import asyncio
import json
from contextlib import nullcontext

import keyring
import msgspec
import pytest
from keyring.backend import KeyringBackend

from mimoflow_desktop.agents.models import served
from mimoflow_desktop.agents.models.base import Request
from mimoflow_desktop.agents.models.catalog import Models
from mimoflow_desktop.agents.models.provider_rows import BUILT_IN
from mimoflow_desktop.core.conversation import Briefing, Prompt, ToolSpec, WireMessage
from mimoflow_desktop.core.keys import variable
from mimoflow_desktop.core.settings import Settings
from support.stage import Stage

BRIEFING = Briefing("Be brief.", [ToolSpec("read", "Reads a file.", {"type": "object"})])


class Heard:
    def __init__(self):
        self.shown, self.thought, self.restarts, self.waits = "", "", [], []
        self.notes = []

    def text(self, piece):
        self.shown += piece

    def reasoning(self, piece):
        self.thought += piece

    def note(self, text):
        self.notes.append(text)

    def restart(self, wasted):
        self.shown = self.thought = ""
        self.restarts.append(wasted)

    def reserve(self, estimate):
        return nullcontext(self)

    def settle(self, usage):
        self.settled = usage

    def checkpoint(self, spending):
        pass

    def waiting(self, wait):
        self.waits.append(wait)
        return nullcontext()


class Client:
    def __init__(self, run):
        self.run, self.settings, self.heard = run, Settings(), Heard()
        self.models = Models(lambda: self.settings)

    def configure(self, **models):
        self.settings = msgspec.convert({"models": models}, Settings)

    def open(self, name):
        return self.run(self.models.open(name))

    async def asking(self, name, *messages, briefing=BRIEFING, **options):
        """Messages make a trip through JSON first, as they do through the store."""
        stored = msgspec.json.encode(messages or [Prompt("Go.")])
        options = {"stall_seconds": 30, "outage_seconds": 30} | options
        request = Request(briefing, msgspec.json.decode(stored, type=list[WireMessage]), **options)
        return await (await self.models.open(name)).reply(request, self.heard)

    def ask(self, *args, **options):
        return self.run(self.asking(*args, **options))

    def together(self, *jobs):
        async def gather():
            return await asyncio.gather(*jobs, return_exceptions=True)

        return self.run(gather())


@pytest.fixture
def stage(monkeypatch):
    """Every built-in provider is pointed here, each with a key of its own."""
    with Stage.serving() as server:
        server.answers = [server.ok]
        for provider in BUILT_IN:
            if provider.address:
                monkeypatch.setenv(variable(provider.id, "BASE_URL"), f"{server.url}/v1")
                monkeypatch.setenv(variable(provider.id), f"key-of-{provider.id}")
        yield server


@pytest.fixture
def client(stage, monkeypatch):
    monkeypatch.setattr(served, "FIRST_DELAY_S", 0.01)
    with asyncio.Runner() as runner:
        client = Client(runner.run)
        yield client
        runner.run(client.models.close())


@pytest.fixture
def vault():
    """An OS keyring, in memory."""

    class Vault(KeyringBackend):
        priority = 0

        def get_password(self, service, name):
            return saved.get(name)

        def set_password(self, service, name, key):
            saved[name] = key

    saved, before = {}, keyring.get_keyring()
    keyring.set_keyring(Vault())
    yield saved
    keyring.set_keyring(before)


@pytest.fixture
def play(stage, project):
    """Runs a script from the command line against these answers, and gives the run's report."""

    def run(*answers, body="return agent('Go')", allow=()):
        stage.answers = list(answers)
        flags = [part for rule in allow for part in ("--allow", rule)]
        done = project.cli("run", project.workflow(body), "--model", "openai-compatible/m", *flags, "--json")
        return json.loads(done.stdout)

    return run
