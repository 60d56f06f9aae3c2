"""The search service and the user's MCP servers."""

import shlex

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.formatting import joined
from mimoflow_desktop.ui.forms.inputs import LabelledInput
from mimoflow_desktop.ui.settings.controls import SettingLine, SettingMenu
from mimoflow_desktop.ui.settings.entries import EntryTable, is_secret, read_command, read_pairs
from mimoflow_desktop.ui.settings.key_field import KeyField
from mimoflow_desktop.ui.settings.page import Section, SettingsPage

KEYED = {"tavily": "Tavily", "brave": "Brave", "bocha": "Bocha"}
PAIRS = {"env": "=", "headers": ":"}


class Servers(EntryTable):
    def __init__(self, app: AppContext) -> None:
        def lines(title: str, description: str) -> Json:
            return {"type": "array", "items": {"type": "string"}, "title": title, "description": description}

        fields = {
            "name": {"type": "string", "title": tr("Name")},
            "command": {
                "type": "string",
                "title": tr("Command or address"),
                "format": "command",
                "examples": ["db-server --local"],
            },
            "env": lines(tr("Environment"), tr("As NAME=value, or TOKEN=${MY_TOKEN}.")),
            "headers": lines(tr("Headers"), tr("As Authorization: Bearer ${MY_TOKEN}.")),
            "disabled": {"type": "boolean", "title": tr("Turned off")},
        }
        super().__init__(app, ("tools", "mcp"), tr("MCP servers"), tr("Add a server"), fields, ["command"])

    def describe(self, entry: Json) -> str:
        where = entry.url or shlex.join([entry.command, *entry.args])
        return joined(tr("Turned off") if entry.disabled else "", where)

    def to_form(self, values: dict[str, Json]) -> dict[str, Json]:
        pairs = {key: [mark.join(pair) for pair in values[key].items()] for key, mark in PAIRS.items()}
        return values | pairs | {"command": values["url"] or shlex.join([values["command"], *values["args"]])}

    def from_form(self, name: str, values: dict[str, Json]) -> tuple[str, dict[str, Json]]:
        typed, entry = values["command"], dict.fromkeys(("command", "args", "url"))
        if typed.lower().startswith(("http://", "https://")):
            entry["url"] = typed
        else:
            entry["command"], *entry["args"] = read_command(typed)
        if is_secret("address", typed):
            raise Refused(tr("This address has a secret in it. Write ${MY_VARIABLE} in its place."))
        entry |= {key: read_pairs(values[key] or [], mark) for key, mark in PAIRS.items()}
        return name, {key: value or None for key, value in (values | entry).items()}


class ToolsPage(SettingsPage):
    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self._app = app
        free = tr("DDGS: no key, but rate limited")
        choices = [(free, "ddgs"), *((title, name) for name, title in KEYED.items()), ("SearXNG", "searxng")]
        self.search = SettingMenu(app, ("tools", "search"), tr("Search service"), choices)
        self.key = KeyField(app, tr("Save key"))
        self._key = LabelledInput(tr("Key"), self.key)
        self.address = SettingLine(app, ("tools", "searxng_url"), tr("SearXNG address"), str)
        self.search.menu.currentIndexChanged.connect(self._show)
        mine = tr("Yours, for every project. A project's own are in its .mcp.json.")
        self.lay_out(self.search, self._key, self.address, 8, Section(tr("MCP servers"), mine), Servers(app))
        self._show()

    async def refresh(self) -> None:
        """SearXNG can be saved only once it has an address."""
        tools = self._app.service.settings.tools
        if self.search.menu.currentData() == "searxng" and tools.search != "searxng" and tools.searxng_url:
            self.search.save(lambda: "searxng")

    def _show(self) -> None:
        service = self.search.menu.currentData()
        self._key.setVisible(service in KEYED)
        self.address.setVisible(service == "searxng")
        if service in KEYED:
            self.key.serve(service)
