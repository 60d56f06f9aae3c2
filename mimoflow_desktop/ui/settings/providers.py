"""Each provider's key, a test of it, and the user's own providers."""

import asyncio
import re

from mimoflow_desktop.agents.models.discovery import key_source, listed_models
from mimoflow_desktop.agents.models.providers import BUILT_IN, Provider, address_of, providers, split_name
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.ui.desk import Desk
from mimoflow_desktop.ui.forms.labelled import Labelled
from mimoflow_desktop.ui.forms.rows import Row, ShortList
from mimoflow_desktop.ui.settings.entries import Entries
from mimoflow_desktop.ui.settings.key_field import KeyField
from mimoflow_desktop.ui.settings.page import Page, section
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, button, column, row

LIST_WIDTH = 270


class OwnProviders(Entries):
    def __init__(self, desk: Desk) -> None:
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
            "models": {"type": "array", "items": {"type": "string"}, "title": tr("Models to offer")},
        }
        super().__init__(
            desk, ("models", "providers"), tr("Your providers"), tr("Add a provider"), fields, []
        )

    def describe(self, entry: Json) -> str:
        return str(entry.address or "")

    def from_form(self, name: str, values: dict[str, Json]) -> tuple[str, dict[str, Json]]:
        name = name.lower()
        if not re.fullmatch(r"[\w.-]+", name):
            raise Refused(tr("A provider's name is one word, such as lab or my-gpu."))
        if values["address"] or name not in {each.id for each in BUILT_IN}:
            address_of(Provider(name, name, values["address"] or ""))
        return name, values


class ProvidersPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._shown = desk, ""
        self.list = ShortList(tr("Providers"), most=10)
        self.list.setFixedWidth(LIST_WIDTH)
        self.title, self.address, self.outcome = Label("", "heading"), Note(), Note()
        self.key = KeyField(desk, tr("Save key"))
        self.models = ShortList(tr("Listed models"), tr("Make default"), most=6)
        test = button(tr("Test"), lambda: desk.start(self._test(), replacing=self))
        detail = column(
            column(self.title, self.address, gap=2),
            Labelled(tr("Key"), self.key),
            row(test, STRETCH),
            self.outcome,
            self.models,
            STRETCH,
        )
        own = tr("Any server that speaks one of the three APIs, or another address for a built-in provider.")
        both = row(column(self.list, STRETCH), detail, gap=20)
        self.lay_out(both, 8, section(tr("Your providers"), own), OwnProviders(desk))
        self.list.moved.connect(self._show)
        self.models.used.connect(lambda name: desk.start(self._make_default(name)))

    @property
    def _providers(self) -> dict[str, Provider]:
        return providers(self._desk.service.settings.models)

    async def refresh(self) -> None:
        rows = [each for each in self._providers.values() if each.id != "local"]
        sources = await asyncio.to_thread(lambda: [key_source(each.id) for each in rows])
        words = {"environment": tr("Key from environment"), "keyring": tr("Key saved"), "": ""}
        self.list.set_rows(
            [Row(each.title, words[at], each.id) for each, at in zip(rows, sources, strict=True)]
        )
        in_use, _ = split_name(self._desk.service.settings.models.default or "")
        first = next((each for each in rows if each.id == in_use), rows[0])
        self.list.select(self.list.current or first.id)
        self._show()

    def _show(self) -> None:
        if not (provider := self._providers.get(self.list.current)):
            return
        try:
            self.address.say(address_of(provider))
        except Refused as error:
            self.address.say(str(error))
        if provider.id != self._shown:
            self._shown = provider.id
            self._desk.cancel(self)  # the test of the last one
            self.title.setText(provider.title)
            self.key.serve(provider.id)
            self.outcome.say("")
            self.models.set_rows([])

    async def _test(self) -> None:
        provider = self._providers[self._shown]
        self.outcome.say(tr("Asking for its models…"), "muted")
        self.models.set_rows([])
        try:
            listed = await listed_models(provider)
        except Refused as error:
            self.outcome.say(str(error), "bad")
            return
        said = plural(
            len(listed), tr("It answers, and lists 1 model."), tr("It answers, and lists {n} models.")
        )
        self.outcome.say(said, "good" if listed else "warn")
        self.models.set_rows([Row(model, "", f"{provider.id}/{model}") for model in listed])

    async def _make_default(self, name: str) -> None:
        await self._desk.set(("models", "default"), name)
        self.outcome.say(tr("{model} is now the default model.", model=name), "good")
