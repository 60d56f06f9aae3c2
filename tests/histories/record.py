"""Records histories with a released version, for `test_histories.py` to open and resume.

    PYTHONPATH=tests uv run python tests/histories/record.py FORMAT_VERSION PATH_TO_RELEASED_MIMOFLOW

A history is a data folder and a project as that version left them, with what it then showed, and
what it did when it resumed them. Record them once for each released format, and never again.
"""

import json
import os
import shutil
import sys
import tarfile
from pathlib import Path

from support import project as project_module
from support.model_server import ModelServer
from support.project import Project, until
from support.scripts import MODEL
from support.small_model import CACHE

# Keys and git's own files hold absolute paths, so a history only works in the place where it was made.
ROOT = Path("/var/tmp/mimoflow-history")
HERE = Path(__file__).parent
HELD = "echo once >> began.txt; sleep 60"
RUBY = 'def ask(id, steps, opts = {}) = agent("@@#{JSON.generate({id:, steps:})}@@", opts)\n'


def crash(project, process, when):
    until(when)
    process.kill()
    process.wait()


def began():
    return any(ROOT.rglob("began.txt"))


def claude_finished(project, model):
    """With a schema, a cut stream, a failure, a merged worktree and one that waits."""
    body = """phase('Look'); log('你好');
    const seen = await pipeline(['a', 'b'],
        (id) => agent(P(id, R('a.txt'), {value: {n: 1}}), {schema: N, label: id, timeoutMs: 60000}),
        ({n}, id) => agent(P(id + n, {say: 'Fine.', chunks: 4, fail: ['cut']}), {phase: 'Verify'}));
    const now = Date.now(), failed = await agent(P('bad', {fail: [400, 400]}));
    for (const id of ['x', 'y']) await agent(P(id, W(id + '.txt', id), {}), {isolation: 'worktree', check: 'true'});
    return {seen, failed, drawn: Math.random(), now, echoed: await sh('echo hello')}"""
    run = project.json(
        "run", project.workflow(body), "--model", "anthropic/scripted", "--allow", "bash", code=3
    )
    assert project.cli("worktrees", "merge", run["worktrees"][0]["id"]).returncode == 0


def claude_paused(project, model):
    """By a question, after a resume with an edited script."""
    body = "await agent(P('a')); await agent(P('%s', W('made.txt', 'x'), {})); const n = await ask('How many?', {schema: N}); return [n, await agent(P('after'))]"
    run = project.json("run", project.workflow(body % "old"), "--model", MODEL, "--allow", "edit", code=4)
    project.json("resume", run["runID"], "--script", project.workflow(body % "new"), code=4)
    return ["--answer", '{"n": 2}']


def mimo_interrupted(project, model):
    """Killed while a child's agent runs a command in a worktree."""
    child = f"""const tree = await worktree();
    await agent(P('first', W('one.txt', '1'), {{}}), {{cwd: tree}});
    await sh('cat one.txt', {{cwd: tree, check: true}});
    return agent(P('held', W('two.txt', '2'), B('{HELD}'), {{say: 'Carried on.'}}), {{cwd: tree}})"""
    project.workflow(child, "child", "dialect: 'mimo'")
    body = """await writeFile('notes.txt', await readFile('a.txt') + await glob('*.txt') + await exists('b'));
    const alone = await agent(P('alone', W('alone.txt', 'x'), {}), {isolation: 'worktree'});
    await new Promise((resolve) => setTimeout(resolve, 5));
    return [alone, await runInfo(), await workflow('child', {n: 1}), await agent(P('last'))]"""
    script = project.workflow(body, meta="dialect: 'mimo'")
    crash(
        project, project.spawn("run", script, "--model", MODEL, "--allow", "bash", "--allow", "edit"), began
    )


def octo_interrupted(project, model):
    """Killed while an agent runs a command in the workspace."""
    body = f"""phase "Look"
    both = parallel(%w[a b]) {{ |id| ask(id, [{{say: id}}]) }}
    tree = ask("tree", [{{tool: "write", input: {{path: "x.txt", content: "x"}}}}, {{}}], isolation: "worktree")
    [both, tree, ask("held", [{{tool: "bash", input: {{command: "{HELD}"}}}}, {{say: "Carried on."}}])]"""
    script = project.write("../test.rb", RUBY + body)
    (ROOT / "data/ruby").symlink_to(CACHE / "ruby")
    crash(project, project.spawn("run", script, "--model", MODEL, "--allow", "bash"), began)


def requests_of(model):
    return sorted([entry["id"], entry["turn"]] for entry in model.log)


def anonymous(member):
    if member.name == "data/ruby" or member.name.endswith(".sample"):
        return None
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def record(case, folder):
    shutil.rmtree(ROOT, ignore_errors=True)
    (ROOT / "data").mkdir(parents=True)
    model = ModelServer()
    os.environ.update(OPENAI_BASE_URL=f"{model.url}/v1", ANTHROPIC_BASE_URL=model.url)
    project = Project(ROOT / "project 项目")
    flags = case(project, model) or []
    with tarfile.open(folder / f"{case.__name__}.tar.xz", "w:xz") as archive:
        for path in ROOT.iterdir():
            archive.add(path, path.name, filter=anonymous)
    (run,) = project.json("runs")
    shown, paid = project.json("show", run["runID"]), requests_of(model)
    model.log.clear()
    resumed = json.loads(project.cli("resume", run["runID"], *flags, "--json").stdout)
    facts = {
        "shown": shown,
        "paid": paid,
        "flags": flags,
        "then": requests_of(model),
        "result": resumed["result"],
    }
    (folder / f"{case.__name__}.json").write_text(json.dumps(facts, indent=1, ensure_ascii=False) + "\n")
    model.close()


if __name__ == "__main__":
    version, project_module.COMMAND = sys.argv[1:]
    os.environ.clear()
    os.environ.update(PATH=os.defpath, HOME=str(ROOT), MIMOFLOW_HOME=str(ROOT / "data"), LANG="C.UTF-8")
    os.environ.update(OPENAI_API_KEY="sk-not-a-real-key", ANTHROPIC_API_KEY="sk-not-a-real-key")
    (HERE / version).mkdir()
    for each in (claude_finished, claude_paused, mimo_interrupted, octo_interrupted):
        record(each, HERE / version)
    shutil.rmtree(ROOT)
