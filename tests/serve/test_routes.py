import asyncio
import hashlib
import json
import socket
import subprocess
from contextlib import asynccontextmanager

import aiohttp
import pytest

from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.settings import save_setting
from mimoflow_desktop.runtime.service import open_service
from mimoflow_desktop.serve import gateway
from mimoflow_desktop.serve.http import server, streams
from mimoflow_desktop.serve.requests import MOST_BYTES, Start
from mimoflow_desktop.store.database import StoreUnavailable
from support.project import until
from support.scripts import MODEL, script, source, turns

TOKEN = {"Authorization": "Bearer secret"}


class Api:
    def __init__(self, http, address, service):
        self.http, self.address, self.service = http, address, service

    async def __call__(self, method, path, status=200, headers=TOKEN, **sent):
        async with self.http.request(
            method, f"{self.address}/workflows{path}", headers=headers, **sent
        ) as reply:
            assert reply.status == status, await reply.text()
            return await reply.json()

    async def start(self, body, **fields):
        return (await self("POST", "", 201, json={"script": source(body), **fields}))["runID"]

    async def ended(self, run):
        await self.service.wait(run)
        return await self("GET", f"/{run}")

    def stream(self, query=""):
        return self.http.get(f"{self.address}/workflows/events{query}", headers=TOKEN)


@asynccontextmanager
async def serving(workspace, *allow):
    async with (
        server.serving(workspace, MODEL, allow, 0, "secret") as (service, address),
        aiohttp.ClientSession() as http,
    ):
        yield Api(http, address, service)


@pytest.fixture
def play(project, model):
    async def run(scenario, allow):
        async with serving(project.path, *allow) as api:
            await scenario(api)

    return lambda scenario, *allow: asyncio.run(run(scenario, allow))


async def until_finished(stream, on_event=lambda event: None):
    events = []
    async for line in stream.content:
        if line.startswith(b"data: "):
            events.append(json.loads(line[6:]))
            on_event(events[-1])
            if events[-1]["type"] == "workflow.finished":
                return events
    raise AssertionError("The stream ended early.")


def test_a_run_is_listed_streamed_and_read_in_mimo_codes_shapes(project, play):
    project.workflow('await agent(P("c"), {label: "inner"}); throw new Error("no")', "child")
    text = "a\n\ndata: {}\r\u2028é"
    body = f"""phase("One"); log({json.dumps(text)}); await agent(P("a"), {{label: "good", agentType: "explore"}})
        await agent(P("b", {{fail: [400]}}), {{label: "bad", agentType: "explore", tools: ["read"]}}); await workflow("child"); return args"""

    async def scenario(api):
        async with api.stream("?sessionID=ses_1") as stream:
            await api.ended(await api.start("return 0", sessionID="other"))
            run = await api.start(body, sessionID="ses_1", args={"n": None})
            events = await until_finished(stream)
        kinds = ["started", "phase", "log", "agent_failed", "child_failed", "finished"]
        assert [event["type"] for event in events] == [f"workflow.{kind}" for kind in kinds]
        assert events[2]["properties"] == {"sessionID": "ses_1", "runID": run, "message": text}
        assert (events[3]["properties"]["reason"], events[5]["properties"]["problems"]) == ("actor-error", 2)
        assert (await api.ended(run))["result"] == {"n": None}

        (row,) = await api("GET", "?sessionID=ses_1")
        wanted = {
            "runID": run,
            "status": "completed",
            "running": 0,
            "succeeded": 2,
            "failed": 1,
            "currentPhase": "One",
            "args": {"n": None},
            "scriptSha": hashlib.sha256(source(body).encode()).hexdigest(),
        }
        assert row.items() >= wanted.items()
        lines = (await api("GET", f"/{run}/transcript"))["transcript"]
        assert lines[:2] == [{"kind": "phase", "text": "One"}, {"kind": "log", "text": text}]
        assert [(line["kind"], line["error"]) for line in lines[2:]] == [("log", True)] * 2
        phase, good, bad, child = (await api("GET", f"/{run}/structure"))["nodes"]
        assert (phase["title"], good["phaseId"], good["agentType"]) == ("One", phase["id"], "explore")
        assert [node["status"] for node in (good, bad, child)] == ["succeeded", "failed", "failed"]
        (inner,) = (await api("GET", f"/{child['childRunID']}/structure"))["nodes"]
        assert inner["label"] == "inner"
        wanted = {"model": MODEL, "resultSummary": "ok", "schema": False, "isolation": False}
        assert good.items() >= wanted.items() and "durationMs" in good and bad["tools"] == ["read"]
        wanted = {"actorID": bad["actorID"], "agentType": "explore", "phase": "One", "label": "bad"}
        assert events[3]["properties"].items() >= wanted.items()
        assert events[4]["properties"]["childRunID"] == child["childRunID"]

    play(scenario)


