"""Trying a worktree before it is merged."""

import re
import shlex
import socket
import sys
import urllib.request

import pytest
from PySide6.QtWidgets import QPushButton
from ui.test_review import agent, review

from mimoflow_desktop.ui.review.try_panel import served_address
from support.forms import enter

SERVE = f"touch litter; {shlex.quote(sys.executable)} -m http.server 0 --bind 127.0.0.1"


def served(user):
    """The address of the link, once the worktree's own file is served there."""
    address = user.until(lambda: [b.text() for b in user.visible(QPushButton) if "http" in b.text()])[0]
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{address}page.txt") as reply:
        assert reply.read() == b"new"
    return address


def is_closed(address):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(re.search(r":(\d+)", address)[1]))) != 0


def start(user):
    review(user, agent("one", "W('page.txt', 'new')", "{}"))
    user.click("Try it")
    enter(user, "A command, such as npm run dev", SERVE, finish=True)
    return served(user)


def test_the_command_is_remembered_and_ends_with_stop_or_a_merge(user, project):
    address = start(user)
    user.click("Stop")
    user.sees("Stopped.")
    assert is_closed(address)
    user.click("Stop and close")
    user.click("Try it")
    address = served(user)
    user.click("Merge…")
    user.click("Merge")
    user.sees("was stopped, because")
    user.sees("Merged 1 worktree")
    user.until(user.screen.trying.isHidden)
    assert is_closed(address)
    assert project.git("show", "--name-only", "--format=").split() == ["page.txt"]


def test_it_ends_with_the_app(user, launch):
    address = start(user)
    launch()
    assert is_closed(address)


def test_a_command_that_fails_says_so(user):
    screen = review(user, agent("one", "W('page.txt', 'new')", "{}"))
    user.click("Try it")
    enter(user, "A command, such as npm run dev", "echo '<b>no</b>'; exit 3", finish=True)
    user.sees("Exit code 3.")
    assert screen.trying.output.toPlainText().endswith("\n<b>no</b>\n")


@pytest.mark.parametrize(
    ("output", "address"),
    [
        ("Port 5173 is in use\n  Local:   http://localhost:5174/\n", "http://localhost:5174/"),
        ("Serving HTTP on 0.0.0.0 port 8000 (http://0.0.0.0:8000/) ...", "http://localhost:8000/"),
        ("Express started on port 3000", "http://localhost:3000"),
        ("See http://localhost:80@example.com/ or http://example.com:81", "http://localhost:80"),
        ("12 passed in 0.31s", ""),
    ],
)
def test_the_link_stays_on_this_machine(output, address):
    assert served_address(output) == address
