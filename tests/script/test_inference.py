import pytest

from mimoflow_desktop.script.analysis.inference import inferred_args, uses_worktrees
from mimoflow_desktop.script.reading.syntax import Syntax


def fields(source):
    return {key: part["type"] for key, part in inferred_args(Syntax(source, ""))["properties"].items()}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("log(args.topic, args?.['max-size'] ?? 3)", {"topic": "string", "max-size": "number"}),
        ("const { a, b = 2, c: d = false } = args || {}", {"a": "string", "b": "number", "c": "boolean"}),
        ("const n = (args && Number(args.n)) || LIMIT, all = !!args.all", {"n": "number", "all": "boolean"}),
        ("const A = typeof args === 'string' ? JSON.parse(args) : args; A.files.map(f)", {"files": "array"}),
        ("const o = (() => { const p = JSON.parse(args); return p })(); o.task", {"task": "string"}),
        ("function get(k) { return args[k] } const x = get('xs'); for (const y of x) {}", {"xs": "array"}),
        (
            "const f = (args) => args.other; { const a = args; a.mine } { const a = f(1); a.no }",
            {"mine": "string"},
        ),
        ("const f = (x) => f(x); f(args); // args.comment\nargs.trim(); args.real", {"real": "string"}),
        ("log('args.none')", {}),
    ],
)
def test_fields_follow_how_args_is_used(source, expected):
    assert fields(source) == expected


def test_a_fallback_is_shown_but_never_sent():
    assert inferred_args(Syntax("args.base ?? 'main'", ""))["properties"] == {
        "base": {"type": "string", "examples": ["main"]}
    }


def test_args_used_whole_is_text_or_a_list():
    assert inferred_args(Syntax("if (args.length) agent(args.trim())", ""))["type"] == "string"
    assert inferred_args(Syntax("parallel(args.map(f))", ""))["type"] == "array"


def test_worktrees_are_seen_in_code_and_not_in_prose():
    assert uses_worktrees(Syntax("agent('x', { isolation: big ? 'worktree' : undefined })", ""))
    assert uses_worktrees(Syntax("await worktree()", ""))
    assert not uses_worktrees(Syntax("agent('make no worktree') // worktree()", ""))
