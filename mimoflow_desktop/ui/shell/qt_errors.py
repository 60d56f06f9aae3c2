"""Says why Qt cannot start. It imports no Qt."""

import ctypes
import os
import sys

# What Qt's wheels need from a Linux system, and the Debian package that holds each.
LIBRARIES = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libX11.so.6": "libx11-6",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb.so.1": "libxcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}
HEADLESS = "`mimoflow run` and the other commands work without a window."


def why_qt_failed(complaint: str) -> str:
    cause = complaint.strip()
    if sys.platform == "linux":
        display = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY")
        missing = {name: package for name, package in LIBRARIES.items() if not _loads(name)}
        if missing:
            cause = (
                f"This system lacks {', '.join(missing)}. On Debian or Ubuntu:\n"
                f"    sudo apt install {' '.join(dict.fromkeys(missing.values()))}"
            )
        elif not display:
            cause = "There is no display: neither DISPLAY nor WAYLAND_DISPLAY is set."
        elif "could not connect to display" in complaint:
            cause = f"The display {display} does not answer."
    return f"MiMoFlow cannot open its window. {cause}\n{HEADLESS}"


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
