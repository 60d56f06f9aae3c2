import asyncio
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
    assert "scripted · Ollama" in found and found[0].endswith("ANTHROPIC_API_KEY")
    assert click_run(set_up).ended.result == "ok"
    assert load_settings().models.default == "lmstudio/scripted"


def test_a_key_goes_to_the_keyring_or_says_why_not(set_up, monkeypatch, home, qtbot):
    qtbot.keyClicks(control(set_up, "Provider"), "X")
    enter(set_up, "Key", " sk-typed-by-hand ", finish=True)
    set_up.sees("Set MIMO_API_KEY in the environment instead")
    use_keyring(monkeypatch)
    set_up.click("Save and use")
    assert click_run(set_up).options.model == "mimo/mimo-v2.6-pro"
    assert keyring.get_password("mimoflow", "mimo") == "sk-typed-by-hand"
    assert not [path for path in home.glob("*.*") if b"sk-typed" in path.read_bytes()]


def test_a_download_waits_for_a_click_shows_progress_and_can_be_cancelled(set_up, monkeypatch, home, qtbot):
    finish = asyncio.Event()

    async def download(offer, progress):
        progress(offer.size // 2, offer.size)
        await finish.wait()
        (path := home / "models" / offer.source).parent.mkdir(parents=True)
        path.write_bytes(b"GGUF")

    monkeypatch.setattr(files, "download", download)
    local = set_up.screen.launcher.setup.local
    set_up.until(local.download.isVisible)
    assert local.download.text().endswith("GB") and not local.progress.isVisible()
    set_up.click(local.download.text())
    set_up.until(lambda: local.progress.value() == 500)
    set_up.click("Cancel download")
    set_up.sees("was cancelled")
    assert load_settings().models.default is None
    finish.set()
    qtbot.keyClick(local.download, Qt.Key.Key_Space)
    set_up.until(lambda: set_up.button("Run"))
    assert load_settings().models.default == files.recommended().name


def test_a_failed_download_says_what_to_do(set_up, monkeypatch):
    monkeypatch.setattr(files, "download", AsyncMock(side_effect=Refused("[Errno -3]")))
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
    set_up.wait(set_up.desk.set(("models", "outside", "mine", "command"), [sys.executable]))
    set_up.click("Look again")
    click_row(set_up, "Models found", "acp/mine")
    set_up.until(lambda: set_up.button("Run"))
    assert load_settings().models.default == "acp/mine"


def test_with_no_model_a_described_job_waits_for_one(set_up, model):
    set_up.press("Escape")
    set_up.until(lambda: set_up.button("Set up a model…"))
    enter(set_up, "Describe a job", "check auth", finish=True)
    click_row(set_up, "Models found", "scripted · LM Studio")
    set_up.sees("Press Enter, and lmstudio/scripted writes")
    assert control(set_up, "Describe a job").text() == "check auth" and not model.log
