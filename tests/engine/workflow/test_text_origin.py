"""A project records whether Stet transcribed its text."""

import json
from dataclasses import replace

import pytest

from engine.formats.projects.project import Project, load_project, save_project
from engine.transcript.asr_result import AsrResult, AsrWord
from engine.transcript.blocks import make_turn
from engine.transcript.model import MarksBy, Transcript

BEGUN = AsrResult("a recording", "tiny", (AsrWord(" We", 0, 1), AsrWord(" left.", 1, 2)))


def text(ends, marks_by=MarksBy.AUTO):
    return Transcript((make_turn("We left.", None, 0, ends),), marks_by=marks_by)


@pytest.mark.parametrize("is_source", [True, False])
def test_only_a_stopped_transcription_is_gone_on_with_wherever_listening_stopped(tmp_path, is_source):
    project = Project(text(2), text(2), tmp_path / "a.wav", asr_result=replace(BEGUN, is_source=is_source))
    save_project(project, tmp_path / "a.stet")
    assert load_project(tmp_path / "a.stet")[0].awaits_transcription is is_source


def test_a_stopped_transcription_that_the_user_has_finished_is_left_alone(tmp_path):
    project = Project(text(60), text(2), tmp_path / "a.wav", asr_result=replace(BEGUN, is_source=True))
    assert not project.awaits_transcription


@pytest.mark.parametrize(
    ("source", "result", "is_transcribed"),
    [
        (text(2, MarksBy.RECOGNISER), BEGUN, True),
        (text(2, MarksBy.RECOGNISER), BEGUN.finished(), True),
        (text(60), BEGUN, False),
        (text(2), BEGUN.finished(), False),
    ],
)
def test_an_older_project_gets_its_origin_as_it_is_opened(tmp_path, source, result, is_transcribed):
    path = tmp_path / "a.stet"
    save_project(Project(source, source, tmp_path / "a.wav", asr_result=result), path)
    content = json.loads(path.read_bytes())
    del content["hearing"]["is_source"]
    path.write_text(json.dumps(content | {"stet_project": 2}))
    assert load_project(path)[0].is_transcribed is is_transcribed
