"""What people write in Markdown to shape an agent: agent types, skills and a project's instructions.

Everything here blocks.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from mimoflow_desktop.agents.permissions.paths import is_secret
from mimoflow_desktop.agents.tool_aliases import ALIASES, covers, pattern_of
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import definition_folders, up_to_repository
from mimoflow_desktop.core.values import Json

YES = ("true", "yes", "on")
INSTRUCTION_BYTES = 32 << 10
MOST_IMPORTS = 20
INSTRUCTION_FILES = ("agents.md", "claude.md")
IMPORT = re.compile(r"^@(\S+\.md)[ \t]*$", re.M | re.I)
LARGEST_FILE = 256 << 10
FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S | re.M)
PROSE_FIELD = re.compile(
    r"^(description|argument-hint):[ \t]+(?![\"'|>\s])(.*(?:\n[ \t]+\S.*)*)", re.M | re.I
)


class AgentType(Struct, frozen=True):
    """A role, with its tools and model."""

    name: str
    prompt: str = ""
    tools: list[str] | None = None
    model: str | None = None
    read_only: bool = False


GENERAL = AgentType("general")
EXPLORE = AgentType(
    "explore",
    "You investigate, and change nothing. Search widely, read what matters, and report what you found "
    "with paths and line numbers. Say what you looked for and did not find.",
    read_only=True,
)
PLAN = AgentType(
    "plan",
    "You design, and change nothing. Study the code, then give the steps in order, the files that each "
    "touches, and the trade-offs behind your choice.",
    read_only=True,
)
BUILT_IN = {"general": GENERAL, "general-purpose": GENERAL, "explore": EXPLORE, "plan": PLAN}


def find_agent_type(name: str | None, workspace: Path) -> AgentType | None:
    """By its `name` field or its file's name, nearest first. Raises Refused if that file is broken."""
    if name is None:
        return GENERAL
    wanted = name.casefold()
    for file in _definition_files("agents", workspace):
        try:
            fields, body = _parse(file)
        except Refused:
            if file.stem.casefold() == wanted:
                raise
            continue
        own = str(fields.get("name") or file.stem)
        if wanted in (own.casefold(), file.stem.casefold()):
            model = str(fields.get("model") or "inherit")
            read_only = str(fields.get("readonly")).lower() in YES or fields.get("permissionmode") == "plan"
            return AgentType(own, body, _tools(fields), None if model == "inherit" else model, read_only)
    return BUILT_IN.get(wanted)


def _tools(fields: dict[str, Json]) -> list[str] | None:
    """A list allows tools. `disallowedTools`, and MiMo Code's switches and denials, take some away."""
    given, permission = fields.get("tools", ""), fields.get("permission")
    allowed, banned = None, _names(fields.get("disallowedtools", ""))
    tables = []  # of each tool's name, and whether it is switched on
    if isinstance(given, dict):
        tables.append({name: str(switch).lower() in YES for name, switch in given.items()})
    elif given != "" and "*" not in map(pattern_of, _names(given)):
        allowed = _names(given)
    if isinstance(permission, dict):
        tables.append({name: verdict != "deny" for name, verdict in permission.items()})
        if permission.get("edit") == "deny":
            banned.append("write")
    for switches in tables:
        if not switches.pop("*", True):
            on = [name for name in switches if switches[name]]
            allowed = on if allowed is None else [name for name in allowed if _among(name, on)]
        banned += [name for name in switches if not switches[name]]
    if not banned:
        return allowed
    kept = [name for name in (ALIASES if allowed is None else allowed) if not _among(name, banned)]
    # An entry such as a whole server would bring back a tool of its that was taken away.
    return [name for name in kept if not any(_among(gone, [name]) for gone in banned)]


def _among(entry: str, others: list[str]) -> bool:
    return any(covers(pattern_of(other), pattern_of(entry)) for other in others)


def _names(value: Json) -> list[str]:
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return re.findall(r"[^\s,，、(]+", re.sub(r"\([^)]*\)", "", text))


class Skill(Struct, frozen=True):
    """Instructions for one kind of task, in a SKILL.md."""

    name: str
    description: str
    path: Path


def list_skills(workspace: Path) -> list[Skill]:
    """By name. A broken one is listed, with its error for a description."""
    skills: dict[str, Skill] = {}
    for file in _definition_files("skills", workspace):
        try:
            fields, _ = _parse(file)
        except Refused as error:
            fields = {"description": str(error)}
        name = str(fields.get("name") or file.parent.name)
        skills.setdefault(name.casefold(), Skill(name, str(fields.get("description", "")).strip(), file))
    return [skill for _, skill in sorted(skills.items())]


