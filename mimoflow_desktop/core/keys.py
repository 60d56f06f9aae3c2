"""Finds and saves API keys: in the environment, the OS keyring or else memory, and never in a file."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Literal

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr

SERVICE = "mimoflow"
SHORTEST_SECRET = 8  # a shorter key, such as `ollama`, is a placeholder
_SECRET_NAME = re.compile(
    r"(^|_)(KEYS?|APIKEY|TOKEN|PASS|PAT|AUTH|AUTHTOKEN|COOKIE|DSN|CUSTOM_HEADERS|OTLP_HEADERS)(_|$)"
    r"|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|^MYSQL_PWD$",
    re.I,
)
_PASSWORD_IN_URL = re.compile(r"://[^/\s:@]*:[^/\s@]+@")
# Git refuses to run when one of its numbered settings is missing.
_HARMLESS_NAME = re.compile(r"GIT_CONFIG_KEY_\d+")

KeySource = Literal["environment", "keyring", "memory", ""]

_in_memory: dict[str, str] = {}  # the keys that no keyring would take
saves = 0  # lets whoever remembers a key notice that one was saved since


def variable(name: str, suffix: str = "API_KEY") -> str:
    """The environment variable for a provider or service: `my-lab` has `MY_LAB_API_KEY`."""
    return re.sub(r"\W", "_", f"{name.strip()}_{suffix}").upper()


def find_key(name: str) -> str | None:
    """A service's key, from the environment or else as saved. Blocks: a keyring may ask to be unlocked."""
    return os.environ.get(variable(name), "").strip() or saved_key(name)


def key_source(name: str, environment_variable: str = "") -> KeySource:
    """Where the key in force for a provider or service comes from. Blocks."""
    if os.environ.get(environment_variable or variable(name), "").strip():
        return "environment"
    return "memory" if _account(name) in _in_memory else "keyring" if saved_key(name) else ""


def saved_key(name: str) -> str | None:
    """The key that was entered in the window. Blocks."""
    if key := _in_memory.get(_account(name)):
        return key
    import keyring

    try:
        return (keyring.get_password(SERVICE, _account(name)) or "").strip() or None
    except Exception:  # each backend has errors of its own for a missing or locked store
        return None


def save_key(name: str, key: str) -> KeySource:
    """Gives where the key went: with the keyring missing or locked, it lasts until the app closes. Blocks."""
    import keyring

    global saves
    key = checked_key(name, key)
    try:
        keyring.set_password(SERVICE, _account(name), key)
    except Exception:
        _in_memory[_account(name)] = key
    else:
        _in_memory.pop(_account(name), None)
    saves += 1
    return "memory" if _account(name) in _in_memory else "keyring"


def delete_key(name: str) -> None:
    """Removes the key that was entered in the window. Blocks."""
    import keyring.errors

    global saves
    try:
        if not _in_memory.pop(_account(name), None):
            keyring.delete_password(SERVICE, _account(name))
    except keyring.errors.KeyringError:
        raise Refused(tr("The key was not removed. Unlock the system's keyring and try again.")) from None
    saves += 1


def _account(name: str) -> str:
    return name.strip().lower()


def checked_key(name: str, key: str) -> str:
    """The key without stray spaces around it, and fit for an HTTP header."""
    key = key.strip()
    if not re.fullmatch(r"[!-~]+", key):
        raise Refused(
            tr(
                "The key for {name} is empty, or holds a space or non-ASCII character. Copy it again.",
                name=name,
            )
        )
    return key


def without_keys(env: Mapping[str, str]) -> dict[str, str]:
    """An environment fit for a command: nothing named like a credential, and no address with a password."""
    return {
        name: value
        for name, value in env.items()
        if not (_SECRET_NAME.search(name) and not _HARMLESS_NAME.fullmatch(name))
        and not _PASSWORD_IN_URL.search(value)
    }


def is_secret_argument(name: str, value: object) -> bool:
    """Whether a script's argument looks like a credential, by the same signs."""
    as_variable = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name)
    return not without_keys({as_variable: str(value)})


def keys_in(env: Mapping[str, str]) -> list[str]:
    """The values that `without_keys` leaves out."""
    return [env[name] for name in env.keys() - without_keys(env)]


def redacted(text: str, secrets: Iterable[str]) -> str:
    """An error's text without these secrets, or anything else that looks like a key or a login."""
    for secret in secrets:
        text = text.replace(secret, "[key]") if len(secret) >= SHORTEST_SECRET else text
    return re.sub(r"\b(sk|tp)-[\w*-]{8,}|(?<=://)[^/\s]+(?=@)", "[key]", text)
