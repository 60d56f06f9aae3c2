import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from PySide6.QtCore import Qt

from mimoflow_desktop.core.settings import load_settings, save_setting, settings_path
from mimoflow_desktop.ui.routes import ToSettings
from mimoflow_desktop.ui.theme.tokens import DARK, colours
from support.forms import click_row, control, enter, rows, use_keyring


def open_tab(user, name):
    user.app.go(ToSettings())
    tabs = user.screen.tabs
    at = [tabs.tabText(at) for at in range(tabs.count())].index(name)
    user.qtbot.mouseClick(tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(at).center())


@pytest.fixture
def refusing():
    """A provider that refuses any key, and repeats it."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.end_headers()
            self.wfile.write(f"Wrong: {self.headers['Authorization']}".encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_models_groups_and_prices(user):
    open_tab(user, "Models")
    enter(user, "Default model", "gpt", finish=True)
    user.sees("Write it as provider/model")
    enter(user, "Default model", "OpenAI/gpt", finish=True)
    user.click("Groups and prices")
    enter(user, "Lite", "mimo/small", finish=True)
    user.click("Add a price")
    for name, text in {"Model": "mimo/small", "Input": "$0.40", "Output": "0.8"}.items():
        enter(user, name, text)
    user.click("Save")
    click_row(user, "Prices", "mimo/small · $0.4 in · $0.8 out")
    user.click("Edit")
    enter(user, "Model", "mimo/large")
    user.click("Save")
    user.until(lambda: list(load_settings().models.prices) == ["mimo/large"])
    user.until(lambda: user.button("Add a price") and len(rows(control(user, "Prices"))) == 1)
    click_row(user, "Prices", "mimo/large · $0.4 in")
    user.click("Remove")
    user.until(lambda: user.button("Cancel"))
    user.click("Remove")
    user.until(lambda: not load_settings().models.prices)
    models = load_settings().models
    assert (models.default, models.groups) == ("openai/gpt", {"lite": "mimo/small"})


def test_a_provider_is_added_tested_and_made_the_default(user, model, refusing, monkeypatch):
    saved = use_keyring(monkeypatch)
    open_tab(user, "Providers")
    user.click("Add a provider")
    enter(user, "Name", "Lab")
    enter(user, "Address", "gpu box")
    user.click("Save")
    user.sees("is not of the form")
    enter(user, "Address", refusing)
    user.click("Save")
    click_row(user, "Providers", "lab")
    user.click("Test")
    user.sees("There is no key for lab")
    enter(user, "Key", "a-secret-key", finish=True)
    user.sees("A key is saved")
    user.click("Test")
    assert "a-secret-key" not in user.sees("refused the key").text()
    monkeypatch.setenv("LAB_BASE_URL", model.url)
    user.click("Test")
    click_row(user, "Listed models", "scripted")
    user.sees("lab/scripted is now the default")
    assert "a-secret-key" not in settings_path().read_text()
    user.click("Remove key")
    user.until(lambda: not saved)


def test_limits_are_saved_refused_and_reset(user):
    open_tab(user, "Limits")
    enter(user, "Agents working at once", "999", finish=True)
    user.sees("<= 256")
    enter(user, "Dollars for a run", "$2.50", finish=True)
    user.until(lambda: load_settings().limits.spend_usd == 2.5)
    enter(user, "Dollars for a run", "", finish=True)
    user.until(lambda: "spend_usd" not in settings_path().read_text())
    assert control(user, "Agents working at once").text() == "999"


def test_the_search_leads_to_a_folded_setting_or_a_providers_key(user):
    def find(words, *expected):
        user.press("Ctrl+F")
        enter(user, "Search settings", words)
        user.until(lambda: rows(user.screen.search.list.view) == list(expected))

    user.app.go(ToSettings())
    find("limits.turns", "Turns for an agent · Limits")
    user.press("Return")
    assert user.window.focusWidget() is control(user, "Turns for an agent")
    find("anthropic KEY", "API key for Anthropic · Providers")
    user.press("Down", "Return")
    user.sees("ANTHROPIC_API_KEY")
    assert user.window.focusWidget().placeholderText() == "Paste a key"
    find("dark", "Theme · General")
    find("zzz")
    user.sees("No setting matches")
    user.press("Escape")
    user.sees("Your providers")


def test_search_and_mcp_servers(user, qtbot, model):
    open_tab(user, "Tools")
    qtbot.keyClicks(control(user, "Search service"), "S")
    enter(user, "SearXNG address", model.url, finish=True)
    user.until(lambda: load_settings().tools.search == "searxng")
    user.click("Add a server")
    enter(user, "Name", "db")
    enter(user, "Command or address", "db-server --file 'my data.db'")
    enter(user, "Environment", "DB_TOKEN=hunter2")
    user.click("Save")
    user.sees("DB_TOKEN looks like a secret")
    enter(user, "Environment", "DB_TOKEN = ${MINE}")
    user.click("Save")
    server = user.until(lambda: load_settings().tools.mcp.get("db"))
    assert (server.command, server.args) == ("db-server", ["--file", "my data.db"])
    assert server.env == {"DB_TOKEN": "${MINE}"}
    click_row(user, "MCP servers", "db")
    user.click("Edit")
    user.click("Turned off")
    user.click("Save")
    user.until(lambda: load_settings().tools.mcp["db"].disabled)
    assert load_settings().tools.mcp["db"].args == server.args


def test_permissions_theme_and_storage(user, project, qtbot, home):
    save_setting(("projects", str(project.path), "allow"), ["edit", "bash:pytest *"])
    open_tab(user, "Permissions")
    click_row(user, "Remembered permissions", "edit")
    user.click("Remove")
    user.until(lambda: load_settings().project(project.path).allow == ["bash:pytest *"])
    (home / "models").mkdir()
    (home / "models/a.gguf").write_bytes(bytes(2_000_000))
    open_tab(user, "General")
    storage = control(user, "Storage")
    user.until(lambda: "Local models · 2.0 MB" in rows(storage))
    qtbot.keyClicks(control(user, "Theme"), "D")
    user.until(lambda: colours() is DARK)


def test_a_mistake_in_the_file_is_shown_checked_and_left_alone(user):
    settings_path().write_text("[limits]\nturns = 'many'\n")
    open_tab(user, "Limits")
    user.sees("The file is left as it is")
    enter(user, "Agents working at once", "5", finish=True)
    user.sees("settings.toml:2:", control(user, "Agents working at once").parent())
    open_tab(user, "Checks")
    user.sees("Mend the settings first")
    assert settings_path().read_text() == "[limits]\nturns = 'many'\n"


def test_an_entry_is_added_and_put_away_by_keys(user):
    open_tab(user, "Models")
    user.click("Groups and prices")
    user.click("Add a price")
    user.press("Escape")
    assert user.window.focusWidget() is user.button("Add a price")
    user.press("Space")
    user.until(lambda: user.button("Save"))
    for text in ("mimo/small", "1", "2"):
        user.qtbot.keyClicks(user.window.focusWidget(), text)
        user.press("Tab")
    user.press("Tab", "Tab", "Tab")
    assert user.window.focusWidget() is user.button("Save")
    control(user, "Output").setFocus()
    user.press("Return")
    assert user.until(lambda: load_settings().models.prices)["mimo/small"].output == 2


def test_providers_open_on_the_one_in_use(user):
    user.wait(user.app.set(("models", "default"), "deepseek/deepseek-flash"))
    user.app.go(ToSettings("providers"))
    user.sees("DEEPSEEK_API_KEY")


def test_a_provider_s_headers_and_key_command(user, model):
    open_tab(user, "Providers")
    user.click("Add a provider")
    typed = {"Name": "lab", "Address": model.url, "Key command": "vault read 'lab key'"}
    for name, text in (typed | {"Headers": "X-Api-Key: hunter2"}).items():
        enter(user, name, text)
    user.click("Save")
    user.sees("X-Api-Key looks like a secret")
    enter(user, "Headers", "X-Team: search")
    user.click("Save")
    lab = user.until(lambda: load_settings().models.providers.get("lab"))
    assert (lab.key_command, lab.headers) == (("vault", "read", "lab key"), {"X-Team": "search"})
    click_row(user, "Providers", "lab")
    user.sees("Its key comes from a command")
