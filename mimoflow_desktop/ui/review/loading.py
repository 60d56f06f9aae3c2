"""Turns a worktree's changed files into the viewer's cards. `read` blocks."""

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.diff.cards import Card
from mimoflow_desktop.ui.diff.rows import FileText, file_text
from mimoflow_desktop.ui.review.words import size
from mimoflow_desktop.ui.words import joined
from mimoflow_desktop.worktrees.diff import FileChange, Side, file_diff, side_bytes, sizes
from mimoflow_desktop.worktrees.records import Worktree

LARGEST = 30_000_000  # bytes
PICTURE_SIDE = 1200
EXECUTABLE = "100755"


class Body(NamedTuple):
    text: FileText | None = None
    pictures: tuple[QImage, QImage] | None = None
    note: str = ""


def card_for(file: FileChange, viewed: bool) -> Card:
    old, new = file.old, file.new
    was, now = (bool(side and side.mode == EXECUTABLE) for side in (old, new))
    statuses = {"added": tr("New"), "deleted": tr("Deleted"), "renamed": tr("Renamed")}
    kinds = {"link": tr("Symbolic link"), "submodule": tr("Submodule")}
    mode = "" if was == now or not new else tr("Now executable") if now else tr("No longer executable")
    facts = joined(
        statuses.get(file.status, ""), kinds.get(file.kind, ""), mode, tr("Generated") * file.generated
    )
    title = f"{old.path} → {file.path}" if old and old.path != file.path else ""
    return Card(file.path, title, facts, file.added, file.removed, viewed or file.generated, viewed)


def version(file: FileChange) -> str:
    """A viewed mark holds for this."""
    return f"{file.new.mode} {file.new.blob}" if file.new else "deleted"


def read(worktree: Worktree, file: FileChange, ignore_whitespace: bool) -> Body:
    try:
        return _read(worktree, file, ignore_whitespace)
    except Refused as refused:
        return Body(note=str(refused))


def _read(worktree: Worktree, file: FileChange, ignore_whitespace: bool) -> Body:
    old, new = file.old, file.new
    if old and new and old.blob == new.blob:
        return Body(note=tr("Its content is the same."))
    counts = sizes(worktree, file)
    weight = " → ".join(map(size, counts))
    if max(counts) > LARGEST:
        return Body(note=joined(tr("Too large to show here. Open the folder to see it."), weight))
    if file.kind == "image":
        pictures = _picture(worktree, old), _picture(worktree, new)
        if sum(not picture.isNull() for picture in pictures) == len(counts):
            return Body(pictures=pictures)
    if file.kind in ("image", "binary"):
        return Body(note=joined(tr("Binary file"), weight))
    found = file_diff(worktree, file, ignore_whitespace)
    if not found.hunks:
        return Body(note=tr("Only whitespace changed.") if old and new else tr("An empty file."))
    return Body(file_text(file.path, found.old_lines, found.new_lines, found.hunks))


def _picture(worktree: Worktree, side: Side | None) -> QImage:
    content = side_bytes(worktree, side) if side else b""
    whole = picture = QImage.fromData(content)
    if max(whole.width(), whole.height()) > PICTURE_SIDE:
        fit, smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        picture = whole.scaled(PICTURE_SIDE, PICTURE_SIDE, fit, smooth)
    if not picture.isNull():
        picture.setText("size", joined(f"{whole.width()} × {whole.height()}", size(len(content))))
    return picture
