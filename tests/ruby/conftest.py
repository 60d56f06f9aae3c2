import asyncio
import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import pytest
from filelock import FileLock

from mimoflow_desktop.agents.recordings import browser
from mimoflow_desktop.script.execution.ruby import interpreter
from support.runner import Runner
from support.small_model import CACHE, ENVIRONMENT

FORM = """<!doctype html><meta charset="utf-8"><title>Orders</title>
<form action="/done"><input name="who" placeholder="Your name"><input id="secret" type="password" name="secret">
<select name="size"><option value="s">Small</option><option value="l">Large</option></select>
<input type="file" id="file" onchange="this.files[0].text().then(text => sent.value = text)">
<input type="hidden" name="sent" id="sent"><button type="button">Delete</button><button>Order</button></form>"""
DONE = """<!doctype html><meta charset="utf-8"><h1>Thank you</h1><p id="total">42 元</p>
<a id="receipt" href="/receipt">Receipt</a><a id="tab" target="_blank" href="/framed">More</a>"""
FRAMED = '<iframe id="inner" src="/form"></iframe>'


def need(present, what):
    """CI must not pass by leaving tests out."""
    if not present:
        (pytest.fail if ENVIRONMENT.get("CI") else pytest.skip)(f"It needs {what}")


@pytest.fixture(scope="session")
def ruby_extra():
    need(interpreter.has_extra(), f"the ruby extra: {interpreter.ADD_EXTRA}")


@pytest.fixture(scope="session")
def recordings_extra():
    need(find_spec("playwright"), 'the recordings extra: pip install ".[recordings]"')


@pytest.fixture(scope="session")
def chromium(recordings_extra):
    need(shutil.which(browser.find_program() or ""), "Chrome or Chromium, on PATH or in MIMOFLOW_BROWSER")


@pytest.fixture(scope="session")
def ruby_folder(ruby_extra):
    """Downloads and compiles the interpreter the first time."""
    CACHE.mkdir(parents=True, exist_ok=True)
    environment = ENVIRONMENT | {"MIMOFLOW_HOME": str(CACHE)}
    with FileLock(CACHE / "ruby.lock"), patch.dict(os.environ, environment, clear=True):
        if interpreter.missing_step():
            need(shutil.which("npm") or any(CACHE.glob("ruby/*.wasm")), "npm, to download the interpreter")
            asyncio.run(interpreter.install(None, print))
        return interpreter.compiled_path().parent


@pytest.fixture
def ruby(ruby_folder, home):
    home.mkdir(exist_ok=True)
    (home / "ruby").symlink_to(ruby_folder)


@pytest.fixture
def runner(project, model):
    made = Runner(project)
    yield made
    made.close()


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        page = self.path.partition("?")[0]
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        if page == "/receipt":
            self.send_header("Content-Disposition", 'attachment; filename="receipt.csv"')
        self.end_headers()
        self.wfile.write({"/form": FORM, "/done": DONE, "/framed": FRAMED}.get(page, "total,42").encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def shop():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Shop)
    server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def record():
    def save(name, **recording):
        path = Path.home() / ".octo/browser-recordings" / name / "recording.yaml"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(recording))

    return save
