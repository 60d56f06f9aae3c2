import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from built_ins.stage import Actors, Stage

from mimoflow_desktop.core.settings import save_setting


@pytest.fixture
def actors(monkeypatch):
    with closing(Actors()) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "sk-not-a-real-key")
        yield server


@pytest.fixture(autouse=True)
def web():
    """Serves `pages`, and a search for those with the query's first letter, or else all. `down` refuses it."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            status, body = 200, server.pages.get(self.path)
            if self.path.startswith("/search?"):
                found = [path for path in server.pages if path.startswith("/" + self.path.split("=")[1][0])]
                rows = [{"title": "A page", "url": server.url + path} for path in found or server.pages]
                status, body = 403 if server.down else 200, json.dumps({"results": rows})
            self.send_response(404 if body is None else status)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else (body or "").encode())

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        server.url, server.pages = f"http://127.0.0.1:{server.server_port}", {}
        server.requests, server.down = [], False
        save_setting(("tools", "searxng_url"), server.url)
        save_setting(("tools", "search"), "searxng")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def stage(project, actors, web):
    with closing(Stage(project, web.url)) as made:
        yield made


@pytest.fixture
def watched(project, actors, web):
    """With a person there to answer."""
    with closing(Stage(project, web.url, attended=True)) as made:
        yield made