def test_an_agent_that_fails_after_a_resume_still_has_its_type(project, model):
    body = """await agent(P("a", {gate: "go", tool: "glob", input: {pattern: "*"}}, {fail: [400]}),
        {agentType: "explore"})"""

    async def scenario():
        async with serving(project.path) as api:
            options = RunOptions(MODEL, limits={"agent_seconds": 600})
            run = (await api.service.start(script(body), project.path, options=options)).id
            await asyncio.to_thread(until, lambda: turns(model, "a"))
        model.open("go")
        async with serving(project.path) as api, api.stream() as stream:
            await api("POST", f"/{run}/resume")
            _, failed, _ = await until_finished(stream)
            assert failed["properties"]["agentType"] == "explore" and "phase" not in failed["properties"]
            assert (await api.ended(run))["agentTimeoutMs"] == 600_000

    asyncio.run(scenario())


def test_a_store_that_cannot_be_used_is_not_blamed_on_the_caller(play, monkeypatch):
    def locked(**_):
        raise StoreUnavailable("The store is locked.")

    async def scenario(api):
        monkeypatch.setattr(api.service.store.runs, "summaries", locked)
        assert "locked" in (await api("GET", "?sessionID=s", 503))["error"]

    play(scenario)


def test_a_runs_passwords_are_not_among_its_arguments(play):
    meta = "args: {properties: {pin: {type: 'string', format: 'password'}}}"
    args = {"pin": "secret-one", "apiToken": "secret-two", "on": "moss"}

    async def scenario(api):
        request = {"script": source("return 1", meta=meta), "args": args, "sessionID": "s"}
        row = await api.ended((await api("POST", "", 201, json=request))["runID"])
        assert row["args"] == (await api("GET", "?sessionID=s"))[0]["args"] == {"on": "moss"}

    play(scenario)


def test_cancel_then_resume_pays_once_and_keeps_the_tag(play, model):
    async def scenario(api):
        run = await api.start('await agent(P("a")); return await agent(P("b", {gate: "go"}))', sessionID="s")
        await asyncio.to_thread(until, lambda: turns(model, "b"))
        while (row := (await api("GET", "?sessionID=s"))[0])["agentCount"] < 2:
            await asyncio.sleep(0.02)
        assert (row["running"], "args" in row) == (1, False) and row["updatedAt"] > row["createdAt"]
        assert (await api("POST", f"/{run}/resume", 409))["resumed"] is False
        assert await api("POST", f"/{run}/cancel") == {"runID": run, "status": "cancelled"}
        model.open("go")
        assert await api("POST", f"/{run}/resume") == {"runID": run, "resumed": True}
        done = await api.ended(run)
        assert (done["result"], done["sessionID"], turns(model, "a")) == ("ok", "s", [0])

    play(scenario)


