import asyncio
import hashlib
import json
import os
import random
from types import SimpleNamespace

import psutil
import pytest

from mimoflow_desktop.agents.models.base import Overflow
from mimoflow_desktop.agents.models.local import files, server
from mimoflow_desktop.core.conversation import Briefing, Image, Prompt, Reply, ToolCall, ToolResult
from mimoflow_desktop.core.errors import NeedsPerson, Refused
from support.small_model import small_gguf
from support.socks import socks_proxy

WEIGHTS = b"GGUF" + bytes(300_000)
OFFER = files.Offer("local/owner/repo/tiny.gguf", "tiny", len(WEIGHTS), "owner/repo/tiny.gguf")
PAGE = "/owner/repo/resolve/main/tiny.gguf"
HEADERS = {"ETag": '"abc"', "X-Repo-Commit": "0" * 40}


@pytest.fixture
def hub(stage, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", stage.url)
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", stage.url)
    template = stage.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
    stage.pages[PAGE] = 200, WEIGHTS, HEADERS
    return stage


def servers():
    children = [
        child for child in psutil.process_iter(["ppid", "cmdline"]) if child.info["ppid"] == os.getpid()
    ]
    return [child for child in children if "local.child" in " ".join(child.info["cmdline"] or ())]


@pytest.mark.parametrize(("gib", "title"), [(8, "Qwen3.5 4B"), (15.5, "Qwen3.5 9B"), (64, "Qwen3.6 35B-A3B")])
def test_the_offer_fits_the_memory(monkeypatch, gib, title):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=gib * 2**30))
    offer = files.recommended()
    assert offer.title == title
    assert files.missing(offer.name.upper()) == offer


def test_a_download(client, hub):
    assert files.missing(OFFER.name) == OFFER
    seen = []
    client.run(files.download(OFFER, lambda *progress: seen.append(progress)))
    assert len(seen) > 1 and seen[-1] == (OFFER.size, OFFER.size)
    assert files.missing(OFFER.name) is None
    assert files.require(OFFER.name, None).read_bytes() == WEIGHTS
    assert OFFER.name in client.run(client.models.choices())


