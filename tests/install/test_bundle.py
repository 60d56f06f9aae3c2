import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import PySide6
import pytest

from mimoflow_desktop.core import bundle
from mimoflow_desktop.ui.shell.qt_errors import LIBRARIES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It is about Linux's libraries")
# The C and C++ runtimes, and what apt itself needs.
EVERYWHERE = re.compile(r"ld-linux|lib(c|m|dl|pthread|gcc_s|stdc\+\+|z|zstd)\.")


def test_only_the_bundles_own_paths_are_withheld(monkeypatch):
    monkeypatch.setattr(bundle, "FOLDER", "/my apps/_internal")
    given = {
        "LD_LIBRARY_PATH": "/my apps/_internal:/my apps/_internal2",
        "LD_LIBRARY_PATH_ORIG": "/my apps/_internal2",
        "QT_PLUGIN_PATH": "/my apps/_internal/PySide6/Qt/plugins",
        "PATH": "/bin::/usr/bin",
        "_PYI_ARCHIVE_FILE": "/my apps/mimoflow",
    }
    monkeypatch.setattr(os, "environ", given)
    bundle.keep_libraries_private()
    assert given == {"LD_LIBRARY_PATH": "/my apps/_internal2", "PATH": "/bin::/usr/bin"}


@pytest.mark.skipif(not shutil.which("objdump"), reason="It needs binutils")
def test_every_library_that_qt_takes_from_the_system_can_be_named():
    qt = Path(PySide6.__file__).with_name("Qt")
    parts = [qt / "plugins/platforms/libqxcb.so"]
    parts += [qt / f"lib/libQt6{name}.so.6" for name in ("XcbQpa", "Core", "DBus", "Gui", "Svg", "Widgets")]
    needed = set(re.findall(r"NEEDED +(\S+)", subprocess.check_output(["objdump", "-p", *parts], text=True)))
    outside = {name for name in needed if not (EVERYWHERE.match(name) or (qt / "lib" / name).exists())}
    assert outside == set(LIBRARIES)
