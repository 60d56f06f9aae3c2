import base64
import sys
from urllib.parse import parse_qs, urlsplit

import psutil
import pytest

from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.script.source import read_script
from support.project import until
from support.runner import errors
from support.scripts import MODEL

PLAYER = "mimoflow_desktop.agents.recordings.player"  # importing it needs the extra


def orders(shop):
    return [parse_qs(urlsplit(path).query) for path in shop.asked if path.startswith("/done")]


@pytest.fixture
def order(record, shop):
    record(
        "order",
        params=[{"name": "who"}, {"name": "size", "default": "Large"}, {"name": "file", "default": "a.txt"}],
        outputs=[{"name": "total"}, {"name": "files", "type": "file[]"}],
        steps=[
            {"action": "navigate", "url": f"{shop.url}/form", "verify": {"url": urlsplit(shop.url).netloc}},
            {"action": "type", "selector": "input", "value": "{{who}}"},
            {"action": "select", "selector": "select", "value": "{{size}}"},
            {"action": "upload", "selector": "#file", "value": "{{file}}"},
            {"action": "wait", "selector": "#sent[value]"},
            {"action": "click", "selector": "button", "label": "Order", "verify": {"text": "Thank you"}},
            {"action": "wait", "network": True, "verify": {"url": "/done?who={{who}}"}},
            {"action": "download", "selector": "#receipt", "bind": "files"},
            {"action": "extract", "js": "total.textContent + ' for {{who}}'", "bind": "total"},
        ],
    )


@pytest.mark.timeout(600)
def test_ruby_fills_in_a_form_downloads_and_extracts_once(
    chromium, order, ruby, runner, project, shop, model
):
    project.write("downloads/receipt.csv", "mine")
    script = read_script("""recording("order", who: "O'Neil & 李")""", "buy.rb", Limits())
    options = RunOptions(MODEL, allow=[f"web:{shop.url}/*"])
    view = runner.finish(runner.wait(runner.service.start(script, project.path, None, options, False)))
    first = view.ended.result
    saved = project.path / "downloads/receipt (2).csv"
    assert first == {"total": "42 元 for O'Neil & 李", "files": [str(saved)]}
    assert (saved.read_text(), project.read("downloads/receipt.csv")) == ("total,42", "mine")
    assert runner.resume(view).ended.result == first
    assert orders(shop) == [{"who": ["O'Neil & 李"], "size": ["l"], "sent": ["alpha\r\n"]}]
    assert model.log == []


def test_javascript_follows_a_new_tab_a_frame_and_a_field_that_moved(
    chromium, record, runner, shop, monkeypatch
):
    monkeypatch.setattr(f"{PLAYER}.PATIENCE_S", 0.5)
    field = {"frame": "#inner", "selector": "#gone", "hint": "Your name"}
    steps = [
        {"action": "navigate", "url": f"{shop.url}/done"},
        {"action": "click", "selector": "#tab"},
        {"action": "type", "value": "Ann"} | field,
        {"action": "key", "value": "enter", "verify": {"exists": "#total"}} | field,
    ]
    record("tabs", steps=steps)
    assert runner.result('return await skill("browser:tabs")', allow=["web"]) == {}
    assert orders(shop)[-1]["who"] == ["Ann"]


def test_a_failing_step_is_named_with_a_screenshot_and_no_secret(chromium, record, runner, shop, monkeypatch):
    monkeypatch.setenv("OCTO_BROWSER_SECRET_PIN", "hunter2")
    steps = [
        {"action": "navigate", "url": f"{shop.url}/form"},
        {"action": "type", "selector": "#secret", "value": "{{pin}}"},
        {
            "action": "extract",
            "js": "(() => { return confirm('x'.repeat(150) + 'wrong ' + secret.value) })()",
            "label": "Balance",
        },
    ]
    record("bank", params=[{"name": "pin", "secret": True}], steps=steps)
    view = runner.run('await recording("bank")', allow=["web"])
    assert "Step 3 (extract Balance) of bank failed" in view.ended.error and "wrong ***" in view.ended.error
    messages = runner.messages(view)
    assert base64.b64decode(messages[-1].images[0].base64).startswith(b"\xff\xd8")
    assert "hunter2" not in repr(messages)


def test_another_button_in_the_recorded_place_is_not_pressed(chromium, record, runner, shop, monkeypatch):
    monkeypatch.setattr(f"{PLAYER}.PATIENCE_S", 0.1)
    monkeypatch.setattr(f"{PLAYER}.FIND_S", 2)
    click = {
        "action": "click",
        "selector": "button:last-of-type",
        "label": "Preview",
        "anchors": {"tag": "button"},
    }
    record("moved", steps=[{"action": "navigate", "url": f"{shop.url}/form"}, click])
    view = runner.run('await skill("moved")', allow=["web"])
    assert "with the text 'Preview'" in view.ended.error and orders(shop) == []


@pytest.mark.parametrize(
    ("call", "allow", "said"),
    [
        ('"order", {who: "a"}', [], "--allow 'web:http://127.0.0.1"),
        ('"order"', ["web"], "needs the parameter 'who'"),
        ('"order", {who: "a", whom: "b"}', ["web"], "no parameter 'whom'"),
        ('"order", {who: "a", file: "../outside.txt"}', ["web"], "outside the workspace"),
        ('"order", {who: "a", file: ".env"}', ["web"], "external"),
        ('"../browser-recordings/order"', ["web"], "There is no recording"),
        ('"local"', ["all"], "only open http and https"),
    ],
)
def test_refusals_come_before_the_browser_opens(
    recordings_extra, order, record, runner, shop, home, call, allow, said
):
    record("local", steps=[{"action": "navigate", "url": (runner.project.path / "a.txt").as_uri()}])
    assert said in runner.run(f"await recording({call})", allow=allow).ended.error
    assert shop.asked == [] and not (home / "browser").exists()


def test_without_the_extra_the_error_gives_the_step(order, runner, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    assert '".[recordings]"' in runner.run('await recording("order", {who: "a"})', allow=["web"]).ended.error


def test_a_dry_run_gives_stand_ins(order, runner, shop):
    outputs = runner.result('return await recording("order", {who: "a"})', dry=True)
    assert (outputs, shop.asked) == ({"total": "(dry run)", "files": ["(dry run)"]}, [])


def test_a_crash_ends_the_browser_and_resume_does_not_send_the_form_again(
    chromium, record, runner, project, shop
):
    steps = [{"action": "navigate", "url": f"{shop.url}/done"}, {"action": "wait", "timeout_ms": 30_000}]
    record("slow", steps=steps)
    process = project.start('await recording("slow")', "--allow", "web")
    until(lambda: orders(shop))
    started = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.wait()
    until(lambda: not any(map(_alive, started)))
    history = runner.service.history
    view = runner.wait(history.view(runner.wait(history.runs(project.path))[0].id))
    assert "is unknown" in runner.resume(view).ended.error and len(orders(shop)) == 1


def _alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_replay_that_ends_on_another_page_is_not_a_clean_run(chromium, record, runner, shop, monkeypatch):
    monkeypatch.setattr(f"{PLAYER}.WAIT_S", 3)
    for label in ("Order", "Delete"):
        click = {"action": "click", "selector": "button", "label": label}
        steps = [{"action": "navigate", "url": f"{shop.url}/form"}, click]
        record(label, steps=steps, end_url=f"{shop.url}/done?who=Ann")
    view = runner.run('await skill("browser:Order"); await skill("browser:Delete")', allow=["web"])
    (error,) = errors(view)
    assert error.startswith(f"Delete ended at {shop.url}/form,")
