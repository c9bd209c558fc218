"""Every file of a study is in a row or is named, and only files that belong together share a row."""

import os
import unicodedata
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import soundfile

from engine.audio.decoding import probe
from engine.errors import StetError
from engine.study.index import Index
from engine.study.left_out import included_entries, toggle_left_out, update_left_out_after_renames
from engine.study.study import Study, refuse_path_in_exports_folder
from engine.transcript.asr_result import AsrResult
from tests.engine.study.folders import ANA, BEN, entries_of, put, saved, study_in
from tests.links import symlink


@pytest.fixture
def study(tmp_path, home):
    study = study_in(tmp_path / "study")
    for name in ("ana.vtt", "ben.txt"):
        (study.folder / name).unlink()
    return study


def record(study, name, seed=0, seconds=15):
    """Noise whose loudness rises and falls in its own way."""
    random = np.random.default_rng(seed)
    sound = random.normal(size=seconds * 8000) * np.repeat(random.uniform(0.001, 0.2, seconds * 2), 4000)
    (study.folder / name).parent.mkdir(exist_ok=True)
    soundfile.write(study.folder / name, sound, 8000)


def rows(study):
    return sorted(sorted(entry.files) for entry in entries_of(study).values())


def unused(study):
    with closing(Index(study)) as index:
        index.refresh()
        return index.unused


@pytest.mark.parametrize(
    ("text", "sound", "is_paired"),
    [
        ("Ida/talk.vtt", "Max/talk.wav", False),
        ("talk.vtt", "sound/talk.wav", False),
        ("talk.ida.vtt", "talk.wav", False),
        ("talk.2.vtt", "talk.wav", False),
        ("Talk.vtt", "talk.WAV", True),
        ("talk.en-GB.vtt", "talk.wav", True),
        ("talk.wav.vtt", "talk.wav", True),
        (unicodedata.normalize("NFD", "Zoë.vtt"), "Zoë.wav", True),
    ],
)
def test_files_are_paired_only_in_one_folder_under_one_name(study, text, sound, is_paired):
    put(study, text, ANA)
    record(study, sound)
    assert len(rows(study)) == (1 if is_paired else 2)


@pytest.mark.parametrize("text", [ANA, BEN * 9])
def test_a_recording_that_is_too_short_for_its_text_has_its_own_row(study, text):
    put(study, "talk.txt", text)
    record(study, "talk.wav", seconds=3)
    assert rows(study) == [["talk.txt"], ["talk.wav"]]
    assert (
        entries_of(study)["talk"].warning
        == "talk.wav is not used with it, since it is too short for the text"
    )


def test_recordings_of_one_name_are_one_row_only_if_they_sound_the_same(study):
    for name, seed in (("mon.wav", 1), ("mon.flac", 2), ("tue.wav", 3), ("tue.ogg", 3)):
        record(study, name, seed)
    assert rows(study) == [["mon.flac"], ["mon.wav"], ["tue.wav"]]
    assert unused(study) == {"tue.ogg": "it has the same sound as tue.wav"}
    put(study, "mon.vtt", ANA)
    assert rows(study) == [["mon.flac"], ["mon.vtt"], ["mon.wav"], ["tue.wav"]]


def test_two_peoples_files_with_the_same_words_stay_two_rows(study):
    put(study, "ida.txt", BEN)
    saved(study, "ida")
    put(study, "max.txt", BEN)
    assert rows(study) == [["ida.stet", "ida.txt"], ["max.txt"]]
    put(study, "ida.txt", BEN + "\nBen: and that is all")
    assert rows(study) == [["ida.stet"], ["ida.txt"], ["max.txt"]]


@pytest.mark.parametrize(("old", "new"), [("Ana Reyes", "Ida Roth"), ("00:00:06", "00:00:07")])
def test_a_source_whose_speakers_or_times_alone_are_corrected_is_noticed(study, old, new):
    put(study, "talk.vtt", ANA)
    saved(study, "talk")
    put(study, "talk.vtt", ANA.replace(old, new))
    assert rows(study) == [["talk.stet"], ["talk.vtt"]]
    assert entries_of(study)["talk"].warning == "talk.vtt has changed, and has a row of its own"


def test_a_recording_that_is_replaced_after_it_was_heard_is_noticed(study):
    put(study, "talk.vtt", ANA)
    record(study, "talk.wav", 1)
    saved(study, "talk", asr_result=AsrResult(probe(study.folder / "talk.wav").fingerprint, "tiny", (), True))
    assert len(rows(study)) == 1
    record(study, "talk.wav", 2)
    assert rows(study) == [["talk.stet", "talk.vtt"], ["talk.wav"]]
    assert "not the one that Stet heard" in entries_of(study)["talk"].warning


@pytest.mark.parametrize("with_links", [False, True])
def test_every_file_that_is_in_no_row_is_named_with_the_reason(study, tmp_path, with_links):
    reasons = {
        "old.doc": "save it as .docx",
        "codes.ods": "save it as .xlsx",
        "a/photo.jpg": "does not end as",
        "a/b/c/d/deep.txt": "more than 3 folders down",
        ".hidden.txt": "hidden",
        "~draft.txt": "temporary",
        ".talk.wav.icloud": "iCloud",
    }
    for name in (*reasons, "a/b/c/near.txt", ".DS_Store", "other/Stet study/settings.json"):
        put(study, name, BEN)
    reasons["other/"] = "a study of its own"
    if with_links:
        symlink(study.folder / "link", tmp_path)
        symlink(study.folder / "broken.txt", tmp_path / "nothing")
        reasons |= {"link/": "link to a folder", "broken.txt": "can't be read"}
    found = unused(study)
    assert rows(study) == [["a/b/c/near.txt"]]
    assert {name: reasons[name] in reason for name, reason in found.items()} == dict.fromkeys(reasons, True)


