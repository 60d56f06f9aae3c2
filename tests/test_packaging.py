"""The project declares what it imports, and ships its manual."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parents[1]
ENVIRONMENT = dict(os.environ)  # with the real home folder, where uv has its settings and cache
WINDOWS_ONLY = {name: ["pywin32"] for name in ("pywintypes", "win32api", "win32con", "win32job")}


def normal(name):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", name)[0]).lower()


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [each for extra in project["optional-dependencies"].values() for each in extra]
    declared = set(map(normal, project["dependencies"] + extras))
    imported = set()
    for path in (ROOT / "mimoflow_desktop").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    packages = {name.partition(".")[0] for name in imported} - {"mimoflow_desktop", *sys.stdlib_module_names}
    sources = packages_distributions() | WINDOWS_ONLY
    assert {name for name in packages if not declared & set(map(normal, sources.get(name, [])))} == set()


@pytest.mark.skipif(not shutil.which("uv"), reason="It builds with uv")
def test_the_wheel_holds_the_whole_manual_where_the_app_looks_for_it(tmp_path):
    """The installers take it from there, with the package's other data."""

    def files(folder):
        return {file.relative_to(folder) for file in folder.rglob("*") if file.is_file()}

    subprocess.run(["uv", "build", "-q", "--wheel", "-o", tmp_path, ROOT], check=True, env=ENVIRONMENT)
    with ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    ask = "from mimoflow_desktop.core.paths import manual_folder; print(manual_folder())"
    found = Path(subprocess.check_output([sys.executable, "-c", ask], cwd=tmp_path, text=True).strip())
    assert found.is_relative_to(tmp_path.resolve()) and files(found) == files(ROOT / "docs")
