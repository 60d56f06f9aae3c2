"""The limits on a run."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.fold import Fold
from mimoflow_desktop.ui.forms.parsing import read_dollars, read_number, read_tokens
from mimoflow_desktop.ui.settings.controls import SettingLine
from mimoflow_desktop.ui.settings.page import Section, SettingsPage
from mimoflow_desktop.ui.widgets.basics import Note, Part, column

READERS = {"spend_usd": read_dollars, "spend_tokens": read_tokens}
USUAL = ("spend_usd", "spend_tokens", "concurrency", "fan_out")  # the rest are folded


def titles() -> dict[str, dict[str, str]]:
    return {
        tr("Runs"): {
            "spend_usd": tr("Dollars for a run"),
            "spend_tokens": tr("Tokens for a run, where the price is unknown"),
            "concurrency": tr("Agents working at once"),
            "commands": tr("Commands running at once"),
            "checks": tr("Checks running at once"),
            "copies_mb": tr("Copies of packages at once, in MB"),
            "agents": tr("Agents in a run"),
            "fan_out": tr("Ask before starting more agents than"),
            "depth": tr("Depth of nested workflows"),
            "children": tr("Child workflows at once"),
        },
        tr("Agents"): {
            "agent_seconds": tr("Seconds for an agent"),
            "turns": tr("Turns for an agent"),
            "identical_calls": tr("The same tool call in a row"),
            "command_seconds": tr("Seconds for a command"),
            "stall_seconds": tr("Seconds of silence from a model"),
            "outage_seconds": tr("Seconds of outage before a pause"),
        },
        tr("Scripts"): {
            "script_seconds": tr("Seconds for a script"),
            "step_seconds": tr("Seconds of computing between waits"),
            "script_memory_mb": tr("Memory, in MB"),
            "source_kb": tr("File size, in KB"),
            "value_mb": tr("Size of one value, in MB"),
        },
    }


class LimitsPage(SettingsPage):
    def __init__(self, app: AppContext) -> None:
        super().__init__()
        usual: dict[str, str] = {}
        rest: list[Part] = []
        for heading, limits in titles().items():
            usual |= {name: limits.pop(name) for name in USUAL if name in limits}
            rest += [Section(heading), _grid(app, limits), 8]
        about = Note(tr("A figure in grey is the default. Empty a field to go back to it."))
        self._more = Fold(tr("More limits"), column(4, *rest, gap=12), self._changed)
        self.lay_out(_grid(app, usual), about, self._more)

    async def refresh(self) -> None:
        self._more.sum_up()

    def _changed(self) -> list[str]:
        """The folded limits that are not at their defaults."""
        folded = (each for each in self.findChildren(SettingLine) if each.keys[-1] not in USUAL)
        return [f"{each.line.accessibleName()}: {each.line.text()}" for each in folded if each.line.text()]


def _grid(app: AppContext, limits: dict[str, str]) -> QGridLayout:
    grid = QGridLayout()
    grid.setSpacing(12)
    for at, (name, title) in enumerate(limits.items()):
        field = SettingLine(app, ("limits", name), title, READERS.get(name, read_number))
        field.line.setPlaceholderText(field.line.placeholderText() or tr("No limit"))
        field.setToolTip(f"limits.{name}")
        grid.addWidget(field, at // 2, at % 2, Qt.AlignmentFlag.AlignTop)
        grid.setColumnStretch(at % 2, 1)
    return grid
