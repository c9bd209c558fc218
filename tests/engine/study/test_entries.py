"""What a study makes of its folder, whatever is done to that behind its back."""

import shutil

import pytest

from engine.errors import StetError
from engine.formats.projects.project import ChangedOnDisk, save_project
from engine.study import files
from engine.study.index import index_path
from engine.study.settings import LANGUAGE
from engine.study.study import Study
from engine.study.summary import Stage
from tests.engine.audio.sounds import tone, wav
from tests.engine.study.folders import ANA, entries_of, saved, study_in


@pytest.fixture
def study(tmp_path, home):
    return study_in(tmp_path / "study")


def test_a_transcript_its_recording_and_its_project_are_one_entry(study):
    for name in ("ana.wav", "ben.wav", "10 cy.wav", "2 di.wav"):
        wav(study.folder / name, tone(15))
    (study.folder / "photo.jpg").write_bytes(b"x")
    saved(study, "ana")
    found = [
        (it.file, it.recording, it.summary.stage, it.summary.seconds) for it in entries_of(study).values()
    ]
    assert found == [
        ("2 di.wav", "2 di.wav", Stage.NOT_TRANSCRIBED, 15),
        ("10 cy.wav", "10 cy.wav", Stage.NOT_TRANSCRIBED, 15),
        ("ana.stet", "ana.wav", Stage.NOT_RESTORED, 15),
        ("ben.txt", "ben.wav", Stage.NOT_RESTORED, 15),
    ]
    assert entries_of(study)["ana"].summary.speakers == ("Interviewer", "Ana Reyes")


def test_a_project_keeps_its_transcript_through_renaming_and_moving(study, tmp_path):
    saved(study, "ana")
    (study.folder / "ana.vtt").rename(study.folder / "first.vtt")
    moved = Study(shutil.move(study.folder, tmp_path / "elsewhere"))
    assert [(it.file, it.source) for it in entries_of(moved).values()] == [
        ("ana.stet", "first.vtt"),
        ("ben.txt", None),
    ]


def test_a_transcript_that_changes_under_its_project_is_listed_beside_it(study):
    saved(study, "ana")
    (study.folder / "ana.vtt").write_text(ANA.replace("Hull", "York"), "utf-8")
    assert [it.project for it in entries_of(study).values()] == ["ana.stet", "ana.vtt.stet", "ben.stet"]


def test_a_damaged_project_is_reported_and_nothing_is_saved_over_it(study):
    saved(study, "ana")
    path = study.folder / "ana.stet"
    path.write_bytes(damaged := path.read_bytes()[:200])
    assert "damaged" in entries_of(study)["ana"].summary.fault
    saved(study, "ana.vtt")
    assert path.read_bytes() == damaged


def test_of_two_people_who_begin_the_same_transcript_the_second_cannot_overwrite_the_first(study):
    project, expected = entries_of(study)["ben"].load(study)
    saved(study, "ben")
    with pytest.raises(ChangedOnDisk):
        save_project(project, study.folder / "ben.stet", expected)


@pytest.mark.parametrize(
    "harm", [lambda path: path.unlink(), lambda path: path.write_bytes(b"rubbish" * 999)]
)
def test_the_index_is_only_a_cache(study, home, harm):
    before = entries_of(study)
    assert index_path(study).is_relative_to(home)
    harm(index_path(study))
    assert entries_of(study) == before


@pytest.mark.parametrize(("content", "cause"), [("{", "not valid JSON"), ('{"version": 2}', "a newer Stet")])
def test_settings_that_cannot_be_read_refuse_the_study_and_stay(study, content, cause):
    study.settings.path.write_text(content)
    with pytest.raises(StetError, match=cause):
        study.settings[LANGUAGE] = "de"
    with pytest.raises(StetError, match=cause):
        Study(study.folder)
    assert study.settings.path.read_text() == content


def test_a_folder_with_too_many_files_is_refused(study, monkeypatch):
    monkeypatch.setattr(files, "MOST_FILES", 1)
    with pytest.raises(StetError, match="files at most"):
        entries_of(study)
