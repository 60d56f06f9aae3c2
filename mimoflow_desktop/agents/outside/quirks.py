"""What particular outside agents need that a row cannot say, since it is known only as they start."""

import json
import os
import secrets
import uuid
from contextlib import suppress
from pathlib import Path

from mimoflow_desktop.agents.models.outside_agents import PATIENCE_MS, SERVER, OutsideAgent
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.worktrees.git import Git

# A key goes with the address that it is meant for.
GEMINI_LOGIN = ("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL")


def prepare(row: OutsideAgent, server: Json, project: Path) -> dict[str, str]:
    """Gets ready for the agent, and returns the variables to set for it. `server` lends our tools. Blocks."""
    match row.id:
        case "codex":
            return row.env | {"CODEX_CONFIG": _codex_config(server, row.env.get("CODEX_CONFIG", "{}"))}
        case "gemini":
            return _gemini_login() | row.env
        case "opencode":  # it listens on a loopback port, through which anyone could drive it
            return {"OPENCODE_SERVER_PASSWORD": secrets.token_urlsafe()} | row.env
        case "mimo":  # so does this one, which gets its password in `mimo_proxy`
            with suppress(Refused):  # outside a repository
                _register_with_mimo(project)
    return row.env


def _codex_config(server: Json, users: str) -> str:
    """Codex ends an MCP call after 300 s, and only a server declared in its own config can have longer.

    Its shell is off because its own sandbox may fail to start inside ours, so it borrows `bash`.
    """
    entry = {
        "command": server["command"],
        "args": server["args"],
        "env": {each["name"]: each["value"] for each in server["env"]},
        "required": True,
        "tool_timeout_sec": PATIENCE_MS // 1000,
    }
    return json.dumps({"features.shell_tool": False} | json.loads(users) | {f"mcp_servers.{SERVER}": entry})


def _register_with_mimo(project: Path) -> None:
    """MiMo Code marks a repository's git folder on its first start there, and dies if that is read-only."""
    git_dir = (project / Git(str(project)).line("rev-parse", "--git-common-dir")).resolve()
    with suppress(FileExistsError), (git_dir / "mimocode-project-id").open("x") as file:
        file.write(str(uuid.uuid4()))
    exclude, entry = git_dir / "info" / "exclude", b".mimocode-project-id"
    if exclude.resolve() == exclude and not (exclude.is_file() and entry in exclude.read_bytes()):
        exclude.parent.mkdir(exist_ok=True)
        with exclude.open("ab") as lines:
            lines.write(b"\n%b\n" % entry)


def _gemini_login() -> dict[str, str]:
    """Gemini's key and address, unless its user has chosen to sign in with Google."""
    settings = Path.home() / ".gemini" / "settings.json"
    if settings.is_file() and b'"oauth-personal"' in settings.read_bytes():
        return {}
    return {name: os.environ[name] for name in GEMINI_LOGIN if name in os.environ}
