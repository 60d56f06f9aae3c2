import pytest

from support.project import until
from support.scripts import MODEL, turns


@pytest.mark.parametrize("call", ["writeFile('.mcp.json', '{}')", "readFile('.env')"])
def test_a_script_needs_external_where_an_agent_does(project, model, call):
    project.write("settings.txt", "private")
    (project.path / ".env").symlink_to("settings.txt")
    assert project.start(f"await {call}", "--allow", "all").wait() == 1
    assert not (project.path / ".mcp.json").exists()
    assert project.start(f"await {call}", "--allow", "external").wait() == 0


@pytest.mark.parametrize("encoding", ["cp1252", "gbk", "utf-16", "utf-8", "utf-8-sig"])
def test_a_file_that_is_read_and_written_back_is_not_garbled(project, model, encoding):
    notes, text = project.path / "notes.txt", "café v1\r\n"
    notes.write_bytes(text.encode(encoding))
    body = "await writeFile('notes.txt', (await readFile('notes.txt')).replace('v1', 'v2'))"
    done = project.cli("run", project.workflow(body), "--model", MODEL)
    if encoding.startswith("utf-8"):
        text = text.replace("v1", "v2")
    else:
        assert done.returncode == 1 and "notes.txt is not UTF-8 text (line 1)" in done.stderr
    assert notes.read_bytes() == text.encode(encoding)


def test_two_runs_that_edit_one_file_lose_no_edit_that_was_reported(project, model):
    project.write("notes.txt", "END\n")
    body = """const add = (line) => ({path: 'notes.txt', old_string: 'END', new_string: line + '\\nEND'});
    const steps = [...Array(40).keys()].map((n) => [R('notes.txt'), {tool: 'edit', input: add(args + n), gate: 'g' + n}]);
    await agent(P(args, ...steps.flat(), {}))"""
    start = ["run", project.workflow(body), "--model", MODEL, "--allow", "edit", "--args"]
    runs = [project.spawn(*start, f'"{name}"') for name in "ab"]
    for n in range(40):
        until(lambda n=n: all(2 * n + 1 in turns(model, name) for name in "ab"))
        model.open(f"g{n}")
    assert [run.wait(30) for run in runs] == [0, 0]
    made = {
        f"{each['id']}{each['turn'] // 2 - 1}" for each in model.log if each["last"].startswith("Changed")
    }
    assert len(made) >= 40 and set(project.read("notes.txt").split()) == {"END", *made}
