"""A check where the recording has speech and the text has none."""

from dataclasses import replace
from pathlib import Path

import pytest

from engine.formats.projects.project import Project, parse_project
from engine.formats.reading import open_bytes
from engine.formats.writing import project_bytes, to_bytes
from engine.names.matching import NameMatcher, Pseudonym
from engine.names.replacing import pseudonymise
from engine.transcript import checking, review
from engine.transcript.asr_result import AsrResult, SpeechRegion
from engine.transcript.checks import Check, CheckKind
from engine.transcript.document import Document
from engine.transcript.editing.edits import edit
from engine.transcript.model import ViewPosition
from engine.transcript.speech_checks import has_decided_insertion_at
from tests.engine.transcript.generators import check_stops
from tests.engine.transcript.marked import document, exported


def with_check(marked, before, heard):
    """A document with a speech check before that word, or with None at its end."""
    plain = document(marked)
    (turn,) = plain.turns
    place = turn.text.index(before) if before else len(turn.text)
    check = Check(place, place, CheckKind.SPEECH, 0.8, heard=heard, begins=2.0, ends=3.5)
    turn = replace(turn, blocks=(replace(turn.blocks[0], checks=(check,)),))
    return Document(replace(plain.transcript, turns=(turn,)), plain.features)


@pytest.mark.parametrize(
    ("marked", "before", "heard", "result"),
    [
        ("We left early.", "early", "very", "We left very early."),
        ("We left. It rained.", "It", "Nobody came.", "We left. Nobody came. It rained."),
        ("we left{>.} {i>I^}t rained", "it", "Nobody came.", "we left. Nobody came. It rained"),
        ("We left.", "We", "Yes.", "Yes. We left."),
        ("We left.", None, "Nobody came.", "We left. Nobody came."),
        ("we left{>.}", None, "Nobody came.", "we left. Nobody came."),
        ("Did you go?", None, "Yes.", "Did you go? Yes."),
        ("did you go{>?}", None, "Yes.", "did you go? Yes."),
        ("so {i>I} left", "i l", "then", "so then I left"),
        ("We left early.", "early", "", "We left […] early."),
    ],
)
def test_taking_the_heard_words_inserts_them_and_rejecting_everything_takes_them_out(
    marked, before, heard, result
):
    doc = with_check(marked, before, heard)
    own, (stop,) = doc.turns[0].text, check_stops(doc)
    doc.apply(checking.choose_alternative(doc, stop))
    assert exported(doc) == result
    assert not check_stops(doc)
    doc.apply(review.revert(doc))
    assert exported(doc) == own


def test_keeping_the_text_settles_the_check_for_the_next_restore_too():
    doc = with_check("We left early.", "early", "very")
    assert not has_decided_insertion_at(doc.block(0, 0), 8)
    doc.apply(checking.confirm_as_shown(doc, *check_stops(doc)))
    assert (exported(doc), check_stops(doc)) == ("We left early.", [])
    assert has_decided_insertion_at(doc.block(0, 0), 8)


@pytest.mark.parametrize(
    ("start", "end", "typed", "places"),
    [(8, 8, "very ", []), (7, 7, " very", []), (0, 2, "They", [10]), (3, 7, "went", [8]), (7, 7, ",", [9])],
)
def test_only_typing_words_into_the_gap_answers_the_check(start, end, typed, places):
    doc = with_check("We left early.", "early", "very")
    doc.apply(edit(doc, ViewPosition(0, 0, start), ViewPosition(0, 0, end), typed))
    assert [check.start for check in doc.block(0, 0).checks] == places


@pytest.mark.parametrize("before", ["We", "early", None])
def test_a_project_and_stets_json_keep_the_check_and_a_project_the_speech_regions(before):
    transcript = with_check("We left early{>.}", before, "very").transcript
    checks = transcript.turns[0].blocks[0].checks
    result = AsrResult("print", "parakeet", speech=(SpeechRegion(0.5, 3.5),))
    data, _ = project_bytes(Project(transcript, transcript, asr_result=result), Path("a.stet"))
    opened = parse_project(data, Path("a.stet"))
    assert (opened.transcript, opened.asr_result) == (transcript, result)
    assert open_bytes(to_bytes(transcript, ".json"), "a.json").transcript.turns[0].blocks[0].checks == checks


@pytest.mark.parametrize(
    ("text", "before", "heard", "result"),
    [
        ("We left early.", "early", "Marta", "We left Jo early."),
        ("We saw Marta.", "Marta", "old", "We saw old Jo."),
        ("We saw Marta.", None, "Marta waved.", "We saw Jo. Jo waved."),
    ],
)
def test_pseudonyms_keep_the_check_and_inserted_words_but_let_no_name_out(text, before, heard, result):
    doc, names = with_check(text, before, heard), NameMatcher([Pseudonym("Marta", "Jo")])
    hidden = pseudonymise(doc.transcript, names)
    assert [check.heard for check in hidden.turns[0].blocks[0].checks] == [""]
    doc.apply(checking.choose_alternative(doc, *check_stops(doc)))
    hidden = pseudonymise(doc.transcript, names)
    assert exported(Document(hidden, doc.features)) == result
    assert "Marta" not in repr(hidden)
