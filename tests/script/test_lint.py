import asyncio
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mimoflow_desktop.core import language
from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.runtime.authoring import check_script
from mimoflow_desktop.runtime.primitives.table import VOCABULARY
from mimoflow_desktop.script.analysis.usage import engine_globals
from mimoflow_desktop.script.reading.abandoning import Abandoned, abandonable
from mimoflow_desktop.script.reading.syntax import Syntax

PHASES = "phases: ['Find', { title: 'Fix' }]"
NAMES = {"workflow": {"review": ""}, "agentType": {"explore": ""}, "model": {"lite": ""}}
TEMPLATES = [path.read_text("utf-8") for path in sorted(resource("templates").glob("*.js"))]


def lint(source):
    return asyncio.run(check_script(source, "w.js", Limits(), NAMES)).problems


def whole(body, meta=""):
    return f"export const meta = {{ name: 'w', description: 'd', {meta} }}\n{body}"


def check(body, meta=""):
    return [f"{p.line}:{p.column} {p.severity} {p.message}" for p in lint(whole(body, meta))]


def fixed(source, fix):
    lines = source.split("\n")
    line = lines[fix.line - 1]
    lines[fix.line - 1] = line[: fix.column - 1] + fix.text + line[fix.column - 1 + fix.length :]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("body", "meta", "start", "detail"),
    [
        ("let a; let a", "", "2:13 error", "redefinition"),
        ("", "model: m", "1:59 error", "literals"),
        ("", "args: { type: 'objet' }", "1:58 error", "meta.args is not a usable JSON Schema"),
        ("const S = { type: 'text' }\nawait agent('a', { schema: S })\nawait ask('b', { schema: S })", "",
         "2:11 error", "$.type"),
        ("await agent('文😀', { lable: 'x' })", "", "2:21 warning", "Did you mean “label”?"),
        ("await sh('ls', { 'timeout': 1 })", "", "2:18 warning", "Did you mean “timeoutMs”?"),
        ("phase('Find')", PHASES, "1:69 warning", '“Fix” is declared but never used'),
        ("phase('Find'); phase('Fix'); await agent('a', { phase: 'Fixes' })", PHASES, "2:56 warning",
         'Did you mean “Fix”?'),
        ("agent('a')", "", "2:1 warning", "Nothing awaits"),
        ("const r = agent('a')\nlog(`${r}`)", "", "2:11 warning", "Add “await”"),
        ("return await agent('a').text", "", "2:14 warning", "Add “await”"),
        ("const { ok } = agent('a')", "", "2:16 warning", "Add “await”"),
        ("const all = parallel([]); for (const one of all) log(one)", "", "2:13 warning", "Add “await”"),
        ("await paralel([])", "", "2:7 warning", "Did you mean “parallel”?"),
        ("return process.env", "", "2:8 warning", "“process” is not defined."),
        ("await workflow('reveiw')", "", "2:16 warning", "Did you mean “review”?"),
        ("await agent('a', { agentType: 'critic' })", "", "2:31 warning", "no agent type “critic”"),
        ("await agent('a', { model: 'gpt' })", "", "2:27 warning", "names no model"),
        ("const r = await agent('a')\nreturn [r, r.text]", "", "3:12 warning", "gives null"),
        ("const { ok } = await workflow('review')", "", "2:16 warning", "gives null"),
        ("return (await agent('a')).trim()", "", "2:8 warning", "gives null"),
        ("await parallel([1].map(() => () => phase('A')))", "", "2:36 warning", "inside parallel()"),
        ("const n: number = 1", "", "2:", "TypeScript"),
        ("import fs from 'fs'", "", "2:1 error", "cannot import"),
    ],
)  # fmt: skip
def test_a_mistake_is_reported_once(body, meta, start, detail):
    (problem,) = check(body, meta)
    assert problem.startswith(start) and detail in problem


@pytest.mark.parametrize(
    ("body", "meta"),
    [
        ("phase('Any')", ""),
        ("for (const { title } of meta.phases) phase(title)", PHASES),
        ("const T = 'Find'; phase(T); const options = { phase: 'Fix' }; await agent('a', options)", PHASES),
        ("meta.phases.forEach(phase)", PHASES),
        ("const a = agent('a'), b = agent('b').catch(() => 1); return [await a, await Promise.all([b])]", ""),
        ("const r = agent('a'); { const r = { n: 1 }; log(r.n) } return r", ""),
        ("return (args ? agent('a') : null) ?? (await agent('b'))?.text", ""),
        ("await agent('a', { read_only: true, timeout_ms: 1, ...args, schema: args.schema })", ""),
        ("const sh = (a, b) => a; sh('ls', { colour: 1 })", ""),
        ("const r = await agent('a'); if (!r) return; return r.text", ""),
        ("const r = await agent('a'); return r && r.text", ""),
        ("const r = await agent('a'); return r?.ok ? r.text : r?.[0]", ""),
        ("try { return (await agent('a')).text } catch (error) { return error }", ""),
        ("return typeof process === 'undefined' ? undefined : process.env", ""),
        ("const { a, b: [c, ...d], e = 1, f: g = 2 } = args; class K {}; return [a, c, d, e, g, K, NaN]", ""),
        ("await workflow('./x.js'); await workflow('Review'); await agent('a', { model: 'x/y' })", ""),
        (
            "export default ({ agent, phase }) => [phase('Find'), agent('a', { phase: 'Fix' })]",
            PHASES,
        ),
    ],
)
def test_a_valid_script_is_quiet(body, meta):
    assert check(body, meta) == []


