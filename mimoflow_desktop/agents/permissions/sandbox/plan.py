"""What a command may touch, whichever sandbox holds it to that."""

from pathlib import Path

from msgspec import Struct

TMP = Path("/tmp")


class Plan(Struct, frozen=True):
    """What a command may touch, as real paths that exist. The rest is read-only, and a deeper path wins."""

    folder: Path
    temp: Path
    writable: list[Path]
    frozen: list[Path]  # read-only, though inside something writable
    hidden: list[Path]
    visible: list[Path]  # read-only, though inside something hidden
    network: bool
    # Links to show inside a hidden folder, each with its target. Only bubblewrap can.
    links: dict[Path, Path] = {}
    # Files and folders to cover, each with the writable one that is shown in its place. Only bubblewrap can.
    substitutes: dict[Path, Path] = {}

    def layers(self) -> list[tuple[Path, str]]:
        """Each path with how it is treated, outermost first. Of two that name one path, the later holds."""
        table = {"read": self.visible, "write": self.writable, "freeze": self.frozen, "hide": self.hidden}
        return sorted({path: how for how, paths in table.items() for path in paths}.items())
