"""A request for permission, and its refusal. The request is defined in `core`, because events store it."""

from mimoflow_desktop.core.questions import PermissionKind as Kind
from mimoflow_desktop.core.questions import PermissionRequest

__all__ = ["Denied", "Kind", "PermissionRequest"]


class Denied(Exception):
    """A request was not granted. The message says why, and which rule would grant it."""
