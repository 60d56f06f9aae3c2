"""The properties of resume, over random scripts, schedules, failures, edits and crashes."""

import os
import random
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from mimoflow_desktop.core.events import CallStarted, ChangeStarted, MessageRecorded
from mimoflow_desktop.runtime.record.journal import call_key
from support.simulation import Par, Pass, Seq, World, mapped, scripts, sites, steps

many = settings(max_examples=int(os.environ.get("EXAMPLES", 200)))
seeds = st.integers(0, 2**32).map(random.Random)
crashes = st.lists(st.integers(0, 60), min_size=1, max_size=5)


def edited(script, chance):
    def change(step, _):
        if chance.random() < 0.15:
            return replace(step, text=step.text + "2")
        return replace(step, options=(*step.options, ("check", "true"))) if chance.random() < 0.1 else step

    return mapped(script, change)


def eventful_passes(world, script):
    """Edits, picks, discards and crashes. Yields each pass with what it was told was discarded."""
    chance, discarded = world.random, set()
    for _ in range(5):
        records = list(world.journal().records.values())
        discarded |= {record.worktree for record in records if record.worktree and chance.random() < 0.2}
        yield (
            Pass(
                world,
                edited(script, chance),
                crash_after=chance.choice([None, chance.randrange(80)]),
                picked={record.id for record in records if record.is_agent and chance.random() < 0.1},
                retry_failed=chance.random() < 0.3,
                discarded=discarded,
            ),
            discarded,
        )


@many
@given(scripts, seeds)
def test_a_waiting_script_always_has_a_result_or_a_live_call(script, chance):
    world = World(chance)
    list(eventful_passes(world, script))
    assert Pass(world, script).done


@many
@given(scripts, seeds, crashes)
def test_unedited_work_returns_to_its_site_before_anything_runs_and_is_never_repeated(script, chance, fuses):
    world, homes = World(chance), {}
    for fuse in [*fuses, None]:
        # A loose end that was reopened, and has not been called for since, holds no work.
        records = [record for record in world.journal().records.values() if record.last_issued > record.since]
        kept = [r for r in records if r.kind in ("agent", "sh", "writeFile") and not r.failed]
        turns = {
            r.id: sum(isinstance(e, MessageRecorded) and e.call == r.id for e in world.events[r.since :])
            for r in kept
        }
        this = Pass(world, script, crash_after=fuse)
        if this.before_live is not None:
            assert {r.id: this.before_live[r.id][0] for r in kept} == {r.id: homes[r.id] for r in kept}
        assert all(done + this.work[call] <= 2 for call, done in turns.items())
        homes |= {call: site for call, (site, _, _) in this.claims.items()}
    assert this.done


@many
@given(scripts, seeds)
def test_no_call_keeps_work_from_before_a_write_that_its_script_had_seen(script, chance):
    world = World(chance)
    for this, _ in eventful_passes(world, script):
        if not this.done:
            continue
        records = this.journal.records
        began = {event.call: event.seq for event in world.events if isinstance(event, CallStarted)}
        wrote = {e.call: e.seq for e in world.events if isinstance(e, MessageRecorded) and e.subject == "0"}
        for call, (_, _, seen) in this.claims.items():
            assert all(began[call] > wrote[write] for write in seen), records[call]


@many
@given(scripts, seeds)
def test_no_result_is_reused_for_other_options_or_a_discarded_worktree(script, chance):
    for this, discarded in eventful_passes(World(chance), script):
        for call, (_, step, _) in this.claims.items() if this.done else ():
            record = this.journal.records[call]
            assert record.finished.body == (step.text, step.options)
            assert record.worktree not in discarded


@many
@given(st.lists(scripts, min_size=2, max_size=3), seeds, st.booleans())
def test_an_edit_or_retry_in_one_branch_repeats_nothing_in_the_others(branches, chance, retry):
    script = mapped(Par(tuple(branches)), lambda step, site: replace(step, text=str(site), curious=False))
    world = World(chance, fail_rate=0)
    first = Pass(world, script)
    target = chance.choice([site for site in sites(script) if site[0] == 0])
    if retry:
        second = Pass(
            world, script, picked=[call for call, claim in first.claims.items() if claim[0] == target]
        )
    else:
        second = Pass(
            world, mapped(script, lambda step, site: replace(step, text="new") if site == target else step)
        )
    worked = [second.claims[call] for call in second.work]
    assert target in [site for site, _, _ in worked]
    assert not [site for site, step, _ in worked if site[0] and step.kind not in ("readFile", "timer")]


@many
@given(st.lists(steps, min_size=1, max_size=6), seeds, st.integers(1, 3))
def test_rewording_steps_and_restoring_them_leaves_the_files_of_a_clean_run(parts, chance, rewordings):
    script = Seq(tuple(replace(step, curious=False) for step in parts))
    world = World(chance, fail_rate=0)
    Pass(world, script)
    clean = dict(world.files)
    for _ in range(rewordings):
        reworded = mapped(script, lambda step, _: replace(step, text=step.text + chance.choice(["", "2"])))
        Pass(world, reworded, crash_after=chance.choice([None, chance.randrange(40)]))
    Pass(world, script)
    assert world.files == clean
    assert bool(clean) == any(isinstance(event, ChangeStarted) for event in world.events)


def test_labels_timeouts_and_retry_are_not_part_of_a_key():
    def key(folder=".", **options):
        return call_key("agent", folder, {"prompt": "p", "options": options})

    assert key() == key(label="x", phase="y", timeoutMs=1, timeout_ms=1, stallMs=1, retry={"attempts": 2})
    assert key(model="a", check="b") == key(check="b", model="a")
    assert len({key(), key(model="a"), key(check="a"), key(folder="sub"), key(colour="red")}) == 5
