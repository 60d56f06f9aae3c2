from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLabel, QPlainTextEdit

from support.run_page import Watcher, said, watch
from support.scripts import script, turns

ENTER = Qt.Key.Key_Return


def test_agents_at_work_are_skipped_restarted_told_and_answered_for(user, model):
    run = watch(
        user,
        """const held = (id, options) => () => agent(P(id, { gate: "g" }), { label: id, ...options });
        return parallel([held("skip"), held("again"), held("tell"), held("type", { schema: N })])""",
        limits={"concurrency": 1},
    )
    run.row("tell", "Queued")
    user.click("Limits…")
    run.fill("Agents at once", "0")
    user.click("Apply")
    user.sees("limits.concurrency")
    run.fill("Agents at once", "4")
    user.click("Apply")
    user.until(lambda: len(model.log) == 4)
    run.open("skip")
    user.click("Skip")
    run.row("skip", "You skipped it.")
    run.reads("You skipped it.")
    assert not [label for label in user.visible(QLabel) if label.text() == "Failed"]
    run.open("again")
    user.click("Restart")
    user.until(lambda: turns(model, "again") == [0, 0])
    run.menu("Retry on another model…")
    run.fill("Model", "nowhere/x", QComboBox)
    user.click("Retry")
    error = user.sees("nowhere")
    user.until(lambda: error.height() >= error.heightForWidth(error.width()))
    run.fill("Model", "openai-compatible/other", QComboBox)
    user.click("Retry")
    user.until(lambda: model.log[-1]["model"] == "other")
    user.until(lambda: run.field("Attempt", QComboBox).count() == 3)
    run.open("tell")
    message = run.fill("Send this agent a message", "Be brief")
    for _ in range(2):  # a key that bounces sends it once
        user.qtbot.keyClick(message, ENTER)
    run.reads("Be brief")
    user.sees("You · not read yet")
    run.open("type")
    run.menu("Type the result…")
    run.fill("Result", '{"n": "x"}', QPlainTextEdit)
    user.click("Use this result")
    user.sees("That does not fit")
    run.fill("Result", '{"n": 7}', QPlainTextEdit)
    user.click("Use this result")
    run.row("type", "Done")
    model.open("g")
    assert run.ends() == [None, "ok", "ok", {"n": 7}]
    assert any(entry["id"] == "tell" and "Be brief" in entry["last"] for entry in model.log)
    talk = run.open("tell").conversation
    titles = user.until(lambda: [entry.title for entry in talk.entries if "Be brief" in entry.text])
    assert titles == ["You"]


def test_no_single_click_gives_up_paid_work_or_resumes_a_cancelled_run(user, model):
    run = watch(
        user,
        """return parallel([() => agent(P("bad", { fail: [400] }), { label: "bad" }),
                            () => agent(P("half", R("a.txt"), { gate: "g" }), { label: "half" })])""",
    )
    user.until(lambda: turns(model, "half") == [0, 1])
    run.row("bad", "Failed")
    run.open("half")
    for verb in ("Skip", "Restart"):
        user.click(verb)
        user.sees("Give up this agent's work?")
        user.click("Keep its work")
    user.wait(user.app.service.cancel(run.view.id))
    run.ends("cancelled")
    run.open("bad", "runs again")
    user.click("Retry")
    user.sees("This resumes the whole run")
    user.click("Cancel")
    assert (run.view.passes, len(model.log)) == (1, 3)


def test_a_half_typed_message_outlives_a_look_at_another_run(user):
    run = watch(user, 'await agent(P("a", { gate: "g" }), { label: "a" })')
    run.open("a")
    run.fill("Send this agent a message", "Be br")
    watch(user, "return 1")
    assert Watcher(user, run.view.id).open("a").message.text() == "Be br"


def test_a_run_that_goes_on_is_not_drawn_as_all_done(user):
    run = watch(user, 'phase("A"); await agent(P("a")); await ask("Go on?")', meta='phases: ["A", "B", "C"]')
    user.until(
        lambda: (
            [each for bar in run.page.progress.segments for each in bar.shares]
            == [(1, "good"), (1, "chip"), (1, "chip"), (1, "chip")]
        )
    )


def test_pause_resume_and_cancel(user, model):
    run = watch(user, 'await agent(P("a", { gate: "g" })); await agent(P("b", { gate: "never" }))')
    user.until(lambda: model.log)
    user.click("Pause")
    user.sees("Pausing…")
    runs = user.window.sidebar.list
    user.until(lambda: said(runs)[:1] == ["Pausing"])
    assert "Running" not in said(runs)[1]
    model.open("g")
    run.ends("paused")
    user.sees("1 result is reused.")
    user.click("Model and limits…")
    run.fill("Model", "openai-compatible/other", QComboBox)
    user.click("Apply")
    user.until(lambda: run.page.control.plan.options)
    user.click("Resume")
    user.until(lambda: turns(model, "b"))
    assert [entry["model"] for entry in model.log] == ["scripted", "other"]
    user.click("Stop")
    assert user.until(lambda: user.button("Don't stop")) and not user.button("Cancel")
    user.click("Stop the run")
    run.ends("cancelled", passes=2)


