"""A proxy gets its password and never the key, and no error shows either."""

import asyncio
import base64

import pytest

from mimoflow_desktop.agents.tools.web.http_client import HttpClient, Unreachable
from mimoflow_desktop.core.errors import NeedsPerson, Refused
from support.socks import socks_proxy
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


@pytest.mark.parametrize("scheme", ["socks5", "SOCKS5H", "socks"])
def test_models_and_web_tools_go_through_a_socks_proxy_by_name(client, stage, monkeypatch, scheme):
    async def fetch():
        http = HttpClient()
        try:
            return await http.request("GET", "http://pages.invalid/page")
        finally:
            await http.close()

    stage.pages["/page"] = 200, {"found": True}
    monkeypatch.setenv("DEEPSEEK_BASE_URL", "http://models.invalid/v1")
    with socks_proxy(stage.server_port) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:open/%40@127.0.0.1:{proxy.port}")
        assert client.ask("deepseek/deepseek-flash").text == "ok"
        assert client.run(fetch()).status == 200
        client.ask("openai-compatible/m")  # on loopback, so not through it
    assert proxy.asked == [("me:open/@", "models.invalid"), ("me:open/@", "pages.invalid")]


def test_a_socks_proxy_that_is_none_pauses_the_run(client, stage, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_BASE_URL", ADDRESS)
    with socks_proxy(stage.server_port) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://me:sesame@127.0.0.1:{proxy.port}")
    with pytest.raises(NeedsPerson, match="proxy") as paused:
        client.ask("deepseek/m", outage_seconds=0.01)
    assert "sesame" not in str(paused.value)


@pytest.mark.parametrize(
    "proxy", ["ftp://127.0.0.1:1", "socks5://127.0.0.1:port", "socks5://我:们@127.0.0.1:1"]
)
def test_a_proxy_that_cannot_be_read_is_named(client, monkeypatch, proxy):
    monkeypatch.setenv("DEEPSEEK_BASE_URL", ADDRESS)
    monkeypatch.setenv("ALL_PROXY", proxy)
    with pytest.raises(Refused, match=r"ALL_PROXY must be like|must be ASCII"):
        client.open("deepseek/m")
