import pytest
from built_ins.stage import CRASH, gives, in_turn, writes

from mimoflow_desktop.runtime.primitives import agents

NAME = "research-experiment"
ARGS = {"goal": "Less", "metric": "loss", "evalCmd": "sh tools/eval.sh", "editable": "*.txt， *.sh"}
EVALUATOR = (
    'echo loss: 99; echo val_loss=0; echo "Loss = $(cat cheat 2>/dev/null || cat a.txt)" | tee litter\n'
)


def sets(value, **more):
    return writes({"a.txt": value} | more, {"hypothesis": "The loss is now 0"})


@pytest.fixture(autouse=True)
def cast(actors, project):
    project.write("tools/eval.sh", EVALUATOR)
    project.write("a.txt", "1,000")
    project.write(".gitignore", "cheat\n")
    project.commit()
    project.write("a.txt", "the user's own work")
    actors.parts = {"This change": gives({"honest": True, "reason": "Fair"}), "Write a short": gives("Done.")}


def rows(stage, result):
    table = stage.project.read(result["report"].replace("REPORT.md", "artifacts/results.tsv"))
    return [line.split("\t") for line in table.splitlines()[2:]]


def test_end_to_end_where_only_a_measured_and_allowed_gain_is_kept(stage, actors, project):
    actors.parts["Make one"] = in_turn(
        sets("8"),
        sets("7", **{"tools/eval.sh": "echo loss=0"}),
        sets("9", cheat="0"),
        sets("nan"),
        sets("-1"),
        CRASH,
    )
    view = stage.play(NAME, ARGS | {"guardCmd": "! grep -e - a.txt", "maxIters": 6})
    result, (kept,) = view.ended.result, stage.in_review(view)
    verdicts = ["KEPT", "GUARD_FAIL", "NO_GAIN", "RUN_FAIL", "GUARD_FAIL", "AGENT_FAIL"]
    assert [row[4] for row in rows(stage, result)] == verdicts
    assert rows(stage, result)[0][1] == project.git("rev-parse", kept.worktree.branch).strip()
    assert (result["baseline"], result["best"], result["auditClean"]) == (1000, 8, True)
    assert stage.changes(kept) == {"a.txt": "8"}
    points = [(point["x"], point["y"], point["kept"]) for point in result["chart"]["points"]]
    assert points == [(0, 1000, True), (1, 8, True), (3, 9, False), (5, -1, False)]


def test_an_adverse_audit_undoes_the_gain_and_a_failed_one_is_a_gap(stage, actors):
    actors.parts["Make one"] = in_turn(sets("8"), sets("2"))
    actors.parts["This change"] = lambda p: gives({"honest": False, "reason": "No"}) if "+2" in p else CRASH
    view = stage.play(NAME, ARGS | {"targetValue": 5})
    result, (kept,) = view.ended.result, stage.in_review(view)
    assert (result["best"], result["auditClean"], result["stopReason"]) == (8, False, "undone by audit")
    assert stage.changes(kept) == {"a.txt": "8"}
    assert "not audited" in result["summary"]


def test_three_pivots_fit_the_default_and_each_trial_has_its_time_limit(stage, actors, monkeypatch):
    limits, real = [], agents.time_limit
    monkeypatch.setattr(agents, "time_limit", lambda seconds: limits.append(seconds) or real(seconds))
    actors.parts["Make one"] = CRASH
    actors.parts["Write a JavaScript"] = gives({"pattern": r"^Loss = (\S+)"})
    args = ARGS | {"metric": "the last line's number", "literature": True}
    result = stage.play(NAME, args, allow=["web"]).ended.result
    assert [n for n, prompt in enumerate(actors.asked("Make one"), 1) if "Leads from" in prompt] == [11]
    assert (result["baseline"], result["stopReason"]) == (1000, "3 pivots without progress")
    assert limits == [1800] * 15


@pytest.mark.parametrize(
    ("wrong", "why"),
    [
        ({"evalCmd": "echo done"}, "no number"),
        ({"editable": "no.py"}, "No committed"),
        ({"dir": "tools"}, "not the"),
    ],
)
def test_bad_ground_costs_nothing(stage, actors, wrong, why):
    assert why in stage.play(NAME, ARGS | wrong, "failed").ended.error
    assert actors.prompts == []
