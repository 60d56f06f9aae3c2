"""A `skill()` that replays a browser recording. Its steps go on its card as an agent's tool calls do."""

import asyncio
import base64
import itertools
import json
from collections import defaultdict
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from mimoflow_desktop.agents.loop import AgentFailed
from mimoflow_desktop.agents.permissions.paths import check_writable, is_guarded
from mimoflow_desktop.agents.recordings import browser
from mimoflow_desktop.agents.recordings.params import Params
from mimoflow_desktop.agents.recordings.reading import RecordedStep, Recording, load_recording
from mimoflow_desktop.core.conversation import Image, Prompt, Reply, ToolCall, ToolResult
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import CallStarted, LineLogged, MessageRecorded
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import Denied, PermissionRequest
from mimoflow_desktop.core.values import Json, one_line
from mimoflow_desktop.runtime.context.call import CallContext
from mimoflow_desktop.runtime.context.permissions import ScriptToolContext
from mimoflow_desktop.runtime.primitives.files import files_of, shown_path
from mimoflow_desktop.store.database import StoreError

if TYPE_CHECKING:
    from mimoflow_desktop.agents.recordings.player import Player

DOWNLOADS = "downloads"
WEB = ("http://", "https://")


class RecordingCall:
    def __init__(self, call: CallContext, name: str) -> None:
        self._run, self._call, self._name, self._files = call.run, call, name, files_of(call)
        self._context = ScriptToolContext(call)

    async def play(self) -> dict[str, Json]:
        """Raises AgentFailed. A dry run checks the recording and its parameters, and opens no browser."""
        try:
            recording = await asyncio.to_thread(load_recording, self._name)
            params = Params(recording, self._call.args.get("params"))
            steps = [params.filled(step) for step in recording.steps]
            if self._run.started.dry:
                self._run.recorder.add(CallStarted(self._call.id))
                produced = {output.name: ["(dry run)"] for output in recording.outputs}
            else:
                produced = await self._replay(recording, steps, params)
        except StoreError:
            raise
        except (Refused, Denied, OSError, ValueError) as error:
            raise AgentFailed("spawn-reject", str(error)) from None
        outputs: dict[str, Json] = {}
        for output in recording.outputs:
            values = produced.get(output.name, [])
            outputs[output.name] = values if output.type == "file[]" else "".join(values[-1:])
        return outputs

    async def _replay(
        self, recording: Recording, steps: list[RecordedStep], params: Params
    ) -> dict[str, list[str]]:
        if self._call.record.began:
            cut_off = tr(
                "It was stopped part way, so what it did on the site is unknown. "
                "Retry it to play it from the start."
            )
            raise AgentFailed("error", cut_off)
        await asyncio.to_thread(browser.load_playwright)
        from mimoflow_desktop.agents.recordings.player import Player

        steps = [await self._permitted(step, params) for step in steps]
        produced = defaultdict(list)
        async with AsyncExitStack() as stack:
            with self._call.waiting():
                await stack.enter_async_context(browser.profile_turn())
            self._run.checkpoint(spending=False)
            player = Player(await stack.enter_async_context(browser.open_browser()), self._place_for)
            await self._context.before_change()
            self._record(body=Prompt(recording.description or self._name))
            for number, (written, step) in enumerate(zip(recording.steps, steps, strict=True), 1):
                produced[step.bind].append(await self._play(player, number, written, step, params))
            if (end := recording.end_url) and (url := await player.missed(partial(params.is_same_page, end))):
                # Not a failure, which would lose its outputs and invite a second order.
                text = tr("{name} ended at {url}, but its recording at {end}. Check that it took effect.")
                text = params.masked(text.format(name=self._name, url=url, end=end))
                self._run.recorder.add(LineLogged(0, text, error=True))
        return produced

    async def _permitted(self, step: RecordedStep, params: Params) -> RecordedStep:
        """Gets a step's permissions before the browser opens, so that no refusal leaves a form half sent."""
        if step.action == "navigate" and step.url != "about:blank":
            if not step.url.lower().startswith(WEB):
                problem = tr("A recording can only open http and https pages, not {url}")
                raise Refused(problem.format(url=params.masked(step.url)))
            await self._require_site(step.url, params)
        if step.action != "upload":
            return step
        path = await asyncio.to_thread(self._files.locate, step.value)
        if is_guarded(self._files.folder / step.value, path, writing=False):
            await self._context.require(PermissionRequest("external", str(path)))
        if not path.is_file():
            raise Refused(tr("There is no file to upload at {path}.", path=path))
        return replace(step, value=str(path))

    async def _play(
        self, player: "Player", number: int, written: RecordedStep, step: RecordedStep, params: Params
    ) -> str:
        """Plays one step. The record gets it as `written`, which holds no secret."""
        subject = written.subject
        shown = ToolCall(str(number), step.action, json.dumps({"target": subject}, ensure_ascii=False))
        self._record(doing="tool", calls=1, tool=step.action, subject=subject, body=Reply(calls=[shown]))
        try:
            # A click may have left the site.
            if step.action != "navigate" and player.page.url.startswith(WEB):
                await self._require_site(player.page.url, params)
            value = await player.play(step)
        except (Refused, Denied, OSError) as error:
            problem, picture = one_line(params.masked(str(error)), 2000), await player.screenshot()
            images = [Image("image/jpeg", base64.b64encode(picture).decode())] if picture else []
            self._record(body=ToolResult(shown.id, problem, failed=True, images=images))
            text = tr("Step {number} ({step}) of {name} failed: {problem}")
            what = f"{step.action} {subject}".strip()
            failure = text.format(number=number, step=what, name=self._name, problem=problem)
            raise AgentFailed("error", failure) from None
        wrote = shown_path(self._run.workspace, Path(value)) if step.action == "download" else ""
        result = ToolResult(shown.id, one_line(params.masked(wrote or value), 2000))
        self._record(doing="tool", wrote=wrote, body=replace(result, summary=result.text))
        return value

    async def _place_for(self, name: str) -> Path:
        """A free path for a download. The site chooses the name, so any leading dots are dropped."""
        wanted = Path(Path(name).name.lstrip(".") or "download")

        def free() -> Path:
            names = (f"{wanted.stem} ({n}){wanted.suffix}" if n > 1 else wanted for n in itertools.count(1))
            paths = (self._files.locate(f"{DOWNLOADS}/{each}") for each in names)
            path = next(path for path in paths if not path.exists())
            check_writable(path)
            return path

        return await asyncio.to_thread(free)

    async def _require_site(self, url: str, params: Params) -> None:
        """Asks for a page by its address as the browser reads it, in the one spelling that rules match."""
        from yarl import URL

        address = str(URL(url.replace("\\", "/")).with_user(None).with_fragment(None))
        await self._context.require(PermissionRequest("web", params.masked(address)))

    def _record(self, **fields: Json) -> None:
        self._run.recorder.add(MessageRecorded(self._call.id, **fields))
