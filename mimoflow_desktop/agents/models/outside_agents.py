"""Outside agents as models that a user can name: how each is started, and whether it is installed."""

import json
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct, structs

from mimoflow_desktop.core.conversation import Message, Reply
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import up_to_repository
from mimoflow_desktop.core.settings import Settings
from mimoflow_desktop.core.settings.models import ModelSettings
from mimoflow_desktop.core.slots import Slots
from mimoflow_desktop.core.values import Json

PROVIDER = "acp"
SERVER = "mimoflow"  # the MCP server through which an agent borrows our tools
FILE_TOOLS = ("read", "write", "edit", "glob", "grep")
CLAUDE_TOOLS = [name.title() for name in FILE_TOOLS]
# A borrowed tool's call lasts as long as its command, and the wait for a person before that.
PATIENCE_MS = 24 * 3600 * 1000


class OutsideAgent(Struct, frozen=True):
    """How to start one outside agent. `docs/reference/outside-agents.md` explains the fields."""

    id: str
    command: tuple[str, ...] = ()
    package: str = ""
    adapts: str = ""
    login: str = ""
    state: tuple[str, ...] = ()
    frozen: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()  # names under which it would load a project's settings
    env: dict[str, str] = {}
    pass_env: tuple[str, ...] = ()
    meta: dict[str, Json] = {}
    mode: str = ""
    asks: bool = False
    ends_early: bool = False  # it ends its turn before it has sent all of the answer
    own_tools: tuple[str, ...] = FILE_TOOLS
    reports_cost: bool = False
    seats: int = 3

    @property
    def name(self) -> str:
        return f"{PROVIDER}/{self.id}"

    def project_settings(self, folder: Path) -> list[Path]:
        """What it would load from a folder and those above it, other than the user's own. Blocks."""
        folders = (each for each in up_to_repository(folder) if each.resolve() != Path.home().resolve())
        return [each / name for each in folders for name in self.hidden if (each / name).exists()]


def _like_opencode(id: str, folder: str) -> OutsideAgent:
    """The row of OpenCode or a fork. Its rules go in an agent of ours, which outranks the user's."""
    rules = {"*": "deny", f"{SERVER}_*": "allow"}
    rules |= dict.fromkeys(("read", "glob", "grep", "edit", "external_directory"), "ask")
    config = {
        "agent": {SERVER: {"mode": "primary", "permission": rules}},
        "default_agent": SERVER,
        "experimental": {"continue_loop_on_deny": True, "mcp_timeout": PATIENCE_MS},
        "share": "disabled",
        "formatter": False,
        "lsp": False,
        "snapshot": False,
        "autoupdate": False,
    }
    prefix = folder.upper()
    return OutsideAgent(
        id,
        (id, "acp", "--pure"),
        login=f"{id} auth login",
        state=tuple(f"$XDG_{kind}_HOME/{folder}/" for kind in ("DATA", "STATE", "CACHE", "CONFIG")),
        env={f"{prefix}_CONFIG_CONTENT": json.dumps(config), f"{prefix}_DISABLE_PROJECT_CONFIG": "true"},
        mode=SERVER,
        asks=True,
    )


def _mimo() -> OutsideAgent:
    """Its scheduler is off, since that would run the prompts which a project keeps in `.mimocode`."""
    row = _like_opencode("mimo", "mimocode")
    return structs.replace(row, env=row.env | {"MIMOCODE_DISABLE_CRON": "true"}, ends_early=True)


