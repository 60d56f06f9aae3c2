"""Saves what a launch form held last time, for each project."""

import hashlib
import json
import os
from pathlib import Path

from msgspec import UNSET
from PySide6.QtCore import QSettings

from mimoflow_desktop.core.keys import is_secret_argument
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime.workflows import properties_of_format

NOT_KEPT = ("password", "date", "attachment")  # formats
CHECK = ":check"  # in place of a form: the check command that a project's workflows share


class SavedValues:
    """The values of one `form`, such as a script's. With none, they are the project's own."""

    def __init__(self, memory: QSettings, workspace: Path, form: str = "") -> None:
        self._memory = memory
        self._key = "launcher/" + hashlib.sha256(os.fsencode(f"{workspace}\0{form}")).hexdigest()[:24]
        self.values: dict[str, Json] = json.loads(str(memory.value(self._key, "{}")))

    def keep(self, values: dict[str, Json]) -> None:
        self.values = values
        self._memory.setValue(self._key, json.dumps(values))


def saved_commands(memory: QSettings, workspace: Path) -> tuple[str | None, str]:
    """A project's check command, or None if the user kept the proposed one, and its setup command."""
    check = SavedValues(memory, workspace, CHECK).values.get("check")
    return check, SavedValues(memory, workspace).values.get("setup", "")


def worth_keeping(value: Json, schema: Json) -> Json:
    """The value without credentials and mere defaults, or dates and attachments, which go stale."""
    schema = schema if isinstance(schema, dict) else {}
    if isinstance(value, list):
        return [worth_keeping(item, schema.get("items")) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {}
    for key, part in value.items():
        inner = schema.get("properties", {}).get(key)
        inner = inner if isinstance(inner, dict) else {}
        is_default = "default" in inner and inner["default"] == part
        if not is_default and inner.get("format") not in NOT_KEPT and not is_secret_argument(key, part):
            kept[key] = worth_keeping(part, inner)
    return kept


class CheckField:
    """Fills fields of `format: "check"` with the command that tests the project.

    If the user changes or clears the proposed command, that holds for all their workflows.
    """

    def __init__(self, schema: Json, proposed: str, remembered: SavedValues) -> None:
        self._names, self._proposed = properties_of_format(schema, "check"), proposed
        self._remembered, self._shown = remembered, ""

    def added_to(self, args: Json) -> Json:
        """The arguments that the form starts with. A command that they already hold stays."""
        if not self._names or not isinstance(given := {} if args is UNSET else args, dict):
            return args
        self._shown = self._remembered.values.get("check", self._proposed)
        return dict.fromkeys(self._names, self._shown) | given if self._shown else args

    def taken_from(self, args: Json) -> Json:
        """Remembers the form's command for the project, and gives the other arguments."""
        if not self._names or not isinstance(args, dict):
            return args
        if (command := args.get(self._names[0], "")) != self._shown:
            self._remembered.keep({} if command == self._proposed else {"check": command})
            self._shown = command
        return {name: value for name, value in args.items() if name not in self._names}
