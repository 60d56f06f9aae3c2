import asyncio
import json

import pytest
from msgspec import UNSET

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.runtime.authoring import check_script
from mimoflow_desktop.runtime.primitives.table import CALLS
from mimoflow_desktop.script.execution.process import running_script
from mimoflow_desktop.script.execution.protocol import CallResult, Moment, Returned
from mimoflow_desktop.script.saving import save_workflow
from mimoflow_desktop.script.source import read_script
from support.project import until
from support.scripts import MODEL, turns

# The first test downloads and compiles the interpreter.
pytestmark = [pytest.mark.usefixtures("ruby"), pytest.mark.timeout(600)]
# `ask` is an agent whose prompt scripts the model. A body starts on line 2.
HELPER = 'def ask(id, steps, opts = {}) = agent("@@#{JSON.generate({id:, steps:})}@@", opts)\n'


def run(runner, body, args=UNSET, dry=False, limits=None, **options):
    chosen = RunOptions(MODEL, limits={"concurrency": 16} | (limits or {}), **options)
    script = read_script(HELPER + body, "test.rb", Limits())
    return runner.finish(runner.wait(runner.service.start(script, runner.project.path, args, chosen, dry)))


def result(runner, body, **how):
    ended = run(runner, body, **how).ended
    assert ended.error is None
    return ended.result


def alone(body, seed=1, **limits):
    """How a script ends when each call is answered with its own prompt."""

    async def play():
        moment = Moment(0, seed, 0)
        async with running_script(read_script(body, "test.rb", Limits()), Limits(**limits)) as process:
            step, calls = await process.start(UNSET, CALLS, None, moment), []
            while not step.end:
                calls += step.output
                call = calls.pop(0)
                step = await process.deliver(CallResult(call.id, call.args["prompt"]), moment)
            return step.end

    end = asyncio.run(play())
    return end.value if isinstance(end, Returned) else end.text


def test_phases_logs_args_and_the_last_expression(runner):
    body = 'phase "Look"\nlog args["who"]\nputs 7\n{ said: ask("a", [{say: "你好"}]), n: args["n"] + 1 }'
    view = run(runner, body, args={"who": "世界", "n": 1})
    assert view.ended.result == {"said": "你好", "n": 2}
    assert [line.text for line in view.transcript] == ["Look", "世界", "7"]
    assert (view.agents[1].parent.label, view.agents[1].line) == ("Look", 1)
    assert result(runner, "[args, budget_remaining > 10**12]") == [None, True]


def test_schema_and_reply_are_json_text_and_keys_are_strings_or_symbols(runner):
    body = """schema = '{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]}'
    [ask("a", [{value: {n: 1}}], schema: schema), ask("b", [{value: {n: 2}}], {"schema" => schema})]"""
    assert result(runner, body) == ['{"n":1}', '{"n":2}']


def test_read_only_and_tools_keep_an_agent_from_writing(runner, project):
    body = """steps = [{tool: "write", input: {path: "b.txt", content: "b"}}, {say: "tried"}]
    [ask("a", steps, read_only: true), ask("b", steps, "tools" => "read, grep")]"""
    assert result(runner, body, allow=["edit"]) == ["tried", "tried"]
    assert not (project.path / "b.txt").exists()


def test_a_failed_agent_gives_a_string(runner):
    said = result(runner, 'ask("a", [{fail: [400]}])')
    assert said.startswith("[agent error] ") and "400" in said


def test_a_changed_worktree_follows_the_reply_and_json_parse_tolerates_it(runner):
    body = """steps = [{tool: "write", input: {path: "b.txt", content: "b\\n"}}, {value: {n: 1}}]
    raw = ask("a", steps, isolation: "worktree", schema: '{"type":"object"}')
    [raw, JSON.parse(raw), ask("b", [{say: "same"}], isolation: :worktree)]"""
    raw, parsed, unchanged = result(runner, body)
    assert (parsed, unchanged) == ({"n": 1}, "same")
    assert 'on branch "mimoflow/' in raw and "checkout at /" in raw and "b.txt | 1 +" in raw


def test_batches_nest_keep_their_order_and_have_no_barrier(runner, model):
    body = """first = ->(id) { ask(id, [{say: id, gate: ("slow" if id == "a")}.compact]) }
    second = ->(said) { parallel([1, 2]) { |n| ask("#{said}#{n}", [{say: "#{said}#{n}"}]) } }
    pipeline(%w[a b], first, second) + parallel([]) { 1 }"""
    script = read_script(HELPER + body, "test.rb", Limits())
    options = RunOptions(MODEL, limits={"concurrency": 16})
    view = runner.wait(runner.service.start(script, runner.project.path, UNSET, options, False))
    runner.until(lambda: turns(model, "b1") and turns(model, "b2"))
    model.open("slow")
    assert runner.finish(view).ended.result == [["a1", "a2"], ["b1", "b2"]]


def test_wide_nested_batches_fit_the_memory():
    body = "parallel(1..600) { |a| parallel([0, 1]) { |b| agent(2 * a + b).to_i } }.flatten"
    assert alone(body) == list(range(2, 1202))


def test_a_raising_branch_fails_the_batch_and_ends_the_others(runner):
    batch = 'parallel([1, 2]) do |n|\n  n == 1 ? ask("a", [{gate: "never"}]) : raise("no #{ask("b", [{say: "B"}])}")\nend'
    assert run(runner, batch).ended.error == "test.rb:3:3: RuntimeError: no B"
    view = run(runner, f'begin\n{batch}\nrescue => e\n[e.message, ask("c", [{{say: "C"}}])]\nend')
    assert (view.ended.result, view.agents[1].status, view.problems) == (["no B", "C"], "stopped", 0)