def skill_text(name: str, workspace: Path) -> str | None:
    """By its `name` field or its folder's name. Raises Refused if the file is broken."""
    for skill in list_skills(workspace):
        if name.casefold() in (skill.name.casefold(), skill.path.parent.name.casefold()):
            return f"{_parse(skill.path)[1]}\n\n(This skill's own files are in {skill.path.parent})"
    return None


def project_instructions(workspace: Path) -> str:
    """AGENTS.md, or else CLAUDE.md, of each folder from the repository's root down to the workspace."""
    folders = up_to_repository(workspace)
    texts = [_of_folder(folder, folders[-1]) for folder in reversed(folders)]
    whole = "\n\n".join(filter(None, texts)).encode()
    if len(whole) < INSTRUCTION_BYTES:
        return whole.decode()
    return whole[:INSTRUCTION_BYTES].decode(errors="ignore") + "\n[Cut here. Read the file for the rest.]"


def _of_folder(folder: Path, repository: Path) -> str:
    def text_of(file: Path) -> str:
        return _read(file, INSTRUCTION_BYTES).strip() if _belongs(file, repository) else ""

    by_name = {file.name.lower(): file for file in sorted(folder.glob("*.[mM][dD]"), reverse=True)}
    for name in INSTRUCTION_FILES:
        if name in by_name and (text := text_of(by_name[name])):
            return IMPORT.sub(lambda line: text_of(folder / line[1]) or line[0], text, count=MOST_IMPORTS)
    return ""


def _definition_files(kind: str, workspace: Path) -> Iterator[Path]:
    top = up_to_repository(workspace)[-1]
    for scope, folder in definition_folders(kind, workspace):
        pattern = "**/*.[mM][dD]" if kind == "agents" else "*/[sS][kK][iI][lL][lL].[mM][dD]"
        for file in sorted(folder.glob(pattern)):
            if _belongs(file, top) if scope == "project" else file.is_file():
                yield file


def _belongs(file: Path, repository: Path) -> bool:
    """Whether it is the repository's own file, so that a clone cannot link a private one into a prompt."""
    if not file.is_file():
        return False
    real = file.resolve()
    return real.is_relative_to(repository.resolve()) and ".git" not in real.parts and not is_secret(real)


def _read(file: Path, characters: int) -> str:
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            text = stream.read(characters + 1)
    except OSError as error:
        raise Refused(tr("{file} cannot be read: {error}", file=file, error=error.strerror)) from None
    if "\0" in text:
        raise Refused(tr("{file} is not UTF-8 text. Save it as UTF-8.", file=file))
    return text


def _parse(file: Path) -> tuple[dict[str, Json], str]:
    """The front matter, with keys in lower case and free of `-` and `_`, and the body."""
    text = _read(file, LARGEST_FILE)
    if len(text) > LARGEST_FILE:
        raise Refused(tr("{file} is over {n} kB.", file=file, n=LARGEST_FILE >> 10))
    if not text.strip():
        raise Refused(tr("{file} is empty.", file=file))
    if not (found := FRONT_MATTER.match(text)):
        if text.lstrip().startswith("---"):
            raise Refused(tr("{file}: the front matter has no closing `---` line.", file=file))
        return {}, text.strip()
    return _fields(found[1], file), text[found.end() :].strip()


def _fields(header: str, file: Path) -> dict[str, Json]:
    import yaml

    # Descriptions are written as prose, colons and all, which YAML takes only as a block.
    header = PROSE_FIELD.sub(lambda field: f"{field[1]}: >-\n {' '.join(field[2].split())}", header)
    header = re.sub("[\xa0\u3000]", " ", header)  # as a web page or a Chinese keyboard writes a space
    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(header)):
            problem = tr("{file}: the front matter cannot use aliases. Put a lone * in quotes.", file=file)
            raise Refused(problem)
        fields = yaml.load(header, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        problem = tr("{file}: the front matter is not valid YAML: {error}")
        raise Refused(problem.format(file=file, error=" ".join(str(error).split()))) from None
    if not isinstance(fields, dict):
        raise Refused(tr("{file}: the front matter must be `name: value` lines.", file=file))
    return {re.sub("[-_]", "", key.lower()): value for key, value in fields.items()}
