"""Each built-in provider's address, key, dialect and prices, and a provider of the user's own."""

import re
import sys

import pytest

from mimoflow_desktop.agents.models.base import ModelFailed
from mimoflow_desktop.agents.models.provider_rows import BUILT_IN
from mimoflow_desktop.agents.models.providers import address_of, providers
from mimoflow_desktop.agents.tools.shell.environment import without_provider_keys
from mimoflow_desktop.core.conversation import Prompt, Reply, ToolCall, ToolResult
from mimoflow_desktop.core.errors import NeedsPerson, Refused

HOSTED = [row for row in BUILT_IN if row.needs_key]
PATHS = {"chat": "/v1/chat/completions", "responses": "/v1/responses", "messages": "/v1/messages"}
COUNTER = "import pathlib, sys; f = pathlib.Path(sys.argv[1]); f.open('a').write('x'); print(f'token-no-{f.stat().st_size}')"


@pytest.mark.parametrize("row", HOSTED, ids=lambda row: row.id)
def test_a_suggested_model_gets_its_key_and_has_a_price(client, stage, row):
    assert client.ask(f"{row.id}/{row.models[0]}").text == "ok"
    sent = stage.requests[0]
    header, value = ("x-api-key", "") if row.id == "anthropic" else ("authorization", "Bearer ")
    assert (sent.path, sent.headers[header]) == (PATHS[row.wire], f"{value}key-of-{row.id}")
    assert {client.open(f"{row.id}/{model}").priced for model in row.models} == {"qwen" not in row.id}


@pytest.mark.parametrize(
    ("provider", "variable", "value", "address"),
    [
        ("azure-openai", "AZURE_OPENAI_ENDPOINT", "https://a.invalid/", "https://a.invalid/openai/v1"),
        ("bedrock", "AWS_REGION", "eu-west-1", "https://bedrock-mantle.eu-west-1.api.aws/anthropic"),
        ("vertex", "GOOGLE_CLOUD_PROJECT", "shop", "/v1/projects/shop/locations/global/endpoints/openapi"),
    ],
)
def test_a_cloud_s_address_comes_from_its_usual_variable(
    client, monkeypatch, provider, variable, value, address
):
    row = providers(client.settings.models)[provider]
    monkeypatch.delenv(f"{provider.upper().replace('-', '_')}_BASE_URL")
    with pytest.raises(Refused, match=variable):
        address_of(row)
    monkeypatch.setenv(variable, value)
    assert address_of(row).endswith(address)


@pytest.mark.parametrize("row", [row for row in HOSTED if row.key_variable], ids=lambda row: row.id)
def test_a_vendor_s_own_variable_works_and_is_kept_from_commands(client, stage, monkeypatch, row):
    monkeypatch.delenv(f"{row.id.upper()}_API_KEY")
    monkeypatch.setenv(row.key_variable, "vendors-key")
    client.ask(f"{row.id}/m")
    assert stage.requests[0].headers["authorization"] == "Bearer vendors-key"
    assert row.key_variable not in without_provider_keys(client.settings)


@pytest.mark.parametrize(
    ("name", "effort", "sent"),
    [
        ("glm/m", "none", {"thinking": {"type": "disabled"}}),
        ("qwen/m", "high", {"enable_thinking": True}),
        ("kimi/m", "medium", {"reasoning_effort": "high"}),
        ("mistral/m", "medium", {"reasoning_effort": "high"}),
        ("minimax/m", "high", {}),
    ],
)
def test_effort_in_each_dialect(client, stage, name, effort, sent):
    client.ask(name, effort=effort)
    usual = {"model", "messages", "stream", "stream_options", "tools"}
    assert {key: value for key, value in stage.requests[0].body.items() if key not in usual} == sent


@pytest.mark.parametrize("name", ["mistral/m", "openai-compatible/Devstral-Small"])
def test_mistral_s_rules_for_ids_and_roles(client, stage, name):
    call = ToolCall("call_from_another_model", "read", "{}")
    client.ask(name, Prompt("Go."), Reply(calls=[call]), ToolResult(call.id, "x"), Prompt("And?"))
    *_, said, result, bridge, told = stage.requests[0].body["messages"]
    assert re.fullmatch("[A-Za-z0-9]{9}", result["tool_call_id"])
    assert said["tool_calls"][0]["id"] == result["tool_call_id"]
    assert (bridge["role"], told["role"]) == ("assistant", "user")


