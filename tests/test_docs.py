"""The manual's examples run, its links lead somewhere, and its lists agree with the code."""

import json
import re
import shlex
import textwrap
from contextlib import closing
from pathlib import Path

import click
import pytest

from mimoflow_desktop.agents.models.provider_rows import BUILT_IN
from mimoflow_desktop.cli.commands import mimoflow
from mimoflow_desktop.core.paths import resource
from mimoflow_desktop.core.settings import Settings, load_settings, settings_path
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.core.settings.models import OutsideSettings, ProviderSettings
from mimoflow_desktop.script.source import load_script, read_script
from support.runner import Runner, errors

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = {page: page.read_text("utf-8") for page in sorted([*ROOT.glob("*.md"), *DOCS.rglob("*.md")])}
MANUAL = {page.relative_to(DOCS).as_posix(): text for page, text in PAGES.items() if DOCS in page.parents}
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.S | re.M)


def examples(language):
    found = [code for text in PAGES.values() for kind, code in FENCE.findall(text) if kind == language]
    assert found
    return [textwrap.dedent(code) for code in found]


def built_ins():
    return {path.stem: load_script(path, Limits()).meta for path in resource("workflows").glob("*.js")}


def required(schema):
    return {key for key in schema.get("required", ()) if "default" not in schema["properties"][key]}


@pytest.mark.parametrize("code", examples("js"), ids=lambda code: code[:30])
def test_a_script_dry_runs(code, project):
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


def test_the_commands_parse_and_give_built_ins_the_arguments_that_they_take(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("edited.js").touch()
    shell = "\n".join(examples("sh")).replace("\\\n", " ")
    lines = re.findall(r"(?:^|\(|-- |\.local/bin/)mimoflow( [^#&>)\n]*)", shell, re.M)
    metas, started = built_ins(), set()
    for line in lines:
        command, words = mimoflow, shlex.split(line)
        while words and isinstance(command, click.Group):
            command = command.commands[words.pop(0)]
        command.make_context(line, list(words)).close()
        if words and words[0] in metas:
            started.add(words[0])
            schema, given = metas[words[0]].args, set(re.findall(r"--arg (\w+)=", line))
            assert required(schema) <= given <= set(schema.get("properties", ())), line
    assert started >= {"task", "code-review", "tabulate", "deep-research"}


def test_the_settings_and_json_examples_load():
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    for code in examples("toml"):
        settings_path().write_text(code, "utf-8")
        assert load_settings() != Settings()
    assert all(map(json.loads, examples("json")))


def test_the_limits_are_listed_with_their_defaults():
    listed = dict(re.findall(r"^\| `(\w+)` \| (.*?) \|", MANUAL["reference/settings.md"], re.M))
    assert listed.keys() == set(Limits.__struct_fields__)
    for name in listed.keys() - {"commands", "checks"}:  # which depend on the machine
        default = getattr(Limits(), name)
        assert listed[name] == ("None" if default is None else f"{default:,.0f}"), name


def test_every_provider_and_every_field_of_ones_own_is_named():
    models, outside = MANUAL["reference/models.md"], MANUAL["reference/outside-agents.md"]
    assert [row.id for row in BUILT_IN if f"`{row.id}`" not in models] == []
    for text, settings in (models, ProviderSettings), (outside, OutsideSettings):
        named = re.findall(r"(?:^|`)(\w+)(?: = |`)", text, re.M)
        assert set(settings.__struct_fields__) <= set(named)


def test_the_built_ins_are_listed_with_their_titles_and_arguments():
    page, metas = MANUAL["reference/built-ins.md"], built_ins()
    titles = re.findall(r"^\| \[(.*?)\].*?`([\w-]+)`", page, re.M)
    assert set(titles) == {(meta.title, name) for name, meta in metas.items()}
    section = page.partition("## Arguments")[2].partition("\n## ")[0]
    assert dict(re.findall(r"^- `([\w-]+)`: (.*)", section, re.M)) == {
        name: ", ".join(
            f"**{key}**" if key in required(meta.args) else key for key in meta.args["properties"]
        )
        for name, meta in metas.items()
        if "properties" in meta.args
    }


def test_every_link_leads_to_a_page_and_heading_and_the_contents_list_every_page():
    def anchors(page):
        titles = re.findall(r"^#+ (.*)", FENCE.sub("", PAGES[page]), re.M)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    broken = []
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / file).resolve() if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []
    assert [name for name in MANUAL if f"({name})" not in MANUAL["README.md"]] == ["README.md"]


def test_the_manual_needs_no_html_and_no_file_that_the_app_lacks():
    for name, text in MANUAL.items():
        assert "<" not in re.sub(r"`.*?`|^    .*", "", FENCE.sub("", text), flags=re.M), name
        for file in re.findall(r"\]\((?!http)([^)#]+)", text):
            assert DOCS in (DOCS / name).parent.joinpath(file).resolve().parents, name
