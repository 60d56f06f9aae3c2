"""What the language has for the sake of the built-ins."""

import html
import re

import pytest
from built_ins.stage import gives
from markdown_it import MarkdownIt

from mimoflow_desktop.runtime.primitives import questions
from support.runner import errors

AWKWARD = ["it's $(touch x) `y`", "# 标题 *a* _b_ c_d <i> [l](u) &amp; \\", "1. a | ~~b~~", "- ``` -", "`"]


def test_quoted_text_stays_text(stage):
    body = """const { stdout } = await sh(`printf '%s\\\\0' ${quote.shell(args, "")}`)
    return [stdout, args.map(quote.markdown), args.map(quote.code), quote.code("a\\n```\\n# b")]"""
    printed, plain, code, block = stage.result(body, args=AWKWARD, allow=["bash"])
    assert printed.split("\0") == [*AWKWARD, "", ""]
    render = MarkdownIt("js-default").render
    escaped = [html.escape(text, quote=False) for text in AWKWARD]
    assert list(map(render, plain)) == [f"<p>{text}</p>\n" for text in escaped]
    assert list(map(render, code)) == [f"<p><code>{text}</code></p>\n" for text in escaped]
    assert render(block) == "<pre><code>a\n```\n# b\n</code></pre>\n"


def test_localize_goes_by_most_of_the_request(stage):
    requests = ["把 src/a.py 的 alpha 改成 beta", "Rename 用户 to user in all files", "名前を変更する", ""]
    picked = stage.result("return args.map((text) => localize(text)('en', 'zh'))", args=requests)
    assert picked == ["zh", "en", "en", "en"]


def test_web_calls_need_permission_and_read_a_long_page_whole(stage, web):
    web.pages["/long"] = "".join(f"line {n}\n" for n in range(8000))
    body = """const tried = (call) => call.catch((error) => error.message)
    return Promise.all([websearch("q"), webfetch(args + "/long"), webfetch(args + "/gone")].map(tried))"""
    assert all("--allow" in text for text in stage.result(body, args=web.url))
    assert web.requests == []
    found, page, gone = stage.result(body, args=web.url, allow=["web", f"external:{web.url}/*"])
    assert (found, page) == (f"A page\n{web.url}/long", web.pages["/long"])
    assert "404" in gone


def test_run_info_replays(stage, actors):
    actors.parts[""] = gives("ok")
    view = stage.run("const a = await runInfo(); await agent('x'); return [a, await runInfo()]")
    figures = [
        {"dry": False, "attended": False, "costUSD": 0, "tokens": 0},
        {"dry": False, "attended": False, "costUSD": None, "tokens": 110},
    ]
    assert view.ended.result == figures
    assert stage.resume(view).ended.result == figures


def test_a_repeatable_command_that_was_caught_running_runs_again(stage, project):
    body = "return (await sh('test -e began || { touch began; sleep 30; }', { repeatable: true })).code"
    view = stage.start(body, allow=["bash"])
    stage.until((project.path / "began").exists)
    stage.wait(stage.service.cancel(view.id))
    assert (stage.resume(view).ended.result, errors(view)) == (0, [])


def test_a_resumed_run_keeps_its_wording_when_the_catalogue_changes(stage, monkeypatch, tmp_path):
    body = """const t = await translator(args)
    return [t("The reader failed: {url}", { url: "{url} $&" }), t("constructor")]"""
    view = stage.run(body, args="中文")
    assert view.ended.result == ["阅读失败：{url} $&", "constructor"]
    (tmp_path / "newer.json").write_text("{}")
    monkeypatch.setattr(questions, "resource", lambda *_: tmp_path / "newer.json")
    assert stage.result(body, args="中文")[0] == "The reader failed: {url} $&"
    assert stage.resume(view).ended.result[0] == "阅读失败：{url} $&"


def test_a_reset_never_reaches_the_users_own_files(stage, project):
    project.write("a.txt", "mine")
    body = "return Git.reset('HEAD').catch((error) => error.message)"
    assert "takes a commit and a worktree" in stage.result(body, allow=["bash"])
    assert project.read("a.txt") == "mine"


@pytest.mark.parametrize("call", ["Git.read('bad')", "requireCheck('false', tree)", "requireWorkspace('..')"])
def test_a_helpers_error_names_the_scripts_line(stage, call):
    def line_of_error(statement):
        view = stage.run(f"const tree = await worktree()\n{statement}\nlog('unreached')", allow=["bash"])
        return re.search(r":(\d+):\d+: ", view.ended.error)[1]

    assert line_of_error(f"await {call}") == line_of_error("throw new Error('x')")
