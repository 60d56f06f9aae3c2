"""One thing that a tool or a script wants to do, and may not do unasked."""

from typing import Literal

from msgspec import Struct

Kind = Literal["edit", "bash", "web", "mcp", "external"]


class PermissionRequest(Struct, frozen=True):
    kind: Kind
    subject: str  # what a rule's pattern is matched against: a path, command, URL or MCP tool
    diff: str = ""  # for an edit, the exact change; for an MCP tool, its arguments
    confined: bool = True  # False for a command that the system cannot sandbox
    is_command: bool = False  # an `external` request to run `subject` outside the sandbox


class Denied(Exception):
    """A request was not granted. The message says why, and which rule would grant it."""
