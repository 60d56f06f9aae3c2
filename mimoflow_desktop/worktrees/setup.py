"""Proposes the command that gives a worktree its own dependencies."""

from pathlib import Path

from mimoflow_desktop.core.paths import up_to_repository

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


def propose_setup(workspace: Path) -> str | None:
    """A command to run in the worktree's copy of the workspace, from each language's nearest lock file."""
    chain = up_to_repository(workspace)
    commands = []
    for installers in INSTALLERS:
        found = (
            f"(cd {'../' * up} && {command})" if up else command
            for up, place in enumerate(chain)
            for lock, command in installers.items()
            if (place / lock).is_file()
        )
        if command := next(found, None):
            commands.append(command)
    return " && ".join(commands) or None
