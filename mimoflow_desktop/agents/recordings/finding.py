"""Which recording a name means. All of it blocks."""

from pathlib import Path

from mimoflow_desktop.agents.definitions import skill_text


def folder() -> Path:
    return Path.home() / ".octo" / "browser-recordings"


def find_recording(name: str) -> Path | None:
    files = {path.stem: path for path in folder().glob("*.yaml")}
    files |= {path.parent.name: path for path in folder().glob("*/recording.yaml")}
    return files.get(name)


def recording_named(name: str, workspace: Path) -> str | None:
    """The recording that a skill's name means, if any. Without a prefix, a SKILL.md comes first."""
    if name.startswith(("recording:", "browser:")):
        return name.partition(":")[2]
    return name if find_recording(name) and skill_text(name, workspace) is None else None
