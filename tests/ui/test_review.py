import json
import subprocess
import threading
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication, QLineEdit, QListView, QPlainTextEdit

from mimoflow_desktop.ui.diff.heads import viewed_rect
from mimoflow_desktop.ui.routes import ToGallery, ToReview, ToRun
from mimoflow_desktop.worktrees import diff
from support.scripts import turns

LEFT = Qt.MouseButton.LeftButton


def agent(label, *steps, **options):
    chosen = json.dumps({"isolation": "worktree", "label": label} | options)
    return f"() => agent(P('{label}', {', '.join(steps)}), {chosen})"


def review(user, *agents):
    view = user.start(f"await parallel([{', '.join(agents)}])", allow=["bash"])
    user.wait(user.app.service.wait(view.id))
    user.app.go(ToReview())
    settle(user)
    return user.screen


def settle(user):
    board = user.screen.board
    user.until(lambda: board.queue and board.settled and (not board.opener or board.opener.done()))


def listed(user):
    return [user.screen.queue.describe(row) for row in user.screen.queue.rows if row.kind != "run"]


def row(user, text):
    queue = user.screen.queue
    found = lambda: [at for at, each in enumerate(queue.rows) if text in queue.describe(each)]  # noqa: E731
    return queue.model().index(user.until(found)[0])


def tick(user, text):
    queue = user.screen.queue
    user.qtbot.mouseClick(queue.viewport(), LEFT, pos=queue.tick_point(row(user, text)))


def card(user, path):
    return user.until(
        lambda: next((c for c in user.screen.viewer.page.cards if c.path == path and c.loaded), None)
    )


def changes(card):
    """As in a patch."""
    rows = [each for each in card.text.unified() if each.is_change]
    return ["-+"[side] + card.text.sides[side].text(index) for side, index in (each.line(1) for each in rows)]


def branches(project):
    return len(project.git("branch").splitlines()) - 1


def test_review_comment_merge_undo_discard_and_restore(user, project, model):
    head = project.git("rev-parse", "HEAD")
    first = "W('新 file.py', 'timeout = 10\\n')", "{say: 'Added a timeout.'}"
    later = "B('echo retries = 3 >> 新*.py')", "{say: 'Added retries.'}"
    screen = review(
        user,
        agent("one", *first, *later, check="grep -q timeout 新*.py"),
        agent("two", "W('b.txt', 'b')", "{}"),
    )
    assert listed(user) == ["one · Merges cleanly · Check passes", "two · Merges cleanly · No check"]
    user.sees("Added a timeout.")
    viewer, shown, branch = (
        screen.viewer,
        card(user, "新 file.py"),
        screen.queue.items[0].entry.worktree.branch,
    )
    assert changes(shown) == ["+timeout = 10"]

    user.qtbot.mouseClick(viewer.viewport(), LEFT, pos=viewer.row_rect(shown, 0).topLeft() + QPoint(20, 10))
    user.qtbot.keyClicks(user.visible(QPlainTextEdit, viewer)[0], "Make it retry, just 3 times")
    user.qtbot.mouseClick(viewer.viewport(), LEFT, pos=viewed_rect(viewer.row_rect(shown, -1)).center())
    user.sees("1 viewed")
    user.qtbot.mouseClick(viewer.viewport(), LEFT, pos=viewer.row_rect(shown, -1).center())
    user.click("Send to the agent")
    user.sees("Added retries.")
    assert turns(model, "one") == [0, 1, 2, 3]
    (asked,) = [run for run in user.wait(user.app.service.history.runs()) if run.name == "follow-up"]
    message = user.wait(user.app.service.history.view(asked.id)).started.args["message"]
    assert message == "新 file.py, line 1:\n> timeout = 10\nMake it retry, just 3 times"
    user.until(lambda: project.git("show", f"{branch}:新 file.py") == "timeout = 10\nretries = 3\n")
    assert not user.visible(QPlainTextEdit, viewer)

    user.click("Show only what is new")
    user.until(lambda: changes(card(user, "新 file.py")) == ["+retries = 3"])
    assert not card(user, "新 file.py").viewed

    tick(user, "one")
    tick(user, "two")
    user.click("Merge 2 selected…")
    user.click("Merge")
    user.sees("Merged 2 worktrees into main. The result passed its checks.")
    assert (project.git("show", "HEAD:b.txt"), project.read("新 file.py")) == (
        "b",
        "timeout = 10\nretries = 3\n",
    )
    assert (project.git("status", "--porcelain"), branches(project)) == ("", 0)
    user.sees("Nothing waits for review")

    user.click("Undo", screen.banner)
    user.sees("2 worktrees wait")
    assert (project.git("rev-parse", "HEAD"), project.git("status", "--porcelain"), branches(project)) == (
        head,
        "",
        2,
    )

    user.click_row(screen.queue, row(user, "one · Merges cleanly"))
    user.click("Discard")
    user.sees("Discarded “one”")
    user.app.go(ToGallery())
    user.app.go(ToReview())
    assert not screen.banner.isVisible()
    settle(user)
    assert branch not in project.git("branch") and len(project.git("worktree", "list").splitlines()) == 2
    card(user, "b.txt")  # the next one took its place

    project.git("gc", "-q", "--prune=now")
    user.click_row(screen.queue, row(user, "Decided"))
    user.click_row(screen.queue, row(user, "one · Discarded"))
    assert changes(card(user, "新 file.py")) == ["+timeout = 10", "+retries = 3"]
    user.click("Restore")
    row(user, "one · Merges cleanly · Check passes")
    assert project.git("show", f"{branch}:新 file.py") == "timeout = 10\nretries = 3\n"


