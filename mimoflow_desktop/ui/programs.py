"""Starts the user's own editor or terminal."""

import sys
from pathlib import Path

from PySide6.QtCore import QProcess
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.widgets.dialogs import ask_line

TERMINALS = {"darwin": "open -a Terminal .", "win32": "wt -d ."}
PROGRAMS = {"editor": "code .", "terminal": TERMINALS.get(sys.platform, "x-terminal-emulator")}


async def open_program(
    app: AppContext, parent: QWidget, kind: str, folder: Path, *files: Path, choose: bool = False
) -> None:
    """Runs the "editor" or "terminal" command in the folder. One that cannot start is asked for again."""
    key = f"programs/{kind}"
    command: str | None = str(app.memory.value(key, PROGRAMS[kind]))
    questions = {
        "editor": tr("Which command opens a folder in your editor?"),
        "terminal": tr("Which command opens your terminal?"),
    }
    while choose or not _started(command or "", folder, files):
        choose, command = False, await ask_line(parent, questions[kind], tr("Open"), command or "")
        if command is None:
            return
    app.memory.setValue(key, command)


def _started(command: str, folder: Path, files: tuple[Path, ...]) -> bool:
    program, *arguments = QProcess.splitCommand(command) or [""]
    process = QProcess()
    process.setProgram(program)
    process.setArguments([*arguments, *map(str, files)])
    process.setWorkingDirectory(str(folder))
    return bool(process.startDetached())
