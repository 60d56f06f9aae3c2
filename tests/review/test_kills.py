"""Every Review action that writes, killed at one of its steps. `KILLS=240` gives the long version, with all of them."""

import json
import math
import os
import random
import shutil
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from mimoflow_desktop.cli.worktrees import worktrees
from support.project import Project, until
from support.scripts import MODEL
from support.steps import Steps

# The commands that lead up to each action, and then the action. A capital letter is a worktree.
ACTIONS = {
    "merge": ["merge A"],
    "squash": ["merge A --squash"],
    "apply": ["merge A B --apply"],
    "files": ["merge A --file a.txt --file new/deep/x.txt"],
    "several": ["merge A B --check true"],
    "undo": ["merge A B", "undo"],
    "undo-apply": ["merge A --apply", "undo"],
    "update": ["update A"],
    "discard": ["discard A B"],
    "restore": ["discard A B", "restore A B"],
    "free": ["free A"],
    "check": ["free A", "check A true"],
}
CHOSEN = list(ACTIONS) if "KILLS" in os.environ else ["several", "undo", "update"]
KILLS = math.ceil(int(os.environ.get("KILLS", 3)) / len(CHOSEN))  # of each action
SIGNALS = ["KILL", "HUP", "KILL", "INT"]
RUN = """await parallel([['A', W('a.txt', 'beta'), W('new/deep/x.txt', 'x'), W('z.txt', 'z2')], ['B', W('b.txt', 'b')]]
    .map(([label, ...steps]) => () => agent(P(label, ...steps, {}), {isolation: 'worktree', label})))"""


