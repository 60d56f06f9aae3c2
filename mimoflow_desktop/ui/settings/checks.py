"""The checks of `mimoflow doctor`."""

from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime.setup import Check, run_checks
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.layout import refill
from mimoflow_desktop.ui.settings.page import Section, SettingsPage
from mimoflow_desktop.ui.theme.tokens import Tone
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, button, chip, column, frame, row


class ChecksPage(SettingsPage):
    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self._results = column()
        again = button(tr("Check again"), lambda: app.start(self.refresh(), replacing=self))
        about = tr("Each provider in use is asked for its list of models, which costs nothing.")
        heading = Section(tr("Checks"), about)
        self.lay_out(row(heading, again, grow=heading), self._results)

    async def refresh(self) -> None:
        refill(self._results, [Note(tr("Checking…"), kind="body")])
        refill(self._results, map(_card, await run_checks()))


def state_chip(state: str) -> Label:
    looks: dict[str, tuple[str, Tone]] = {
        "ok": (tr("OK"), "good"),
        "warning": (tr("Warning"), "warn"),
        "failed": (tr("Failed"), "bad"),
    }
    return chip(*looks[state])


def _card(check: Check) -> QWidget:
    head = row(Label(check.name, "strong"), STRETCH, state_chip(check.state))
    return frame(column(head, Note(check.found), Note(check.cure, "text"), gap=4, margins=12), "card")
