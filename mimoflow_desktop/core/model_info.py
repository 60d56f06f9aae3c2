"""What a front end shows of models and providers while they are chosen and set up."""

from typing import Literal

from msgspec import Struct

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.keys import KeySource
from mimoflow_desktop.core.settings.models import Price
from mimoflow_desktop.core.values import Json

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")  # how hard a model may reason


class ModelInfo(Struct, frozen=True):
    name: str  # `provider/model`
    price: Price | None = None
    context: int | None = None

    @property
    def short_name(self) -> str:
        return self.name.partition("/")[2]


class ProviderInfo(Struct, frozen=True):
    id: str
    title: str
    address: str  # or why it has none
    key_variable: str
    key_source: KeySource | Literal["command"]
    needs_key: bool


class ModelList(Struct, frozen=True):
    """One provider's models."""

    provider: str
    title: str
    models: list[ModelInfo]
    confirmed: bool = True  # False if they are only suggestions, and the key was not tried
    entry: dict[str, Json] = {}  # what `models.providers.<provider>` must hold before they can be used


class ModelFinding(Struct, frozen=True):
    """One line of a model's test."""

    state: Literal["ok", "warning", "failed"]
    text: str


class KeyNeeded(Refused):
    """A server wants a key, or another one."""