@pytest.mark.parametrize("locked", ["talk.vtt", "talk.stet", "talk.wav"])
def test_a_locked_file_stays_in_its_row_and_is_tried_again(study, monkeypatch, locked):
    def refusing(path, *arguments, real=Path.open, **options):
        if path.name == locked:
            raise PermissionError(13, "Permission denied")
        return real(path, *arguments, **options)

    put(study, "talk.vtt", ANA)
    record(study, "talk.wav")
    saved(study, "talk")
    os.utime(study.folder / locked)
    with closing(Index(study)) as index:
        with monkeypatch.context() as patch:
            patch.setattr(Path, "open", refusing)
            assert (index.refresh(), index.refresh()) == (True, False)
        assert [len(entry.files) for entry in index.entries] == [3]
        assert index.refresh()
        assert [(entry.summary.fault, entry.summary.seconds) for entry in index.entries] == [("", 15)]


def test_a_recording_that_is_in_the_cloud_is_not_read_until_it_has_come(study):
    put(study, "talk.vtt", ANA)
    for name in ("talk.wav", "other.wav"):
        with (study.folder / name).open("wb") as file:
            file.truncate(10**6)  # As a placeholder, it has a size and takes no room.
    if getattr((study.folder / "talk.wav").stat(), "st_blocks", 1):
        pytest.skip("this disk has no sparse files")
    found = entries_of(study)
    assert (found["talk"].recording, found["other"].summary.fault) == ("talk.wav", "")
    record(study, "other.wav")
    assert entries_of(study)["other"].summary.seconds == 15


def counted(study):
    entries = list(entries_of(study).values())
    update_left_out_after_renames(study, entries)
    return [entry.file for entry in included_entries(study, entries)]


def test_a_row_that_is_left_out_stays_out_through_edits_and_renaming_and_takes_no_other_along(study):
    put(study, "form.txt", BEN)
    put(study, "form.md", BEN.replace("Ben", "Ida"))
    saved(study, "form.txt")
    entries = entries_of(study)
    toggle_left_out(study, list(entries.values()), entries["form.txt"])
    assert counted(study) == ["form.md"]
    put(study, "form.txt", "I agree to take part.")
    assert counted(study) == ["form.md"]
    (study.folder / "form.txt").rename(study.folder / "consent.txt")
    assert counted(study) == ["form.md"]
    put(study, "consent.txt", "I still agree.")
    assert counted(study) == ["form.md"]
    entries = entries_of(study)
    toggle_left_out(study, list(entries.values()), entries["consent"])
    assert counted(study) == ["consent.txt", "form.md"]


def test_deleting_a_duplicate_that_was_left_out_leaves_the_original_in(study):
    for name in ("talk.txt", "talk copy.txt"):
        put(study, name, BEN)
    entries = entries_of(study)
    toggle_left_out(study, list(entries.values()), entries["talk copy"])
    (study.folder / "talk copy.txt").unlink()
    assert counted(study) == ["talk.txt"]


def test_a_row_can_be_taken_in_although_it_shares_its_recording_with_one_that_is_left_out(study):
    put(study, "talk.vtt", ANA)
    record(study, "talk.wav")
    for _ in range(2):  # The second time, the row "talk" is the new text's.
        entries = entries_of(study)
        toggle_left_out(study, list(entries.values()), entries["talk"])
        put(study, "talk.txt", BEN)
    assert counted(study) == ["talk.txt"]


def test_a_folder_in_a_study_is_a_part_of_it_however_deep(study, tmp_path):
    put(study, "a/b/c/d/e/talk.txt", BEN)
    put(study, "top.txt", BEN)
    deep = study.folder / "a/b/c/d/e"
    assert Study.folder_of(deep / "talk.txt") == study.folder
    (part := Study(deep)).initialise_if_new()
    assert (part.lists, part.exports) == (study.lists, study.exports)
    assert rows(part) == [["a/b/c/d/e/talk.txt"]]
    assert [path.name for path in deep.iterdir()] == ["talk.txt"]


def test_a_file_that_is_reached_through_a_link_belongs_to_its_study(study, tmp_path):
    put(study, "a/b/talk.txt", BEN)
    symlink(tmp_path / "shortcut", study.folder / "a/b")
    assert Study.folder_of(tmp_path / "shortcut/talk.txt") == study.folder


@pytest.mark.parametrize("name", ["study/exports/k.csv", "study/x/../EXPORTS/a/k.csv", "link/k.csv", "k.csv"])
def test_real_names_are_refused_among_the_exports_by_any_path(study, tmp_path, name):
    study.exports.mkdir()
    if not name.startswith("study/"):
        symlink(tmp_path / "link", study.exports)
        symlink(tmp_path / "k.csv", study.exports / "k.csv")
    with pytest.raises(StetError, match="real names"):
        refuse_path_in_exports_folder(tmp_path / name)
    refuse_path_in_exports_folder(study.folder / "k.csv")
