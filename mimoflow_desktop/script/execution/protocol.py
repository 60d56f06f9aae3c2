"""What the runtime and a script's process say to each other, whatever the script's language.

The runtime starts the script or hands it one result. The script runs until it is idle, and
answers with one `Step`. It has no clock, randomness or I/O of its own.
"""

from msgspec import Struct

from mimoflow_desktop.core.values import Json


class Moment(Struct, frozen=True):
    """Sets what `Date`, `Math.random` and `budget.spent()` give until the next result."""

    now_ms: int
    seed: int  # 32 bits
    spent: int


class CallResult(Struct, frozen=True):
    """Settles a call: it throws an Error with `error` as its message, or else gives `value`.

    Each language has its own way to show an agent's `failure`, and the `worktree` that it changed.
    """

    id: int
    value: Json = None
    error: str | None = None
    failure: str | None = None
    worktree: Json = None  # branch, directory, changed, diffstat


class Call(Struct, frozen=True, tag=True):
    """`kind` names a primitive, and `args` holds its arguments by name, bar those left undefined."""

    id: int
    kind: str
    args: dict[str, Json]
    line: int = 0
    column: int = 0


class Dropped(Struct, frozen=True, tag=True):
    """The script no longer waits for this call, as after `clearTimeout`."""

    id: int


class Phase(Struct, frozen=True, tag=True):
    title: str


class Log(Struct, frozen=True, tag=True):
    text: str


class CaughtError(Struct, frozen=True, tag=True):
    """An error that the script outlived: a thunk that became null, or a rejection nobody handled."""

    text: str  # starts "file:line:column: ", unless the script gave it to `problem()`


class Returned(Struct, frozen=True, tag=True):
    value: Json = None


class Threw(Struct, frozen=True, tag=True):
    """The script threw, broke a limit or lost its process."""

    text: str  # starts "file:line:column: ", or "file: " where no line is known


class Step(Struct, frozen=True):
    output: list[Call | Dropped | Phase | Log | CaughtError] = []
    end: Returned | Threw | None = None
