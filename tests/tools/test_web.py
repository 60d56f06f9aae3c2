import json
from urllib.parse import parse_qs, urlsplit

import ddgs
import pytest
from ddgs.exceptions import DDGSException

from mimoflow_desktop.agents.tools.builtin import websearch
from mimoflow_desktop.agents.tools.web.http_client import HttpClient, is_public
from mimoflow_desktop.core.errors import NeedsPerson
from mimoflow_desktop.core.settings.limits import Limits

PLAIN = {"Content-Type": "text/plain"}
PAGE = {"Content-Type": "text/html"}
ROW = {"title": "Title", "url": "https://a.example/", "content": "Snippet"}
FOUND = "Title\nhttps://a.example/\nSnippet"
ANSWERS = {
    "tavily": ("/search", {"results": [ROW]}),
    "searxng": ("/search", {"results": [ROW]}),
    "brave": (
        "/res/v1/web/search",
        {"web": {"results": [ROW | {"description": "<strong>Snippet</strong>"}]}},
    ),
    "bocha": (
        "/v1/web-search",
        {"data": {"webPages": {"value": [ROW | {"name": "Title", "summary": "Snippet"}]}}},
    ),
}


def test_which_addresses_are_public():
    public = ["8.8.8.8", "2606:4700::1", "198.18.0.7"]
    private = ["127.0.0.1", "0.0.0.0", "10.1.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1", "::1", "fd00::1"]
    private += ["::ffff:10.0.0.1", "64:ff9b::a00:1"]
    assert [address for address in public + private if is_public(address, from_name=True)] == public
    assert not is_public("198.18.0.7", from_name=False)


def test_loopback_needs_external(bench, site):
    bench.allow("all")
    for host in ("127.0.0.1", "localhost", "2130706433"):
        assert bench.call("webfetch", url=f"http://{host}:{site.server_port}/").refused
    assert "not an http" in bench.call("webfetch", url="file:///a.txt").text
    assert site.requests == []


def test_every_redirect_is_checked(bench, site):
    other = f"http://localhost:{site.server_port}"
    site.pages = {"/": [(302, {"Location": f"{other}/end"}, "")], "/end": [(200, PLAIN, "arrived")]}
    site.pages["/loop"] = [(302, {"Location": "loop"}, "")]
    bench.allow("web", f"external:{site.url}/*")
    assert (bench.call("webfetch", url=site.url).refused, len(site.requests)) == (True, 1)
    assert "redirects more than" in bench.call("webfetch", url=f"{site.url}/loop").text
    bench.allow("web", "external")
    assert bench.call("webfetch", url=site.url).text == f"[Redirected to {other}/end]\narrived"


def test_a_name_that_turns_private_after_the_check_is_not_reached(bench, site, monkeypatch):
    async def looks_public(url):
        return False

    monkeypatch.setattr(HttpClient, "is_private", staticmethod(looks_public))
    bench.allow("web")
    assert "private address" in bench.call("webfetch", url=f"http://localhost:{site.server_port}/").text
    assert site.requests == []


def test_pages_text_and_errors(bench, site):
    bench.allow("web", "external")
    article = "<p>正文 explains the matter at length, with a <a href='/more'>link</a> to follow.</p>" * 3
    page = f"<html><body><script>code()</script><article><h1>标题</h1>{article}</article></body></html>"
    site.pages = {
        "/page": [(200, {"Content-Type": "text/html; charset=gbk"}, page.encode("gbk"))],
        "/mislabelled": [(200, {"Content-Type": "text/plain; charset=utf8mb4"}, "正文")],
        "/marked": [(200, {"Content-Type": "text/plain; charset=utf-8"}, "\ufeff正文")],
        "/long": [(200, PLAIN, "a" * 29_000 + "rest")],
        "/huge": [(200, PLAIN, "a" * (11 << 20))],
        "/paper": [(200, {"Content-Type": "application/pdf"}, "%PDF-1.7")],
    }

    def fetch(path, **more):
        return bench.call("webfetch", url=site.url + path, **more).text

    text = fetch("/page")
    assert "正文 explains" in text and "[link](" in text and "code()" not in text
    assert fetch("/long").endswith("offset=29000.]") and fetch("/long", offset=29_000) == "rest"
    assert fetch("/mislabelled") == fetch("/marked") == "正文"
    assert "over 10 MB" in fetch("/huge")
    assert "is damaged" in fetch("/paper")
    assert "404" in fetch("/none")


