import base64
import json
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from mimoflow_desktop.agents.permissions.rules import rules_for
from mimoflow_desktop.agents.tools.mcp.servers import tool_name
from mimoflow_desktop.agents.tools.tool import IMAGE_BYTES
from mimoflow_desktop.core.conversation import Image
from mimoflow_desktop.core.settings.tools import McpServer
from support.socks import socks_proxy

SERVER = str(Path(__file__).with_name("mcp_server.py"))


def declare(bench, **servers):
    bench.file(".mcp.json", "\ufeff" + json.dumps({"mcpServers": servers}, indent=1).replace("\n", "\r\n"))


def offered(box):
    return [spec.name.removeprefix("mcp__small__") for spec in box.specs if spec.name.startswith("mcp")]


def test_a_projects_server_from_approval_to_its_end(bench, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-1")
    monkeypatch.setenv("DB_TOKEN", "t-1")
    declare(
        bench, small={"command": sys.executable, "args": [SERVER], "env": {"GIVEN": "${DB_TOKEN}${NO:-!}"}}
    )
    assert (offered(bench.box(["read"])), bench.needs) == ([], [])
    assert offered(bench.box()) == offered(bench.box()) == []
    (need,) = bench.needs
    assert SERVER in need.subject and "$DB_TOKEN" in need.subject

    bench.allow(*rules_for(need), "mcp:small/variable")
    box = bench.box()
    assert offered(box) == offered(bench.box(["mcp__small"])) == ["die", "divide", "header", "variable"]
    assert offered(bench.box(read_only=True)) == offered(bench.box(["mcp__small__variable"])) == ["variable"]

    def call(tool, **arguments):
        return bench.call(f"mcp__small__{tool}", box, **arguments)

    names = ("GIVEN", "DB_TOKEN", "OPENAI_API_KEY")
    assert [call("variable", name=name).text for name in names] == ["t-1!", "unset", "unset"]
    assert call("divide", a=6, b=2).refused
    bench.allow("mcp")
    assert call("divide", a=6, b=2).text == "3"
    assert bench.changes == [False, False, False, True]
    assert call("divide", a=6, b=0).failed and call("die").failed
    restarted = int(call("variable", name="pid").text)
    bench.wait(bench.tools.close())
    assert not psutil.pid_exists(restarted)


def test_the_users_server_over_http(bench, monkeypatch):
    monkeypatch.setenv("DB_TOKEN", "t-1")
    with subprocess.Popen([sys.executable, SERVER, "http"], stdout=subprocess.PIPE, text=True) as process:
        try:
            url = f"http://127.0.0.1:{int(process.stdout.readline())}/mcp"
            bench.configure(mcp={"small": McpServer(url=url, headers={"X-Token": "${DB_TOKEN}"})})
            assert (bench.box().problems, bench.needs) == ([], [])
            bench.allow("mcp")
            assert bench.call("mcp__small__header", name="x-token").text == "t-1"
        finally:
            process.kill()
    assert bench.call("mcp__small__divide", a=1, b=1).failed


@pytest.mark.parametrize(("kind", "path"), [("http", "mcp"), ("sse", "sse")])
def test_only_a_remote_server_is_reached_through_the_proxy(bench, monkeypatch, kind, path):
    bench.allow("mcp")
    with subprocess.Popen([sys.executable, SERVER, kind], stdout=subprocess.PIPE, text=True) as process:
        try:
            with socks_proxy(port := int(process.stdout.readline())) as proxy:
                monkeypatch.setenv("ALL_PROXY", f"socks://127.0.0.1:{proxy.port}")
                for host, asked in (f"127.0.0.1:{port}", set()), ("mcp.invalid", {("", "mcp.invalid")}):
                    server = McpServer(url=f"http://{host}/{path}", type=kind, headers={"X-Token": "t-1"})
                    bench.configure(mcp={"small": server})
                    result = bench.call("mcp__small__header", bench.box(), name="x-token")
                    assert (result.text, set(proxy.asked)) == ("t-1", asked)
        finally:
            process.kill()


def test_a_broken_entry_is_explained_and_costs_no_other_tool(bench, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-1")
    bench.allow("mcp")
    declare(
        bench,
        empty={},
        leak={"command": "true", "args": ["${OPENAI_API_KEY}"]},
        missing={"command": "no-such-program"},
        quits={"command": "sh", "args": ["-c", "exec >&-; echo last words >&2"]},
    )
    box = bench.box()
    causes = ["either `command` or `url`", "provider's key", "no-such-program", "last words"]
    assert len(box.specs) == 9
    assert [cause in problem for cause, problem in zip(causes, box.problems, strict=True)] == [True] * 4
    bench.file(".mcp.json", "{")
    assert ".mcp.json cannot be used" in bench.box().problems[0]


def test_a_server_that_prints_its_key_as_it_fails_does_not_get_it_into_the_run(bench, monkeypatch):
    monkeypatch.setenv("DB_TOKEN", "open-sesame")
    script = 'echo "$TOKEN was refused" >&2'
    bench.configure(mcp={"db": McpServer("sh", ["-c", script], {"TOKEN": "${DB_TOKEN}"})})
    assert bench.box().problems[0].endswith("[key] was refused")
    script = "printf '%s%0493d' $TOKEN 0 >&2"  # the 500 characters that are shown begin inside the key
    bench.configure(mcp={"db": McpServer("sh", ["-c", script], {"TOKEN": "${DB_TOKEN}"})})
    assert "stderr: [key]000" in bench.box().problems[0]


def test_schemas_and_images_reach_the_model_in_a_form_that_providers_take(bench):
    bench.allow("mcp")
    declare(
        bench, odd={"command": sys.executable, "args": [str(Path(SERVER).with_name("odd_mcp_server.py"))]}
    )
    (spec,) = bench.box(["mcp"]).specs
    text = {"type": "string"}
    assert spec.parameters == {"type": "object", "properties": {"data": text, "url": text}}

    def show(content):
        return bench.call("mcp__odd__show", data=base64.b64encode(content).decode())

    jpeg = show(b"\xff\xd8\xff")
    assert (jpeg.text, jpeg.images) == ("[An image]", [Image("image/jpeg", "/9j/")])
    for result in show(b"<svg/>"), show(b"\x89PNG" + bytes(IMAGE_BYTES)):
        assert result.images == [] and "cannot be shown" in result.text and len(result.text) < 200


def test_tool_names_suit_every_provider_and_stay_apart():
    names = {tool_name("a b", tool) for tool in ("查", "写", "x" * 80, "x" * 81, "a.b", "a_b")}
    assert len(names) == 6 and all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) for name in names)
