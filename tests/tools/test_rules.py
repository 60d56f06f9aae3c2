import shutil
import subprocess

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mimoflow_desktop.agents.permissions.rules import KINDS, Rules, declared_rules, rules_for
from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.questions import PermissionRequest


@pytest.mark.parametrize(
    "command",
    [
        "echo", "echo hi", " echo   a \\\n  b\n", "echo a && echo b | echo c; (echo d) &", "echo 'a; rm > x'",
        'echo "$HOME ${x} $(echo in)" # note', 'echo "two\nlines" mark-"4"1', "echo {a,b} *.py 项目 -5 a\\ b",
        'echo "" \'\' "a\\"b" --x="y z"', "echo a\necho b",
    ],
)  # fmt: skip
def test_a_pattern_covers_plain_commands(command):
    assert Rules(["bash:echo *"]).allows(PermissionRequest("bash", command))


@pytest.mark.parametrize(
    "command",
    [
        "echo a; touch x", "echo $(touch x)", "echo `touch x`", "echo <(touch x)", "echo a > x",
        "echo a 2>&1", "echo <<E\nx\nE", "echoes", "PATH=. echo", "PATH=.; echo", "echo 'open", "",
        "echo ${x:-`touch y`}",
        "echo \\ #; touch x", "echo a\n\\touch x", "echo a\n\\\ntouch x", "echo $((a[0]))", "echo ${x@P}",
        "echo() { touch x; }; echo", "echo " + "$(echo " * 4000 + ")" * 4000,
    ],
    ids=lambda command: command[:30],
)  # fmt: skip
def test_a_pattern_covers_nothing_that_hides_another_effect(command):
    assert not Rules(["bash:echo *"]).allows(PermissionRequest("bash", command))
    assert Rules(["bash"]).allows(PermissionRequest("bash", command))


PIECES = [*" \n\t\\'\"`$(){}#;&|<>!=a", "\\\n", "$(", "${", " other ", "other", "echo ", "; echo ", " a"]


@settings(max_examples=800)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
@example("a # ; other")
def test_bash_runs_only_what_the_rule_names(tmp_path_factory, tail):
    if Rules(["bash:echo *"]).allows(PermissionRequest("bash", f"echo {tail}")):
        folder = tmp_path_factory.mktemp("bash")
        argv = [shutil.which("bash"), "-c", f"echo {tail}"]
        done = subprocess.run(argv, cwd=folder, env={"PATH": str(folder)}, capture_output=True, text=True)
        assert "not found" not in done.stderr
        assert not list(folder.iterdir())


subjects = st.lists(st.sampled_from([*PIECES, *"*?[]/~:项", "https://", "search "]), max_size=7).map("".join)
needs = st.builds(PermissionRequest, st.sampled_from(KINDS), subjects) | st.builds(
    PermissionRequest, st.just("external"), subjects, is_command=st.just(True)
)


@settings(max_examples=300)
@given(needs)
def test_the_suggested_rules_grant_the_need(need):
    rules = Rules(rules_for(need))
    assert rules.allows(need)
    assert all(map(rules.covers, rules_for(need)))


words = st.text("ab/ ", min_size=1, max_size=3)
patterns = st.text("ab/ *?", min_size=1, max_size=3).filter(str.strip)


@settings(max_examples=300)
@given(st.sampled_from(["edit", "bash", "mcp"]), patterns, patterns, st.lists(words, min_size=5, max_size=9))
def test_a_rule_that_covers_another_grants_all_it_does(kind, ours, theirs, tried):
    wide, narrow = Rules([f"{kind}:{ours}"]), Rules([f"{kind}:{theirs}"])
    if wide.covers(f"{kind}:{theirs}"):
        for need in (
            PermissionRequest(kind, theirs.replace("*", word).replace("?", word[0])) for word in tried
        ):
            assert wide.allows(need) or not narrow.allows(need)


@pytest.mark.parametrize(
    ("need", "rules", "beyond"),
    [
        (PermissionRequest("bash", "ls *.py | wc -l"), ["bash:ls [*].py", "bash:wc -l"], "ls secret.py"),
        (PermissionRequest("bash", "make > log"), ["bash:make > log"], "make > other"),
        (PermissionRequest("edit", "app/[id].tsx"), ["edit:app/[[]id].tsx"], "app/i.tsx"),
        (
            PermissionRequest("web", "https://a.example/x?y"),
            ["web:https://a.example/*"],
            "https://a.example.test/",
        ),
        (PermissionRequest("web", "search cats"), ["web:search *"], "https://search/"),
    ],
)
def test_suggested_rules_are_narrow(need, rules, beyond):
    assert rules_for(need) == rules
    assert not Rules(rules).allows(PermissionRequest(need.kind, beyond))


@pytest.mark.parametrize(
    ("rule", "need", "granted"),
    [
        ("all", PermissionRequest("mcp", "a/b"), True),
        ("all", PermissionRequest("external", "/etc/hosts"), False),
        ("edit:src/**/*.py", PermissionRequest("edit", "src/a.py"), True),
        ("edit:docs", PermissionRequest("edit", "docs/a/b.md"), True),
        ("edit:docs", PermissionRequest("edit", "docs2/a.md"), False),
        ("web:*.a.example", PermissionRequest("web", "https://www.a.example/x"), True),
        ("web:https://*.a.example/*", PermissionRequest("web", "https://b.example/.a.example/x"), False),
        ("web:a.example", PermissionRequest("web", "*"), False),
        ("external:/data/*", PermissionRequest("external", "/data/run.sh", is_command=True), False),
        ("external:/*", PermissionRequest("external", "http://localhost/"), False),
        ("external:gh issue *", PermissionRequest("external", "gh issue list", is_command=True), True),
    ],
)
def test_what_a_rule_grants(rule, need, granted):
    assert Rules([rule]).allows(need) == granted


def test_covers():
    rules = Rules(["edit", "bash:git *", "web:*.a.example"])
    assert all(
        map(rules.covers, ["edit:x", "bash:git status", "bash:git log *", "web:https://b.a.example/*"])
    )
    assert not any(map(rules.covers, ["all", "bash", "bash:g*", "bash:git log > x", "web", "external:x"]))
    assert Rules(["edit", "bash", "web", "mcp"]).covers("all")


@pytest.mark.parametrize("rule", ["", "shell", "bash:", "all:x"])
def test_a_malformed_rule_is_named(rule):
    with pytest.raises(Refused, match=repr(rule)):
        Rules([rule])


def test_declared_permissions_in_any_spelling():
    assert declared_rules("Bash", ["pytest *", "git *"]) == ["bash:pytest *", "bash:git *"]
    assert declared_rules("webfetch", ["*"]) == ["web"]
    assert declared_rules("write", []) == ["edit"]
    assert declared_rules("external_directory", ["/data/*"]) == ["external:/data/*"]
    assert declared_rules("external_directory", []) == ["external:/*"]
    assert declared_rules("mcp__db__query", []) == ["mcp:db/query"]
    assert declared_rules("read", ["*"]) == []
