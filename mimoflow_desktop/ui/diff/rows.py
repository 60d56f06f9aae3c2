"""A changed file as rows to draw. No Qt here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from mimoflow_desktop.ui.diff.intraline import breaks

OLD, NEW = 0, 1
STEP = 20  # lines that one click reveals at each end of a gap
LineAt = tuple[int, int]  # a side, and an index into its lines


class DiffRow(Struct, frozen=True, gc=False):
    """One row of a diff. `old` and `new` index the sides, or are -1.

    A removed or added row names its counterpart too.
    """

    old: int
    new: int
    kind: Literal["same", "changed", "removed", "added", "gap", "room"]
    size: int = 1
    part: int = 0  # above 0, it continues the lines of the row before

    def index(self, side: int) -> int:
        return self.new if side else self.old

    def line(self, side: int) -> LineAt | None:
        """The side and index of the line that it shows in that column."""
        side = OLD if self.kind == "removed" else NEW if self.kind == "added" else side
        index = self.index(side)
        return None if index < 0 or self.kind in ("gap", "room") else (side, index)

    @property
    def is_change(self) -> bool:
        return self.kind in ("changed", "removed", "added")


@dataclass(eq=False)
class SideText:
    path: str
    lines: Sequence[str]  # with their endings
    numbers: Sequence[int]

    def text(self, index: int) -> str:
        return self.lines[index].removesuffix("\n").removesuffix("\r")


@dataclass(eq=False)
class FileText:
    sides: tuple[SideText, SideText]
    pairs: list[DiffRow]  # side by side
    whole: bool = True  # the lines in its gaps are known

    def line(self, at: LineAt) -> str:
        """A line's text, without its ending."""
        return self.sides[at[0]].text(at[1])

    def unified(self) -> list[DiffRow]:
        rows: list[DiffRow] = []
        added: list[DiffRow] = []
        for row in self.pairs:
            if row.kind == "changed":
                if row.old >= 0:
                    rows.append(DiffRow(row.old, row.new, "removed"))
                if row.new >= 0:
                    added.append(DiffRow(row.old, row.new, "added"))
                continue
            if added:
                rows += added
                added = []
            rows.append(row)
        return rows + added

    def reveal(self, gap: DiffRow, *, everything: bool = False) -> None:
        at = self.pairs.index(gap)
        before = STEP if at > 0 else 0  # a gap at either end of the file opens from the change beside it
        after = STEP if at < len(self.pairs) - 1 else 0
        if everything:
            before = gap.size
        self.pairs[at : at + 1] = unchanged(gap.old, gap.new, gap.size, before, after)

    def wrapped(self, rows: list[DiffRow], columns: int) -> list[DiffRow]:
        longer = []
        for row in rows:
            lines = filter(None, (row.line(OLD), row.line(NEW)))
            parts = max((len(breaks(self.line(at), columns)) for at in lines), default=1)
            longer += [row, *(replace(row, part=part) for part in range(1, parts))]
        return longer

    def uncover(self, side: int, index: int) -> None:
        for row in self.pairs:
            if row.kind == "gap" and 0 <= index - row.index(side) < row.size:
                return self.reveal(row, everything=True)
        return None


def unchanged(old: int, new: int, size: int, before: int, after: int) -> list[DiffRow]:
    """The rows for `size` unchanged lines: `before` and `after` of them show, around a gap."""
    if size == 1:
        return [DiffRow(old, new, "same")]
    if size <= before + after + 1:
        return [DiffRow(old + at, new + at, "same") for at in range(size)]
    rows = [DiffRow(old + at, new + at, "same") for at in (*range(before), *range(size - after, size))]
    rows.insert(before, DiffRow(old + before, new + before, "gap", size - before - after))
    return rows
