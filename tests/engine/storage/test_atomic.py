import errno
import os
import sys
import tempfile
import time
from pathlib import Path

import pytest

from engine.errors import StetError
from engine.storage.atomic import atomic_save, fit_file_name, save_text

uses_posix_permissions = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX permissions")


def test_a_fault_in_mid_save_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_save(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@uses_posix_permissions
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
    if sys.platform != "linux":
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


@uses_posix_permissions
@pytest.mark.parametrize("locked", [".", "notes.txt"])
def test_a_read_only_folder_or_file_is_named_and_loses_nothing(ordinary_users_folder, locked):
    path = ordinary_users_folder / "notes.txt"
    path.write_text("old")
    (ordinary_users_folder / locked).chmod(0o500)
    with pytest.raises(StetError, match="read-only"), atomic_save(path) as file:
        file.write(b"new")
    assert path.read_text() == "old"


def test_a_file_that_a_scanner_holds_for_a_moment_is_saved_and_one_held_for_good_is_named(
    tmp_path, monkeypatch
):
    path, replace, refusals = tmp_path / "notes.txt", Path.replace, [3]

    def replace_when_free(draft, target):
        if refusals[0]:
            refusals[0] -= 1
            raise PermissionError(errno.EACCES, "in use by another process")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace_when_free)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    save_text(path, "first")
    refusals[0] = 100
    with pytest.raises(StetError, match="another program has it open"):
        save_text(path, "second")
    assert [it.read_text() for it in tmp_path.iterdir()] == ["first"]


@pytest.mark.parametrize("is_one_volume", [True, False])
def test_a_draft_made_elsewhere_is_never_in_the_folder_that_is_handed_over(
    tmp_path, monkeypatch, is_one_volume
):
    (exports := tmp_path / "Exports").mkdir()
    replace = Path.replace

    def replace_on_one_volume(draft, target):
        if not is_one_volume and draft.parent != target.parent:
            raise OSError(errno.EXDEV, "cross-device link")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace_on_one_volume)
    with atomic_save(exports / "P1.txt", drafts=tmp_path / "drafts") as file:
        file.write(b"new")
        assert not list(exports.iterdir())
    assert [it.read_text() for it in exports.iterdir()] == ["new"]
    assert not list((tmp_path / "drafts").iterdir())


def test_a_save_removes_the_draft_of_a_killed_one_but_not_of_a_running_one(tmp_path):
    stale, running = tmp_path / ".stet-0123456789ab.tmp", tmp_path / ".stet-ba9876543210.tmp"
    stale.touch()
    running.touch()
    os.utime(stale, (0, 0))
    save_text(tmp_path / "notes.txt", "new")
    assert (stale.exists(), running.exists()) == (False, True)


@pytest.mark.parametrize("letters", ["n" * 250, "語" * 84])
def test_long_names_are_shortened_to_fit_and_stay_apart(tmp_path, letters):
    for last in "ab":
        save_text(tmp_path / fit_file_name(letters + last, ".docx"), last)
    assert sorted(it.read_text() for it in tmp_path.glob("*.docx")) == ["a", "b"]
    assert fit_file_name("talk", ".docx") == "talk.docx"
