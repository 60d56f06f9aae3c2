from mimoflow_desktop.ui.diff.inline import InlineDiff
from support.run_page import Watcher


def test_a_patch_shows_each_of_its_files_under_its_path(user):
    patch = r"*** Begin Patch\n*** Add File: src/b.py\n+x = 1\n*** Update File: a.txt\n-alpha\n+beta\n*** End Patch"
    step = f"{{tool: 'apply_patch', input: {{input: '{patch}'}}}}"
    view = user.start(f"return agent(P('a', {step}, {{}}), {{label: 'a'}})", allow=["edit"])
    run = Watcher(user, view.id)
    run.ends()
    run.tab("Agents")
    run.open("a")
    diffs = user.until(lambda: user.visible(InlineDiff))
    assert [(diff.card.path, len(diff.card.rows)) for diff in diffs] == [("src/b.py", 1), ("a.txt", 2)]
    assert user.sees("src/b.py")
