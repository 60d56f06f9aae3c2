"""A patch of several files in a whole run, undisturbed and killed."""

import json

import pytest
from faults.test_stops import kill_writing

from support.scripts import turns

ADD, UPDATE = "*** Add File: b.txt\n+made", "*** Update File: a.txt\n alpha\n+beta"


def patching(*parts):
    patch = "\n".join(["*** Begin Patch", *parts, "*** End Patch"])
    return f"await agent(P('a', {json.dumps({'tool': 'apply_patch', 'input': {'input': patch}})}, {{}}))"


@pytest.mark.parametrize(("name", "offered"), [("gpt-5.5", "apply_patch"), ("scripted", "edit")])
def test_a_model_is_offered_its_own_way_to_edit_and_each_file_is_listed(flow, model, name, offered):
    view = flow.run(patching(ADD, UPDATE), model=f"openai-compatible/{name}", allow=["edit"])
    assert {"edit", "apply_patch"} & set(model.log[0]["tools"]) == {offered}
    assert view.files == ["b.txt", "a.txt"]


@pytest.mark.parametrize(
    ("parts", "when", "told", "content"),
    [
        ((UPDATE, ADD), "before", "Changed a.txt. Created b.txt.", "alpha\nbeta\n"),
        ((ADD, UPDATE), "after", "Created b.txt. Changed a.txt.", "alpha\nbeta\n"),
        ((ADD, UPDATE), "before", "Created b.txt. Still as before: a.txt.", "alpha\n"),
    ],
)
def test_a_caught_patch_is_settled_file_by_file(project, model, parts, when, told, content):
    project.json("resume", kill_writing(project, patching(*parts), when))
    assert model.log[-1]["last"].endswith(told) and turns(model, "a") == [0, 1]
    assert (project.read("a.txt"), project.read("b.txt")) == (content, "made\n")
    assert ".mimoflow-" not in project.git("status", "--porcelain")
