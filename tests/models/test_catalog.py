import asyncio
import os
import subprocess
import sys

import pytest

from mimoflow_desktop.agents.models.base import ModelFailed, Overflow
from mimoflow_desktop.core.conversation import Prompt
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.keys import delete_key, find_key, key_source, save_key, without_keys

CHAT = "openai-compatible/m"


def test_names_groups_and_families(client):
    client.configure(groups={"Ultra": " MiMo/Big ", "lite": "nobody/m"}, default="mimo/m")
    names = [" OpenRouter / a/B ", "ULTRA", "Opus", "fable", "haiku", "sonnet", "mimo/", "nobody/m", None]
    assert list(map(client.models.resolve, names)) == ["openrouter/a/B", *["mimo/Big"] * 3, *[None] * 5]


@pytest.mark.parametrize(
    ("name", "changes", "cure"),
    [
        ("nobody/m", {}, "anthropic, openai"),
        ("mimo/m", {"MIMO_API_KEY": " "}, "Set MIMO_API_KEY"),
        ("mimo/m", {"MIMO_API_KEY": "abc\nX-Evil: 1"}, "Copy it again"),
        ("mimo/m", {"MIMO_BASE_URL": "localhost:80"}, "MIMO_BASE_URL"),
        ("mimo/m", {"MIMO_BASE_URL": "http://models..invalid/v1"}, "MIMO_BASE_URL"),
        (CHAT, {"OPENAI_BASE_URL": ""}, "Set OPENAI_BASE_URL"),
        ("local/qwen3.5-4b", {}, "not downloaded"),
        ("local/nothing.gguf", {}, "no model file"),
    ],
)
def test_refusals_name_the_cure(client, stage, monkeypatch, name, changes, cure):
    for variable, value in changes.items():
        monkeypatch.setenv(variable, value)
    with pytest.raises(Refused, match=cure):
        client.open(name)
    assert not stage.everything


def test_a_changed_key_takes_effect(client, stage, monkeypatch, vault):
    assert client.open("mimo/m") is client.open("MIMO/m")
    monkeypatch.setenv("MIMO_API_KEY", " second\n")
    client.ask("mimo/m")
    monkeypatch.delenv("MIMO_API_KEY")
    for key in ("third", "fourth"):
        save_key("MiMo", f" {key} ")
        client.ask("mimo/m")
    sent = [request.headers["authorization"] for request in stage.requests]
    assert sent == ["Bearer second", "Bearer third", "Bearer fourth"]


def test_a_key_goes_only_to_its_own_provider(client, stage, monkeypatch):
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "key-of-others")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "Authorization: key-of-others\nX-Team: key-of-others")
    keyless = {"address": stage.url, "needs_key": False}
    client.configure(
        providers={"lab": keyless, "den": keyless | {"wire": "messages"}, "openai-compatible": keyless}
    )
    for name in ("lab/m", "den/m", CHAT):
        client.ask(name)
    assert not [request.path for request in stage.everything if "key-of" in str(request.headers)]
    client.ask("anthropic/m")
    assert [value for value in stage.requests[-1].headers.values() if "key-of" in value] == [
        "key-of-anthropic"
    ]


def test_a_key_saved_for_openai_never_goes_to_another_server(client, stage, monkeypatch, vault):
    monkeypatch.delenv("OPENAI_API_KEY")
    save_key("openai", "the-real-one")
    client.ask(CHAT)
    with pytest.raises(Refused, match="OPENAI_BASE_URL"):
        client.open("openai/m")
    assert "the-real-one" not in str(stage.requests[0].headers)


def test_a_redirect_is_not_followed(client, stage):
    stage.answers = [(307, {}, {"Location": f"{stage.url}/elsewhere"})]
    with pytest.raises(ModelFailed, match="redirects"):
        client.ask("anthropic/m")
    assert len(stage.everything) == 1


