"""Processing a study, with the real models."""

import numpy as np
import pytest

from engine.audio.asr.transcriber import Transcriber
from engine.formats.projects.project import load_project
from engine.formats.reading import read
from engine.models.hub import download
from engine.progress import Cancelled
from engine.study.settings import FINDS_SPEAKERS, FORMAT
from engine.study.summary import Stage
from engine.workflow import study_run
from engine.workflow.study_run import StudyRun
from tests.engine.audio.sounds import interview, silence, wav
from tests.engine.restore.restoring import engine
from tests.engine.study.folders import entries_of, put, study_in


@pytest.fixture
def study(tmp_path, home):
    return study_in(tmp_path / "study")


def run_for(study):
    return StudyRun(
        study,
        list(entries_of(study).values()),
        Transcriber("tiny", find_model_folder=download),
        lambda _: engine(),
    )


def process_all(study, tell=lambda *_: None):
    outcomes = []
    run_for(study).process_all(list(entries_of(study).values()), tell, outcomes.append)
    return {outcome.entry.name: outcome for outcome in outcomes}


def contents(study):
    return {path: path.read_bytes() for path in study.folder.rglob("*") if path.is_file()}


def test_a_recording_goes_all_the_way_and_a_stop_midway_loses_and_repeats_nothing(study, monkeypatch):
    wav(study.folder / "sam.wav", np.array(interview()[: 40 * 16_000]))
    monkeypatch.setattr(study_run, "_SAVE_SECONDS", 0)

    def stop_once_begun(*_):
        if (study.folder / "sam.stet").exists():
            raise Cancelled

    with pytest.raises(Cancelled):
        process_all(study, stop_once_begun)
    assert entries_of(study)["sam"].summary.stage is Stage.NOT_TRANSCRIBED
    assert 0 < entries_of(study)["sam"].summary.words < 90
    assert [outcome.fault for outcome in process_all(study).values()] == [None] * 3
    exported = read(study.exports / "sam.docx")
    text = " ".join(turn.text for turn in exported.turns)
    assert [text.count(word) for word in ("coming in", "Dublin", "terrified")] == [1, 1, 1]
    assert len({turn.speaker for turn in exported.turns}) == 2
    assert load_project(study.folder / "sam.stet")[0].asr_result.is_finished


def test_a_second_run_changes_nothing(study):
    process_all(study)
    assert read(study.exports / "ben.docx").turns[0].text == "Where did you grow up?"
    before = contents(study)
    process_all(study)
    assert contents(study) == before


def test_a_failure_is_reported_and_the_rest_go_on(study):
    wav(study.folder / "all quiet.wav", silence(2))
    faults = {name: str(outcome.fault or "") for name, outcome in process_all(study).items()}
    assert faults == {"all quiet": "no speech was heard in the recording", "ana": "", "ben": ""}


def test_the_open_transcript_is_left_alone(study):
    run = run_for(study)
    run.open_project_lock.mark_open("ben.stet")
    ending = run.process_all(list(entries_of(study).values()), lambda *_: None, lambda _: None)
    assert [entry.name for entry in ending.left_open] == ["ben"]
    assert not (study.folder / "ben.stet").exists()


@pytest.mark.parametrize("is_timed", [True, False])
def test_a_recording_with_other_words_gives_a_text_no_speakers_and_gets_its_own_row(study, is_timed):
    said = ["The ferry ran twice a day until the bridge was built.", "After that nobody bought a ticket."] * 4
    cues = (f"00:00:{5 * at:02}.000 --> 00:00:{5 * at + 4:02}.000\n{text}" for at, text in enumerate(said))
    put(study, "sam.txt", "\n\n".join(["WEBVTT", *cues] if is_timed else said))
    wav(study.folder / "sam.wav", np.array(interview()[: 40 * 16_000]))
    assert "sam.wav is not used with it, since it has other words." in process_all(study)["sam"].notes
    project = load_project(study.folder / "sam.stet")[0]
    assert {turn.speaker for turn in project.transcript.turns} == {None}
    assert (project.is_restored, project.audio, project.asr_result) == (True, None, None)
    assert [entry.recording for entry in entries_of(study).values()] == [None, None, None, "sam.wav"]


def test_a_timed_text_gets_its_speakers_from_its_own_recording(study):
    wav(study.folder / "sam.wav", np.array(interview()[: 40 * 16_000]))
    study.settings.update({FINDS_SPEAKERS: False, FORMAT: ".vtt"})
    process_all(study)
    (study.exports / "sam.vtt").rename(study.folder / "sam.vtt")
    (study.folder / "sam.stet").unlink()
    study.settings[FINDS_SPEAKERS] = True
    process_all(study)
    assert len(entries_of(study)["sam"].summary.speakers) == 2