def test_a_merged_worktree_returns_to_the_queue_only_after_a_warning(user, project):
    screen = review(user, agent("one", "W('b.txt', 'b')", "{}"))
    user.click("Merge…")
    user.click("Merge")
    user.sees("Merged 1 worktree")
    project.git("revert", "--no-edit", "HEAD")
    user.click_row(screen.queue, row(user, "Decided"))
    user.click_row(screen.queue, row(user, "one · Merged"))
    user.click("Review it again…")
    user.sees("This does not undo its merge")
    assert not project.json("worktrees", "list")
    user.click("Put it back")
    user.sees("Restored “one”")
    assert len(project.json("worktrees", "list")) == 1


def test_conflicts_are_foreseen_named_and_resolved_by_the_agent(user, project):
    mend = "B('echo both > a.txt')", "{say: 'Kept both.'}"
    review(user, agent("one", "B('echo 1 > a.txt')", "{}"), agent("two", "B('echo 2 > a.txt')", "{}", *mend))
    tick(user, "one")
    row(user, "two · Conflicts with one")
    tick(user, "two")
    user.click("Merge 2 selected…")
    user.click("Merge")
    user.sees("a.txt")
    assert (project.read("a.txt"), project.git("status", "--porcelain")) == ("alpha\n", "")
    user.click("Merge the others")
    user.click("Merge")
    row(user, "two · Conflicts with main")
    user.click("Have the agent resolve it")
    user.sees("Kept both.")
    row(user, "two · Merges cleanly")
    user.click("Merge 1 selected…")
    user.click("Merge as one commit")
    assert not user.button("Squash into one commit")
    user.click("Merge")
    user.sees("Nothing waits for review")
    assert project.git("show", "HEAD:a.txt") == "both\n"


def test_a_retried_agents_first_worktree_says_so_and_the_second_shows_its_summary(user):
    steps = "W('a', 'a'), {fail: [400], value: {summary: 'Added a.'}}"
    view = user.start(
        f"await agent(P('a', {steps}), {{label: 'a', isolation: 'worktree', schema: {{type: 'object'}}}})"
    )
    service = user.app.service
    user.wait(service.wait(view.id))
    user.wait(service.resume(view.id))
    user.wait(service.wait(view.id))
    user.app.go(ToReview())
    first = "a · Earlier attempt · Unfinished: its agent failed · Merges cleanly · No check"
    user.until(lambda: listed(user) == [first, "a · Merges cleanly · No check"])
    user.press("J")
    assert user.sees("Added a.").text() == "Added a."


