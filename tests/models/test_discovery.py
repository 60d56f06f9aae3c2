"""Lists of models, pasted addresses and keys, and the test of a model."""

import os

import pytest

from mimoflow_desktop.agents.models.pasted import is_address, owner_of_key, read_address
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.model_info import KeyNeeded, ModelInfo
from mimoflow_desktop.core.settings.models import Price


def listing(*models, **more):
    return 200, {"data": [model if isinstance(model, dict) else {"id": model} for model in models], **more}


def keep_only(monkeypatch, *providers):
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_BASE_URL")) and not name.startswith(providers):
            monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("text", "name", "first"),
    [
        ("gpu-box:8000", "gpu-box-8000", "http://gpu-box:8000/v1"),
        (' "HTTP://GPU-Box:8000/v1/" ', "gpu-box-8000", "http://gpu-box:8000/v1"),
        ("http://0.0.0.0:8080/v1/chat/completions?x=1", "localhost-8080", "http://127.0.0.1:8080/v1"),
        ("10.0.0.5", "10-0-0-5", "http://10.0.0.5/v1"),
        ("llm.example.com/api/v3", "llm-example-com", "https://llm.example.com/api/v3"),
        ("http://[::1]:1234/v1/models", "localhost-1234", "http://[::1]:1234/v1"),
        (
            "https://shop.openai.azure.com/openai/deployments/x/chat/completions?api-version=1",
            "shop-openai-azure-com",
            "https://shop.openai.azure.com/openai/v1",
        ),
    ],
)
def test_an_address_in_the_forms_that_people_paste(text, name, first):
    server = read_address(text)
    assert (is_address(text), server.name, server.addresses[0]) == (True, name, first)


@pytest.mark.parametrize(
    "text", ["ftp://box", "http://", "http://box:port", "http://me:word@box", "http://a b"]
)
def test_a_bad_address_is_refused(text):
    with pytest.raises(Refused, match="Write the address as"):
        read_address(text)


@pytest.mark.parametrize(
    ("key", "owner"),
    [
        ("sk-ant-api03-x", "anthropic"),
        ("sk-or-v1-x", "openrouter"),
        ("ABSKQm/Vk+cm9==", "bedrock"),
        ("sk-0123456789", None),
        ("0123456789abcdef0123456789abcdef.AbCdEfGhIjKlMnOp", None),
    ],
)
def test_a_key_is_no_address_and_its_owner_is_not_guessed(key, owner):
    assert (is_address(key), owner_of_key(key)) == (False, owner)


def test_a_pasted_server_is_found_and_gets_no_key_of_another(client, stage, monkeypatch):
    keep_only(monkeypatch, "OPENAI_API_KEY")
    stage.pages["/models"] = listing({"id": "coder", "max_model_len": 9000}, "bge-embed")
    found = client.run(client.models.discovery.models_at(stage.url))
    assert found.models == [ModelInfo(f"localhost-{stage.server_port}/coder", None, 9000)]
    assert (found.entry["address"], found.entry["needs_key"]) == (stage.url, False)
    assert "key-of" not in str([dict(request.headers) for request in stage.everything])
    client.configure(providers={found.provider: found.entry})
    assert client.run(client.models.discovery.models_at(f"{stage.url}/")).provider == found.provider


def test_a_pasted_ollama_keeps_the_guard_on_its_window(client, stage, monkeypatch):
    keep_only(monkeypatch)
    stage.pages["/v1/models"] = listing({"id": "m", "owned_by": "library"})
    stage.pages["/api/ps"] = 200, {"models": [{"name": "m", "context_length": 3000}]}
    found = client.run(client.models.discovery.models_at(stage.url))
    client.configure(providers={found.provider: found.entry})
    assert client.ask(found.models[0].name).usage.cost == 0
    assert client.open(found.models[0].name).window == 2000


