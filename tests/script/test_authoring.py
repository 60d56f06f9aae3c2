from contextlib import closing

from msgspec import UNSET

from mimoflow_desktop.core import language
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.runtime.authoring import dry_problems
from mimoflow_desktop.script.source import read_script
from support.runner import Runner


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
