"""Finds definitions' files, and reads their front matter."""

import re
from collections.abc import Iterator
from pathlib import Path

from mimoflow_desktop.agents.permissions.paths import is_secret
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import definition_folders, up_to_repository
from mimoflow_desktop.core.values import Json

LARGEST_FILE = 256 << 10
FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S | re.M)
PROSE_FIELD = re.compile(
    r"^(description|argument-hint):[ \t]+(?![\"'|>\s])(.*(?:\n[ \t]+\S.*)*)", re.M | re.I
)


def definition_files(kind: str, workspace: Path) -> Iterator[Path]:
    top = up_to_repository(workspace)[-1]
    for scope, folder in definition_folders(kind, workspace):
        pattern = "**/*.[mM][dD]" if kind == "agents" else "*/[sS][kK][iI][lL][lL].[mM][dD]"
        for file in sorted(folder.glob(pattern)):
            if belongs(file, top) if scope == "project" else file.is_file():
                yield file


def belongs(file: Path, repository: Path) -> bool:
    """A cloned project must not be able to link a private file into a prompt."""
    if not file.is_file():
        return False
    real = file.resolve()
    return real.is_relative_to(repository.resolve()) and ".git" not in real.parts and not is_secret(real)


def read(file: Path, characters: int) -> str:
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            text = stream.read(characters + 1)
    except OSError as error:
        raise Refused(tr("{file} cannot be read: {error}", file=file, error=error.strerror)) from None
    if "\0" in text:
        raise Refused(tr("{file} is not UTF-8 text. Save it as UTF-8.", file=file))
    return text


def parse(file: Path) -> tuple[dict[str, Json], str]:
    """The front matter, with keys in lower case and free of `-` and `_`, and the body."""
    text = read(file, LARGEST_FILE)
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