def test_resumed_work_that_is_the_same_is_not_called_changed(user, model):
    work = agent("one", "W('b.txt', 'b')", "{gate: 'g', say: 'Added `b`.'}")
    view, service = user.start(f"await parallel([{work}])"), user.app.service
    user.until(lambda: turns(model, "one") == [0, 1])
    user.wait(service.cancel(view.id))
    user.wait(service.wait(view.id))
    user.app.go(ToReview())
    card(user, "b.txt")
    settle(user)
    notes = user.screen.notebook.of(user.screen.queue.items[0].id)
    first = notes.seen
    assert user.screen.merge.property("look") == "plain"
    model.open("g")
    user.app.go(ToRun(view.id))
    user.click("Resume")
    user.click("Review and merge")
    user.until(lambda: notes.seen != first)
    settle(user)
    assert not user.button("Show only what is new")


def test_the_same_change_reads_as_one_and_an_idle_screen_starts_nothing(user, project, monkeypatch):
    for n in range(4):
        project.write(f"{n}.py", f"import requests  # {n}\n")
    project.commit()
    same = [agent(f"m{n}", f"B('sed -i s/requests/httpx/ {n}.py')", "{}") for n in range(3)]
    screen = review(user, *same, agent("odd", "B('sed -i s/requests/urllib/ 3.py')", "{fail: [400, 400]}"))
    assert listed(user) == [
        "odd · Unfinished: its agent failed · Merges cleanly · No check",
        "Same change in 3 worktrees · Merge cleanly · No checks",
    ]
    user.click_row(screen.queue, screen.queue.model().index(0))
    assert sorted(screen.board.items[id].entry.label for id in screen.board.ticked) == ["m0", "m1", "m2"]
    card(user, "3.py")
    user.sees("on disk")
    settle(user)

    started, begin, heard = [], subprocess.Popen.__init__, []
    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *a, **k: started.append(a[1]) or begin(*a, **k))
    user.app.store_changed.connect(lambda: heard.append(1))
    for count in (1, 2):  # even while others write to the store
        with user.app.service.store.database.writing() as connection:
            connection.exec_driver_sql("UPDATE runs SET created = created + 1")
        user.until(lambda count=count: len(heard) >= count and screen.board.settled)
    assert not started
    screen.board.refresh()
    user.until(lambda: started)


def test_hand_edits_show_void_the_check_and_merge_by_chosen_file(user, project):
    screen = review(user, agent("one", "W('b.txt', 'b')", "{}", check="! test -e c.txt"))
    Path(screen.queue.items[0].entry.worktree.directory, "c.txt").write_text("by hand\n")
    user.app.go(ToReview())
    assert changes(card(user, "c.txt")) == ["+by hand"]
    row(user, "one · Changed since its check · Merges cleanly")
    user.click("Run check")
    row(user, "one · Check fails")

    user.click("Merge…")
    user.click("Apply as uncommitted changes")
    (files,) = user.visible(QListView)
    user.click_row(files, files.model().index(0))
    user.click("Apply")
    row(user, "one · Check fails · Partly merged · ")
    assert user.sees("Its last merge took").text() == "Its last merge took: c.txt"
    assert project.git("status", "--porcelain") == "?? c.txt\n"

    id = screen.queue.items[0].id
    user.click("Discard")
    user.until(lambda: screen.board.items[id].entry.state == "discarded" and not screen.board.doing)
    user.app.go(ToReview(id))
    row(user, "one · Partly merged, the rest discarded")
    assert user.sees("Its last merge took: c.txt") and not screen.undo.isVisible()
    assert project.git("status", "--porcelain") == "?? c.txt\n"


