"""What the runtime does for each primitive."""

import asyncio
import json

import pytest

from mimoflow_desktop.core.errors import Refused
from support.runner import errors, reasons
from support.scripts import source, turns

ISOLATED = "{isolation: 'worktree'}"


def inline(body, name="child", meta=""):
    return json.dumps(source(body, name, meta))


@pytest.mark.parametrize("name", ["openai-compatible/scripted", "anthropic/scripted"])
def test_a_tool_turn_and_a_structured_result(flow, model, name):
    view = flow.run(
        "phase('Look'); return agent(P('a', R('a.txt'), {value: {n: 1}}), {schema: N})", model=name
    )
    (agent,) = view.root.phases["Look"].children
    assert (view.ended.result, agent.turns, agent.tools, view.usage.tokens) == ({"n": 1}, 2, 1, 220)
    assert "alpha" in model.log[1]["last"]


def test_a_general_agents_first_request_is_within_7_kb_and_siblings_share_it(flow, model):
    view = flow.run("await parallel(['a', 'b'].map((id) => () => agent(P(id), {isolation: 'worktree'})))")
    assert max(entry["bytes"] for entry in model.log) < 7000
    events = flow.service.store.runs.read(view.id)
    assert len({event.digest for event in events if hasattr(event, "digest")}) == 1


@pytest.mark.parametrize(
    ("call", "reason", "detail"),
    [
        (
            "P('a', ...['x', 'y', 'z', 7].map((n) => ({value: {n}}))), {schema: N}",
            "no-deliverable",
            "integer",
        ),
        ("P('a', {gate: 'never'}), {timeoutMs: 100}", "timeout", "timeoutMs"),
        ("P('a', {fail: [400]})", "actor-error", "scripted failure 400"),
        ("P('a'), {agentType: 'nope'}", "spawn-reject", "nope"),
        ("P('a'), {tools: 3}", "spawn-reject", "tools"),
        ("P('a'), {schema: {type: 'objekt'}}", "spawn-reject", "schema"),
        ("P('a'), {cwd: '..'}", "spawn-reject", "neither"),
        ("P('a'), {cwd: {_worktree: null}}", "spawn-reject", "neither"),
        ("P('a'), {cwd: 'x'.repeat(300)}", "spawn-reject", "as a path"),
        ("P('a', {say: '['.repeat(600) + ']'.repeat(600)}), {schema: N}", "no-deliverable", "prose"),
        (
            "P('a', {value: 'Refactor the parser module right now, please.'}), {schema: {type: 'string', pattern: '^(\\\\w+\\\\s?)*$'}}",
            "no-deliverable",
            "match",
        ),
        ("P('a'), {check: 'true'}", "spawn-reject", "--allow bash:true"),
        ("P('a', R('a.txt'))", "no-deliverable", "limits.identical_calls"),
        ("P('a', ...'bcdefghij'.split('').map(R))", "no-deliverable", "limits.turns"),
    ],
)
def test_a_failed_agent_is_null_and_says_why(flow, call, reason, detail):
    view = flow.run(f"return await agent({call}) === null", limits={"turns": 7})
    assert (view.ended.result, reasons(view), view.problems) == (True, [reason], 1)
    assert detail in errors(view)[0]


def test_a_stream_that_is_cut_short_is_billed_as_far_as_the_provider_said(flow):
    view = flow.start("return agent(P('a', {chunks: 2000, gap: 0.05}))", model="anthropic/scripted")
    while not flow.wait(flow.service.draft(view, 1)).text:
        flow.wait(asyncio.sleep(0.005))
    flow.wait(flow.service.cancel(view.id))
    assert view.usage.input == 100


def test_retry_keeps_the_earlier_attempt_readable(flow):
    view = flow.run("return agent(P('a', {say: 'A', fail: [400]}), {retry: {attempts: 2, baseMs: 1}})")
    assert (view.ended.result, view.problems) == ("A", 0)
    assert len(flow.wait(flow.service.history.conversation(view, 1)).attempts) == 2


def test_a_check_goes_back_twice_and_counts_by_its_exit_code(flow, model):
    body = """return [await agent(P('a', {say: 'passes'}), {check: 'echo nope-$((40+1)); false'}),
        await agent(P('b', {}, W('made', ''), {say: 'B'}), {check: 'test -e made'})]"""
    view = flow.run(body, allow=["all"])
    assert (view.ended.result, reasons(view), turns(model, "a")) == ([None, "B"], ["check-failed"], [0, 1, 2])
    assert "nope-41" in model.log[1]["last"]


def test_the_pool_and_the_agent_cap_are_shared_with_children(flow, model):
    child = inline("return parallel([0, 1, 2].map((i) => () => agent(P(args + i, {delay: 0.05}))))")
    view = flow.run(
        f"return (await parallel(['x', 'y'].map((n) => () => workflow({child}, n)))).flat()",
        limits={"concurrency": 2, "agents": 5},
    )
    assert (view.ended.result, reasons(view)) == (["ok"] * 5 + [None], ["over-cap"])
    assert max(entry["in_flight"] for entry in model.log) == 2


