"""Counts the steps that the real command takes, and signals it at a chosen one, however busy the machine is.

A step is the start or the end of a git command, a rename, link or deletion that the app makes itself, or a
call of `step NAME` from a hook or a filter.
"""

import os
import shutil
import subprocess

from support.project import COMMAND

STEP = """#!/bin/sh
[ -n "$STEPS_APP" ] || exit 0
echo "$*" >> "$STEPS_LOG"
if [ "$STEPS_AT" = "$*" ] || [ "$STEPS_AT" = $(wc -l < "$STEPS_LOG") ]; then
    kill -s "$STEPS_SIGNAL" -- "-$STEPS_APP"
    sleep 0.3
fi
"""
GIT = """#!/bin/sh
for name; do case $name in -*|*=*) ;; *) break;; esac; done
step "before $name"
'{git}' "$@"
code=$?
step "after $name"
exit $code
"""
IN_THE_APP = """import os, signal, subprocess, sys

def audit(event, arguments):
    if event in ("os.rename", "os.link", "shutil.rmtree") and "__pycache__" not in str(arguments[0]):
        subprocess.run(["step", event], start_new_session=True)

if "STEPS_APP" not in os.environ:
    os.environ["STEPS_APP"] = str(os.getpid())
    sys.addaudithook(audit)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # both are ignored if the tests run in the background
    signal.signal(signal.SIGINT, signal.default_int_handler)
"""


class Steps:
    def __init__(self, folder):
        self.folder, self._log = folder, folder / "log"
        folder.mkdir()
        (folder / "sitecustomize.py").write_text(IN_THE_APP)
        for name, text in {"step": STEP, "git": GIT.format(git=shutil.which("git"))}.items():
            (folder / name).write_text(text)
            (folder / name).chmod(0o755)

    def command(self, name):
        """For a hook or a filter."""
        return f"'{self.folder}/step' {name}"

    def run(self, project, *args, at="", signal="KILL"):
        """Gives the ended process and its steps. `at` is a step's name, or its number from 1."""
        self._log.write_text("")
        env = os.environ | {
            "PATH": f"{self.folder}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": os.pathsep.join(filter(None, [str(self.folder), os.environ.get("PYTHONPATH")])),
            "STEPS_LOG": str(self._log),
            "STEPS_AT": str(at),
            "STEPS_SIGNAL": signal,
        }
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 90}
        done = subprocess.run([COMMAND, *args], cwd=project.path, env=env, start_new_session=True, **options)
        return done, self._log.read_text().splitlines()
