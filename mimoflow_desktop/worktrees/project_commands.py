"""Proposes a project's check and setup commands. It only reads files, and runs none of them."""

import base64
import hashlib
import json
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from mimoflow_desktop.core.paths import up_to_repository
from mimoflow_desktop.core.values import Json

PYTHON_SETTINGS = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "pytest.ini", "Pipfile", "manage.py")
PYTHON_RUNNERS = {
    "uv.lock": "uv run --frozen",
    "poetry.lock": "poetry run",
    "pdm.lock": "pdm run",
    "Pipfile": "pipenv run",
}
PYTHON_TESTS = ("test*.py", "*_test.py", "*/test*.py", "tests/*/test*.py", "*/tests/test*.py", "src/*/tests")
NODE_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
# For each other toolchain, the paths that show it and their commands, best first.
TOOLCHAINS = (
    {"go.mod": "go test ./..."},
    {"mvnw": "./mvnw -q test", "pom.xml": "mvn -q test"},
    {"gradlew": "./gradlew test", "build.gradle*": "gradle test"},
    {".rspec": "bundle exec rspec", "test/test_helper.rb": "bundle exec rake test"},
    {"vendor/bin/pest": "vendor/bin/pest", "phpunit.xml*": "vendor/bin/phpunit"},
    {"deno.json*": "deno test"},
    {"mix.exs": "mix test"},
    {"*.sln": "dotnet test"},
    {"Package.swift": "swift test"},
)
TASK_RUNNERS = {"GNUmakefile": "make", "Makefile": "make", "justfile": "just", "Justfile": "just"}
PARTS = ("backend", "server", "api", "frontend", "client", "web", "app")  # folders that may be projects
# For each language, its lock files, best first.
INSTALLERS = (
    {
        "uv.lock": "uv sync --frozen",
        "poetry.lock": "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install",
        "pdm.lock": "pdm sync",
        "Pipfile.lock": "PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev",
        "requirements.txt": "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt",
    },
    {
        "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
        "bun.lock": "bun install --frozen-lockfile",
        "bun.lockb": "bun install --frozen-lockfile",
        "yarn.lock": "yarn install --frozen-lockfile",
        "package-lock.json": "npm ci",
    },
    {"Cargo.lock": "cargo fetch --locked"},
    {"go.sum": "go mod download"},
    {"Gemfile.lock": "bundle config set --local path vendor/bundle && bundle install"},
    {"composer.lock": "composer install"},
)


def propose_check(workspace: Path) -> str:
    """A command to run in a worktree's copy of the workspace, or "" if no tests are recognised.

    It is that of the nearest folder with tests, or else those of folders such as `backend` together.
    """
    for up, folder in enumerate(up_to_repository(workspace)):
        if command := _command_for(folder):
            return _from_above(command, up)
    parts = ((name, _command_for(workspace / name)) for name in PARTS)
    return " && ".join(f"(cd {name} && {command})" for name, command in parts if command)


def _from_above(command: str, levels: int) -> str:
    return f"(cd {'../' * levels} && {command})" if levels else command


def _command_for(folder: Path) -> str:
    """The test command of each language in a folder. Make comes last, since it often installs packages."""
    commands = [_python(folder), _node(folder), _cargo(folder)]
    for toolchain in TOOLCHAINS:
        commands.append(next((command for sign, command in toolchain.items() if any(folder.glob(sign))), ""))
    return " && ".join(filter(None, commands)) or _task_runner(folder)


def _python(folder: Path) -> str:
    settings = [path for name in (*PYTHON_SETTINGS, "requirements*.txt") for path in folder.glob(name)]
    if not settings:
        return ""
    tests = [path for pattern in PYTHON_TESTS for path in folder.glob(pattern)]
    names_pytest = any("pytest" in path.name + _text(path) for path in settings)
    if not tests and not any(re.search(r"\[(tool[.:])?pytest", _text(path)) for path in settings):
        return ""
    environment = next(_environments(folder), None)
    python = _interpreter(folder, environment)
    if (folder / "manage.py").is_file() and not names_pytest:
        return f"{python} manage.py test"
    has_pytest = names_pytest or (environment and any(environment.glob("*/pytest*")))
    # On tests that are not its own, unittest finds nothing and may still exit with 0.
    case = None if has_pytest else next((path for path in tests if "unittest" in _text(path)), None)
    if not case:
        return f"{python} -m pytest -q"
    if case.parent == folder or (case.parent / "__init__.py").is_file():
        return f"{python} -m unittest"
    return f"{python} -m unittest discover -s {shlex.quote(case.parent.relative_to(folder).as_posix())}"


def _environments(folder: Path) -> Iterator[Path]:
    """The project's virtual environments, best first."""
    for place in up_to_repository(folder):
        yield from (
            place / name for name in (".venv", "venv", "env") if (place / name / "pyvenv.cfg").exists()
        )
    yield from managed_environments(folder)


