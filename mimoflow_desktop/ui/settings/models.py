"""The default model, groups, prices and the local model."""

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.fold import Fold
from mimoflow_desktop.ui.forms.parsing import read_dollars
from mimoflow_desktop.ui.settings.controls import SettingModel
from mimoflow_desktop.ui.settings.entries import EntryTable
from mimoflow_desktop.ui.settings.local_model import LocalModels
from mimoflow_desktop.ui.settings.model_test import add_test_link
from mimoflow_desktop.ui.settings.page import Section, SettingsPage
from mimoflow_desktop.ui.widgets.basics import column, row


class Prices(EntryTable):
    def __init__(self, app: AppContext) -> None:
        same = tr("The input price, if left empty.")
        fields = {
            "name": {"type": "string", "title": tr("Model"), "examples": ["lab/coder"]},
            "input": {"type": "string", "title": tr("Input"), "examples": ["$0.40"]},
            "output": {"type": "string", "title": tr("Output"), "examples": ["$0.80"]},
            "cached": {"type": "string", "title": tr("Cached input"), "description": same},
            "cache_write": {"type": "string", "title": tr("Cache write"), "description": same},
        }
        super().__init__(
            app, ("models", "prices"), tr("Prices"), tr("Add a price"), fields, ["input", "output"]
        )

    def describe(self, entry: Json) -> str:
        return tr("${input:g} in · ${output:g} out", input=entry.input, output=entry.output)

    def to_form(self, values: dict[str, Json]) -> dict[str, Json]:
        return {key: f"${price}" for key, price in values.items() if price is not None}

    def from_form(self, name: str, values: dict[str, Json]) -> tuple[str, dict[str, Json]]:
        if not (model := self.app.service.models.resolve(name)):
            raise Refused(tr("Write the model as provider/model, with a provider from the Providers tab."))
        return model, {key: text and read_dollars(text) for key, text in values.items()}


class ModelsPage(SettingsPage):
    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self._app = app
        default = SettingModel(app, ("models", "default"), tr("Default model"), tr("provider/model"))
        names = {"lite": tr("Lite"), "standard": tr("Standard"), "ultra": tr("Ultra")}
        groups = [
            SettingModel(app, ("models", "groups", group), title, tr("The run's model"))
            for group, title in names.items()
        ]
        self._menus, self._local = [default, *groups], LocalModels(app)
        for setting in self._menus:
            add_test_link(app, setting.menu, setting.head)
        self._local.chosen.connect(lambda name: app.start(app.set(("models", "default"), name)))
        rare = column(
            4,
            Section(tr("Groups"), tr("A script can ask for a group instead of a model.")),
            row(*groups, gap=12),
            8,
            Section(
                tr("Prices"), tr("In US dollars for a million tokens. Yours come before the built-in list.")
            ),
            Prices(app),
            gap=12,
        )
        self._more = Fold(tr("Groups and prices"), rare, self._chosen)
        self.lay_out(default, 8, Section(tr("Local model")), self._local, 8, self._more)

    def _chosen(self) -> list[str]:
        models = self._app.service.settings.models
        prices = [tr("Your price for {model}", model=name) for name in models.prices]
        return [f"{group}: {name}" for group, name in models.groups.items()] + prices

    async def refresh(self) -> None:
        self._more.sum_up()
        for setting in self._menus:
            await setting.menu.load()
        await self._local.look()
