"""Toolchains and files that look secret, as commands in the sandbox meet them."""

import os
import pwd
import shutil
import subprocess
from pathlib import Path

import pytest

from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.agents.tools.shell import obstacles
from mimoflow_desktop.worktrees import lifecycle


@pytest.fixture(autouse=True)
def confined(bench, monkeypatch):
    if sandbox.detect()[0] != "bubblewrap":
        pytest.skip(sandbox.report())
    for name in ("CARGO_HOME", "GOPATH", "GOMODCACHE", "PNPM_HOME", "GRADLE_USER_HOME"):
        monkeypatch.delenv(name, raising=False)
    bench.allow("bash")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def in_home(name, text=""):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_a_tracked_env_file_is_open_whatever_its_line_ends(bench):
    bench.file(".gitattributes", ".env.test text eol=crlf\n")
    bench.file(".env.test", "PORT=1\r\n")
    assert bench.sh("cat .env.test; git status --short", **bench.worktree()).stdout == "PORT=1\r\n"


@pytest.mark.parametrize("isolated", [True, False])
def test_what_a_command_wrote_stays_open_until_a_person_changes_it(bench, isolated):
    bench.file(".env.test", "A=1\n")
    place = bench.worktree()
    place = place if isolated else {}
    bench.sh("echo B=2 >> .env.test; echo made > test.key", **place)
    assert bench.sh("git add -A && cat .env.test test.key", **place).stdout == "A=1\nB=2\nmade\n"
    (place.get("root", bench.folder) / ".env.test").write_text("TOKEN=private\n")
    assert "private" not in bench.sh("cat .env.test", **place).stdout


def test_a_grant_does_not_outlast_itself(bench):
    bench.file(".env", "private\n")
    bench.allow("bash", "external:.env")
    assert bench.sh("echo more >> .env; cat .env").stdout == "private\nmore\n"
    bench.allow("bash")
    assert "external:.env" in bench.sh("cat .env").obstacle


@pytest.mark.parametrize("ignored", [".env\n", ""])
def test_an_included_env_file_names_its_grant_and_does_not_stop_a_commit(bench, ignored):
    bench.file(".gitignore", ignored)
    bench.file(".worktreeinclude", ".env\n")
    place = bench.worktree()
    bench.file(".env", "private\n")
    shutil.rmtree(place["root"])
    lifecycle.create(place["worktree"])
    assert not bench.sh("touch x && git add -A && git commit -qm mine", **place).code
    assert "--allow external:.env" in bench.sh("test -s .env", **place).stderr
    bench.allow("bash", "external:.env")
    assert bench.sh("cat .env", **place).stdout == "private\n"


@needs("git-crypt")
def test_an_encrypted_env_file_stays_hidden_and_does_not_stop_a_commit(bench):
    subprocess.run(["git-crypt", "init"], cwd=bench.folder, check=True, capture_output=True)
    bench.file(".gitattributes", ".env filter=git-crypt\n")
    bench.file(".env", "private\n")
    command = "cat .env; touch x && git add -A && git commit -qm mine && git show --name-only --format="
    assert bench.sh(command, **bench.worktree()).stdout == "x\n"


@pytest.mark.parametrize(
    ("rule", "seen"),
    [
        ("external:~/.npmrc", ["_auth=npm"]),
        ("external:~/.aws", ["config", "keys"]),
        ("external:~/.aws/*", ["config", "keys"]),
        ("external:~/.aws/config", ["config"]),
        ("external:~/other", []),
    ],
)
def test_a_granted_file_of_the_home_folder_can_be_read_and_no_other(bench, rule, seen):
    files = {".npmrc": "_auth=npm", ".aws/config": "config", ".aws/keys": "keys", ".ssh/id": "ssh"}
    for name, text in files.items():
        in_home(name, f"{text}\n")
    bench.allow("bash", rule)
    command = (
        "cd; for name in .npmrc .aws/config .aws/keys .ssh/id; do echo written >> $name; cat $name; done"
    )
    assert bench.sh(command).stdout.split() == seen


