"""How the names that a script can use are described, and those that belong to the language itself.

The runtime adds its primitives, in `runtime/primitives/table.py`.
"""

from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from mimoflow_desktop.core.values import Json

# The types of parameters, as they arrive. `prelude/arguments.js` checks the same ones as they are written.
TYPES: dict[str, Any] = {
    "text": str,
    "scalar": str,  # a number or a boolean is made into text
    "options": dict[str, Json] | None,
    "milliseconds": Annotated[float, Meta(ge=0)],
    "reference": Json,  # text or an object
    "": Json,
}


class Option(Struct, frozen=True):
    name: str
    help: str
    spellings: tuple[str, ...] = ()  # other names that mean the same


class Signature(Struct, frozen=True):
    name: str
    parameters: tuple[str, ...] | None  # each is "name" or "name: type"; None for a value that is not called
    help: str
    options: tuple[Option, ...] = ()  # of its last parameter
    awaited: bool = True

    @property
    def types(self) -> dict[str, str]:
        """The type of each parameter, by name. A name that starts with "..." takes all the rest."""
        parts = (each.partition(": ") for each in self.parameters or ())
        return {name: kind for name, _, kind in parts}

    @property
    def usage(self) -> str:
        """As a manual writes it, such as `sh(command, options)`."""
        return self.name if self.parameters is None else f"{self.name}({', '.join(self.types)})"

    def problem_with(self, args: dict[str, Json]) -> str:
        """What is wrong with a call's arguments, which `toJSON` may have changed since they were checked."""
        for written, kind in self.types.items():
            name = written.removeprefix("...")
            try:
                if name in args:
                    msgspec.convert(args[name], TYPES[kind] if name == written else list)
            except msgspec.ValidationError as error:
                return f"{error} - at `{name}`"
        return ""


Vocabulary = Mapping[str, Signature]

WORKFLOW = Signature(
    "workflow",
    ("ref: reference", "args", "options: options"),
    "Runs another workflow. Gives its result, or null if it fails.",
    (
        Option("workspace", "A folder inside this workspace for the child to work in."),
        Option("maxConcurrentAgents", "How many of the child's agents may work at once."),
    ),
)
LANGUAGE = (
    Signature("parallel", ("thunks",), "Runs functions at once, and gives their results in order."),
    Signature("pipeline", ("items", "...stages"), "Takes each item through the stages at its own pace."),
    Signature("recording", ("name", "params"), "Replays one of octo's browser recordings."),
    Signature("quote", None, "Keeps a value text: `shell()`, `markdown()` and `code()`.", awaited=False),
    Signature(
        "localize",
        ("request",),
        "Gives a function `(english, chinese)` that picks the request's language.",
        awaited=False,
    ),
    Signature("phase", ("title",), "Starts a phase, which groups the cards after it.", awaited=False),
    Signature("log", ("...values",), "Adds a line to the run's transcript.", awaited=False),
    Signature("problem", ("text",), "Logs an error, so the run cannot end as a clean one.", awaited=False),
    Signature("args", None, "What the run was given, or undefined.", awaited=False),
    Signature("budget", None, "Output tokens: `total`, `spent()` and `remaining()`.", awaited=False),
    Signature("meta", None, "The script's own `meta`.", awaited=False),
)
# What `prelude/helpers.js` builds on the primitives.
HELPERS = (
    Signature("Schema", None, "Builds JSON Schemas: `text`, `boolean`, `list()`, `object()`.", awaited=False),
    Signature("Markdown", None, "Builds Markdown: `list()`, `section()` and `link()`.", awaited=False),
    Signature("Git", None, "Runs git: `run()`, `read()`, `head()`, `diff()` and more.", awaited=False),
    Signature("runCheck", ("command", "worktree"), "Runs a check. Gives `{passed, code, output}`."),
    Signature("requireCheck", ("command", "worktree"), "Throws unless the check passes before any change."),
    Signature("requireWorkspace", ("folder",), "Throws unless this folder is the run's workspace."),
    Signature("translator", ("request",), "Gives a function that words a phrase in the request's language."),
    Signature("quotedIn", ("page",), "Gives a test of whether a quotation is on the page.", awaited=False),
    Signature("dateStamp", (), "Gives the date and a few random letters, to name a folder.", awaited=False),
    Signature("unpackArgs", ("name",), "Reads JSON in this argument as all the arguments.", awaited=False),
)
