import asyncio
import contextlib
import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from mimoflow_desktop.agents.permissions.rules import Rules
from mimoflow_desktop.agents.tools.catalog import Tools
from mimoflow_desktop.agents.tools.context import WorkDir
from mimoflow_desktop.agents.tools.shell.commands import run_command
from mimoflow_desktop.core.questions import Denied
from mimoflow_desktop.core.settings import Settings
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.settings.tools import ToolSettings
from mimoflow_desktop.worktrees import lifecycle
from mimoflow_desktop.worktrees.project import locate


class Bench:
    """A repository, tools that work in it, and a host that grants by rule and notes what it is told."""

    def __init__(self, folder, runner):
        self.folder, self.wait = folder, runner.run
        self.rules, self.settings, self.limits = Rules([]), Settings(), Limits()
        self.needs, self.changes, self.pieces, self.waits, self.boxes = [], [], [], [], []
        self.on_change = lambda: None
        self.tools = Tools(lambda: self.settings)

    def allow(self, *rules):
        self.rules = Rules(rules)

    def configure(self, **tools):
        self.settings = Settings(tools=ToolSettings(**tools))

    def file(self, name, content=""):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def git(self, *words):
        return subprocess.check_output(["git", *map(str, words)], cwd=self.folder, text=True).strip()

    def place(self, **changes):
        return WorkDir(**{"project": self.folder, "folder": self.folder, "root": self.folder} | changes)

    def worktree(self, subfolder=""):
        """Commits the files, and gives the `place` of a command in a new worktree of them."""
        self.git("add", "-A")
        self.git("commit", "-qm", "first")
        project = locate(self.folder)
        worktree = lifecycle.plan(project, "w", project.head())
        lifecycle.create(worktree)
        top = Path(worktree.directory)
        root = top / subfolder
        return {"folder": root, "root": root, "in_worktree": True, "readable": (top,), "worktree": worktree}

    def box(self, names=None, **place):
        self.boxes.append(self.wait(self.tools.toolbox(self.place(**place), names, self.limits, self)))
        return self.boxes[-1]

    def call(self, tool, box=None, /, **arguments):
        box = box or (self.boxes[0] if self.boxes else self.box())
        return self.wait(box.run("call", tool, arguments, self))

    def sh(self, command, seconds=60, **place):
        return self.wait(run_command(command, self.place(**place), self, self.settings, seconds))

    def allows(self, need):
        return self.rules.allows(need)

    async def require(self, need):
        self.needs.append(need)
        if not self.allows(need):
            raise Denied(f"No rule grants {need.kind}.")

    async def before_change(self, *, beyond_root=False, files=()):
        self.changes.append(beyond_root)
        self.on_change()

    def command_slot(self, command):
        return contextlib.nullcontext()

    async def room_for_copy(self, workdir):
        pass

    def output(self, piece):
        self.pieces.append(piece)

    def waiting(self, wait):
        self.waits.append(wait)
        return contextlib.nullcontext()


@pytest.fixture
def bench(tmp_path, home):
    (Path.home() / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    with asyncio.Runner() as runner:
        bench = Bench(tmp_path.resolve() / "work space 项目", runner)
        bench.file("a.txt", "alpha\n")
        bench.git("init", "-qb", "main", "--template=")
        yield bench
        for each in (*bench.boxes, bench.tools):
            runner.run(each.close())


@pytest.fixture
def site():
    """A web server on loopback. `pages[path]` lists (status, headers, body) replies, and the last repeats."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.requests.append((self.path, self.headers, sent))
            replies = server.pages.get(self.path.partition("?")[0], [(404, {}, "")])
            status, headers, body = replies.pop(0) if len(replies) > 1 else replies[0]
            body = json.dumps(body) if isinstance(body, dict) else body
            body = body.encode() if isinstance(body, str) else body
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                self.wfile.write(body)

        def do_POST(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.requests, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
