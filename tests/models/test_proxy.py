"""A proxy gets its password and never the key, and no error shows either."""

import asyncio
import base64

import pytest

from mimoflow_desktop.agents.tools.web.http_client import HttpClient, Unreachable
from mimoflow_desktop.core.errors import NeedsPerson
from support.stage import Handler

ADDRESS = "https://models.invalid/v1"


@pytest.fixture(autouse=True)
def refused_tunnels(monkeypatch):
    monkeypatch.setattr(Handler, "do_CONNECT", Handler.answer, raising=False)


@pytest.mark.parametrize(
    ("written", "meant"),
    [("open/sesame", "open/sesame"), ("芝麻sesame", "芝麻sesame"), ("%40sesame", "@sesame")],
)
def test_a_tunnel_is_asked_for_with_the_password_alone(client, stage, monkeypatch, written, meant):
    monkeypatch.setenv("HTTPS_PROXY", stage.url.replace("://", f"://me:{written}@"))
    monkeypatch.setenv("DEEPSEEK_BASE_URL", ADDRESS)
    with pytest.raises(NeedsPerson) as paused:
        client.ask("deepseek/m", outage_seconds=0.01)
    assert "sesame" not in str(paused.value)
    headers = stage.everything[0].headers
    assert headers["Proxy-Authorization"] == f"Basic {base64.b64encode(f'me:{meant}'.encode()).decode()}"
    assert "key-of" not in str(headers)


def test_a_web_tool_does_not_show_the_password_to_its_agent(stage, monkeypatch):
    async def fetch():
        http = HttpClient()
        try:
            await http.request("GET", ADDRESS)
        finally:
            await http.close()

    monkeypatch.setenv("HTTPS_PROXY", stage.url.replace("://", "://me:sesame@"))
    with pytest.raises(Unreachable, match="404") as failed:
        asyncio.run(fetch())
    assert "sesame" not in str(failed.value)
