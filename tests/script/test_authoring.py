from contextlib import closing

import pytest
from msgspec import UNSET

from mimoflow_desktop.core import language
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.runtime import rehearsal
from mimoflow_desktop.runtime.authoring import dry_problems, rehearse, rehearse_failures, trial_args
from mimoflow_desktop.script.source import load_script, read_script
from support.runner import Runner
from support.scripts import script


def test_a_dry_runs_warning_is_found_in_any_language(project, monkeypatch):
    monkeypatch.setattr(language, "_translate", lambda text: text.replace("warning: ", "警告："))
    source = (
        "export const meta = { name: 'w', description: 'd' }\nlog('12:30:45: go')\nawait agent(`${args}`)"
    )
    script = read_script(source, "w.js", Limits())
    with closing(Runner(project)) as runner:
        view = runner.finish(
            runner.wait(runner.service.start(script, project.path, UNSET, RunOptions(), dry=True))
        )
    (warning,) = dry_problems(view)
    assert warning.startswith("w.js:3:7: ") and "undefined" in warning


def failures(project, script):
    _, args = trial_args(script)
    with closing(Runner(project)) as runner:
        view = runner.wait(rehearse(runner.service, script, project.path, args))
        return runner.wait(rehearse_failures(runner.service, script, view, args))


def test_each_call_fails_in_turn_and_only_crashes_are_reported(project, monkeypatch):
    project.workflow("return { size: 1 }")
    body = """const put = (phase) => agent("Go", { phase });
const all = await parallel([1, 2, 3].map(() => () => put("Many")));
if (!all.some(Boolean)) return;
log(all.map((each) => each.length));
const plan = await put("Plan");
log(plan.length);
if (!(await agent("Guarded"))) throw new Error("It means to stop here.");
await agent("Thrown", { throws: true });
return (await workflow("test")).size;"""
    monkeypatch.setattr(rehearsal, "FAILURES_S", 60)
    found = failures(project, script(body, "outer"))
    assert (found.tried, found.calls, [each.line for each in found.crashes]) == (5, 5, [5, 7, 10])
    assert "the call on line 2 fails" in found.crashes[1].message

    monkeypatch.setattr(rehearsal, "FAILURES_S", 0)
    found = failures(project, script(body, "outer"))
    assert (found.tried, found.calls) == (0, 5)


@pytest.mark.parametrize("path", sorted(resource("templates").iterdir()), ids=lambda path: path.stem)
def test_a_template_outlives_any_failed_agent(project, path):
    project.write("README.md", "")
    found = failures(project, load_script(path, Limits()))
    assert found.tried and not found.crashes
