"""A project's instructions for every agent: AGENTS.md or CLAUDE.md."""

import re
from pathlib import Path

from mimoflow_desktop.agents.definitions.markdown import belongs, read
from mimoflow_desktop.core.paths import up_to_repository

INSTRUCTION_BYTES = 32 << 10
MOST_IMPORTS = 20
INSTRUCTION_FILES = ("agents.md", "claude.md")
IMPORT = re.compile(r"^@(\S+\.md)[ \t]*$", re.M | re.I)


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
        return read(file, INSTRUCTION_BYTES).strip() if belongs(file, repository) else ""

    by_name = {file.name.lower(): file for file in sorted(folder.glob("*.[mM][dD]"), reverse=True)}
    for name in INSTRUCTION_FILES:
        if name in by_name and (text := text_of(by_name[name])):
            return IMPORT.sub(lambda line: text_of(folder / line[1]) or line[0], text, count=MOST_IMPORTS)
    return ""