@pytest.mark.parametrize(
    ("users", "ours"),
    [
        (".cache/ms-playwright/chromium-1200/chrome", "$XDG_CACHE_HOME/ms-playwright/chromium-1200/chrome"),
        (".cache/node/corepack/v1/yarn/4.0.0/yarn.js", "$XDG_CACHE_HOME/node/corepack/v1/yarn/4.0.0/yarn.js"),
        (".cargo/registry/cache/site/a-1.crate", "$CARGO_HOME/registry/cache/site/a-1.crate"),
        ("go/pkg/mod/cache/download/a/b/@v/v1.zip", "$GOMODCACHE/cache/download/a/b/@v/v1.zip"),
        (".gradle/gradle.properties", "$GRADLE_USER_HOME/gradle.properties"),
    ],
)
def test_the_users_downloads_are_found_and_cannot_be_changed(bench, users, ours):
    bench.file("Cargo.toml"), bench.file("server/go.mod")
    in_home(users, "downloaded")
    assert bench.sh(f'echo changed > "{ours}"; cat "{ours}"').stdout == "downloaded"


@needs("cargo")
@pytest.mark.parametrize("isolated", [True, False], ids=["below-home", "elsewhere"])
def test_the_users_cargo_config_applies_once(bench, monkeypatch, isolated):
    monkeypatch.setenv(
        "RUSTUP_HOME", os.environ.get("RUSTUP_HOME", f"{pwd.getpwuid(os.getuid()).pw_dir}/.rustup")
    )
    in_home(".cargo/config.toml", '[alias]\nmine = ["version"]\n')  # lists from two files are joined
    assert bench.sh("cargo mine", **bench.worktree() if isolated else {}).stdout.startswith("cargo 1.")


@needs("npm")
def test_npm_meets_none_of_pnpms_settings_in_a_project_with_no_lock_file(bench):
    bench.file("package.json", '{"scripts": {"test": "env"}}')
    done = bench.sh("npm test --no-update-notifier", **bench.worktree())
    assert done.code == 0 and "store_dir" not in done.stdout and "store-dir" not in done.stderr


@needs("pnpm")
@pytest.mark.parametrize("installed", [True, False])
def test_pnpm_adds_a_package_and_leaves_the_users_store_alone(bench, site, monkeypatch, installed):
    monkeypatch.setenv("npm_config_update_notifier", "false")
    monkeypatch.setenv("npm_config_registry", site.url)
    bench.file("package.json", '{"name": "app", "dependencies": {"dep": "file:dep.tgz"}}')
    bench.file(".gitignore", "node_modules\n")
    for name in ("dep", "new"):
        bench.file("package/package.json", f'{{"name": "{name}", "version": "1.0.0"}}')
        subprocess.run(["tar", "czf", f"{name}.tgz", "package"], cwd=bench.folder, check=True)
    install = ["pnpm", "install", "--offline"] + ([] if installed else ["--lockfile-only"])
    subprocess.run(install, cwd=bench.folder, check=True)
    before = sorted(Path.home().glob(".local/share/pnpm/**/*"))
    done = bench.sh("pnpm add --offline ./new.tgz >&2 && git status --short", **bench.worktree())
    assert done.stdout.split() == ["M", "package.json", "M", "pnpm-lock.yaml"], done.stderr
    assert sorted(Path.home().glob(".local/share/pnpm/**/*")) == before


@pytest.mark.parametrize(
    "output",
    [
        "curl: (6) Could not resolve host: example.invalid",
        "npm error code EAI_AGAIN",
        "[Errno -3] Temporary failure in name resolution",
        "[Errno 8] nodename nor servname provided, or not known",
        "dial tcp: lookup example.invalid: no such host",
        "warning: spurious network error: [6] Couldn't resolve host name",
        "java.net.UnknownHostException: example.invalid",
    ],
)
def test_each_toolchains_words_for_no_network_are_known(output):
    assert "--allow web" in obstacles.explain(output, network=False, hidden={})
    assert not obstacles.explain(output, network=True, hidden={})


def test_no_network_is_named_behind_a_pipe_but_not_for_other_failures(bench, site):
    bench.file("errors.txt", "ENOTFOUND\n")
    assert "--allow web" in bench.sh(f"git ls-remote {site.url} 2>&1 | tail -3").obstacle
    assert [bench.sh(command).obstacle for command in ("cat errors.txt | head", "ls missing")] == ["", ""]
