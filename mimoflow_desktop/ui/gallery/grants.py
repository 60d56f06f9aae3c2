"""The launch form's permissions: tick boxes for what a run may do without asking."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.runtime.setup import covers
from mimoflow_desktop.runtime.workflows import Grant, LaunchInfo
from mimoflow_desktop.ui.forms.inputs import CheckRow
from mimoflow_desktop.ui.widgets.basics import Label, Note, column


def in_words(grant: Grant, confined: bool) -> str:
    if patterns := [rule.partition(":")[2] for rule in grant.rules if ":" in rule]:
        return {
            "edit": tr("Edit {patterns}"),
            "bash": tr("Run {patterns}"),
            "web": tr("Reach {patterns} on the web"),
            "mcp": tr("Use the MCP tools {patterns}"),
            "external": tr("Go outside the project and the sandbox for {patterns}"),
        }[grant.kind].format(patterns=", ".join(f"“{pattern}”" for pattern in patterns))
    return {
        "edit": tr("Edit files in the project"),
        "bash": tr("Run any command inside the sandbox")
        if confined
        else tr("Run any command, though this system cannot fully confine it"),
        "web": tr("Search the web and reach any site"),
        "mcp": tr("Use any MCP tool"),
        "external": tr("Reach any file, and run commands outside the sandbox"),
    }[grant.kind]


class Grants(QFrame):
    changed = Signal()

    def __init__(self, info: LaunchInfo, earlier: dict[str, bool]) -> None:
        super().__init__()
        self.ticks: dict[Grant, CheckRow] = {}
        for grant in info.grants:
            outside = grant.kind == "external"
            tick = self.ticks[grant] = CheckRow(
                in_words(grant, info.confined), grant.reason, "warn" if outside else "text"
            )
            # A script may have changed since it was let out of the sandbox.
            ask_again = outside and not grant.ticked
            tick.box.setChecked(earlier.get(grant.key, grant.ticked) and not ask_again)
            tick.box.toggled.connect(self.changed)
        self._typed, self._always = Note(tone="text", kind="body"), Note()
        unasked = {
            tr("Read the project"): True,
            tr("Edit files in its own worktrees"): info.isolates,
            tr("Save the files that the script itself writes"): info.writes,
        }
        free = Note("\n".join(text for text, applies in unasked.items() if applies), "text", "body")
        rest = Note(tr("It asks before anything else."))
        parts = Label(tr("This run may"), "strong"), free, self._typed, *self.ticks.values(), self._always
        self.setProperty("surface", "card")
        self.setLayout(column(*parts, rest, gap=6, margins=12))

    def show_typed(self, commands: list[str], paths: list[str]) -> None:
        """Pressing Run approves the commands and paths in the form."""
        lines = [tr("Run {patterns}", patterns=f"“{one_line(each)}”") for each in commands]
        lines += [tr("Use {path}", path=f"“{one_line(each)}”") for each in paths]
        self._typed.say("\n".join(lines))

    def show_remembered(self, rules: list[str]) -> None:
        """Unticking could not take back what the project always allows."""
        always = tr("Always allowed in this project: {rules}", rules=", ".join(rules))
        self._always.say(always if rules else "")
        for grant, tick in self.ticks.items():
            tick.setHidden(covers(rules, grant.rules))

    def in_brief(self) -> list[str]:
        ticked = (tick.box.accessibleName() for tick in self.ticks.values() if tick.box.isChecked())
        return [*ticked, *self._typed.text().splitlines()]

    def changes(self) -> dict[str, bool]:
        ticks = self.ticks.items()
        return {grant.key: not grant.ticked for grant, tick in ticks if tick.box.isChecked() != grant.ticked}

    def rules(self) -> list[str]:
        return [rule for grant, tick in self.ticks.items() if tick.box.isChecked() for rule in grant.rules]
