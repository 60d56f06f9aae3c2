"""Turns a worktree's changed files into the viewer's cards. `read` blocks."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime.review import ChangedFile, FileSide, Lines, WorktreeReader
from mimoflow_desktop.ui.diff.cards import FileCard
from mimoflow_desktop.ui.diff.pairing import file_text, opening
from mimoflow_desktop.ui.diff.rows import FileText
from mimoflow_desktop.ui.disk import size
from mimoflow_desktop.ui.formatting import joined

LARGEST = 30_000_000  # bytes
LONG = 10_000  # changed lines, which git takes a noticeable time to compare
PICTURE_SIDE = 1200
EXECUTABLE = "100755"
Early = Callable[[FileText], object]


class CardContent(NamedTuple):
    text: FileText | None = None
    pictures: tuple[QImage, QImage] | None = None
    note: str = ""


def card_for(file: ChangedFile, viewed: bool) -> FileCard:
    old, new = file.old, file.new
    facts = [
        {"added": tr("New"), "deleted": tr("Deleted"), "renamed": tr("Renamed")}.get(file.status, ""),
        {"link": tr("Symbolic link"), "submodule": tr("Submodule")}.get(file.kind, ""),
    ]
    if new and _executable(new) != _executable(old):
        facts.append(tr("Now executable") if _executable(new) else tr("No longer executable"))
    if file.generated:
        facts.append(tr("Generated"))
    title = f"{old.path} → {file.path}" if old and old.path != file.path else ""
    return FileCard(
        file.path, title, joined(*facts), file.added, file.removed, viewed or file.generated, viewed
    )


def version(file: ChangedFile) -> str:
    """Names a file's new content. A viewed mark holds for as long as this stays the same."""
    return f"{file.new.mode} {file.new.blob}" if file.new else "deleted"


def read(reader: WorktreeReader, file: ChangedFile, ignore_whitespace: bool, early: Early) -> CardContent:
    """What a file's card shows. `early` is given the opening of a long change, to show meanwhile."""
    try:
        return _read(reader, file, ignore_whitespace, early)
    except Refused as refused:
        return CardContent(note=str(refused))


def _read(reader: WorktreeReader, file: ChangedFile, ignore_whitespace: bool, early: Early) -> CardContent:
    old, new = file.old, file.new
    if old and new and old.blob == new.blob:
        return CardContent(note=tr("Its content is the same."))
    counts = reader.sizes(file)
    weight = " → ".join(map(size, counts))
    if max(counts) > LARGEST:
        return CardContent(note=joined(tr("Too large to show here. Open the folder to see it."), weight))
    if file.kind == "image":
        pictures = _picture(reader, old), _picture(reader, new)
        if sum(not picture.isNull() for picture in pictures) == len(counts):
            return CardContent(pictures=pictures)
    if file.kind in ("image", "binary"):
        return CardContent(note=joined(tr("Binary file"), weight))

    def open_early(old_lines: Lines, new_lines: Lines) -> None:
        long = file.added + file.removed >= LONG and not ignore_whitespace
        if long and (text := opening(file.path, old_lines, new_lines)):
            early(text)

    found = reader.diff(file, ignore_whitespace, open_early)
    if not found.hunks:
        return CardContent(note=tr("Only whitespace changed.") if old and new else tr("An empty file."))
    return CardContent(file_text(file.path, found.old_lines, found.new_lines, found.hunks))


def _executable(side: FileSide | None) -> bool:
    return bool(side and side.mode == EXECUTABLE)


def _picture(reader: WorktreeReader, side: FileSide | None) -> QImage:
    content = reader.content(side) if side else b""
    whole = picture = QImage.fromData(content)
    if max(whole.width(), whole.height()) > PICTURE_SIDE:
        fit, smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        picture = whole.scaled(PICTURE_SIDE, PICTURE_SIDE, fit, smooth)
    if not picture.isNull():
        picture.setText("size", joined(f"{whole.width()} × {whole.height()}", size(len(content))))
    return picture
