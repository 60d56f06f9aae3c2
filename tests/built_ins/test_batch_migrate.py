import re

import pytest
from built_ins.stage import CRASH, gives, writes

from mimoflow_desktop.core.settings import save_setting
from support.runner import errors
from support.scripts import MODEL

NAME = "batch-migrate"
FILES = ["a.txt", "it's $(x) 文.txt", "c.txt", "d.txt", "e.txt"]


def editor(text=lambda prompt: "beta\n"):
    def play(prompt):
        return writes({re.search('file "(.*)":', prompt)[1]: text(prompt)}, {"summary": "Tests pass"})

    return play


@pytest.fixture(autouse=True)
def cast(actors, project):
    for name in FILES:
        project.write(name, "alpha\n")
    project.commit()
    project.write("a.txt", "the user's own work\n")
    actors.parts = {"List": gives(FILES[:2]), "Make": editor()}


def test_end_to_end_with_a_list_that_needs_cleaning(stage, actors):
    actors.parts["List"] = gives(["./a.txt", *FILES[:3], "made-up.txt"])
    view = stage.play(NAME, {"change": "Rename", "verify": "date > litter", "maxFiles": 2})
    result, kept = view.ended.result, stage.in_review(view)
    assert result.startswith("Verified: 2 of 4 files. Each change passes")
    assert "`c.txt` · over the limit" in result
    assert "`made-up.txt` · not a tracked file" in result
    assert {each.label: stage.changes(each) for each in kept} == {
        name: {name: "beta\n"} for name in FILES[:2]
    }
    assert all(each.check.passed and each.worktree.branch in result for each in kept)


@pytest.mark.parametrize(
    ("verify", "verdict"),
    [
        ("cmp a.txt it*", "Verified: 2 of 2 files. **The changes pass the check only together"),
        ("grep -q alpha a.txt it*", "Verified: 0 of 2 files. **Together, the changes fail"),
    ],
)
def test_changes_are_checked_together_whatever_their_agents_say(stage, verify, verdict):
    assert stage.play(NAME, {"change": "Rename", "verify": verify}).ended.result.startswith(verdict)


@pytest.mark.parametrize("mended", [True, False])
def test_a_file_that_breaks_the_check_is_mended_once_and_holds_up_no_other(stage, actors, mended):
    actors.parts = {
        "List": gives(["a.txt", "c.txt", "d.txt"]),
        "Make": editor(lambda prompt: "broken\n" if '"c.txt"' in prompt else "beta\n"),
        "Mend": editor(lambda _: "beta\n" if mended else "broken still\n"),
    }
    view = stage.play(NAME, {"change": "Rename", "verify": "seq 1000 2000; ! grep broken *.txt"})
    (asked,), result = actors.asked("Mend"), view.ended.result
    assert "c.txt:broken" in asked
    assert [each.label for each in stage.in_review(view) if not each.check.passed] == ["c.txt"] * (not mended)
    if mended:
        assert result.startswith("Verified: 3 of 3 files. Each change passes") and not errors(view)
    else:
        assert result.startswith("Verified: 2 of 3 files. **The check fails in `c.txt`.**")
        assert "```\n1972\n" in result
        assert errors(view) == ["c.txt: fails the check on its own"]


def test_the_pilot_lets_a_person_trim_see_the_cost_and_correct(watched, actors):
    save_setting(("models", "prices", MODEL), {"input": 1000, "output": 0})
    actors.parts = {"List": gives(FILES), "Make": editor(lambda p: "gamma\n" if "gamma" in p else "beta\n")}
    view = watched.launch(NAME, "Use beta")
    watched.answer(lambda question: question.default[:4])
    pilot = watched.answer(lambda question: question.default | {"change": "Use gamma"})
    assert (pilot.text.count("+beta"), "about **$0.20**" in pilot.text) == (3, True)
    result = watched.finish(view).ended.result
    kept = {each.label: watched.changes(each) for each in watched.in_review(view)}
    assert kept == {name: {name: "gamma\n"} for name in FILES[:4]}
    assert result.startswith("Verified: 0 of 5 files. **Nothing was tested")
    assert "`e.txt` · you left it out" in result


def test_a_failed_file_is_a_gap_and_retrying_it_repeats_no_other(stage, actors):
    actors.parts["List"] = gives(FILES[:4])
    actors.parts["Make"] = lambda prompt: CRASH if "c.txt" in prompt else editor()(prompt)
    view = stage.play(NAME, {"change": "Rename", "verify": "test $(cat *.txt | grep -c beta) != 4"})
    assert view.ended.result.startswith("Verified: 3 of 4")
    assert "`c.txt` · its agent failed" in view.ended.result
    actors.parts["Make"] = editor()
    assert "Together, the changes fail" in stage.resume(view).ended.result
    assert len(actors.asked("Make")) == 5


def test_failed_discovery_is_not_nothing_to_do(stage, actors):
    actors.parts["List"] = CRASH
    assert "search for files failed" in stage.play(NAME, "Rename", "failed").ended.error


def test_a_check_that_cannot_pass_costs_nothing(stage, actors):
    view = stage.play(NAME, {"change": "Rename", "verify": "grep own a.txt"}, "failed")
    assert "before any change" in view.ended.error
    assert actors.prompts == stage.in_review(view) == []


def test_an_agent_is_given_its_committed_file_last_unless_that_is_long(stage, actors, project):
    project.write("app/short.txt", "committed\n")
    project.write("app/long.txt", "line\n" * 20_000)
    project.commit()
    project.write("app/short.txt", "uncommitted\n")
    actors.parts["List"] = gives(["long.txt", "short.txt"])
    stage.play(NAME, "Rename", folder="app")
    long, short = (prompt.split("Yours is") for prompt in sorted(actors.asked("Make")))
    assert long == [short[0], ' the file "long.txt": read it first.']
    assert "\ncommitted\n" in short[1]
