"""The public API for running workflows: `Service`, and the plain types that it takes and returns.

`docs/architecture.md` lists the other modules that front ends may use.
"""

from mimoflow_desktop.runtime.context.call import Draft
from mimoflow_desktop.runtime.context.questions import check_answer, check_fit, typed_answer
from mimoflow_desktop.runtime.engine.channel import NotRunning
from mimoflow_desktop.runtime.engine.choices import NoModel
from mimoflow_desktop.runtime.engine.detach import ResumeRun, TakeOver
from mimoflow_desktop.runtime.engine.launch import StartRun
from mimoflow_desktop.runtime.engine.preview import Fate, Preview
from mimoflow_desktop.runtime.engine.resume import Resumption
from mimoflow_desktop.runtime.engine.workspace import existing_folder
from mimoflow_desktop.runtime.picks import command_for, find_agent, require_finished
from mimoflow_desktop.runtime.primitives.table import VOCABULARY
from mimoflow_desktop.runtime.record.aftermath import Aftermath
from mimoflow_desktop.runtime.record.forecast import Forecast, forecast_of
from mimoflow_desktop.runtime.record.history import Attempt, Conversation
from mimoflow_desktop.runtime.record.ledger import WorktreeEntry
from mimoflow_desktop.runtime.record.nodes import AgentNode, Doing, Node, NodeStatus, PhaseNode, WorkflowNode
from mimoflow_desktop.runtime.record.report import notice_of, question_report
from mimoflow_desktop.runtime.record.transcript import TranscriptLine
from mimoflow_desktop.runtime.record.view import RunUpdate, RunView
from mimoflow_desktop.runtime.service import Service, open_service
from mimoflow_desktop.store.database import StoreError

__all__ = [
    "VOCABULARY",
    "Aftermath",
    "AgentNode",
    "Attempt",
    "Conversation",
    "Doing",
    "Draft",
    "Fate",
    "Forecast",
    "NoModel",
    "Node",
    "NodeStatus",
    "NotRunning",
    "PhaseNode",
    "Preview",
    "ResumeRun",
    "Resumption",
    "RunUpdate",
    "RunView",
    "Service",
    "StartRun",
    "StoreError",
    "TakeOver",
    "TranscriptLine",
    "WorkflowNode",
    "WorktreeEntry",
    "check_answer",
    "check_fit",
    "command_for",
    "existing_folder",
    "find_agent",
    "forecast_of",
    "notice_of",
    "open_service",
    "question_report",
    "require_finished",
    "typed_answer",
]
