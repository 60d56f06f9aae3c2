"""The `[tools]` section."""

from typing import Literal

from msgspec import Struct

from mimoflow_desktop.core.language import tr


class McpServer(Struct, frozen=True):
    """An entry of `.mcp.json`. Other programs share that file, so unknown fields are let be."""

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}
    type: str = ""  # only "sse" changes anything: `command` or `url` tells the rest
    disabled: bool = False

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.url):
            raise ValueError(tr("An MCP server needs either `command` or `url`"))


class ToolSettings(Struct, frozen=True, forbid_unknown_fields=True):
    writable: list[str] = []  # more folders that commands may write to
    search: Literal["ddgs", "tavily", "brave", "bocha", "searxng"] = "ddgs"
    searxng_url: str = ""
    mcp: dict[str, McpServer] = {}

    def __post_init__(self) -> None:
        if self.search == "searxng" and not self.searxng_url.startswith(("http://", "https://")):
            raise ValueError(tr('With search = "searxng", `searxng_url` must be its http(s) address'))
        for folder in self.writable:
            if not folder.startswith(("/", "~")) and folder[1:2] != ":":
                raise ValueError(tr("`writable` takes absolute paths, not {folder!r}", folder=folder))