class Scene:
    """A project with two waiting worktrees, a later commit and uncommitted work."""

    def __init__(self, project, home, tmp_path):
        self.project, self.home, self.steps = project, home, Steps(tmp_path / "steps")
        self.temp, self._saved = tmp_path / "temp", tmp_path / "saved"
        self.temp.mkdir()
        for name in ("z.txt", "gone.txt", "mine.txt", "old/only.txt"):
            project.write(name, f"{name}\n")
        project.commit()
        assert project.cli("run", project.workflow(RUN), "--model", MODEL).returncode == 0
        listed = json.loads(self.do("list", "--json").stdout)
        self.ids = {each["label"]: each["id"] for each in listed}
        self.folder = next(Path(each["directory"]) for each in listed if each["label"] == "A")
        (self.folder / "gone.txt").unlink()
        shutil.rmtree(self.folder / "old")
        (self.folder / "old").write_text("a file where a folder was\n")
        for name in ("later.txt", "later/too.txt", "mine.txt"):
            project.write(name, "later\n")
        project.commit()
        project.write("mine.txt", "uncommitted\n")
        project.write(".git/info/attributes", "*.txt filter=steps\n")
        project.git("config", "filter.steps.smudge", f"{self.steps.command('writing')} %f; cat")
        for hook in ("pre-merge-commit", "pre-commit", "commit-msg", "post-merge", "post-commit"):
            project.write(f".git/hooks/{hook}", f"#!/bin/sh\n{self.steps.command(hook)}\n").chmod(0o755)

    def words(self, command):
        return [self.ids.get(word, word) for word in command.split()]

    def do(self, *words):
        done = CliRunner().invoke(worktrees, words, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done

    def kill(self, command, at, signal="KILL"):
        """Returns once nothing that it started is left."""
        done, steps = self.steps.run(self.project, "worktrees", *self.words(command), at=at, signal=signal)
        until(lambda: not self._survivors())
        assert "Traceback" not in done.stderr, done.stderr
        return done, steps

    def _survivors(self):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("STEPS_LOG", "").startswith(str(self.steps.folder)):
                    found.append(process)
        return found

    def save(self):
        for place in (self.project.path, self.home):
            shutil.copytree(place, self._saved / place.name, symlinks=True)

    def reset(self):
        for place in (self.project.path, self.home):
            shutil.rmtree(place)
            shutil.copytree(self._saved / place.name, place, symlinks=True)
        os.chdir(self.project.path)

    def outcome(self):
        """All that the user can see after the next start, and anything left lying about."""
        listed = json.loads(self.do("list", "--all", "--json").stdout)
        git, top = self.project.git, self.project.path
        strays = [
            path
            for place in (top, self.home)
            for pattern in (".trash-*", "mimoflow-*/", "index.lock", "MERGE_HEAD", "intents/*", "*.state/*/")
            for path in place.rglob(pattern)
        ]
        return {
            "queue": [{name: each[name] for name in each.keys() - {"diskBytes"}} for each in listed],
            "history": git("log", "--first-parent", "--format=%T %B"),
            "merges": git("rev-list", "--merges", "--count", "HEAD"),
            "status": git("status", "--porcelain"),
            "branches": git("branch", "--format=%(refname)"),
            "files": files_in(top),
            "worktrees": {
                path.name: files_in(path) for path in self.home.glob("worktrees/*") if not path.suffix
            },
            "registered": sorted(path.name for path in top.glob(".git/worktrees/*")),
            "strays": sorted(str(path.parent) for path in [*strays, *self.temp.iterdir()]),
        }


def files_in(top):
    paths = (path for path in top.rglob("*") if ".git" not in path.parts)
    return {str(path.relative_to(top)): path.is_file() and path.read_bytes() for path in paths}


@pytest.fixture
def scene(project, model, home, tmp_path, monkeypatch):
    monkeypatch.chdir(project.path)
    made = Scene(project, home, tmp_path)
    monkeypatch.setenv("TMPDIR", str(made.temp))
    return made


@pytest.mark.timeout(90 + 30 * KILLS)
@pytest.mark.parametrize("action", CHOSEN)
def test_a_killed_action_is_either_done_or_can_be_done_again(scene, action):
    *leading_up, command = ACTIONS[action]
    for earlier in leading_up:
        scene.do(*scene.words(earlier))
    before = scene.outcome()
    scene.save()
    scene.reset()
    undisturbed, steps = scene.kill(command, at="never")
    after = scene.outcome()
    assert undisturbed.returncode == 0 and after != before, undisturbed.stderr

    chance = random.Random(f"{action} {os.environ.get('SEED', '')}")
    numbers = range(steps.index("os.rename") + 1, len(steps) + 1)  # from its first write on
    for turn, at in enumerate(chance.sample(numbers, min(KILLS, len(numbers)))):
        signal = SIGNALS[(turn + list(ACTIONS).index(action)) % len(SIGNALS)]
        scene.reset()
        killed, taken = scene.kill(command, at, signal)
        story = f"SIG{signal} at step {at}, {taken[at - 1 : at]}: {killed.stderr}"
        print(story)
        assert killed.returncode in (-9, 130), story
        if turn % 3 == 2:  # the clearing up is killed too
            scene.kill("list", chance.randint(1, 40))
        if (found := scene.outcome()) == before:
            scene.do(*scene.words(command))
            found = scene.outcome()
        assert found == after, story


@pytest.mark.parametrize(
    ("command", "at"),
    [("merge A", "commit-msg"), ("merge A --apply", "writing z.txt")],
    ids=["merge", "apply"],
)
def test_what_is_edited_after_a_kill_is_spared_and_named(scene, command, at):
    before = scene.outcome()
    scene.kill(command, at)
    assert scene.project.read("a.txt") == "beta"
    scene.project.write("a.txt", "beta, and mine")
    told = scene.project.cli("runs").stderr
    assert "taken back" in told and told.strip().endswith(": a.txt.")
    found = scene.outcome()
    assert found["files"] == before["files"] | {"a.txt": b"beta, and mine"}
    assert (found["status"], found["strays"]) == (" M a.txt\n M mine.txt\n", before["strays"])


@pytest.mark.parametrize("file", ["a.txt", "mine.txt"], ids=["the agent's", "changed by the update"])
def test_an_update_that_is_killed_while_writing_a_file_loses_none(scene, file):
    before = scene.outcome()
    killed, _ = scene.kill("update A", f"writing {file}")
    assert killed.returncode == -9 and not (scene.folder / file).exists()
    assert scene.outcome() == before


def test_a_merge_that_had_moved_the_branch_is_finished_after_later_commits(scene):
    scene.kill("merge A", "post-merge")
    scene.project.commit()
    listed = scene.do("list", "--json")
    assert "has now been finished" in listed.stderr
    assert [each["label"] for each in json.loads(listed.stdout)] == ["B"]


def test_the_lock_of_a_git_that_died_with_the_app_is_cleared(scene):
    before = scene.outcome()
    scene.kill("merge A", "writing z.txt")
    scene.project.write(".git/index.lock", "")
    assert scene.outcome() == before


def test_a_worktree_edited_after_its_discard_was_killed_stays(scene):
    scene.kill("discard A B", "before branch")
    (scene.folder / "a.txt").write_text("second thoughts")
    listed = scene.do("list", "--json")
    assert "A is not discarded. It was edited" in listed.stderr
    assert [each["label"] for each in json.loads(listed.stdout)] == ["A"]
    assert (scene.folder / "a.txt").read_text() == "second thoughts"


def test_an_update_and_a_merge_that_are_killed_in_a_submodule(scene, tmp_path):
    project, library = scene.project, Project(tmp_path / "library")
    library.write("inner.txt", "inner\n")
    library.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib")
    project.git("commit", "-qm", "Add a library")
    scene.do(*scene.words("update A"))
    for name in ("a.txt", "inner.txt"):
        (scene.folder / "lib" / name).write_text("edited")
    project.commit()
    project.write(".git/modules/lib/info/attributes", "* filter=steps\n")
    project.git("-C", "lib", "config", "filter.steps.smudge", f"{scene.steps.command('library')} %f; cat")
    before = scene.outcome()
    scene.kill("update A", "library inner.txt")
    assert not (scene.folder / "lib/inner.txt").exists()
    found = scene.outcome()
    assert (found["queue"], found["worktrees"]) == (before["queue"], before["worktrees"])

    scene.kill("merge A", "library inner.txt")
    assert not (project.path / "lib/inner.txt").exists()
    assert (scene.outcome()["status"], project.read("lib/inner.txt")) == ("", "edited")