def test_unsent_comments_and_viewed_marks_outlast_the_window(launch, user, project):
    screen = review(user, agent("one", "W('b.txt', 'b')", "W('c.txt', 'c')", "{}"))
    card(user, "c.txt")
    screen.window().activateWindow()
    user.until(screen.queue.hasFocus)
    for key in "vnc":  # viewed, next change, comment
        user.qtbot.keyClick(screen.window().focusWidget(), key)
    assert screen.files.currentIndex().row() == 1
    user.qtbot.keyClicks(screen.window().focusWidget(), "not merged, just kept")
    launch(project.path).app.go(ToReview())
    assert user.until(lambda: user.visible(QPlainTextEdit))[0].toPlainText() == "not merged, just kept"
    assert [each.viewed for each in user.screen.viewer.page.cards] == [True, False]


def test_search_reads_on_into_files_that_are_not_loaded(user):
    screen = review(
        user,
        agent("one", "B('for n in $(seq 10 39); do seq 50 > $n.txt; done; echo needle >> 39.txt')", "{}"),
    )
    card(user, "10.txt")
    assert not screen.viewer.page.cards[-1].loaded
    screen.window().activateWindow()
    user.until(screen.queue.hasFocus)
    user.qtbot.keyClick(screen.queue, "f", Qt.KeyboardModifier.ControlModifier)
    user.qtbot.keyClicks(screen.changes.search, "Needle")
    user.until(lambda: screen.viewer.selection and screen.viewer.selection.text() == "needle")
    user.qtbot.keyClicks(screen.changes.search, "s")
    user.sees("No matches")
    user.qtbot.keyClick(screen.changes.search, Qt.Key.Key_Escape)
    assert screen.viewer.hasFocus() and not screen.changes.search.isVisible()


def test_a_long_change_shows_its_opening_while_git_compares(user, project, monkeypatch):
    project.write("long.txt", "".join(f"{n}\n" for n in range(60_000)))
    project.commit()
    compare, allowed = diff._hunks, threading.Event()
    monkeypatch.setattr(diff, "_hunks", lambda *args: allowed.wait(60) and compare(*args))
    work = agent("one", "B('sed -i s/0$/0x/ long.txt')", "{}")
    view = user.start(f"await parallel([{work}])", allow=["bash"])
    user.wait(user.app.service.wait(view.id))
    user.app.go(ToReview())
    (long,) = user.until(lambda: [each for each in user.screen.viewer.page.cards if each.rows])
    first = changes(long)
    assert first[:2] == ["-0", "+0x"] and not long.loaded
    allowed.set()
    whole = changes(card(user, "long.txt"))
    assert (whole[: len(first)], len(whole)) == (first, 12_000)


def test_a_worktree_that_is_being_worked_on_is_listed_but_does_not_wait(user, model):
    busy = agent("busy", "W('c.txt', 'c')", "{gate: 'never'}")
    user.start(f"await parallel([{busy}])")
    user.until(lambda: turns(model, "busy") == [0, 1])
    review(user, agent("done", "W('b.txt', 'b')", "{}"))
    row(user, "busy · Being worked on")
    user.sees("1 worktree waits")
    user.until(lambda: user.button("Review · 1 waiting"))


def test_the_queue_works_by_keys_alone(user, project):
    screen = review(user, *(agent(name, f"W('{name}.txt', 'x')", "{}") for name in ("one", "two")))
    user.press("J", "X", "M")
    user.until(QApplication.activeModalWidget)
    user.press("Return")
    user.sees("Merged 1 worktree into main.")
    row(user, "Decided")
    assert project.git("ls-files").split() == ["a.txt", "two.txt"]
    user.press("End", "Return", "J")
    assert screen.queue.describe(screen.queue.current) == "two · Merged"


