"""One finding in full, with the code that it is about."""

import asyncio
from collections.abc import Callable
from pathlib import PurePosixPath

from pygments.lexer import Lexer
from pygments.lexers.special import TextLexer
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import clip, one_line
from mimoflow_desktop.runtime.results import Finding, ProjectCode
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.code.spans import lexer_for
from mimoflow_desktop.ui.code.view import CodeView
from mimoflow_desktop.ui.forms.layout import scrolled
from mimoflow_desktop.ui.programs import open_program
from mimoflow_desktop.ui.theme.tokens import GAP
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, button, column, frame, row, rule
from mimoflow_desktop.ui.widgets.markdown import markdown_html, passage

LINES_IN_SIGHT = 13
LONGEST_TEXT, LONGEST_LINE = 20_000, 1000


class FindingDetail(QWidget):
    agent_wanted = Signal(object)  # the cells of the finding that its agent wrote

    def __init__(self, app: AppContext, code: Callable[[], ProjectCode]) -> None:
        super().__init__()
        self._app, self._code = app, code
        self._finding = Finding("", 0, "", "")
        self._title, self._text = Label("", "heading", wrap=True), passage("")
        self._file, self._remark, self._verdict = Label("", "code"), Note(tone="warn"), Note()
        self.view = CodeView(read_only=True)
        self.view.setAccessibleName(tr("The finding's code"))
        self.view.setTabChangesFocus(True)
        self.view.setFixedHeight(LINES_IN_SIGHT * self.view.fontMetrics().lineSpacing() + 2 * GAP)
        self._editor = button(tr("Open in editor"), lambda: app.start(self._open_in_editor()), "link")
        who = button(tr("Who found it"), self._ask_for_agent, "link")
        head = row(self._file, self._editor, margins=(12, 6, GAP, 6), grow=self._file)
        self._card = frame(column(head, rule(), self.view, gap=0, margins=1), "card")
        top = row(self._title, who, grow=self._title)
        top.setAlignment(who, Qt.AlignmentFlag.AlignTop)
        parts = column(
            top, self._text, self._card, self._remark, self._verdict, STRETCH, margins=(16, GAP, 0, 0)
        )
        self.setLayout(column(scrolled(parts)))

    async def show_finding(self, finding: Finding, fixed: bool) -> None:
        """Reads the finding's code, and then shows both at once. Once it is `fixed`, that may be gone."""
        text, line, lexer, remark = await asyncio.to_thread(self._read, finding)
        self._finding = finding
        self._title.setText(finding.title)
        others = (f"**{name}**: {value}" for name, value in finding.others.items())
        self._text.set_rendered(markdown_html(clip("\n\n".join([finding.detail, *others]), LONGEST_TEXT)))
        self._text.setVisible(bool(finding.detail or finding.others))
        self._verdict.say(clip(finding.verdict, LONGEST_TEXT))
        self._remark.say("" if fixed and text else remark)
        self._file.setText(one_line(finding.file))
        self._card.setVisible(bool(text))
        if text != self.view.toPlainText():
            self.view.colouring.lexer = lexer
            self.view.setPlainText(text)
        self.view.go_to_line(line or finding.line)
        if not line:
            self.view.setExtraSelections([])

    def _read(self, finding: Finding) -> tuple[str, int, Lexer, str]:
        """The file's text, the finding's line in it, its lexer, and what is amiss. Blocks."""
        if not finding.file:
            return "", 0, TextLexer(), ""
        code = self._code()
        try:
            lines, line = code.lines(finding.file), code.line_of(finding)
        except Refused as error:
            return "", 0, TextLexer(), one_line(str(error), 300)
        lost = not line and (finding.line or finding.quote)
        remark = tr("The code that this finding is about is not in the file now.") if lost else ""
        # Qt would start a new line at these characters, and so shift the numbers.
        text = "\n".join(each[:LONGEST_LINE] for each in lines).replace("\r", " ").replace("\u2029", " ")
        return text, line, lexer_for(PurePosixPath(finding.file).name) or TextLexer(), remark

    def _ask_for_agent(self) -> None:
        """Seeks the agent by the finding's words, since a script may have corrected its file and line."""
        finding = self._finding
        words = {
            name: value for name, value in finding.record.items() if value in (finding.title, finding.detail)
        }
        self.agent_wanted.emit(words or finding.record)

    async def _open_in_editor(self) -> None:
        code = self._code()
        path = await asyncio.to_thread(code.path, self._finding.file)
        await open_program(self._app, self.window(), "editor", code.workspace, path)
