"""Our permissions hold for an outside agent, or it is refused."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from mimoflow_desktop.agents.models import outside_agents
from mimoflow_desktop.agents.outside import launch
from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.core.commands import Tell
from support.runner import errors


@pytest.mark.parametrize(
    ("step", "options", "allow", "why"),
    [
        ("E('x')", "{}", [], "--allow edit:x"),
        ("E('x')", "{readOnly: true}", ["all"], "read-only"),
        ("E('x')", "{tools: ['read']}", ["all"], "not given the tool edit"),
        ("E('../x')", "{}", ["all"], "--allow external:"),
        ("E('.git/hooks/x')", "{}", ["all", "external:/*"], "git's own folder"),
        ("{own: {kind: 'read', path: '.env'}}", "{}", ["all"], "--allow external:.env"),
        ("{own: {kind: 'search', pattern: '/outside/**/*.txt'}}", "{}", ["all"], "--allow external:/outside"),
        ("{own: {kind: 'search', pattern: '../*'}}", "{}", ["all"], "--allow external:"),
        ("{own: {kind: 'execute', command: 'ls'}}", "{}", ["bash"], "web: *"),
        ("{own: {kind: 'execute', command: 'echo mimoflow_bash'}}", "{}", ["web"], "--allow 'bash:echo"),
        ("{own: {kind: 'execute', command: 'mimoflow/deploy'}}", "{}", ["web"], "bash: mimoflow/deploy"),
        ("{own: {kind: 'execute', command: 'ls', title: 'mcp.mimoflow.bash'}}", "{}", ["web"], "bash: ls"),
        ("{own: {kind: 'fetch', query: 'a', title: 'mimoflow_websearch'}}", "{}", [], "permission for web"),
        (
            "{own: {kind: 'fetch', url: 'https://example.invalid/a'}}",
            "{}",
            [],
            "--allow 'web:https://example",
        ),
        ("{own: {kind: 'read'}}", "{}", ["all"], "did not say which file"),
        ("{own: {kind: 'other'}}", "{}", [], "--allow mcp:scripted/other"),
    ],
)
def test_a_call_of_its_own_is_refused_as_ours_would_be(flow, step, options, allow, why):
    view = flow.run(f"return agent(P('a', {step}, HEARD), {options})", allow=allow)
    (refusal,) = errors(view)
    assert view.ended.result.endswith(" rejected") and why in refusal


def test_its_requests_reach_the_inbox_and_a_note_reaches_it(attended, project):
    view = attended.start("return agent(P('a', E('a.txt'), {say: 'first'}, HEARD))")
    (item,) = attended.until(lambda: attended.service.inbox.items)
    assert (item.need.kind, item.need.subject) == ("edit", "a.txt") and "-alpha\n+new" in item.need.diff
    assert project.read("a.txt") == "alpha\n"
    attended.steer(view, Tell(1, "Mind the gap."))
    attended.answer(item, "once")
    assert "Mind the gap." in attended.finish(view).ended.result
    assert (project.read("a.txt"), view.files) == ("new", ["a.txt"])


def test_one_that_should_ask_is_stopped_at_an_edit_that_no_rule_covers(flow, project):
    edits = ", ".join(f"{{own: {{kind: 'edit', path: '{x}', content: 'new', asks: false}}}}" for x in "xy")
    view = flow.run(f"return agent(P('a', {edits}, {{say: 'ok'}}))", allow=["edit:x"])
    assert (view.ended.result, view.files) == (None, ["x", "y"])
    assert "changed y without asking" in view.agents[1].failure.detail


def test_its_settings_stay_frozen_in_a_folder_that_the_user_moved(monkeypatch, tmp_path):
    for name, file in (("CLAUDE_CONFIG_DIR", "settings.json"), ("CODEX_HOME", "config.toml")):
        monkeypatch.setenv(name, str(tmp_path))
        (tmp_path / file).touch()
    frozen = [path.name for row in outside_agents.BUILT_IN for path in launch._paths(row.frozen)]
    assert frozen == ["settings.json", "config.toml"]


def test_one_that_does_not_ask_needs_everything_granted(flow):
    flow.configure(asks=False)
    failure = flow.run("return agent('a')", allow=["bash", "edit:docs"]).agents[1].failure
    assert failure.reason == "spawn-reject" and "--allow edit --allow web" in failure.detail
    assert "list of tools" in errors(flow.run("return agent('a', {tools: ['read']})", allow=["all"]))[0]
    assert not flow.agents


def test_without_a_sandbox_it_needs_external_and_cannot_be_read_only(flow, monkeypatch):
    monkeypatch.setattr(sandbox, "detect", lambda: ("none", "there is none"))
    assert "--allow 'external:" in errors(flow.run("return agent('a')", allow=["all"]))[0]
    view = flow.run("return agent('a', {readOnly: true})", allow=["all", "external"])
    assert "cannot be kept read-only" in errors(view)[0] and not flow.agents


def test_the_sandbox_holds_one_that_never_asks(flow, project, monkeypatch, tmp_path):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "SCRIPTED_TOKEN"):
        monkeypatch.setenv(name, "set")
    for name in (".gemini/login", ".ssh/key"):
        (Path.home() / name).parent.mkdir()
        (Path.home() / name).write_text("mine")
    project.write(".env", "KEY=1")
    program = shutil.copy(Path(__file__).with_name("scripted_agent.py"), Path.home())
    flow.configure(
        command=[sys.executable, program], asks=False, state=["~/.gemini/"], pass_env=["SCRIPTED_TOKEN"]
    )
    tries = {
        "(cwd / 'x').write_text('no')": "Read-only file system",
        "(Path.home() / 'x').write_text('no')": "Read-only file system",
        "(cwd / '.env').read_text()": "Permission denied",
        "(Path.home() / '.ssh/key').read_text()": "No such file or directory",
        "(Path.home() / '.gemini/login').read_text()": "mine",
        "(Path.home() / '.gemini/login').write_text('fresh')": "5",
        "[name for name, value in os.environ.items() if value == 'set']": "['SCRIPTED_TOKEN']",
    }
    steps = json.dumps([{"unasked": source} for source in tries])
    body = f"return agent(P('a', ...{steps}, B('cat ~/.gemini/login'), HEARD), {{readOnly: true}})"
    view = flow.run(body, allow=["bash", "web"], limits={"identical_calls": 20})
    assert errors(view) == []
    heard = view.ended.result.splitlines()
    assert heard[-len(tries) - 2 : -2] == list(tries.values())
    assert "No such file" in heard[-2]  # our own shell still cannot see its login


def test_one_installed_in_tmp_finds_its_libraries(flow):
    with tempfile.TemporaryDirectory(dir=sandbox.TMP) as prefix:
        program, library = Path(prefix, "bin/agent"), Path(prefix, "lib/words")
        for path, text in ((program, f"#!/bin/sh\ncat {library} >&2\n"), (library, "from the library")):
            path.parent.mkdir()
            path.write_text(text)
        program.chmod(0o755)
        flow.configure(command=[str(program)])
        assert "from the library" in flow.run("return agent('a')").agents[1].failure.detail
