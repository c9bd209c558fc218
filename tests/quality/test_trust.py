"""Judging whose marks a text has, through the shipped weights."""

import re
from dataclasses import replace

import pytest

from engine.restore.request import Request, Verdict
from engine.transcript.model import MarksBy
from tests.engine.restore.restoring import TALK, as_transcript, bare, engine, restore, suggestions_of


def verdicts(text):
    return [batch.judged for batch in engine().run(as_transcript(text), Request()) if batch.judged]


def with_stray_capitals(text):
    return re.sub(r"\b(coming|year|moved|work|worth|old|roof|money|place)\b", lambda it: it[0].title(), text)


def with_few_commas(text):
    return re.sub("(morning|year|questions),", r"\1", text)


@pytest.mark.parametrize(
    ("text", "judged"),
    [
        (TALK, [Verdict.PERSON]),
        (with_stray_capitals(TALK), [Verdict.PERSON]),
        (with_few_commas(TALK), [Verdict.PERSON]),
        (with_stray_capitals(with_few_commas(TALK)), [Verdict.RECOGNISER]),
        (bare(TALK), []),
        (f"{bare(TALK)}.", []),
    ],
    ids=["good", "capitals", "commas", "both", "bare", "nearly bare"],
)
def test_stray_capitals_and_lost_marks_show_a_recogniser_only_together(text, judged):
    assert verdicts(" ".join([text] * 8)) == judged


def test_marks_that_are_said_to_be_a_persons_all_stay():
    given = as_transcript("They live in small mountain. Villages. We went to the. Station on Monday.")
    for marks_by, changes in ((MarksBy.AUTO, True), (MarksBy.PERSON, False)):
        suggestions = suggestions_of(restore(replace(given, marks_by=marks_by)))
        assert any(item.is_mark and item.original for item in suggestions) == changes


def test_the_capitals_of_a_title_are_no_strays():
    titled = TALK.replace("a lot of work", "A Lot Of Work").replace(
        "the money to mend it", "The Money To Mend It"
    )
    assert verdicts(" ".join([with_few_commas(titled)] * 8)) == [Verdict.PERSON]


def test_a_transcriber_who_leaves_out_some_marks_is_no_recogniser():
    loose = (
        "Well... good morning everyone thank you for coming, last year we moved the library, to London. It "
        "was a lot of work but it was worth it. So why did we do it well the roof was leaking - that's why."
    )
    assert verdicts(" ".join([loose] * 8)) == [Verdict.PERSON]


@pytest.mark.parametrize(("stop", "changes"), [("the library", False), ("the. Library", True)])
def test_a_recognisers_marks_are_chosen_anew_only_if_it_has_false_stops(stop, changes):
    text = TALK.replace("the library", stop).replace("Last year,", "Last year")
    given = replace(as_transcript(text), marks_by=MarksBy.RECOGNISER)
    assert any(item.proposed == "," for item in suggestions_of(restore(given))) == changes
