import pytest
from msgspec import UNSET

from mimoflow_desktop.runtime.engine.titling import launch_title
from support.scripts import script

SCHEMA = """args: { required: ["goal2"], properties: {
  goal2: { type: "string" }, notes: { type: "string" }, run: { type: "string", format: "command" } } }"""
PATTERNS = """runTitle: ["Read {file} for {who}", "Read {file}", "Read {branch}"],
  args: { properties: { file: { type: "string", format: "path" } } }"""


@pytest.mark.parametrize(
    ("meta", "args", "title"),
    [
        ("", UNSET, "Audit routes"),
        ("", "\n# Why is it slow?\r\nSee the log.", "Why is it slow?"),
        ("", {"task": "Fix it", "background": "A much longer text"}, "Fix it"),
        ("", {"topic": "数据库如何分片", "testCmd": "pytest -q tests/a_long_name.py"}, "数据库如何分片"),
        ("", {"folder": "src/api", "apiKey": "not for a title", "depth": 3}, "Audit routes: src/api"),
        ("", {"database": "postgres://me:hunter2@db/x"}, "Audit routes"),
        ("title: 'Mine'", [1, 2], "Mine"),
        (SCHEMA, {"notes": "A much longer text", "goal2": "Go faster", "run": "make a b c d"}, "Go faster"),
        (PATTERNS, {"file": "data/tickets.xlsx", "who": " "}, "Read tickets.xlsx"),
        (PATTERNS, {}, "Read main"),
    ],
)
def test_a_run_is_titled_by_what_was_asked(project, meta, args, title):
    assert launch_title(script("return 1", "audit-routes", meta), args, project.path) == title
