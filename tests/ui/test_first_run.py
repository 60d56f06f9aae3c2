import asyncio
import socket
import sys
from unittest.mock import AsyncMock

import keyring
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from mimoflow_desktop.agents.models.local import files
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.settings import load_settings
from support.forms import choose_workflow, click_row, click_run, control, enter, rows, use_keyring
from support.stage import Stage


@pytest.fixture
def set_up(launch, project, model, monkeypatch):
    """The model set-up, open. Every address that it may ask is the scripted server's."""
    for name in ("OLLAMA", "LMSTUDIO", "MIMO"):
        monkeypatch.setenv(f"{name}_BASE_URL", f"{model.url}/v1")
    project.workflow("return agent('hello')")
    user = launch(project.path)
    choose_workflow(user, "test")
    assert not user.button("Run")
    user.click("Set up a model…")
    return user


def test_three_clicks_from_a_running_server_to_a_run(set_up):
    click_row(set_up, "Models found", "scripted · LM Studio")
    found = rows(set_up.screen.launcher.setup.found.view)
    assert "scripted · Ollama" in found and found[0].endswith("Anthropic")
    assert click_run(set_up).ended.result == "ok"
    assert load_settings().models.default == "lmstudio/scripted"


@pytest.fixture
def server():
    """A server of the user's own, which nothing names yet."""
    with Stage.serving() as stage:
        stage.pages["/v1/models"] = 200, {"data": [{"id": "coder", "max_model_len": 32_000}]}
        yield stage


def test_from_an_empty_data_folder_to_a_run_on_one_s_own_server(set_up, server, qtbot):
    qtbot.keyClicks(set_up.window.focusWidget(), f"127.0.0.1:{server.server_port}")
    assert not server.everything
    set_up.click("Connect")
    click_row(set_up, "Its models", "coder · price unknown · 32k context")
    assert click_run(set_up).ended.result == "ok"
    assert load_settings().models.default == f"localhost-{server.server_port}/coder"


def test_a_server_that_wants_a_key_is_given_it_until_the_app_closes(set_up, server, home):
    listed = 200, {"data": [{"id": f"size-{n}"} for n in range(30)]}
    server.pages["/v1/models"] = lambda seen: (
        listed if "sesame" in str(seen.headers) else (401, {"error": "no"})
    )
    enter(set_up, "Address or key", server.url, finish=True)
    enter(set_up, "Its key", "wrong", finish=True)
    set_up.sees("refused the key")
    assert not load_settings().models.providers
    enter(set_up, "Its key", "open-sesame", finish=True)
    set_up.sees("lasts only until MiMoFlow closes")
    enter(set_up, "Search its models, or type a name", "SIZE 27", finish=True)
    set_up.press("Return")
    assert click_run(set_up).options.model.endswith("/size-27")
    assert server.requests[0].headers["authorization"] == "Bearer open-sesame"
    assert not [path for path in home.glob("*.*") if b"sesame" in path.read_bytes()]


def test_a_key_goes_nowhere_until_its_provider_is_known(set_up, monkeypatch, server, qtbot):
    use_keyring(monkeypatch)
    monkeypatch.setenv("MIMO_BASE_URL", f"{server.url}/v1")
    enter(set_up, "Address or key", " sk-typed-by-hand-0123456789 ", finish=True)
    set_up.sees("Choose whose key this is")
    assert "sk-" not in control(set_up, "Address or key").displayText() and not server.everything
    qtbot.keyClicks(control(set_up, "Provider"), "Xi")
    set_up.click("Connect")
    click_row(set_up, "Its models", "coder")
    assert click_run(set_up).options.model == "mimo/coder"
    assert keyring.get_password("mimoflow", "mimo") == "sk-typed-by-hand-0123456789"


def test_a_key_that_names_its_provider_needs_no_choice(set_up, monkeypatch, server):
    monkeypatch.setenv("GROQ_BASE_URL", f"{server.url}/v1")
    enter(set_up, "Address or key", "gsk_0123456789", finish=True)
    set_up.sees("Groq is connected, with 1 model")


def test_a_download_waits_for_a_click_shows_progress_and_can_be_cancelled(set_up, monkeypatch, home, qtbot):
    finish = asyncio.Event()

    async def download(offer, progress):
        progress(offer.size // 2, offer.size)
        await finish.wait()
        (path := home / "models" / offer.source).parent.mkdir(parents=True)
        path.write_bytes(b"GGUF")

    monkeypatch.setattr("mimoflow_desktop.runtime.setup.download_model", download)
    local = set_up.screen.launcher.setup.local
    set_up.until(local.download.isVisible)
    assert local.download.text().endswith("GB") and not local.progress.isVisible()
    set_up.click(local.download.text())
    set_up.until(lambda: local.progress.value() == 500)
    set_up.click("Cancel download")
    set_up.sees("The download has stopped")
    assert load_settings().models.default is None
    finish.set()
    qtbot.keyClick(local.download, Qt.Key.Key_Space)
    set_up.until(lambda: set_up.button("Run"))
    assert load_settings().models.default == files.recommended().name


def test_a_failed_download_says_what_to_do(set_up, monkeypatch):
    monkeypatch.setattr(
        "mimoflow_desktop.runtime.setup.download_model", AsyncMock(side_effect=Refused("[Errno -3]"))
    )
    local = set_up.screen.launcher.setup.local
    set_up.until(local.download.isVisible)
    set_up.click(local.download.text())
    set_up.sees("The download failed. Check the network")
    assert set_up.sees("[Errno -3]") is local.cause and local.download.isVisible()


def test_a_folder_of_gguf_files(set_up, tmp_path):
    def pick():
        set_up.click("Choose a GGUF folder…")
        dialog = set_up.until(lambda: set_up.visible(QFileDialog, set_up.window))[0]
        dialog.setDirectory(str(tmp_path))
        dialog.accept()

    pick()
    set_up.sees("There is no GGUF model")
    (tmp_path / "模型.gguf").write_bytes(b"GGUF")
    pick()
    set_up.until(lambda: set_up.button("Run"))
    assert control(set_up, "Model").currentText() == f"local/{tmp_path}/模型.gguf"


def test_an_installed_outside_agent_is_offered(set_up):
    set_up.wait(set_up.app.set(("models", "outside", "mine", "command"), [sys.executable]))
    set_up.click("Look again")
    click_row(set_up, "Models found", "acp/mine")
    set_up.until(lambda: set_up.button("Run"))
    assert load_settings().models.default == "acp/mine"


def test_with_no_model_a_described_job_waits_for_one(set_up, model):
    set_up.press("Escape")
    set_up.until(lambda: set_up.button("Set up a model…"))
    set_up.press("Escape")
    enter(set_up, "What should be done?", "check auth")
    set_up.click("Write a workflow for it")
    click_row(set_up, "Models found", "scripted · LM Studio")
    set_up.until(lambda: control(set_up, "Model of attempt 1").currentText() == "lmstudio/scripted")
    assert control(set_up, "What should be done?").text() == "check auth" and not model.log


def test_a_wrong_address_is_explained_and_a_right_one_s_model_can_be_tested(set_up, server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        enter(set_up, "Address or key", address, finish=True)
        assert "ssl" not in set_up.sees(f"nothing is listening at {address}").text()
    enter(set_up, "Address or key", f"127.0.0.1:{server.server_port}", finish=True)
    set_up.sees("is connected")
    set_up.press("T")
    set_up.sees("one tiny request")
    set_up.click("Close")
    assert not load_settings().models.default
