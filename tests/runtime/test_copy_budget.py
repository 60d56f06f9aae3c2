"""Worktrees' copies of ignored files stay within a budget, and calls wait for room."""

import shutil

import pytest

from mimoflow_desktop.worktrees.environment import copying

SIZE = 700_000  # one copy fits in 1 MB, and two do not
ONE_COPY = {"copies_mb": 1, "concurrency": 2, "checks": 1}
CHECK = "test -f node_modules/big"


@pytest.fixture
def held(project, home, monkeypatch):
    """How many copies were on the disk just after each was made."""
    project.write(".gitignore", "node_modules/\n")
    project.commit()
    project.write("node_modules/big", "x" * SIZE)
    counts, clone = [], copying.clone

    def counting(source, target):
        clone(source, target)
        counts.append(1 + len(list(home.glob("worktrees/*/node_modules/big"))))

    monkeypatch.setattr(copying, "clone", counting)
    return counts


@pytest.mark.parametrize("setup", ["", "true"])
def test_agents_take_turns_within_the_limit(flow, held, setup):
    body = f"""return parallel([0, 1, 2].map((n) => () =>
        agent(P('a' + n, W('new.txt', 'x'), {{}}), {{ isolation: 'worktree', check: '{CHECK}' }})))"""
    results = flow.result(body, allow=["bash"], limits=ONE_COPY, setup=setup)
    assert None not in results and len(held) >= 3 and max(held) == 1


def test_a_short_disk_makes_calls_wait_and_those_in_one_worktree_share_a_copy(flow, home, held, monkeypatch):
    usage = shutil.disk_usage(home.parent)

    def room_for_one(_):
        return usage._replace(free=int(SIZE * (2.5 - len(list(home.glob("worktrees/*/node_modules/big"))))))

    monkeypatch.setattr(shutil, "disk_usage", room_for_one)
    body = f"""const all = [await worktree(), await worktree(), await worktree()]
        return Promise.all([...all, ...all].map(async (cwd) => (await sh('{CHECK}', {{ cwd }})).code))"""
    assert flow.result(body, allow=["bash"]) == [0] * 6 and max(held) == 1


def test_a_waiting_agent_says_why_holds_no_slot_and_can_be_paused(flow, home, held):
    body = f"""const cwd = await worktree()
        await sh('true', {{ cwd }})
        await Promise.all([
            sh('until test -f go; do sleep 0.05; done', {{ cwd }}),
            agent(P('a', W('new.txt', 'x'), {{}}), {{ isolation: 'worktree', check: '{CHECK}' }}),
        ])"""
    view = flow.start(body, allow=["bash"], limits=ONE_COPY)
    (agent,) = flow.until(lambda: [a for a in view.agents.values() if "limits.copies_mb" in str(a.wait)])
    assert flow.service.resources.agent_slots.taken == 0
    flow.wait(flow.service.pause(view.id))
    flow.until(lambda: not agent.wait)
    assert held == [1]
    (folder,) = (each.parent for each in home.glob("worktrees/*/node_modules"))
    (folder / "go").touch()
    assert flow.finish(view).status == "paused"
    assert flow.resume(view).status == "completed" and max(held) == 1


def test_a_copy_larger_than_the_limit_is_refused(flow, project, held):
    project.write("node_modules/second", "x" * SIZE)
    view = flow.run("await sh('true', { cwd: await worktree() })", allow=["bash"], limits=ONE_COPY)
    assert "takes 2 MB" in view.ended.error and "limits.copies_mb" in view.ended.error and not held
