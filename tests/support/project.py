"""A real repository to run workflows in, and the installed command."""

import json
import subprocess
import sys
import time
from pathlib import Path

from support.scripts import MODEL, source

COMMAND = str(Path(sys.executable).with_name("mimoflow"))


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out waiting"
        time.sleep(0.01)
    return value


class Project:
    def __init__(self, path):
        self.path, self.processes = path, []
        self.write("a.txt", "alpha\n")
        self.git("init", "-qb", "main")
        self.git("config", "user.name", "Test")
        self.git("config", "user.email", "test@example.invalid")
        self.commit()

    @classmethod
    def existing(cls, path):
        project = cls.__new__(cls)
        project.path, project.processes = path, []
        return project

    def git(self, *args):
        return subprocess.check_output(["git", *args], cwd=self.path, text=True)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "files")

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def workflow(self, body, name="test", meta=""):
        """Saves one of the project's workflows, out of git's sight."""
        self.write(".mimoflow/.gitignore", "*\n")
        return self.write(f".mimoflow/workflows/{name}.js", source(body, name, meta))

    def cli(self, *args):
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 90}
        return subprocess.run([COMMAND, *map(str, args)], cwd=self.path, **options)

    def json(self, *args, code=0):
        done = self.cli(*args, "--json")
        assert done.returncode == code, done.stdout + done.stderr
        return json.loads(done.stdout)

    def spawn(self, *args, **options):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        self.processes.append(subprocess.Popen([COMMAND, *map(str, args)], cwd=self.path, **quiet | options))
        return self.processes[-1]

    def start(self, body, *flags, **options):
        return self.spawn("run", self.workflow(body), "--model", MODEL, *flags, **options)

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
