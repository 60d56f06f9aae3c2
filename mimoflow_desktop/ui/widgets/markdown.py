"""Markdown from models and files. It loads nothing, and only a click on a web link leads anywhere."""

import functools
import html
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name
from PySide6.QtCore import QEvent, QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QFontInfo, QResizeEvent, QTextOption
from PySide6.QtWidgets import QSizePolicy, QTextBrowser, QTextEdit

from mimoflow_desktop.ui.theme.tokens import GAP, SIZES, Tone, code_role, colours, font
from mimoflow_desktop.ui.widgets.basics import tip

WEB = ("http://", "https://")
LONGEST_COLOURED = 20_000  # characters of one code block; lexing more would be felt
LANGUAGES = frozenset(alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases)
FENCE = re.compile(r"```(\S+)\s")
BREAK = re.compile(r"^ {0,3}(?:```|~~~)|\n\n(?=\S)", re.MULTILINE)
PIECE = 12_000
_lexers: dict[str, Lexer] = {}


def _lexer(language: str) -> Lexer | None:
    if language in LANGUAGES and language not in _lexers:
        _lexers[language] = get_lexer_by_name(language, stripnl=False, ensurenl=False)
    return _lexers.get(language)


def lacks_lexers(markdown: str) -> bool:
    """Whether rendering it would first load a language, which takes long enough to be felt."""
    return bool(LANGUAGES.intersection(FENCE.findall(markdown)) - _lexers.keys())


def load_lexers(texts: Iterable[str]) -> None:
    """Loads the languages of these texts' code blocks. Blocks."""
    for markdown in texts:
        for language in FENCE.findall(markdown):
            _lexer(language)


@functools.lru_cache(32)  # a streamed reply is rendered again and again
def code_html(code: str, language: str = "") -> str:
    lexer = _lexer(language.lower()) if 0 < len(code) <= LONGEST_COLOURED else None
    if not lexer:
        return f"<pre>{html.escape(code)}</pre>"
    runs = itertools.groupby(lexer.get_tokens(code), lambda token: code_role(token[0]))
    spans = (f'<span class="{role}">{html.escape("".join(t for _, t in run))}</span>' for role, run in runs)
    return f"<pre>{''.join(spans)}</pre>"


def plain_html(text: str, tone: Tone = "text") -> str:
    return f'<p class="{tone}" style="white-space: pre-wrap; margin: 0">{html.escape(text)}</p>'


def _fence(_: object, tokens: Sequence[Token], at: int, *__: object) -> str:
    text, language = tokens[at].content.removesuffix("\n"), tokens[at].info.strip().partition(" ")[0]
    code = code_html(text, language or ("diff" if text.startswith("diff --git ") else ""))
    return f'<table class="code" width="100%" cellspacing="0"><tr><td class="code">{code}</td></tr></table>'


def _link(_: object, tokens: Sequence[Token], at: int, *__: object) -> str:
    address = str(tokens[at].attrs["href"])
    return f'<a href="{html.escape(address)}">' if address.lower().startswith(WEB) else "<a>"


def new_parser() -> MarkdownIt:
    parser = MarkdownIt("js-default", {"html": False})
    parser.add_render_rule("fence", _fence)
    parser.add_render_rule("code_block", _fence)
    parser.add_render_rule("link_open", _link)
    return parser


_parser = new_parser().disable("image")


def markdown_html(text: str) -> str:
    """Free of Qt and of the theme, so that a long text can be rendered on a thread."""
    return str(_parser.render(text)).rstrip()


def pieces(markdown: str, size: int = PIECE) -> Iterator[str]:
    """Cuts between paragraphs, so that only the part in sight, or the growing end, is rendered."""
    start, fenced = 0, False
    for found in BREAK.finditer(markdown) if len(markdown) > size else ():
        if found[0].strip():
            fenced = not fenced
        elif not fenced and found.start() - start >= size:
            yield markdown[start : found.start()]
            start = found.end()
    if markdown[start:].strip():
        yield markdown[start:]


