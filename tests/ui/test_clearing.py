"""Settings clears out only what it has shown, and by default nothing that is still wanted."""

import time
from pathlib import Path
from types import SimpleNamespace

from mimoflow_desktop.runtime.review import clearing
from mimoflow_desktop.ui.routes import ToSettings
from support.forms import control, rows

CHANGE = (
    "await agent(P('tree', B('echo x > made.txt'), {say: 'made'}), {label: 'Tree', isolation: 'worktree'})"
)


def test_old_runs_and_folders_are_listed_and_then_cleared(user, project, model, home, monkeypatch):
    def run(name, body, **options):
        view = user.start(body, name, allow=["bash"], **options)
        user.wait(service.wait(view.id))
        return view

    def listed(*names):
        user.until(lambda: user.button("Delete these"))
        assert sorted(each.split(" · ")[0].lower() for each in rows(control(user, "What would go"))) == [
            *names
        ]

    service = user.app.service
    run("done", "return 'x'.repeat(2e6)")
    run("failed", "null.x")
    run("reply", "null.x", parent=run("asked", "return 1").id)
    (entry,) = user.wait(service.worktrees_of(run("waiting", CHANGE).id))
    resumed = run("resumed", "null.x")
    live = user.start("await agent(P('live', {say: 'ok', gate: 'end'}))", "live")

    user.app.go(ToSettings("general"))
    user.click("Clear out…")
    user.sees("Nothing to clear out")
    user.click("Cancel")

    monkeypatch.setattr(clearing, "time", SimpleNamespace(time=lambda: time.time() + 31 * 86400))
    user.click("Clear out…")
    listed("done")
    user.sees("1 run · 2.0 MB")
    user.click("Also runs that did not complete")
    user.click("Also the folders of worktrees that wait in Review")
    listed("asked", "done", "failed", "resumed", "tree")
    user.wait(service.history.delete(resumed.id))
    run("unseen", "return 1")
    model.open("end")
    user.wait(service.wait(live.id))
    user.click("Delete these")
    user.sees("Cleared out: 4 runs · 1 folder")
    assert {each.name for each in user.wait(service.history.runs())} == {"waiting", "live", "unseen"}
    assert not Path(entry.worktree.directory).exists()
    assert project.git("show", f"{entry.worktree.branch}:made.txt").strip() == "x"
    assert sum(file.stat().st_size for file in home.glob("store.sqlite*")) < 1e6
