"""The settings in force, read by their keys in the file."""

from mimoflow_desktop.core.settings import Settings
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.ui.desk import Desk

Keys = tuple[str, ...]


def stored(settings: Settings, keys: Keys) -> Json:
    value: Json = settings
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else getattr(value, key, None)
    return value


async def reload_settings(desk: Desk) -> None:
    """Takes up what was changed by hand. Raises Refused, and then the last sound settings stay in force."""
    if await desk.service.reload_settings():
        desk.settings_changed.emit()


def default_model(desk: Desk) -> str:
    """In full, also where the setting names a group. "" if there is none."""
    name = desk.service.settings.models.default
    return desk.service.models.resolve(name) or name or ""
