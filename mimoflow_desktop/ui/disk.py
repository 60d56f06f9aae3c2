"""Writing files, showing them in the system's programs, and the room they take."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLocale, QUrl
from PySide6.QtGui import QDesktopServices

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import write_atomically


def write_file(path: Path, content: bytes) -> None:
    try:
        write_atomically(path, content)
    except OSError as error:
        raise Refused(tr("{path} cannot be written: {cause}.", path=path, cause=error.strerror)) from None


def reveal(path: Path) -> bool:
    return QDesktopServices.openUrl(QUrl.fromLocalFile(path))


def size(count: int) -> str:
    return QLocale().formattedDataSize(count, 1, QLocale.DataSizeFormat.DataSizeSIFormat)


def bytes_by_part(top: Path) -> Counter[str]:
    """Keyed by what is directly in `top`, up to the first dot. Links are not followed."""
    sizes: Counter[str] = Counter()
    for parent, _, names in os.walk(top):
        inside = Path(parent).relative_to(top).parts
        for name in names:
            with suppress(OSError):
                sizes[(*inside, name)[0].partition(".")[0]] += Path(parent, name).lstat().st_size
    return sizes
