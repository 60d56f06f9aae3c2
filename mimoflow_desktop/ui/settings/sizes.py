"""How much room files take."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLocale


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
