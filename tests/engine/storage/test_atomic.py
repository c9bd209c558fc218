import os
import sys
import tempfile
from pathlib import Path

import pytest

from engine.errors import StetError
from engine.storage.atomic import atomic_save

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX permissions and links")


def test_a_fault_in_mid_save_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_save(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_saving_through_a_link_keeps_the_link_and_a_private_file_private(tmp_path):
    real, link = tmp_path / ("n" * 250), tmp_path / "link.txt"
    real.touch(0o600)
    link.symlink_to(real)
    with atomic_save(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_full_disk_is_named_and_loses_nothing(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("old")
    if not Path("/dev/full").exists():
        pytest.skip("needs Linux's device that is always full")
    with (
        pytest.raises(StetError, match=r"notes\.txt: can't be saved: the disk is full"),
        Path("/dev/full").open("wb") as full,
        atomic_save(path) as file,
    ):
        os.dup2(full.fileno(), file.fileno())
        file.write(b"new")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.fixture
def ordinary_users_folder():
    """Root may write anywhere, so under root the test runs as the user nobody."""
    root = os.getuid() == 0
    if root:
        os.setresuid(65534, 65534, 0)
    try:
        with tempfile.TemporaryDirectory(dir="/tmp") as folder:
            yield Path(folder)
    finally:
        if root:
            os.setresuid(0, 0, 0)


@pytest.mark.parametrize("locked", [".", "notes.txt"])
def test_a_read_only_folder_or_file_is_named_and_loses_nothing(ordinary_users_folder, locked):
    path = ordinary_users_folder / "notes.txt"
    path.write_text("old")
    (ordinary_users_folder / locked).chmod(0o500)
    with pytest.raises(StetError, match="read-only"), atomic_save(path) as file:
        file.write(b"new")
    assert path.read_text() == "old"