@pytest.mark.parametrize(
    ("model", "prices"), [("mimo-v2.6-pro", (0.435, 0.87, 0.0036)), ("MiMo-V2.6-Flash", (0.14, 0.28, 0.0028))]
)
def test_mimo_s_prices(client, stage, model, prices):
    stage.answers = [stage.chat({"content": "ok"}, prompt_tokens_details={"cached_tokens": 800})]
    cost = (200 * prices[0] + 100 * prices[1] + 800 * prices[2]) / 1e6
    assert client.ask(f"mimo/{model}").usage.cost == pytest.approx(cost)


def test_a_gemini_model_has_its_price_under_either_name(client):
    costs = {client.ask(f"gemini/{start}gemini-2.5-flash").usage.cost for start in ("", "models/")}
    assert len(costs) == 1 and costs.pop() > 0


def test_an_unknown_cost_is_never_zero(client, stage):
    assert client.ask("ollama/big:cloud").usage.cost is None
    assert client.ask("openrouter/m").usage.cost is None
    stage.answers = [stage.chat({"content": "ok"}, prompt_tokens=0, completion_tokens=0)]
    assert client.ask("mimo/mimo-v2.6-pro").usage.cost is None


def test_headers_of_one_s_own(client, stage, monkeypatch):
    headers = {"X-Team": "search", "user-agent": "lab", "X-Gate": "Bearer ${GATE_TOKEN}"}
    client.configure(providers={"lab": {"address": stage.url, "headers": headers, "key_header": "api-key"}})
    monkeypatch.setenv("LAB_API_KEY", "lab-key")
    with pytest.raises(Refused, match="GATE_TOKEN"):
        client.open("lab/m")
    monkeypatch.setenv("GATE_TOKEN", "one\nX-Other: two")
    with pytest.raises(Refused, match="X-Gate"):
        client.open("lab/m")
    monkeypatch.setenv("GATE_TOKEN", "open-sesame")
    stage.answers = [(400, {"error": "what is open-sesame?"})]
    with pytest.raises(ModelFailed, match=r"what is \[key\]"):
        client.ask("lab/m")
    sent = stage.requests[0].headers
    assert (sent["x-team"], sent["x-gate"], sent["api-key"]) == ("search", "Bearer open-sesame", "lab-key")
    assert (sent.get_all("user-agent"), sent["authorization"]) == (["lab"], None)


def test_a_key_command_runs_once_and_again_when_its_token_expires(client, stage, tmp_path):
    command = [sys.executable, "-c", COUNTER, str(tmp_path / "runs")]
    client.configure(providers={"lab": {"address": stage.url, "key_command": command, "models": ["m"]}})
    assert "lab/m" in client.run(client.models.choices()) and not (tmp_path / "runs").exists()
    valid = ["Bearer token-no-1"]

    def answer(request):
        given = request.headers["authorization"]
        return stage.ok(request) if given in valid else (401, {"error": f"{given} has expired"})

    stage.answers = [answer]
    for runs in 1, 2:
        valid[:] = [f"Bearer token-no-{runs}"]
        assert [reply.text for reply in client.together(*(client.asking("lab/m") for _ in range(5)))] == [
            "ok"
        ] * 5
        assert (tmp_path / "runs").stat().st_size == runs
    valid.clear()
    with pytest.raises(NeedsPerson, match=r"\[key\] has expired.*key command"):
        client.ask("lab/m")


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ([sys.executable, "-c", "raise SystemExit('Log in first.')"], "gave no key: Log in first"),
        ([sys.executable, "-c", "pass"], "is empty"),
        (["no-such-program"], "`no-such-program` gave no key"),
    ],
)
def test_a_key_command_that_fails_says_why(client, stage, command, said):
    client.configure(providers={"lab": {"address": stage.url, "key_command": command}})
    with pytest.raises(Refused, match=said):
        client.open("lab/m")
