"""The `skill` tool."""

import asyncio

from msgspec import Struct

from mimoflow_desktop.agents.definitions import list_skills, skill_text
from mimoflow_desktop.agents.tools.tool import Invocation, tool
from mimoflow_desktop.core.conversation import ToolResult
from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import one_line


class SkillArguments(Struct):
    name: str = ""


def _load(call: Invocation, name: str) -> ToolResult:
    if name and (text := skill_text(name, call.workdir.project)) is not None:
        return ToolResult(call.id, text, summary=tr("loaded"))
    skills = list_skills(call.workdir.project)
    listing = "\n".join(f"{skill.name}: {one_line(skill.description, 300)}" for skill in skills)
    listing = listing or "No skills are installed."
    if name:
        missing = f"There is no skill named {name!r}."
        return ToolResult(call.id, f"{missing}\n{listing}", failed=True, summary=missing)
    return ToolResult(call.id, listing, summary=plural(len(skills), tr("1 skill"), tr("{n} skills")))


@tool("Load a skill: instructions to follow for one kind of task. With no name, list the skills.")
async def skill(call: Invocation, given: SkillArguments) -> ToolResult:
    return await asyncio.to_thread(_load, call, given.name)
