"""Makes a Python that has the user's checkout installed as editable import a worktree's code instead.

A command in a worktree has this file on PYTHONPATH where no mount can do the same. It runs in the user's
own interpreters, so it uses only what Python 3.6 has.
"""

# ruff: noqa: PTH110, PTH118, PTH120  (importing pathlib would slow every start)

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location

CHECKOUT = os.path.join(os.environ.get("MIMOFLOW_CHECKOUT", ""), "")
WORKTREE = os.path.join(os.environ.get("MIMOFLOW_WORKTREE", ""), "")


def relocated(path):
    """The worktree's counterpart of a path in the checkout. Any other path stays as it is."""
    real = os.path.join(os.path.realpath(path), "")
    compared = os.path.normcase(real)
    if compared.startswith(os.path.normcase(WORKTREE)) or not compared.startswith(os.path.normcase(CHECKOUT)):
        return path
    return os.path.normpath(WORKTREE + real[len(CHECKOUT) :])


class WorktreeFinder:
    """Corrects the finders that editable installs add, which do not go by `sys.path`."""

    def __init__(self, finders):
        self._finders = [finder for finder in finders if hasattr(finder, "find_spec")]

    def find_spec(self, name, path=None, target=None):
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in self._finders)), None)
        if not spec or not spec.has_location or relocated(spec.origin) == spec.origin:
            return spec
        if not os.path.exists(relocated(spec.origin)):
            raise ModuleNotFoundError(f"No module named {name!r} in this worktree", name=name)
        return spec_from_file_location(name, relocated(spec.origin))


def run_the_hidden_one():
    """An installation may have a `sitecustomize` of its own, as Homebrew's has."""
    others = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


run_the_hidden_one()
if CHECKOUT and WORKTREE:
    sys.path[:] = map(relocated, sys.path)
    sys.meta_path.insert(0, WorktreeFinder(sys.meta_path))
