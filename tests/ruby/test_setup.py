import asyncio
import sys

import pytest

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.script.execution.ruby import interpreter
from mimoflow_desktop.script.lookup import list_workflows
from mimoflow_desktop.script.saving import save_workflow
from support.scripts import MODEL


def listed(project):
    project.write(".octo/workflows/hello.rb", "# @description Greets\n'hello'")
    return next(each for each in list_workflows(project.path, Limits()) if each.name == "hello")


def test_without_the_interpreter_a_script_is_listed_with_the_step(ruby_extra, project, model):
    listing = listed(project)
    assert listing.script.meta.description == "Greets" and "mimoflow setup-ruby" in listing.needs
    refused = project.cli("run", "hello", "--model", MODEL)
    assert refused.returncode == 2 and "mimoflow setup-ruby" in refused.stderr


def test_without_the_extra_the_step_is_to_install_it(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "wasmtime", None)
    assert 'pip install ".[ruby]"' in listed(project).needs


def test_a_file_with_another_hash_is_refused_and_not_kept(ruby_extra, project, home):
    with pytest.raises(Refused, match="hash differs"):
        asyncio.run(interpreter.install(project.path / "a.txt", print))
    assert list((home / "ruby").iterdir()) == []


def test_saving_with_a_broken_interpreter_blames_no_syntax(ruby_extra, project):
    compiled = interpreter.compiled_path()
    compiled.parent.mkdir(parents=True)
    compiled.write_bytes(b"cut short")
    with pytest.raises(Refused, match="process ended unexpectedly"):
        asyncio.run(
            save_workflow("# @description Greets\n'hello'", "hello", "project", project.path, Limits())
        )