def _sheet() -> str:
    theme, mono = colours(), QFontInfo(font("code")).family()  # the font that is really installed
    roles = ("muted", "keyword", "accent", "good", "warn", "bad")
    return f"""
        p, ul, ol {{ margin-top: 0; margin-bottom: {GAP}px; }}
        p, li {{ line-height: 120%; }}
        h1, h2, h3, h4, h5, h6 {{ font-weight: 600; margin-top: {2 * GAP}px; margin-bottom: {GAP}px; }}
        h1 {{ font-size: x-large; }} h2 {{ font-size: large; }} h3, h4, h5, h6 {{ font-size: medium; }}
        a[href] {{ color: {theme.accent}; text-decoration: none; }}
        hr {{ background-color: {theme.border}; }}
        blockquote {{ color: {theme.muted}; margin-left: {2 * GAP}px; }}
        code, pre {{ font-family: '{mono}'; font-size: {SIZES["code"][0]}px; }}
        code {{ background-color: {theme.chip}; }}
        pre {{ white-space: pre-wrap; margin: 0; }}
        table {{ border-collapse: collapse; margin-top: {GAP // 2}px; margin-bottom: {GAP}px; }}
        th, td {{ border: 1px solid {theme.border}; padding: 5px {GAP}px; }}
        th {{ text-align: left; font-weight: 600; background-color: {theme.hover}; }}
        td.code {{ border: none; background-color: {theme.hover}; padding: {GAP}px; }}
    """ + "".join(f".{role} {{ color: {getattr(theme, role)}; }}" for role in roles)


class MarkdownView(QTextBrowser):
    """Rendered Markdown. With `fit` it is as tall as its text, for use inside something that scrolls."""

    def __init__(self, text: str = "", *, fit: bool = False) -> None:
        super().__init__()
        self._html, self._fit, self._theme = "", fit, colours()
        self._heights: dict[int, int] = {}
        self.setOpenLinks(False)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.document().setDocumentMargin(0)
        self.document().setIndentWidth(20)
        self.anchorClicked.connect(_open)
        self.highlighted.connect(self._name_link)
        if fit:
            policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
            policy.setHeightForWidth(True)
            self.setSizePolicy(policy)
            self.setLineWrapMode(QTextBrowser.LineWrapMode.FixedPixelWidth)
            self._wrap_at(self.width())
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        if text:
            self.set_markdown(text)

    def set_markdown(self, text: str) -> None:
        self.set_rendered(markdown_html(text))

    def set_rendered(self, rendered: str) -> None:
        """Takes only what the functions above give."""
        self._html, self._theme = rendered, colours()
        self._heights.clear()
        self.document().setDefaultStyleSheet(_sheet())
        self.setHtml(rendered)
        self.updateGeometry()

    def mark(self, text: str) -> None:
        """Highlights where that text occurs."""
        marks: list[QTextEdit.ExtraSelection] = []
        found = self.document().find(text)
        while not found.isNull():
            marks.append(QTextEdit.ExtraSelection())
            marks[-1].cursor = found
            marks[-1].format.setBackground(colours().of("warn"))
            marks[-1].format.setForeground(colours().of("page"))
            found = self.document().find(text, found)
        self.setExtraSelections(marks)

    def loadResource(self, type: int, name: QUrl | str) -> Any:
        return b""  # given None, Qt would look for the file itself

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            self._wrap_at(width)
            self._heights[width] = math.ceil(self.document().size().height())
            if self.isVisible():
                self._wrap_at(self.width())
        return self._heights[width]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._wrap_at(self.width())
        super().resizeEvent(event)

    def sizeHint(self) -> QSize:
        return QSize(self.width(), self.heightForWidth(self.width())) if self._fit else super().sizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0) if self._fit else super().minimumSizeHint()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._heights.clear()
        elif event.type() == QEvent.Type.PaletteChange and self._theme is not colours():
            self.set_rendered(self._html)

    def _wrap_at(self, width: int) -> None:
        """A width given to the document itself would be undone by the view."""
        if self._fit and width != self.lineWrapColumnOrWidth():
            self.setLineWrapColumnOrWidth(width)

    def _name_link(self, address: QUrl) -> None:
        self.setToolTip(tip("" if address.isLocalFile() else address.toString()))


def passage(rendered: str) -> MarkdownView:
    """Part of something larger, so Tab passes it by."""
    view = MarkdownView(fit=True)
    view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    view.set_rendered(rendered)
    return view


def _open(address: QUrl) -> None:
    if address.toString().lower().startswith(WEB):
        QDesktopServices.openUrl(address)
