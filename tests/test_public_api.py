"""What the import contracts cannot see: names taken from public modules, and attributes of the service."""

import ast
import importlib
from pathlib import Path

import mimoflow_desktop

TOP = Path(mimoflow_desktop.__file__).parent


def test_front_ends_use_only_exported_names_and_never_the_store():
    private = []
    for file in (file for part in ("ui", "cli", "serve") for file in (TOP / part).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("mimoflow_desktop.runtime"):
                public = [*importlib.import_module(node.module).__all__, "authoring", "setup"]
                private += [(file.name, each.name) for each in node.names if each.name not in public]
            elif isinstance(node, ast.Attribute) and node.attr in ("resources", "store"):
                private.append((file.name, node.attr))
    assert not private
