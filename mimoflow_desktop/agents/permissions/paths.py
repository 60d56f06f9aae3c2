"""Files that no tool may write, and files that hold secrets."""

import functools
import os
import re
from collections.abc import Iterable
from pathlib import Path

from mimoflow_desktop.core.paths import home
from mimoflow_desktop.core.questions import Denied

# Relative to the user's home folder.
CREDENTIAL_STORES = (
    ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".netrc", ".git-credentials", ".pypirc",
    ".pgpass", ".password-store", ".vault-token", ".Xauthority", ".mozilla", ".claude.json",
    ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".codex/auth.json",
    ".terraform.d/credentials.tfrc.json", ".cache/huggingface/token", ".cache/git/credential",
    ".claude/.credentials.json", ".claude/settings.json", ".gemini", ".octo/config.yml",
    ".config/gh", ".config/glab-cli", ".config/gcloud", ".config/op", ".config/rclone",
    ".config/git/credentials", ".config/google-chrome", ".config/chromium",
    ".local/share/keyrings", ".local/share/kwalletd", ".local/share/python_keyring",
    ".local/share/opencode/auth.json", ".local/share/mimocode/auth.json",
    "Library/Keychains", "Library/Cookies", "Library/Application Support/Google/Chrome",
    # Where people export their keys, and what they typed.
    ".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile", ".config/fish",
    ".bash_history", ".zsh_history",
)  # fmt: skip
SECRET_NAME = re.compile(
    r"(?!.*\.(?:example|sample|template|dist|defaults)\Z)"
    r"(?:\.env(?:\..+)?|\.envrc|\.dev\.vars|[._]netrc|\.git-credentials|\.pypirc|\.pgpass|\.npmrc"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|.*(?:key|private)\.pem|.+\.(?:env|key|p12|pfx))",
    re.I,
)
_IN_STORE = tuple(f"{store.lower()}/" for store in CREDENTIAL_STORES)
_HOME_VARIABLES = ("HOME", "MIMOFLOW_HOME")
_OPEN_DATA = ("worktrees", "skills", "attachments")


def is_within(path: Path, folders: Iterable[Path]) -> bool:
    """Whether an absolute path is in one of the folders. Faster than `is_relative_to`; follows no link."""
    whole = os.path.normcase(path) + os.sep
    return any(whole.startswith(os.path.normcase(folder).rstrip(os.sep) + os.sep) for folder in folders)


def is_guarded(named: Path, real: Path, *, writing: bool) -> bool:
    """Whether a file needs `external` even inside the workspace. `named` may be a link to `real`."""
    names = [real] if named == real or ".." in named.parts else [real, named]
    # `.mcp.json` names programs that run outside the sandbox.
    return any(is_secret(path) or (writing and path.name.lower() == ".mcp.json") for path in names)


def is_secret(path: Path) -> bool:
    """Whether a file may hold secrets, going by its name and place. Links are not followed."""
    if SECRET_NAME.fullmatch(path.name):
        return path.name != ".npmrc" or _has_npm_token(path)
    user, data = _homes(*map(os.environ.get, _HOME_VARIABLES))
    in_data = _below(path, data)
    if in_data is not None:
        return in_data.partition("/")[0] not in _OPEN_DATA
    return (_below(path, user) or "").startswith(_IN_STORE) or shows_keys(path)


def shows_keys(path: Path) -> bool:
    """Whether it is a process's environment, as Linux offers it. The app's own holds the providers' keys."""
    return path.name == "environ" and path.parts[1:2] == ("proc",)


def check_writable(path: Path) -> None:
    """Raises Denied for what would run code later, or widen a grant. No rule lifts this."""
    real = Path(os.path.realpath(path))
    # Windows and macOS take `.GIT` for `.git`, and Windows drops a closing dot or space.
    in_git = any(part.lower().rstrip(". ") == ".git" for part in (*path.parts, *real.parts))
    if in_git or any(_below(real, config) is not None for config in user_git_config()):
        raise Denied(f"{path} belongs to git's own folder or settings, which no tool or script may write.")
    in_data = _below(real, home())
    if in_data is not None and not in_data.startswith("worktrees/"):
        raise Denied(f"{path} is among MiMoFlow's own settings and data, which no tool or script may write.")


def user_git_config() -> list[Path]:
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git")
    named = os.environ.get("GIT_CONFIG_GLOBAL") or Path.home() / ".gitconfig"
    return [Path(os.path.realpath(path)) for path in (named, folder, "/etc/gitconfig")]


def git_folders(checkout: Path) -> list[Path]:
    """A checkout's own git folder, then the one it shares, if it is a linked worktree."""
    git = checkout / ".git"
    if not git.is_file():
        return [git]
    own = checkout / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
    return [own, own.parent.parent] if own.parent.name == "worktrees" else [own]


def credential_stores() -> list[Path]:
    """The user's credential stores that exist, with links resolved."""
    user = Path.home()
    stores = [user / store for store in CREDENTIAL_STORES if (user / store).exists()]
    stores += [path for path in (user / ".npmrc", user / ".env") if path.is_file() and is_secret(path)]
    return [store.resolve() for store in stores]


@functools.lru_cache(1)
def _homes(*_variables: str | None) -> tuple[Path, Path]:
    """The user's home and ours. Cached, since finding them takes longer than the read that needs them."""
    return Path.home().resolve(), home()


def _below(path: Path, folder: Path) -> str | None:
    """The rest of the path with a closing slash, in lower case since many disks ignore case."""
    whole, start = f"{path.as_posix().lower()}/", f"{folder.as_posix().lower().rstrip('/')}/"
    return whole[len(start) :] if whole.startswith(start) else None


def _has_npm_token(path: Path) -> bool:
    """Whether an `.npmrc` holds a login. Most only name a mirror, without which nothing would install."""
    return path.is_file() and os.access(path, os.R_OK) and b"_auth" in path.read_bytes().lower()
