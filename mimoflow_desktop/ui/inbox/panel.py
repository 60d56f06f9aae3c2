"""A bar that shows while anything waits for a person, and opens onto one item at a time.

It arrives closed and takes no focus, so that a click or key meant for something else answers nothing.
"""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QSizePolicy, QWidget
from shiboken6 import isValid

from mimoflow_desktop.core.commands import Answer
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import InboxItem, settled_together
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime import check_answer
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.inbox.wording import asks, gist
from mimoflow_desktop.ui.routes import Route, ToRun
from mimoflow_desktop.ui.theme.tokens import GAP, MARGIN
from mimoflow_desktop.ui.widgets.basics import (
    ENTER,
    Label,
    button,
    column,
    frame,
    icon_button,
    literal,
    restyle,
    row,
)

if TYPE_CHECKING:
    from mimoflow_desktop.ui.inbox.cards import InboxCard

ROOM_FOR_RUN = 1000  # a narrower bar names the run only while the request is open
NARROWEST_GIST = 200  # so that a long name cannot crowd out what is asked for


class InboxPanel(QFrame):
    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self._app, self._open = app, False
        self.item: InboxItem | None = None
        self._items: list[InboxItem] = []
        self._cards: dict[InboxItem, InboxCard] = {}  # kept, with whatever has been typed into them
        self._answering: set[InboxItem] = set()  # their answers are on the way to the run
        self._came_from: QWidget | None = None
        self.title, self.gist = Label("", "strong"), Label("", "body", "muted")
        self.gist.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.gist.setMinimumWidth(NARROWEST_GIST)
        self.run = button("", self._open_run, "link")
        self.place = Label("", "small", "muted")
        self.earlier = icon_button("chevron-left", tr("Previous request"), lambda: self._step(-1))
        self.later = icon_button("chevron-right", tr("Next request"), lambda: self._step(1))
        self.toggle = button("", lambda: self.put_off() if self._open else self.attend())
        pager = row(self.earlier, self.place, self.later, gap=2)
        parts = self.title, self.gist, self.run, pager, self.toggle
        self._bar = frame(row(*parts, gap=12, margins=(MARGIN, GAP) * 2, grow=self.gist), "notice")
        self._column = column(self._bar, gap=0)
        self.setLayout(self._column)
        self.setAccessibleName(tr("Inbox"))
        self.hide()
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._refresh)
        app.inbox_changed.connect(self._soon.start)
        app.went.connect(self._went)

    def attend(self) -> None:
        if not self.item:
            self._app.told.emit(tr("Nothing is waiting for your answer."), False)
            return
        if not self._has_keys():
            self._came_from = self.window().focusWidget()
        elif self._open:
            self._step(1)
        self._open = True
        self._show(self.item)
        self._cards[self.item].setFocus()

    def put_off(self) -> None:
        self._open = False
        self._give_keys_back()
        self._show(self.item)

    def event(self, event: QEvent) -> bool:
        """Keys pressed in here do not reach the shortcuts of the screen above, such as the one for Run."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(event.key() in (Qt.Key.Key_Escape, *ENTER))
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.put_off()
        else:
            super().keyPressEvent(event)

    def _refresh(self) -> None:
        self._items = [item for item in self._app.inbox.items if item not in self._answering]
        before = self.item
        if not self._items:
            self.item = None
            self.put_off()
        self._show(before if before in self._items else next(iter(self._items), None))
        if self._open and self.item and self.item is not before:
            self._arrive(self._cards[self.item])
        for item in self._cards.keys() - self._items:
            self._cards.pop(item).deleteLater()

    def _arrive(self, card: InboxCard) -> None:
        """The second half of a double click, or a held key, must not answer what has not been read."""
        card.buttons.setEnabled(False)
        QTimer.singleShot(QApplication.doubleClickInterval(), card, lambda: card.buttons.setEnabled(True))

    def _show(self, item: InboxItem | None) -> None:
        self.item = item
        front = self._card(item) if item and self._open else None
        focused = self.window().focusWidget()
        if front:
            front.show()  # a hidden card cannot take the keys
        for card in self._cards.values():
            if front and card is not front and focused and card.isAncestorOf(focused):
                front.setFocus()  # on the card itself, where no key answers
            card.setVisible(card is front)
        if front:
            for first, second in pairwise(
                (front.last_button, self.run, self.earlier, self.later, self.toggle)
            ):
                self.setTabOrder(first, second)
        self.setVisible(bool(item))
        if item:
            self._fill_bar(item)

    def _card(self, item: InboxItem) -> InboxCard:
        from mimoflow_desktop.ui.inbox.cards import InboxCard  # too slow for start-up

        if item not in self._cards:
            self._cards[item] = InboxCard(item, partial(self._answer, item))
            self._column.insertWidget(0, self._cards[item])  # above the bar, whose buttons then stay put
        return self._cards[item]

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.item:
            self._fill_bar(self.item)

    def _fill_bar(self, item: InboxItem) -> None:
        self.title.setText(tr("Waiting for you") if self._open else asks(item))
        self.gist.setText("" if self._open else gist(item))
        self.run.setText(
            literal(self.fontMetrics().elidedText(item.run_title, Qt.TextElideMode.ElideRight, 220))
        )
        self.run.setVisible(self._open or self.width() >= ROOM_FOR_RUN)
        self.run.setAccessibleName(tr("Open the run {name}", name=item.run_title))
        self.place.setText(tr("{n} of {all}", n=self._items.index(item) + 1, all=len(self._items)))
        for part in (self.earlier, self.place, self.later):
            part.setVisible(len(self._items) > 1)
        self.toggle.setText(tr("Later") if self._open else tr("Answer…"))
        restyle(self.toggle, look="plain" if self._open else "primary")

    def _answer(self, item: InboxItem, value: Json) -> None:
        check_answer(item, value)
        alike = [each for each in self._items if settled_together(item, each)]
        self._answering.update(alike)
        self._app.start(self._send(item, value, alike))
        self._refresh()

    async def _send(self, item: InboxItem, value: Json, alike: list[InboxItem]) -> None:
        try:
            await self._app.service.steer(item.run_id, Answer(item.id, value))
        finally:
            self._answering.difference_update(alike)
            self._soon.start()

    def _step(self, by: int) -> None:
        if self.item:
            self._show(self._items[(self._items.index(self.item) + by) % len(self._items)])

    def _open_run(self) -> None:
        if item := self.item:
            view = self._app.service.history.views[item.run_id]
            self._app.go(ToRun(item.run_id, item.call if item.call in view.agents else None))

    def _went(self, route: Route) -> None:
        """On a run's page, that run's request is the one in front."""
        if isinstance(route, ToRun) and self.item and self.item.run_id != route.run_id:
            self._show(next((item for item in self._items if item.run_id == route.run_id), self.item))

    def _has_keys(self) -> bool:
        focused = self.window().focusWidget()
        return bool(focused and self.isAncestorOf(focused))

    def _give_keys_back(self) -> None:
        if not self._has_keys():
            return
        if self._came_from and isValid(self._came_from) and self._came_from.isVisible():
            self._came_from.setFocus()
        else:
            self.window().setFocus()
