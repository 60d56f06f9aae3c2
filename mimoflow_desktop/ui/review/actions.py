"""Each decision as one flow: ask, do, and say how it went."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any, Concatenate, ParamSpec

from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import clip, one_line
from mimoflow_desktop.runtime.review import queue
from mimoflow_desktop.runtime.review.checks import CheckFailed
from mimoflow_desktop.runtime.review.merges import Merge, last_merged
from mimoflow_desktop.runtime.review.queue import Item
from mimoflow_desktop.runtime.view import RunView
from mimoflow_desktop.ui.review import dialogs, words
from mimoflow_desktop.ui.review.banner import Banner
from mimoflow_desktop.ui.review.board import Board
from mimoflow_desktop.ui.review.changes import Changes
from mimoflow_desktop.ui.review.notes import Notebook
from mimoflow_desktop.ui.routes import ToRun
from mimoflow_desktop.ui.theme.tokens import Tone
from mimoflow_desktop.ui.widgets.basics import ButtonLook
from mimoflow_desktop.ui.widgets.dialogs import ask_line, choose, confirm
from mimoflow_desktop.worktrees.conflicts import Conflicts
from mimoflow_desktop.worktrees.records import Landing

P = ParamSpec("P")


def flow(
    steps: Callable[Concatenate["Actions", P], Coroutine[Any, Any, None]],
) -> Callable[Concatenate["Actions", P], None]:
    """Calling it starts it as a task. A refusal goes to the banner."""

    def start(do: "Actions", /, *args: P.args, **options: P.kwargs) -> None:
        async def run() -> None:
            try:
                await steps(do, *args, **options)
            except Refused as refused:
                do.refuse(str(refused))

        do.desk.start(run())

    return start


class Actions:
    def __init__(
        self, screen: QWidget, board: Board, banner: Banner, notebook: Notebook, changes: Changes
    ) -> None:
        self.screen, self.board, self.banner, self.notebook = screen, board, banner, notebook
        self.desk, self.review, self._changes = board.desk, board.review, changes
        self._asking = asyncio.Lock()

    def targets(self, current: Sequence[Item]) -> list[Item]:
        """The ticked ones, or if there are none, the current row's."""
        return [item for item in self.board.items.values() if item.id in self.board.ticked] or list(current)

    def refuse(self, text: str) -> None:
        whole = lambda: self.desk.start(dialogs.show_text(self.screen, tr("Details"), "", text))  # noqa: E731
        first, _, rest = text.partition("\n")
        self.banner.say(first, "bad", tr("Details"), whole if rest or len(first) > 400 else None)
        if not self.screen.isVisible():
            self.desk.told.emit(clip(first, 400), True)

    @flow
    async def merge(self, items: list[Item]) -> None:
        def look() -> list[str]:
            for item in items:
                queue.look(item)
            summary = items[0].summary
            return [file.path for file in summary.files] if summary and len(items) == 1 else []

        if self._asking.locked():  # a double click
            return
        async with self._asking:
            wanted = await dialogs.ask_merge(self.screen, self.board, items, await asyncio.to_thread(look))
        if wanted:
            await self._merge(items, wanted)

    @flow
    async def undo(self, landing: Landing) -> None:
        items = [item for item in self.board.items.values() if item.entry.landing == landing]
        with self.board.busy(items, tr("Undoing…")):
            await self.review.undo(landing.repository, landing)
        self.banner.say(tr("The merge is undone."))

    @flow
    async def confirm_undo(self) -> None:
        last = last_merged([item.entry for item in self.board.items.values()])
        labels, landing = [one_line(entry.label, 80) for entry in last], last[0].landing
        if landing and await confirm(
            self.screen, tr("Undo the last merge?"), dialogs.few(labels), tr("Undo")
        ):
            self.undo(landing)

    @flow
    async def discard(self, items: list[Item]) -> None:
        with self.board.busy(items, tr("Discarding…")):
            await self.review.discard([item.id for item in items])
        text = plural(
            len(items),
            tr("Discarded 1 worktree. It can be restored for 30 days."),
            tr("Discarded {n} worktrees. They can be restored for 30 days."),
        )
        self.banner.say(text, "text", tr("Undo"), lambda: self.restore(items))

    @flow
    async def restore(self, items: list[Item]) -> None:
        with self.board.busy(items, tr("Restoring…")):
            await self.review.restore([item.id for item in items])
        self.banner.say(plural(len(items), tr("Restored 1 worktree."), tr("Restored {n} worktrees.")))

    @flow
    async def check(self, items: list[Item], *, other: bool = False) -> None:
        command: str | None = ""
        if other or not all(item.entry.check for item in items):
            known = next((item.entry.check.command for item in items if item.entry.check), "")
            if not (
                command := await ask_line(
                    self.screen, tr("Which command checks this work?"), tr("Run"), known
                )
            ):
                return
        await self._each(items, tr("Checking…"), lambda item: self.review.check(item.id, command or ""))

    @flow
    async def update(self, items: list[Item]) -> None:
        await self._each(items, tr("Updating…"), lambda item: self.review.update(item.id))

    @flow
    async def resolve(self, item: Item) -> None:
        with self.board.busy([item], tr("Sending…")):
            self._sent([await self.review.resolve(item.id)])

    @flow
    async def send_comments(self, item: Item) -> None:
        await self._ask([item], self.notebook.of(item.id).for_agent(), item)

    @flow
    async def ask(self, items: list[Item], text: str = "") -> None:
        """The comments on the worktree on screen go to all of `items`, if it is one of them."""
        shown = next(
            (item for item in items if self._changes.item and item.id == self._changes.item.id), None
        )
        notes = self.notebook.of((shown or items[0]).id)
        notes.message = "\n\n".join(filter(None, [notes.message, text]))
        message = await dialogs.ask_for_changes(self.screen, items, notes, notes.for_agent() if shown else "")
        self.notebook.save_soon()
        if message is not None:
            await self._ask(items, message, shown)
            notes.message = ""

    async def _ask(self, items: list[Item], text: str, commented: Item | None) -> None:
        views = []

        async def ask(item: Item) -> None:
            views.append(await self.review.ask(item.id, text))
            self._sent(views)

        await self._each(items, tr("Sending…"), ask)
        if commented:
            self.notebook.of(commented.id).comments = []
            self.notebook.save_soon()
            self._changes.show_comments_anew()

    def _sent(self, views: list[RunView]) -> None:
        text = plural(len(views), tr("Sent to the agent."), tr("Sent to {n} agents."))
        self.banner.say(text, "text", tr("Watch"), lambda: self.desk.go(ToRun(views[0].id)))

    async def _each(self, items: list[Item], doing: str, work: Callable[[Item], Awaitable[object]]) -> None:
        """One that is refused holds up no other."""
        refusals = []
        with self.board.busy(items, doing):
            for item in items:
                try:
                    await work(item)
                except Refused as refused:
                    refusals.append(f"{one_line(item.entry.label, 60)}: {refused}")
        if refusals:
            raise Refused("\n".join(refusals))

    async def _merge(self, items: list[Item], wanted: Merge) -> None:
        checking = asyncio.ensure_future(self.review.merge(wanted, lambda command: progress(command)))

        def progress(command: str) -> None:
            if command:
                text = tr("Checking the result first: {command}").format(command=one_line(command))
                self.banner.say(text, "text", tr("Cancel"), checking.cancel)
            else:
                self.banner.say(tr("Merging…"))

        progress("")
        try:
            with self.board.busy(items, tr("Merging…")):
                merged = await checking
        except asyncio.CancelledError:
            self.banner.hide()
            raise
        except Conflicts as conflicts:
            return await self._conflicted(items, wanted, conflicts)
        except CheckFailed as failed:
            return await self._failed(items, failed)
        for item in items if wanted.files is None else ():
            self.notebook.forget(item.id)
        if wanted.files:
            text = plural(
                len(wanted.files),
                tr("Took 1 file. The worktree stays in the queue."),
                tr("Took {n} files. The worktree stays in the queue."),
            )
        elif wanted.mode == "apply":
            text = plural(
                len(items), tr("Applied 1 worktree, uncommitted."), tr("Applied {n} worktrees, uncommitted.")
            )
        else:
            text = plural(
                len(items), tr("Merged 1 worktree into {branch}."), tr("Merged {n} worktrees into {branch}.")
            )
        said = [
            text.format(branch=words.branch(self.board)),
            tr("The result passed its checks.") * bool(merged.checks),
        ]
        tone: Tone = "warn" if merged.remarks else "text"
        return self.banner.say(
            " ".join([*said, *merged.remarks]).strip(), tone, tr("Undo"), lambda: self.undo(merged.landing)
        )

    async def _conflicted(self, items: list[Item], wanted: Merge, conflicts: Conflicts) -> None:
        culprit = next(item for item in items if item.id == conflicts.worktree)
        rest = [item for item in items if item is not culprit]
        text = tr("{label} has conflicts, so nothing was changed.").format(
            label=one_line(culprit.entry.label, 80)
        )
        self.banner.say(text, "bad")
        resolvable = not rest or self.board.conflicts_with_branch(culprit)  # else the others must go in first
        offers = [(tr("Have the agent resolve it"), lambda: self.resolve(culprit))] * resolvable
        offers += [(tr("Merge the others"), lambda: self.merge(rest))] * bool(rest)
        choices: list[tuple[str, ButtonLook]] = [(name, "plain") for name, _ in offers[:-1]]
        choice = await choose(
            self.screen, text, dialogs.few(conflicts.files), [*choices, (offers[-1][0], "primary")]
        )
        if choice is not None:
            offers[choice][1]()

    async def _failed(self, items: list[Item], failed: CheckFailed) -> None:
        command, output = failed.outcome.command, failed.outcome.output
        text = tr("The check fails on the result, so nothing was changed.")
        self.banner.say(text, "bad")
        if (
            await dialogs.show_text(
                self.screen, text, one_line(command), output, [(tr("Ask for changes…"), "primary")]
            )
            == 0
        ):
            self.ask(items, f"Once merged with other work, `{command}` fails:\n\n{clip(output, 4000)}")
