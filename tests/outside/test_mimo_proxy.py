"""The proxy that gives MiMo Code's own client the password of its own server."""

import asyncio
import base64
from contextlib import asynccontextmanager

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from yarl import URL

from mimoflow_desktop.agents.outside.mimo_proxy import password_proxy


async def echo(request):
    if request.path == "/cut":
        response = web.StreamResponse()
        await response.prepare(request)
        await response.write(b"half")
        request.transport.abort()
        return response
    logins = [request.headers.get(name) for name in ("Authorization", "Proxy-Authorization")]
    return web.json_response([*logins, request.raw_path, await request.text()])


@asynccontextmanager
async def proxied():
    """Gives a client that goes through the proxy, the address of MiMo Code's server, and the variables."""
    async with (
        password_proxy({}) as (arguments, env),
        RawTestServer(echo, port=int(arguments[-1])) as own,
        aiohttp.ClientSession(proxy=env["http_proxy"]) as client,
    ):
        yield client, f"http://127.0.0.1:{own.port}", env


def test_only_its_own_server_gets_the_password():
    async def main():
        async with proxied() as (client, own, env), RawTestServer(echo) as other:
            login = base64.b64encode(f"mimocode:{env['MIMOCODE_SERVER_PASSWORD']}".encode()).decode()
            reply = await client.post(URL(f"{own}/a?b=%2F", encoded=True), data="body")
            assert await reply.json() == [f"Basic {login}", None, "/a?b=%2F", "body"]
            assert await (await client.get(other.make_url("/"))).json() == [None, None, "/", ""]

    asyncio.run(main())


def test_the_proxy_serves_nobody_who_lacks_the_password():
    async def main():
        async with proxied() as (client, own, env):
            proxy = URL(env["http_proxy"])
            for stranger in proxy.with_user(None), proxy.with_password("guess"):
                assert (await client.get(own, proxy=stranger)).status == 407

    asyncio.run(main())


def test_a_reply_that_is_cut_arrives_cut():
    async def main():
        async with proxied() as (client, own, _):
            with pytest.raises(aiohttp.ClientError):
                await (await client.get(f"{own}/cut")).read()

    asyncio.run(main())


def test_other_hosts_are_reached_through_the_user_s_proxy(monkeypatch):
    async def main():
        async with proxied() as (client, _, _), RawTestServer(echo) as users:
            monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{users.port}")
            reply = await client.get("http://models.invalid/v1")
            assert await reply.json() == [None, None, "http://models.invalid/v1", ""]

    asyncio.run(main())


def test_a_user_who_exempts_every_host_keeps_https_direct():
    async def main():
        async with password_proxy({"NO_PROXY": "*", "HTTPS_PROXY": "http://lab:1"}) as (_, env):
            assert (env["no_proxy"], env["NO_PROXY"], env["HTTPS_PROXY"]) == ("", "", "")

    asyncio.run(main())
