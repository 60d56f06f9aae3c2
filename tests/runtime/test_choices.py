"""What is chosen before paying: the effort, and a model for each phase."""

import pytest
from msgspec.structs import replace

from mimoflow_desktop.core.errors import Refused
from support.scripts import MODEL

OTHER = "anthropic/scripted"


def test_a_phases_model_outranks_the_scripts_and_reaches_its_child_workflows(flow, project, model):
    project.workflow("phase('Write'); return agent(P('child'))", name="child")
    body = f"""phase('Find'); await agent(P('plain')); await agent(P('named'), {{model: '{MODEL}'}})
    await workflow('child'); await agent(P('elsewhere'), {{phase: 'Write'}})
    phase('Write'); await agent(P('later'))"""
    view = flow.run(body, phase_models={"Find": OTHER})
    assert [agent.model for agent in view.agents.values()] == [OTHER, OTHER, OTHER, MODEL, MODEL]


@pytest.mark.parametrize(
    ("chosen", "cause"),
    [({"Fnd": OTHER}, "no phase 'Fnd'. Its phases are: Find"), ({"Find": "nobody/x"}, "names no model")],
)
def test_a_mistyped_phase_or_model_is_refused_before_spending(flow, model, chosen, cause):
    with pytest.raises(Refused, match=cause):
        flow.run("return agent('hello')", meta="phases: ['Find']", phase_models=chosen)
    assert not model.log


def test_a_mistyped_phase_is_refused_on_resume_too(flow):
    view = flow.run("throw new Error('no')", meta="phases: ['Find']")
    with pytest.raises(Refused, match="no phase 'Fnd'"):
        flow.resume(view, options=replace(view.options, phase_models={"Fnd": OTHER}))


def test_a_cap_in_dollars_needs_the_price_of_each_phases_model(flow):
    flow.wait(flow.service.set(("models", "prices", MODEL), {"input": 1, "output": 1}))
    with pytest.raises(Refused, match=f"The price of {OTHER} is unknown"):
        flow.start("phase('Find')", phase_models={"Find": OTHER}, limits={"spend_usd": 1})


def test_the_command_line_chooses_them_and_reuses(project, model):
    path = project.workflow("phase('Find'); await agent(P('a')); await agent(P('b'), {effort: 'low'})")
    flags = ["run", path, "--model", MODEL, "--phase-model", "Find=openai-compatible/other"]
    first = project.json(*flags, "--effort", "HIGH")
    assert [(each["model"], each["effort"]) for each in model.log] == [
        ("other", "high"),
        ("other", "low"),
    ]
    second = project.json(*flags, "--reuse", first["runID"][:6].upper())
    assert [node.get("reusedFrom") for node in second["nodes"]] == [None, None, first["runID"]]
    assert (second["reused"], second["saved"]["outputTokens"]) == (1, 10)
    said = project.cli(*flags, "--reuse", "last").stderr
    assert f"Saved by reusing answers of run {second['runID']}: 220 tokens" in said


@pytest.mark.parametrize(
    ("options", "restrained"),
    [
        ("readonly: true", True),
        ("readOnyl: true", True),
        ("isolaton: 'worktree'", True),
        ("isolation: 'work-tree'", True),
        ("isolation: 'none', ready: true, solution: 'x', iteration: 2", False),
    ],
)
def test_a_misspelt_restraint_holds_and_a_foreign_option_is_ignored(flow, project, options, restrained):
    flow.result(f"await agent(P('a', W('new.txt', 'x')), {{{options}}})", allow=["edit"])
    assert (project.path / "new.txt").exists() != restrained
