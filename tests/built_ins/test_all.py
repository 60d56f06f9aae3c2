import asyncio
import json
import re

import pytest

from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.runtime.authoring import check_script, rehearse_failures
from mimoflow_desktop.script.reading.literals import literal_or_unset
from mimoflow_desktop.script.reading.syntax import Syntax, arguments
from mimoflow_desktop.script.source import read_script

ARGS = {
    "parallel-understand": {},
    "batch-migrate": {"change": "Rename", "verify": "false"},
    "daily-triage": {},
    "code-review": {},
    "compose": "增加导出功能",
    "deep-research": '{"question": "Why?", "depth": "deep"}',
    "fact-check": "Is it so?",
    "tabulate": {"source": "a.*", "task": "Judge it"},
    "research-experiment": {"goal": "Less", "metric": "loss", "evalCmd": "false", "editable": "a.txt"},
}


@pytest.mark.parametrize("name", ARGS)
def test_it_lints_clean_outlives_a_failed_agent_and_its_dry_run_touches_nothing(stage, actors, web, name):
    source = (resource("workflows") / f"{name}.js").read_text("utf-8")
    assert asyncio.run(check_script(source, name, Limits())).problems == []
    view = stage.play(name, ARGS[name], dry=True)
    assert len(view.agents) >= 2
    assert [line.text for line in view.transcript if "warning" in line.text or line.kind == "error"] == []
    script = read_script(source, view.started.path, Limits())
    failures = stage.wait(rehearse_failures(stage.service, script, view, ARGS[name]))
    assert failures.tried and not failures.crashes
    assert actors.prompts == web.requests == []
    assert not (stage.project.path / ".mimoflow").exists()


def test_the_catalogue_has_exactly_their_phrases_with_the_same_placeholders():
    phrases = set()
    for path in resource("workflows").glob("*.js"):
        syntax = Syntax(path.read_text("utf-8"), path.name)
        phrases |= {literal_or_unset(syntax, arguments(call)[0]) for call in syntax.calls("t")}
    catalogue = json.loads(resource("workflows", "zh_CN.json").read_text("utf-8"))
    assert catalogue.keys() == phrases
    placeholders = re.compile(r"\{\w+\}").findall
    for english, chinese in catalogue.items():
        assert sorted(placeholders(english)) == sorted(placeholders(chinese))
