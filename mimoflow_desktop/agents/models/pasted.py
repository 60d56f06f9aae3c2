"""Reads what a person pastes to set up a model: a server's address, in any common form, or a key."""

import re
from urllib.parse import urlsplit

from msgspec import Struct

from mimoflow_desktop.agents.models.provider_rows import BUILT_IN
from mimoflow_desktop.agents.models.providers import is_http_address
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.settings.models import Dialect, WireName

LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0")
# With no scheme, only what plainly names a host: a key taken for one would be sent to DNS.
_BARE_ADDRESS = re.compile(
    r"((localhost|\d+(\.\d+){3}|\[[\da-f:]+\]|([a-z0-9-]+\.)+[a-z]{2,8})(:\d+)?|[\w.-]+:\d{2,5})(/\S*)?"
)
_ON_OWN_NETWORK = re.compile(r"[^/]*:\d+(?<!443)(/|$)|(localhost|[\d.]+|[^/]+\.(local|lan))(/|$)")
_WIRE_OF_ENDING: dict[str, WireName] = {
    "/chat/completions": "chat",
    "/models": "chat",
    "/responses": "responses",
    "/v1/messages": "messages",
}
# The clouds, whose addresses hold the user's own resource, region or project.
_CLOUDS: tuple[tuple[Dialect, str, str], ...] = (
    ("azure-openai", r"https://[\w-]+\.(openai|cognitiveservices|services\.ai)\.azure\.com", "/openai/v1"),
    ("bedrock", r"https://bedrock-mantle\.[\w-]+\.api\.aws(?=/anthropic|$)", "/anthropic"),
    (
        "vertex",
        r"https://[\w-]*aiplatform\.googleapis\.com/v1\w*/projects/[^/]+/locations/[^/]+",
        "/endpoints/openapi",
    ),
)


class PastedServer(Struct, frozen=True):
    """A pasted address, understood."""

    name: str  # for its provider, made from the whole host so that no other service's key variable fits it
    addresses: tuple[str, ...]  # where its API may be, the likeliest first
    wire: WireName = "chat"
    cloud: Dialect | None = None


def is_address(text: str) -> bool:
    text = text.strip().strip("\"'")
    return "://" in text or bool(_BARE_ADDRESS.fullmatch(text.lower()))


def owner_of_key(key: str) -> str | None:
    """The provider whose keys alone begin so. Many begin with `sk-`, and those are never guessed at."""
    return next((row.id for row in BUILT_IN if key.strip().startswith(row.key_prefixes)), None)


def read_address(text: str) -> PastedServer:
    """Raises Refused."""
    text = text.strip().strip("\"'")
    if "://" not in text:
        text = f"{'http' if _ON_OWN_NETWORK.match(text.lower()) else 'https'}://{text}"
    if not is_http_address(text):
        raise Refused(tr("Write the address as http(s)://host:port/path, with no user name or password."))
    parts = urlsplit(text)
    host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    # Servers print that they listen on 0.0.0.0, which Windows cannot connect to.
    root = f"{parts.scheme}://{parts.netloc.lower()}".replace("//0.0.0.0", "//127.0.0.1")
    name = re.sub(r"\W+", "-", f"{'localhost' if host in LOOPBACK else host} {port or ''}").strip("-")
    path = parts.path.rstrip("/")
    for cloud, start, rest in _CLOUDS:
        if found := re.match(f"{start}(?=/|$)", root + path):
            return PastedServer(name, (found[0] + rest,), cloud=cloud)
    for ending, wire in _WIRE_OF_ENDING.items():
        if path.endswith(ending):
            return PastedServer(name, (root + path.removesuffix(ending),), wire)
    paths = [path] if re.search(r"/v\d", path) else [f"{path}/v1", path]
    return PastedServer(name, tuple(root + each for each in paths))