def test_a_child_can_narrow_its_width_and_its_workspace(flow, project, model):
    project.write("sub/b.txt", "beta")
    child = inline("""await parallel([0, 1, 2].map((i) => () => agent(P('c' + i, {delay: 0.02}))));
        return [await readFile('b.txt'), await readFile('../a.txt').catch(() => 'refused')]""")
    assert flow.result(f"return workflow({child}, 0, {{workspace: 'sub', maxConcurrentAgents: 1}})") == [
        "beta",
        "refused",
    ]
    assert max(entry["in_flight"] for entry in model.log) == 1


def test_the_budget_is_shared_and_stops_queued_agents_too(flow, model):
    child = inline("await agent(P('a', {tokens: 30})); return budget.spent()")
    body = f"""const first = await workflow({child});
        const rest = await Promise.allSettled(['b', 'c'].map((id) => agent(P(id, {{tokens: 30}}))));
        return [first, budget.remaining(), rest.map((each) => each.status)]"""
    view = flow.run(body, budget_tokens=50, limits={"concurrency": 1})
    assert (view.ended.result, turns(model, "c")) == ([30, 0, ["fulfilled", "rejected"]], [])


@pytest.mark.parametrize("broken", ["throw new Error('broke')", "for (;;) {}", "let = ;"])
def test_a_failed_child_is_null_and_its_parent_goes_on(flow, broken):
    view = flow.run(
        f"return [await workflow({inline(broken)}), await agent('x')]", limits={"step_seconds": 0.5}
    )
    assert (view.ended.result, view.workflows[1].status, view.problems) == ([None, "ok"], "failed", 1)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("'nope'", "nope"),
        ("'loop'", "cycle"),
        ("'deep0'", "limits.depth"),
        ("'leaf', 0, {workspace: '..'}", "may only narrow"),
        ("{scriptPath: 'gone.js'}", "gone.js"),
        ("'../outside.js'", "not in the project"),
    ],
)
def test_a_wiring_error_cannot_be_caught(flow, project, call, cause):
    project.workflow("return workflow('loop')", "loop")
    project.workflow("return 1", "leaf")
    for n in range(3):
        project.workflow(f"return workflow('deep{n + 1}').catch(() => 0)", f"deep{n}")
    view = flow.run(f"return parallel([() => workflow({call}).catch(() => 0)])", limits={"depth": 3})
    assert view.status == "failed" and cause in view.ended.error


def test_too_many_children_at_once_fail_alone(flow):
    child = inline("return agent('x')")
    view = flow.run(f"return parallel([1, 2, 3].map(() => () => workflow({child})))", limits={"children": 2})
    assert view.ended.result == ["ok", "ok", None] and "limits.children" in errors(view)[0]


def test_a_forgotten_await_is_cancelled_and_reported_by_line(flow):
    child = inline("agent(P('inner', {gate: 'never'})); return 1")
    view = flow.run(
        f"setTimeout(() => 0, 9e6); await workflow({child});\nagent(P('a', {{gate: 'never'}})); return 2"
    )
    assert [error.split(" ")[0] for error in errors(view)] == ["<inline>:2:1:", "<inline>:3:1:"]
    assert (view.ended.result, view.root.counts["stopped"]) == (2, 2)


def test_the_script_time_limit_is_named(flow):
    view = flow.run("await agent(P('a', {gate: 'never'}))", limits={"script_seconds": 0.3})
    assert view.status == "failed" and "limits.script_seconds" in view.ended.error


def test_file_calls(flow, project):
    project.write("bom.json", '\ufeff{"n": 1}\r\n')
    body = """writeFile('d/文.txt', 'first'); await writeFile('d/文.txt', 'é');
        return [await readFile('d/文.txt'), await readFile('no'), await exists('d'),
                await glob('{d,d/*,*.txt}'), JSON.parse(await readFile('bom.json'))]"""
    view = flow.run(body)
    assert view.ended.result == ["é", None, True, ["a.txt", "d", "d/文.txt"], {"n": 1}]
    assert view.files == ["d/文.txt"]


@pytest.mark.parametrize(
    "call",
    [
        "readFile('../secret')",
        "readFile('link/secret')",
        "exists('/')",
        "glob('../*')",
        "readFile('.env')",
        "readFile('a\\0')",
        "writeFile('link/new', '')",
        "writeFile('.git/hooks/pre-commit', '')",
        "sh('true')",
        "exists('loop')",
        "glob('f{1..2000}')",
    ],
)
def test_what_a_script_may_not_reach_throws(flow, project, call):
    project.write("../secret", "hidden")
    project.write(".env", "KEY=hidden")
    (project.path / "loop").symlink_to("loop")
    (project.path / "link").symlink_to(project.path.parent)
    assert flow.result(f"return [await {call}.then(() => 0, () => 'threw'), await glob('link/*')]") == [
        "threw",
        [],
    ]


def test_sh_gives_its_real_outcome(flow):
    body = "return [await sh('echo hi; echo oh >&2; exit 3'), await sh('sleep 9', {timeoutMs: 50})]"
    done, late = flow.result(body, allow=["bash"])
    assert done == {"code": 3, "stdout": "hi\n", "stderr": "oh\n"}
    assert late["code"] and "timeoutMs" in late["stderr"]


