import pytest

from mimoflow_desktop.script.execution.protocol import Call, CallResult, CaughtError, Dropped, Log, Phase

MIMO = 'dialect: "mimo"'

VALUES = {
    "nothing": ("", None),
    "input order": (
        "return parallel([async () => agent(await agent('a') + '!'), () => agent('b')])",
        ["a!", "b"],
    ),
    "promises and values": ("return parallel([Promise.resolve(1), async () => 2, 3])", [1, 2, 3]),
    "empty batches": (
        "return [await parallel([]), await pipeline([], (x) => x), await pipeline([1])]",
        [[], [], [1]],
    ),
    "stage arguments": ("return pipeline(['x'], (p) => p + '!', (...all) => all)", [["x!", "x", 0]]),
    "null skips stages": ("return pipeline([1], () => null, () => 'ran')", [None]),
    "unset": (
        "return [budget.total, budget.remaining() === Infinity, typeof args]",
        [None, True, "undefined"],
    ),
    "own names": (
        "const sh = 1, args = 2; let log = 3; var glob = 4, meta = 5; function phase() { return 6 }\n"
        "return [sh, args, log, glob, meta, phase(), await parallel([() => agent('a')])]",
        [1, 2, 3, 4, 5, 6, ["a"]],
    ),
    "meta": ("return meta.name", "w"),
    "other exports": (
        "export const a = 1\nexport async function f() { return 2 }\nexport { a as b }\n"
        "return [a, await f(), { export: 3 }.export, 'export default 4']",
        [1, 2, 3, "export default 4"],
    ),
    "no semicolons": (
        "const f = async () => {}\n// note\n;[1].length\nconst g = async (x) => x\nreturn g(3)",
        3,
    ),
    "async functions keep their nature": (
        "const o = { n: 1, f: async function (a, b) { return this.n } }; const early = g()\n"
        "async function g() { return 2 }\n"
        "return [await o.f(), o.f.length, o.f.name, await early, g.name, early instanceof Promise]",
        [1, 2, "f", 2, "g", True],
    ),
    "text stays text": ("return agent('文😀\\0\\\\ud800\\u2028' + '😀'[0])", "文😀\0\\ud800\u2028\ufffd"),
    "a comment ends the file": ("return 1 // done", 1),
}


@pytest.mark.parametrize("case", VALUES)
def test_values(run, case):
    body, expected = VALUES[case]
    assert run(body).value == expected


def test_calls_carry_their_arguments_by_name(run):
    outcome = run("""
        await agent('p', { label: 'l', model: undefined }); await agent('q', null)
        await skill('s', { a: 1 }); await workflow({ scriptPath: 'c.js' }, null, { workspace: 'w' })
        await workflow('c'); await readFile('r'); await writeFile('w', 7)
        await exists('e'); await glob('*')
        await sh('ls', { readOnly: true }); await ask('?', { default: 1 })
        await worktree({ branch: 'b' }, 'c')
    """)
    assert [(call.kind, call.args) for call in outcome.of(Call)] == [
        ("agent", {"prompt": "p", "options": {"label": "l"}}),
        ("agent", {"prompt": "q"}),
        ("skill", {"name": "s", "params": {"a": 1}}),
        ("workflow", {"ref": {"scriptPath": "c.js"}, "args": None, "options": {"workspace": "w"}}),
        ("workflow", {"ref": "c"}),
        ("readFile", {"path": "r"}),
        ("writeFile", {"path": "w", "content": "7"}),
        ("exists", {"path": "e"}),
        ("glob", {"pattern": "*"}),
        ("sh", {"command": "ls", "options": {"readOnly": True}}),
        ("ask", {"question": "?", "options": {"default": 1}}),
        ("worktree", {"sources": [{"branch": "b"}, "c"]}),
    ]


@pytest.mark.parametrize("args", [None, '{"a": 1}', {"文": [1.5, "😀\0"], "__proto__": 1}, 0])
def test_args_arrive_exactly(run, args):
    assert run("return [args, args === undefined]", args=args).value == [args, False]


def test_a_lone_surrogate_in_an_answer_is_replaced(run):
    assert run("return agent('a')", answer=lambda call: CallResult(call.id, "a\ud800")).value == "a\ufffd"


def test_progress(run):
    outcome = run("""
        phase('One'); log('n =', 1, { a: [1n] }, new Set([2]), null, new Error('e')); console.warn('w')
        const o = {}; o.o = o; log(o); console.assert(1, 'no'); console.assert(0, 'yes')
    """)
    assert outcome.output == [
        Phase("One"),
        Log('n = 1 {"a":["1"]} [2] null Error: e'),
        Log("w"),
        Log("[object Object]"),
        Log("Assertion failed: yes"),
    ]


def test_a_pipeline_has_no_barrier(run):
    outcome = run("await pipeline(['a', 'b'], (x) => x == 'a' ? agent('a1') : x, (_, x) => agent(x + 2))")
    assert [call.args["prompt"] for call in outcome.of(Call)] == ["a1", "b2", "a2"]