def test_skill_gives_native_values_and_raises(runner, project):
    project.write(".octo/skills/count/SKILL.md", '@@{"steps": [{"value": {"n": 3}}]}@@')
    body = """[skill("md:count", {of: "x"}, schema: '{"type":"object"}')["n"], (skill("none") rescue $!.message)]"""
    assert result(runner, body) == [3, "There is no skill 'none' in any skills folder."]


def test_the_budget_counts_down_and_then_raises(runner):
    body = 'ask("a", [{tokens: 30}])\nlog budget_remaining\nask("b", [{tokens: 30}])\nagent("more")'
    view = run(runner, body, budget_tokens=50)
    assert view.transcript[0].text == "20"
    assert view.ended.error == "test.rb:5:1: RuntimeError: The token budget is spent: 60 of 50"


def test_named_groups_in_either_spelling_and_no_backtracking():
    body = """['中 ab'.match(/(?P<x>a)#{"b"}(?<y>c)?/)[:x], Regexp.new("(?P<z>.)").names, "(?P<kept>)",
    ("a" * 80 + "!").match?(/^(a+)+$/)]"""
    assert alone(body) == ["a", ["z"], "(?P<kept>)", False]


def test_random_numbers_follow_the_run():
    body = "[rand, Random.new.rand, (1..20).to_a.shuffle, 'a'.hash]"
    first, again, other = alone(body), alone(body), alone(body, seed=2)
    assert first == again and all(a != b for a, b in zip(first[:3], other, strict=False))


def test_what_is_forbidden_says_so():
    uses = ["File.read('a.txt')", "Dir.pwd", "Time.now", "Process.pid", "IO.read('a.txt')", "ENV['HOME']"]
    uses += ["`ls`", "system('ls')", "Kernel.sleep(1)", "open('a.txt')"]
    said = alone("[" + ", ".join(f"({use} rescue $!.message)" for use in uses) + "]")
    assert len(said) == len(uses) and all("is not available" in each for each in said)
    assert alone("\n  require 'socket'").startswith("test.rb:2:3: LoadError")


def test_beneath_the_names_there_is_no_file_and_no_clock(project):
    body = f"""found = ->(name) {{ ObjectSpace.each_object(Class).find {{ |each| each.name == name }} }}
    [found.("File").exist?({json.dumps(str(project.path / "a.txt"))}), found.("Time").now.to_i]"""
    assert alone(body) == [False, 0]


@pytest.mark.parametrize(
    ("body", "limits", "said"),
    [
        ("loop { }", {"step_seconds": 0.1}, "limits.step_seconds"),
        ("\nagent('a')\nloop { }", {"step_seconds": 2}, "test.rb:2:1: The script ran for 2 s"),
        (r'("a" * 60 + "!") =~ /^(a*)*\1$/', {"step_seconds": 0.1}, "limits.step_seconds"),
        ("a = []\nloop { a << 'x' * 1_000_000 }", {}, "limits.script_memory_mb"),
        (
            "a = []\n\nloop { a << [a.size, 'x' * 600] }",
            {"script_memory_mb": 128},
            "test.rb:3:1: The script needs",
        ),
        ("def f = f\nf", {}, "endless recursion"),
        ("'x' * 2_000_000", {"value_mb": 1}, "limits.value_mb"),
        ("Fiber.yield", {}, "no call is outstanding"),
    ],
)
def test_limits(body, limits, said):
    assert said in alone(body, **limits)


def test_half_a_character_does_not_fail_the_run():
    assert alone("agent('中文'.byteslice(0, 4))") == "中\ufffd"


def test_a_syntax_error_has_its_line_and_column(project):
    source = "# @description Broken\nx = 1\n'中' + ]\n"
    (problem,) = asyncio.run(check_script(source, "a.rb", Limits())).problems
    assert (problem.line, problem.column, problem.severity) == (3, 7, "error")
    assert asyncio.run(check_script("# Sound\nagent('a')", "a.rb", Limits())).problems == []
    with pytest.raises(Refused, match=":3:7: SyntaxError"):
        asyncio.run(save_workflow(source, "a", "project", project.path, Limits()))
    assert asyncio.run(save_workflow("# Sound\n1", "a", "project", project.path, Limits())).name == "a.rb"


def test_a_dry_run_asks_no_model(runner, model):
    body = """JSON.parse(agent("a", schema: '{"type":"object","properties":{"n":{"const":4}},"required":["n"]}'))"""
    assert (result(runner, body, dry=True), model.log) == ({"n": 4}, [])


def test_a_crash_and_a_resume_repeat_nothing(project, model):
    body = 'first = ask("a", [{say: "A#{rand(10**9)}"}])\n[first, ask("b", [{gate: "go", say: "B#{rand(10**9)}"}])]'
    project.write(
        ".octo/workflows/两步.RB",
        f"\ufeff# @param who required: A name\n{HELPER}{body}".replace("\n", "\r\n"),
    )
    refused = project.cli("run", "两步", "--model", MODEL)
    assert refused.returncode == 2 and "who" in refused.stderr
    process = project.spawn("run", "两步", "--model", MODEL, "--arg", "who=me")
    until(lambda: turns(model, "b"))
    process.kill()
    process.wait()
    model.open("go")
    report = project.json("resume", project.json("runs")[0]["runID"])
    assert ([said[0] for said in report["result"]], report["reused"]) == (["A", "B"], 1)
    assert turns(model, "a") == [0]
