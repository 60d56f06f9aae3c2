"""Rules such as `edit` or `bash:pytest *`, and the requests they grant. Nothing here does I/O."""

import glob
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import get_args

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.questions import PermissionKind, PermissionRequest

KINDS: tuple[PermissionKind, ...] = get_args(PermissionKind)
ALL = tuple(kind for kind in KINDS if kind != "external")
SEARCH = "search "  # starts the subject of a web search
ADDRESS = re.compile(r"(?:([a-z*]+)://)?([^/]*)(.*)", re.S)
BLANK = " \t\r\n"  # to a shell, any other space is part of a word
ESCAPED = re.compile(r"\[([*?[])\]")
SPELLINGS = {
    **dict.fromkeys(("write", "patch", "multiedit", "applypatch", "notebookedit"), "edit"),
    **dict.fromkeys(("shell", "sh", "terminal"), "bash"),
    **dict.fromkeys(("webfetch", "websearch", "codesearch", "network"), "web"),
    "externaldirectory": "external",
}


class Rules:
    def __init__(self, texts: Iterable[str]) -> None:
        self._whole: set[PermissionKind] = set()
        self._patterns: dict[PermissionKind, set[str]] = {kind: set() for kind in KINDS}
        for text in texts:
            self.add(text)

    def add(self, text: str) -> None:
        kinds, pattern = _parse(text)
        if pattern:
            self._patterns[kinds[0]] |= {pattern, _expanded(kinds[0], pattern)}  # a command keeps its `~`
        else:
            self._whole.update(kinds)

    def allows(self, request: PermissionRequest) -> bool:
        return request.kind in self._whole or _grant(self._patterns[request.kind], request)

    def covers(self, rule: str) -> bool:
        """Whether these rules grant at least what `rule` does. In doubt, they do not."""
        kinds, pattern = _parse(rule)
        if self._whole.issuperset(kinds):
            return True
        if not pattern:
            return False
        kind, ours = kinds[0], self._patterns[kinds[0]]
        pattern = _expanded(kind, pattern)
        wildcards = set(ESCAPED.sub("", pattern)) & set("*?[")
        if pattern in ours or "[" in wildcards:
            return pattern in ours
        if wildcards:  # only a star of ours can stand for a wildcard of theirs
            ours = {own for own in ours if "?" not in own and "[" not in own}
        return all(_grant(ours, request) for request in _requests_like(kind, pattern))


def rules_for(request: PermissionRequest) -> list[str]:
    """The narrowest sensible rules that grant the request."""
    subject = request.subject
    if not subject.strip(BLANK):
        return [request.kind]
    if _is_command(request):
        patterns = [glob_escape(part.strip(BLANK)) for part in _parts(subject) or [subject]]
        if not _grant(set(patterns), request):
            patterns = [glob_escape(subject.strip(BLANK))]
    elif site := _site(request):
        patterns = [f"{site[1]}://{glob_escape(site[2])}/*"]
    elif request.kind == "web" and subject.startswith(SEARCH):
        patterns = [f"{SEARCH}*"]
    else:
        patterns = [re.sub(r"^[\s~]|\s\Z", r"[\g<0>]", glob_escape(subject))]
    return [f"{request.kind}:{pattern}" for pattern in dict.fromkeys(patterns)]


def declared_rules(permission: str, patterns: Sequence[str]) -> list[str]:
    """One entry of `meta.permissions` as rules; none for what needs no approval."""
    name = re.sub(r"[-_ ]", "", permission.lower())
    kind = SPELLINGS.get(name, name)
    patterns = [pattern.strip() for pattern in patterns if pattern.strip()]
    everything = not patterns or any(not pattern.strip("*") for pattern in patterns)
    if mcp := re.fullmatch(r"mcp__(.+?)(?:__(.+))?", permission):
        return [f"mcp:{mcp[1]}/{mcp[2] or '*'}"]
    if kind == "all":
        return ["all"]
    if kind not in KINDS:
        return []
    if name == "externaldirectory" and everything:  # any path, which is less than leaving the sandbox
        return ["external:/*"]
    if name == "websearch" and not everything:
        return [f"web:{SEARCH}{pattern}" for pattern in patterns]
    return [kind] if everything else [f"{kind}:{pattern}" for pattern in patterns]


