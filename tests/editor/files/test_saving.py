import errno
import os

import pytest
from PySide6.QtWidgets import QPushButton

from engine.formats.projects.project import Project, load_project, save_project
from engine.transcript.features import Feature
from tests.editor.audio.listener import settle
from tests.editor.files.desk import CALL, call_in, choosing, edited, in_turn, pressing, save_as
from tests.engine.audio.sounds import tone, wav
from tests.engine.formats.examples import INTERVIEW


def first_turn(path):
    return load_project(path)[0].transcript.turns[0].text


@pytest.fixture
def project(user, tmp_path):
    """A saved project that has been typed in since."""
    edited(user, call_in(tmp_path))
    save_as(user, tmp_path / "call.stet")
    user.type("and ")
    return tmp_path / "call.stet"


def test_a_project_opens_again_with_its_edits_decisions_toggles_and_source(user, new_window, tmp_path):
    user.open("Ana: it rained{>,} so we left{>.}")
    source = user.window.session.document.transcript
    user.press("F8")
    user.window.commands["review.reject"].trigger()
    user.window.session.toggle_feature(Feature.PERIODS)
    in_turn(user, choosing(tmp_path / "work"))
    user.press("Ctrl+S")
    assert (user.window.windowTitle(), user.window.isWindowModified()) == ("work.stet[*] – Stet", False)

    user.qtbot.waitUntil(user.window.isActiveWindow)
    user.qtbot.wait(1)
    again, before = new_window(), user.window.session.document
    again.files.open_paths([tmp_path / "work.stet"])
    assert again.session.document.transcript == before.transcript != source
    assert (again.session.document.features, again.session.work.source) == (before.features, source)


def test_save_needs_no_dialog_the_second_time_and_closing_no_question(user, project):
    user.press("Ctrl+S")
    assert first_turn(project) == "so and where did you go"
    assert user.window.close()


def test_an_export_doesnt_excuse_a_project_from_being_saved(user, project):
    user.export(project.with_suffix(".txt"))
    in_turn(user, pressing("Save"))
    assert user.window.close()
    assert first_turn(project).startswith("so and")


def test_reopening_the_open_project_shows_what_was_just_saved(user, project):
    in_turn(user, pressing("Save"))
    user.window.files.open_paths([project])
    assert "so and where" in user.sees


def test_a_project_changed_by_another_program_is_overwritten_only_on_request(user, project):
    project.write_text("theirs")
    seen = []
    in_turn(user, pressing("Save Elsewhere…", seen), choosing(project.with_stem("mine")))
    user.press("Ctrl+S")
    assert "another program has changed it" in seen[0]
    assert (project.read_text(), first_turn(project.with_stem("mine"))) == (
        "theirs",
        "so and where did you go",
    )

    project.with_stem("mine").write_text("theirs")
    in_turn(user, pressing("Overwrite It"))
    user.press("Ctrl+S")
    assert first_turn(project.with_stem("mine")).startswith("so and")


@pytest.mark.parametrize(("fault", "cause"), [(errno.ENOSPC, "disk is full"), (errno.EACCES, "read-only")])
def test_a_failed_save_says_why_keeps_the_old_file_and_stops_the_close(
    user, project, monkeypatch, fault, cause
):
    def fail(_):
        raise OSError(fault, os.strerror(fault))

    monkeypatch.setattr(os, "fsync", fail)
    seen = []
    in_turn(user, pressing("Save"), pressing("Cancel", seen))
    assert not user.window.close()
    assert cause in seen[0]
    assert (first_turn(project), user.window.isWindowModified()) == ("so where did you go", True)


def test_a_project_is_never_saved_over_its_input(user, tmp_path):
    edited(user, call_in(tmp_path))
    (tmp_path / "link.stet").hardlink_to(tmp_path / "call.vtt")
    seen = []
    in_turn(user, choosing(tmp_path / "link.stet"), pressing("Cancel", seen))
    user.press("Ctrl+S")
    assert "never overwrites" in seen[0]
    assert (tmp_path / "link.stet").read_text() == CALL


def test_a_recording_that_has_moved_is_asked_for_and_linked_anew(user, tmp_path):
    window, found = user.window, tmp_path / "sound" / "call.wav"
    found.parent.mkdir()
    wav(found, tone(1))
    save_project(Project(INTERVIEW, INTERVIEW, tmp_path / "call.wav"), tmp_path / "a.stet")
    window.files.open_paths([tmp_path / "a.stet"])
    assert window.notices.texts == [f"The recording call.wav is no longer in {tmp_path}."]
    in_turn(user, choosing(found))
    window.notices.findChild(QPushButton).click()
    settle(user)
    assert window.isWindowModified()
    user.press("Ctrl+S")
    assert '"audio": "sound/call.wav"' in (tmp_path / "a.stet").read_text()
