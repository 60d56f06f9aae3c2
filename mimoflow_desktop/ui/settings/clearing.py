"""The dialog that lists old runs and worktree folders, and then clears them out."""

from pathlib import Path

from PySide6.QtWidgets import QDialog, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.runtime.review import Clearing, Old, OldFolder, Review, clear_out, find_old
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.disk import size
from mimoflow_desktop.ui.formatting import day, joined, run_look
from mimoflow_desktop.ui.forms.inputs import CheckRow, ComboBox
from mimoflow_desktop.ui.forms.rows import TWO_LINES, ListRow, ShortList
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, button, column, frame, row
from mimoflow_desktop.ui.widgets.dialogs import shown
from mimoflow_desktop.ui.widgets.states import StateStack

DAYS, USUAL_DAYS = (7, 30, 90, 365), 30
WIDTH, ROWS = 600, 5


async def clear_old(app: AppContext, parent: QWidget, outcome: Note) -> None:
    """Asks what to clear out, does it, and reports in `outcome`."""
    review = Review(app.service)
    dialog = ClearingDialog(app, review, parent)
    try:
        if not await shown(dialog):
            return
    finally:
        app.cancel(dialog)
    found = dialog.found

    def progress(done: int) -> None:
        outcome.say(tr("Clearing out… {done} of {total}", done=done, total=len(found)), "muted")

    try:
        gone, troubles = await clear_out(review, dialog.wanted, found, progress)
    finally:
        outcome.say("")
    said = tr("Cleared out: {what}", what=_total(gone))
    if len(gone) < len(found):
        kept = tr("Kept after all, because they were used meanwhile or could not be removed: {n}")
        said = "\n".join([said, kept.format(n=len(found) - len(gone)), *troubles[:3]])
    outcome.say(said, "warn" if len(gone) < len(found) else "good")


class ClearingDialog(QDialog):
    def __init__(self, app: AppContext, review: Review, parent: QWidget) -> None:
        super().__init__(parent.window())
        self._app, self._review = app, review
        self.found: list[Old] = []
        self.age = ComboBox((tr("{n} days", n=days), days) for days in DAYS)
        self.age.setAccessibleName(tr("Untouched for"))
        self.age.setCurrentIndex(DAYS.index(USUAL_DAYS))
        self.age.setMinimumWidth(130)
        self.unfinished = CheckRow(
            tr("Also runs that did not complete"), tr("They can then no longer be resumed.")
        )
        self.waiting = CheckRow(
            tr("Also the folders of worktrees that wait in Review"),
            tr("Their work stays in Review. Installed packages and caches are deleted."),
        )
        self.list = ShortList(tr("What would go"), most=ROWS, row_height=TWO_LINES)
        self.states, self.total = StateStack(frame(column(self.list, STRETCH))), Label("", "strong")
        self.states.setFixedHeight(ROWS * TWO_LINES + 10)
        self.clear = button(tr("Delete these"), self.accept, "danger")
        cancel = button(tr("Cancel"), self.reject)
        title = tr("Clear out old runs and worktree folders")
        about = tr("It covers all projects, and cannot be undone. Runs with work in Review stay.")
        self.setWindowTitle(title)
        self.setMinimumWidth(WIDTH)
        self.setLayout(
            column(
                column(Label(title, "heading"), Note(about, kind="body"), gap=4),
                row(Label(tr("Untouched for")), self.age, STRETCH),
                self.unfinished,
                self.waiting,
                self.states,
                row(self.total, STRETCH, cancel, self.clear),
                gap=12,
                margins=MARGIN,
            )
        )
        cancel.setDefault(True)
        for changed in (self.age.currentIndexChanged, self.unfinished.box.toggled, self.waiting.box.toggled):
            changed.connect(self._look)
        self._look()

    def _look(self) -> None:
        ticks = self.unfinished.box.isChecked(), self.waiting.box.isChecked()
        self.wanted = Clearing(self.age.currentData(), *ticks)
        self.clear.setEnabled(False)
        self.total.setText("")
        self.states.loading()
        self._app.start(self._list(), replacing=self)

    async def _list(self) -> None:
        try:
            self.found = await find_old(self._review, self.wanted)
        except Refused as refused:
            self.states.error(tr("The list could not be made"), str(refused), self._look)
            return
        if not self.found:
            self.states.empty(tr("Nothing to clear out"), tr("Nothing that these choices allow is that old."))
            return
        self.list.set_rows(list(map(_row, self.found)))
        self.total.setText(_total(self.found))
        self.clear.setEnabled(True)
        self.states.ready()


def _row(old: Old) -> ListRow:
    if isinstance(old, OldFolder):
        entry = old.entry
        kind = tr("Folder of a worktree in Review") if entry.undecided else tr("Folder of a worktree")
        project = Path(entry.worktree.repository).name
        return ListRow(entry.label, joined(size(old.size), kind, project, day(entry.created)))
    run, *rest = old.runs
    more = plural(len(rest), tr("with 1 follow-up"), tr("with {n} follow-ups")) if rest else ""
    project = Path(run.workspace).name
    return ListRow(
        run.shown_title, joined(size(old.size), run_look(run).name, more, project, day(run.created))
    )


def _total(old: list[Old]) -> str:
    folders = sum(isinstance(each, OldFolder) for each in old)
    runs = sum(len(each.runs) for each in old if not isinstance(each, OldFolder))
    return joined(
        plural(runs, tr("1 run"), tr("{n} runs")) if runs else "",
        plural(folders, tr("1 folder"), tr("{n} folders")) if folders else "",
        size(sum(each.size for each in old)),
    )
