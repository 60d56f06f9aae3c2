"""The log file explains a failure, and gives nothing away."""

from support.scripts import MODEL


def test_the_log_says_what_failed_and_holds_no_text_or_key(project, model, home):
    body = "await agent('confidential ' + P('a', {fail: [500, 400]})); throw new Error('confidential')"
    run = project.json("run", project.workflow(body), "--model", MODEL, code=1)["runID"]
    assert project.cli("run", project.workflow(body), "--args", "{confidential").returncode == 2
    log = (home / "mimoflow.log").read_text()
    for line in (
        " run, Python 3.",
        f"Run {run} starts test on {MODEL}",
        f"A request to {MODEL} failed: passing (HTTP 500)",
        f"Run {run}: call 1 failed (actor-error)",
        f"Run {run} is failed",
        "in script_args",
    ):
        assert line in log
    assert "confidential" not in log and "sk-not-a-real-key" not in log
