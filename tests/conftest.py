import gc
import os
import signal
import sys

import pytest
from hypothesis import HealthCheck, settings

from mimoflow_desktop.core import keys
from mimoflow_desktop.core.startup import settle
from support.model_server import ModelServer
from support.project import Project

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A suite that is started in the background ignores these, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP"):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
if sys.platform == "win32":  # these stop processes by signal, or set their resource limits
    collect_ignore_glob = ["faults/*", "*/test_kills.py", "cli/test_crashes.py", "review/test_half_done.py"]


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since tests spend part of their time waiting."""
    return (yield) + 1


def pytest_collection_finish():
    settle()


def pytest_runtest_logfinish():
    """Collects a test's garbage, and spares later tests the scanning of what is left.

    A window's test leaves the collector off until here, or a worker might destroy its Qt objects.
    """
    gc.collect()
    settle()


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test sees the developer's settings, keys, keyring, proxy or git configuration."""
    user = tmp_path_factory.mktemp("user")
    for name in list(os.environ):
        if name.upper().endswith(("_API_KEY", "_BASE_URL", "_PROXY")) or name.startswith("XDG_"):
            monkeypatch.delenv(name)
    for name in ("AWS_BEARER_TOKEN_BEDROCK", "AWS_REGION", "AZURE_OPENAI_ENDPOINT", "GOOGLE_CLOUD_PROJECT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(keys, "_in_memory", {})
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.setenv("MIMOFLOW_HOME", str(user / "mimoflow"))
    for bus in ("SESSION", "SYSTEM"):  # so that runs neither notify a Linux desktop nor keep it awake
        monkeypatch.setenv(f"DBUS_{bus}_BUS_ADDRESS", "disabled:")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    return user / "mimoflow"


@pytest.fixture
def model(monkeypatch):
    """The scripted model on loopback, as `openai-compatible/scripted` and `anthropic/scripted`."""
    server = ModelServer()
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "sk-not-a-real-key")
    yield server
    server.close()


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path / "my project 项目")
    yield made
    made.close()


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Puts a shell script of that name first on the PATH."""
    if sys.platform == "win32":
        pytest.skip("Windows does not start shell scripts")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    def install(name, body):
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
        return tmp_path / name

    return install


@pytest.fixture
def notifications(program, tmp_path):
    """Gives the desktop notifications that have been sent on Linux so far, each as "title|text"."""
    (sent := tmp_path / "notifications").touch()
    program("notify-send", f"shift 3; printf '%s|%s\\n' \"$@\" >> '{sent}'")
    return lambda: sent.read_text("utf-8").splitlines()
