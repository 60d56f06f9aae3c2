import re
from contextlib import closing
from pathlib import Path

import pytest

from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.script.source import read_script
from support.runner import Runner, errors

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
SCRIPTS = [
    pytest.param(code, id=page.name)
    for page in PAGES
    for code in re.findall(r"^```js\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)
]


@pytest.mark.parametrize("code", SCRIPTS)
def test_a_script_in_the_manual_dry_runs(code, project):
    project.write("src/shop.py", "")
    recording = Path.home() / ".octo/browser-recordings/order/recording.yaml"
    recording.parent.mkdir(parents=True)
    recording.write_text("params: [{name: who}]\nsteps: [{action: navigate, url: 'http://127.0.0.1:1/'}]\n")
    head = (
        "" if "export const meta" in code else 'export const meta = { name: "part", description: "A part" }\n'
    )
    with closing(Runner(project)) as flow:
        view = flow.wait(flow.service.start(read_script(head + code, "", Limits()), project.path, dry=True))
        assert (flow.finish(view).status, view.ended.error, errors(view)) == ("completed", None, [])


def test_every_link_leads_to_a_page_and_heading_and_the_contents_list_every_page():
    def anchors(page):
        titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []
    contents = (ROOT / "docs/README.md").read_text("utf-8") + "(README.md)"
    pages = [page.relative_to(ROOT / "docs").as_posix() for page in ROOT.glob("docs/**/*.md")]
    assert [page for page in pages if f"({page})" not in contents] == []
