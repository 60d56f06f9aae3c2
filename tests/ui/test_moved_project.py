from support.project import until
from support.run_page import Watcher
from support.scripts import turns


def test_a_run_resumes_once_its_moved_project_has_been_opened(launch, project, model):
    process = project.start("await agent(P('a')); await agent(P('b', {gate: 'g'})); return readFile('a.txt')")
    until(lambda: turns(model, "b"))
    process.kill()
    process.wait()
    model.open("g")
    project.path = project.path.rename(project.path.with_name("new place"))
    user = launch(project.path)
    run = Watcher(user, project.json("runs")[0]["runID"])
    user.until(lambda: user.button("Resume"))
    user.click("Resume")
    assert (run.ends(passes=2), turns(model, "a")) == ("alpha\n", [0])
    user.until(lambda: user.app.project == project.path)
