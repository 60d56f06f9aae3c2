import asyncio
import os
import re
import shlex
import socket
import sys
import tempfile
import uuid
from pathlib import Path

import psutil
import pytest

from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.agents.permissions.sandbox import landlock, seatbelt
from mimoflow_desktop.agents.tools.shell.commands import KEPT_BYTES, run_command
from mimoflow_desktop.core.questions import Denied
from mimoflow_desktop.worktrees import folder, lifecycle, repository
from support.project import until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's sandboxes")
only_bubblewrap = pytest.mark.parametrize("means", ["bubblewrap"], indirect=True)
PYTHON = shlex.quote(str(Path(sys.executable).resolve()))


@pytest.fixture(params=["bubblewrap", "landlock"])
def means(request, bench, monkeypatch):
    if request.param == "bubblewrap" and sandbox.detect()[0] != "bubblewrap":
        pytest.skip(sandbox.report())
    if request.param == "landlock" and landlock.version() < 4:
        pytest.skip("this kernel's Landlock is missing or too old")
    monkeypatch.setattr(sandbox, "detect", lambda: (request.param, "of the test"))
    bench.allow("bash")
    return request.param


@pytest.fixture
def outside():
    """Not under /tmp, which a command cannot even see."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        yield Path(folder)


def alive(mark):
    return [each for each in psutil.process_iter(["cmdline"]) if mark in (each.info["cmdline"] or [])]


def test_streams_and_exit_code(bench, means):
    done = bench.sh(r"echo 你好; printf '\377' >&2; yes | head -1; exit 3")
    assert (done.code, done.stdout, done.stderr, done.timed_out) == (3, "你好\ny\n", "\ufffd", False)
    assert "你好" in "".join(bench.pieces)
    assert (bench.changes, bench.needs[0].confined) == ([False], means == "bubblewrap")


def test_nothing_runs_without_permission(bench):
    with pytest.raises(Denied):
        bench.sh("touch ran")
    assert (bench.changes, (bench.folder / "ran").exists()) == ([], False)


def test_writes_stay_in_the_workspace_and_added_folders(bench, means, outside, home):
    command = f"touch inside {outside}/x ../x ~/x {home}/settings.toml; mkdir $PIP_CACHE_DIR"
    bench.sh(command)
    assert (bench.folder / "inside").exists() and list(home.glob("caches/*/pip"))
    escapes = (outside / "x", bench.folder.parent / "x", Path.home() / "x", home / "settings.toml")
    assert not any(path.exists() for path in escapes)
    bench.configure(writable=[str(outside)])
    bench.sh(command)
    assert ((outside / "x").exists(), bench.changes) == (True, [False, True])


def test_read_only_includes_the_shell(bench, means):
    bench.allow("all", "external")
    box = bench.box(read_only=True)
    result = bench.call("bash", command="cat a.txt; echo 1 > $TMPDIR/t && cat $TMPDIR/t; : > a.txt; touch b")
    assert result.text.startswith("alpha\n1\n") and result.failed
    assert ((bench.folder / "a.txt").read_text(), (bench.folder / "b").exists()) == ("alpha\n", False)
    assert bench.call("bash", box, command="touch b", outside_sandbox=True).refused


def test_each_agent_has_a_temp_folder_until_it_ends(bench, means):
    one, other = bench.box(), bench.box()
    folder = Path(bench.call("bash", one, command="echo kept > $TMPDIR/note; echo $TMPDIR").text)
    assert bench.call("bash", one, command="cat $TMPDIR/note").text == "kept"
    assert bench.call("read", one, path="$TMPDIR/note").text == "1\tkept"
    assert bench.call("bash", other, command=f"cat $TMPDIR/note || echo x > {folder}/note").failed
    bench.wait(one.close())
    assert not folder.exists()


def test_keys_and_credential_stores_are_hidden(bench, means, home, monkeypatch):
    for name in ("OPENAI_API_KEY", "GH_TOKEN"):
        monkeypatch.setenv(name, f"secret of {name}")
    for path in (Path.home() / ".ssh/id", Path.home() / ".netrc", home / "settings.toml"):
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"secret in {path.name}\n")
    command = "cat ~/.ssh/id ~/.netrc $MIMOFLOW_HOME/settings.toml ~/.gitconfig; env"
    printed = bench.sh(command).stdout
    assert "secret" not in printed and "[user]" in printed
    assert bench.sh(f"cat /proc/{psutil.Process().pid}/environ").code
    bench.allow("bash", "external:cat *", "external:env")
    printed = bench.sh(command).stdout
    assert "secret in id" in printed and "secret of GH_TOKEN" in printed and "OPENAI_API_KEY" not in printed
    assert bench.changes == [False, False, True]
    bench.allow("external")
    assert bench.call("read", path="/proc/self/environ").refused


def test_an_agent_must_be_approved_to_leave_the_sandbox(bench, means, outside):
    bench.allow("all")
    assert bench.call("bash", command=f"touch {outside}/x", outside_sandbox=True).refused
    assert not (outside / "x").exists()


@only_bubblewrap
def test_secret_files_are_hidden_unless_granted_or_committed(bench, means):
    bench.file(".env.test", "public\n")
    bench.git("add", "-A")
    bench.file(".gitignore", ".env\n")
    secret = bench.file("api/.env", "private\n")
    assert (
        bench.sh("cat api/.env .env.test; rm api/.env; git add -A && echo added").stdout == "public\nadded\n"
    )
    assert secret.read_text() == "private\n"
    bench.allow("bash", "external:api/.env")
    assert bench.sh("cat api/.env").stdout == "private\n"


@only_bubblewrap
def test_a_secret_is_hidden_however_many_files_come_before_it(bench, means):
    empty = bench.file("data/empty", "")
    for number in range(51_000):
        os.link(empty, f"{empty}{number}")
    bench.file("services/api/.env", "private\n")
    assert bench.sh("cat services/api/.env; echo ran").stdout == "ran\n"


@only_bubblewrap
def test_git_works_but_its_hooks_and_config_are_frozen(bench, means):
    git = bench.folder / ".git"
    config = (git / "config").read_text()
    assert bench.sh("git add -A && git commit -qm mine").code == 0
    for command in ("git config a.b c", "touch .git/hooks/x", "mv .git/hooks .git/old", "mv .git old"):
        assert bench.sh(command).code, command
    bench.sh("echo ../elsewhere > .git/commondir")
    assert ((git / "config").read_text(), list((git / "hooks").iterdir())) == (config, [])
    assert bench.git("log", "--format=%s") == "mine"


@pytest.mark.parametrize("subfolder", ["", "src"])
def test_an_isolated_agent_commits_to_its_own_repository_only(bench, means, subfolder):
    bench.file("src/b.txt")
    place = bench.worktree(subfolder)
    done = bench.sh("echo x > x && git add -A && git commit -qm mine && git branch -f main", **place)
    assert done.code == 0, done.stderr
    for command in ("update-ref refs/heads/main HEAD", "config a.b c", "hash-object -w x"):
        assert bench.sh(f"git --git-dir='{bench.folder}/.git' {command}", **place).code, command
    lifecycle.commit_work(place["worktree"], "")
    refs = ("main", place["worktree"].branch)
    assert [bench.git("log", "-1", "--format=%s", ref) for ref in refs] == ["first", "mine"]


@only_bubblewrap
@pytest.mark.parametrize("subfolder", ["", "src"])
def test_what_a_command_installs_in_a_worktree_never_reaches_a_persons_git(bench, means, subfolder):
    bench.file("src/b.txt")
    place = bench.worktree(subfolder)
    top = place["worktree"].directory
    hook = f"{top}/.git/hooks/commit-msg"
    install = f"git config a.b c && echo 'echo hooked > $1' > {hook} && chmod +x {hook}"
    assert not bench.sh(install, **place).code
    work = "touch x && git stash -uq && git commit -qm mine --allow-empty && git gc -q && git fsck >&2"
    assert bench.sh(f"{work} && git config a.b", **place).stdout == "c\n"
    for command in ("echo >> .git/config", "rm .git/commondir", "mv .git/hooks .git/old", "mv .git old"):
        assert bench.sh(f"cd {top} && {command}", **place).code, command
    seen = (bench.sh(f"cat {top}/.git/commondir", **place).stdout, Path(top, ".git/commondir").read_text())
    assert all(path.startswith("./") for path in seen)  # or libgit2 finds no repository
    bench.git("-C", top, "commit", "-qm", "by hand", "--allow-empty")
    assert bench.git("-C", top, "log", "-2", "--format=%s") == "by hand\nhooked"
    assert bench.git("-C", top, "stash", "list") and "a.b" not in bench.git("-C", top, "config", "-l")
    lifecycle.commit_work(place["worktree"], "")
    assert bench.sh(f"git config a.b || test -e {hook}", **place).code


def test_a_kill_while_a_worktrees_hooks_are_put_back_loses_none(bench, means, monkeypatch):
    hook = bench.folder / ".git/hooks/commit-msg"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\necho hooked > $1\n")
    hook.chmod(0o755)
    place = bench.worktree()
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(repository, "_copy", lambda *_: sys.exit())
        folder.reset_settings(place["worktree"])
    assert (
        bench.sh("git commit -qm mine --allow-empty && git log -1 --format=%s", **place).stdout == "hooked\n"
    )


def test_a_command_is_given_no_opinion_on_colours_or_pagers(bench, means, monkeypatch):
    for name in ("NO_COLOR", "PAGER", "TEMP", "TMP"):
        monkeypatch.delenv(name, raising=False)
    assert bench.sh("echo $NO_COLOR$PAGER$TEMP$TMP").stdout == "\n"


def test_a_hook_written_in_the_sandbox_never_runs_outside_it(bench, means, outside):
    place = bench.worktree()
    hook = ".git/hooks/post-commit"
    assert not bench.sh(f"echo 'touch {outside}/ran' > {hook} && chmod +x {hook}", **place).code
    bench.allow("bash", "external:git commit *")
    assert not bench.sh("git commit -qm mine --allow-empty", **place).code
    assert not (outside / "ran").exists()


@only_bubblewrap
def test_a_workspace_that_holds_the_users_stores_cannot_uncover_them(bench, means):
    user = Path.home()
    (user / ".config/gh").mkdir(parents=True)
    (user / ".config/gh/hosts").write_text("private")
    place = {"project": user, "folder": user, "root": user}
    bench.sh("mv .config moved; echo '[alias]' > .gitconfig; touch mimoflow/settings.toml new", **place)
    assert "private" not in bench.sh("grep -r privat .", **place).stdout
    assert [(user / name).exists() for name in ("new", "mimoflow/settings.toml")] == [True, False]
    assert "[user]" in (user / ".gitconfig").read_text()


def test_a_root_that_became_a_link_is_refused(bench, means, outside):
    narrowed = bench.folder / "sub"
    narrowed.symlink_to(outside)
    with pytest.raises(Denied, match="link"):
        bench.sh("touch x", folder=narrowed, root=narrowed)


def test_an_agent_socket_such_as_ssh_agents_is_out_of_reach(bench, means):
    if means == "landlock" and landlock.version() < 9:
        pytest.skip("this kernel's Landlock does not cover sockets")
    bench.allow("all")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/agent")
        listener.listen()
        command = f"{PYTHON} -c \"import socket as s; s.socket(s.AF_UNIX).connect('{folder}/agent')\""
        assert re.search("FileNotFoundError|PermissionError", bench.sh(command).stderr)
        bench.allow("all", "external")
        assert bench.sh(command).code == 0


def test_the_network_needs_web(bench, means, site):
    connect = f"exec 3<>/dev/tcp/127.0.0.1/{site.server_port}"
    bench.allow("bash", "web:a.example")
    assert bench.sh(connect).code
    bench.allow("bash", "web")
    assert bench.sh(connect).code == 0


@only_bubblewrap
def test_a_command_has_its_own_loopback_and_tmp(bench, means):
    code = (
        "import socket as s; own = s.create_server(('127.0.0.1', 0)); s.create_connection(own.getsockname())"
    )
    assert bench.sh(f'{PYTHON} -c "{code}"').code == 0
    name = Path("/tmp", uuid.uuid4().hex)
    bench.call("bash", command=f"echo mine > {name}")
    assert (bench.call("bash", command=f"cat {name}").text, name.exists()) == ("mine", False)


@only_bubblewrap
def test_programs_are_found_through_a_link_or_a_folder_in_the_real_tmp(bench, means, outside, monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as shells, tempfile.TemporaryDirectory(dir="/tmp") as tools:
        for program in (outside / "bin/linked", Path(tools, ".bin/installed")):
            program.parent.mkdir()
            program.write_text(f"#!/bin/sh\necho {program.name}")
            program.chmod(0o755)
        Path(shells, "1").symlink_to(outside)
        monkeypatch.setenv("PATH", f"{shells}/1/bin:{tools}/.bin:{os.environ['PATH']}")
        assert bench.sh("linked; installed").stdout.split() == ["linked", "installed"]


def out_of_time(bench, command):
    """Once it has printed something, however slowly this machine starts it."""
    for seconds in (0.5, 4, 30):
        if (done := bench.sh(command, seconds)).stdout:
            break
    return done


@pytest.mark.parametrize("start", ["", "setsid"])
@pytest.mark.parametrize("ending", ["exit", "timeout", "cancel"])
def test_no_process_outlives_its_command_even_in_a_session_of_its_own(bench, means, start, ending):
    mark = f"99.{uuid.uuid4().int}"
    command = f"rm -f up; {start} sh -c 'touch up; exec sleep {mark}' & until [ -e up ]; do :; done; echo up"

    async def cancelled():
        task = asyncio.create_task(run_command(f"{command}; wait", bench.place(), bench, bench.settings, 60))
        while not (alive(mark) or task.done()):
            await asyncio.sleep(0.01)
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled()

    if ending == "cancel":
        assert bench.wait(cancelled())
    else:
        done = bench.sh(command, 60) if ending == "exit" else out_of_time(bench, f"{command}; sleep 99")
        assert (done.stdout, done.timed_out) == ("up\n", ending == "timeout")
    until(lambda: not alive(mark))


def test_a_flood_is_bounded_and_long_output_can_be_read_on(bench):
    bench.allow("bash")
    flood = bench.sh("echo first; yes | head -c 30000000; echo last").stdout
    assert flood.startswith("first") and flood.endswith("last\n") and "were dropped" in flood
    assert len(flood) < 3 * KEPT_BYTES
    text = bench.call("bash", command="seq 50000").text
    saved = re.search(r"All of it is in (\S+):", text)[1]
    assert len(text) < 30_000 and text.endswith("\n50000")
    assert bench.call("read", path=saved, offset=25000, limit=1).text.startswith("25000\t25000\n")


def test_with_no_sandbox_commands_say_so_and_read_only_agents_have_no_shell(bench, monkeypatch):
    monkeypatch.setattr(sandbox, "detect", lambda: ("none", "there is none"))
    bench.allow("bash")
    assert bench.sh("echo hi").stdout == "hi\n"
    assert (bench.needs[0].confined, bench.changes) == (False, [True])
    assert bench.call("bash", bench.box(read_only=True), command="true").refused
    assert "not confined. bubblewrap does not work (there is none)" in sandbox.report()


def test_without_bubblewrap_landlock_is_chosen(monkeypatch):
    monkeypatch.setenv("PATH", "")
    expected = "landlock" if landlock.version() >= landlock.OLDEST else "none"
    assert sandbox.detect.__wrapped__()[0] == expected


def test_the_macos_profile_takes_paths_as_parameters():
    root = Path('/a "b")')
    argv = seatbelt.wrapper(sandbox.Plan(root, root, [root], [root / "hooks"], [], [], network=False))
    assert argv[1:4] == ["-DT0=/tmp", f"-DP0={root}", f"-DP1={root}/hooks"]
    assert argv[-1].endswith('(deny file-write* (subpath (param "P1")))') and str(root) not in argv[-1]


def test_the_macos_profile_opens_the_temp_folders_but_not_a_read_only_workspace_there(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(os, "confstr", {65537: f"{tmp_path}/T/"}.get)
    work = tmp_path / "T/work"
    *parameters, _, profile = seatbelt.wrapper(sandbox.Plan(work, work, [], [], [], [work], network=False))
    assert parameters[1:] == ["-DT0=/tmp", f"-DT1={tmp_path}/T", f"-DP0={work}"]
    opened = profile.index('(allow file-write* (subpath (param "T1")))')
    assert opened < profile.index("mimoflow-") < profile.index('(deny file-write* (subpath (param "P0")))')


def test_a_command_that_cannot_start_says_why(bench, monkeypatch):
    monkeypatch.setattr(sandbox, "detect", lambda: ("none", ""))
    bench.allow("bash")
    done = bench.sh("true", folder=bench.folder / "gone")
    assert done.code == 126 and "gone" in done.stderr
