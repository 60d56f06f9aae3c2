from built_ins.stage import gives, writes

DONE = {"summary": "Added it.", "commitMessage": "Add x"}


def test_one_agent_leaves_one_checked_worktree(stage, actors):
    actors.parts["Do this task"] = writes({"x.txt": "x"}, DONE)
    view = stage.play("task", {"task": "Add x", "verify": "test -e x.txt"})
    (entry,) = stage.in_review(view)
    assert stage.changes(entry) == {"x.txt": "x"}
    assert entry.check.passed
    assert len(view.agents) == 1
    assert view.ended.result == "Added it.\n\nThe change passes `test -e x.txt`."


def test_a_change_that_fails_the_check_is_kept_and_not_called_good(stage, actors):
    actors.parts["Do this task"] = [*writes({"x.txt": "x"}, DONE), *gives(DONE), *gives(DONE)]
    view = stage.play("task", {"task": "Add x", "verify": "test -e y.txt"})
    (entry,) = stage.in_review(view)
    assert not entry.check.passed
    verdict, reason = view.ended.result.split("\n\n")
    assert verdict.startswith("**The task is not done.**")
    assert reason == r"\`test -e y.txt\` still fails: Exit code 1."


def test_an_agent_that_changes_nothing_says_so(stage, actors):
    actors.parts["Do this task"] = gives(DONE)
    view = stage.play("task", "Add x")
    assert stage.in_review(view) == []
    assert "No file was changed" in view.ended.result


def test_each_model_gets_an_attempt(stage, actors):
    actors.parts["Do this task"] = writes({"x.txt": "x"}, DONE)
    models = ["openai-compatible/one", "openai-compatible/two"]
    view = stage.play("task", {"task": "Add x", "models": models, "attempts": 3})
    assert [agent.model for agent in view.agents.values()] == [*models, models[0]]
    assert len(stage.in_review(view)) == 3
