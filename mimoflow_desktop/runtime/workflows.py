"""Public API for workflows: listing, finding, reading and saving them, and what a launch needs."""

from mimoflow_desktop.runtime.attachments import attachment_rules, check_attachments
from mimoflow_desktop.runtime.launch_info import Grant, LaunchInfo, launch_info
from mimoflow_desktop.script.arguments import COMMAND_FORMATS, coerce_arg, properties_of_format
from mimoflow_desktop.script.lookup import Listing, find_workflow, list_workflows
from mimoflow_desktop.script.reading.meta import Meta
from mimoflow_desktop.script.saving import NameTaken, SaveScope, save_workflow
from mimoflow_desktop.script.source import (
    INLINE,
    MIMO_FOLDER,
    Language,
    Script,
    language_of,
    load_script,
    read_script,
    read_source,
)

__all__ = [
    "COMMAND_FORMATS",
    "INLINE",
    "MIMO_FOLDER",
    "Grant",
    "Language",
    "LaunchInfo",
    "Listing",
    "Meta",
    "NameTaken",
    "SaveScope",
    "Script",
    "attachment_rules",
    "check_attachments",
    "coerce_arg",
    "find_workflow",
    "language_of",
    "launch_info",
    "list_workflows",
    "load_script",
    "properties_of_format",
    "read_script",
    "read_source",
    "save_workflow",
]
