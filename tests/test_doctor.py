import json

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.cli.setup import doctor
from mimoflow_desktop.core.settings import save_setting


def checks(code):
    done = CliRunner().invoke(doctor, ["--json"], catch_exceptions=False)
    assert done.exit_code == code, done.output
    return {check["name"]: check for check in json.loads(done.output)}


def test_a_sound_set_up_passes_and_an_unlisted_model_is_noticed(model):
    save_setting(("models", "default"), "openai-compatible/scripted")
    save_setting(("models", "groups", "lite"), "openai/misspelt")
    found = checks(0)
    for name in ("Settings", "Git", "Store", "Default model", "Anthropic", "The OpenAI-compatible server"):
        assert found[name]["state"] == "ok"
    assert found["OpenAI"]["state"] == "warning" and "misspelt" in found["OpenAI"]["found"]
    assert not model.log


def test_broken_settings_store_and_git_are_each_reported(home, monkeypatch):
    home.mkdir()
    (home / "settings.toml").write_text("\ntheme = 3\n")
    (home / "store.sqlite").write_text("not a database" * 100)
    monkeypatch.setenv("PATH", str(home))
    found = checks(1)
    assert [name for name, check in found.items() if check["state"] == "failed"] == [
        "Settings",
        "Git",
        "Store",
    ]
    assert "settings.toml:2:" in found["Settings"]["found"]
    assert "move it aside" in CliRunner().invoke(doctor).output


def test_a_missing_key_and_a_wrong_address_say_what_to_set(model, monkeypatch):
    monkeypatch.setenv("MIMO_BASE_URL", model.url)
    save_setting(("models", "default"), "mimo/any")
    save_setting(("models", "providers", "lab"), {"address": "gpu box", "needs_key": False})
    found = checks(1)
    assert "MIMO_API_KEY" in found["Default model"]["found"]
    assert "LAB_BASE_URL" in found["lab"]["found"]


@pytest.mark.parametrize(
    ("spoil", "found"),
    [
        (lambda real, plan: real(replace(plan, hidden=[])), "should. A command can read hidden files."),
        (lambda real, plan: real(replace(plan, writable=[plan.folder])), "should. `mktemp` fails."),
        (lambda real, plan: ["/bin/sh", "-c", "echo unbound variable >&2; exit 65"], "unbound variable"),
    ],
)
def test_the_sandbox_is_tried_as_commands_get_it(monkeypatch, spoil, found):
    if sandbox.detect()[0] != "bubblewrap":
        pytest.skip(sandbox.report())
    assert checks(0)["Sandbox"]["state"] == "ok"
    real = sandbox.wrapper
    monkeypatch.setattr(sandbox, "wrapper", lambda plan: spoil(real, plan))
    assert checks(1)["Sandbox"]["found"].endswith(found)
