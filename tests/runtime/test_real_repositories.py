"""What a run tells of uncommitted work and a missing network, and what its setup may do to git."""

import json

import pytest

from mimoflow_desktop.agents.permissions import sandbox

AGENT = "await agent(P('a', %s, {}), {isolation: 'worktree'})"


@pytest.mark.parametrize("from_uncommitted", [False, True])
def test_uncommitted_work_that_agents_lack_is_named_once(flow, project, from_uncommitted):
    project.write("新.txt", "new\n")
    view = flow.run(f"{AGENT % 'R(`a.txt`)'}; await worktree()", from_uncommitted=from_uncommitted)
    notes = [line.text for line in view.transcript if "uncommitted changes to 新.txt." in line.text]
    assert len(notes) == (0 if from_uncommitted else 1)


def test_a_run_from_uncommitted_work_names_a_submodule_s_that_it_lacks(flow, project):
    project.git("clone", "-q", ".", "my lib")
    project.git("submodule", "add", "./", "my lib")
    project.write("my lib/a.txt", "edited\n")
    view = flow.run("await worktree()", from_uncommitted=True)
    assert any("uncommitted changes inside my lib." in line.text for line in view.transcript)


@pytest.mark.parametrize("allow", [["bash"], ["bash", "external"]])
def test_a_hook_installer_in_the_setup_leaves_the_users_repository_alone(flow, project, allow):
    before = project.read(".git/config")
    setup = "git config core.hooksPath .husky/_ && touch .git/hooks/pre-commit"
    view = flow.run(AGENT % "B('git config core.hooksPath')", setup=setup, allow=allow)
    assert flow.messages(view)[-2].text == ".husky/_"
    assert project.read(".git/config") == before and not (project.path / ".git/hooks/pre-commit").exists()


def test_a_forgotten_stash_is_kept_and_named(flow):
    view = flow.run(AGENT % "B('echo paid > a.txt; git stash')", allow=["bash"])
    assert any("left work in a stash" in line.text for line in view.transcript)
    assert view.agents[1].changed


def test_no_network_is_told_to_the_model_and_once_on_the_card(flow, model):
    if sandbox.detect()[0] != "bubblewrap":
        pytest.skip(sandbox.report())
    step = f"B({json.dumps(f'git ls-remote {model.url}')})"
    view = flow.run(AGENT % f"{step}, {step}", allow=["bash"])
    (refusal,) = view.agents[1].refusals
    assert "lack of network" in refusal and refusal in flow.messages(view)[-2].text
