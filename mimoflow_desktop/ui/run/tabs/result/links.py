"""Makes links of the web addresses, numbered citations and file paths in a report."""

import html
import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

ADDRESS = r"https?://(?:(?!&quot;|&[lg]t;)(?:[^\s<>()\]，。；、）]|\([^\s<>()]{0,200}\)))+(?<![.,;:!?'*])"
SOURCE = re.compile(rf"^[-* ]*(?:\\?\[(\d+)\\?\]|(\d+)\.) [^\n]{{0,500}}?({ADDRESS})", re.MULTILINE)
LINKABLE = re.compile(
    r"<a href.*?</a>|<pre>.*?</pre>|<[^>]*>"  # markup, and what it has dealt with: left alone
    rf"|(?P<address>{ADDRESS})|\[(?P<citation>\d+)\]"
    r"|(?<![\w./\\-])(?P<path>[\w.-][\w./-]{0,250}\.\w{1,8})(?::\d+)?",
    re.DOTALL,
)


class Linker:
    """Adds links to one report. A path is a link only if it is a file inside the run's folder."""

    def __init__(self, markdown: str, folder: Path) -> None:
        self.folder = folder
        found = SOURCE.findall(markdown)
        # A numbered list may be anything, so `[1]` outranks `1.`, and the last list the earlier ones.
        self._sources = {listed: url for _, listed, url in found} | {cited: url for cited, _, url in found}

    def linked(self, rendered: str) -> str:
        """Takes and gives HTML whose text is escaped."""
        return LINKABLE.sub(self._link, rendered)

    def _link(self, found: re.Match[str]) -> str:
        target = found["address"]
        if found["citation"]:
            target = html.escape(self._sources.get(found["citation"], ""))
        elif found["path"] and self._is_file(found["path"]):
            target = f"file:{quote(found['path'])}"
        return f'<a href="{target}">{found[0]}</a>' if target else found[0]

    def _is_file(self, name: str) -> bool:
        with suppress(OSError):
            path = self.folder / name
            return path.is_file() and Path(os.path.realpath(path)).is_relative_to(self.folder.resolve())
        return False
