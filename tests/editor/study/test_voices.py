"""Naming a voice once for a whole study, in the real window."""

import pytest

from engine.formats.projects.project import load_project
from engine.study.study import Study
from engine.study.voices import StudyVoices
from engine.transcript.editing.speakers import speaker_names
from tests.editor.audio.listener import notices
from tests.editor.study.test_study import settle
from tests.engine.study.folders import put_interview


@pytest.fixture
def study(user, tmp_path):
    """The interviewer, who is Speaker 2 in the second recording, has been named in the first."""
    (tmp_path / "study").mkdir()
    (study := Study(tmp_path / "study")).initialise_if_new()
    put_interview(study, "first", (0, 1))
    put_interview(study, "second", (2, 0))
    user.window.files.open_paths([study.folder])
    settle(user)
    user.press("Ctrl+PgDown")
    user.reply("Ines")
    user.press("F2")
    user.press("Ctrl+PgDown")
    user.qtbot.waitUntil(lambda: bool(checks(user)))
    return study


def checks(user):
    document = user.window.session.document
    return [check for *_, block in document.blocks() for check in block.checks if check.risk]


def names(user):
    return speaker_names(user.window.session.document)


def test_the_name_is_proposed_as_a_check_and_one_key_takes_it(user, study):
    assert names(user) == ("Speaker 1", "Speaker 2")
    user.press("F8")
    assert user.window.review_panel.card.what.text() == "Speaker 2 or Ines?"
    user.press("Backspace")
    assert (names(user), checks(user)) == (("Speaker 1", "Ines"), [])
    user.press("Ctrl+Z")
    assert names(user) == ("Speaker 1", "Speaker 2")
    assert [check.proposed_name for check in checks(user)] == ["Ines"]


def test_accepting_everything_names_nobody(user, study):
    user.press("Ctrl+Shift+A")
    assert names(user) == ("Speaker 1", "Speaker 2")


def test_a_refused_name_is_not_proposed_again(user, study):
    user.press("F8", "Return", "Ctrl+PgUp", "Ctrl+PgDown")
    proposed = StudyVoices(study).transcript_with_name_proposals(project := user.window.session.work.project)
    assert proposed == project.transcript
    assert (names(user), checks(user)) == (("Speaker 1", "Speaker 2"), [])


def test_one_command_forgets_the_voices_and_withdraws_the_proposal(user, study):
    assert [voice.name for voice in StudyVoices(study).known_voices()] == ["Ines"]
    user.window.commands["study.forget_voices"].trigger()
    user.qtbot.waitUntil(lambda: not checks(user))
    assert StudyVoices(study).known_voices() == []
    assert "forgotten the voices" in notices(user)
    user.press("Ctrl+S")
    assert [load_project(path)[0].voices for path in study.folder.glob("*.stet")] == [None, None]
