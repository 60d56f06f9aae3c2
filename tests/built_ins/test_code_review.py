import json
import os
import re

import pytest
from built_ins.stage import CRASH, gives

NAME = "code-review"
CODE = "def pay(total):\n    fee = total * 0.1\n    return total - fee\n"


def finding(title="The fee is a float", **fields):
    where = {"file": "pay 款.py", "line": 2, "quote": "fee = total * 0.1"}
    return where | {"severity": "medium", "title": title, "detail": "Cents are lost."} | fields


@pytest.fixture
def cast(actors):
    """`cast(correctness=[...])` sets what each reviewer reports. A second reader refutes what is "Wrong"."""

    def cast(correctness=(), safety=(), groups=()):
        def play(prompt):
            if "Try to refute" in prompt:
                return gives({"evidence": "Seen.", "refuted": '"title": "Wrong' in prompt})
            found = correctness if "wrong results" in prompt else safety if "security" in prompt else []
            return CRASH if found is CRASH else gives(list(found))

        actors.parts = {"Here is part": play, "Which": gives(list(groups))}

    cast()
    return cast


@pytest.fixture
def branch(project):
    """The branch `fees` adds the file, and main has gone on without it."""
    project.git("switch", "-qc", "fees")
    project.write("pay 款.py", CODE)
    project.commit()
    project.git("switch", "-q", "main")
    project.write("later.txt", "only on main\n")
    project.commit()
    return project.git("rev-parse", "fees").strip()


def test_nothing_to_review_costs_nothing(stage, actors):
    assert stage.play(NAME, {}).ended.result == {"summary": "There are no changes to review.", "findings": []}
    assert actors.prompts == []


def test_findings_are_located_merged_and_judged(stage, actors, project, cast):
    project.write("pay 款.py", CODE)
    project.write("a.txt", "alpha\nedited\n")
    project.write("AGENTS.md", "Money is whole cents.")
    project.write("uv.lock", "pinned")
    for secret in (".env", ".envrc", "deploy/id_ed25519", ".netrc"):
        project.write(secret, "KEY=hush")
    invented = [
        finding(file="made_up.py"),
        finding(quote="tax = 0"),
        finding(file="../out"),
        finding(quote=" "),
    ]
    cast([finding(line=30), finding("Wrong sign"), *invented], [finding("Again", severity="high")], [[0, 1]])
    result = stage.play(NAME, {"focus": "Rounding"}).ended.result
    confirmed = finding("Again", severity="high", verdict="Confirmed by a second reader: Seen.")
    assert result["findings"] == [confirmed] and "commit" not in result
    assert [each["title"] for each in result["refuted"]] == ["Wrong sign"]
    assert sorted(result["unfounded"], key=invented.index) == invented
    assert "uv.lock" in result["summary"] and "does not exist: 4" in result["summary"]
    assert '"line":30' not in actors.asked("Which")[0]
    (shared,) = {prompt.partition("Rounding")[0] for prompt in actors.asked("Here is part")}
    assert "2\t+edited" in shared and "2\t+    fee = total" in shared
    assert "hush" not in shared and "pinned" not in shared


def test_a_file_is_found_however_it_was_saved_or_named(stage, project, cast):
    (project.path / "sub").mkdir()
    (project.path / "sub" / "pay 款.py").write_bytes(f"# 手续费\n{CODE}".replace("\n", "\r\n").encode("gbk"))
    cast([finding(file=str(project.path / "sub" / "pay 款.py"), quote="3\t+    fee = total * 0.1")])
    (found,) = stage.play(NAME, {}, folder="sub").ended.result["findings"]
    assert (found["file"], found["line"], found["quote"]) == ("pay 款.py", 3, "    fee = total * 0.1")


def test_a_project_with_no_commit_yet(stage, actors, project, cast):
    project.git("checkout", "-q", "--orphan", "fresh")
    stage.play(NAME, {})
    assert "1\t+alpha" in actors.prompts[0]


@pytest.mark.parametrize("checked_out", [True, False])
def test_a_branch_is_read_against_where_it_left_main(stage, actors, project, cast, branch, checked_out):
    if checked_out:
        project.git("switch", "-q", "fees")
    cast([finding()])
    result = stage.play(NAME, {} if checked_out else {"target": "fees"}).ended.result
    assert result["summary"] == "Reviewed fees against main. Files read: 1."
    assert result["commit"] == branch and len(result["findings"]) == 1
    assert "only on main" not in actors.prompts[0]
    assert (f"git show {branch}" in actors.prompts[0]) != checked_out


def test_a_base_takes_in_commits_and_uncommitted_work(stage, actors, project, cast, branch):
    project.git("switch", "-q", "fees")
    project.write("a.txt", "edited\n")
    stage.play(NAME, {"base": "main"})
    assert "+edited" in actors.prompts[0] and "fee = total" in actors.prompts[0]
    assert "no branch or commit named --all" in stage.play(NAME, {"base": "--all"}, "failed").ended.error


def test_a_pull_request_is_fetched_and_nothing_is_checked_out(stage, project, cast, tmp_path, monkeypatch):
    fork = type(project).existing(tmp_path / "fork")
    project.git("clone", "-q", "-c", "user.name=T", "-c", "user.email=t@example.invalid", ".", str(fork.path))
    fork.write("pay 款.py", CODE)
    fork.commit()
    fork.git("update-ref", "refs/pull/7/head", "HEAD")
    head, base = fork.git("rev-parse", "HEAD", "HEAD~").split()
    pull = {"number": 7, "url": f"{fork.path}/pull/7", "baseRefName": "main"}
    gh = tmp_path / "bin" / "gh"
    gh.parent.mkdir()
    gh.write_text(f"#!/bin/sh\necho '{json.dumps(pull | {'baseRefOid': base, 'headRefOid': head})}'\n")
    gh.chmod(0o755)
    monkeypatch.setenv("PATH", f"{gh.parent}{os.pathsep}{os.environ['PATH']}")
    cast([finding()])
    assert "--allow" in stage.play(NAME, {"target": "#7"}, "failed").ended.error
    allow = ["external:gh pr view *", "external:git -c * fetch *"]
    result = stage.play(NAME, {"target": "#7"}, allow=allow).ended.result
    assert result["commit"] == head and result["findings"][0]["line"] == 2
    assert project.git("for-each-ref", "--format=%(refname)") == "refs/heads/main\n"


def test_a_large_diff_is_split_and_every_line_is_read(stage, actors, project, cast):
    project.write("big.txt", "".join(f"line {n} {'x' * 60}\n" for n in range(1, 2001)))
    stage.play(NAME, {})
    prompts = [prompt for prompt in actors.prompts if "wrong results" in prompt]
    assert len(prompts) == 3 and all("File: big.txt" in prompt for prompt in prompts)
    numbers = re.findall(r"^(\d+)\t\+line \1 ", "".join(prompts), re.M)
    assert sorted(map(int, numbers)) == list(range(1, 2001))


def test_a_diff_over_the_limit_is_refused_unpaid(stage, actors, project):
    project.write("huge.txt", "0123456789\n" * 250_000)
    assert "The diff has over" in stage.play(NAME, {}, "failed").ended.error
    assert actors.prompts == []


def test_a_failed_reviewer_is_named(stage, project, cast):
    project.write("a.txt", "edited\n")
    cast(safety=CRASH)
    view = stage.play(NAME, {})
    assert "Safety failed" in view.ended.result["summary"] and view.problems
