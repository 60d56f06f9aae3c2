"""The launch form's model and spending cap."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, one_line
from mimoflow_desktop.runtime.workflows import Script
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.forms.fields import FIELD_GAP
from mimoflow_desktop.ui.forms.inputs import LabelledInput
from mimoflow_desktop.ui.forms.model_menu import ModelMenu
from mimoflow_desktop.ui.forms.parsing import read_dollars, read_tokens
from mimoflow_desktop.ui.settings.model_test import add_test_link
from mimoflow_desktop.ui.theme.tokens import GAP
from mimoflow_desktop.ui.widgets.basics import button, column


class ModelAndCap(QWidget):
    changed = Signal()

    def __init__(
        self, app: AppContext, script: Script, earlier: dict[str, Json], set_up: Callable[[], None]
    ) -> None:
        super().__init__()
        self._app, self._script = app, script
        self._picked: str = earlier.get("model", "")  # by the user, over the script's model and the default
        self._caps: dict[str, str] = dict(earlier.get("caps", {}))  # as typed, for each limit
        self._limit = ""
        self.menu, self.cap = ModelMenu(app, tr("None is set up yet")), QLineEdit()
        self.model_field = LabelledInput(tr("Model"), self.menu)
        self.cap_field = LabelledInput(tr("Stop at"), self.cap)
        add_test_link(app, self.menu, self.model_field.head)
        self.model_field.head.addSpacing(GAP)
        self.model_field.head.addWidget(button(tr("More models…"), set_up, "link"))
        self.setLayout(column(self.model_field, self.cap_field, gap=FIELD_GAP))
        self.cap.setEnabled(False)  # until the model's price, and so the unit, is known
        self.menu.set_name(self._picked or self._usual)
        self.menu.chosen.connect(lambda: self.pick(self.menu.name))
        self.cap.textEdited.connect(self._cap_edited)

    @property
    def _usual(self) -> str:
        service = self._app.service
        return service.models.resolve(self._script.meta.model) or service.settings.models.default or ""

    @property
    def _typed_cap(self) -> str:
        return self.cap.text().strip() or self.cap.placeholderText()

    def pick(self, name: str) -> None:
        self._picked = "" if name == self._usual else name
        self.refresh()

    def refresh(self) -> None:
        self.menu.set_name(self._picked or self._usual)
        self.cap_field.setVisible(bool(self.menu.name))
        self.changed.emit()
        self._app.start(self._prepare(), replacing=self)

    def in_brief(self) -> str:
        cap = tr("stops at {cap} tokens") if self._limit == "spend_tokens" else tr("stops at {cap}")
        stop = cap.format(cap=one_line(self._typed_cap, 20)) if self._limit else ""
        return joined(one_line(self.menu.name, 60), stop)

    def choices(self) -> dict[str, Json]:
        return {"model": self._picked, "caps": self._caps}

    async def settled(self) -> tuple[str, dict[str, float]]:
        """The model, where it is the user's own pick, and the cap. Raises Refused, shown in place."""
        self.menu.settle()
        shown = self._limit
        if not await self._open():
            self.menu.setFocus()
            raise Refused(self.model_field.error.text())
        try:
            if shown not in ("", self._limit):
                raise Refused(tr("This model is capped in another unit. Check the cap, then run."))
            amount = (read_dollars if self._limit == "spend_usd" else read_tokens)(self._typed_cap)
            if not amount:
                raise Refused(tr("The cap must be more than nothing."))
        except Refused as error:
            self.cap_field.complain(str(error))
            self.cap.setFocus()
            raise
        return self._picked, {self._limit: amount}

    async def _prepare(self) -> None:
        await self._open()
        await self.menu.load()

    async def _open(self) -> bool:
        """Opens the model and shows the cap in the unit that its price allows. False if there is none."""
        try:
            priced = bool(name := self.menu.name) and (await self._app.service.models.open(name)).priced
        except Refused as error:
            unknown = tr("“{name}” names no model. Choose one from the list.", name=one_line(name, 60))
            self.model_field.complain(str(error) if self._app.service.models.resolve(name) else unknown)
            return False
        self.model_field.complain("")
        if name:
            self._show_cap("spend_usd" if priced else "spend_tokens")
        return bool(name)

    def _show_cap(self, limit: str) -> None:
        limits = self._app.service.settings.limits
        if limit == "spend_usd":
            usual, unit = f"${limits.spend_usd:,.12g}", tr("in US dollars; the run pauses there")
        else:
            usual, unit = f"{limits.spend_tokens:,}", tr("in tokens, as this model's price is unknown")
        self.cap.setEnabled(True)
        self.cap.setPlaceholderText(usual)
        self.cap_field.aside.setText(unit)
        if limit != self._limit or limit not in self._caps:
            self._limit = limit
            self.cap.setText(self._caps.get(limit, usual))
            self.cap_field.complain("")
        self.changed.emit()

    def _cap_edited(self, text: str) -> None:
        self._caps[self._limit] = text
        self.cap_field.complain("")
        self.changed.emit()
