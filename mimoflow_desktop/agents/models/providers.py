"""The providers in force: the built-in rows with the user's settings, and their addresses and headers."""

import os
import re
from urllib.parse import urlsplit

from msgspec import structs

from mimoflow_desktop.agents.models.provider_rows import BUILT_IN, LM_STUDIO, Provider
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.keys import variable
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.settings.models import ModelSettings, ProviderSettings

# OpenAI's variables, which by custom also name any server that speaks its wire.
SHARED_ADDRESS, SHARED_KEY = "OPENAI_BASE_URL", "OPENAI_API_KEY"
VARIABLE = re.compile(r"\$\{(\w+)\}")


def providers(settings: ModelSettings) -> dict[str, Provider]:
    """The built-in rows, with the user's changes and additions."""
    rows = {row.id: structs.replace(row, title=_title(row)) for row in BUILT_IN}
    for name, changes in settings.providers.items():
        name = name.strip().lower()
        rows[name] = _with_settings(rows.get(name) or _new_row(name, changes.like), changes)
    return rows


def _with_settings(row: Provider, changes: ProviderSettings) -> Provider:
    given = structs.asdict(changes) | {
        "like": None,
        "headers": tuple((changes.headers or {}).items()) or None,
    }
    return structs.replace(row, **{field: value for field, value in given.items() if value is not None})


def _title(row: Provider) -> str:
    if row.id.endswith("-cn"):
        return tr("{title} (China)", title=row.title)
    described = {"local": tr("The local model"), "openai-compatible": tr("The OpenAI-compatible server")}
    return row.title or described[row.id]


def _new_row(name: str, like: str | None) -> Provider:
    """The row of a user's provider. It has the dialect and prices of the one it is `like`, not its key."""
    pattern = next((row for row in (*BUILT_IN, LM_STUDIO) if row.id == like), Provider("", ""))
    return structs.replace(pattern, id=name, title=name, key_variable="", key_prefixes=(), key_command=())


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
    address = (os.environ.get(name, "").strip() or _expanded(provider.address.strip(), provider)).rstrip("/")
    cure = tr("Set {name}, or models.providers.{id}.address in the settings", name=name, id=provider.id)
    if not address:
        raise Refused(
            tr("{id} has no address. {cure}, such as http://localhost:8000/v1.", id=provider.id, cure=cure)
        )
    if not is_http_address(address) or "?" in address or "#" in address:
        text = tr("The address of {id} is not of the form http(s)://host:port/path. {cure}.")
        raise Refused(text.format(id=provider.id, cure=cure))
    # The Messages paths begin with /v1, which people often include.
    return address.removesuffix("/v1") if provider.wire == "messages" else address


def is_http_address(text: str) -> bool:
    """Whether it is `http(s)://host:port/path`, with no space and no user name."""
    try:
        parts = urlsplit(text)
        has_host = bool((parts.hostname or "").encode("idna")) and parts.port != 0
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and not parts.username and len(text.split()) == 1


def headers_of(provider: Provider) -> tuple[tuple[str, str], ...]:
    """The user's own headers for it, with their variables filled in. Raises Refused."""
    headers = tuple((name.strip(), _expanded(value, provider).strip()) for name, value in provider.headers)
    for name, value in headers:
        if not (re.fullmatch(r"[\w-]+", name, re.A) and value.isprintable()):
            text = tr("The header “{name}” of {id} has a character that HTTP does not allow there.")
            raise Refused(text.format(name=name, id=provider.id))
    return headers


def _expanded(text: str, provider: Provider) -> str:
    def value(found: re.Match[str]) -> str:
        if not (given := os.environ.get(found[1], "").strip()):
            message = tr("{title} needs {name}, which is not set. Set it, or fill it in under Providers.")
            raise Refused(message.format(title=provider.title, name=found[1]))
        return given.rstrip("/") if text[found.end() :].startswith("/") else given

    return VARIABLE.sub(value, text)
