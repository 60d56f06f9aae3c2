"""What a run can ask a person. These are kept in its events, so they are a stored format."""

from typing import Literal

from msgspec import UNSET, Struct

from mimoflow_desktop.core.values import Json

PermissionKind = Literal["edit", "bash", "web", "mcp", "external"]
VERDICTS = ("once", "run", "always", "refuse")
WIDTHS = ("all", "sample", "stop")


class PermissionRequest(Struct, frozen=True, omit_defaults=True):
    """One thing that a tool or a script wants to do, and may not do unasked."""

    kind: PermissionKind
    subject: str  # what a rule's pattern is matched against: a path, command, URL or MCP tool
    diff: str = ""  # for an edit, the exact change; for an MCP tool, its arguments
    confined: bool = True  # False for a command that the system cannot sandbox
    is_command: bool = False  # an `external` need to run `subject` outside the sandbox


class Denied(Exception):
    """A `PermissionRequest` was not granted. The message says why, and which rule would grant it."""


class _Item(Struct, eq=False, kw_only=True, omit_defaults=True, tag_field="kind"):
    call: int
    label: str
    # These are filled in when it is asked. The id is the run's, a hyphen and a number.
    id: str = ""
    run_id: str = ""
    run_name: str = ""  # of its workflow
    workflow_title: str = ""
    run_title: str = ""


class Approval(_Item, kw_only=True, tag="approval"):
    """Answered with one of `VERDICTS`. "run" and "always" grant `rules`, the latter for the project."""

    need: PermissionRequest
    rules: list[str]
    key: str  # names this need at this step of the call, which is what "once" allows
    by_script: bool = False  # then `label` is a workflow's name, not an agent's


class Question(_Item, kw_only=True, tag="question"):
    """A script's `ask()`. Answered with a value that fits `schema`, or with text if it has none.

    With `choices`, the schema is that of one of them, or of `{choice, value}` if there is a form as well.
    """

    text: str
    schema: Json = None
    default: Json = UNSET
    show: Json = None  # a value to look at before answering
    choices: list[str] = []
    form: Json = None  # beside `choices`, the schema of `value`


class FanOut(_Item, kw_only=True, tag="fan-out"):
    """More agents than `limits.fan_out` are about to start. Answered with one of `WIDTHS`."""

    waiting: int
    sample: int
    model: str


InboxItem = Approval | Question | FanOut


def settled_together(one: InboxItem, other: InboxItem) -> bool:
    """Whether an answer to one settles the other, as it does for a run's identical approvals."""
    alike = isinstance(one, Approval) and isinstance(other, Approval) and one.need == other.need
    return one is other or (alike and one.run_id == other.run_id)
