"""The package cache that sandboxed commands get for each project. Everything here blocks.

The user's own caches are read-only in the sandbox, since other projects run what they hold. What is
already downloaded there is lent to the project's cache by links, so that it is found without the network.
"""

import functools
import hashlib
import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from mimoflow_desktop.agents.permissions.paths import is_within
from mimoflow_desktop.agents.tools.context import WorkDir
from mimoflow_desktop.core.paths import home, up_to_repository

FOLDERS = {
    "XDG_CACHE_HOME": "", "PIP_CACHE_DIR": "pip", "UV_CACHE_DIR": "uv", "npm_config_cache": "npm",
    "YARN_CACHE_FOLDER": "yarn", "BUN_INSTALL_CACHE_DIR": "bun", "PNPM_HOME": "pnpm-home",
    "GOCACHE": "go-build", "GOMODCACHE": "go-mod", "GRADLE_USER_HOME": "gradle", "CARGO_HOME": "cargo",
}  # fmt: skip
# What is lent from each of the user's folders.
DOWNLOADS = (
    "ms-playwright/*-*", "Cypress/*", "electron/*", "selenium/*/*/*", "prisma/*/*", "node-gyp/*",
    "node/corepack/v1/*/*", "node/corepack/lastKnownGood.json", "pypoetry/virtualenvs/*-py*",
    "pre-commit/db.db", "huggingface/hub/*--*", "torch/hub/checkpoints/*",
)  # fmt: skip
CARGO_CONFIG = ("config", "config.toml")
CRATES = (
    "registry/cache/*/*.crate", "registry/index/*/config.json", "registry/index/*/.cache/[12]/*",
    "registry/index/*/.cache/*/*/*", "git/db/*", "git/checkouts/*/*",
)  # fmt: skip
GO_MODULES = tuple(f"cache/download/**/@v/*.{kind}" for kind in ("zip", "ziphash", "mod", "info"))
GRADLE = ("gradle.properties", "init.gradle*", "init.d", "wrapper/dists/*/*/*[!k]", "wrapper/dists/*/*/*.ok")
PNPM = (".tools/*/*",)
COPIED = {"db.db", "lastKnownGood.json"}  # small files that their tools write to
LEND_AGAIN_S = 60


def package_cache(workdir: WorkDir) -> Path:
    return home() / "caches" / hashlib.sha256(os.fsencode(workdir.project)).hexdigest()[:16]


def variables(workdir: WorkDir, command: str) -> dict[str, str]:
    """The variables that point tools at the project's cache, to which this lends the user's downloads."""
    cache, cargo = package_cache(workdir), _users("CARGO_HOME", ".cargo")
    # Cargo also reads the `.cargo` of each folder above, and would take the same config twice.
    finds_config = cargo.name == ".cargo" and workdir.folder.is_relative_to(cargo.parent.resolve())
    env = {name: str(cache / folder) for name, folder in FOLDERS.items()}
    if not finds_config:
        env["CARGO_HOME"] += "-with-config"
        _lend(cargo, Path(env["CARGO_HOME"]), CARGO_CONFIG)
    _lend_downloads(workdir.project, cache, Path(env["CARGO_HOME"]), int(time.time()) // LEND_AGAIN_S)
    if (gradle := _users("GRADLE_USER_HOME", ".gradle") / "caches").is_dir():
        env["GRADLE_RO_DEP_CACHE"] = str(gradle)
    return env | (_pnpm(workdir, cache) if _may_use_pnpm(workdir, command) else {})


def substitutes(workdir: WorkDir, writable: list[Path]) -> dict[Path, Path]:
    """Shows the project's pnpm store at the path that `node_modules` came from, as pnpm insists."""
    store = _recorded_pnpm_store(workdir)
    if not store or not store.is_dir() or is_within(store.resolve(), [*writable, home(), workdir.project]):
        return {}
    ours = package_cache(workdir).with_suffix(".pnpm")  # where no command can swap it for a link
    ours.mkdir(exist_ok=True)
    return {store.resolve(): ours}


def _may_use_pnpm(workdir: WorkDir, command: str) -> bool:
    """Whether to give pnpm's settings, of which npm would warn at every command."""
    names = ("pnpm-lock.yaml", "pnpm-workspace.yaml", "node_modules/.modules.yaml")
    folders = up_to_repository(workdir.folder)
    return "pnpm" in command or any((folder / name).exists() for folder in folders for name in names)


def _pnpm(workdir: WorkDir, cache: Path) -> dict[str, str]:
    """Variables that keep pnpm's store out of the work, and forbid hard links, which would share edits."""
    store = _recorded_pnpm_store(workdir) or cache / "pnpm-store"
    settings = {"store_dir": str(store), "package_import_method": "clone-or-copy"}
    return {f"{tool}_config_{name}": value for tool in ("npm", "pnpm") for name, value in settings.items()}


def _recorded_pnpm_store(workdir: WorkDir) -> Path | None:
    for folder in up_to_repository(workdir.folder):
        if (record := folder / "node_modules/.modules.yaml").is_file():
            found = re.search(rb"""^\s*"?storeDir"?: ["']?(/[^\0\n]*?)["']?,?$""", record.read_bytes(), re.M)
            return Path(os.fsdecode(found[1])) if found else None
    return None


@functools.lru_cache(16)
def _lend_downloads(project: Path, cache: Path, cargo_home: Path, _period: int) -> None:
    _lend(_users("XDG_CACHE_HOME", ".cache"), cache, DOWNLOADS)
    _lend(_users("GRADLE_USER_HOME", ".gradle"), cache / FOLDERS["GRADLE_USER_HOME"], GRADLE)
    _lend(_users("PNPM_HOME", ".local/share/pnpm"), cache / FOLDERS["PNPM_HOME"], PNPM)
    if _has(project, "Cargo.toml"):  # there may be thousands
        _lend(_users("CARGO_HOME", ".cargo"), cargo_home, CRATES)
    if _has(project, "go.mod"):
        modules = _users("GOMODCACHE", str(_users("GOPATH", "go") / "pkg/mod"))
        _lend(modules, cache / FOLDERS["GOMODCACHE"], GO_MODULES)


def _lend(users: Path, ours: Path, patterns: tuple[str, ...]) -> None:
    """Adds what is missing, but not below a link, which a command may have pointed anywhere."""
    for source in (path for pattern in patterns for path in users.glob(pattern)):
        target = ours / source.relative_to(users)
        with suppress(OSError):  # the tool then downloads it again
            if target.exists() or target.parent.resolve() != target.parent:
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            if source.name in COPIED:
                shutil.copyfile(source, target)
            else:
                target.symlink_to(source)


def _users(variable: str, usual: str) -> Path:
    """Where the user's tool keeps its files."""
    return Path.home() / (os.environ.get(variable, "").partition(os.pathsep)[0] or usual)


def _has(project: Path, name: str) -> bool:
    """Whether such a file lies in the project, above it, or in one of its parts such as `packages/web`."""
    parts = (path for depth in ("*", "*/*") for path in project.glob(f"{depth}/{name}"))
    return any((folder / name).exists() for folder in up_to_repository(project)) or any(parts)
