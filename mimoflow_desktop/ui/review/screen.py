"""Review: the queue and its files on the left, one worktree on the right, and the decisions on top."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QHideEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QSplitter, QWidget

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.runtime.review import QueueItem, last_merged
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.diff.viewer import DiffViewer
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.review import merging, status_text
from mimoflow_desktop.ui.review.actions import ReviewActions, ReviewBanner
from mimoflow_desktop.ui.review.changes import ChangesView
from mimoflow_desktop.ui.review.detail import WorktreeDetail
from mimoflow_desktop.ui.review.files import FileList
from mimoflow_desktop.ui.review.notes import Notebook
from mimoflow_desktop.ui.review.queue_list import QueueList
from mimoflow_desktop.ui.review.state import ReviewState
from mimoflow_desktop.ui.review.try_panel import TryPanel
from mimoflow_desktop.ui.routes import ToGallery, ToReview
from mimoflow_desktop.ui.theme.tokens import GAP
from mimoflow_desktop.ui.widgets.basics import Label, button, column, frame, restyle, row, rule
from mimoflow_desktop.ui.widgets.header import Header
from mimoflow_desktop.ui.widgets.menus import action
from mimoflow_desktop.ui.widgets.states import StateStack

QUEUE_WIDTH = 280


class ReviewScreen(QWidget):
    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self.app, self._sought = app, ""
        self.board, self.notebook = ReviewState(app, self), Notebook(app.memory, self)
        self.banner = ReviewBanner()
        self.queue, self.changes = QueueList(self.board), ChangesView(self.board, self.notebook)
        self.viewer, self.files = self.changes.viewer, FileList(self.changes.viewer)
        self.do = ReviewActions(self, self.board, self.banner, self.notebook, self.changes)
        self.detail = WorktreeDetail(self.do, self.changes)
        self.trying = TryPanel(self.board)
        self.detail.try_wanted.connect(self.trying.open)
        self.detail.attempt_chosen.connect(self.queue.show_item)
        self.header = Header(tr("Review"))
        self.undo = button(tr("Undo last merge…"), self._undo)
        self.discard = button(tr("Discard"), lambda: self.do.discard(self._targets()))
        self.merge = button(tr("Merge…"), lambda: merging.merge(self.do, self._targets()), "primary")
        for each in (self.undo, self.discard, self.merge):
            self.header.buttons.addWidget(each)
            each.clicked.connect(self._leave_header)
        self._lay_out()
        self._bind_keys()
        self.queue.chosen.connect(self._show)
        self.queue.activated.connect(lambda: self.viewer.setFocus(Qt.FocusReason.TabFocusReason))
        self.changes.changed.connect(self._fit_files)
        self.board.changed.connect(self._seek)
        self.board.failed.connect(self._fail)
        app.store_changed.connect(lambda: self.board.follow_store() if self.isVisible() else None)
        app.project_changed.connect(self._change_project)
        if isinstance(application := QGuiApplication.instance(), QGuiApplication):
            application.applicationStateChanged.connect(self._come_back)

    def open(self, route: ToReview) -> None:
        self._sought = route.worktree_id or ""
        self._show()
        self._seek()
        self._refresh()
        self.queue.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self.board.stop()
        self.notebook.save()
        if not event.spontaneous() and not self.board.doing:  # on the next visit it would be old news
            self.banner.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.queue.setFocus()
        else:
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        heading = row(Label(tr("Files"), "caption", "muted"), margins=(2 * GAP, GAP, GAP, 0))
        self._file_pane = frame(column(heading, self.files, gap=4))
        self._left = QSplitter(Qt.Orientation.Vertical)
        self._left.addWidget(frame(column(self.queue, margins=(0, 4, 0, 0))))
        self._left.addWidget(self._file_pane)
        self._left.setSizes([600, 260])
        self._left.setMinimumWidth(220)
        self._right, across = StateStack(self.detail), QSplitter()
        across.addWidget(self._left)
        across.addWidget(frame(column(self._right, self.trying, gap=0, grow=self._right)))
        across.setStretchFactor(1, 1)
        across.setSizes([QUEUE_WIDTH, 400])
        for splitter in (self._left, across):
            splitter.setHandleWidth(1)
            splitter.setChildrenCollapsible(False)
        self.states = StateStack(across)
        self.setLayout(column(self.header, rule(), self.banner, self.states, gap=0, grow=self.states))

    def _bind_keys(self) -> None:
        viewer, changes = self.viewer, self.changes
        for text, keys, work in (
            (tr("Next change"), "N", lambda: self._in_viewer().next_change(1)),
            (tr("Previous change"), "P", lambda: self._in_viewer().next_change(-1)),
            (tr("Next file"), "]", lambda: self._in_viewer().next_file(1)),
            (tr("Previous file"), "[", lambda: self._in_viewer().next_file(-1)),
            (tr("Next worktree"), "J", lambda: self.queue.step(1)),
            (tr("Previous worktree"), "K", lambda: self.queue.step(-1)),
            (tr("Select this worktree"), "X", lambda: self.queue.toggle(self.queue.current)),
            (tr("Mark file as viewed"), "V", viewer.view_and_go_on),
            (tr("Comment on this line"), "C", viewer.comment),
            (tr("Try it"), "T", self._try),
            (tr("Merge…"), "M", self.merge.click),
            (tr("Undo last merge…"), "U", self._undo),
            (tr("Find…"), QKeySequence.StandardKey.Find, changes.open_search),
            (tr("Refresh"), "F5", self._refresh),
        ):
            action(self, text, work, keys).setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        discard = action(self.queue, tr("Discard"), self.discard.click, "Del", "Ctrl+Backspace")
        discard.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)  # in a comment these keys erase text
        discard.setAutoRepeat(False)

    def _leave_header(self) -> None:
        """Gives the queue the focus, which a vanishing button would pass to Discard beside it."""
        if any(each.hasFocus() for each in (self.undo, self.discard, self.merge)):
            self.queue.setFocus()

    def _undo(self) -> None:
        if self.undo.isVisible():
            merging.confirm_undo(self.do)

    def _try(self) -> None:
        if self.detail.isVisible():
            self.detail.try_it.click()

    def _in_viewer(self) -> DiffViewer:
        self.viewer.setFocus()
        return self.viewer

    def _come_back(self, state: Qt.ApplicationState) -> None:
        """Refreshes when the app is active again, since an editor or a terminal may have changed files."""
        if state == Qt.ApplicationState.ApplicationActive and self.isVisible() and self.board.settled:
            self.board.refresh()

    def _refresh(self) -> None:
        self.board.refresh(thorough=True)

    def _change_project(self) -> None:
        self.banner.hide()
        self.board.clear()
        self._show()
        if self.isVisible():
            self._refresh()

    def _seek(self) -> None:
        if self._sought in self.board.items:
            sought, self._sought = self._sought, ""
            self.queue.show_item(sought)

    def _targets(self) -> list[QueueItem]:
        return self.do.targets(self.queue.items)

    def _fit_files(self) -> None:
        self._file_pane.setVisible(bool(self.queue.items) and len(self.changes.files) > 1)

    def _fail(self, why: str) -> None:
        self.board.clear()
        self.states.error(tr("Worktrees cannot be listed"), why, self._refresh)

    def _show(self) -> None:
        self._show_header()
        self.detail.show_items(self.queue.items)
        self._fit_files()
        self._show_state()

    def _show_header(self) -> None:
        board, targets = self.board, self._targets()
        states = {"busy" if item.id in board.doing else item.entry.state for item in targets}
        self.merge.setEnabled(states == {"kept"})
        restyle(self.merge, look="plain" if any(item.unfinished for item in targets) else "primary")
        self.discard.setEnabled(bool(states) and states <= {"kept", "replaced"})
        merge, discard = tr("Merge…"), tr("Discard")
        if board.ticked:
            merge, discard = tr("Merge {n} selected…"), tr("Discard {n}")
        elif len(targets) > 1:
            merge, discard = tr("Merge {n}…"), tr("Discard {n}")
        self.merge.setText(merge.format(n=len(targets)))
        self.discard.setText(discard.format(n=len(targets)))
        self.undo.setVisible(bool(last_merged([item.entry for item in board.items.values()])))
        waiting = len(board.queue.waiting) if board.queue else 0
        for each in (self.merge, self.discard):
            each.setVisible(bool(waiting or targets))
        count = plural(
            waiting, tr("1 worktree waits for a decision"), tr("{n} worktrees wait for a decision")
        )
        into = tr("into {branch}", branch=status_text.branch(board))
        self.header.subtitle.setText(joined(count, into) if waiting else "")

    def _show_state(self) -> None:
        board, nothing = self.board, tr("Nothing waits for review")
        if not self.app.project:
            self.states.empty(tr("No project is open"), tr("Open a project to review its worktrees."))
        elif not board.queue:
            self.states.loading()
        elif not board.items:
            detail = tr("When an agent changes files in a worktree of its own, the work waits here for you.")
            self.states.empty(nothing, detail, (tr("Browse workflows"), lambda: self.app.go(ToGallery())))
        else:
            self.states.ready()
        if self.queue.items:
            self._right.ready()
        else:
            self._right.empty(tr("Choose a worktree") if board.queue and board.queue.undecided else nothing)