BUILT_IN = (
    OutsideAgent(
        "claude",
        ("claude-agent-acp",),
        package="@agentclientprotocol/claude-agent-acp@0.117.1",
        adapts="claude",
        login="claude auth login",
        state=("~/.claude/", "~/.claude.json", "$CLAUDE_CONFIG_DIR/"),
        frozen=("~/.claude/settings.json", "$CLAUDE_CONFIG_DIR/settings.json"),
        env={"MCP_TOOL_TIMEOUT": str(PATIENCE_MS), "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"},
        pass_env=("CLAUDE_CODE_OAUTH_TOKEN",),
        meta={
            "claudeCode": {
                "options": {
                    "tools": CLAUDE_TOOLS,
                    "settingSources": ["user"],
                    "strictMcpConfig": True,
                    # A rule to ask outranks the user's rules that allow.
                    "settings": {"permissions": {"ask": CLAUDE_TOOLS}, "disableAllHooks": True},
                }
            }
        },
        mode="default",
        asks=True,
        reports_cost=True,
    ),
    OutsideAgent(
        "codex",
        ("codex-acp",),
        package="@agentclientprotocol/codex-acp@2.14.1",
        adapts="codex",
        login="codex login",
        state=("~/.codex/", "$CODEX_HOME/"),
        frozen=("~/.codex/config.toml", "$CODEX_HOME/config.toml"),
        hidden=(".codex",),  # the adapter trusts any project, whose hooks and servers would then run
        env={"INITIAL_AGENT_MODE": "read-only"},
        own_tools=("write", "edit"),
    ),
    OutsideAgent(
        "gemini",
        ("gemini", "--acp", "--allowed-mcp-server-names", SERVER),
        login="gemini",
        state=("~/.gemini/",),
        frozen=("~/.gemini/settings.json",),
        # It connects to no MCP server, ours included, in a folder that it does not trust. Trust would also
        # let the project's own files run hooks and send the login elsewhere, so it does not see those.
        env={"GEMINI_CLI_TRUST_WORKSPACE": "true"},
        hidden=(".gemini", ".env"),
    ),
    _like_opencode("opencode", "opencode"),
    _mimo(),
)


def outside_agents(settings: ModelSettings) -> dict[str, OutsideAgent]:
    """The built-in ones, with the user's changes and additions, by model name."""
    found = {row.id: row for row in BUILT_IN}
    for id, changes in settings.outside.items():
        id = id.strip().lower()
        row = found.get(id) or OutsideAgent(id)
        given = {field: value for field, value in structs.asdict(changes).items() if value is not None}
        given["env"] = row.env | changes.env
        found[id] = structs.replace(row, **given)
    return {row.name: row for row in found.values()}


def command_of(row: OutsideAgent) -> list[str]:
    """The command that starts the agent. Raises Refused where it is not installed. Blocks."""
    if not row.command:
        message = tr("{name} has no command. Set models.outside.{id}.command in the settings.")
        raise Refused(message.format(name=row.name, id=row.id))
    program, *arguments = row.command
    if found := shutil.which(program):
        return [found, *arguments]
    if row.package and shutil.which(row.adapts) and (npx := shutil.which("npx")):
        return [npx, "--yes", row.package, *arguments]
    if row.package:
        message = tr(
            "{name} is not installed: `{program}` is not on PATH. Install it with `npm install -g {package}`."
        )
    else:
        message = tr("{name} is not installed: `{program}` is not on PATH.")
    raise Refused(message.format(name=row.name, program=program, package=row.package))


def is_outside(model: str) -> bool:
    return model.startswith(f"{PROVIDER}/")


@dataclass(frozen=True)
class OutsideModel:
    """An installed outside agent, before any of its processes starts."""

    row: OutsideAgent
    command: list[str]
    seats: Slots

    @property
    def name(self) -> str:
        return self.row.name

    @property
    def priced(self) -> bool:
        return self.row.reports_cost

    async def reachable(self) -> bool:
        """Always true: only its own process could tell, and it never pauses a run for an outage."""
        return True


def installed(settings: Settings) -> list[str]:
    """The model names of the outside agents that are installed. Blocks."""
    names = []
    for name, row in outside_agents(settings.models).items():
        with suppress(Refused):
            command_of(row)
            names.append(name)
    return names


def reloadable_session(messages: list[Message], name: str) -> str | None:
    """The id under which this agent has kept the conversation, if it can load one."""
    last = next((message for message in reversed(messages) if isinstance(message, Reply)), None)
    return last.echo["session"] if last and last.model == name and last.echo else None
