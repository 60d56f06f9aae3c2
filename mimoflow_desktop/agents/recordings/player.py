"""Plays a recording's steps in a browser. Importing this loads Playwright."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote_plus, urlsplit

from playwright.async_api import BrowserContext, Dialog, Error, FrameLocator, Locator, Page, Position, Request

from mimoflow_desktop.agents.recordings.reading import RecordedStep
from mimoflow_desktop.core.clock import time_limit
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import well_formed

WAIT_S = 15.0  # for a page, an action or a check
FIND_S = 15.0  # for an element
STEP_S = 300.0  # a whole step, its download included
LONGEST_PAUSE_S = 30.0
PATIENCE_S = 2.0  # for the element as it was recorded, before one that is only like it will do
QUIET_S = 0.5
POLL_S = 0.05


class Player:
    def __init__(self, context: BrowserContext, place_for: Callable[[str], Awaitable[Path]]) -> None:
        """`place_for` turns a download's name into the file to write."""
        self._context, self._place_for = context, place_for
        self._requests: set[Request] = set()
        self._active = time.monotonic()
        self._declined: str | None = None
        context.set_default_timeout(WAIT_S * 1000)
        context.on("dialog", self._answer)
        context.on("request", self._began)
        context.on("requestfinished", self._ended)
        context.on("requestfailed", self._ended)

    @property
    def page(self) -> Page:
        """The newest tab, since a click may open one."""
        if not self._context.pages:
            raise Refused(tr("The page has closed."))
        return self._context.pages[-1]

    async def play(self, step: RecordedStep) -> str:
        """Gives what a `download` or an `extract` produced. Raises Refused."""
        try:
            async with time_limit(STEP_S):
                produced = await self._act(step)
                if self._declined is not None:
                    problem = tr("The page asked “{question}”, which a recording cannot answer.")
                    raise Refused(problem.format(question=self._declined))
                await self._verify(step)
        except TimeoutError:
            raise Refused(tr("It took more than {seconds} s.", seconds=f"{STEP_S:g}")) from None
        except Error as error:
            raise Refused(error.message.partition("\n")[0]) from None
        return well_formed(produced)

    async def missed(self, is_there: Callable[[str], bool]) -> str:
        """The page's address, unless it gets to such a one in time or has closed itself."""
        with suppress(Error, Refused):
            await self.page.wait_for_url(is_there, wait_until="commit")
        return next((page.url for page in self._context.pages[-1:] if not is_there(page.url)), "")

    async def screenshot(self) -> bytes | None:
        with suppress(Error, Refused):
            return await self.page.screenshot(type="jpeg", quality=80, timeout=5000)
        return None

    async def _act(self, step: RecordedStep) -> str:
        match step.action:
            case "navigate":
                await self._settle(QUIET_S, PATIENCE_S)  # what the last click sent must not be cut off
                if self.page.url != step.url:
                    await self.page.goto(step.url)
            case "wait" if step.selector:
                await self._find(step)
            case "wait" if step.network:
                await self._settle(QUIET_S, step.timeout_ms / 1000 or WAIT_S)
            case "wait":
                await asyncio.sleep(min(step.timeout_ms / 1000 or 1, LONGEST_PAUSE_S))
            case "click":
                await self._click(step, await self._find(step))
                await self._react()
            case "type":
                await (await self._find(step)).fill(step.value)
            case "key":
                key = step.value.strip()
                is_named = key.isalpha() and len(key) > 1  # as `enter` is
                await (await self._find(step)).press(key.capitalize() if is_named else key)
                await self._react()
            case "select":
                await (await self._find(step)).select_option(step.value)
            case "upload":
                await self._upload(step, await self._find(step))
            case "download":
                return await self._download(step, await self._find(step))
            case "extract":
                return await self._extract(step.js)
        return ""

    async def _find(self, step: RecordedStep) -> Locator:
        start = time.monotonic()
        while (waited := time.monotonic() - start) < FIND_S:
            exact, alike = candidates(self._document(step), step)
            for locator in exact:
                if await locator.count():
                    return locator.first
            for locator in alike if waited > PATIENCE_S else ():
                if await locator.count() == 1:
                    return locator
            await asyncio.sleep(POLL_S)
        if step.label and step.action in ("click", "download"):
            problem = tr("Nothing matched {selector} with the text {label} within {seconds} s.")
        else:
            problem = tr("Nothing matched {selector} within {seconds} s.")
        raise Refused(problem.format(selector=step.selector, label=repr(step.label), seconds=f"{FIND_S:g}"))

    def _document(self, step: RecordedStep) -> Page | FrameLocator:
        document: Page | FrameLocator = self.page
        for frame in filter(None, step.frame.split(" >>> ")):
            document = document.locator(frame).first.content_frame
        return document

    async def _click(self, step: RecordedStep, target: Locator) -> None:
        position: Position | None = None
        if (step.click_x or step.click_y) and (box := await target.bounding_box()):
            position = {"x": box["width"] * step.click_x, "y": box["height"] * step.click_y}
        await target.click(position=position)

    async def _upload(self, step: RecordedStep, target: Locator) -> None:
        if await target.evaluate("element => element.type === 'file'"):
            return await target.set_input_files(step.value)
        async with self.page.expect_file_chooser() as chooser:
            await self._click(step, target)
        return await (await chooser.value).set_files(step.value)

    async def _download(self, step: RecordedStep, target: Locator) -> str:
        async with self.page.expect_download() as started:
            await self._click(step, target)
        download = await started.value
        await download.path()  # waits for the whole file
        path = await self._place_for(download.suggested_filename)
        await download.save_as(path)
        return str(path)

    async def _extract(self, js: str) -> str:
        value = await self.page.evaluate(js)
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)

    async def _verify(self, step: RecordedStep) -> None:
        wanted = step.verify

        async def has_element() -> bool:
            return bool(await self._document(step).locator(wanted.exists).count())

        async def has_text() -> bool:
            return wanted.text in await self.page.locator("body").inner_text()

        async def is_there() -> bool:
            url = self.page.url
            if "/" not in wanted.url:
                return urlsplit(url).netloc == wanted.url
            return wanted.url in url or wanted.url in unquote_plus(url)

        for written, holds, problem in (
            (wanted.exists, has_element, tr("Nothing matched {wanted} afterwards.")),
            (wanted.text, has_text, tr("The page did not say “{wanted}” afterwards.")),
            (wanted.url, is_there, tr("The page is {url}, not at {wanted}.")),
        ):
            deadline = time.monotonic() + WAIT_S
            while written and not await holds():
                if time.monotonic() > deadline:
                    raise Refused(problem.format(wanted=written, url=self.page.url))
                await asyncio.sleep(POLL_S)

    async def _react(self) -> None:
        """Lets the page answer, or open a tab, before the next step reads it or the browser closes."""
        self._active = time.monotonic()
        await self._settle(QUIET_S / 2, PATIENCE_S)
        if self._context.pages:
            await self.page.wait_for_load_state("domcontentloaded")

    async def _settle(self, quiet: float, longest: float) -> None:
        """Waits until the page's requests have been quiet, or for `longest`, which is no failure."""
        deadline = time.monotonic() + longest
        while (now := time.monotonic()) < deadline and (self._requests or now - self._active < quiet):
            await asyncio.sleep(POLL_S)

    async def _answer(self, dialog: Dialog) -> None:
        """Closes a page's dialog. A question fails the step, since a recording holds no answers."""
        asks = dialog.type in ("confirm", "prompt")
        if asks:
            self._declined = dialog.message  # whole, so that a secret in it can be masked
        with suppress(Error):
            await (dialog.dismiss() if asks else dialog.accept())

    def _began(self, request: Request) -> None:
        self._requests.add(request)

    def _ended(self, request: Request) -> None:
        self._requests.discard(request)
        self._active = time.monotonic()


def candidates(document: Page | FrameLocator, step: RecordedStep) -> tuple[list[Locator], list[Locator]]:
    """The elements that a step may mean, best first: exact matches, and ones that will do if unique."""
    selectors = [step.selector, *(step.anchors.selectors if step.anchors else ())]
    recorded, *others = [document.locator(each.replace(":contains(", ":has-text(")) for each in selectors]
    if step.action in ("click", "download") and (label := step.label.strip()):
        # A label beside anchors is the element's own text, so other text there means another element.
        unlabelled = recorded.filter(has_not_text=re.compile(r"\S")) if step.anchors else recorded
        exact = [locator.filter(has_text=label) for locator in (recorded, *others)]
        return exact, [document.get_by_text(label, exact=True).filter(visible=True), unlabelled]
    if hint := step.hint.strip():
        named = document.locator(f"[name={json.dumps(hint, ensure_ascii=False)}]")
        others += [
            document.get_by_label(hint, exact=True),
            document.get_by_placeholder(hint, exact=True),
            named,
        ]
    return [recorded], others
