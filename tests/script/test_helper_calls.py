"""The calls that the script helpers make are part of the stored format, since resume knows them by their text."""

from mimoflow_desktop.script.execution.protocol import Call, CallResult

BODY = """const tree = {branch: 'b'};
await Git.diff('a..b', tree); await Git.reset('a', tree); await Git.messageSchema(tree);
await runCheck('make', tree); await requireWorkspace('.');
await agent('x', {schema: Schema.object({a: Schema.list(Schema.text)}, {b: await Git.messageSchema()})})"""


def test_the_helpers_make_the_calls_that_stored_runs_hold(run):
    outcome = run(BODY, answer=lambda call: CallResult(call.id, {"code": 0, "stdout": "", "stderr": ""}))
    *commands, agent = [each.args for each in outcome.output if isinstance(each, Call)]
    writing = {"cwd": {"branch": "b"}, "repeatable": True}
    reading, anywhere = writing | {"readOnly": True}, {"repeatable": True, "readOnly": True}
    log = "git log -8 --no-merges --no-show-signature --format=%s"
    assert [(each["command"], each["options"]) for each in commands] == [
        ("git diff --no-color --no-ext-diff a..b", reading),
        ("git reset --hard a", writing),
        (log, reading),
        ("git rev-parse HEAD", reading),
        ("make", {"cwd": {"branch": "b"}, "check": True}),
        ("git rev-parse HEAD", reading),
        ("test . -ef '.'", anywhere),
        (log, anywhere),
    ]
    assert agent["options"]["schema"] == {
        "type": "object",
        "properties": {
            "a": {"type": "array", "items": {"type": "string"}},
            "b": {
                "type": "string",
                "description": "A commit message for this change, in the style of these:\n",
            },
        },
        "required": ["a"],
    }
