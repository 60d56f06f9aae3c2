"""The run as a tool or a command sees it: permissions, and the mark before a change."""

import asyncio
import shlex
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, nullcontext

import msgspec

from mimoflow_desktop.agents.permissions.requests import Denied, PermissionRequest
from mimoflow_desktop.agents.permissions.rules import rules_for
from mimoflow_desktop.core.clock import Limit
from mimoflow_desktop.core.conversation import FileChange, Wait
from mimoflow_desktop.core.events import CallStarted
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.slots import Slots
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.engine.scene import Job, Scene
from mimoflow_desktop.runtime.inbox import Approval, Verdict


class Seat:
    """The slots that one working agent holds, and the clock that runs while it works."""

    def __init__(self, scene: Scene, job: Job, slots: list[Slots] | None = None) -> None:
        self.scene, self.job = scene, job
        self.limit: Limit | None = None
        self._slots, self._held = slots or [], 0
        self._taking = asyncio.Lock()

    async def take(self) -> None:
        with self.waiting(None):
            async with self._taking:
                for slots in self._slots[self._held :]:
                    await slots.acquire()
                    self._held += 1

    def leave(self) -> None:
        while self._held:
            self._held -= 1
            self._slots[self._held].release()

    @contextmanager
    def waiting(self, wait: Wait | None) -> Iterator[None]:
        with self.scene.waiting(self.job, wait), self.limit.held() if self.limit else nullcontext():
            yield

    @asynccontextmanager
    async def heavy_work(self, command: str) -> AsyncIterator[None]:
        """Checks and setup commands share a small pool of their own."""
        checks = self.scene.shared.checks
        with self.waiting(Wait("queued", one_line(command)) if checks.full else None):
            await checks.acquire()
        try:
            yield
        finally:
            checks.release()

    @asynccontextmanager
    async def away(self, wait: Wait) -> AsyncIterator[None]:
        """Other agents get its slots meanwhile."""
        with self.waiting(wait):
            if not self._taking.locked():
                self.leave()
            yield
        await self.take()


class Host:
    """Grants needs and records nothing, as an agent's check and set-up want."""

    def __init__(self, seat: Seat) -> None:
        self.seat, self.scene, self.job = seat, seat.scene, seat.job
        self._granted: set[PermissionRequest] = set()

    def allows(self, need: PermissionRequest) -> bool:
        return need in self._granted or self.scene.allows(need)

    async def require(self, need: PermissionRequest) -> None:
        if self.allows(need):
            return
        scene, rules = self.scene, rules_for(need)
        what = f"{need.kind}: {one_line(need.subject)}"
        if not (inbox := scene.shared.inbox):
            flags = " ".join(f"--allow {shlex.quote(rule)}" for rule in rules)
            raise Denied(
                tr(
                    "Refused, because this run has no permission for {what}. {flags} would grant it.",
                    what=what,
                    flags=flags,
                )
            )
        approval = Approval(
            run_id=scene.run_id,
            run_name=scene.started.name,
            call=self.job.record.id,
            label=self.job.label,
            need=need,
            rules=rules,
            granted=lambda: scene.allows(need),
        )
        async with self.seat.away(Wait("approval", one_line(need.subject))):
            verdict: Verdict = await inbox.ask(approval)
            await self._remember(verdict, rules)
            inbox.release_granted()
        if verdict == "deny":
            raise Denied(tr("The user refused {what}.", what=what))
        self._granted.add(need)

    async def _remember(self, verdict: Verdict, rules: list[str]) -> None:
        scene = self.scene
        if verdict == "run" and (new := [rule for rule in rules if rule not in scene.options.allow]):
            scene.adjust(msgspec.structs.replace(scene.options, allow=[*scene.options.allow, *new]))
        if verdict == "project":
            await scene.shared.remember_grant(scene.workspace, rules)

    async def before_change(self, *, beyond_root: bool = False, files: Sequence[FileChange] = ()) -> None:
        pass

    def output(self, piece: str) -> None:
        if self.job.draft:
            self.job.draft.output.append(piece)

    def waiting(self, wait: Wait) -> AbstractContextManager[None]:
        return self.seat.waiting(wait)


class ScriptHost(Host):
    """For a script's own commands and writes."""

    def __init__(self, scene: Scene, job: Job, *, changes: bool) -> None:
        super().__init__(Seat(scene, job))
        self._changes = changes

    async def before_change(self, *, beyond_root: bool = False, files: Sequence[FileChange] = ()) -> None:
        if self._changes:
            self.scene.replay.before_change(self.job.record)
        self.scene.recorder.add(CallStarted(self.job.record.id))
        await self.scene.recorder.commit()