def test_a_cloud_s_address_is_taken_without_a_request(client, monkeypatch):
    keep_only(monkeypatch)
    at = client.models.discovery.models_at
    with pytest.raises(KeyNeeded):
        client.run(at("https://one.openai.azure.com/"))
    first = client.run(at("https://one.openai.azure.com/", "a-key"))
    assert (first.provider, first.confirmed) == ("azure-openai", False)
    client.configure(providers={first.provider: first.entry})
    second = client.run(at("https://two.openai.azure.com/", "a-key"))
    assert (second.provider, second.entry["like"]) == ("two-openai-azure-com", "azure-openai")


def test_openrouter_s_public_list_does_not_vouch_for_a_key(client, stage):
    priced = {"id": "a/b", "context_length": 8000, "pricing": {"prompt": "0.000002", "completion": "0.00001"}}
    stage.pages["/v1/models"] = listing(
        priced, {"id": "auto", "pricing": {"prompt": "-1", "completion": "-1"}}
    )
    stage.pages["/v1/key"] = 401, {"error": {"message": "User not found."}}
    with pytest.raises(KeyNeeded, match="OPENROUTER_API_KEY"):
        client.run(client.models.discovery.models_of("openrouter"))
    stage.pages["/v1/key"] = 200, {"data": {}}
    models = client.run(client.models.discovery.models_of("openrouter")).models
    assert models == [ModelInfo("openrouter/a/b", Price(2, 10), 8000), ModelInfo("openrouter/auto")]


def test_gemini_s_models_are_listed_with_their_prices(client, stage):
    stage.pages["/v1/models"] = listing("models/gemini-2.5-flash", "models/gemini-embedding-001")
    (model,) = client.run(client.models.discovery.models_of("gemini")).models
    assert model.name == "gemini/gemini-2.5-flash" and model.price.output > model.price.input > 0


def test_a_list_in_pages(client, stage):
    stage.pages["/v1/models"] = listing("a", has_more=True, last_id="a")
    stage.pages["/v1/models?after_id=a"] = listing("b", has_more=False)
    assert len(client.run(client.models.discovery.models_of("anthropic")).models) == 2


def test_with_no_list_the_key_is_not_said_to_work(client):
    found = client.run(client.models.discovery.models_of("glm"))
    assert (found.confirmed, found.models[0].name) == (False, "glm/glm-5.4")


def test_the_menu_has_every_model_once_it_may_ask(client, stage, monkeypatch):
    keep_only(monkeypatch, "MIMO")
    client.configure(providers={"down": {"address": f"{stage.url}/down", "needs_key": False}})
    stage.pages["/v1/models"] = listing("mimo-older", "mimo-v2.6-pro")
    pro, flash = client.run(client.models.menu())
    assert (pro.price.input, pro.context, stage.everything) == (pytest.approx(0.435), 1_048_576, [])
    whole = client.run(client.models.menu(ask=True))
    assert [model.name for model in whole] == [pro.name, flash.name, "mimo/mimo-older"]
    assert client.run(client.models.menu()) == whole and whole[2].price is None


def report(arguments):
    return {"tool_calls": [{"index": 0, "id": "c", "function": {"name": "report", "arguments": arguments}}]}


@pytest.mark.parametrize(
    ("delta", "states", "said"),
    [
        (report('{"colour": "green", "numbers": [1, 2]}'), "ok ok ok ok", "$0.000522"),
        (report('{"colour": "green", "numbers": "1, 2"}'), "ok ok failed ok", "did not fit"),
        ({"content": '<tool_call>{"name": "report"}'}, "ok failed ok", "parser"),
        ({"content": "Green."}, "ok failed ok", "did not call the tool"),
    ],
)
def test_the_test_of_a_model_says_what_works(client, stage, delta, states, said):
    stage.answers = [stage.chat(delta)]
    findings = client.run(client.models.test("mimo/mimo-v2.6-pro"))
    assert [finding.state for finding in findings] == states.split() and said in str(findings)
    assert len(stage.requests) == 1 and len(stage.requests[0].raw) < 1000


@pytest.mark.parametrize("status", [400, 401, 429, 503])
def test_the_test_of_a_model_does_not_try_again(client, stage, status):
    stage.answers = [(status, {"error": "not today"})]
    (finding,) = client.run(client.models.test("mimo/m"))
    assert (finding.state, len(stage.requests)) == ("failed", 1)