def test_the_proxy_is_used(bench, site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url)
    site.pages["http://192.0.2.1/x"] = [(200, PLAIN, "by proxy")]
    bench.allow("web", "external")
    assert bench.call("webfetch", url="http://192.0.2.1/x").text == "by proxy"


@pytest.fixture
def use(bench, site, monkeypatch):
    def use(service, *replies):
        monkeypatch.setenv(f"{service.upper()}_BASE_URL", site.url)
        monkeypatch.setenv(f"{service.upper()}_API_KEY", "the-key")
        bench.configure(search=service, searxng_url=site.url)
        site.pages[ANSWERS[service][0]] = list(replies)

    monkeypatch.setattr(websearch, "FIRST_WAIT_S", 0.01)
    bench.limits = Limits(outage_seconds=0.2)
    bench.allow("web:search *")
    return use


@pytest.mark.parametrize("service", ANSWERS)
def test_each_service_after_a_passing_fault(bench, site, use, service):
    bench.limits = Limits()
    use(service, (429, {}, ""), (200, {}, "<html>"), (200, {}, ANSWERS[service][1]))
    assert bench.call("websearch", query="猫 &q=x").text == FOUND
    path, headers, body = site.requests[-1]
    assert (json.loads(body)["query"] if body else parse_qs(urlsplit(path).query)["q"][0]) == "猫 &q=x"
    assert ("the-key" in str(headers), len(bench.waits)) == (service != "searxng", 2)


@pytest.mark.parametrize(
    ("service", "reply", "said"),
    [
        ("tavily", (503, {}, ""), "not working"),
        ("tavily", (401, {}, "bad the-key"), "TAVILY_API_KEY"),
        ("brave", (429, {"Retry-After": "3600"}, ""), "429"),
        ("bocha", (200, {}, {"code": 500, "data": None}), "not working"),
        ("searxng", (200, {}, {"results": [], "unresponsive_engines": [["a", "timeout"]]}), "did not answer"),
        ("searxng", (403, PAGE, "<!doctype html><title>403 Forbidden</title>"), "`search.formats`"),
        ("searxng", (200, PAGE, "<!doctype html><title>cats</title>"), "`search.formats`"),
        ("searxng", (404, PAGE, "<!doctype html>"), "404: a web page. Check tools.searxng_url"),
    ],
)
def test_a_lasting_fault_pauses_the_run(bench, use, service, reply, said):
    use(service, reply)
    with pytest.raises(NeedsPerson, match=said) as raised:
        bench.call("websearch", query="cats")
    assert raised.value.cause == "search" and "the-key" not in str(raised.value)


@pytest.mark.parametrize(
    ("service", "empty"),
    [
        ("bocha", {"code": 200, "data": {"_type": "SearchResponse", "webPages": None}}),
        ("bocha", {"code": 200, "data": {"webPages": {"value": None}}}),
        ("brave", {"type": "search"}),
        ("tavily", {"results": []}),
        ("searxng", {"results": []}),
        ("searxng", {"results": [], "unresponsive_engines": [["one of many", "CAPTCHA"]]}),
    ],
)
def test_finding_nothing_is_no_outage(bench, use, service, empty):
    use(service, (200, {}, empty), (200, {}, ANSWERS[service][1]))
    assert (bench.call("websearch", query="zzz").text, bench.waits) == ("No results. Try other words.", [])


@pytest.mark.parametrize("ending", ["/", "/search", "/search?q=<query>"])
def test_searxng_s_address_as_people_paste_it(bench, site, use, ending):
    use("searxng", (200, {}, {"results": [{"title": "A row with no address"}, ROW]}))
    bench.configure(search="searxng", searxng_url=site.url + ending)
    assert bench.call("websearch", query="cats").text == FOUND


def test_ddgs_finding_nothing_is_told_from_ddgs_being_blocked(bench, use, monkeypatch):
    known = {"cats", "wikipedia"}

    class StandIn:
        def text(self, query, max_results):
            if query not in known:
                raise DDGSException("No results found.")
            return [{"title": "Title", "href": "https://a.example/", "body": "Snippet"}]

    monkeypatch.setattr(ddgs, "DDGS", StandIn)
    assert bench.call("websearch", query="cats").text == FOUND
    assert bench.call("websearch", query="zzz").text.startswith("No results")
    known.clear()
    with pytest.raises(NeedsPerson, match="rate limited"):
        bench.call("websearch", query="cats")
