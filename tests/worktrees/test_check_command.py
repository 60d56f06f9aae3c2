import json
import shlex
import subprocess
import sys

import pytest

from mimoflow_desktop.worktrees.project_commands import propose_check

PYTEST = {"pyproject.toml": "[tool.pytest]", "tests/test_a.py": ""}
UNITTEST = "import unittest\nclass T(unittest.TestCase):\n    def test(self): self.fail('it ran')\n"
VENV = {".venv/pyvenv.cfg": ""}


def package(at="", **scripts):
    return {f"{at}package.json": json.dumps({"scripts": scripts})}


@pytest.fixture
def lay_out(project):
    def write(files):
        for name, text in files.items():
            project.write(name, text)
        return project.path

    return write


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({}, ""),
        (PYTEST | VENV | {"uv.lock": "", "Makefile": "test:\n"}, ".venv/bin/python -m pytest -q"),
        (PYTEST | {"venv/pyvenv.cfg": "", "venv/Scripts/pytest.exe": ""}, "venv/Scripts/python -m pytest -q"),
        (PYTEST | {"uv.lock": ""}, "uv run --frozen python -m pytest -q"),
        (PYTEST | {"poetry.lock": ""}, "poetry run python -m pytest -q"),
        (VENV | {"setup.py": "", "tests/test_a.py": "def test(): pass"}, ".venv/bin/python -m pytest -q"),
        (VENV | {"manage.py": "", "shop/tests.py": ""}, ".venv/bin/python manage.py test"),
        (VENV | {"pyproject.toml": ""}, ""),
        (package(test="mocha"), "npm test"),
        ({"package.json": '\ufeff{"scripts": {"test": "jest"}}', "yarn.lock": ""}, "yarn test"),
        ({"package.json": '{"packageManager": "pnpm@9", "scripts": {"test": "x"}}'}, "pnpm test"),
        (package(test="x") | {"bun.lock": ""}, "bun run test"),
        (package(test="vitest", typecheck="tsc"), "npm run typecheck && npm test"),
        (package(test="react-scripts test"), "CI=true npm test"),
        (package(**{"test": "jest --watch", "test:ci": "jest"}), "npm run test:ci"),
        (package(test='echo "Error: no test specified" && exit 1'), ""),
        ({"package.json": "{ not json"}, ""),
        (package("libs/a/", test="x") | {"pnpm-workspace.yaml": "", "pnpm-lock.yaml": ""}, "pnpm -r test"),
        (
            package("a/", test="x") | {"package.json": '{"workspaces": []}'},
            "npm test --workspaces --if-present",
        ),
        (package("node_modules/a/", test="x") | {"package.json": '{"workspaces": []}'}, ""),
        ({"Cargo.toml": "[package]"}, "cargo test"),
        ({"Cargo.toml": "[workspace]"} | package(test="x"), "npm test && cargo test --workspace"),
        ({"go.mod": ""}, "go test ./..."),
        ({"pom.xml": "", "mvnw": ""}, "./mvnw -q test"),
        ({"Makefile": "test := 1\r\ncheck: all\r\n"}, "make check"),
        ({"api/go.mod": ""} | package("web/", test="x"), "(cd api && go test ./...) && (cd web && npm test)"),
    ],
)
def test_the_check_is_proposed_from_the_projects_files(lay_out, files, command):
    assert propose_check(lay_out(files)) == command


def test_a_folder_inside_a_repository_has_its_own_tests_or_those_above_it(lay_out):
    top = lay_out(VENV | {f"lib/{name}": text for name, text in PYTEST.items()} | {"go.mod": "", "cmd/a": ""})
    assert propose_check(top / "lib") == "../.venv/bin/python -m pytest -q"
    assert propose_check(top / "cmd") == "(cd ../ && go test ./...)"


def test_an_environment_that_pipenv_keeps_elsewhere_is_named_in_full(lay_out, tmp_path, monkeypatch):
    top = lay_out(PYTEST | {"Pipfile": ""})
    (environment := tmp_path / "my envs/shop-x").mkdir(parents=True)
    (environment / ".project").write_text(str(top))
    monkeypatch.setenv("WORKON_HOME", str(environment.parent))
    assert shlex.split(propose_check(top))[0] == (environment / "bin/python").as_posix()


@pytest.mark.parametrize(
    "files", [["test_a.py"], ["tests/test_a.py"], ["tests/test_a.py", "tests/__init__.py"]]
)
def test_the_command_for_unittest_finds_the_tests(lay_out, files):
    top = lay_out({"setup.py": ""} | dict.fromkeys(files, UNITTEST))
    done = subprocess.run(
        [sys.executable, *shlex.split(propose_check(top))[1:]], cwd=top, capture_output=True
    )
    assert b"it ran" in done.stderr
