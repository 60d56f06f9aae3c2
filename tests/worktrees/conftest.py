import itertools
import subprocess
from pathlib import Path

import pytest

from mimoflow_desktop.worktrees import lifecycle
from mimoflow_desktop.worktrees.project import locate, snapshot


class Folder:
    """A checkout, handled as a person or an agent would."""

    ids = itertools.count()

    def __init__(self, path):
        self.path = Path(path)

    def git(self, *args):
        done = subprocess.run(["git", *map(str, args)], cwd=self.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.rstrip("\n")

    def write(self, files):
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def script(self, name, body):
        self.write({name: f"#!/bin/sh\n{body}\n"})
        (self.path / name).chmod(0o755)
        return self.path / name

    def read(self, name):
        return (self.path / name).read_text()

    def commit(self, files, message="commit"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-qm", message)
        return self.git("rev-parse", "HEAD")

    def state(self):
        """Everything that a refused action must leave as it was."""
        files = {
            path: path.read_bytes()
            for path in self.path.rglob("*")
            if path.is_file() and ".git" not in path.parts
        }
        return self.git("status", "--porcelain=v2", "--branch", "--show-stash"), files

    def changed(self, worktree):
        names = self.git("diff", "--name-only", "--no-renames", "-z", worktree.base, worktree.branch)
        return names.split("\0")[:-1]

    def inside(self, worktree):
        return Folder(worktree.directory)

    def plan(self, id, *, uncommitted=False, sources=(), workspace=""):
        project = locate(self.path / workspace)
        start = snapshot(project, project.head()) if uncommitted else project.head()
        return lifecycle.plan(project, id, start, sources)

    def worktree(self, files=None, **options):
        """With files, it is committed too."""
        worktree = self.plan(f"w{next(self.ids)}", **options)
        lifecycle.create(worktree)
        if files:
            self.inside(worktree).write(files)
            assert lifecycle.commit_work(worktree, f"Work of {worktree.id}")
        return worktree

    @staticmethod
    def text(**lines):
        """The content of a.txt, with line 3 replaced by `l3=`, and so on."""
        return "".join(f"{lines.get(f'l{number}', f'line {number}')}\n" for number in range(1, 21))


@pytest.fixture
def new_repository(tmp_path, home):
    (home.parent / ".gitconfig").write_text("[user]\nname = Tester\nemail = tester@example.com\n")

    def make(name, files=None):
        folder = Folder(tmp_path / name)
        folder.path.mkdir(parents=True)
        folder.git("init", "-q", "-b", "main", "--template=")
        if files:
            folder.commit(files)
        return folder

    return make


@pytest.fixture
def repo(new_repository):
    return new_repository(
        "我的 project", {"a.txt": Folder.text(), "src/b.txt": "b\n", ".gitignore": "*.log\n"}
    )
