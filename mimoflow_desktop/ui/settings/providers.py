"""Each provider's key, a test of it, and the user's own providers."""

import re
import shlex
from functools import partial

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.model_info import ProviderInfo
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.inputs import LabelledInput
from mimoflow_desktop.ui.forms.model_menu import model_detail
from mimoflow_desktop.ui.forms.rows import TWO_LINES, ListRow, ShortList
from mimoflow_desktop.ui.settings.entries import EntryTable, read_command, read_pairs
from mimoflow_desktop.ui.settings.key_field import KeyField
from mimoflow_desktop.ui.settings.page import Findable, Section, SettingsPage
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, button, column, row

LIST_WIDTH = 270


class OwnProviders(EntryTable):
    def __init__(self, app: AppContext) -> None:
        wires = {"chat": "Chat Completions", "responses": "Responses", "messages": "Messages"}
        named = tr("Its models are then name/model. A built-in provider's name changes that provider.")
        needs = [{"const": True, "title": tr("Yes")}, {"const": False, "title": tr("No")}]
        fields = {
            "name": {"type": "string", "title": tr("Name"), "description": named},
            "address": {"type": "string", "title": tr("Address"), "examples": ["http://localhost:8000/v1"]},
            "wire": {
                "title": tr("API"),
                "description": tr("Chat Completions for a new provider, if left empty."),
                "oneOf": [{"const": wire, "title": title} for wire, title in wires.items()],
            },
            "needs_key": {"title": tr("Needs a key"), "oneOf": needs},
            "key_command": {
                "type": "string",
                "title": tr("Key command"),
                "format": "command",
                "description": tr(
                    "A command that prints its key or token. It runs again when that is refused."
                ),
            },
            "headers": {
                "type": "array",
                "items": {"type": "string"},
                "title": tr("Headers"),
                "description": tr("As X-Team: search, or X-Token: ${MY_TOKEN}."),
            },
            "models": {"type": "array", "items": {"type": "string"}, "title": tr("Models to offer")},
        }
        super().__init__(app, ("models", "providers"), tr("Your providers"), tr("Add a provider"), fields, [])

    def describe(self, entry: Json) -> str:
        return str(entry.address or "")

    def to_form(self, values: dict[str, Json]) -> dict[str, Json]:
        headers = [f"{name}: {value}" for name, value in (values["headers"] or {}).items()]
        return values | {
            "key_command": shlex.join(values["key_command"] or ()) or None,
            "headers": headers or None,
        }

    def from_form(self, name: str, values: dict[str, Json]) -> tuple[str, dict[str, Json]]:
        name = name.lower()
        if not re.fullmatch(r"[\w.-]+", name):
            raise Refused(tr("A provider's name is one word, such as lab or my-gpu."))
        self.app.service.models.discovery.check_address(name, values["address"] or "")
        command, headers = read_command(values["key_command"] or ""), read_pairs(values["headers"] or [], ":")
        return name, values | {"key_command": command or None, "headers": headers or None}


class ProvidersPage(SettingsPage):
    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self._app, self._shown = app, ""
        self._providers: dict[str, ProviderInfo] = {}
        self.list = ShortList(tr("Providers"), most=10)
        self.list.setFixedWidth(LIST_WIDTH)
        self.title, self.address, self.outcome = Label("", "heading"), Note(), Note()
        self.key = KeyField(app, tr("Save key"))
        self.models = ShortList(tr("Listed models"), tr("Make default"), most=5, row_height=TWO_LINES)
        test = button(tr("Test"), lambda: app.start(self._test(), replacing=self))
        detail = column(
            column(self.title, self.address, gap=2),
            LabelledInput(tr("Key"), self.key),
            row(test, STRETCH),
            self.outcome,
            self.models,
            STRETCH,
        )
        own = tr("Any server that speaks one of the three APIs, or another address for a built-in provider.")
        both = row(column(self.list, STRETCH), detail, gap=20)
        self.lay_out(both, 8, Section(tr("Your providers"), own), OwnProviders(app))
        self.list.moved.connect(self._show)
        self.models.used.connect(lambda name: app.start(self._make_default(name)))

    async def refresh(self) -> None:
        self._providers = {each.id: each for each in await self._app.service.models.discovery.providers()}
        words = {
            "environment": tr("Key from environment"),
            "keyring": tr("Key saved"),
            "memory": tr("Key until you quit"),
        }
        self.list.set_rows(
            [
                ListRow(each.title, words.get(each.key_source, ""), each.id)
                for each in self._providers.values()
            ]
        )
        in_use = self._app.default_model.partition("/")[0]
        self.list.select(
            self.list.current or (in_use if in_use in self._providers else next(iter(self._providers)))
        )
        self._show()

    async def findable(self) -> list[Findable]:
        def show(provider: str) -> None:
            self.list.select(provider)
            self.reveal(self.key, self.key.control)

        if not self._providers:
            await self.refresh()
        keys = [
            Findable(tr("API key for {name}", name=each.title), each.key_variable, partial(show, each.id))
            for each in self._providers.values()
        ]
        return keys + await super().findable()

    def _show(self) -> None:
        if not (provider := self._providers.get(self.list.current)):
            return
        self.address.say(provider.address)
        if provider.id != self._shown:
            self._shown = provider.id
            self._app.cancel(self)  # the test of the last one
            self.title.setText(provider.title)
            self.key.serve(provider.id)
            self.outcome.say("")
            self.models.set_rows([])

    async def _test(self) -> None:
        self.outcome.say(tr("Asking for its models…"), "muted")
        self.models.set_rows([])
        try:
            found = await self._app.service.models.discovery.models_of(self._shown)
        except Refused as error:
            self.outcome.say(str(error), "bad")
            return
        if found.confirmed:
            said = plural(
                len(found.models),
                tr("It answers, and lists 1 model."),
                tr("It answers, and lists {n} models."),
            )
        else:
            said = tr("It gives no list of models, so its key is untried. Test a model under Models.")
        self.outcome.say(said, "good" if found.confirmed and found.models else "warn")
        self.models.set_rows(
            [ListRow(each.short_name, model_detail(each), each.name) for each in found.models]
        )

    async def _make_default(self, name: str) -> None:
        await self._app.set(("models", "default"), name)
        self.outcome.say(tr("{model} is now the default model.", model=name), "good")
