"""The menu that a model is chosen from, wherever one is."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox, QCompleter, QListView, QStyledItemDelegate, QStyleOptionViewItem

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.model_info import ModelInfo
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.formatting import compact, joined
from mimoflow_desktop.ui.forms.inputs import ComboBox
from mimoflow_desktop.ui.forms.rows import TWO_LINES, ListRow, draw_two_lines
from mimoflow_desktop.ui.theme.tokens import GAP
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, row
from mimoflow_desktop.ui.widgets.painting import draw_ground, row_state
from mimoflow_desktop.ui.widgets.rows import Index

MOST_ROWS = 8
DETAIL = Qt.ItemDataRole.AccessibleDescriptionRole


def model_detail(model: ModelInfo) -> str:
    """Its price for a million tokens, and its context size."""
    if model.price is None:
        price = tr("price unknown")
    elif model.price.input or model.price.output:
        price = tr(
            "{input} in · {output} out",
            input=_dollars(model.price.input),
            output=_dollars(model.price.output),
        )
    else:
        price = tr("free")
    return joined(price, tr("{size} context", size=compact(model.context)) if model.context else "")


def _dollars(amount: float) -> str:
    """As prices are quoted: $3, $1.40, $0.435."""
    return f"${amount:,.3f}".removesuffix("0").removesuffix(".00")


class _TwoLines(QStyledItemDelegate):
    """Paints a model's name, with its detail beneath."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, TWO_LINES)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        draw_ground(painter, option.rect, row_state(option.state)._replace(focused=False))
        draw_two_lines(
            painter, option.rect.adjusted(GAP, 0, -GAP, 0), ListRow(index.data(), index.data(DETAIL) or "")
        )


class ModelMenu(ComboBox):
    """Offers every model of each connected provider. Typing searches them, and any other name is taken too.

    Providers are asked for their lists only when the user opens the menu or types in it.
    """

    chosen = Signal()

    def __init__(self, app: AppContext, hint: str = "") -> None:
        super().__init__()
        self.name = ""
        self._app = app
        self._offered: list[ModelInfo] = []
        self.setEditable(True)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self._search, self.matches = QCompleter(self.model(), self), QListView(uniformItemSizes=True)
        self._search.setFilterMode(Qt.MatchFlag.MatchContains)
        self._search.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._search.setMaxVisibleItems(MOST_ROWS)
        self._search.setPopup(self.matches)
        self.matches.setItemDelegate(_TwoLines(self.matches))
        self.matches.setAccessibleName(tr("Models"))
        self.matches.setProperty("look", "menu")
        self.setCompleter(self._search)
        line = self.lineEdit()
        assert line
        self._line = line
        line.setPlaceholderText(hint)
        self._no_matches = Label(tr("No matches"), "small", "muted")
        line.setLayout(row(STRETCH, self._no_matches))
        self._no_matches.hide()
        line.installEventFilter(self)
        line.textEdited.connect(self._show_if_unmatched)
        line.editingFinished.connect(self.settle)
        self.activated.connect(self.settle)
        self._ask = app.coalesced(self._ask_providers, self)
        line.textEdited.connect(self._ask)

    async def load(self) -> None:
        """Offers the models that are known without asking anyone."""
        self._offer(await self._app.service.models.menu())

    def set_name(self, name: str) -> None:
        if name != self.name:
            self.name = name
            self._show(name)

    def settle(self) -> None:
        """Takes what has been typed so far as the choice."""
        self._show_if_unmatched("")
        if (name := self.currentText().strip()) != self.name:
            self.name = name
            self.chosen.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A click on the text opens the list, unless it selects some of it."""
        if event.type() == QEvent.Type.MouseButtonRelease and not self._line.hasSelectedText():
            self.showPopup()
        return False

    def showPopup(self) -> None:
        """Opens the list that typing narrows, in place of Qt's own."""
        self.hidePopup()  # or the arrow would stay pressed
        self._line.selectAll()
        self._search.setCompletionPrefix("")
        self._search.complete()
        self._ask()

    async def _ask_providers(self) -> None:
        self._offer(await self._app.service.models.menu(ask=True))

    def _offer(self, models: list[ModelInfo]) -> None:
        if models == self._offered:
            return
        self._offered, line = models, self._line
        text, cursor, selected = line.text(), line.cursorPosition(), line.hasSelectedText()
        sought = self._search.completionPrefix()
        is_searching = self.matches.isVisible() or (text != self.name and self.hasFocus())
        self.clear()
        self.addItems([model.name for model in models])
        for at, model in enumerate(models):
            self.setItemData(at, model_detail(model), DETAIL)
        self._show(text)
        line.setCursorPosition(cursor)
        if selected:
            line.selectAll()
        if is_searching:
            self._search.setCompletionPrefix(sought)
            self._search.complete()
            self._show_if_unmatched(sought)

    def _show_if_unmatched(self, typed: str) -> None:
        unmatched = bool(typed) and self.findText(typed, Qt.MatchFlag.MatchContains) < 0
        self._no_matches.setVisible(unmatched)
        self._line.setTextMargins(0, 0, self._no_matches.sizeHint().width() + GAP if unmatched else 0, 0)

    def _show(self, text: str) -> None:
        self.setCurrentIndex(self.findText(text))
        self.setEditText(text)
