import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.settings.limits import Limits
from mimoflow_desktop.runtime.authoring import check_script
from mimoflow_desktop.script.errors import ScriptError
from mimoflow_desktop.script.reading.meta import PermissionSpec, PhaseSpec
from mimoflow_desktop.script.source import load_script, read_script

HEAD = "export const meta = { name: 'w', description: 'd' }\n"
FULL = """#!/usr/bin/env node
/* 说明 } */ // export const meta = 1
export const meta = {
  'name': "审查", description: 'a { ' + `b
c` + ("!"), // why
  whenToUse: 'now', model: 'lite', phases: ['One', { title: 'Two', detail: '😀', model: 'ultra', more: 1 }],
  permissions: [{ permission: 'bash', patterns: ['pytest *'], always: ['*'], reason: 'tests' }],
  args: { type: 'object' }, extra: [-1.5e1, 0x10, 1_000, '\\x41\\u{1F600}\\ud83d\\ude00\\q\\
', null],
};
phase('One')
const all = await parallel([1, 2].map((n) => async () => agent(`第 ${n}`, { schema: { type: 'string' } })))
export default async function main({ log }) { const { length } = all; if (/a/.test(length)) throw 'x' }
"""


def read(source, path="w.js"):
    return read_script(source, path, Limits())


def test_meta_is_read_as_data():
    meta = read(FULL).meta
    assert (meta.name, meta.description, meta.when_to_use, meta.model) == ("审查", "a { b\nc!", "now", "lite")
    assert meta.phases == [PhaseSpec("One"), PhaseSpec("Two", "😀", "ultra")]
    assert meta.permissions == [PermissionSpec("bash", ["pytest *"], "tests")]
    assert (meta.args, meta.raw["extra"]) == ({"type": "object"}, [-15, 16, 1000, "A😀😀q", None])


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_file_as_people_save_it(tmp_path, line_end):
    path = tmp_path / "我的 script.js"
    path.write_bytes(FULL.replace("\n", line_end).encode("utf-8-sig"))
    assert load_script(path, Limits()) == read(FULL, str(path))


@pytest.mark.parametrize(
    ("path", "meta", "dialect"),
    [
        ("", "", "claude"),
        ("/p/.mimocode/workflows/w.js", "", "mimo"),
        ("/home/u/.config/mimocode/workflows/w.js", "", "mimo"),
        ("/p/not.mimocode/w.js", "", "claude"),
        ("w.js", "dialect: 'mimo'", "mimo"),
        (".mimocode/workflows/w.js", "dialect: 'claude'", "claude"),
    ],
)
def test_dialect(path, meta, dialect):
    assert read(HEAD.replace("}", f", {meta} }}"), path).dialect == dialect


def test_notes_under_args_are_not_a_schema():
    meta = read(HEAD.replace("}", ", args: { topic: 'What to research' } }")).meta
    assert (meta.args, meta.raw["args"]) == (None, {"topic": "What to research"})


def meta_with(entry):
    return f"export const meta = {{ name: '文😀', description: 'd',\n  {entry} }}"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("", "1:1: A script starts with `export const meta"),
        ("export const meta = make()", "1:21: meta is read as data"),
        ("export const meta = []", "1:21: meta: Expected `object`"),
        ("export const meta = { name: 'w' }", "1:21: meta: .*`description`"),
        (
            "export const meta = { name: '文😀', description: ' ' }",
            "1:48: meta.description: It cannot be empty",
        ),
        (meta_with("model: f()"), r"2:10: .* not `f\(\)`"),
        (meta_with("model: `a${1}`"), "2:10: meta is read as data"),
        (meta_with("model: 'a' + 1"), "2:10: meta is read as data"),
        (meta_with("...rest"), "2:3: meta is read as data"),
        (meta_with("[key]: 1"), "2:3: meta is read as data"),
        (meta_with("n: 1e999"), "2:6: JSON cannot hold"),
        (meta_with("phases: ['a', { title: 1 }]"), r"2:26: meta.phases\[1\].title: Expected `str`"),
        (meta_with("dialect: 'ruby'"), '2:12: meta.dialect: Expected "claude" or "mimo"'),
        (meta_with(f"n: {'[' * 5000}{']' * 5000}"), "2:106: .*more than 100 levels"),
        ("import fs from 'fs'\n" + HEAD, "1:1: A script cannot import"),
        (HEAD + "\n  await import('fs')", "3:9: A script cannot import"),
        (HEAD + "export * from './a.js'", "2:1: A script cannot import"),
        (HEAD + "log('\0')", "2:6: .*NUL"),
        (HEAD + "const n: number = 1", "2:.*TypeScript"),
        (HEAD + "interface A { n: number }", "2:.*TypeScript"),
        (HEAD + "function f(a: string) {}", "2:.*TypeScript"),
        (HEAD.replace("}", "} as const"), "1:.*TypeScript"),
        (HEAD + "//" + "文" * 350_000, "1:1: .*limits.source_kb"),
    ],
    ids=lambda value: value[-40:],
)
def test_refusals_name_the_place(source, expected):
    with pytest.raises(ScriptError, match=f"^w.js:{expected}"):
        read(source)


def test_words_that_only_look_like_imports():
    source = HEAD + "// import x\nconst from = { import: 'import a from b' }.import; Array.from(from)"
    assert read(source).source == source


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "gbk.js").write_bytes(f"{HEAD}log('文')".encode("gbk"))
    with pytest.raises(ScriptError, match=r"gbk\.js:2:6: .*UTF-8"):
        load_script(tmp_path / "gbk.js", Limits())
    with pytest.raises(Refused, match=r"none\.js: No such file"):
        load_script(tmp_path / "none.js", Limits())


LITERALS = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.floats(-1e300, 1e300) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=12,
)


@given(LITERALS, st.booleans(), st.sampled_from([None, 2]))
def test_any_literal_comes_back(value, ascii_only, indent):
    written = json.dumps(value, ensure_ascii=ascii_only, indent=indent)
    assert read(meta_with(f"extra: {written}")).meta.raw["extra"] == value


@st.composite
def mangled(draw):
    source = FULL
    pieces = st.sampled_from(
        [*"{}[]()'\"`\\,:;+/\n文😀", "${", "export ", "default ", "async ", "=>", "/*", ""]
    )
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(source)))
        source = source[:at] + draw(pieces) + source[at + draw(st.sampled_from([0, 1, 5, 60])) :]
    return source


def assert_inside(source, problem):
    lines = source.split("\n")
    assert 1 <= problem.line <= len(lines) and 1 <= problem.column <= len(lines[problem.line - 1]) + 1


@settings(max_examples=500)
@given(mangled())
def test_a_mangled_script_is_read_or_refused_at_a_place_in_it(source):
    try:
        assert read(source).source == source
    except ScriptError as error:
        assert_inside(source, error)


@settings(max_examples=80)
@given(mangled())
def test_the_linter_places_problems_inside_a_mangled_script(source):
    for problem in asyncio.run(check_script(source, "w.js", Limits())).problems:
        assert_inside(source, problem)
