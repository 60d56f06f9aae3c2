"""Fills a launch form's fields of `format: "check"` with the command that tests the project."""

from msgspec import UNSET

from mimoflow_desktop.core.values import Json
from mimoflow_desktop.script.arguments import properties_of_format
from mimoflow_desktop.ui.gallery.remembered import Remembered


class CheckField:
    """The proposed command, unless the user has changed or cleared it. That holds for all their workflows."""

    def __init__(self, schema: Json, proposed: str, remembered: Remembered) -> None:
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
