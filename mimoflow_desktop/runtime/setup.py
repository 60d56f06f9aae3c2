"""Public API for setting up: the doctor's checks, local models, Ruby, permissions and the project."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mimoflow_desktop.agents.models.local.files import Offer
from mimoflow_desktop.agents.models.local.files import at_hand as local_models
from mimoflow_desktop.agents.models.local.files import download as download_model
from mimoflow_desktop.agents.models.local.files import found_in as models_in
from mimoflow_desktop.agents.models.local.files import missing as missing_model
from mimoflow_desktop.agents.models.local.files import recommended as recommended_model
from mimoflow_desktop.agents.models.local.files import unfinished_folder as unfinished_downloads
from mimoflow_desktop.agents.permissions.rules import Rules, rules_for
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import PermissionRequest
from mimoflow_desktop.runtime.doctor import Check, run_checks
from mimoflow_desktop.runtime.primitives.documents import source_rules
from mimoflow_desktop.script.execution.ruby.interpreter import ADD_EXTRA as ADD_RUBY_EXTRA
from mimoflow_desktop.script.execution.ruby.interpreter import PACKAGE as RUBY_PACKAGE
from mimoflow_desktop.script.execution.ruby.interpreter import PACKAGE_BYTES as RUBY_BYTES
from mimoflow_desktop.script.execution.ruby.interpreter import Stage as RubyStage
from mimoflow_desktop.script.execution.ruby.interpreter import has_extra as has_ruby_extra
from mimoflow_desktop.script.execution.ruby.interpreter import install as install_ruby
from mimoflow_desktop.script.execution.ruby.interpreter import missing_step as missing_ruby_step
from mimoflow_desktop.worktrees.project import locate, project_files, project_state
from mimoflow_desktop.worktrees.project_commands import propose_setup

__all__ = [
    "ADD_RUBY_EXTRA",
    "RUBY_BYTES",
    "RUBY_PACKAGE",
    "Check",
    "Offer",
    "RubyStage",
    "check_rules",
    "checkout_of",
    "command_rules",
    "covers",
    "download_model",
    "has_ruby_extra",
    "install_ruby",
    "local_models",
    "missing_model",
    "missing_ruby_step",
    "model_to_download",
    "models_in",
    "project_files",
    "project_state",
    "propose_setup",
    "recommended_model",
    "run_checks",
    "source_rules",
    "unfinished_downloads",
]


def model_to_download(wanted: str) -> Offer | None:
    """`wanted` if it is a local model that is missing, or else the recommended one if that is. Blocks."""
    return missing_model(wanted) or missing_model(recommended_model().name)


def check_rules(rules: Sequence[str]) -> None:
    """Raises Refused if a permission rule is mistyped."""
    Rules(rules)


def covers(granted: Sequence[str], wanted: Sequence[str]) -> bool:
    """Whether the granted permission rules allow all that the wanted ones do."""
    return all(map(Rules(granted).covers, wanted))


def command_rules(commands: list[str]) -> list[str]:
    """The permission rules that allow these commands. Blocks, to load the shell's grammar."""
    return [rule for command in commands for rule in rules_for(PermissionRequest("bash", command))]


def checkout_of(folder: Path | None) -> tuple[str, str]:
    """The top of a folder's repository and its branch, or empty strings outside one. Blocks."""
    with suppress(Refused):
        if folder:
            project = locate(folder)
            return project.top, project.branch() or tr("detached")
    return "", ""
