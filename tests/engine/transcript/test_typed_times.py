"""A sentence typed into timed text gets its times in an export, without being asked."""

import json

import pytest

from engine.formats.options import ExportOptions
from engine.formats.projects.project import Project
from engine.names.gate import Gate
from engine.transcript.asr_result import AsrResult, AsrWord, SpeechRegion
from engine.transcript.blocks import make_turn
from engine.transcript.document import Document
from engine.transcript.editing.edits import edit
from engine.transcript.features import DEFAULT_FEATURES
from engine.transcript.model import TimedWord, Transcript, ViewPosition

SAID = {"We": 0, "left.": 0.5, "It": 4, "rained.": 4.5, "Did": 8, "it?": 8.5}
MISSING = "It cost ten pounds each."


def turn_of(text):
    words = [TimedWord(at := text.index(it), at + len(it), SAID[it], SAID[it] + 0.5) for it in text.split()]
    return make_turn(text, "Ana", words[0].begins, words[-1].ends, words)


def exported(place, typed, extension, result=None):
    transcript = Transcript((turn_of("We left. It rained."), turn_of("Did it?")), language="en")
    doc, caret = Document(transcript, DEFAULT_FEATURES), ViewPosition(*place)
    for key in typed:
        doc.apply(edit(doc, caret, caret, key))
        caret = caret._replace(offset=caret.offset + 1)
    project = Project(doc.transcript, transcript, asr_result=result)
    return Gate().build_for_stdout(project, extension, ExportOptions(), "talk").data.decode()


def timed_words(data):
    return [word for turn in json.loads(data)["turns"] for word in turn["words"]]


@pytest.mark.parametrize(
    ("place", "typed", "first", "pause"),
    [
        ((0, 0, 9), f"{MISSING} ", 2, (1, 4.5)),
        ((0, 0, 19), f" {MISSING}", 4, (5, 8)),
        ((1, 0, 0), f"{MISSING} ", 4, (5, 8)),
    ],
)
def test_a_typed_sentence_takes_the_pause_that_it_was_typed_into(place, typed, first, pause):
    words = timed_words(exported(place, typed, ".json"))[first : first + 5]
    assert " ".join(word["text"] for word in words) == MISSING
    assert words[0]["start"] == pause[0] and words[-1]["end"] <= pause[1]
    assert all(word["end"] - word["start"] > 0.2 for word in words)


def test_with_a_hearing_it_takes_the_speech_that_had_no_words():
    heard = tuple(AsrWord(f" {word}", begins, begins + 0.5) for word, begins in SAID.items())
    result = AsrResult("1-a", "any", heard, True, speech=(SpeechRegion(6, 7.5),))
    words = timed_words(exported((0, 0, 19), f" {MISSING}", ".json", result))
    assert (words[4]["start"], words[8]["end"]) == (6, 7.5)
    assert "00:00:07,500" in exported((0, 0, 19), f" {MISSING}", ".srt", result).partition("each.")[0]
