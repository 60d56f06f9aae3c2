import pytest

from mimoflow_desktop.worktrees.git import Git
from mimoflow_desktop.worktrees.messages import commit_message, in_project_style

PLAIN = ["Fix the parser (#3)", "Lazy imports", "docs: a stray one"]
TYPED = ["fix(res): close the file", "feat: allow QUERY", "Upgrade `qs`", "ci: build on 26"]
LOWER = ["drop the cache.", "tidy up.", "README is longer."]


def message(project, log, label, result, paths=("src/a.py",)):
    for subject in log:
        project.git("commit", "-q", "--allow-empty", "-m", subject)
    head = project.git("rev-parse", "HEAD").strip()
    return in_project_style(Git(str(project.path)), head, commit_message(label, result), paths)


@pytest.mark.parametrize(
    ("log", "label", "result", "expected"),
    [
        (PLAIN, "a.py", "I added retries.", "Add retries"),
        (PLAIN, "", "Ported it. Tests pass.", "Port it\n\nPorted it. Tests pass."),
        (PLAIN, "", '{"done": true, "summary": "Simplified `get()`."}', "Simplify `get()`"),
        (PLAIN, "Rename the flag", "Done.", "Rename the flag\n\nDone."),
        (PLAIN, "compose", "Checked it twice", "Update src/a.py\n\nChecked it twice"),
        (PLAIN, "", "Prefixed the names.", "Prefixed the names"),
        (PLAIN, "a.py", '{"n": 1}', "Update src/a.py"),
        (PLAIN, "", '{"commitMessage": "fix: close it\\n\\nIt leaked."}', "Close it\n\nIt leaked."),
        (PLAIN, "", "已修复导出时的崩溃。", "修复导出时的崩溃"),
        (TYPED, "", "Fixed the crash on close.", "fix: fix the crash on close"),
        (TYPED, "", "Added CSV export", "feat: add CSV export"),
        (TYPED, "", '{"commitMessage": "perf(db): Cache rows"}', "perf(db): cache rows"),
        (TYPED, "", "HTTPError now has a code.", "chore: HTTPError now has a code"),
        (LOWER, "", "Removed the flag", "remove the flag."),
    ],
)
def test_a_commit_describes_the_change_in_the_projects_style(project, log, label, result, expected):
    assert message(project, log, label, result) == expected


def test_work_that_nobody_described_names_its_files(project):
    paths = ["docs/x/specs/a.md", "docs/x/plans/a.md"]
    assert message(project, TYPED, "", "", paths) == "docs: update 2 files in docs/x"


def test_a_long_sentence_is_cut_at_a_clause(project):
    said = "Replaced every var in lib/view.js with const or let, keeping the hoisted functions as they were."
    assert (
        message(project, PLAIN, "", said) == f"Replace every var in lib/view.js with const or let\n\n{said}"
    )


def test_the_commits_of_bots_set_no_style(project):
    for _ in range(9):
        project.git(
            "commit", "-q", "--allow-empty", "--author=a[bot] <a@example.invalid>", "-m", "build: bump x"
        )
    assert message(project, PLAIN, "", "Added retries") == "Add retries"
