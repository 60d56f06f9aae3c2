"""What any installation must do. MIMOFLOW_COMMAND is the full path of its `mimoflow`."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import support.project
from support.documents import docx, pdf, pptx, xlsx
from support.project import until
from support.scripts import MODEL

COMMAND = os.environ.get("MIMOFLOW_COMMAND")
LIBRARY_PATHS = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH")
WORK = """
const found = await agent(P('grep', {tool: 'grep', input: {pattern: 'alph.'}}, {say: 'found'}))
await agent(P('tree', B('echo 你好 > made.txt'), {say: 'made'}), {isolation: 'worktree'})
return (await sh('env')).stdout
"""
pytestmark = pytest.mark.skipif(not COMMAND, reason="MIMOFLOW_COMMAND names no installation")
posix = pytest.mark.skipif(sys.platform == "win32", reason="It links programs, or kills by signal")


@pytest.fixture(autouse=True)
def installed(monkeypatch):
    monkeypatch.setattr(support.project, "COMMAND", COMMAND)
    for name in (*LIBRARY_PATHS, "DISPLAY", "WAYLAND_DISPLAY", "VIRTUAL_ENV"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def only_programs(tmp_path, monkeypatch):
    def link(*names):
        (folder := tmp_path / "bin").mkdir()
        for program in filter(None, map(shutil.which, names)):
            (folder / Path(program).name).symlink_to(program)
        monkeypatch.setenv("PATH", str(folder))

    return link


def work(project, model):
    run = project.json("run", project.workflow(WORK), "--model", MODEL, "--allow", "bash")
    assert "a.txt:1:alpha" in json.dumps(model.log)
    assert project.git("show", f"{run['worktrees'][0]['branch']}:made.txt").strip() == "你好"
    return dict(line.partition("=")[::2] for line in run["result"].splitlines())


def test_a_built_in_runs(project, model):
    run = project.json("run", "parallel-understand", "--model", MODEL)
    assert (run["status"], run["succeeded"]) == ("completed", 3)


def test_task_and_tabulate_run(project, model):
    steps = [{"tool": "write", "input": {"path": "new.txt", "content": "new"}}, {}]
    args = {"task": f"Add a file. @@{json.dumps({'steps': steps})}@@", "verify": "test -e new.txt"}
    run = project.json("run", "task", "--model", MODEL, "--allow", "bash", "--args", json.dumps(args))
    assert project.git("show", f"{run['worktrees'][0]['branch']}:new.txt") == "new"

    (project.path / "in.xlsx").write_bytes(xlsx(A=[["code", "name"], ["007", "Bond"], ["008", "Bill"]]))
    args = {"source": "in.xlsx", "task": "Greet", "columns": ["greeting"], "output": "out.csv"}
    project.json("run", "tabulate", "--model", MODEL, "--allow", "edit", "--args", json.dumps(args))
    assert [line.split(",")[0] for line in project.read("out.csv").splitlines()[1:]] == ["007", "008"]


def test_commands_get_none_of_the_apps_own_paths(project, model):
    seen = work(project, model)
    assert not [name for name in seen if name.startswith(("_PYI_", *LIBRARY_PATHS))]
    assert "_internal" not in seen["PATH"]


@posix
@pytest.mark.parametrize("sandbox", [["bwrap"], []], ids=["best sandbox", "no bubblewrap"])
def test_work_needs_no_python_on_path(project, model, only_programs, monkeypatch, sandbox):
    only_programs("git", "bash", "env", *sandbox)
    monkeypatch.setenv("LD_LIBRARY_PATH", "/opt/theirs")
    seen = work(project, model)
    assert seen["PATH"] == os.environ["PATH"]
    assert sys.platform != "linux" or seen["LD_LIBRARY_PATH"] == "/opt/theirs"


@posix
def test_children_end_when_the_app_is_killed(project, model):
    app = project.start("await sh('sleep 60')", "--allow", "bash", "--allow", "external")
    family = psutil.Process(app.pid)
    (sleeper,) = until(lambda: [child for child in family.children(True) if child.name() == "sleep"])
    app.kill()
    until(lambda: not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE, 10)


def test_a_detached_run_works_and_takes_an_answer(project, model):
    body = "await agent(P('a', R('a.txt'), {})); return (await sh('env')).stdout"
    run = project.json("run", project.workflow(body), "--model", MODEL, "--detach")["runID"]
    (approval,) = until(lambda: project.json("inbox"))
    assert project.cli("answer", approval["id"], "once").returncode == 0
    assert "_internal" not in project.json("wait", run)["result"]


def test_the_window_opens(project, home):
    window = project.spawn("open", ".", stderr=subprocess.PIPE)
    until(lambda: (home / "window.ini").exists() or window.poll() is not None)
    assert window.poll() is None, window.stderr.read()


def test_documents_are_read_and_results_exported(project, model, tmp_path):
    files = {"a.pdf": pdf("mark1"), "b.docx": docx("mark2"), "c.pptx": pptx("mark3", "")}
    files |= {"d.xlsx": xlsx(A=[["mark4"]]), "e.txt": "mark5".encode("utf-16")}
    for name, content in files.items():
        (project.path / name).write_bytes(content)
    body = f"for (const path of {list(files)}) await agent(P(path, {{tool: 'read', input: {{path}}}}, {{}}))"
    run = project.json("run", project.workflow(f"{body}; return [{{a: 1}}]"), "--model", MODEL)
    assert not [n for n in range(1, 6) if f"mark{n}" not in json.dumps(model.log)]
    for name, start in (("out.pdf", b"%PDF"), ("out.xlsx", b"PK")):
        project.cli("export", run["runID"], "-o", tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