def test_a_throw_becomes_null_and_a_fault(run):
    outcome = run(
        "return [await parallel([() => { throw new Error('boom') }, () => 1]),\n"
        "await pipeline([1], () => { throw 'text' }, () => 'ran')]"
    )
    assert outcome.value == [[None, 1], [None]]
    assert outcome.of(CaughtError) == [CaughtError("w.js:2:43: Error: boom"), CaughtError("w.js:3:35: text")]


def test_the_mimo_dialect(run):
    outcome = run("return parallel([() => { throw new Error('boom') }, () => readFile('bad')])", meta=MIMO)
    assert outcome.error.endswith("Error: boom") and not outcome.of(CaughtError)
    assert run("return pipeline([1], () => null, agent)", meta=MIMO).value == ["null"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("export default async function (input) { return agent(input.x) }", "X"),
        (
            "export default async function main({ agent: a, args }) { return a(args.x + N) }\nconst N = 1",
            "X1",
        ),
        ("const main = async (\n{ args } = {}) => args.x\nexport default main", "X"),
        ("export default async (input) => input.x", "X"),
        ("export default input => ({ ...input }).x", "X"),
        ("export default await agent('value')", "value"),
    ],
)
def test_a_default_export(run, body, expected):
    assert run(body, args={"x": "X"}).value == expected


def test_a_default_export_that_the_body_calls_runs_once(run):
    assert len(run("export default async function main() { await agent('a') }\nawait main()").of(Call)) == 1


def test_a_spent_budget_throws(run):
    body = """const seen = [budget.remaining()]; await agent('a'); await agent('b')
              for (const call of [agent, skill]) await call('c').catch((e) => seen.push(e.message))
              await readFile('free'); return [...seen, budget.spent(), budget.remaining()]"""
    spent = "The token budget is spent: 20 of 15"
    assert run(body, total=15).value == [15, spent, spent, 30, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("agent({ prompt: 'p' })", "agent()'s prompt must be a string, not an object"),
        ("agent(Promise.resolve('p'))", "agent()'s prompt must be a string, not a promise. Is an `await`"),
        ("agent('p', 'label')", "agent()'s options must be an object, not a string"),
        ("writeFile('p')", "writeFile()'s content must be a string, not undefined"),
        ("parallel(() => 1)", "parallel()'s first argument must be an array, not a function"),
        ("pipeline([1], [])", "A pipeline stage must be a function, not an array"),
        ("setTimeout('code')", "A timer's callback must be a function, not a string"),
        ("agent('p', { n: 1n })", "What agent() was given cannot be written as JSON: BigInt"),
    ],
)
def test_wrong_arguments_throw_at_the_call(run, call, message):
    outcome = run(f"\nawait {call}")
    assert outcome.error.startswith(f"w.js:3:7: TypeError: {message}") and not outcome.output


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("const o = {}; o.o = o; return o", "cannot be written as JSON: circular"),
        ("let o = 1; for (let i = 0; i < 101; i++) o = [o]; return o", "is nested more than 100 levels deep"),
        ("let o = 1; for (let i = 0; i < 1e5; i++) o = [o]; return o", "is nested more than 100 levels deep"),
    ],
)
def test_a_result_that_is_not_json(run, body, message):
    assert f"The script's result {message}" in run(body).error


def test_timers(run):
    outcome = run("""
        const seen = []
        clearTimeout(setTimeout(() => seen.push('cleared'), 5))
        setTimeout(() => { throw new Error('late') })
        await new Promise((done) => {
          const every = setInterval((x) => seen.push(x) == 2 && done(clearInterval(every)), 7.9, 'tick')
        })
        setTimeout(() => seen.push('left over'), 1e99)
        return seen
    """)
    assert outcome.value == ["tick", "tick"]
    assert [call.args["ms"] for call in outcome.of(Call)] == [5, 0, 7, 7, 2**31 - 1]
    assert outcome.of(Dropped) == [Dropped(1), Dropped(5)]
    assert outcome.of(CaughtError) == [CaughtError("w.js:5:38: Error: late")]


@pytest.mark.parametrize(
    "body",
    [
        "readFile('bad')",
        "readFile('bad').then(() => 1)",
        "Promise.all([readFile('bad')])",
        "Promise.reject(new Error('outside'))",
        "[1].forEach(async () => { await readFile('bad') })",
        "f(); async function f() { throw new Error('outside') }",
        "{ f(); async function f() { throw new Error('outside') } }",
    ],
)
def test_an_unhandled_rejection_is_a_fault(run, body):
    outcome = run(f";{body}\nreturn agent('a')")
    (fault,) = outcome.of(CaughtError)
    assert outcome.value == "a"
    assert fault.text.startswith("w.js:2:") and "Unhandled rejection: Error: outside" in fault.text


def test_a_rejection_that_is_handled_however_late_is_no_fault(run):
    outcome = run("""
        const bad = async () => readFile('bad'), early = bad()
        await agent('a')
        try { await early } catch {}
        await bad().finally(() => 1).catch(() => 1)
        await Promise.allSettled([bad(), Promise.any([bad()])])
        await Promise.race([agent('a'), bad()])
        return agent('b')
    """)
    assert (outcome.value, outcome.of(CaughtError)) == ("b", [])