def glob_escape(text: str) -> str:
    return glob.escape(f"x{text}")[1:]  # with a letter in front, no part passes for a Windows drive


def _parse(text: str) -> tuple[tuple[PermissionKind, ...], str]:
    name, colon, pattern = (part.strip(BLANK) for part in text.partition(":"))
    name = name.strip().lower()
    if name == "all" and not colon:
        return ALL, ""
    if name not in KINDS:
        advice = tr(
            "{rule} is not a rule. Write `all`, one of {kinds}, "
            "or one of those with a pattern, as in 'bash:pytest *'."
        )
        raise Refused(advice.format(rule=repr(text), kinds=", ".join(KINDS)))
    if colon and not pattern:
        raise Refused(tr("The rule {rule} has no pattern after its colon.", rule=repr(text)))
    return (name,), pattern


def _expanded(kind: PermissionKind, pattern: str) -> str:
    in_home = kind in ("edit", "external") and pattern.startswith("~/")
    return glob_escape(Path.home().as_posix()) + pattern[1:] if in_home else pattern


def _requests_like(kind: PermissionKind, pattern: str) -> list[PermissionRequest]:
    """Requests that stand for all that a pattern grants, with its wildcards taken as text."""
    is_program = kind == "external" and bool(re.match(r"[\w.-]+( |\Z)", pattern))
    subjects = [ESCAPED.sub(r"\1", form) for form in _forms(pattern, kind == "bash" or is_program)]
    if kind == "web" and "://" not in pattern and not pattern.startswith(SEARCH):
        subjects += [f"{scheme}://{subject}" for scheme in ("http", "https") for subject in subjects]
    return [PermissionRequest(kind, subject, is_command=is_program) for subject in subjects]


def _grant(patterns: set[str], request: PermissionRequest) -> bool:
    if not patterns:
        return False
    if _is_command(request):
        return _grant_command(patterns, request)
    if site := _site(request):
        return any(_matches_address(site, pattern) for pattern in patterns)
    return _matches(request.subject, patterns, is_command=False)


def _matches(subject: str, patterns: set[str], *, is_command: bool) -> bool:
    return any(fnmatchcase(subject, form) for pattern in patterns for form in _forms(pattern, is_command))


def _forms(pattern: str, is_command: bool) -> set[str]:
    """A pattern's variants: `pytest *` takes `pytest`, `**/` may be empty, a folder takes its files."""
    if is_command:
        return {pattern, pattern.removesuffix(" *")}
    return {pattern, pattern.replace("**/", ""), pattern.rstrip("/") + "/*"}


def _grant_command(patterns: set[str], request: PermissionRequest) -> bool:
    if glob_escape(request.subject.strip(BLANK)) in patterns:
        return True
    if request.kind == "external":  # `/data/*` is about files: to leave the sandbox, name the program
        patterns = {pattern for pattern in patterns if not glob.has_magic(pattern.partition(" ")[0])}
    parts = _parts(request.subject) if patterns else None
    return parts is not None and all(_matches(part, patterns, is_command=True) for part in parts)


def _matches_address(site: re.Match[str], pattern: str) -> bool:
    """Scheme, host and path match one by one, so that a star in the host cannot reach into the path."""
    wanted = ADDRESS.fullmatch(pattern)
    assert wanted
    scheme, host, path = wanted.groups()
    return (
        bool(host)
        and fnmatchcase(site[1], scheme or "*")
        and fnmatchcase(site[2].lower(), host.lower())
        and fnmatchcase(site[3] or "/", path or "*")
    )


def _is_command(request: PermissionRequest) -> bool:
    return request.kind == "bash" or request.is_command


def _site(request: PermissionRequest) -> re.Match[str] | None:
    is_address = request.kind in ("web", "external") and re.match(r"https?://[^/]", request.subject)
    return ADDRESS.fullmatch(request.subject) if is_address else None


def _parts(command: str) -> list[str] | None:
    from mimoflow_desktop.agents.permissions.shell_grammar import simple_commands

    return simple_commands(command)
