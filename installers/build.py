"""Freezes the installed app, and packs it for this system into `dist/`. See docs/reference/install.md."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.ui.shell.qt_errors import LIBRARIES

HERE = Path(__file__).resolve().parent
DIST = HERE.parent / "dist"
VERSION = version("mimoflow-desktop")
NAME = f"mimoflow-desktop-{VERSION}-{platform.machine().lower()}"


def run(*command: object, cwd: Path | None = None) -> None:
    subprocess.run([str(word) for word in command], cwd=cwd, check=True)


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def linux(work: Path) -> None:
    frozen, root = work / "mimoflow", work / "deb"
    entry, icon = HERE / "linux/mimoflow.desktop", resource("icons", "mimoflow.svg")
    for file in (entry, icon, HERE.parent / "LICENSE"):
        shutil.copy(file, frozen)
    archive = DIST / f"{NAME}-linux.tar.gz"
    run("tar", "--owner=0", "--group=0", "-czf", archive, "-C", work, frozen.name)

    kilobytes = subprocess.check_output(["du", "-sk", frozen], text=True).split()[0]
    copy(entry, root / "usr/share/applications/mimoflow.desktop")
    copy(icon, root / "usr/share/icons/hicolor/scalable/apps/mimoflow.svg")
    copy(HERE.parent / "LICENSE", root / "usr/share/doc/mimoflow-desktop/copyright")
    for folder in ("DEBIAN", "opt", "usr/bin"):
        (root / folder).mkdir()
    frozen.rename(root / "opt/mimoflow")
    (root / "usr/bin/mimoflow").symlink_to("/opt/mimoflow/mimoflow")
    control = (
        (HERE / "linux/control")
        .read_text()
        .format(
            version=VERSION,
            architecture=subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip(),
            kilobytes=kilobytes,
            glibc=platform.libc_ver()[1],
            qt=", ".join(dict.fromkeys(LIBRARIES.values())),
        )
    )
    (root / "DEBIAN/control").write_text(control)
    run("dpkg-deb", "--root-owner-group", "-Zzstd", "-z10", "--build", root, DIST / f"{NAME}.deb")


def macos(work: Path) -> None:
    (disk := work / "disk").mkdir()
    (work / "MiMoFlow.app").rename(disk / "MiMoFlow.app")
    (disk / "Applications").symlink_to("/Applications")
    run(
        "hdiutil",
        "create",
        "-volname",
        "MiMoFlow",
        "-srcfolder",
        disk,
        "-ov",
        "-format",
        "ULMO",
        DIST / f"{NAME}.dmg",
    )


def windows(work: Path) -> None:
    defined = f"/DVersion={VERSION}", f"/DFrozen={work / 'mimoflow'}"
    run("iscc", *defined, f"/O{DIST}", f"/F{NAME}-setup", HERE / "windows/mimoflow.iss")


def main() -> None:
    os.umask(0o022)  # every user of the target system must be able to read it
    DIST.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        # Not from the checkout's root, where Python would find the source instead of the installed app.
        run(sys.executable, "-m", "PyInstaller", "--distpath", work, HERE / "mimoflow.spec", cwd=Path(work))
        {"linux": linux, "darwin": macos, "win32": windows}[sys.platform](Path(work))


if __name__ == "__main__":
    main()
