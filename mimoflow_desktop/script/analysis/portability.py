"""What a script uses that Claude Code or MiMo Code lacks, if it is saved in that tool's folder.

Each tool is described by what it has, so whatever is added to our vocabulary counts as ours alone.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.script.analysis.mistakes import Mistake
from mimoflow_desktop.script.analysis.usage import NameUsage
from mimoflow_desktop.script.reading.syntax import field, text


class OtherTool(NamedTuple):
    name: str
    folder: str  # a pattern for the end of its workflows folder
    names: set[str]  # of our vocabulary
    options: set[str]  # of `agent()` and `workflow()`
    withheld: str  # a pattern for the uses of the clock and of chance that it refuses


NAMES = {"agent", "parallel", "pipeline", "workflow", "phase", "log", "args", "meta"}
OPTIONS = {"label", "phase", "schema", "model", "isolation", "agentType"}
TOOLS = (
    OtherTool(
        "Claude Code",
        r"\.claude/workflows",
        NAMES | {"budget"},
        OPTIONS | {"effort", "stallMs"},
        r"Date\.now|Math\.random|new Date\(\)",
    ),
    OtherTool(
        "MiMo Code",
        r"(\.mimocode|\.config/mimocode)/workflows",
        NAMES | {"readFile", "writeFile", "glob", "exists"},
        OPTIONS | {"tools", "timeoutMs", "retry", "workspace", "maxConcurrentAgents"},
        r"Date\.\w+|new Date|set(Timeout|Interval)",
    ),
)


def portability_notes(usage: NameUsage, path: str) -> Iterator[Mistake]:
    """One note for each thing, where it is first used."""
    folder = Path(path).parent.as_posix()
    for tool in TOOLS:
        if re.search(f"(^|/){tool.folder}$", folder, re.IGNORECASE):
            last_first = sorted(_lacking(usage, tool), key=lambda use: -use[1].start_byte)
            for name, node in dict(last_first).items():
                message = tr("“{name}” works here, but not in {tool}, whose folder this script is in.")
                yield Mistake(node, message.format(tool=tool.name, name=name), severity="note")


def _lacking(usage: NameUsage, tool: OtherTool) -> Iterator[tuple[str, Node]]:
    for name, signature in usage.vocabulary.items():
        if name not in tool.names:
            if name in usage.uses and not usage.declared[name] and name not in usage.tested:
                yield name, usage.uses[name][0]
            continue
        ours = {each for option in signature.options for each in (option.name, *option.spellings)}
        for call in usage.calls(name):
            for option, entry in usage.options(signature, call).items():
                if option in ours - tool.options:
                    yield option, field(entry, "key")
    for name in {"Date", "Math", "setTimeout", "setInterval"} - usage.declared.keys() - usage.tested:
        for node in usage.uses.get(name, ()):
            if found := re.match(tool.withheld, text(node.parent or node)):
                yield found[0], node