def test_a_download_goes_through_a_socks_proxy(client, hub, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", "http://hub.invalid")
    with socks_proxy(hub.server_port) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks://me:open/%40@127.0.0.1:{proxy.port}")
        assert files.missing(OFFER.name) == OFFER  # this process still asks loopback, so not through it
        assert proxy.asked == []
        client.run(files.download(OFFER, lambda *_: None))
    assert set(proxy.asked) == {("me:open/@", "hub.invalid")}
    assert files.require(OFFER.name, None).read_bytes() == WEIGHTS


def test_a_failed_or_cancelled_download_gives_no_model(client, hub):
    async def cancelled():
        task = asyncio.create_task(files.download(OFFER, lambda *_: None))
        hub.pages[PAGE] = lambda _: (loop.call_soon_threadsafe(task.cancel), hub.over.wait(), [])[2]
        loop = asyncio.get_running_loop()
        await asyncio.wait([task])
        return task.cancelled()

    assert client.run(cancelled())
    del hub.pages[PAGE]
    with pytest.raises(Refused, match=r"could not be downloaded.*404"):
        client.run(files.download(OFFER, lambda *_: None))
    with pytest.raises(Refused, match="GB free"):
        client.run(files.download(files.Offer(OFFER.name, "vast", 10**18, OFFER.source), lambda *_: None))
    assert files.at_hand(None) == []


@pytest.mark.parametrize("meanwhile", ["nothing", "a new version", "damage", "no ranges"])
def test_an_interrupted_download_carries_on(client, hub, meanwhile):
    weights, cut, starts = b"GGUF" + random.Random(0).randbytes(12 << 20), True, []
    offer = files.Offer(OFFER.name, "tiny", len(weights), OFFER.source)

    def serve(request):
        headers = HEADERS | {"ETag": f'"{hashlib.sha256(weights).hexdigest()}"'}
        starts.append(start := int(request.headers.get("Range", "bytes=0-")[6:-1]))
        if cut and start:
            return 404, {}
        if cut:
            return 200, weights[: 11 << 20], headers | {"Content-Length": len(weights)}
        return (
            (206, weights[start:], headers) if start and meanwhile != "no ranges" else (200, weights, headers)
        )

    def download():
        client.run(files.download(offer, lambda *_: None))

    hub.pages[PAGE] = serve
    with pytest.raises(Refused, match="could not be downloaded"):
        download()
    (part,) = files.unfinished_folder().glob("*/*")
    cut, kept = False, part.stat().st_size
    assert kept > 0 and files.at_hand(None) == []
    if meanwhile == "a new version":
        weights = b"GGUF" + bytes(12 << 20)
    if meanwhile == "damage":
        part.write_bytes(bytes(kept))
        with pytest.raises(Refused, match="checksum"):
            download()
    download()
    assert starts[-1] == (kept if meanwhile in ("nothing", "no ranges") else 0)
    assert files.require(OFFER.name, None).read_bytes() == weights
    assert not list(files.unfinished_folder().glob("*/*"))


def test_models_in_a_folder(client, tmp_path):
    folder = tmp_path / "my 模型"
    folder.mkdir()
    for name in ("a.GGUF", "b-00001-of-00002.gguf", "b-00002-of-00002.gguf", "mmproj-a.gguf", "c.txt"):
        (folder / name).write_bytes(b"GGUF, but no more")
    names = files.found_in(folder)
    assert [name.rpartition("/")[2] for name in names] == ["a.GGUF", "b-00001-of-00002.gguf"]
    assert files.missing(names[0]) is None
    with pytest.raises(Refused, match="not a GGUF"):
        files.require(f"local/{__file__}", None)
    client.configure(local_folder=str(folder))
    with pytest.raises(NeedsPerson, match="could not be loaded"):
        client.ask("local/a.GGUF")
    assert not servers()


@pytest.mark.timeout(600)
def test_a_real_model(client, monkeypatch):
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")  # or its threads spin while other tests have the cores
    name = f"local/{small_gguf()}"
    client.configure(windows={name: 1024}, reply_tokens={name: 256})  # some tokens that it draws have no text
    plain, question = Briefing("", []), Prompt("What is the capital of France?")
    schema = {"const": {"city": "Paris"}}  # which leaves the model no whitespace to spend its tokens on
    assert (client.open(name).seats.size, servers()) == (1, [])

    reply = client.ask(name, question, briefing=plain)
    assert reply.text == client.heard.shown != ""
    assert reply.usage.input > 5 and reply.usage.output > 0 and reply.usage.cost == 0
    with pytest.raises(Overflow):
        client.ask(name, Prompt("many words " * 2000))
    picture = ToolResult("c", "A picture.", images=[Image("image/png", "cGl4")])
    assert client.ask(name, question, Reply(calls=[ToolCall("c", "read", "{}")]), picture).usage.output

    (process,) = servers()
    process.kill()
    reply = client.ask(name, question, briefing=plain, constrain_to=schema)
    assert json.loads(reply.text) == {"city": "Paris"}
    assert [wait.why for wait in client.heard.waits].count("loading") == 2
    client.run(client.models.close())
    assert not servers()


@pytest.mark.timeout(600)
def test_an_idle_model_is_unloaded_and_comes_back(client, monkeypatch):
    async def unloaded():
        while servers():
            await asyncio.sleep(0.02)

    monkeypatch.setattr(server, "IDLE_SECONDS", 0.01)
    name = f"local/{small_gguf()}"
    client.configure(windows={name: 1024}, reply_tokens={name: 2})
    for _ in range(2):
        assert client.ask(name, Prompt("Hello"), briefing=Briefing("", [])).usage.output
        client.run(asyncio.wait_for(unloaded(), 30))
    assert [wait.why for wait in client.heard.waits].count("loading") == 2
