"""Calls the service as a front end does, from a test that is not async."""

import asyncio
from contextlib import AsyncExitStack

from msgspec import UNSET

from mimoflow_desktop.core.commands import Answer
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.runtime.engine.resume import Resumption
from mimoflow_desktop.runtime.service import open_service
from support.scripts import MODEL, script


class Runner:
    def __init__(self, project, attended=False):
        self.project, self._loop, self._stack = project, asyncio.Runner(), AsyncExitStack()
        self.service = self.wait(self._stack.enter_async_context(open_service(attended=attended)))

    def close(self):
        self.wait(self._stack.aclose())
        self._loop.close()

    def wait(self, work):
        return self._loop.run(work)

    def do(self, action, *arguments):
        async def on_the_loop():
            return action(*arguments)

        return self.wait(on_the_loop())

    def until(self, condition):
        async def poll():
            async with asyncio.timeout(30):
                while not (value := condition()):
                    await asyncio.sleep(0.005)
            return value

        return self.wait(poll())

    def start(self, body, meta="", args=UNSET, dry=False, limits=None, **options):
        chosen = RunOptions(**{"model": MODEL, "limits": {"concurrency": 16} | (limits or {})} | options)
        return self.wait(self.service.start(script(body, meta=meta), self.project.path, args, chosen, dry))

    def steer(self, view, command):
        self.wait(self.service.steer(view.id, command))

    def answer(self, item, value):
        self.wait(self.service.steer(item.run_id, Answer(item.id, value)))

    def finish(self, view):
        self.wait(asyncio.wait_for(self.service.wait(view.id), 60))
        return view

    def run(self, body, **how):
        return self.finish(self.start(body, **how))

    def result(self, body, **how):
        view = self.run(body, **how)
        assert (view.status, view.ended.error) == ("completed", None)
        return view.ended.result

    def resume(self, view, body=None, **how):
        self.wait(self.service.resume(view.id, Resumption(body and script(body), **how)))
        return self.finish(view)

    def messages(self, view, call=1):
        return self.wait(self.service.history.conversation(view, call)).attempts[-1].messages


def errors(view):
    return [line.text for line in view.transcript if line.kind == "error"]


def reasons(view):
    return [agent.failure.reason for agent in view.agents.values() if agent.failure]
