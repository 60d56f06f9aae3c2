"""One file for each decision on worktrees that is under way. All of it blocks.

Unlike a row, a file can be removed on a full disk, and looked for without reading anything else.
"""

from pathlib import Path

from mimoflow_desktop.core.paths import clear_killed_write, home, write_atomically


def save(name: str, data: bytes) -> None:
    path = _path(name)
    path.parent.mkdir(exist_ok=True)
    path.touch()  # or nothing would lead to the temporary file of a first write that was killed
    write_atomically(path, data)


def load(name: str) -> bytes | None:
    """An intent's data: None if there is none, and empty if its first `save` did not get through."""
    try:
        return _path(name).read_bytes()
    except FileNotFoundError:
        return None


def remove(name: str) -> None:
    clear_killed_write(_path(name))
    _path(name).unlink(missing_ok=True)


def names() -> list[str]:
    return sorted(path.stem for path in (home() / "intents").glob("*.json"))


def _path(name: str) -> Path:
    return home() / "intents" / f"{name}.json"