def test_a_failure_in_a_live_run_is_retried_in_place(user, model):
    run = watch(
        user,
        """return parallel([() => agent(P("bad", { fail: [400] }), { label: "bad" }),
                            () => agent(P("slow", { gate: "g" }))])""",
    )
    user.until(lambda: turns(model, "slow"))
    run.follow("bad", "retry")
    user.until(lambda: len(turns(model, "bad")) == 2)
    model.open("g")
    assert run.ends() == ["ok", "ok"]
    assert (turns(model, "bad"), turns(model, "slow")) == ([0, 0], [0])


def test_an_ended_run_is_mended_agent_by_agent(user, model):
    run = watch(
        user,
        """const prose = { say: "seven" }, shaped = (id, last) => () =>
          agent(P(id, prose, prose, prose, last), { label: id, schema: N });
        return parallel([shaped("form", { value: { n: 7 } }), shaped("hand", prose),
          () => agent(P("flaky", { fail: [400] }), { label: "flaky" })])""",
    )
    assert run.ends() == [None, None, None]
    run.open("form")
    user.click("Retry only the formatting")
    assert run.ends(passes=2)[0] == {"n": 7}
    assert turns(model, "form") == [0, 1, 2, 3]
    run.open("hand")
    user.click("Type the result…")
    run.fill("Result", '{"n": 1}', QPlainTextEdit)
    user.click("Use this result")
    assert run.ends(passes=3) == [{"n": 7}, {"n": 1}, None]
    user.click("Retry the failures")
    assert run.ends(passes=4) == [{"n": 7}, {"n": 1}, "ok"]
    asked = len(model.log)
    run.open("flaky", "Done")
    user.click("Run again from here")
    user.click("Resume")
    run.ends(passes=5)
    assert [entry["id"] for entry in model.log[asked:]] == ["flaky"]
    attempts = run.field("Attempt", QComboBox)
    user.qtbot.keyClick(attempts, Qt.Key.Key_Home)
    run.reads("scripted failure 400")


def test_the_banner_says_which_failures_run_again_unasked(user):
    bad = 'await agent(P("{0}", {{ fail: [400] }}), {{ label: "{0}" }});'.format
    rule = "A failed agent is tried again if no later step has gone on without it."
    run = watch(user, f"{bad('last')} null.fails")
    run.row("last", "runs again")
    user.sees(rule)
    assert not user.button("Retry failed agents")

    run = watch(user, f"{bad('early')} await agent(P('next')); null.fails")
    run.row("early", "stays failed")
    assert rule not in user.sees("1 failure stands.").text()
    run.press(Qt.Key.Key_Space, user.button("Retry failed agents"))
    run.row("early", "runs again")
    assert rule not in user.sees("1 runs again.").text()


def test_a_refused_key_leads_to_the_providers(user):
    watch(user, 'return agent(P("a", { fail: [401] }))').ends("paused")
    user.sees("This run needs a working key.")
    assert sum("refused the key" in label.text() for label in user.visible(QLabel, user.screen)) == 1
    user.click("Open settings")
    assert user.screen.tabs.tabText(user.screen.tabs.currentIndex()) == "Providers"


def test_a_cap_in_dollars_is_refused_where_it_could_not_be_kept(user):
    run = watch(user, 'return agent(P("a", { gate: "g" }))')
    user.click("Limits…")
    run.fill("Spending cap, in dollars", "1")
    user.click("Apply")
    user.sees("is unknown, so leave the cap in dollars empty")
    assert "spend_usd" not in run.view.options.limits
    user.click("Cancel")


def test_the_cap_is_raised_in_the_banner(user, model):
    run = watch(user, 'await agent(P("a")); return agent(P("b"))', limits={"spend_tokens": 100})
    run.ends("paused")
    user.until(lambda: any("At its spending cap" in row for row in said(user.window.sidebar.list)))
    run.fill("Token cap, where no price is known", "105")
    user.click("Raise the cap and resume")
    user.sees("above the 110 already used")
    user.qtbot.keyClick(run.fill("Token cap, where no price is known", "500"), ENTER)
    assert run.ends(passes=2) == "ok"
    assert run.view.options.limits == {"spend_tokens": 500}


def test_after_a_kill_the_preview_is_what_resume_then_does(launch, project, model):
    body = """await agent(P("done"), { label: "done" });
        return parallel([() => agent(P("half", R("a.txt"), { gate: "g" }), { label: "half" }),
                         () => agent(P("bad", { fail: [400] }), { label: "bad" })])"""
    process = project.start(body)
    user = launch(project.path)
    user.until(lambda: turns(model, "half") == [0, 1])
    run_id = user.wait(user.app.service.history.runs())[0].id
    run = Watcher(user, run_id)
    run.row("bad", "Failed")
    user.sees("running in another process")
    run.open("half")
    process.kill()
    process.wait()
    project.write("b.txt", "new")
    project.commit()

    user = launch(project.path)
    edited = Watcher(user, run_id, script=script(body.replace('P("done")', 'P("reworded")')))
    edited.row("done", "may run again")
    run = Watcher(launch(project.path), run_id)
    user.sees("The app closed while this run was working.")
    user.sees("1 result is reused. 1 agent continues where it stopped. 1 runs again.")
    user.sees("HEAD has moved")
    marks = [words.split(" · ")[2] for words in said(run.cards)]
    assert marks == ["reused", "continues from turn 2", "runs again"]
    asked = len(model.log)
    model.open("g")
    user.click("Resume")
    assert run.ends(passes=2) == ["ok", "ok"]
    assert sorted((entry["id"], entry["turn"]) for entry in model.log[asked:]) == [("bad", 0), ("half", 1)]
