"""Shows a long text or a file in a dialog: the system might run a file that it was asked to open."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import clip
from mimoflow_desktop.runtime.results import file_preview
from mimoflow_desktop.ui.disk import reveal
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import Label, button, text_box
from mimoflow_desktop.ui.widgets.dialogs import present
from mimoflow_desktop.ui.widgets.feed import Feed
from mimoflow_desktop.ui.widgets.markdown import MarkdownView, pieces

Part = Callable[[], QWidget]  # made only once it is in sight
WIDEST, MOST_READ = 960, 300_000


def prose(markdown: str) -> Iterator[Part]:
    return (functools.partial(MarkdownView, clip(piece, MOST_READ), fit=True) for piece in pieces(markdown))


async def show_text(window: QWidget, title: str, text: str) -> None:
    await show_body(window, title, text, text_box(title, clip(text, MOST_READ)))


async def show_file(window: QWidget, title: str, path: Path) -> None:
    text = await file_preview(path, MOST_READ)
    body: QWidget
    if path.suffix.lower() == ".md":
        body = feed = Feed[Part](title, lambda part: part(), MARGIN, WIDEST)
        feed.show_items(list(prose(text)))
    else:
        body = text_box(title, text)
    folder = button(tr("Open its folder"), lambda: reveal(path.parent))
    await show_body(window, title, text, body, folder)


async def show_body(window: QWidget, title: str, text: str, body: QWidget, *buttons: QWidget) -> None:
    body.setMinimumSize(window.size() * 0.6)
    copy = button(tr("Copy"), lambda: QApplication.clipboard().setText(text))
    await present(window, title, Label(title, "heading"), body, beside_close=[copy, *buttons])