def test_bad_requests_name_their_cause_and_start_nothing(project, play):
    good = {"script": source("return 1")}
    (project.path / "link").symlink_to(project.path.parent)
    strangers = [
        (401, {}),
        (401, {"Authorization": "Bearer wrong"}),
        (401, {"Authorization": "Bearer sécret"}),
        (401, {"Authorization": "Basic secret"}),
        (403, TOKEN | {"Host": "example.invalid"}),
        (403, TOKEN | {"Origin": "http://example.invalid"}),
        (403, TOKEN | {"Origin": "http://localhost"}),
        (403, TOKEN | {"Origin": "null"}),
    ]
    bodies = [
        (b"", "not usable UTF-8 JSON"),
        (b"\xff", "not usable UTF-8 JSON"),
        (b'{"args": NaN}', "not usable UTF-8 JSON"),
        (b"[" * 100_000, "levels deep"),
        (b'{"args": ' + b"[" * 101 + b"]" * 101 + b"}", "nested more than 100"),
        ([], "Expected `object`"),
        ({}, "either `name` or `script`"),
        ({"script": 1}, "`script`"),
        ({"script": "return 1"}, "<inline>:1:1"),
        ({"name": "missing"}, "no workflow named"),
        ({"name": "../a.js"}, "not a path"),
        (good | {"model": "dear"}, "unknown field `model`"),
        (good | {"workspace": ".."}, "inside the server's"),
        (good | {"workspace": "link"}, "inside the server's"),
        (good | {"workspace": "a\0"}, "`workspace`"),
        (good | {"workspace": "x" * 300}, "The workspace"),
    ]

    async def endless():
        for _ in range(5):
            yield b" " * (MOST_BYTES // 4)

    async def scenario(api):
        for status, headers in strangers:
            await api("POST", "", status, headers, json=good)
            await api("GET", "/events", status, headers)
        for body, cause in bodies:
            data = body if isinstance(body, bytes) else json.dumps(body)
            assert cause in (await api("POST", "", 400, data=data))["error"]
        assert str(MOST_BYTES) in (await api("POST", "", 413, data=endless()))["error"]
        assert "sessionID" in (await api("GET", "", 400))["error"]
        for path in ("/nothing", "/nothing/transcript", "/%00%ff/structure", "/events?runID=nothing"):
            assert "no run" in (await api("GET", path, 404))["error"]
        await api("DELETE", "", 405)
        assert not await api.service.history.runs()

    play(scenario)


def test_a_caller_has_the_servers_permissions_and_the_users_remembered_ones(project, play):
    body = 'await ask("Go?"); await agent(P("w", W("new.txt", "x"), {say: "tried"}))'

    async def resumed_problems(api):
        view = await api.service.start(script(body), project.path, options=RunOptions(MODEL, allow=["all"]))
        await api.service.wait(view.id)
        await api("POST", f"/{view.id}/resume", json={"answer": "yes"})
        return (await api.ended(view.id))["problems"]

    async def scenario(api):
        assert await resumed_problems(api) == 1
        assert not (project.path / "new.txt").exists()
        save_setting(("projects", str(project.path), "allow"), ["edit"])
        assert await resumed_problems(api) == 0
        assert project.read("new.txt") == "x"

        view = await api.service.start(
            script("return 1"), project.path, options=RunOptions(MODEL, setup="true")
        )
        await api.service.wait(view.id)
        assert "setup command" in (await api("POST", f"/{view.id}/resume", 400))["error"]

    play(scenario)


def test_a_caller_reaches_only_runs_inside_the_workspace(project, play):
    project.write("sub/b.txt", "beta")

    async def scenario(api):
        view = await api.service.start(
            script("return 1"), project.path.parent, options=RunOptions(MODEL, tag="s")
        )
        for method, path in [("GET", ""), ("GET", "/transcript"), ("POST", "/resume"), ("POST", "/cancel")]:
            await api(method, f"/{view.id}{path}", 404)
        run = await api.start('return await readFile("b.txt")', workspace="sub", sessionID="s")
        assert (await api.ended(run))["result"] == "beta"
        assert [row["runID"] for row in await api("GET", "?sessionID=s")] == [run]

    play(scenario)


def test_a_client_that_stops_reading_is_dropped_and_holds_up_nobody(play, model):
    body = """for (let i = 0; i < 20; i++) {
        for (let j = 0; j < 100; j++) log("x".repeat(10000))
        phase("read" + i); await agent(P("a" + i, {gate: "read" + i}))
    }"""

    def keep_pace(event):
        if event["type"] == "workflow.phase":
            model.open(event["properties"]["title"])

    async def scenario(api):
        with socket.create_connection(("127.0.0.1", int(api.address.rpartition(":")[2])), 20) as stalled:
            stalled.sendall(
                b"GET /workflows/events HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer secret\r\n\r\n"
            )
            assert (await asyncio.to_thread(stalled.recv, 15)) == b"HTTP/1.1 200 OK"
            async with api.stream() as stream:
                await api.start(body)
                events = await until_finished(stream, keep_pace)
            assert (len(events), events[-1]["properties"]["status"]) == (2022, "completed")
            assert b"workflow.finished" not in await asyncio.to_thread(stalled.makefile("rb").read)

    play(scenario)


def test_runs_and_streams_are_refused_past_their_limits(play, monkeypatch):
    monkeypatch.setattr(gateway, "MOST_RUNS", 1)
    monkeypatch.setattr(streams, "MOST_STREAMS", 1)

    async def scenario(api):
        run = await api.start('await agent(P("a", {gate: "never"}))')
        assert "runs going" in (await api("POST", "", 429, json={"script": source("")}))["error"]
        await api("POST", f"/{run}/cancel")
        await api.start("")
        async with api.stream():
            assert "streams open" in (await api("GET", "/events", 429))["error"]

    play(scenario)


def test_the_command_prints_its_token_and_leaves_runs_resumable(project, model):
    process = project.spawn("serve", "--model", MODEL, stdout=subprocess.PIPE, text=True)
    address, token = (process.stdout.readline().split()[-1] for _ in range(2))

    async def scenario():
        async with aiohttp.ClientSession(address, headers={"Authorization": f"Bearer {token}"}) as http:
            body = {"script": source('await agent(P("a")); return await agent(P("b", {gate: "go"}))')}
            run = (await (await http.post("/workflows", json=body)).json())["runID"]
            await asyncio.to_thread(until, lambda: turns(model, "b"))
            async with http.get("/workflows/events") as stream:
                process.terminate()
                assert (await until_finished(stream))[-1]["properties"]["status"] == "interrupted"
        assert process.wait(20) == 0
        model.open("go")
        async with serving(project.path) as api:
            assert (await api("GET", f"/{run}"))["status"] == "interrupted"
            await api("POST", f"/{run}/resume")
            assert ((await api.ended(run))["result"], turns(model, "a")) == ("ok", [0])

    asyncio.run(scenario())


def test_a_stopping_server_finishes_its_launches_and_takes_no_more(project, model):
    async def scenario():
        async with open_service() as service:
            ours, request = (
                gateway.Gateway(service, project.path, MODEL, []),
                Start(script=source("return 1")),
            )
            caller = asyncio.create_task(ours.start(request))
            while not ours._launching:
                await asyncio.sleep(0)
            caller.cancel()
            await ours.close()
            with pytest.raises(gateway.Closing):
                await ours.start(request)
            assert len(await ours.runs()) == 1

    asyncio.run(scenario())


def test_waiting_on_another_process_ends_when_that_process_dies(project, model):
    other = project.start('await agent(P("a", {gate: "never"}))')
    until(lambda: turns(model, "a"))

    async def scenario():
        async with open_service() as service:
            ours = gateway.Gateway(service, project.path, MODEL, [])
            (run,) = await ours.runs()
            view = await ours.view(run.id)
            waiting = asyncio.create_task(service.follow(view))
            assert view.status == "running"
            other.kill()
            await waiting
            assert view.status == "interrupted"
            assert (await ours.cancel(run.id)).status == "cancelled"

    asyncio.run(scenario())


@pytest.mark.parametrize("named", ["whole path", "link", "bare text"])
def test_a_caller_attaches_a_file_from_elsewhere_only_with_a_grant(project, play, tmp_path_factory, named):
    private = tmp_path_factory.mktemp("private") / "diary.txt"
    private.write_text("mine")
    (project.path / "link").symlink_to(private)
    meta = "args: {required: ['one'], properties: {one: {format: 'attachment'}}}"
    args = {"whole path": {"one": str(private)}, "link": {"one": "link"}, "bare text": str(private)}[named]
    request = {"script": source("return readFile(args.one)", meta=meta), "args": args}

    async def refused(api):
        assert "external:" in str(await api("POST", "", 400, json=request))
        await api("POST", "", 201, json=request | {"args": "a.txt"})

    async def granted(api):
        run = (await api("POST", "", 201, json=request))["runID"]
        assert (await api.ended(run))["result"] == "mine"

    play(refused)
    play(granted, f"external:{private.parent}")
