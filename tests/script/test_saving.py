import asyncio

import pytest

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.script.lookup import find_workflow, list_workflows
from mimoflow_desktop.script.saving import NameTaken, save_workflow
from support.scripts import source


@pytest.mark.parametrize("scope", ["project", "user"])
def test_a_saved_workflow_is_found_by_its_name(tmp_path, home, scope):
    path = asyncio.run(save_workflow(source("return 1"), "审查-1", scope, tmp_path, Limits()))
    assert path.is_relative_to(tmp_path if scope == "project" else home)
    assert find_workflow("审查-1", tmp_path, Limits()).source == source("return 1", name="审查-1")


@pytest.mark.parametrize("original", sorted(path.stem for path in resource("workflows").glob("*.js")))
def test_a_copy_under_a_new_name_stands_beside_the_original(tmp_path, original):
    before = find_workflow(original, tmp_path, Limits())
    asyncio.run(save_workflow(before.source, "my-copy", "project", tmp_path, Limits()))
    listed = {each.name: each.script for each in list_workflows(tmp_path, Limits())}
    assert listed[original] == before
    assert listed["my-copy"].meta.raw == before.meta.raw | {"name": "my-copy", "title": "My copy"}


def test_a_name_is_taken_in_any_letter_case_until_overwritten(tmp_path):
    first, second = source("return 1", name="review"), source("return 2", name="review")
    path = asyncio.run(save_workflow(first, "Review", "project", tmp_path, Limits()))
    with pytest.raises(NameTaken):
        asyncio.run(save_workflow(second, "review", "project", tmp_path, Limits()))
    assert path.read_text() == first
    assert asyncio.run(save_workflow(second, "review", "project", tmp_path, Limits(), True)) == path
    assert path.read_text() == second


@pytest.mark.parametrize("name", ["", "../up", "a/b", "a\\b", ".hidden", "two words", "NUL", "x" * 61, "a\n"])
def test_a_bad_name_writes_nothing(tmp_path, name):
    with pytest.raises(Refused, match="cannot be a workflow's name"):
        asyncio.run(save_workflow(source("return 1"), name, "project", tmp_path, Limits()))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("text", ["return 1", source("return ("), source("let a; let a")])
def test_a_script_that_cannot_start_writes_nothing(tmp_path, text):
    with pytest.raises(Refused, match=r"<inline>:\d+:\d+: "):
        asyncio.run(save_workflow(text, "broken", "project", tmp_path, Limits()))
    assert not list(tmp_path.iterdir())


def test_a_link_in_the_project_leads_no_save_outside(tmp_path, project):
    (tmp_path / "outside").mkdir()
    (project.path / ".mimoflow").symlink_to(tmp_path / "outside")
    with pytest.raises(Refused, match="outside the workspace"):
        asyncio.run(save_workflow(source("return 1"), "a", "project", project.path, Limits()))
    assert not list((tmp_path / "outside").iterdir())
