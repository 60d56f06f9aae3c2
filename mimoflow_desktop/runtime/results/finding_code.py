"""The code that findings are about, read from a commit or from the project's files."""

import re
from pathlib import Path

from mimoflow_desktop.agents.permissions.paths import is_guarded, is_within
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import resolved
from mimoflow_desktop.documents import decode_text
from mimoflow_desktop.runtime.record.findings import Finding
from mimoflow_desktop.worktrees.git import Git

MOST_FILE_MB = 1


class ProjectCode:
    """A project's files, as they are in `commit` if one is given. Each is read once, and reading blocks.

    A finding's path comes from a model, so none is followed out of the project or to a file of secrets.
    """

    def __init__(self, workspace: Path, commit: str = "") -> None:
        self.workspace, self.commit = workspace, commit
        self._names = {"": ""}
        self._lines: dict[str, list[str]] = {}

    def path(self, file: str) -> Path:
        """Where a finding's file is on disk. Raises Refused."""
        path = resolved(self.workspace, file)
        if not is_within(path, [self.workspace.resolve()]):
            raise Refused(tr("This file is outside the project, so it is not shown."))
        if is_guarded(self.workspace / file, path, writing=False):
            raise Refused(tr("This file may hold secrets, so it is not shown."))
        return path

    def name(self, file: str) -> str:
        """A finding's file as a path from the project's folder, or "" if it may not be shown."""
        if file not in self._names:
            try:
                self._names[file] = self.path(file).relative_to(self.workspace.resolve()).as_posix()
            except Refused:
                self._names[file] = ""
        return self._names[file]

    def lines(self, file: str) -> list[str]:
        """Raises Refused, with the reason why the file cannot be shown."""
        if file not in self._lines:
            content = self._content(file)
            if len(content) > MOST_FILE_MB << 20:
                raise Refused(tr("This file is over {size} MB, so it is not shown.", size=MOST_FILE_MB))
            if (text := decode_text(content)) is None:
                raise Refused(tr("This file is not text."))
            self._lines[file] = re.split(r"\r?\n", text.removesuffix("\n").removesuffix("\r"))
        return self._lines[file]

    def line_of(self, finding: Finding) -> int:
        """Where the finding is now: the nearest line with its quotation. It is 0 if there is no such line."""
        lines = self.lines(finding.file)
        if not (quoted := squeezed(finding.quote.partition("\n")[0])):
            return finding.line if finding.line <= len(lines) else 0
        if 0 < finding.line <= len(lines) and quoted in squeezed(lines[finding.line - 1]):
            return finding.line
        found = (number for number, line in enumerate(lines, 1) if quoted in squeezed(line))
        return min(found, key=lambda number: abs(number - finding.line), default=0)

    def _content(self, file: str) -> bytes:
        path = self.path(file)
        if self.commit:
            return Git(str(self.workspace))("cat-file", "blob", f"{self.commit}:./{self.name(file)}")
        if not path.is_file():
            raise Refused(tr("There is no such file in the project."))
        try:
            with path.open("rb") as opened:
                return opened.read((MOST_FILE_MB << 20) + 1)
        except OSError as error:
            raise Refused(tr("{path} could not be read: {why}", path=file, why=error.strerror)) from None


def squeezed(code: str) -> str:
    """Code without its white space, so that it is the same after it has been indented or formatted."""
    return "".join(code.split())
