"""The user's own Chrome or Chromium, without a window and in a profile of ours."""

import importlib
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import TYPE_CHECKING

from filelock import AsyncFileLock

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.keys import without_keys
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home
from mimoflow_desktop.core.system import IS_ROOT

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext

PROGRAMS = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser")
QUIET = (
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
)  # fmt: skip


def load_playwright() -> None:
    """Imports Playwright, which blocks. Raises Refused if it is not installed."""
    try:
        importlib.import_module("playwright.async_api")
    except ImportError:
        advice = tr("Recordings need the recordings extra. In MiMoFlow's source folder, run: {command}")
        raise Refused(advice.format(command='pip install ".[recordings]"')) from None


def find_program() -> str | None:
    return os.environ.get("MIMOFLOW_BROWSER") or next(filter(None, map(shutil.which, PROGRAMS)), None)


def profile_turn() -> AbstractAsyncContextManager[object]:
    """The lock on the browser's profile, which serves one browser at a time, across processes."""
    return AsyncFileLock(home() / "browser.lock", run_in_executor=False)


@asynccontextmanager
async def open_browser() -> AsyncIterator["BrowserContext"]:
    """Starts the browser. Use it inside `profile_turn`. Playwright ends it when this process ends."""
    from playwright.async_api import Error, async_playwright

    program = find_program()
    async with async_playwright() as playwright:
        try:
            context = await playwright.chromium.launch_persistent_context(
                home() / "browser",
                executable_path=program,
                channel=None if program else "chrome",  # where macOS and Windows install it
                args=QUIET,
                env={**without_keys(os.environ)},
                chromium_sandbox=not IS_ROOT,
            )
        except Error as error:
            advice = tr(
                "The browser did not start. Install Chrome or Chromium, or set MIMOFLOW_BROWSER to its path."
            )
            raise Refused(f"{advice} {error.message.splitlines()[0]}") from None
        try:
            yield context
        finally:
            with suppress(Error):
                await context.close()
