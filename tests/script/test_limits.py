import asyncio

import psutil
import pytest
from msgspec import UNSET

from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.runtime.primitives.table import CALLS
from mimoflow_desktop.script.execution import process as script_process
from mimoflow_desktop.script.execution.process import running_script
from mimoflow_desktop.script.execution.protocol import Call, CallResult, Log, Moment
from mimoflow_desktop.script.source import read_script


@pytest.fixture
def patient(monkeypatch):
    """The engine counts CPU time and the runtime real time, so on a busy machine the runtime could be first."""
    monkeypatch.setattr(script_process, "GRACE_S", 60)


@pytest.mark.parametrize(
    "loop",
    [
        "for (;;) {}",
        "let i = 0; while (true) { i++ }",
        "for (;;) try { for (;;) {} } catch {}",
        "await parallel([() => { for (;;) {} }])",
        "await new Promise(() => { for (;;) {} })",
        "await agent('a').then(() => { for (;;) {} })",
    ],
)
def test_an_endless_loop_is_stopped_at_its_line(run, patient, loop):
    outcome = run(f"for (const word of ['before']) log(word)\nlog(1)\n\n{loop}", step_seconds=0.1)
    assert outcome.error.startswith("w.js:5:") and "limits.step_seconds" in outcome.error
    assert outcome.output[0] == Log("before")


def test_an_endless_chain_of_promises_is_stopped(run, patient):
    assert "limits.step_seconds" in run("for (;;) await 0", step_seconds=0.1).error


def test_a_loop_that_the_engine_cannot_interrupt_is_stopped_at_the_last_call(run, patient, monkeypatch):
    def answer(call):
        monkeypatch.setattr(script_process, "GRACE_S", 0)
        return CallResult(call.id)

    body = "log(1)\nawait agent('a')\nArray.prototype.lastIndexOf.call({ length: 2 ** 52 }, 1)"
    error = run(body, step_seconds=0.1, answer=answer).error
    assert error.startswith("w.js:3:7: ") and "limits.step_seconds" in error
    assert error.endswith("It had just been given this call's result.")


@pytest.mark.parametrize(
    "body",
    [
        "const a = []; for (;;) a.push(new Uint8Array(1e6))",
        "const a = []; for (;;) a.push({})",
        "let s = 'x'; for (;;) s += s",
        "await parallel([() => new Uint8Array(1e8)])",
        "for (;;) agent('a')",
        "(function again() { again() })()",
    ],
)
def test_runaway_memory_or_recursion(run, body):
    assert "limits.script_memory_mb" in run(body, script_memory_mb=8).error


def test_a_promise_that_cannot_settle(run):
    assert "nothing can settle" in run("await agent('a'); await new Promise(() => {})").error


def test_values_over_the_limit(run):
    outcome = run("log(1)\nawait agent('文'.repeat(400_000))", value_mb=1)
    assert outcome.error == "w.js:3:7: What agent() was given is over 1 MB (limits.value_mb)."
    assert outcome.output == [Log("1")]
    assert "limits.value_mb" in run("return 'x'.repeat(2e6)", value_mb=1).error
    huge = run("await agent('a')", value_mb=1, answer=lambda call: CallResult(call.id, "x" * 2_000_000))
    assert "limits.value_mb" in huge.error


def test_the_limit_is_on_each_value_not_on_their_sum(run):
    body = "return (await parallel([1, 2, 3].map(() => () => agent('x'.repeat(1e6))))).map((x) => x.length)"
    assert run(body, value_mb=1).value == [1_000_000] * 3


def test_thousands_of_calls(run):
    outcome = run("return pipeline(Array.from({ length: 3000 }, (_, i) => `${i}`), (p) => agent(p))")
    assert outcome.value == [str(i) for i in range(3000)]


def test_a_killed_process_ends_the_script_and_none_is_left_behind():
    script = read_script(
        "export const meta = { name: 'w', description: 'd' }\nawait agent('a')", "", Limits()
    )

    def children():
        return [child for child in psutil.Process().children() if "child.py" in " ".join(child.cmdline())]

    async def scenario():
        async with running_script(script, Limits()):
            assert len(children()) == 1
        assert not children()
        async with running_script(script, Limits()) as process:
            (call,) = (await process.start(UNSET, CALLS, None, Moment(0, 0, 0))).output
            assert isinstance(call, Call)
            children()[0].kill()
            return await process.deliver(CallResult(call.id), Moment(0, 0, 0))

    assert asyncio.run(scenario()).end.text.startswith("<inline>: The script's process ended")
