# ruff: noqa: F401, F811  (fixtures are imported)
import json

from built_ins.test_daily_triage import gh, issue
from ui.conftest import launch, qt_loop

from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.settings import save_setting
from support.forms import choose_workflow, click_run
from support.scripts import MODEL


def test_each_starts_from_its_example_and_asks_for_nothing_more(launch, project, actors, web, gh):
    """Every agent fails, so each run ends soon after its first prompt."""
    save_setting(("models", "default"), MODEL)
    web.pages["/a"] = "A page"
    (gh / "issue-list").write_text(json.dumps([issue(1, "Marker")]))
    project.write("Readme.md", "Read me\n")
    project.write("Makefile", "test:\n\ttrue\n")
    project.commit()
    project.write("a.txt", "something to review\n")
    user, titles = launch(project.path), {}
    for name in sorted(path.stem for path in resource("workflows").glob("*.js")):
        example = choose_workflow(user, name).form.schema["examples"][0]
        user.click("Fill in an example")
        asked = len(actors.prompts)
        view = click_run(user)
        texts = example.values() if isinstance(example, dict) else [example]
        words = "Marker" if name == "daily-triage" else max(map(str, texts), key=len)
        assert any(words in prompt for prompt in actors.prompts[asked:]), (name, view.ended)
        assert view.status == "failed" or view.problems, name
        titles[name] = view.summary().shown_title
    assert titles["code-review"] == "Review my changes on main"
    assert titles["deep-research"].startswith("When is SQLite")
    assert titles["tabulate"].startswith("*.md: Say who")
