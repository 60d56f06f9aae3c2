"""Input that fuzzing the readers turned up."""

import pytest

from mimoflow_desktop.agents.permissions.rules import Rules, rules_for
from mimoflow_desktop.core.questions import PermissionRequest
from mimoflow_desktop.script.errors import ScriptError
from support.scripts import script


@pytest.mark.parametrize(
    ("literal", "value"),
    [
        (r'"\1\101\400\08\9"', "\x01A 0\x0089"),
        ("[010, 089, 0, 0.10]", [8, 89, 0, 0.1]),
        (r"{\u0061b: 1}", {"ab": 1}),
        ("[1, /* , */ 2,]", [1, 2]),
    ],
)
def test_meta_means_what_it_means_in_javascript(literal, value):
    assert script("", meta=f"x: {literal}").meta.raw["x"] == value


@pytest.mark.parametrize(
    ("literal", "message"),
    [("[,1]", "only literals"), ("[1,/**/,2]", "only literals"), ("{1e-7: 1}", "in quotes")],
)
def test_meta_that_would_be_misread_is_refused(literal, message):
    with pytest.raises(ScriptError, match=message):
        script("", meta=f"x: {literal}")


@pytest.mark.parametrize("kind", ["bash", "external"])
@pytest.mark.parametrize("command", ["ls &&\u3000pwd", "ls; \u3000", "\u3000", "~/bin/deploy now"])
def test_the_rules_suggested_for_an_odd_command_grant_it(kind, command):
    need = PermissionRequest(kind, command, is_command=True)
    rules = Rules(rules_for(need))
    assert rules.allows(need) and not rules.allows(PermissionRequest(kind, "rm x", is_command=True))


def test_a_wide_space_makes_another_program():
    assert not Rules(["bash:ls"]).allows(PermissionRequest("bash", "\u3000ls"))


@pytest.mark.parametrize(
    ("ours", "wanted", "need", "granted"),
    [
        (
            "external:*",
            "external:gh issue list",
            PermissionRequest("external", "gh issue list", is_command=True),
            False,
        ),
        (
            "external:gh *",
            "external:gh issue *",
            PermissionRequest("external", "gh issue", is_command=True),
            True,
        ),
        ("web:a.test/docs", "web:a.test/docs/x", PermissionRequest("web", "https://a.test/docs/x"), False),
        ("web:*.a.test", "web:www.a.test", PermissionRequest("web", "https://www.a.test/x"), True),
    ],
)
def test_a_rule_covers_a_declared_one_only_if_it_grants_its_needs(ours, wanted, need, granted):
    assert Rules([wanted]).allows(need)
    assert Rules([ours]).covers(wanted) == Rules([ours]).allows(need) == granted


@pytest.mark.parametrize(
    "body",
    [
        "await sh('x', new Date(0))",
        "await agent('x', {toJSON: () => [1]})",
        "Math.min = String; setTimeout(log, 1)",
    ],
)
def test_a_call_that_changes_shape_on_its_way_fails_at_its_line(flow, model, body):
    view = flow.run(body)
    assert view.status == "failed" and view.ended.error.startswith("<inline>:2:")
    assert "wrong as JSON" in view.ended.error and not model.log
    assert flow.resume(view, "return 1").ended.result == 1
