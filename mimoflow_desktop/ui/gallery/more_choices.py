"""The launch form's folded choices: the effort, the script's token budget, and a model for each phase."""

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.model_info import EFFORTS
from mimoflow_desktop.core.values import Json, one_line
from mimoflow_desktop.runtime.workflows import Script
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.fields import FIELD_GAP
from mimoflow_desktop.ui.forms.fold import Fold
from mimoflow_desktop.ui.forms.inputs import ComboBox, LabelledInput
from mimoflow_desktop.ui.forms.model_menu import ModelMenu
from mimoflow_desktop.ui.forms.parsing import read_tokens
from mimoflow_desktop.ui.language import shown_phase
from mimoflow_desktop.ui.widgets.basics import column


class MoreChoices(QWidget):
    changed = Signal()

    def __init__(self, app: AppContext, script: Script, earlier: dict[str, Json]) -> None:
        super().__init__()
        self._app, self._script = app, script
        self.effort = ComboBox([(tr("The model's default"), ""), *((level, level) for level in EFFORTS)])
        self.budget = QLineEdit(placeholderText=tr("No budget"))
        why = tr("No agent starts once it is spent. Some scripts keep working until then.")
        self._budget_field = LabelledInput(tr("Token budget"), self.budget, why, tr("in output tokens"))
        self._menus = {phase.title: ModelMenu(app, tr("As the script says")) for phase in script.meta.phases}
        self._fields = {
            title: LabelledInput(tr("Model for {phase}", phase=self._shown(title)), menu)
            for title, menu in self._menus.items()
        }
        effort = LabelledInput(tr("Effort"), self.effort, aside=tr("for agents that name none"))
        self._fill(earlier.get("effort", ""), earlier.get("budget", ""), earlier.get("phase_models", {}))
        body = column(effort, self._budget_field, *self._fields.values(), gap=FIELD_GAP)
        self._fold = Fold(tr("More choices"), body, self.in_brief)
        self.setLayout(column(self._fold))
        self._fold.opened.connect(lambda: app.start(self._load_menus(), replacing=self))
        self.effort.currentIndexChanged.connect(self.changed)
        self.budget.textEdited.connect(lambda: self._edited(self._budget_field))
        for title, menu in self._menus.items():
            menu.chosen.connect(lambda title=title: self._edited(self._fields[title]))

    def take(self, options: RunOptions) -> None:
        """Shows the choices of an earlier run."""
        budget = f"{options.budget_tokens:,}" if options.budget_tokens else ""
        self._fill(options.effort, budget, options.phase_models)
        self._fold.sum_up()
        self.changed.emit()

    def choices(self) -> dict[str, Json]:
        """The choices as typed, for the form to remember."""
        typed = self.budget.text().strip()
        return {"effort": self.effort.currentData(), "budget": typed, "phase_models": self._phase_models()}

    def in_brief(self) -> list[str]:
        effort, budget = self.effort.currentData(), one_line(self.budget.text(), 20)
        terms = [tr("Effort: {level}", level=effort)] if effort else []
        terms += [tr("Token budget: {tokens}", tokens=budget)] if budget else []
        models = self._phase_models().items()
        return terms + [f"{self._shown(title)}: {one_line(name, 60)}" for title, name in models]

    async def added_to(self, options: RunOptions) -> RunOptions:
        """Raises Refused, which is shown at the field that is wrong."""
        for menu in self._menus.values():
            menu.settle()
        field, models = self._budget_field, self._phase_models()
        try:
            budget = read_tokens(self.budget.text()) if self.budget.text().strip() else None
            for title, name in models.items():
                field = self._fields[title]
                await self._app.service.models.open(name)
        except Refused as error:
            self._fold.set_open(True)
            field.complain(str(error))
            field.control.setFocus()
            raise
        return replace(options, effort=self.effort.currentData(), budget_tokens=budget, phase_models=models)

    def _phase_models(self) -> dict[str, str]:
        return {title: menu.name for title, menu in self._menus.items() if menu.name}

    def _shown(self, title: str) -> str:
        return one_line(shown_phase(title, self._script.path), 40)

    def _fill(self, effort: str, budget: str, phase_models: dict[str, str]) -> None:
        self.effort.setCurrentIndex(max(0, self.effort.findData(effort)))
        self.budget.setText(budget)
        for title, menu in self._menus.items():
            menu.set_name(phase_models.get(title, ""))

    def _edited(self, field: LabelledInput) -> None:
        field.complain("")
        self.changed.emit()

    async def _load_menus(self) -> None:
        for menu in self._menus.values():
            await menu.load()
