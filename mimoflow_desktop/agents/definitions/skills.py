"""Skills: instructions for one kind of task, each a SKILL.md."""

from pathlib import Path

from msgspec import Struct

from mimoflow_desktop.agents.definitions.markdown import definition_files, parse
from mimoflow_desktop.core.errors import Refused


class Skill(Struct, frozen=True):
    name: str
    description: str
    path: Path


def list_skills(workspace: Path) -> list[Skill]:
    """By name. A broken one is listed, with its error for a description."""
    skills: dict[str, Skill] = {}
    for file in definition_files("skills", workspace):
        try:
            fields, _ = parse(file)
        except Refused as error:
            fields = {"description": str(error)}
        name = str(fields.get("name") or file.parent.name)
        skills.setdefault(name.casefold(), Skill(name, str(fields.get("description", "")).strip(), file))
    return [skill for _, skill in sorted(skills.items())]


def skill_text(name: str, workspace: Path) -> str | None:
    """By its `name` field or its folder's name. Raises Refused if the file is broken."""
    for skill in list_skills(workspace):
        if name.casefold() in (skill.name.casefold(), skill.path.parent.name.casefold()):
            return f"{parse(skill.path)[1]}\n\n(This skill's own files are in {skill.path.parent})"
    return None
