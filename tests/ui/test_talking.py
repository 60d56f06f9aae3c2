"""The box under a finished run's result."""

import json

from support.forms import control, enter
from support.run_page import watch


def say(user, name, *steps):
    """Sends a message, and waits for its follow-up to end."""
    service, run_id = user.app.service, user.screen.page.view.id
    before = len(user.wait(service.history.runs(parent=run_id)))
    enter(user, "Message", f"Why? @@{json.dumps({'id': name, 'steps': steps})}@@" if steps else name)
    user.click("Send")
    user.until(lambda: not control(user, "Message").text())
    thread = user.wait(service.history.runs(parent=run_id))
    assert len(thread) == before + 1
    user.wait(service.wait(thread[0].id))


def test_a_message_about_the_run_goes_to_an_agent_that_can_read_its_conversations(user, model, home):
    run = watch(user, "await agent(P('a', {say: 'A private thought'})); return 'The original result'")
    run.ends()
    run.tab("Result")
    conversation = home / "attachments" / run.view.id / "record" / "agent-1.txt"
    say(user, "q", {"tool": "read", "input": {"path": str(conversation)}}, {"say": "Because it thought so"})
    run.reads("Because it thought so")
    run.reads("The original result")
    asked, read = (entry for entry in model.log if entry["id"] == "q")
    assert "The original result" in asked["last"] and "A private thought" in read["last"]
    assert sorted(asked["tools"]) == ["glob", "grep", "read"]
    say(user, "And then?")
    assert any("Answer: Because it thought so" in entry["last"] for entry in model.log)


def test_a_message_about_a_worktree_goes_to_its_agent(user, project):
    steps = "W('x', '1'), {say: 'One'}, W('y', '2'), {say: 'Two now'}"
    run = watch(user, f"return agent(P('a', {steps}), {{isolation: 'worktree', label: 'coder'}})")
    run.ends()
    run.tab("Result")
    user.until(lambda: control(user, "About").currentText() == "Worktree: coder")
    say(user, "Make it two")
    run.reads("Two now")
    (entry,) = user.wait(user.app.service.worktrees_of(run.view.id))
    assert project.git("diff", "--name-only", f"...{entry.worktree.branch}").split() == ["x", "y"]


def test_a_failed_run_can_be_asked_why(user, model):
    run = watch(user, "await agent(P('a', {})); throw new Error('Out of cheese')")
    run.ends("failed")
    run.tab("Result")
    say(user, "What happened?")
    assert "Out of cheese" in model.log[-1]["last"]