def test_a_proxy_is_used_except_for_loopback(client, stage, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", stage.url)
    monkeypatch.setenv("MIMO_BASE_URL", "http://models.invalid/v1")
    client.ask("mimo/m")
    client.ask(CHAT)
    paths = [request.path for request in stage.requests]
    assert paths == ["http://models.invalid/v1/chat/completions", "/v1/chat/completions"]


def test_prices(client, stage):
    stage.answers = [stage.chat({"content": "ok"}, prompt_tokens_details={"cached_tokens": 800})]
    assert (client.ask(CHAT).usage.cost, client.open(CHAT).priced) == (None, False)
    client.configure(prices={"OpenAI-Compatible/m": {"input": 10, "output": 100, "cached": 1}})
    assert client.ask(CHAT).usage.cost == pytest.approx(0.002 + 0.0008 + 0.01)

    stage.answers = [stage.messages(cache_read_input_tokens=1000, cache_creation_input_tokens=100)]
    listed = "anthropic/claude-haiku-4-5"
    assert client.ask(listed).usage.cost == pytest.approx((10 * 1 + 1000 * 0.1 + 100 * 1.25 + 5 * 5) / 1e6)
    assert client.open(listed).window == 200_000 - 32_000
    assert not client.open("anthropic/claude-unheard-of").priced


def test_only_what_is_in_use_is_imported(stage):
    program = (
        "import asyncio, sys; from mimoflow_desktop.agents.models.catalog import Models, Settings;"
        "heavy = {'genai_prices', 'keyring', 'aiohttp', 'huggingface_hub'};"
        "print(*heavy & set(sys.modules), end='|');"
        f"asyncio.run(Models(Settings).open('{CHAT}')); print(*sorted(heavy & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "|aiohttp\n"


def test_the_window_is_asked_of_the_server(client, stage):
    stage.pages["/v1/models"] = (
        200,
        {"data": [{"id": "x", "max_model_len": 9}, {"id": "m", "max_model_len": 9000}]},
    )
    client.ask(CHAT)

    async def learnt(model):
        while model.window is None:
            await asyncio.sleep(0.01)
        return model.window

    assert client.run(asyncio.wait_for(learnt(client.open(CHAT)), 20)) == 6000


def test_ollama_never_gets_more_than_it_holds(client, stage):
    loaded = []
    stage.pages["/api/ps"] = lambda _: (200, {"models": loaded})
    stage.pages["/api/generate"] = lambda _: (
        200,
        loaded.append({"name": "m:latest", "context_length": 3000}),
    )
    assert client.ask("ollama/m").usage.cost == 0
    assert (client.open("ollama/m").window, client.heard.waits[0].why) == (2000, "loading")
    for text in ("word " * 3000, "1234567890" * 300, "项目" * 1500):
        with pytest.raises(Overflow, match="OLLAMA_CONTEXT_LENGTH"):
            client.ask("ollama/m", Prompt(text))
    assert len(stage.requests) == 1
    loaded[0]["context_length"] = 30_000
    assert client.ask("ollama/m", Prompt("word " * 3000)).text == "ok"


def test_choices(client, stage, monkeypatch, tmp_path):
    for name in [
        name for name in os.environ if name.endswith(("_API_KEY", "_BASE_URL")) and "MIMO" not in name
    ]:
        monkeypatch.delenv(name)
    (tmp_path / "a.gguf").write_bytes(b"GGUF")
    client.configure(
        default="lite",
        groups={"lite": "ollama/m"},
        providers={"MiMo": {"models": ["m"], "seats": 3}},
        local_folder=str(tmp_path),
    )
    assert client.run(client.models.choices()) == [
        "ollama/m",
        "mimo/m",
        f"local/{tmp_path.as_posix()}/a.gguf",
    ]
    assert client.open("mimo/a").seats is client.open("mimo/b").seats
    assert (client.open("mimo/a").seats.size, stage.everything) == (3, [])


def test_without_a_keyring_a_key_is_kept_in_memory_alone(client, stage, home):
    client.configure(providers={"my-lab": {"address": stage.url}})
    assert save_key("My-Lab", "abc") == key_source("my-lab") == "memory"
    client.ask("my-lab/m")
    assert stage.requests[0].headers["authorization"] == "Bearer abc"
    assert "abc" not in os.environ.values()
    delete_key("my-lab")
    assert find_key("my-lab") is None
    assert not home.exists()


def test_a_command_sees_no_credential():
    secret = ["MIMO_API_KEY", "gh_token", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "SSH_AUTH_SOCK"]
    plain = dict.fromkeys(
        ["PATH", "PWD", "TOKENIZERS_PARALLELISM", "GIT_AUTHOR_NAME", "GIT_CONFIG_KEY_0"], "x"
    )
    assert without_keys(plain | dict.fromkeys(secret, "x") | {"DB": "postgres://me:pw@localhost/db"}) == plain