@pytest.mark.parametrize(
    ("body", "meta", "mended"),
    [
        ("await agent('文😀', { shema: {} })", "", "'文😀', { schema: {} }"),
        ("const lable = 'x'; await agent('a', { lable })", "", "{ label: lable }"),
        ("const r = agent('a'); log(`${r}`)", "", "const r = await agent"),
        ("const total = 1; return { totl }", "", "{ totl: total }"),
        ("phase('Find'); phase('Fix'); phase('报告')", PHASES, """{ title: 'Fix' }, "报告"]"""),
        ("await agent('a', { agentType: 'explor' })", "", 'agentType: "explore"'),
    ],
)
def test_a_fix_leaves_no_problem(body, meta, mended):
    (problem,) = lint(whole(body, meta))
    source = fixed(whole(body, meta), problem.fix)
    assert mended in source and lint(source) == []


@pytest.mark.parametrize(
    "body",
    [
        "[1].forEach(() => { agent('a') })",
        "const item1 = 1, item2 = 2; return item",
        "return agent('a').text",
    ],
)
def test_no_fix_is_offered_on_a_guess(body):
    (problem,) = lint(whole(body))
    assert problem.fix is None


def test_a_cancelled_reading_stops_and_spoils_no_later_one():
    source = whole("agent('never read before')")

    async def cancelled():
        with abandonable(), pytest.raises(Abandoned):
            asyncio.current_task().cancel()
            Syntax(source, "")

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancelled())
    assert len(Syntax(source, "").calls("agent")) == 1


def test_the_templates_are_quiet():
    assert [lint(source) for source in TEMPLATES] == [[], [], []]


SCRAPS = [
    "文",
    "😀",
    "\n",
    "\r\n",
    "\u2028",
    "\0",
    "`",
    "'",
    "{",
    "}",
    "(",
    ")",
    "/*",
    "//",
    "\\",
    ": T",
    "x",
    " ",
]
SCRAPS += ["await ", "agent('a');", "phase('文');", "export ", ".", ",", ""]
EDITS = st.tuples(st.floats(0, 1), st.sampled_from([0, 0, 1, 6, 200]), st.sampled_from(SCRAPS))


@settings(max_examples=120)
@given(st.sampled_from(TEMPLATES), st.lists(EDITS, min_size=1, max_size=3))
def test_a_mangled_script_gets_positions_inside_its_text(source, edits):
    for share, cut, scrap in edits:
        at = int(share * len(source))
        source = source[:at] + scrap + source[at + cut :]
    lines = re.split(r"\r\n|\r|\n", source)
    for problem in lint(source):
        for place in filter(None, (problem, problem.fix)):
            assert 1 <= place.line <= len(lines)
            assert 1 <= place.column <= place.column + place.length <= len(lines[place.line - 1]) + 1


def test_the_linter_knows_exactly_the_globals_that_exist(run):
    assert set(run("return Object.getOwnPropertyNames(globalThis)").value) == {
        *engine_globals(),
        *VOCABULARY,
    } - {"arguments"}


def test_the_reference_agrees_with_the_vocabulary():
    manual = (Path(__file__).parents[2] / "docs/reference/scripts.md").read_text("utf-8")

    def rows(heading):
        table = manual.partition(f"\n| {heading} |\n|---|---|\n")[2].partition("\n\n")[0]
        return [row.strip("| ").split(" | ") for row in table.splitlines()]

    def names(cell):
        return set(re.findall(r"`(\w+)[`:]", cell))

    def spelt(primitive):
        return {name for option in primitive.options for name in (option.name, *option.spellings)}

    documented = [*rows("Call | What it gives"), *rows("Helper | What it gives")]
    calls = {re.match(r"`(\w+(\(.*?\))?)", row[0])[1].replace("?", "") for row in documented}
    assert calls | {"meta"} == {each.usage for each in VOCABULARY.values()}
    options = set().union(*(names(row[0]) for row in rows("`agent`, `skill` | Meaning")))
    assert options == spelt(VOCABULARY["agent"]) == spelt(VOCABULARY["skill"])
    assert {
        call.strip("`"): set(re.findall(r"(?:^|; )`(\w+)", listed)) for call, listed in rows("Call | Options")
    } == {
        name: {option.name for option in each.options}
        for name, each in VOCABULARY.items()
        if each.options and name not in ("agent", "skill")
    }


def test_a_fix_does_not_depend_on_the_language_of_the_message(monkeypatch):
    monkeypatch.setattr(language, "_translate", lambda text: text.replace("?", "？"))
    source = "export const meta = { name: 'w', description: 'd', phases: ['Review'] }\nphase('Review'); phase('Reviw')"
    (found,) = asyncio.run(check_script(source, "w.js", Limits())).problems
    assert found.message.endswith("？") and found.fix.text == '"Review"'


@pytest.mark.parametrize(
    ("path", "lacking"),
    [
        (".claude/workflows/w.js", ["glob", "sh", "check", "timeoutMs", "Date.now"]),
        ("/home/me/.config/mimocode/workflows/w.js", ["sh", "check", "effort", "budget", "Date.now"]),
        (".claude/worktrees/a/.mimoflow/workflows/w.js", []),
    ],
)
def test_what_another_tool_lacks_is_noted_once_in_its_folder(path, lacking):
    body = """await glob("*"); await sh("a"); await sh("b")
await agent("a", { label: "A", check: "true", effort: "low", timeoutMs: 9 })
const quote = 1; log(quote, budget.total, Date.now(), typeof ask === "function" && await ask("Go?"))"""
    problems = asyncio.run(check_script(whole(body), path, Limits())).problems
    assert [(each.severity, each.message.split("“")[1].split("”")[0]) for each in problems] == [
        ("note", name) for name in lacking
    ]
