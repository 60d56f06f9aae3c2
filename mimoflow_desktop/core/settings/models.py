"""The `[models]` section."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

WireName = Literal["chat", "responses", "messages"]
# The built-in providers of which a user may well have another.
Dialect = Literal["ollama", "lmstudio", "azure-openai", "bedrock", "vertex"]
Count = Annotated[int, Meta(ge=1)]
Dollars = Annotated[float, Meta(ge=0)]


class Price(Struct, frozen=True, forbid_unknown_fields=True):
    """US dollars for a million tokens. A cache price that is left out is the input price."""

    input: Dollars
    output: Dollars
    cached: Dollars | None = None
    cache_write: Dollars | None = None


class ProviderSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """A new provider, or changes to a built-in one."""

    address: str | None = None
    title: str | None = None
    wire: WireName | None = None
    like: Dialect | None = None
    needs_key: bool | None = None
    key_header: Annotated[str, Meta(pattern=r"^[A-Za-z0-9-]+$")] | None = None
    key_command: tuple[str, ...] | None = None
    headers: dict[str, str] | None = None
    models: tuple[str, ...] | None = None
    seats: Count | None = None
    constrains: bool | None = None


class OutsideSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """A new outside agent, or changes to a built-in one."""

    command: tuple[str, ...] | None = None
    package: str | None = None
    adapts: str | None = None
    login: str | None = None
    state: tuple[str, ...] | None = None
    frozen: tuple[str, ...] | None = None
    env: dict[str, str] = {}
    pass_env: tuple[str, ...] | None = None
    meta: dict[str, Any] | None = None
    mode: str | None = None
    asks: bool | None = None
    own_tools: tuple[str, ...] | None = None
    reports_cost: bool | None = None
    seats: Count | None = None


class ModelSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """`prices`, `windows` and `reply_tokens` are keyed by `provider/model`."""

    default: str | None = None
    groups: dict[str, str] = {}
    providers: dict[str, ProviderSettings] = {}
    outside: dict[str, OutsideSettings] = {}
    prices: dict[str, Price] = {}
    windows: dict[str, Count] = {}
    reply_tokens: dict[str, Count] = {}
    local_folder: str | None = None
