import os
import subprocess
import sys

import pytest

from mimoflow_desktop.core.paths import write_atomically


def test_writing_again_clears_away_what_a_killed_write_left(tmp_path, monkeypatch):
    path = tmp_path / "run.sh"
    path.write_text("old")
    path.chmod(0o751)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(os, "fsync", sys.exit)
        write_atomically(path, b"half")
    assert path.read_text() == "old" and len(list(tmp_path.iterdir())) == 2
    write_atomically(path, b"new")
    assert (list(tmp_path.iterdir()), path.read_text(), path.stat().st_mode & 0o777) == ([path], "new", 0o751)


@pytest.mark.skipif(sys.platform != "linux", reason="It drops root's powers with `unshare`")
def test_erasing_a_read_only_folder_leaves_alone_what_its_links_lead_to(tmp_path):
    outside, locked = tmp_path / "outside", tmp_path / "work" / "locked"
    outside.mkdir(0o755)
    locked.mkdir(parents=True)
    (locked / "link").symlink_to(outside)
    locked.chmod(0o500)
    code = "from mimoflow_desktop.core.paths import Path, erase; erase(Path('work').resolve())"
    powerless = ["unshare", "--user"] if os.geteuid() == 0 else []
    if subprocess.run([*powerless, "true"]).returncode:
        pytest.skip("No user namespaces")
    subprocess.run([*powerless, sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert (list(tmp_path.iterdir()), outside.stat().st_mode & 0o777) == ([outside], 0o755)
