"""The manual that ships with the app, in a window of its own beside the screen that it explains."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from markdown_it.token import Token
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QKeySequence, QTextCursor
from PySide6.QtWidgets import QDialog, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import manual_folder
from mimoflow_desktop.ui.gallery.launch_form import LaunchForm
from mimoflow_desktop.ui.routes import Route, ToEditor, ToGallery, ToReview, ToRun, ToSettings
from mimoflow_desktop.ui.theme.icons import icon
from mimoflow_desktop.ui.theme.tokens import GAP, MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, button, column, line_field, restyle, row, rule
from mimoflow_desktop.ui.widgets.markdown import WEB, MarkdownView, new_parser
from mimoflow_desktop.ui.widgets.menus import action
from mimoflow_desktop.ui.widgets.states import StateStack

CONTENTS = "README.md"
PAGES: dict[type[Route], str] = {
    ToGallery: "tutorial.md",
    ToRun: "guides/watching.md",
    ToReview: "guides/review.md",
    ToEditor: "guides/first-script.md",
    ToSettings: "reference/settings.md",
}
GUIDES = {  # for the forms of built-in workflows
    "task": "guides/task.md",
    "code-review": "guides/code-review.md",
    "tabulate": "guides/tabulate.md",
    "deep-research": "guides/research.md",
    "fact-check": "guides/research.md",
}
PICTURE_WIDTH = 720
WIDTH, HEIGHT = PICTURE_WIDTH + 2 * MARGIN + 2 * GAP, 760


def show_manual(window: QWidget, route: Route | None) -> None:
    """Opens the manual at the page for that screen, or else at the contents."""
    page = PAGES[type(route)] if route else CONTENTS
    for form in window.findChildren(LaunchForm) if route else ():
        if form.isVisible():
            page = GUIDES.get(form.script.meta.name, "reference/built-ins.md")
    manual = window.findChild(Manual) or Manual(window)
    manual.show()
    manual.go(manual_folder() / page)
    manual.raise_()
    manual.activateWindow()


class Manual(QDialog):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.page: Path | None = None
        self._trail: list[tuple[Path, int]] = []  # the pages to go back to, and how far each was scrolled
        self.view, self.finder = _PageView(), line_field(tr("Find in this page"))
        self.states = StateStack(self.view)
        self._back = button(tr("Back"), self._go_back)
        self._back.setIcon(icon("chevron-left"))
        contents = button(tr("Contents"), lambda: self.go(manual_folder() / CONTENTS))
        for each in (self._back, contents):
            each.setAutoDefault(False)  # or Enter in the field would press it
        self.finder.setFixedWidth(220)
        bar = row(self._back, contents, STRETCH, self.finder, margins=(MARGIN, GAP, MARGIN, GAP))
        self.setLayout(column(bar, rule(), self.states, gap=0, grow=self.states))
        self.setWindowTitle(tr("MiMoFlow manual"))
        self.setMinimumWidth(WIDTH)
        self.resize(WIDTH, min(HEIGHT, window.height()))
        self.view.anchorClicked.connect(self._follow)
        self.finder.textChanged.connect(lambda: self._find(self.view.textCursor().selectionStart()))
        self.finder.returnPressed.connect(lambda: self._find(self.view.textCursor().selectionEnd()))
        action(self, tr("Back"), self._back.click, QKeySequence.StandardKey.Back)
        action(self, tr("Find in this page"), self.finder.setFocus, "Ctrl+F")

    def go(self, page: Path, heading: str = "") -> None:
        if self.page and (page != self.page or heading):
            self._trail.append((self.page, self.view.verticalScrollBar().value()))
        self._show(page)
        self.view.scrollToAnchor(heading)

    def _go_back(self) -> None:
        page, scrolled = self._trail.pop()
        self._show(page)
        self.view.verticalScrollBar().setValue(scrolled)

    def _follow(self, address: QUrl) -> None:
        if address.isLocalFile():
            self.go(Path(address.toLocalFile()), address.fragment())

    def _show(self, page: Path) -> None:
        self.page = page
        self._back.setEnabled(bool(self._trail))
        self.finder.clear()
        try:
            text = page.read_text("utf-8")
        except OSError as error:
            self.states.error(tr("This page could not be opened"), f"{page}: {error.strerror}")
            return
        self.states.ready()
        rendered = _parser.render(text, {"page": page})
        self.view.set_rendered(rendered.replace("<p><img", '<p style="line-height: 100%"><img'))
        self.view.document().size()  # lays all of it out, so that it can be scrolled at once
        self.view.setFocus()

    def _find(self, start: int) -> None:
        wanted, document = self.finder.text(), self.view.document()
        found = document.find(wanted, start)
        found = document.find(wanted) if found.isNull() else found
        restyle(self.finder, invalid=bool(wanted) and found.isNull())
        if not found.isNull():
            self.view.setTextCursor(QTextCursor(found))
        self.view.mark(wanted)


class _PageView(MarkdownView):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("MiMoFlow manual"))
        self.document().setDocumentMargin(MARGIN)

    def loadResource(self, type: int, name: QUrl | str) -> Any:
        """Only the manual's own pictures are ever named."""
        picture, ratio = QImage(QUrl(name).toLocalFile()), self.devicePixelRatioF()
        width = round(min(PICTURE_WIDTH, picture.width()) * ratio)
        scaled = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        scaled.setDevicePixelRatio(ratio)
        return scaled


def _address(written: str, page: Path) -> str:
    """Where a link or picture of that page leads, or "" if that is not in the manual."""
    file, mark, heading = written.partition("#")
    target = (page.parent / file).resolve() if file else page
    is_ours = target.is_relative_to(manual_folder()) and target.is_file()
    return target.as_uri() + mark + heading if is_ours else ""


def _link(_: object, tokens: Sequence[Token], at: int, __: object, env: dict[str, Path]) -> str:
    written = str(tokens[at].attrs["href"])
    address = written if written.startswith(WEB) else _address(written, env["page"])
    return f'<a href="{address}">' if address else "<a>"


def _picture(_: object, tokens: Sequence[Token], at: int, __: object, env: dict[str, Path]) -> str:
    address = _address(str(tokens[at].attrs["src"]), env["page"])
    return f'<img src="{address}">' if address else ""


def _heading(_: object, tokens: Sequence[Token], at: int, *__: object) -> str:
    """With the anchor that GitHub would give it."""
    anchor = re.sub(r"[^\w -]", "", tokens[at + 1].content.lower()).replace(" ", "-")
    return f'<{tokens[at].tag}><a name="{anchor}"></a>'


_parser = new_parser()
_parser.add_render_rule("link_open", _link)
_parser.add_render_rule("image", _picture)
_parser.add_render_rule("heading_open", _heading)
