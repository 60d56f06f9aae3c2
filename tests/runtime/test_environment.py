"""A worktree gets the checkout's ignored files, and its commands see its own code."""

import base64
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from mimoflow_desktop.agents.permissions import sandbox
from mimoflow_desktop.runtime.primitives.worktrees import KEPT_READY
from mimoflow_desktop.worktrees.environment import copying, listing
from support.scripts import MODEL

SHOP_TEST = (
    "import pkgutil, shop\n"
    "for module in pkgutil.iter_modules(shop.__path__): __import__('shop.' + module.name)\n"
)
FINDER = """
import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {!r}) if name == "shop" else None
sys.meta_path.append(Finder)
"""


@pytest.fixture(params=["bubblewrap", "landlock", "none"])
def means(request, monkeypatch):
    if request.param == "bubblewrap" and sandbox.detect()[0] != "bubblewrap":
        pytest.skip(sandbox.report())
    if request.param == "landlock":
        from mimoflow_desktop.agents.permissions.sandbox import landlock

        if landlock.version() < 4:
            pytest.skip("this kernel's Landlock is missing or too old")
    monkeypatch.setattr(sandbox, "detect", lambda: (request.param, "of the test"))
    return request.param


@pytest.fixture
def outside():
    """Not under /tmp, which the sandbox replaces."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        yield Path(folder)


def ignoring(project, *patterns):
    project.write(".gitignore", "".join(f"{pattern}\n" for pattern in patterns))
    project.commit()


def install(project, venv, *, by_finder=False):
    """An editable install with a generated file and a console script, as pip leaves them."""
    project.write("src/shop/__init__.py", "import dependency\nfrom shop._version import VERSION\n")
    ignoring(project, "_version.py", "__pycache__/")
    project.write("src/shop/_version.py", "VERSION = 41\n")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (venv / ".gitignore").write_text("*")
    (site,) = venv.glob("lib/python*/site-packages")
    (site / "dependency.py").write_text("MINE = True\n")
    (site / "shop.pth").write_text("import __editable__shop" if by_finder else str(project.path / "src"))
    (site / "__editable__shop.py").write_text(FINDER.format(str(project.path / "src/shop/__init__.py")))
    (venv / "bin/shop-test").write_text(f"#!{venv}/bin/python\n{SHOP_TEST}")
    (venv / "bin/shop-test").chmod(0o755)
    return site


def run(flow, *commands, allow=("bash",)):
    """Runs them in one new worktree. Gives its folder and their outcomes."""
    body = f"""const cwd = await worktree(), done = []
        for (const command of {json.dumps(commands)}) done.push(await sh(command, {{ cwd }}))
        return [cwd.directory, done]"""
    directory, done = flow.result(body, allow=list(allow))
    return Path(directory), done


def printed(flow, *commands, **how):
    done = run(flow, *commands, **how)[1]
    assert [each["stderr"] for each in done if each["code"]] == []
    return done[-1]["stdout"].split()


def assert_it_judges_the_worktree(flow, check):
    breaking = ["echo 'not python (' > src/shop/new.py", "rm -r src/shop"]
    _, done = run(flow, check, *(f"{step}; {check}" for step in breaking))
    assert [each["code"] for each in done] == [0, 1, 1], done
    assert "SyntaxError" in done[1]["stderr"]


def work(project):
    (branch,) = project.git("branch", "--list", "mimoflow/*", "--format=%(refname)").split()
    return project.git("diff", "--name-only", "main", branch).split()


def test_an_activated_environment_in_the_checkout_follows(flow, project, means, monkeypatch):
    install(project, project.path / ".venv")
    monkeypatch.setenv("PATH", f"{project.path}/.venv/bin:{os.defpath}")
    monkeypatch.setenv("VIRTUAL_ENV", f"{project.path}/.venv")
    assert_it_judges_the_worktree(flow, 'test "$VIRTUAL_ENV" = "$PWD/.venv" && shop-test')


@pytest.mark.parametrize("by_finder", [False, True], ids=["pth", "finder"])
def test_an_editable_install_elsewhere_imports_the_worktree(flow, project, means, outside, by_finder):
    install(project, outside, by_finder=by_finder)
    assert_it_judges_the_worktree(flow, f"{outside}/bin/shop-test")


@pytest.mark.parametrize(
    "check",
    [
        "python -I -c 'import shop'",
        "{outside}/bin/python -BE -c 'import shop'",
        "PYTHONPATH=. shop-test",
        "env -i {outside}/bin/shop-test",
        "sh test.sh",
        "cd {checkout} && python -m compileall -q src",
    ],
)
def test_with_no_sandbox_a_check_never_passes_on_the_checkouts_code(
    flow, project, outside, monkeypatch, check
):
    monkeypatch.setattr(sandbox, "detect", lambda: ("none", "of the test"))
    project.write("test.sh", "unset PYTHONPATH\nshop-test\n")
    install(project, outside)
    monkeypatch.setenv("PATH", f"{outside}/bin:{os.defpath}")
    check = json.dumps(check.format(outside=outside, checkout=project.path))
    body = f"""const cwd = await worktree()
        const fine = await sh('PYTHONPATH=.:$PYTHONPATH shop-test', {{ cwd, check: true }})
        await sh('echo "not python (" > src/shop/__init__.py', {{ cwd }})
        try {{ return [fine.code, (await sh({check}, {{ cwd, check: true }})).stdout] }}
        catch (error) {{ return [fine.code, error.message] }}"""
    code, told = flow.result(body, allow=["bash"])
    assert code == 0 and ("SyntaxError" if "compileall" in check else "installed as editable") in told


def test_a_linked_program_elsewhere_never_runs_the_checkout(flow, project, means, outside, monkeypatch):
    """As `npm link` leaves."""
    project.write("bin/tool", "#!/bin/sh\necho checkout\n").chmod(0o755)
    project.commit()
    (outside / "tool").symlink_to(project.path / "bin/tool")
    monkeypatch.setenv("PATH", f"{outside}:{os.defpath}")
    _, (done,) = run(flow, "sed -i s/checkout/worktree/ bin/tool && tool")
    assert done["stdout"] == "worktree\n"


def test_scripts_work_under_a_data_folder_with_a_space(project, model, tmp_path_factory, monkeypatch):
    install(project, project.path / ".venv")
    monkeypatch.setenv("MIMOFLOW_HOME", str(tmp_path_factory.mktemp("Application Support")))
    body = "return (await sh('. .venv/bin/activate && shop-test', { cwd: await worktree() })).code"
    assert project.json("run", project.workflow(body), "--model", MODEL, "--allow", "bash")["result"] == 0


def test_links_lead_to_the_worktree_and_changes_stay_in_it(flow, project, means, outside):
    project.write("packages/core/index.js", "checkout")
    ignoring(project, "node_modules")
    mine = project.write("node_modules/pad/index.js", "mine")
    (outside / "index.js").write_text("elsewhere")
    (project.path / "node_modules/near").symlink_to("../packages/core")
    (project.path / "node_modules/whole").symlink_to(project.path / "packages/core")
    (project.path / "node_modules/far").symlink_to(os.path.relpath(outside, project.path / "node_modules"))
    change = "echo ours | tee packages/core/index.js node_modules/pad/index.js"
    seen = printed(flow, change, "cat node_modules/{pad,near,whole,far}/index.js")
    assert (seen, mine.read_text()) == (["ours", "ours", "ours", "elsewhere"], "mine")
    assert work(project) == ["packages/core/index.js"]
    assert printed(flow, "cat node_modules/pad/index.js") == ["mine"]


def test_secrets_our_folders_and_other_worktrees_stay_behind(flow, project):
    ignoring(project, ".env", "local/", ".claude/", ".worktrees/", "node_modules/", "__pycache__/")
    names = ".env local/.env local/id_rsa local/配置 .claude/notes node_modules/a/test.key __pycache__/a.pyc"
    for name in names.split():
        project.write(name, "x")
    os.mkfifo(project.path / "local/pipe")
    project.git("worktree", "add", "-q", ".worktrees/other")
    found = printed(flow, "find . -name .git -prune -o ! -type d -print")
    assert sorted(found) == ["./.gitignore", "./a.txt", "./local/配置", "./node_modules/a/test.key"]


def test_what_came_along_is_not_work_whatever_the_rules_become(flow, project):
    ignoring(project, "node_modules/", "*.log")
    project.write(".gitignore", "node_modules/\n*.log\nprivate/\n")  # not committed
    for name in ("node_modules/a/index.js", "private/notes", "logs/a.log"):
        project.write(name, "x")
    printed(flow, "cat private/notes && echo '*.log' > .gitignore && touch logs/new.py")
    assert work(project) == [".gitignore", "logs/new.py"]


@pytest.mark.parametrize("then", ["true", "git add -A && git commit -qm all"])
def test_the_users_ignored_files_are_not_committed_when_their_rule_is_dropped(flow, project, then):
    ignoring(project, "local/", "*.yml")
    for name in ("local/passwords", "local/edited", "my [own].yml"):
        project.write(name, "mine")
    printed(flow, f"echo > .gitignore && echo new | tee local/edited local/new && {then}")
    assert work(project) == [".gitignore", "local/edited", "local/new"]


def test_only_a_command_brings_them_and_what_was_written_before_stays(flow, project):
    ignoring(project, "gen/")
    project.write("gen/a", "checkout ")
    project.write("gen/b", "checkout ")
    body = """const cwd = await worktree()
        await agent(P('a', W('gen/a', 'agent '), {}), { cwd })
        return [await exists(`${cwd.directory}/gen/b`), (await sh('cat gen/*', { cwd })).stdout]"""
    assert flow.result(body, allow=["bash"]) == [False, "agent checkout "]


def test_build_output_is_older_than_the_code_even_if_it_was_built_later(flow, project):
    ignoring(project, "*.o")
    built = project.write("a.o", "")
    os.utime(built, (4e9, 4e9))
    assert printed(flow, "test a.txt -nt a.o && echo stale") == ["stale"]


def test_bulky_data_is_linked_where_a_sandbox_guards_it(flow, project, means, monkeypatch):
    monkeypatch.setattr(listing, "BULK_BYTES", 4)
    project.write("tests/a.txt", "")
    ignoring(project, "data/")
    data = project.write("tests/data/rows.csv", "1,2,3")
    reading = "touch x; test -L tests/data/rows.csv && cat tests/data/rows.csv"
    directory, (read, _) = run(flow, reading, "echo lost > tests/data/rows.csv")
    assert data.read_text() == "1,2,3"
    assert read["stdout"] == "1,2,3" if means != "none" else "tests/data" in read["stderr"]
    assert not (directory / "tests/data/rows.csv").is_symlink()


def test_what_is_too_large_stays_behind_and_is_named(flow, project, monkeypatch):
    monkeypatch.setattr(listing, "MOST_BYTES", 4)
    ignoring(project, "dumps/", "node_modules/")
    project.write("dumps/all.sql", "12345")
    project.write("node_modules/a.js", "12345")
    view = flow.run(
        "return await sh('cat node_modules/* dumps/*', { cwd: await worktree() })", allow=["bash"]
    )
    note = "are not in the worktree: dumps"
    assert view.ended.result["stdout"] == "12345" and note in view.ended.result["stderr"]
    assert any(line.text.endswith(note) for line in view.transcript)


def test_a_nearly_full_disk_is_not_filled(flow, project, monkeypatch):
    nearly_full = shutil.disk_usage(project.path)._replace(free=1)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    ignoring(project, "node_modules/")
    project.write("node_modules/a.js", "x")
    view = flow.run("await sh('true', { cwd: await worktree() })", allow=["bash"])
    assert "too little for another copy" in view.ended.error


def test_unchanged_copies_are_given_back_and_changed_ones_kept(flow, project, home):
    project.write("lib/a.js", "")
    ignoring(project, "node_modules/")
    project.write("node_modules/a.js", "x")
    (project.path / "node_modules/self").symlink_to("../lib")
    body = f"""const all = []
        for (let n = 0; n < {KEPT_READY + 2}; n++) {{
            all.push(await worktree())
            await sh(n ? 'touch x; mkdir node_modules/.cache' : 'touch x node_modules/added.js', {{ cwd: all[n] }})
        }}
        const there = await Promise.all(all.map((each) => exists(`${{each.directory}}/node_modules`)))
        return [there, (await sh('cat node_modules/a.js', {{ cwd: all[1] }})).stdout]"""
    assert flow.result(body, allow=["bash"]) == [[True, False] + [True] * KEPT_READY, "x"]
    (kept,) = home.glob("worktrees/*/node_modules")
    assert (kept / "added.js").exists()


def test_review_checks_with_the_packages_in_place_and_in_a_scratch_folder(project, model):
    install(project, project.path / ".venv")
    body = "await agent(P('a', W('src/shop/new.py', ''), {}), { isolation: 'worktree' })"
    (worktree,) = project.json("run", project.workflow(body), "--model", MODEL)["worktrees"]
    assert project.cli("worktrees", "check", worktree["id"], ".venv/bin/shop-test").returncode == 0
    Path(worktree["directory"], "src/shop/new.py").write_text("not python (")
    assert project.cli("worktrees", "free", worktree["id"]).returncode == 0
    assert "SyntaxError" in project.cli("worktrees", "check", worktree["id"]).stdout


def test_a_later_check_gets_what_was_installed_meanwhile_and_so_does_a_person(flow, project):
    ignoring(project, "node_modules/", "generated")
    project.write("generated", "old")
    directory, _ = run(flow, "touch x")
    project.write("generated", "new")
    project.write("node_modules/a.js", "")
    check = project.cli("worktrees", "check", directory.name, "grep new generated node_modules/a.js")
    assert check.returncode == 0, check.stdout
    assert not (directory / "node_modules").exists()
    project.cli("worktrees", "path", directory.name)
    assert (directory / "node_modules/a.js").exists()


def test_a_pause_stops_the_copying_and_resume_finishes_it(flow, project, monkeypatch):
    ignoring(project, "node_modules/")
    for n in range(200):
        project.write(f"node_modules/{n}.js", "")
    copied = []
    with monkeypatch.context() as patch:
        patch.setattr(copying, "clone", lambda source, target: (copied.append(source), time.sleep(0.05)))
        view = flow.start("return sh('ls node_modules | wc -l', { cwd: await worktree() })", allow=["bash"])
        flow.until(lambda: copied)
        flow.wait(flow.service.pause(view.id))
        assert flow.finish(view).status == "paused" and len(copied) < 200
    assert flow.resume(view).ended.result["stdout"].strip() == "200"


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
def test_uv_runs_the_copied_environment_offline_unless_the_project_must_be_rebuilt(flow, project):
    if sandbox.detect()[0] != "bubblewrap":
        pytest.skip(sandbox.report())
    manifest = "[project]\nname = 'shop'\nversion = '1'\ndependencies = ['dependency']\n"
    project.write("pyproject.toml", manifest)
    install(project, project.path / ".venv")
    check = "uv run --offline shop-test"
    _, done = run(flow, check, "printf '[tool.uv]\\ncache-keys = []' >> pyproject.toml", check)
    assert [each["code"] == 0 for each in done] == [True, True, False], done


def test_poetry_is_shown_its_environment_of_the_checkout_but_not_to_install(
    flow, project, outside, monkeypatch
):
    digest = base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(project.path)).digest()).decode()
    install(project, outside / f"virtualenvs/shop-{digest[:8]}-py3.11")
    monkeypatch.setenv("POETRY_CACHE_DIR", str(outside))
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    assert_it_judges_the_worktree(flow, "$VIRTUAL_ENV/bin/shop-test")
    monkeypatch.setenv("VIRTUAL_ENV", str(outside))
    assert printed(flow, "echo poetry install $VIRTUAL_ENV") == ["poetry", "install"]
