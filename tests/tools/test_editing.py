"""Edits that nearly match, break a file's syntax, or are made to a notebook or a legacy encoding."""

import json

import pytest

PLOT = {"output_type": "display_data", "data": {"image/png": "QUJD" * 999, "text/plain": ["<Figure>"]}}
CELLS = [
    {"cell_type": "markdown", "id": "m", "metadata": {}, "source": ["# 标题"]},
    {
        "cell_type": "code",
        "id": "c",
        "metadata": {"a": 1},
        "outputs": [PLOT],
        "source": ['x = "1"\n', "plot(x)"],
    },
]
NOTEBOOK = {"cells": CELLS, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


@pytest.fixture
def edit(bench):
    bench.allow("edit")
    return lambda path, old, new, **more: bench.call(
        "edit", path=path, old_string=old, new_string=new, **more
    )


@pytest.mark.parametrize(
    ("there", "sent"),
    [
        ("\tif ready:\n\t\tstart(1)", "    if ready:\n        start(1)"),
        ("if ready:  \n    start(1)", "if ready:\n    start(1)\n"),
        ("say(“ready”)", 'say("ready")'),
        ("if ready:\n    start(1)", "2\tif ready:\n3\t    start(1)"),
        ("if set:\n    start_engines(1)", "if ready:\n    start_engines(1)"),
    ],
)
def test_a_near_miss_changes_nothing_and_shows_what_is_there(bench, edit, there, sent):
    file = bench.file("a.txt", text := f"begin()\n{there}\nend()\n")
    result = edit("a.txt", sent, "other")
    assert result.failed and "line 2" in result.text and result.text.endswith(f":\n{there}")
    assert file.read_text() == text


@pytest.mark.parametrize(("encoding", "word"), [("shift_jis", "表示"), ("big5", "功能"), ("gbk", "淺色")])
def test_half_of_a_character_is_never_matched(bench, edit, encoding, word):
    text = f"# {word}\npath = data\\out\n"
    file = bench.file("a.txt", text.encode(encoding))
    assert file.read_bytes().count(b"\\") == 2
    result = edit("a.txt", "\\", "/", replace_all=True)
    assert file.read_bytes().decode(encoding) == (text if result.failed else text.replace("\\", "/"))
    assert not edit("a.txt", "path", "folder").failed


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", "x = '\\d'\ny = [1]\n"),
        ("a.JSON", '\ufeff{"x":\r\n[1]}'),
        ("a.toml", "x = 1\ny = [1]\n"),
        ("a.yml", "x: !Tag ${{ a }}\ny: [1]\n"),
        ("a.jsx", "const x = <b />;\nf([1]);\n"),
        ("a.ts", "type X = number;\nf<X>([1]);\n"),
        ("a.sh", "x=1\necho $[1]\n"),
    ],
)
def test_an_edit_that_breaks_the_syntax_is_made_and_the_model_is_told(bench, edit, name, text):
    assert bench.call("write", path=name, content=text).text == f"Created {name}."
    broken = edit(name, "1]", "1")
    assert not broken.failed and f"Warning: {name} now seems to have a syntax error" in broken.text
    assert edit(name, "[1", "[2").text == f"Changed {name}."  # it was broken before
    assert edit(name, "[2", "[2]").text == f"Changed {name}."


def test_dialects_and_depth_raise_no_false_alarm(bench, edit):
    sound = {"tsconfig.json": "{ // why\n}", "chart.yaml": "{{- if .On }}\na: 1", "deep.json": "[" * 9999}
    sound["jsconfig.json"] = '{"compilerOptions": {},}'
    for name, text in sound.items():
        assert bench.call("write", path=name, content=text).text == f"Created {name}."
    assert "Line 2" in bench.call("write", path="new.py", content="def f():\nreturn").text


def test_valid_code_that_the_grammar_lacks_raises_no_alarm_and_hides_no_break(bench, edit):
    text = "interface Box<in out T> { value: T }\nconst a = 1;\nf([a]);\n"
    assert bench.call("write", path="a.ts", content=text).text == "Created a.ts."
    assert edit("a.ts", "a = 1", "a = 2").text == "Changed a.ts."
    assert "Line 3" in edit("a.ts", "[a]", "[a").text


@pytest.mark.parametrize("line", ["café, déjà vu", "这是配置文件", "it’s a “test”"])
def test_one_bad_byte_does_not_garble_the_rest_of_a_utf8_file(bench, edit, line):
    file = bench.file("a.txt", before := f"{line}\n".encode() + b"\xff\nx = 1\n")
    assert line in bench.call("read", path="a.txt").text
    assert not edit("a.txt", "x = 1", "x = 2").failed
    assert file.read_bytes() == before.replace(b"x = 1", b"x = 2")


@pytest.mark.parametrize(
    ("indent", "escaped", "end"), [(1, False, "\n"), (2, True, "\r\n"), (None, False, "")]
)
def test_a_notebook_is_read_and_edited_as_its_cells(bench, edit, indent, escaped, end):
    saved = json.dumps(NOTEBOOK, indent=indent, ensure_ascii=escaped).replace("\n", end) + end
    file = bench.file("study.ipynb", saved)
    shown = [line.partition("\t")[2] for line in bench.call("read", path="study.ipynb").text.splitlines()]
    assert shown[:5] == ["[cell 1: markdown]", "# 标题", "[cell 2: code]", 'x = "1"', "plot(x)"]
    assert shown[5:8] == ["[output]", "<Figure>", "[image/png is left out]"]

    assert "+## 标题\n" in edit("study.ipynb", "# 标题", "## 标题").diff
    assert file.read_bytes().decode() == saved.replace('"# ', '"## ')
    assert "cannot be edited" in edit("study.ipynb", "<Figure>", "<Figure>\nmore()").text

    edit("study.ipynb", "[cell 1: markdown]\n## 标题\n", "[cell: code]\nimport os\n")
    new, kept = json.loads(file.read_bytes())["cells"]
    assert (new["source"], new["outputs"], len(new["id"]), kept["outputs"]) == (["import os"], [], 8, [PLOT])
    edit("study.ipynb", 'x = "1"', 'x = "2"')
    edited = json.loads(file.read_bytes())["cells"][1]
    assert (edited["outputs"], edited["execution_count"]) == ([], None)
    bench.call("write", path="study.ipynb", content=saved)
    assert json.loads(file.read_bytes()) == NOTEBOOK


@pytest.mark.parametrize("text", ["<<<<<<< HEAD", '{"cells": [{"cell_type": "raw", "source": "[output]"}]}'])
def test_a_notebook_that_has_no_such_form_is_read_as_it_is(bench, text):
    bench.file("odd.ipynb", text)
    assert bench.call("read", path="odd.ipynb").text == f"1\t{text}"
