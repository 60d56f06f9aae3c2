"""The result's column of parts, in which Tab reaches every link and control, in sight or not."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt, QUrl, Signal
from PySide6.QtGui import QFocusEvent, QTextCursor
from PySide6.QtWidgets import QLayout, QWidget

from mimoflow_desktop.ui.run.tabs.result.reader import WIDEST, Part
from mimoflow_desktop.ui.theme.tokens import GAP, MARGIN
from mimoflow_desktop.ui.widgets.basics import BY_TAB
from mimoflow_desktop.ui.widgets.feed import Feed
from mimoflow_desktop.ui.widgets.markdown import MarkdownView

LOWEST_PAGE = 200


class Passage(MarkdownView):
    """Part of a report. Tab goes from link to link in it, and passes it by if it has none."""

    file_wanted = Signal(str)

    def __init__(self, rendered: str) -> None:
        super().__init__(fit=True)
        self.set_rendered(rendered)
        self.setFocusPolicy(
            Qt.FocusPolicy.StrongFocus if "<a href" in rendered else Qt.FocusPolicy.ClickFocus
        )
        self.anchorClicked.connect(self._follow)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() in BY_TAB:
            forward = event.reason() == Qt.FocusReason.TabFocusReason
            self.moveCursor(QTextCursor.MoveOperation.Start if forward else QTextCursor.MoveOperation.End)
            self.focusNextPrevChild(forward)

    def focusNextPrevChild(self, next: bool) -> bool:
        moved = super().focusNextPrevChild(next)
        feed = self.parentWidget()
        while feed and not isinstance(feed, PageFeed):
            feed = feed.parentWidget()
        if isinstance(feed, PageFeed) and self.hasFocus():
            feed.bring_into_sight(self, self.cursorRect())
        return moved

    def _follow(self, address: QUrl) -> None:
        if address.scheme() == "file":
            self.file_wanted.emit(address.path())


class WholePage(QWidget):
    """A part as tall as its feed, less `spare` pixels in which the parts beside it show."""

    def __init__(self, feed: "PageFeed", layout: QLayout, spare: int) -> None:
        super().__init__()
        self._feed, self._spare = feed, spare
        self.setLayout(layout)

    def hasHeightForWidth(self) -> bool:
        return False

    def sizeHint(self) -> QSize:
        return QSize(self.width(), max(LOWEST_PAGE, self._feed.viewport().height() - GAP - self._spare))


class PageFeed(Feed[Part]):
    def __init__(self, name: str) -> None:
        super().__init__(name, lambda part: part(), MARGIN, WIDEST)

    def bring_into_sight(self, widget: QWidget, area: QRect) -> None:
        top = widget.mapTo(self.viewport(), QPoint(0, area.top())).y()
        below = top + area.height() + GAP - self.viewport().height()
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + min(top, max(below, 0)))

    def focusNextPrevChild(self, next: bool) -> bool:
        focused = self.window().focusWidget()
        inside = [at for at, part in self.widgets.items() if focused is part or part.isAncestorOf(focused)]
        if not inside and not (next and focused is self):
            return super().focusNextPrevChild(next)
        start = inside[0] if inside else min(self.widgets, default=0)
        reason = Qt.FocusReason.TabFocusReason if next else Qt.FocusReason.BacktabFocusReason
        for at in range(start, len(self.items)) if next else range(start, -1, -1):
            if at not in self.widgets:
                self.reveal(at)
            stops = self._stops(at)[:: 1 if next else -1]
            if stops := stops[stops.index(focused) + 1 :] if focused in stops else stops:
                stops[0].setFocus(reason)
                if not isinstance(stops[0], Passage):
                    self.bring_into_sight(stops[0], stops[0].rect())
                return True
        # Parts are made late, which puts them last in the window's Tab order.
        last: QWidget = self
        for stop in (stop for at in sorted(self.widgets) for stop in self._stops(at)):
            QWidget.setTabOrder(last, stop)
            last = stop
        (last if next else self).setFocus(Qt.FocusReason.OtherFocusReason if next else reason)
        return super().focusNextPrevChild(True) if next else True

    def _stops(self, at: int) -> list[QWidget]:
        part = self.widgets[at]
        stops = [
            each
            for each in (part, *part.findChildren(QWidget))
            if each.focusPolicy().value & Qt.FocusPolicy.TabFocus.value and not each.focusProxy()
            if each.isEnabled() and each.isVisibleTo(part)
        ]
        return sorted(stops, key=lambda each: each.mapTo(self, each.rect().center()).y() // GAP)
