"""The user's settings: one TOML file, which a mistake never causes us to overwrite."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.paths import home, write_atomically
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.settings.models import Dialect, ModelSettings, WireName
from mimoflow_desktop.core.settings.tools import ToolSettings


class ProjectSettings(Struct, frozen=True, forbid_unknown_fields=True):
    allow: list[str] = []


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    theme: Literal["system", "light", "dark"] = "system"
    language: Literal["system", "en", "zh"] = "system"
    limits: Limits = Limits()
    models: ModelSettings = ModelSettings()
    tools: ToolSettings = ToolSettings()
    projects: dict[str, ProjectSettings] = {}

    def project(self, workspace: Path) -> ProjectSettings:
        return self.projects.get(str(workspace), ProjectSettings())


def settings_path() -> Path:
    return home() / "settings.toml"


def load_settings() -> Settings:
    return _parse(_read())


def save_setting(keys: Sequence[str], value: object) -> Settings:
    """Sets one value, such as `("models", "default")`, and keeps the rest as the user wrote it.

    None removes the key. A dict changes the keys that it names in that table, in the same way.
    """
    import tomlkit
    from filelock import FileLock

    try:
        with FileLock(home() / "locks" / "settings"):
            text = _read()
            _parse(text)
            document = tomlkit.parse(text)
            changes = value if isinstance(value, dict) else {keys[-1]: value}
            table: Any = document
            for key in keys if isinstance(value, dict) else keys[:-1]:
                table.setdefault(key, {})
                table = table[key]
            for key, new in changes.items():
                if new is None:
                    table.pop(key, None)
                elif table.get(key) != new:
                    table[key] = new
            text = tomlkit.dumps(document)
            settings = _convert(text)
            write_atomically(settings_path(), text.encode())
    except (ValueError, msgspec.ValidationError) as error:
        raise Refused(tr("This was not saved: {error}", error=_told(error))) from None
    except OSError as error:
        raise Refused(
            tr("{path} cannot be written: {reason}.", path=settings_path(), reason=error.strerror)
        ) from None
    return settings


def _read() -> str:
    try:
        return settings_path().read_text("utf-8-sig")
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeError) as error:
        raise Refused(
            tr("{path} cannot be read as UTF-8 text: {error}", path=settings_path(), error=error)
        ) from None


def _parse(text: str) -> Settings:
    try:
        return _convert(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)$", str(error))
        line = int(place[1]) if place and place[1] else _line_of(text, error)
        problem = str(error).removesuffix(place[0] if place else "")
    except msgspec.ValidationError as error:
        line, problem = _line_of(text, error), _told(error)
    raise Refused(f"{settings_path()}:{line}: {problem}")


def _convert(text: str) -> Settings:
    return msgspec.convert(tomllib.loads(text), Settings)


def _told(error: Exception) -> str:
    told = str(error).replace("$.", "")
    if unknown := re.fullmatch(r"Object contains unknown field (.*)", told):
        return tr("There is no setting {name}", name=unknown[1])
    if found := re.fullmatch(r"Invalid enum value .*[`.](\w+)`", told):
        types = Settings.__annotations__ | ToolSettings.__annotations__ | {"wire": WireName, "like": Dialect}
        if choices := ", ".join(get_args(types.get(found[1]))):
            return tr("{told}. Write one of: {choices}", told=told, choices=choices)
    return told


def _line_of(text: str, error: Exception) -> int:
    """The line of a mistake. Values carry no position, so lines are taken off the end until it goes away."""
    lines = text.split("\n")
    line, mistaken = 0, True
    for kept in reversed(range(len(lines))):
        try:
            _convert("\n".join(lines[:kept]))
        except tomllib.TOMLDecodeError:  # cut inside a value of several lines
            continue
        except msgspec.ValidationError as other:
            line, mistaken = kept + 1 if mistaken else line, str(other) == str(error)
        else:
            return kept + 1 if mistaken else line
    return line
