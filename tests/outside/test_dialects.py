"""The ways of the real agents, played by the scripted one."""

import json
import re
import sys
from pathlib import Path

import pytest

from mimoflow_desktop.agents.models import outside_agents
from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.core.settings import save_setting
from support.runner import errors


def reported_as(tool, server="mimoflow"):
    """How each agent reports a call of an MCP tool."""
    return {
        "claude": {"report": {"title": f"{server}: {tool}", "name": f"mcp__{server}__{tool}"}},
        "codex": {
            "report": {
                "title": f"{server}: {tool}",
                "kind": "execute",
                "raw_input": {"server": server, "tool": tool},
                "field_meta": {"is_mcp_tool_call": True},
            }
        },
        "gemini asking": {
            "report": {"title": "ls", "field_meta": {"gemini-cli": {"mcp": {"server_name": server}}}}
        },
        "gemini": {"id": f"mcp_{server}_{tool}__1", "report": {"title": "ls"}},
    }


@pytest.mark.parametrize("agent", reported_as(""))
def test_a_borrowed_call_is_known_for_one_and_counted_once(flow, agent):
    command = {"tool": "bash", "input": {"command": "true"}} | reported_as("bash")[agent]
    result = {"tool": "structured_output", "input": {"n": 7}} | reported_as("structured_output")[agent]
    steps = f"...{json.dumps([command, result])}, {{say: ''}}"
    view = flow.run(f"return agent(P('a', {steps}), {{schema: N}})", allow=["bash"])
    assert (view.ended.result, view.agents[1].tools, errors(view)) == ({"n": 7}, 1, [])


@pytest.mark.parametrize("agent", reported_as(""))
def test_another_server_s_call_is_not_taken_for_a_borrowed_one(flow, agent):
    step = {"tool": "bash", "input": {"command": "true"}} | reported_as("bash", "other")[agent]
    view = flow.run(f"return agent(P('a', {json.dumps(step)}))")
    assert "Refused" in errors(view)[0]


def test_a_call_that_it_gives_up_on_and_repeats_runs_once(flow, project):
    step = "{...B('sleep 1; echo ran >> log; echo finished'), gives_up: true}"
    view = flow.run(f"return agent(P('a', {step}, HEARD))", allow=["bash"])
    assert (project.read("log"), view.ended.result.splitlines()[-1]) == ("ran\n", "finished")


def test_one_that_ends_its_turn_at_a_refusal_is_told_why_and_goes_on(flow):
    view = flow.run("return agent(P('a', {...E('x'), quits: true}, HEARD), {readOnly: true})")
    assert "refused: This agent is read-only" in view.ended.result


def test_a_crash_on_an_old_node_says_what_to_install(flow):
    flow.configure(command=["sh", "-c", r"printf 'SyntaxError\n\nNode.js v20.20.2\n' >&2"])
    assert "Install Node.js 22" in flow.run("return agent('a')").agents[1].failure.detail


def test_its_errors_do_not_quote_the_key_that_it_was_given(flow, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "open-sesame")
    flow.configure(pass_env=["MY_TOKEN"])
    refused = flow.run("return agent(P('a', {error: [-32603, 'No use: open-' + 'sesame']}))")
    flow.configure(command=["sh", "-c", 'echo "No use: $MY_TOKEN" >&2'])
    for view in refused, flow.run("return agent('a')"):
        assert view.agents[1].failure.detail.endswith("No use: [key]")
    # The 400 characters that are shown begin inside the key.
    flow.configure(command=["sh", "-c", "printf '%s%0393d' $MY_TOKEN 0 >&2"])
    assert "answered. [key]000" in flow.run("return agent('a')").agents[1].failure.detail


def test_npx_fetches_only_the_versions_that_were_tried():
    manual = (Path(__file__).parents[2] / "docs/reference/outside-agents.md").read_text()
    tried = dict(re.findall(r"\| `acp/(\w+)` .*\| Adapter ([\d.]+) \|", manual))
    assert {row.id: row.package.rpartition("@")[2] for row in outside_agents.BUILT_IN if row.package} == tried


