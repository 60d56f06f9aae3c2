# The PyInstaller recipe for every system. `build.py` runs it.

import re
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata
from PySide6.QtGui import QImage

sys.path.append(SPECPATH)
import notices

from mimoflow_desktop.core.bundle import CHILD_PROGRAM
from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.system import ripgrep

# These import their own modules by name.
WHOLE = (
    "mimoflow_desktop", "acp", "aiohttp", "anyio", "chardet", "dateparser", "dateutil", "ddgs", "filelock",
    "git", "huggingface_hub", "lazy_importer", "rich",
)
WITH_DATA = (
    "mimoflow_desktop", "chardet", "pptx", "trafilatura",
    "tree_sitter_bash", "tree_sitter_javascript", "tree_sitter_typescript",
)
# Python's and llama.cpp's. Qt gets the user's own, which match their graphics drivers and fonts.
LINUX_LIBRARIES = ("ssl", "crypto", "sqlite3", "ffi", "bz2", "lzma", "uuid", "expat", "mpdec", "gomp")
UNUSED_QT = re.compile(r"Qt6?(Quick|Qml|Pdf|EglFS)|virtualkeyboard|qpdf|egl(fs|device)|qvnc|qlinuxfb", re.I)

found = Analysis(
    ["app.py", "child.py"],
    binaries=[(ripgrep(), "."), *collect_dynamic_libs("wasmtime", search_patterns=["*.so", "*.dylib", "*.dll"])],
    datas=[
        *(file for package in WITH_DATA for file in collect_data_files(package)),
        # Alembic reads migrations as source.
        *collect_data_files("mimoflow_desktop", include_py_files=True, includes=["store/migrations/**/*.py"]),
        *copy_metadata("mimoflow-desktop", recursive=True),
        *copy_metadata("wasmtime"),
    ],
    hiddenimports=["_quickjs", *(module for package in WHOLE for module in collect_submodules(package))],
    excludes=["playwright", "readline", "curses", "tkinter", "setuptools"],
    noarchive=True,  # so that the two programs share one copy of the modules
)
# The manual is among the package's data, but only if that was installed from a wheel.
assert any(Path(entry[0]) == Path("mimoflow_desktop/docs/README.md") for entry in found.datas)
found.binaries = [entry for entry in found.binaries if not UNUSED_QT.search(entry[0])]
found.datas = [entry for entry in found.datas if not UNUSED_QT.search(entry[0])]
if sys.platform == "linux":
    found.exclude_system_libraries([f"lib{name}.so*" for name in LINUX_LIBRARIES])
found.datas += [(name, str(file), "DATA") for name, file in notices.gather(found.binaries, Path(workpath))]

icon = str(Path(workpath, "icon.icns" if sys.platform == "darwin" else "icon.ico"))
assert QImage(resource("icons", "mimoflow.svg")).save(icon)


def program(name, scripts, **options):
    utf8 = [("X utf8", None, "OPTION")]
    return EXE(PYZ(found.pure), scripts, utf8, name=name, icon=icon, exclude_binaries=True, upx=False, **options)


folder = COLLECT(
    # Without PyInstaller's start-up hooks, one of which loads Qt.
    program(CHILD_PROGRAM, [script for script in found.scripts if script[0] == "child"]),
    # On Windows, git and the like inherit the hidden console, instead of each flashing one of its own.
    program("mimoflow", [script for script in found.scripts if script[0] != "child"], hide_console="hide-early"),
    found.binaries,
    found.datas,
    name="mimoflow",
    upx=False,
)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="MiMoFlow.app",
        icon=icon,
        bundle_identifier="mimoflow-desktop",
        version=version("mimoflow-desktop"),
        info_plist={"CFBundleExecutable": "mimoflow", "LSBackgroundOnly": False},
    )
