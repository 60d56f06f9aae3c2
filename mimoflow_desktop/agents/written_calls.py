"""Recognises a tool call that a model wrote as text, as happens when its server has no parser for it."""

import re
from collections.abc import Sequence

from mimoflow_desktop.core.conversation import ToolSpec

# How a call opens in the chat templates of Qwen, GLM, MiniMax, DeepSeek, Kimi, Mistral, Llama and gpt-oss.
_OPENING = (
    r"<(\w+:)?tool_call>|<function[=_]|<invoke name=|<[|｜](tool[_▁]call|DSML|python_tag)"
    r"|\[TOOL_CALLS\]|to=functions\."
)
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.S)


def is_written_call(text: str, tools: Sequence[ToolSpec]) -> bool:
    """Whether `text` tries to call one of `tools`. Markup that is quoted as code does not count."""
    if not tools or not ('"name"' in text or re.search(_OPENING, text)):  # most replies have neither
        return False
    name = "|".join(re.escape(tool.name) for tool in tools)
    bare_json = rf'\s*(```\w*\s*)?\{{\s*"name":\s*"({name})",\s*"(arguments|parameters)":'
    # The name follows the opening at once, or a little later as the value of `name`.
    marked = rf'({_OPENING})([^ ]{{0,120}}?|.{{0,80}}?name"?[=:] ?")\b({name})\b'
    return bool(re.match(bare_json, text) or re.search(marked, _CODE.sub("", text), re.S))
