"""The project declares what it imports."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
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