def test_a_skill_is_an_agent_that_throws(flow, project, model):
    project.write(".claude/skills/greet/SKILL.md", "---\nname: greet\ndescription: Greets\n---\nSay hello.\n")
    body = (
        "return [await skill('greet', {to: 'Ada'}, {schema: N}), await skill('no').catch((e) => e.message)]"
    )
    value, message = flow.result(body)
    assert value == {"n": 1} and "no skill 'no'" in message
    assert "Say hello." in model.log[0]["last"] and "Ada" in model.log[0]["last"]


def test_models_fall_into_groups_and_an_unknown_one_is_logged_once(flow, model):
    flow.wait(flow.service.set(("models", "groups", "lite"), "anthropic/small"))
    view = flow.run(
        "for (const model of ['haiku', 'gpt-9', 'gpt-9', 'deepseek/no-key']) await agent('x', {model})"
    )
    assert [entry["model"] for entry in model.log] == ["small", "scripted", "scripted", "scripted"]
    assert [("gpt-9" in line.text, "no-key" in line.text) for line in view.transcript] == [(1, 0), (0, 1)]


def test_a_refused_tool_is_reported_also_when_its_agent_is_reused(flow, project):
    view = flow.run("return agent(P('a', W('new.txt', 'x'), {}))")
    assert "--allow" in errors(view)[0] and not (project.path / "new.txt").exists()
    assert (flow.resume(view).reused, view.problems) == (1, 1)


def test_declared_permissions_are_needed_before_anything_is_spent(flow, model):
    meta = "permissions: [{permission: 'bash', patterns: ['pytest *']}, {permission: 'edit'}]"
    with pytest.raises(Refused, match=r"add:\n  --allow 'bash:pytest \*'$"):
        flow.start("await agent('x')", meta=meta, allow=["edit"])
    assert not model.log and not flow.wait(flow.service.history.runs())


def test_a_dry_run_spends_writes_and_lists_nothing(flow, project, model):
    body = """const r = await agent('count ' + args?.what, {schema: N, isolation: 'worktree'});
        await writeFile('d/x', 'kept'); const started = Date.now();
        await new Promise((done) => setTimeout(done, 60000));
        return [typeof r.n, r._worktree.changed, await readFile('d/x'), await glob('d/*'), (await sh('touch y')).code,
                await ask('Sure?', {schema: {type: 'boolean'}}), Date.now() - started >= 60000]"""
    view = flow.run(body, dry=True, model="")
    assert view.ended.result == ["number", True, "kept", ["d/x"], 0, True, True]
    assert [line.text for line in view.transcript] == [
        "<inline>:2:17: warning: a prompt contains “undefined”"
    ]
    assert not (model.log or project.git("status", "--porcelain") or flow.wait(flow.service.history.runs()))


def test_worktrees_chain_and_merge(flow, project):
    body = f"""const make = (name, options) => agent(P(name, W(name, name), {{value: {{n: 1}}}}), {{schema: N, ...options}});
        const [a, b] = await parallel(['a', 'b'].map((name) => () => make(name, {ISOLATED})));
        const c = await make('c', {{base: a._worktree}});
        const both = await worktree(c._worktree, b._worktree);
        await make('d', {{cwd: both}});
        await writeFile(both.directory + '/e', 'e');
        await worktree();
        return [both.branch, both.conflicts, (await sh('ls', {{cwd: both}})).stdout.split('\\n')]"""
    branch, conflicts, listed = flow.result(body, allow=["bash"])
    assert (conflicts, listed) == ([], ["a", "a.txt", "b", "c", "d", "e", ""])
    assert project.git("ls-tree", "--name-only", branch).split() == listed[:-1]
    assert len(project.git("branch").splitlines()) == 5 and not project.git("status", "--porcelain")


def test_the_mimo_dialect_wraps_a_text_result_that_left_a_worktree(flow):
    body = f"return agent(P('a', W('x', 'x'), {{}}), {ISOLATED})"
    assert flow.result(body) == "ok"
    wrapped = flow.result(body, meta="dialect: 'mimo'")
    assert (wrapped["result"], wrapped["_worktree"]["changed"]) == ("ok", True)


def test_a_call_to_an_mcp_server_that_may_not_start_is_a_reported_refusal(flow, project):
    project.write(".mcp.json", '{"mcpServers": {"db": {"command": "true"}}}')
    assert flow.run("await agent(P('a'))").problems == 0
    assert "--allow" in errors(flow.run("await agent(P('b', {tool: 'mcp__db__query'}, {}))"))[0]


def test_two_agents_that_create_one_file_do_not_overwrite_each_other(flow, project, model):
    body = """await parallel([agent(P('first', {...W('new', 'one'), delay: 0.1}, {})),
        agent(P('second', {...W('new', 'two'), gate: 'g'}, {}))])"""
    view = flow.start(body, allow=["edit"])
    flow.until(lambda: view.root.counts["completed"])
    model.open("g")
    flow.finish(view)
    assert project.read("new") == "one" and "Read it first" in model.log[-1]["last"]
