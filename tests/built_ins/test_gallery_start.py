# ruff: noqa: F401, F811  (fixtures are imported)
import json

from built_ins.test_daily_triage import gh, issue
from ui.conftest import launch, qt_loop

from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.settings import save_setting
from support.forms import choose_workflow, click_run, enter
from support.scripts import MODEL

TYPED = {
    "batch-migrate": {"Change": "Marker"},
    "code-review": {"Focus": "Marker"},
    "compose": {"Task": "Marker", "Check command": "true"},
    "daily-triage": {},
    "deep-research": {"Question": "Marker"},
    "fact-check": {"Claim or question": "Marker"},
    "parallel-understand": {"Question": "Marker"},
    "research-experiment": {
        "Goal": "Marker",
        "Evaluation command": "echo loss 1",
        "Metric": "loss",
        "Files that may change": "a.txt",
        "Most trials": "1",
    },
    "tabulate": {"Source": "a.*", "Task": "Marker"},
    "task": {"Task": "Marker"},
}


def test_each_starts_from_its_form_and_asks_for_nothing_more(launch, project, actors, web, gh):
    """Every agent fails, so each run ends soon after its first prompt."""
    save_setting(("models", "default"), MODEL)
    web.pages["/a"] = "A page"
    (gh / "issue-list").write_text(json.dumps([issue(1, "Marker")]))
    project.write("a.txt", "something to review\n")
    user = launch(project.path)
    for name in sorted(path.stem for path in resource("workflows").glob("*.js")):
        user.click("Workflows")
        choose_workflow(user, name)
        for field, text in TYPED[name].items():
            enter(user, field, text)
        asked = len(actors.prompts)
        view = click_run(user)
        assert any("Marker" in prompt for prompt in actors.prompts[asked:]), (name, view.ended)
        assert view.status == "failed" or view.problems, name
