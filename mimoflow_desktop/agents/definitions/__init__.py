"""What people write in Markdown to shape an agent. Everything here blocks."""

from mimoflow_desktop.agents.definitions.agent_types import BUILT_IN, AgentType, find_agent_type
from mimoflow_desktop.agents.definitions.instructions import project_instructions
from mimoflow_desktop.agents.definitions.skills import Skill, list_skills, skill_text

__all__ = [
    "BUILT_IN",
    "AgentType",
    "Skill",
    "find_agent_type",
    "list_skills",
    "project_instructions",
    "skill_text",
]
