import asyncio

import pytest

from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.runtime.authoring import check_script

ARGS = {
    "parallel-understand": {},
    "batch-migrate": {"change": "Rename", "verify": "false"},
    "daily-triage": {},
    "compose": "增加导出功能",
    "deep-research": '{"question": "Why?", "depth": "deep"}',
    "fact-check": "Is it so?",
    "research-experiment": {"goal": "Less", "metric": "loss", "evalCmd": "false", "editable": "a.txt"},
}


@pytest.mark.parametrize("name", ARGS)
def test_it_lints_clean_and_its_dry_run_touches_nothing(stage, actors, web, name):
    source = (resource("workflows") / f"{name}.js").read_text("utf-8")
    assert asyncio.run(check_script(source, name, Limits())).problems == []
    view = stage.play(name, ARGS[name], dry=True)
    assert len(view.agents) >= 2
    assert [line.text for line in view.transcript if "warning" in line.text or line.kind == "error"] == []
    assert actors.prompts == web.requests == []
    assert not (stage.project.path / ".mimoflow").exists()
