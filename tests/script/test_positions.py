import pytest

from mimoflow_desktop.script.errors import ScriptError
from mimoflow_desktop.script.execution.protocol import Call


def place(body, mark):
    """The line and column of the first `mark` in a body that starts on line 2."""
    lines = body[: body.index(mark)].split("\n")
    return len(lines) + 1, len(lines[-1]) + 1


@pytest.mark.parametrize(
    "body",
    [
        "await agent('a')",
        "const 文 = '😀'; await agent(文)",
        "const o = { a: 1 }\nconst r = await agent(\n  `x ${o.a}\n y`,\n  { label: String(o.a) },\n)",
        "return agent(`a\nb`)",
        "const s = `a\nb`; await agent(s)",
        "const helper = async (p) => {\n  return await agent(p)\n}\n\nawait helper('a')",
        "await pipeline(['a'], async (x) => x, async (x) => x,\n    async (x) => agent(x))",
        "export default async function () { const f = async () => 1; await agent('a') }",
    ],
)
def test_a_call_knows_where_it_is_written(run, body):
    (call,) = run(body).of(Call)
    assert (call.line, call.column) == place(body, "agent(")


def test_two_calls_on_a_line(run):
    assert [call.column for call in run("await agent('a'); await agent('b')").of(Call)] == [7, 25]


def test_a_primitive_that_is_itself_a_stage_is_placed_at_its_pipeline(run):
    (call,) = run("\nawait pipeline(['a'], (x) => x, readFile)").of(Call)
    assert (call.line, call.column) == (3, 7)


@pytest.mark.parametrize(
    ("body", "mark", "message"),
    [
        ("\n\nnull.x", "null", "TypeError: cannot read property 'x' of null"),
        ("const f = async () => '文😀'; nope", "nope", "ReferenceError: nope is not defined"),
        ("const r = null\nlog(1)\n\nconst { a } = r", "const {", "TypeError: cannot destructure null"),
        ("log(1)\n\nconst [a] = await exists('a')", "const [", "TypeError: cannot destructure null"),
        ("await agent('a')\n  await readFile('bad')", "readFile", "Error: outside the workspace"),
        ("log(1)\n  JSON.parse('\\n\\n{')", "JSON", "SyntaxError"),
        ("log(1)\n\nthrow `no ${1}`", "throw", "no 1"),
        ("log(1)\n\nthrow { code: 1 }", "throw", '{"code":1}'),
    ],
)
def test_an_error_names_its_line(run, body, mark, message):
    line, _ = place(body, mark)
    file, found, _, text = run(body).error.split(":", 3)
    assert (file, int(found)) == ("w.js", line) and text.startswith(f" {message}")


def test_columns_count_characters_of_the_file(run):
    body = "const f = async () => '文😀'; nope"
    assert run(body).error.startswith("w.js:{}:{}:".format(*place(body, "nope")))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("await agent('a')\nlet a = '文'; let a", "w.js:3:.*redefinition"),
        ("log(1)\n'文😀' + = 2", "w.js:3:8: SyntaxError"),
        ("log(1)\nconst r = /(/", "w.js:3:11: SyntaxError"),
        ("log(1)\n}\nlog(2)", "w.js:3:1: .*closes nothing"),
        ("if (1) {\nlog(2)", "w.js:3:7: .*still open"),
        ("log(`a\n\n", "w.js:2:5: SyntaxError"),
        ("}); log('ran'); (function () {", "w.js:2:"),
    ],
)
def test_broken_syntax_is_refused_before_anything_runs(run, body, expected):
    with pytest.raises(ScriptError, match=f"^{expected}"):
        run(body)
