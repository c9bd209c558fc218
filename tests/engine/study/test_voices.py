"""A voice that was named in one recording of a study is proposed in the others."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

from engine.audio.diarization.profiles import VoiceProfile
from engine.formats.projects.project import load_project
from engine.study.settings import EXPORTS_ALL, FORMAT, HIDES_NAMES
from engine.study.study import Study
from engine.study.voices import KnownVoice, StudyVoices, recognise_voices
from engine.transcript.checking import open_checks
from engine.transcript.speaker_embeddings import EncoderName
from tests.engine.cli.terminal import in_process
from tests.engine.study.folders import brought_forward, put_interview

INTERVIEWER, FIRST_GUEST, SECOND_GUEST = 0, 1, 2


@pytest.fixture
def study(tmp_path):
    (study := Study(tmp_path)).initialise_if_new({EXPORTS_ALL: False})
    put_interview(study, "first", (INTERVIEWER, FIRST_GUEST), {"Speaker 1": "Ines", "Speaker 2": "Ben"})
    put_interview(study, "second", (SECOND_GUEST, INTERVIEWER))
    return study


def proposals_in(study, name):
    project = load_project(study.folder / f"{name}.stet")[0]
    return [
        (turn.speaker, check.proposed_name)
        for turn in project.transcript.turns
        for block in turn.blocks
        for check in open_checks(block, project.features)
        if check.proposed_name
    ]


def test_a_known_voice_gets_one_check_and_nobody_is_renamed(study):
    assert in_process(study.folder, "process", ".").returncode == 0
    assert proposals_in(study, "second") == [("Speaker 2", "Ines")]
    assert proposals_in(study, "first") == []
    turns = load_project(study.folder / "second.stet")[0].transcript.turns
    assert {turn.speaker for turn in turns} == {"Speaker 1", "Speaker 2"}


def test_a_second_run_changes_no_file(study):
    brought_forward(study)
    files = study.voices, study.folder / "second.stet"
    before = [path.stat().st_mtime_ns for path in files]
    brought_forward(study)
    assert [path.stat().st_mtime_ns for path in files] == before


def test_the_proposal_follows_a_corrected_name(study):
    brought_forward(study)
    put_interview(study, "first", (INTERVIEWER, FIRST_GUEST), {"Speaker 1": "Inés"})
    brought_forward(study)
    assert proposals_in(study, "second") == [("Speaker 2", "Inés")]
    assert [voice.name for voice in StudyVoices(study).known_voices()] == ["Inés"]


def test_the_voices_of_a_deleted_interview_go_with_it(study):
    brought_forward(study)
    (study.folder / "first.stet").unlink()
    brought_forward(study)
    assert StudyVoices(study).known_voices() == []
    assert proposals_in(study, "second") == []


@pytest.mark.parametrize("has_run", [True, False])
def test_forgotten_voices_stay_forgotten(study, has_run):
    if has_run:
        brought_forward(study)
    assert in_process(study.folder, "process", ".", "--forget-voices").returncode == 0
    brought_forward(study)
    assert proposals_in(study, "second") == []
    assert json.loads(study.voices.read_bytes())["voices"] == []
    assert "Ines" not in study.voices.read_text()


@pytest.mark.parametrize("extension", [".json", ".txt"])
def test_a_proposed_name_is_never_exported(study, extension):
    study.settings.update({EXPORTS_ALL: True, FORMAT: extension, HIDES_NAMES: False})
    brought_forward(study)
    assert proposals_in(study, "second") == [("Speaker 2", "Ines")]
    assert "Ines" not in (study.exports / f"second{extension}").read_text()


def test_a_damaged_file_of_voices_is_made_anew(study):
    study.voices.write_text("{half")
    brought_forward(study)
    assert proposals_in(study, "second") == [("Speaker 2", "Ines")]


def test_a_newer_file_of_voices_is_named_and_left_alone(study):
    study.voices.write_text('{"version": 2}')
    outcome = brought_forward(study)["second"]
    assert outcome.fault is None
    assert "a newer Stet wrote it" in outcome.notes[0]
    assert study.voices.read_text() == '{"version": 2}'


def test_version_1_of_the_file_of_voices_opens(study):
    shutil.copy(Path(__file__).with_name("voices-version-1.json"), study.voices)
    project = load_project(study.folder / "second.stet")[0]
    turns = StudyVoices(study).transcript_with_name_proposals(project).turns
    assert "Ines" in {check.proposed_name for it in turns for block in it.blocks for check in block.checks}


@pytest.mark.parametrize("seed", range(30))
def test_only_unnamed_speakers_are_proposed_and_no_two_speakers_share_a_name(seed):
    rng, names = random.Random(seed), ["Ines", "Ben", "Cy"]

    def any_voice():
        return np.eye(192, dtype=np.float32)[rng.randrange(3)]

    speakers = rng.sample([*names, "Speaker 1", "Speaker 2", "Speaker 3"], 4)
    known = [KnownVoice(rng.choice(names), "", EncoderName.CAM_PLUS_PLUS, any_voice()) for _ in range(5)]
    proposals = recognise_voices({name: VoiceProfile(any_voice(), 9.0) for name in speakers}, known)
    assert all(speaker.startswith("Speaker") for speaker in proposals)
    assert len({proposals.get(speaker, speaker) for speaker in speakers}) == len(speakers)