def managed_environments(folder: Path) -> Iterator[Path]:
    """The environments that Poetry and Pipenv keep elsewhere for a project, best first.

    Both name them after the project's path, so from a worktree they would not find them.
    """
    digest = hashlib.sha256(os.fsencode(os.path.normcase(folder.resolve()))).digest()
    cache = os.environ.get("POETRY_CACHE_DIR") or platformdirs.user_cache_dir("pypoetry", appauthor=False)
    poetry = Path(os.environ.get("POETRY_VIRTUALENVS_PATH") or Path(cache, "virtualenvs"))
    made = poetry.glob(f"*-{base64.urlsafe_b64encode(digest).decode()[:8]}-py*")
    yield from sorted(made, key=os.path.getmtime, reverse=True)
    pipenv = Path(os.environ.get("WORKON_HOME") or Path.home() / ".local/share/virtualenvs")
    yield from (mark.parent for mark in pipenv.glob("*/.project") if _text(mark).strip() == str(folder))


def _interpreter(folder: Path, environment: Path | None) -> str:
    if environment:
        python = environment / ("Scripts/python" if (environment / "Scripts").is_dir() else "bin/python")
        if environment.parent in up_to_repository(folder):  # relative, so that it is the worktree's own
            python = Path(os.path.relpath(python, folder))
        return shlex.quote(python.as_posix())
    if runner := next((runner for lock, runner in PYTHON_RUNNERS.items() if (folder / lock).is_file()), ""):
        return f"{runner} python"
    return "python" if shutil.which("python") else "python3"


def _node(folder: Path) -> str:
    manifest, manager = _manifest(folder), _package_manager(folder)
    scripts = manifest.get("scripts", {})
    if script := _test_script(manifest):
        test = f"{manager} test" if script == "test" and manager != "bun" else f"{manager} run {script}"
        if re.search(r"(react-scripts|craco) test", scripts[script]):  # these watch files, except in CI
            test = f"CI=true {test}"
    elif not (test := _workspace_tests(folder, manifest, manager)):
        return ""
    types = next((name for name in ("typecheck", "type-check") if name in scripts), "")
    return f"{manager} run {types} && {test}" if types else test


def _test_script(manifest: Json) -> str:
    """The name of the script that runs the tests once."""
    for name in ("test", "test:run", "test:ci", "test:unit"):
        script = manifest.get("scripts", {}).get(name)
        if script and not re.search(r"no test specified|--watch(All)?(\s|$)", str(script)):
            return name
    return ""


def _workspace_tests(folder: Path, manifest: Json, manager: str) -> str:
    """The command for a monorepo whose packages have tests, though its root has no script for them."""
    if "workspaces" not in manifest and not (folder / "pnpm-workspace.yaml").is_file():
        return ""
    packages = (path.parent for path in (*folder.glob("*/package.json"), *folder.glob("*/*/package.json")))
    if not any(
        _test_script(_manifest(each)) == "test" for each in packages if "node_modules" not in each.parts
    ):
        return ""
    if manager == "yarn" and (folder / ".yarnrc.yml").is_file():
        return "yarn workspaces foreach -A run test"
    own = {"pnpm": "pnpm -r test", "bun": "bun run --filter '*' test"}
    return own.get(manager, "npm test --workspaces --if-present")  # Yarn 1 fails on a package with no tests


def _package_manager(folder: Path) -> str:
    for place in up_to_repository(folder):
        named = str(_manifest(place).get("packageManager", "")).partition("@")[0]
        if named in ("npm", *NODE_LOCKS.values()):
            return named
        if locked := next((name for lock, name in NODE_LOCKS.items() if (place / lock).is_file()), ""):
            return locked
    return "npm"


def _manifest(folder: Path) -> Json:
    try:
        manifest = json.loads(_text(folder / "package.json"))
    except ValueError:
        return {}
    return manifest if isinstance(manifest, dict) and isinstance(manifest.get("scripts", {}), dict) else {}


def _cargo(folder: Path) -> str:
    if not (manifest := _text(folder / "Cargo.toml")):
        return ""
    return "cargo test --workspace" if "[workspace]" in manifest else "cargo test"


def _task_runner(folder: Path) -> str:
    for name, program in TASK_RUNNERS.items():
        for target in ("test", "tests", "check"):
            if re.search(rf"(?m)^{target}\s*:(?!=)", _text(folder / name)):
                return f"{program} {target}"
    return ""


def _text(path: Path) -> str:
    """A file's text, or nothing if it cannot be read."""
    try:
        return path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    except OSError:
        return ""


def propose_setup(workspace: Path) -> str | None:
    """A command to run in the worktree's copy of the workspace, from each language's nearest lock file."""
    chain = up_to_repository(workspace)
    commands = []
    for installers in INSTALLERS:
        found = (
            _from_above(command, up)
            for up, place in enumerate(chain)
            for lock, command in installers.items()
            if (place / lock).is_file()
        )
        if command := next(found, None):
            commands.append(command)
    return " && ".join(commands) or None
