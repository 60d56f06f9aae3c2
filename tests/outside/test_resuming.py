"""Cancelling an outside agent, and taking it up again."""

import pytest
from outside.conftest import STEPS

from mimoflow_desktop.core.events import PassEnded
from mimoflow_desktop.runtime.engine.resume import Resumption
from mimoflow_desktop.runtime.record.history import view_of

BODY = "return agent(P('a', B('echo once >> log'), {hang: 1}, HEARD))"


def stopped(flow):
    view = flow.hanging(BODY, allow=["bash"])
    flow.wait(flow.service.cancel(view.id))
    flow.finish(view)
    flow.until(lambda: not flow.connected)
    return view


def test_it_continues_its_own_conversation(flow, project):
    flow.configure(reports_cost=True)
    view = stopped(flow)
    (session,) = flow.sessions.values()
    assert session["cancelled"] and view.usage.cost is None
    assert flow.wait(flow.service.preview(view.id)).fates == {1: "continues"}
    result = flow.resume(view).ended.result
    assert result.endswith("carry on.") and "Said long ago." not in result
    assert (len(flow.sessions), project.read("log")) == (1, "once\n")


@pytest.mark.parametrize("reloads", [False, True])
def test_one_that_cannot_load_it_is_told_what_was_done(flow, reloads):
    flow.reloads = reloads
    view = stopped(flow)
    flow.sessions.clear()
    assert flow.wait(flow.service.preview(view.id)).fates == {1: "continues" if reloads else "restarts"}
    flow.wait(flow.service.resume(view.id, Resumption()))
    (heard,) = flow.until(lambda: [each["heard"] for each in flow.sessions.values() if each.get("hangs")])
    assert "could not be loaded" in heard[0] and '[calls bash] {"command": "echo once >> log"}' in heard[0]
    flow.until(lambda: any("so it starts a new one" in line.text for line in view.transcript))
    flow.wait(flow.service.cancel(view.id))
    flow.finish(view)


@pytest.mark.parametrize("asks", [True, False])
def test_its_change_makes_later_results_stale(flow, project, asks):
    flow.configure(asks=asks)
    step = "E('x', 'TEXT'), " if asks else ""
    body = f"await agent(P('TEXT', {step}{{say: 'ok'}})); return (await sh('echo >> ran')).code"
    view = flow.run(body.replace("TEXT", "one"), allow=["all"])
    flow.resume(view, STEPS + body.replace("TEXT", "two"))
    assert (view.status, project.read("ran")) == ("completed", "\n\n")


def test_a_crash_leaves_its_cost_unknown(flow):
    flow.configure(reports_cost=True)
    view = flow.hanging(BODY, allow=["bash"])
    events = flow.service.store.runs.read(view.id)
    flow.wait(flow.service.cancel(view.id))
    assert view_of(view.id, events).usage.cost == 0
    assert (
        view_of(view.id, [*events, PassEnded("interrupted", seq=view.seq + 99, time=view.updated)]).usage.cost
        is None
    )
