"""What can be asked of a live run. A front end posts these, and the process that owns the run obeys."""

from msgspec import UNSET, Struct

from mimoflow_desktop.core.values import Json


class _Command(Struct, frozen=True, omit_defaults=True, tag_field="command", tag=True):
    pass


class Pause(_Command, frozen=True):
    """Stop once the requests and tools in flight have ended."""

    hand_over: bool = False  # another process is waiting to go on with the run


class Cancel(_Command, frozen=True):
    """Stop at once."""


class SetLimits(_Command, frozen=True):
    """Replace the limits that the run has beyond the settings."""

    limits: dict[str, float]


class Answer(_Command, frozen=True):
    """Answer the inbox item with this id."""

    item: str
    value: Json


class Skip(_Command, frozen=True):
    """Stop an unfinished agent. Its script gets null."""

    call: int


class Restart(_Command, frozen=True):
    """Start an unfinished agent afresh, on another model if one is given."""

    call: int
    model: str = ""


class Tell(_Command, frozen=True):
    """Give an unfinished agent a message, which it reads before its next turn."""

    call: int
    text: str


class GiveResult(_Command, frozen=True):
    """Stop an unfinished agent. Its script gets this value."""

    call: int
    value: Json


class Pick(Struct, frozen=True, omit_defaults=True):
    """What a person wants of one recorded agent. By default it runs afresh."""

    model: str = ""
    note: str = ""  # it keeps its conversation, and is told this
    value: Json = UNSET  # it does not run: this is its result


class Retry(_Command, frozen=True):
    """Run a finished agent again, and then what depends on it. Other agents carry on."""

    call: int
    pick: Pick = Pick()


class ReadDraft(_Command, frozen=True):
    """Reply with what an agent has streamed since its last stored message."""

    call: int


Command = Pause | Cancel | SetLimits | Answer | Skip | Restart | Tell | GiveResult | Retry | ReadDraft
