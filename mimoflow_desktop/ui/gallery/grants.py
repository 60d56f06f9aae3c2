"""The launch form's permissions: tick boxes for what a run may do without asking."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from mimoflow_desktop.agents.permissions.requests import PermissionRequest
from mimoflow_desktop.agents.permissions.rules import ALL, Rules, declared_rules, rules_for
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import one_line
from mimoflow_desktop.ui.forms.inputs import CheckRow
from mimoflow_desktop.ui.gallery.reading import LaunchInfo
from mimoflow_desktop.ui.language import shown_meta
from mimoflow_desktop.ui.widgets.basics import Label, Note, column


class Grant(NamedTuple):
    kind: str
    rules: tuple[str, ...]
    reason: str
    ticked: bool

    @property
    def key(self) -> str:
        return "\n".join(self.rules)


def offered(reading: LaunchInfo) -> Iterator[Grant]:
    """What the script asks for, and then the wider grants that would spare the user questions."""
    script, scope, confined = reading.script, reading.scope, reading.confined
    seen: set[str] = set()
    for spec in shown_meta(script.meta, scope).permissions:
        rules = declared_rules(spec.permission, spec.patterns)
        for group in [[kind] for kind in ALL] if rules == ["all"] else [rules]:
            if new := tuple(rule for rule in group if rule not in seen):
                seen.update(new)
                kind = new[0].partition(":")[0]
                unbounded = new == ("external",) or (new == ("bash",) and not confined)
                untrusted = scope == "project" and kind == "external"
                yield Grant(kind, new, spec.reason, ticked=not unbounded and not untrusted)
    is_silent = "permissions" not in script.meta.raw and scope != "built-in"
    for kind in ("edit", "bash", "web"):
        narrow = kind == "bash" and any(rule.startswith("bash:") for rule in seen)
        if kind not in seen and (is_silent or narrow):
            yield Grant(kind, (kind,), "", ticked=False)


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

    def __init__(self, reading: LaunchInfo, earlier: dict[str, bool]) -> None:
        super().__init__()
        self.ticks: dict[Grant, CheckRow] = {}
        for grant in offered(reading):
            outside = grant.kind == "external"
            tick = self.ticks[grant] = CheckRow(
                in_words(grant, reading.confined), grant.reason, "warn" if outside else "text"
            )
            # A script may have changed since it was let out of the sandbox.
            ask_again = outside and not grant.ticked
            tick.box.setChecked(earlier.get(grant.key, grant.ticked) and not ask_again)
            tick.box.toggled.connect(self.changed)
        self._typed, self._always = Note(tone="text", kind="body"), Note()
        unasked = {
            tr("Read the project"): True,
            tr("Edit files in its own worktrees"): reading.isolates,
            tr("Save the files that the script itself writes"): reading.writes,
        }
        free = Note("\n".join(text for text, applies in unasked.items() if applies), "text", "body")
        rest = Note(tr("It asks before anything else."))
        parts = [
            Label(tr("This run may"), "strong"),
            free,
            self._typed,
            *self.ticks.values(),
            self._always,
            rest,
        ]
        self.setProperty("surface", "card")
        self.setLayout(column(*parts, gap=6, margins=12))

    def show_commands(self, commands: list[str]) -> None:
        self._typed.say("\n".join(tr("Run {patterns}", patterns=f"“{one_line(each)}”") for each in commands))

    def show_remembered(self, rules: list[str]) -> None:
        """Unticking could not take back what the project always allows."""
        always = tr("Always allowed in this project: {rules}", rules=", ".join(rules))
        self._always.say(always if rules else "")
        granted = Rules(rules)
        for grant, tick in self.ticks.items():
            tick.setHidden(all(map(granted.covers, grant.rules)))

    def in_brief(self) -> list[str]:
        ticked = (tick.box.accessibleName() for tick in self.ticks.values() if tick.box.isChecked())
        return [*ticked, *self._typed.text().splitlines()]

    def changes(self) -> dict[str, bool]:
        ticks = self.ticks.items()
        return {grant.key: not grant.ticked for grant, tick in ticks if tick.box.isChecked() != grant.ticked}

    def rules(self) -> list[str]:
        return [rule for grant, tick in self.ticks.items() if tick.box.isChecked() for rule in grant.rules]


def command_rules(commands: list[str]) -> list[str]:
    """Blocks, to load the shell's grammar."""
    return [rule for command in commands for rule in rules_for(PermissionRequest("bash", command))]
