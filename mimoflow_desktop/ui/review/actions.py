"""Review's decisions, each as one task that asks, acts and reports in the banner."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from pathlib import Path
from typing import Any, Concatenate, NamedTuple, ParamSpec

from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import clip, one_line
from mimoflow_desktop.runtime import RunView
from mimoflow_desktop.runtime.review import QueueItem
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.review import dialogs
from mimoflow_desktop.ui.review.changes import ChangesView
from mimoflow_desktop.ui.review.notes import Notebook
from mimoflow_desktop.ui.review.state import ReviewState
from mimoflow_desktop.ui.routes import ToReview, ToRun
from mimoflow_desktop.ui.theme.tokens import MARGIN, Tone
from mimoflow_desktop.ui.widgets.basics import Action, Label, OptionalButton, button, column, row, rule
from mimoflow_desktop.ui.widgets.dialogs import ask_line, confirm

P = ParamSpec("P")
LONGEST = 600  # characters


class BannerMessage(NamedTuple):
    text: str
    tone: Tone


class ReviewBanner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.label = Label(wrap=True)
        self.label.setSizePolicy(QSizePolicy.Policy.Expanding, self.label.sizePolicy().verticalPolicy())
        self._offer = OptionalButton("link")
        self.last: BannerMessage | None = None  # what it last said, even if it has been hidden since
        dismiss = button(tr("Dismiss"), self.hide, "quiet")
        line = row(self.label, self._offer.button, dismiss, margins=(MARGIN, 6, MARGIN, 6))
        self.setProperty("surface", "side")
        self.setLayout(column(line, rule(), gap=0))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def say(self, text: str, tone: Tone = "text", offer: Action | None = None) -> None:
        self.last = BannerMessage(text, tone)
        self.label.say(clip(text, LONGEST), tone)
        self._offer.make(offer)
        self.show()


def flow(
    steps: Callable[Concatenate["ReviewActions", P], Coroutine[Any, Any, None]],
) -> Callable[Concatenate["ReviewActions", P], None]:
    """Makes a call of `steps` start a task. Its outcome goes to the banner, or to wherever the user is."""

    def start(do: "ReviewActions", /, *args: P.args, **options: P.kwargs) -> None:
        async def run() -> None:
            project, earlier = do.app.project, do.banner.last
            try:
                await steps(do, *args, **options)
            except Refused as refused:
                do.refuse(str(refused))
            has_left = not do.screen.isVisible() or do.app.project != project
            if has_left and (outcome := do.banner.last) and outcome is not earlier:
                _tell_elsewhere(do.app, project, outcome)
            if do.app.project != project:
                do.banner.hide()

        do.app.start(run())

    return start


def _tell_elsewhere(app: AppContext, project: Path | None, outcome: BannerMessage) -> None:
    def show() -> None:
        app.open_project(project)
        app.go(ToReview())

    name = project.name if project and project != app.project else ""
    app.told_of_elsewhere.emit(joined(name, outcome.text), outcome.tone in ("bad", "warn"), show)


class ReviewActions:
    def __init__(
        self,
        screen: QWidget,
        board: ReviewState,
        banner: ReviewBanner,
        notebook: Notebook,
        changes: ChangesView,
    ) -> None:
        self.screen, self.board, self.banner, self.notebook = screen, board, banner, notebook
        self.app, self.review, self._changes = board.app, board.review, changes
        self.asking = asyncio.Lock()  # held while the merge dialog is on its way, or open

    def targets(self, current: Sequence[QueueItem]) -> list[QueueItem]:
        """The worktrees to act on: the ticked ones or, if there are none, the current row's."""
        return [item for item in self.board.items.values() if item.id in self.board.ticked] or list(current)

    def refuse(self, text: str) -> None:
        def whole() -> None:
            self.app.start(dialogs.show_text(self.screen, tr("Details"), "", text))

        first, _, rest = text.partition("\n")
        self.banner.say(first, "bad", (tr("Details"), whole) if rest or len(first) > 400 else None)

    @flow
    async def discard(self, items: list[QueueItem]) -> None:
        with self.board.busy(items, tr("Discarding…")):
            await self.review.discard([item.id for item in items])
        text = plural(
            len(items),
            tr("Discarded “{label}”. It can be restored for 30 days."),
            tr("Discarded {n} worktrees. They can be restored for 30 days."),
        ).format(label=one_line(items[0].entry.label, 80))
        self.banner.say(text, "text", (tr("Undo"), lambda: self.restore(items)))

    @flow
    async def restore(self, items: list[QueueItem]) -> None:
        with self.board.busy(items, tr("Restoring…")):
            await self.review.restore([item.id for item in items])
        text = plural(len(items), tr("Restored “{label}”."), tr("Restored {n} worktrees."))
        self.banner.say(text.format(label=one_line(items[0].entry.label, 80)))

    @flow
    async def reopen(self, item: QueueItem) -> None:
        """Returns a merged worktree to the queue, once the user knows that this undoes nothing."""
        text = tr(
            "This does not undo its merge, and no file changes. It is for a merge that you have taken back "
            "yourself, such as with git revert. To have MiMoFlow take one back, use Undo last merge."
        )
        if await confirm(self.screen, tr("Put it back in the queue?"), text, tr("Put it back")):
            self.restore([item])

    @flow
    async def check(self, items: list[QueueItem], *, other: bool = False) -> None:
        command = ""
        if other or not all(item.entry.check for item in items):
            known = next((item.entry.check.command for item in items if item.entry.check), "")
            command = (
                await ask_line(self.screen, tr("Which command checks this work?"), tr("Run"), known) or ""
            )
            if not command:
                return
        await self._each(items, tr("Checking…"), lambda item: self.review.check(item.id, command))

    @flow
    async def update(self, items: list[QueueItem]) -> None:
        await self._each(items, tr("Updating…"), lambda item: self.review.update(item.id))

    @flow
    async def resolve(self, item: QueueItem) -> None:
        with self.board.busy([item], tr("Sending…")):
            self._sent([await self.review.resolve(item.id)])

    @flow
    async def send_comments(self, item: QueueItem) -> None:
        await self._ask([item], self.notebook.of(item.id).for_agent(), item)

    @flow
    async def ask(self, items: list[QueueItem], text: str = "") -> None:
        """Asks agents for changes. If `items` include the worktree on screen, its comments go to all."""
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

    async def _ask(self, items: list[QueueItem], text: str, commented: QueueItem | None) -> None:
        views = []

        async def ask(item: QueueItem) -> None:
            views.append(await self.review.ask(item.id, text))
            self._sent(views)

        await self._each(items, tr("Sending…"), ask)
        if commented:
            self.notebook.of(commented.id).comments = []
            self.notebook.save_soon()
            self._changes.show_comments_anew()

    def _sent(self, views: list[RunView]) -> None:
        text = plural(len(views), tr("Sent to the agent."), tr("Sent to {n} agents."))
        parent = views[0].options.parent
        route = ToRun(parent, thread=True) if parent else ToRun(views[0].id)
        self.banner.say(text, "text", (tr("Watch"), lambda: self.app.go(route)))
        self.app.start(self._withdraw(self.banner.last, list(views)), replacing=self.banner)

    async def _withdraw(self, note: BannerMessage | None, views: list[RunView]) -> None:
        """Hides the note once these follow-ups have ended, when their worktrees say how they went."""
        for view in views:
            await self.app.service.follow(view)
        if self.banner.last is note:
            self.banner.hide()

    async def _each(
        self, items: list[QueueItem], doing: str, work: Callable[[QueueItem], Awaitable[object]]
    ) -> None:
        """Does the work for each worktree in turn, and raises their refusals together at the end."""
        refusals = []
        with self.board.busy(items, doing):
            for item in items:
                try:
                    await work(item)
                except Refused as refused:
                    refusals.append(f"{one_line(item.entry.label, 60)}: {refused}")
        if refusals:
            raise Refused("\n".join(refusals))
