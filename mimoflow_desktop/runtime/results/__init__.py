"""Public API for what runs give: results, their files and exports, follow-ups, and tool calls."""

from mimoflow_desktop.documents import PASSIVE_ENDINGS, Table, cell_text, is_passive
from mimoflow_desktop.runtime.followups import FollowUp, read_thread
from mimoflow_desktop.runtime.record.findings import Finding, severity_name
from mimoflow_desktop.runtime.results.asking import ask_about_run
from mimoflow_desktop.runtime.results.dismissals import Dismissals
from mimoflow_desktop.runtime.results.export import export_run
from mimoflow_desktop.runtime.results.finding_code import ProjectCode
from mimoflow_desktop.runtime.results.fixing import FixRun, fix_findings, fixes_of
from mimoflow_desktop.runtime.results.result import Records, Result, columns_of, read_result
from mimoflow_desktop.runtime.results.result_files import (
    count_dismissed,
    html_of,
    result_file,
    with_dismissals,
)
from mimoflow_desktop.runtime.results.row_agents import agent_of_row
from mimoflow_desktop.runtime.results.text import (
    cells_as_text,
    describe_tool_call,
    file_preview,
    for_clipboard,
)

__all__ = [
    "PASSIVE_ENDINGS",
    "Dismissals",
    "Finding",
    "FixRun",
    "FollowUp",
    "ProjectCode",
    "Records",
    "Result",
    "Table",
    "agent_of_row",
    "ask_about_run",
    "cell_text",
    "cells_as_text",
    "columns_of",
    "count_dismissed",
    "describe_tool_call",
    "export_run",
    "file_preview",
    "fix_findings",
    "fixes_of",
    "for_clipboard",
    "html_of",
    "is_passive",
    "read_result",
    "read_thread",
    "result_file",
    "severity_name",
    "with_dismissals",
]
