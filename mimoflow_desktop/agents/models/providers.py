"""Providers, as rows of data."""

import os
from typing import Literal
from urllib.parse import urlsplit

from msgspec import Struct, structs

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.keys import variable
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.settings.models import ModelSettings, WireName

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
# OpenAI's variables, which by custom also name any server that speaks its wire.
SHARED_ADDRESS, SHARED_KEY = "OPENAI_BASE_URL", "OPENAI_API_KEY"


class Provider(Struct, frozen=True):
    id: str
    title: str
    address: str = ""
    wire: WireName = "chat"
    needs_key: bool = True
    models: tuple[str, ...] = ()  # suggested, the best all-rounder first
    seats: int | None = None
    constrains: bool = False
    billing: Literal["listed", "reported", "free", "unknown"] = "unknown"
    listed_as: str = ""  # its id in genai-prices
    listed_models: str = ""  # how the names of its listed models begin
    context: int | None = None  # where nothing better is known of a model
    reply_room: int = 32_000
    limit_field: str = "max_tokens"
    efforts: tuple[str, ...] = ("none", "low", "medium", "high")
    effort_field: Literal["reasoning_effort", "reasoning", "thinking"] = "reasoning_effort"
    demands_reasoning: bool = False  # refuses an earlier turn that has no `reasoning_content`
    truncates: bool = False  # drops the oldest messages in silence, as Ollama does


BUILT_IN = (
    Provider(
        "anthropic",
        "Anthropic",
        "https://api.anthropic.com",
        wire="messages",
        models=("claude-sonnet-5-6", "claude-haiku-5-5"),
        billing="listed",
        listed_as="anthropic",
        listed_models="claude",
        efforts=("low", "medium", "high", "xhigh", "max"),
    ),
    Provider(
        "openai",
        "OpenAI",
        "https://api.openai.com/v1",
        wire="responses",
        models=("gpt-6.2-sol", "gpt-6-luna"),
        constrains=True,
        billing="listed",
        listed_as="openai",
        reply_room=128_000,
        limit_field="max_completion_tokens",
        efforts=("none", "low", "medium", "high", "xhigh", "max"),
    ),
    Provider(
        "mimo",
        "Xiaomi MiMo",
        "https://api.xiaomimimo.com/v1",
        models=("mimo-v2.6-pro", "mimo-v2.6-flash"),
        context=1_048_576,
        reply_room=131_072,
        limit_field="max_completion_tokens",
        effort_field="thinking",
        demands_reasoning=True,
    ),
    Provider(
        "deepseek",
        "DeepSeek",
        "https://api.deepseek.com",
        models=("deepseek-v4-pro", "deepseek-flash"),
        billing="listed",
        listed_as="deepseek",
        efforts=("low", "high", "max"),
        demands_reasoning=True,
    ),
    Provider(
        "gemini",
        "Google Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        models=("gemini-3.8-flash", "gemini-3.1-pro-preview"),
        billing="listed",
        listed_as="google",
        context=1_000_000,
    ),
    Provider(
        "openrouter",
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        models=("xiaomi/mimo-v2.6-pro", "anthropic/claude-sonnet-5.6"),
        billing="reported",
        efforts=EFFORTS[:-1],
        effort_field="reasoning",
    ),
    Provider(
        "ollama",
        "Ollama",
        "http://localhost:11434/v1",
        needs_key=False,
        seats=1,
        constrains=True,
        billing="free",
        efforts=("none", "low", "medium", "high", "max"),
        truncates=True,
    ),
    Provider("local", "", needs_key=False, seats=1, constrains=True, billing="free"),
    Provider("openai-compatible", "", needs_key=False, constrains=True),
)


def providers(settings: ModelSettings) -> dict[str, Provider]:
    """The built-in rows, with the user's changes and additions."""
    described = {"local": tr("The local model"), "openai-compatible": tr("The OpenAI-compatible server")}
    rows = {row.id: structs.replace(row, title=row.title or described[row.id]) for row in BUILT_IN}
    for name, changes in settings.providers.items():
        name = name.strip().lower()
        given = {field: value for field, value in structs.asdict(changes).items() if value is not None}
        rows[name] = structs.replace(rows.get(name) or Provider(name, name), **given)
    return rows


def split_name(name: str) -> tuple[str, str]:
    """The provider's id and the model's, whose letter case matters to some servers."""
    provider, _, model = name.partition("/")
    return provider.strip().lower(), model.strip()


def address_variable(provider: Provider) -> str:
    own = variable(provider.id, "BASE_URL")
    borrows = provider.id == "openai-compatible" and not provider.address and not os.environ.get(own)
    return SHARED_ADDRESS if borrows else own


def address_of(provider: Provider) -> str:
    name = address_variable(provider)
    address = (os.environ.get(name, "").strip() or provider.address.strip()).rstrip("/")
    cure = tr("Set {name}, or models.providers.{id}.address in the settings", name=name, id=provider.id)
    if not address:
        raise Refused(
            tr("{id} has no address. {cure}, such as http://localhost:8000/v1.", id=provider.id, cure=cure)
        )
    try:
        parts = urlsplit(address)
        sound = (
            parts.scheme in ("http", "https") and (parts.hostname or "").encode("idna") and parts.port != 0
        )
    except ValueError:
        sound = False
    if not sound or any(mark.isspace() or mark in "?#" for mark in address) or parts.username:
        raise Refused(
            tr(
                "The address of {id} is not of the form http(s)://host:port/path. {cure}.",
                id=provider.id,
                cure=cure,
            )
        )
    # The Messages paths begin with /v1, which people often include.
    return address.removesuffix("/v1") if provider.wire == "messages" else address


def nearest_effort(provider: Provider, effort: str | None) -> str | None:
    """The level this provider knows that is nearest to the one asked for; of two, the higher."""
    effort = (effort or "").strip().lower()
    if effort not in EFFORTS:
        return None
    return min(
        reversed(provider.efforts), key=lambda level: abs(EFFORTS.index(level) - EFFORTS.index(effort))
    )
