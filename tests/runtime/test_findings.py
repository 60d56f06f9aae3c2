"""Reading findings in their many spellings, and matching dismissals, over seeded inputs."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mimoflow_desktop.runtime.record.findings import FIELDS
from mimoflow_desktop.runtime.results import (
    Dismissals,
    ProjectCode,
    html_of,
    read_result,
    result_file,
    with_dismissals,
)

seeded = settings(max_examples=100, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    "value",
    [
        {
            "findings": [
                {"file": "src/a.py", "line": 7, "severity": "high", "title": "T", "detail": "D"},
                None,
            ]
        },
        {
            "Issues": [
                {"filePath": ".\\src\\a.py", "line_number": "7", "Priority": "P1", "summary": "T", "why": "D"}
            ]
        },
        {"confirmed": [{"location": "src/a.py:7:3", "level": "ERROR", "message": "D", "title": "T"}]},
        {
            "bugs": [
                {"location": {"path": "src/a.py", "startLine": 7}, "risk": "高", "issue": "T", "body": "D"}
            ]
        },
        [{"path": "src/a.py", "lines": [7, 9], "severity": "Major", "name": "T", "description": "D"}],
        {"findings": [{"file": "`src/a.py#L7-L9`", "severity": "important", "title": "T", "details": "D"}]},
    ],
)
def test_other_spellings(value):
    (found,) = read_result(value).findings
    assert (found.place, found.severity, found.title, found.detail) == ("src/a.py:7", "high", "T", "D")
    assert found.others == {}


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ([{"file": "a.py", "lines": 120, "summary": "What it does"}], "table"),
        ({"findings": [{"claim": "Water boils", "url": "https://example.invalid"}]}, "table"),
        ({"findings": [{"file": "a.py", "line": 1}]}, "table"),
        ({"answer": "Yes.", "findings": []}, "report"),
        ({"findings": ["a.py is slow"]}, "data"),
    ],
)
def test_what_is_not_findings(value, kind):
    assert read_result(value).kind == kind


def test_markdown_keeps_code_and_nothing_else():
    detail = "Use `a<b` for [x](y).\n```py\nif a:\n    b\n```"
    result = read_result({"findings": [{"file": "a.py", "title": "T", "detail": detail}]})
    assert "<p>Use <code>a&lt;b</code> for [x](y).</p>\n<pre><code>if a:\n    b\n</code>" in html_of(result)


traps = st.lists(st.sampled_from(["<img src=x>", "[a](b)", "`", "```\n", "\n```", "\\", "\r", " "])).map(
    "".join
)
cells = traps | (
    st.none() | st.integers() | st.text() | st.sampled_from(["<img src=x>", "![a](b)", "a.py:3", "{0}", "\0"])
)
names = st.sampled_from([name for spellings in FIELDS.values() for name in spellings])
records = st.dictionaries(
    names, cells | st.lists(cells, max_size=2) | st.dictionaries(names, cells, max_size=3)
)


@seeded
@given(st.lists(records, max_size=4))
def test_any_record_is_read_and_saved_as_text(tmp_path_factory, listed):
    listed = [{"file": "a.py", "title": "T"}, *(record | {"title": "T"} for record in listed)]
    result = with_dismissals(read_result({"findings": listed}), tmp_path_factory.getbasetemp())
    assert len(result.findings) == len(listed)
    assert "<img" not in html_of(result) and "<a " not in html_of(result)
    for entry in json.loads(result_file(result, ".sarif", ""))["runs"][0]["results"]:
        for location in entry.get("locations", []):
            assert location["physicalLocation"].get("region", {"startLine": 1})["startLine"] >= 1


@seeded
@given(st.integers(0, 9), st.lists(st.integers(0, 10), max_size=5), st.sampled_from(["\n", "\r\n"]))
def test_only_the_dismissed_line_stays_dismissed_wherever_it_moves(tmp_path_factory, chosen, added, end):
    folder, lines = tmp_path_factory.mktemp("project"), [f"call({n})" for n in range(10)]

    def review():
        (folder / "a.py").write_bytes(end.join(lines).encode())
        listed = [{"file": "a.py", "line": at, "title": "返回值未检查"} for at, _ in enumerate(lines, 1)]
        return with_dismissals(read_result({"findings": listed}), folder).findings

    Dismissals(ProjectCode(folder)).add([review()[chosen]])
    for at in added:
        lines.insert(at, "other()")
    lines = [f"    {line}" for line in lines]
    hidden = [lines[each.line - 1].strip() for each in review() if each.state == "dismissed"]
    assert hidden == [f"call({chosen})"]


@pytest.mark.parametrize(("severity", "repeats"), [("medium", {0}), ("high", set())])
def test_other_words_on_a_dismissed_line_stay_open_and_may_be_a_repeat(tmp_path, severity, repeats):
    def review(title, severity):
        listed = [{"file": "a.py", "line": 1, "title": title, "severity": severity}]
        return with_dismissals(read_result({"findings": listed}), tmp_path)

    (tmp_path / "a.py").write_text("mean = total / count\n")
    Dismissals(ProjectCode(tmp_path)).add(review("Division by zero", "medium").findings)
    later = review("An empty list crashes it", severity)
    assert (later.findings[0].state, later.repeats) == ("open", repeats)
