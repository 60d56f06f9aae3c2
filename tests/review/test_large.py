"""What spares Review the cost of large folders: the scan behind the list, and the trash."""

import os
import subprocess
import time
from pathlib import Path

import pytest

from mimoflow_desktop.runtime.review import MergeRequest
from mimoflow_desktop.worktrees import content, scan, trash
from support.project import until


def rewrite_keeping_date_and_size(folder):
    before = (folder / "a.txt").stat()
    (folder / "a.txt").write_text("ALPHA\n")
    os.utime(folder / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))


def commit_an_ignored_file(folder):
    subprocess.run("git add -f ignored.txt && git commit -qm More", shell=True, cwd=folder, check=True)


EDITS = {
    "rewritten": rewrite_keeping_date_and_size,
    "added": lambda folder: (folder / "new.txt").write_text("new"),
    "deleted": lambda folder: (folder / "a.txt").unlink(),
    "renamed": lambda folder: (folder / "deep/x.txt").rename(folder / "deep/y.txt"),
    "committed": commit_an_ignored_file,
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_list_spares_git_an_untouched_folder_and_still_sees_a_hand_edit(bench, monkeypatch, edit):
    def listed():
        (item,) = bench.wait(bench.review.survey(bench.project.path))[0].items
        return item

    monkeypatch.setattr(scan, "TICK_NS", 50 * 10**6)
    bench.project.write(".git/info/exclude", "ignored.txt\n")
    (id,) = bench.run(("W('deep/x.txt', 'x'), W('ignored.txt', 'i'), {}", ""))
    time.sleep(1.1 if edit == "rewritten" else 0.1)  # git tells dates apart by the second
    first = listed()
    with monkeypatch.context() as without_git:
        without_git.delattr(content, "current")
        assert (listed().summary, listed().disk_bytes) == (first.summary, first.disk_bytes)
    EDITS[edit](Path(bench.entry(id).worktree.directory))
    time.sleep(0.1)
    assert not first.edited and listed().edited and listed().edited


def test_a_large_folder_is_deleted_after_its_merge_and_comes_back_on_undo(bench, home):
    for n in range(trash.LARGE):
        bench.project.write(f"many/{n}.txt", "")
    bench.project.commit()
    (id,) = bench.run(("W('x.txt', 'x'), {}", ""))
    folder = Path(bench.entry(id).worktree.directory)
    (folder / "link").symlink_to(bench.project.path / "many")
    bench.wait(bench.review.merge(MergeRequest([id])))
    assert not folder.exists()
    until(lambda: not any((home / "trash").iterdir()))
    assert len(list(bench.project.path.glob("many/*"))) == trash.LARGE
    bench.wait(bench.review.undo_in(bench.project.path))
    assert (folder / "x.txt").read_text() == "x"


def test_what_a_kill_left_in_the_trash_is_deleted_the_next_time(project, home):
    (home / "trash/left/deep").mkdir(parents=True)
    assert project.cli("worktrees", "list").returncode == 0
    until(lambda: not any((home / "trash").iterdir()))
