# ruff: noqa: F401, F811  (the window's fixtures are imported)
import pytest
from ui.conftest import launch, qt_loop

from mimoflow_desktop.core.settings import save_setting
from mimoflow_desktop.script.execution.ruby import interpreter
from support.forms import click_row, click_run, enter
from support.scripts import MODEL

pytestmark = pytest.mark.timeout(600)


def test_the_gallery_offers_ruby_and_then_runs_the_script(
    launch, project, model, home, ruby_folder, monkeypatch
):
    async def from_the_cache(given, on_stage):
        (home / "ruby").symlink_to(ruby_folder)

    monkeypatch.setattr("mimoflow_desktop.runtime.setup.install_ruby", from_the_cache)
    save_setting(("models", "default"), MODEL)
    project.write(
        ".octo/workflows/hello.rb", '# @param who required: A name\n"#{agent("Hi")} #{args["who"]}"'
    )
    person = launch(project.path)
    click_row(person, "Workflows", "Hello")
    person.sees("This workflow is written in Ruby.")
    person.screen.launcher.ruby.download.click()
    person.until(lambda: person.screen.launcher.page)
    enter(person, "Who", "Ann")
    assert click_run(person).ended.result == "ok Ann"
