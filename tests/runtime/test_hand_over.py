"""A run that changes owner, or carries on by itself, loses no command on the way."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from mimoflow_desktop.core.commands import Answer, Pause
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.runtime import open_service
from mimoflow_desktop.runtime import service as service_module
from mimoflow_desktop.runtime.engine import live, resume
from support.scripts import turns

BODY = "await agent(P('a', {gate: 'g'})); return agent(P('b', {gate: 'h'}))"


@pytest.fixture
def other_service(attended):
    """Opens one more service on the same store, as another process would."""
    stack = AsyncExitStack()
    yield lambda: attended.wait(stack.enter_async_context(open_service(attended=True)))
    attended.wait(stack.aclose())


def take_over(attended, model, *takers):
    """Starts a run, has each taker ask for it, and lets its request in flight end."""
    view = attended.start(BODY)
    attended.until(lambda: turns(model, "a"))
    taking = attended.do(lambda: asyncio.gather(*(taker.take_over(view.id) for taker in takers)))
    attended.until(lambda: view.pausing)
    attended.wait(asyncio.sleep(0.3))
    model.open("g")
    return view, asyncio.wait_for(taking, 20)


def test_a_cancel_sent_as_the_new_owner_takes_the_lock_is_obeyed(attended, other_service, model, monkeypatch):
    take_ownership, cancels = resume.take_ownership, []

    async def then_cancel(stack, run_id):
        await take_ownership(stack, run_id)
        cancels.append(asyncio.create_task(attended.service.cancel(run_id)))
        await asyncio.sleep(0.3)

    monkeypatch.setattr(resume, "take_ownership", then_cancel)
    view, taking = take_over(attended, model, other_service())
    attended.wait(taking)
    attended.wait(asyncio.wait_for(cancels[0], 20))
    assert view.status == "cancelled"


@pytest.mark.parametrize(("stop", "status"), [("cancel", "cancelled"), ("pause", "paused")])
def test_a_run_stopped_between_its_owners_stays_so(attended, other_service, model, monkeypatch, stop, status):
    taker = other_service()

    async def stop_first():
        await attended.service.wait(view.id)
        await getattr(attended.service, stop)(view.id)

    monkeypatch.setattr(taker.resources, "reload_settings", stop_first)
    view, taking = take_over(attended, model, taker)
    (taken,) = attended.wait(taking)
    assert (taken.status, taker.live, turns(model, "b")) == (status, [], [])


@pytest.mark.parametrize("paused", [False, True])
def test_others_follow_a_run_through_an_outage_unless_it_is_paused(
    attended, other_service, monkeypatch, paused
):
    monkeypatch.setattr(live, "OUTAGE_POLL_S", 0.05)
    monkeypatch.setattr(service_module, "FOLLOW_POLL_S", 0.02)
    shell, back = other_service(), asyncio.Event()
    monkeypatch.setattr(attended.service.models, "reachable", lambda _: back.wait())
    view = attended.run("return agent(P('a', {fail: [503, 503, 503]}))", limits={"outage_seconds": 0.1})
    seen = attended.wait(shell.history.view(view.id))
    following = attended.do(asyncio.create_task, shell.follow(seen))
    attended.wait(asyncio.sleep(0.2))
    assert seen.ended.cause == "outage" and not following.done()
    if paused:
        assert attended.wait(shell.pause(view.id))
    attended.do(back.set)
    attended.wait(asyncio.wait_for(following, 20))
    attended.wait(attended.service.until_idle())
    assert view.status == seen.status == ("paused" if paused else "completed")


def test_asking_twice_to_keep_a_run_going_gives_it_one_owner(attended, other_service, model):
    takers = other_service(), other_service()
    view, taking = take_over(attended, model, *takers)
    attended.wait(taking)
    assert sorted(len(taker.live) for taker in takers) == [0, 1]
    model.open("h")
    attended.wait(attended.service.history.view(view.id))
    attended.until(lambda: view.status == "completed")
    assert (turns(model, "a"), turns(model, "b")) == ([0], [0])


def test_a_run_that_cannot_go_on_with_its_new_owner_says_why(attended, other_service, model, monkeypatch):
    async def no_key(name):
        raise Refused("No key.")

    taker = other_service()
    monkeypatch.setattr(taker.models, "open", no_key)
    view, taking = take_over(attended, model, taker)
    with pytest.raises(Refused, match="No key"):
        attended.wait(taking)
    assert view.status == "paused"


@pytest.mark.parametrize("order", [1, -1])
def test_an_answer_that_comes_together_with_a_pause_is_kept(attended, other_service, model, order):
    view, shell = attended.start("return agent(P(await ask('Go?')))"), other_service()
    (question,) = attended.until(lambda: list(view.questions))
    commands = [Answer(question, "yes"), Pause()][::order]
    attended.wait(asyncio.wait_for(send_all(shell, view, commands), 20))
    assert attended.finish(view).status == "paused"
    attended.wait(attended.service.resume(view.id))
    attended.until(lambda: view.ended or view.questions)
    assert view.status == "completed" and turns(model, "yes") == [0]


async def send_all(service, view, commands):
    await asyncio.gather(*(service.steer(view.id, command) for command in commands))
