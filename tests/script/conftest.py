import asyncio
from dataclasses import dataclass, field

import pytest
from msgspec import UNSET

from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.runtime.primitives.table import CALLS
from mimoflow_desktop.script.execution.process import running_script
from mimoflow_desktop.script.execution.protocol import Call, CallResult, Dropped, Moment, Returned, Threw
from mimoflow_desktop.script.source import read_script

NOON = 1_700_000_000_000


@dataclass
class Outcome:
    output: list = field(default_factory=list)
    end: Returned | Threw | None = None

    def of(self, kind):
        return [item for item in self.output if isinstance(item, kind)]

    @property
    def value(self):
        assert isinstance(self.end, Returned), self.end
        return self.end.value

    @property
    def error(self):
        assert isinstance(self.end, Threw), self.end
        return self.end.text


def echo(call):
    """An agent repeats its prompt, and a file named `bad` cannot be read."""
    if call.args.get("path") == "bad":
        return CallResult(call.id, error="outside the workspace")
    return CallResult(call.id, call.args.get("prompt"))


@pytest.fixture
def run():
    """Runs a body, which starts on line 2 of w.js. Each answer takes a second and spends 10 tokens."""

    async def drive(script, limits, args, total, answer, seed):
        outcome, waiting, turn = Outcome(), {}, 0
        async with running_script(script, limits) as process:
            step = await process.start(args, CALLS, total, Moment(NOON, seed, 0))
            while True:
                outcome.output += step.output
                waiting |= {call.id: call for call in step.output if isinstance(call, Call)}
                for item in step.output:
                    if isinstance(item, Dropped):
                        del waiting[item.id]
                if step.end:
                    outcome.end = step.end
                    return outcome
                turn += 1
                call = waiting.pop(next(iter(waiting)))
                step = await process.deliver(answer(call), Moment(NOON + 1000 * turn, seed + turn, 10 * turn))

    def run(body, *, meta="", args=UNSET, total=None, answer=echo, seed=1, **changes):
        limits = Limits().but(changes)
        source = f'export const meta = {{ name: "w", description: "d", {meta} }}\n{body}'
        return asyncio.run(drive(read_script(source, "w.js", limits), limits, args, total, answer, seed))

    return run
