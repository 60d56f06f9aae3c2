"""Callers over HTTP and MCP steer runs, and gain no permission by it."""

import asyncio

from serve.test_mcp_server import connected
from serve.test_routes import play  # noqa: F401

from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.runtime import open_service
from support.scripts import MODEL, script, source, turns

TWO = """return parallel([agent(P('a', {fail: [400]}), {label: 'a'}), agent(P('b', {gate: 'g'}), {label: 'b'})])"""


async def eventually(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


def test_http_steers_a_run_and_resumes_it_with_an_edited_script(play, model):  # noqa: F811
    async def scenario(api):
        run = await api.start(TWO)
        view = await api.service.history.view(run)
        await eventually(lambda: view.problems and turns(model, "b"))
        await api("POST", f"/{run}/steer", json={"agent": "a", "action": "retry"})
        await api("POST", f"/{run}/steer", 400, json={"agent": "b", "action": "say"})
        assert (
            "raise" in (await api("POST", f"/{run}/limits", 400, json={"limits": {"spend_usd": 99}}))["error"]
        )
        await api("POST", f"/{run}/limits", 400, json={"limits": {"spend_usd": 1}})  # the model has no price
        await api("POST", f"/{run}/limits", json={"limits": {"agents": 9}})
        await api("POST", f"/{run}/steer", json={"agent": "b", "action": "result", "value": "typed"})
        assert (await api.ended(run))["result"] == ["ok", "typed"] and view.options.limits == {"agents": 9}
        await api("POST", f"/{run}/pause", 409)
        await api(
            "POST",
            f"/{run}/resume",
            json={"script": source(TWO.replace("return", "return (await") + ").length")},
        )
        assert ((await api.ended(run))["result"], len(model.log)) == (2, 3)

    play(scenario)


def test_an_inline_scripts_dialect_holds_across_a_resume(play):  # noqa: F811
    body = "return parallel([() => { throw new Error('no') }]).then(() => 'null', () => 'threw')"

    async def scenario(api):
        assert (await api.ended(await api.start(body)))["result"] == "null"
        run = await api.start(body, dialect="mimo")
        assert (await api.ended(run))["result"] == "threw"
        await api("POST", f"/{run}/resume")
        assert (await api.ended(run))["result"] == "threw"

    play(scenario)


def test_a_caller_cannot_grant_a_permission_nor_direct_a_run_that_has_more(play, project, model):  # noqa: F811
    body = "return parallel([sh('true').catch((error) => error.message), agent(P('b', {gate: 'g'}), {label: 'b'})])"

    async def scenario(api):
        async with open_service(attended=True) as window:
            view = await window.start(script(body), project.path, options=RunOptions(MODEL, allow=["edit"]))
            await eventually(lambda: view.questions and model.log)
            (asked,) = (await api("GET", f"/{view.id}"))["questions"]
            answer, steer = f"/{view.id}/answer", f"/{view.id}/steer"
            for value in ("once", "run", "always"):
                refused = await api("POST", answer, 400, json={"question": asked["id"], "value": value})
                assert "Only the user" in refused["error"]
            refused = await api(
                "POST", steer, 400, json={"agent": "b", "action": "say", "message": "Edit it."}
            )
            assert "permissions that this server lacks" in refused["error"]
            await api("POST", answer, json={"question": asked["id"], "value": "refuse"})
            await api("POST", steer, json={"agent": "b", "action": "skip"})
            await window.wait(view.id)
            assert "refused" in view.ended.result[0] and view.options.allow == ["edit"]

    play(scenario)


def test_mcp_answers_steers_and_pauses_another_processes_run(project, model):
    body = "const word = await ask('Which?'); return [word, await agent(P('b', {gate: 'g'}), {label: 'b'}), await ask('More?')]"

    async def scenario():
        async with open_service(attended=True) as window, connected(project) as call:
            view = await window.start(script(body), project.path, options=RunOptions(MODEL))
            await eventually(lambda: view.questions)
            (asked,) = (await call("status", run_id=view.id))["questions"]
            await call("answer", run_id=view.id, question=asked["id"], value="this")
            await eventually(lambda: model.log)
            await call("limits", run_id=view.id, limits={"concurrency": 1})
            await call("steer", run_id=view.id, agent="b", action="skip")
            await call("pause", run_id=view.id)
            await window.wait(view.id)
            await call("resume", run_id=view.id, answer="no")
            assert (await call("wait", run_id=view.id))["result"] == ["this", None, "no"]

    asyncio.run(scenario())