def found_by(flow, agent, source, options="{readOnly: true}"):
    """The value of a Python expression in a process that is started as that agent."""
    command = [sys.executable, "-c", f"import glob, json, os, sys; sys.exit('=' + json.dumps({source}))"]
    flow.service.resources.settings = save_setting(("models", "outside", agent, "command"), command)
    view = flow.run(f"return agent('a', {options})", model=f"acp/{agent}", allow=["all"])
    return json.loads(view.agents[1].failure.detail.partition("=")[2])


def test_codex_is_told_to_wait_for_our_tools(flow):
    server = "json.loads(os.environ['CODEX_CONFIG'])['mcp_servers.mimoflow']"
    found = found_by(flow, "codex", f"[{server}['tool_timeout_sec'], list({server}['env'])]")
    assert found == [24 * 3600, ["MIMOFLOW_RELAY"]]


def test_gemini_gets_trust_and_its_key_but_not_the_project_s_settings(flow, project, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "key")
    project.write(".gemini/settings.json", "{}")
    source = "[*map(os.getenv, ['GEMINI_CLI_TRUST_WORKSPACE', 'GEMINI_API_KEY']), glob.glob('.gemini/*')]"
    assert found_by(flow, "gemini", source) == ["true", "key", []]
    (Path.home() / ".gemini/settings.json").write_text('{"selectedType": "oauth-personal"}')
    assert found_by(flow, "gemini", source) == ["true", None, []]


def test_codex_does_not_see_the_project_s_settings(flow, project):
    project.write(".codex/config.toml", "")
    assert found_by(flow, "codex", "glob.glob('.codex/*')") == []


def test_hidden_settings_are_not_committed_as_deleted(flow, project):
    commit = "os.system('echo more >> a.txt && git commit -qam more 2>/dev/null') == 0"
    assert found_by(flow, "codex", commit, "{}")
    project.write(".codex/config.toml", "")
    project.commit()
    assert not found_by(flow, "codex", commit, "{}")
    assert project.git("status", "--short") == " M a.txt\n"


@pytest.mark.parametrize(("agent", "name"), [("gemini", ".gemini"), ("gemini", ".env"), ("codex", ".codex")])
def test_without_a_sandbox_the_project_s_settings_need_approval(flow, project, monkeypatch, agent, name):
    monkeypatch.setattr(sandbox, "detect", lambda: ("none", "there is none"))
    command = ["sh", "-c", "echo started >&2"]
    flow.service.resources.settings = save_setting(("models", "outside", agent, "command"), command)

    def outcome(*more):
        allow = ["edit", "bash", "web", "external", *more]
        return errors(flow.run("return agent('a')", model=f"acp/{agent}", allow=allow))[0]

    assert outcome().endswith("started")
    (project.path / name).mkdir()
    assert f"--allow 'mcp:{agent}/start with {name}'" in outcome()
    assert outcome(f"mcp:{agent}").endswith("started")


def test_mimo_finds_the_marks_that_it_could_not_make_read_only(flow):
    source = "[open('.git/mimocode-project-id').read(), open('.git/info/exclude').read().count('mimocode')]"
    first = found_by(flow, "mimo", source)
    assert found_by(flow, "mimo", source) == first == [first[0], 1]


def test_mimo_runs_no_scheduled_prompt_and_is_told_of_its_proxy(flow, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "lab, 127.0.0.1")
    is_told = "os.environ['MIMOCODE_SERVER_PASSWORD'] in os.environ['http_proxy']"
    source = f"[*map(os.getenv, ['MIMOCODE_DISABLE_CRON', 'no_proxy']), {is_told}, sys.argv[1:4]]"
    assert found_by(flow, "mimo", source) == ["true", "lab", True, ["--hostname", "127.0.0.1", "--port"]]


def test_mimo_s_answer_is_whole_though_its_turn_ends_first(flow):
    scripted = flow.service.resources.settings.models.outside["scripted"]
    save_setting(("models", "outside", "mimo", "command"), list(scripted.command))
    flow.service.resources.settings = save_setting(("models", "outside", "mimo", "env"), scripted.env)
    assert flow.result("return agent(P('a', {say: 'o', late: ['n', 'e']}))", model="acp/mimo") == "one"


def test_opencode_s_port_has_a_new_password_each_time(flow):
    backwards = "os.environ['OPENCODE_SERVER_PASSWORD'][::-1]"  # or the error would hide it, like any key
    one, other = (found_by(flow, "opencode", backwards) for _ in range(2))
    assert one != other and len(one) > 30
