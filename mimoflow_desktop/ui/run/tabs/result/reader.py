"""Shows a long text or a file in a dialog. The system gets only a document in which nothing could run."""

import asyncio
import functools
from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import clip, one_line
from mimoflow_desktop.runtime.results import PASSIVE_ENDINGS, file_preview, is_passive
from mimoflow_desktop.ui.app_context import AppContext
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


async def show_file(app: AppContext, window: QWidget, title: str, path: Path) -> None:
    text = await file_preview(path, MOST_READ)
    body: QWidget
    if path.suffix.lower() == ".md":
        body = feed = Feed[Part](title, lambda part: part(), MARGIN, WIDEST)
        feed.show_items(list(prose(text)))
    else:
        body = text_box(title, text)
    folder = button(tr("Open its folder"), lambda: reveal(path.parent))
    await show_body(window, title, text, body, *open_button(app, path), folder)


def open_button(app: AppContext, path: Path | None) -> list[QWidget]:
    """The button that opens a document in the system's own program, or none for any other file."""
    if not path or path.suffix.lower() not in PASSIVE_ENDINGS:
        return []
    return [button(tr("Open {name}", name=one_line(path.name, 32)), lambda: app.start(_open(path)))]


async def _open(path: Path) -> None:
    if not await asyncio.to_thread(is_passive, path):
        text = tr("{path} was not opened: it is missing or damaged, or it holds something that could run.")
        raise Refused(text.format(path=path))
    if not reveal(path):
        raise Refused(tr("No program on this computer opens {path}.", path=path))


async def show_body(window: QWidget, title: str, text: str, body: QWidget, *buttons: QWidget) -> None:
    body.setMinimumSize(window.size() * 0.6)
    copy = button(tr("Copy"), lambda: QApplication.clipboard().setText(text))
    await present(window, title, Label(title, "heading"), body, beside_close=[copy, *buttons])