def test_stepping_on_before_a_worktree_has_loaded(user):
    screen = review(
        user, *(agent(name, f"B('for n in $(seq 9); do echo x > {name}$n; done')", "{}") for name in "ab")
    )
    screen.viewer.wanted.connect(lambda: QTimer.singleShot(0, lambda: screen.queue.step(-1)))
    card(user, "a9")
    before = screen.viewer.page
    screen.queue.step(1)
    user.until(lambda: screen.viewer.page is not before and card(user, "a9"))


def test_opening_pushing_and_freeing(user, project, tmp_path):
    def choose(text):
        user.click("More actions")
        user.pick(text)

    worktree = review(user, agent("one", "W('b.txt', 'b')", "{}")).queue.items[0].entry.worktree
    choose("Choose the editor…")
    user.until(QApplication.activeModalWidget)
    for command in ("no-such-editor .", 'cp b.txt "was here"'):
        field = user.until(lambda: QApplication.activeModalWidget() and user.visible(QLineEdit))[0]
        field.setText(command)
        user.click("Open")
    user.until(Path(worktree.directory, "was here").exists)

    choose("Push…")
    user.click("Push")
    user.sees("has no remote to push to")
    project.git("init", "-q", "--bare", tmp_path / "remote")
    project.git("remote", "add", "origin", tmp_path / "remote")
    hanging = project.write(".git/hooks/pre-push", f"#!/bin/sh\ntouch '{tmp_path}/began'; sleep 300\n")
    hanging.chmod(0o755)
    choose("Push…")
    user.click("Push")
    user.until((tmp_path / "began").exists)
    user.click("Cancel")
    user.sees("The push was stopped")
    hanging.unlink()
    choose("Push…")
    user.click("Push")
    user.sees("to origin")
    assert project.git("-C", tmp_path / "remote", "show", f"{worktree.branch}:was here") == "b"

    choose("Free all folders…")
    user.click("Free")
    user.sees("Freed")
    assert not Path(worktree.directory).exists() and changes(card(user, "b.txt")) == ["+b"]


def test_empty_and_error_states(launch, user, tmp_path):
    user.app.go(ToReview())
    user.sees("Nothing waits for review")
    (tmp_path / "plain").mkdir()
    user.app.open_project(tmp_path / "plain")
    user.app.go(ToReview())
    user.sees("is not in a git repository")


def test_a_merge_that_was_killed_is_taken_back_and_the_window_says_so(user, project):
    (item,) = review(user, agent("one", "W('b.txt', 'b')", "{}")).queue.items
    project.write(".git/hooks/commit-msg", "#!/bin/sh\ntouch .git/began; sleep 300\n").chmod(0o755)
    merging = project.spawn("worktrees", "merge", item.id, "--squash")
    user.until((project.path / ".git/began").exists)
    merging.kill()
    merging.wait()
    user.screen.board.refresh(thorough=True)
    user.sees("Merging “one” was interrupted, and has been taken back.")
    assert project.git("status", "--porcelain") == ""


def test_a_refused_merge_shows_the_end_of_its_output_and_asks_only_the_agent_that_fails(user):
    check = "seq 500; test ! -e bad"
    agents = [
        agent(name, f"W('{name}', '1')", "{}", "{}", "{}", "{}", check=check) for name in ("fine", "bad")
    ]
    review(user, *agents)
    for name in ("fine", "bad"):
        tick(user, f"{name} ·")
    user.click("Merge 2 selected…")
    assert user.until(lambda: user.button("One commit for each worktree")).isChecked()
    user.click("Merge")
    user.until(lambda: QApplication.activeModalWidget() and user.button("Ask for changes…"))
    bar = user.visible(QPlainTextEdit)[0].verticalScrollBar()
    user.until(lambda: bar.value() >= bar.maximum() - 1 > 0)
    user.click("Ask for changes…")
    user.sees("Ask the agent for changes")
    assert "fine" not in user.sees("its own conversation").text()
    user.click("Cancel")
