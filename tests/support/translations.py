"""Brings the Chinese catalogue up to date with the code, compiles it, and lists what is left to translate.

uv run python tests/support/translations.py
"""

import ast
import json
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import mimoflow_desktop
from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.runtime.primitives.table import VOCABULARY as NAMES
from mimoflow_desktop.script.source import load_script
from mimoflow_desktop.ui.language import BUILT_INS, CODE, VOCABULARY, reworded

QT_LACKS = [("QFileDialog", "&Look in:"), ("QFileDialog", "Files of &type:")]  # in its own Chinese
SOURCE, COMPILED = resource("translations", "zh_CN.ts"), resource("translations", "zh_CN.qm")


def window_texts(code, file):
    """What the code gives to `tr`. Anything but a call on one literal is refused: it cannot be collected."""
    nodes = list(ast.walk(ast.parse(code)))
    calls = {node.func: node for node in nodes if isinstance(node, ast.Call)}
    for node in nodes:
        if isinstance(node, ast.Name) and node.id == "tr":
            match calls.get(node):
                case ast.Call(args=[ast.Constant(str(text))]):
                    yield text
                case _:
                    raise ValueError(f"{file}:{node.lineno}: tr() takes one literal string.")


def wanted():
    """Every (context, English) that the window looks up."""
    found = set(QT_LACKS)
    for path in Path(mimoflow_desktop.__file__).parent.rglob("*.py"):
        found |= {(CODE, text) for text in window_texts(path.read_text("utf-8"), path)}
    for path in resource("workflows").glob("*.js"):
        meta = load_script(path, Limits()).meta
        reworded(meta, lambda text: found.add((BUILT_INS, text)))
        found.update((CODE, text) for text in (meta.title, *meta.run_titles))
    for primitive in NAMES.values():
        found |= {(VOCABULARY, each.help) for each in (primitive, *primitive.options)}
    return found


def catalogue():
    """The Chinese for each (context, English), or "" where it is not marked as finished."""
    return {
        (context.findtext("name"), message.findtext("source")): (
            "" if message.find("translation").get("type") else message.findtext("translation")
        )
        for context in ElementTree.parse(SOURCE).iter("context")
        for message in context.iter("message")
    }


def qt_tool(name, *arguments):
    subprocess.run(
        [Path(sysconfig.get_path("scripts"), f"pyside6-{name}"), "-silent", *arguments], check=True
    )


def update():
    """lupdate reads neither `meta` nor the context of a plain function, so it is given a list."""
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "texts.js")
        lines = (f"qsTranslate({json.dumps(context)}, {json.dumps(text)});" for context, text in wanted())
        listing.write_text("\n".join(lines))
        qt_tool("lupdate", "-locations", "none", "-no-obsolete", "-sort-messages", listing, "-ts", SOURCE)
    qt_tool("lrelease", "-nounfinished", SOURCE, "-qm", COMPILED)


if __name__ == "__main__":
    update()
    left = [english for (_, english), chinese in catalogue().items() if not chinese]
    if left:
        sys.exit("\n".join([f"Translate these in {SOURCE}, then run this again:", *left]))
