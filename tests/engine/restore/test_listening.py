"""Restore with a hearing, a recogniser's confidence or a glossary: marks, and misheard words."""

from dataclasses import replace

import pytest

from engine.audio.alignment.from_asr import timed_from_asr
from engine.formats.projects.project import Project, load_project, save_project
from engine.names.matching import NameMatcher, Pseudonym
from engine.names.replacing import pseudonymise
from engine.text.words import find_words
from engine.transcript import checking
from engine.transcript.asr_result import AsrResult, AsrWord
from engine.transcript.blocks import make_turn
from engine.transcript.document import Document
from engine.transcript.editing.search import Query, find_matches, replace_matches
from engine.transcript.features import DEFAULT_FEATURES, Feature
from engine.transcript.model import MarksBy, Position, TimedWord, Transcript
from tests.engine.restore.restoring import TALK, as_transcript, bare, restore, restored, text_of

WORDS = DEFAULT_FEATURES | {Feature.WORDS}


def asr_result(text):
    words = (AsrWord(f" {word}", at / 2, at / 2 + 0.4, 0.99) for at, word in enumerate(text.split()))
    return AsrResult("1-a", "parakeet", tuple(words), is_finished=True)


def recognised(text):
    return replace(as_transcript(text), marks_by=MarksBy.RECOGNISER)


def doubts(transcript):
    blocks = (block for turn in transcript.turns for block in turn.blocks)
    return {
        block.text[it.start : it.end]: it.heard
        for block in blocks
        for it in block.checks
        if it.heard is not None
    }


@pytest.mark.parametrize("mark", ".?")
def test_the_voice_tells_a_question_from_a_statement(mark):
    said = f"So you're coming with us tomorrow{mark} That's good to know."
    assert f"tomorrow{mark} That's" in restored(bare(said), asr_result=asr_result(said))


def test_where_the_text_and_the_recording_part_ways_the_text_decides_alone():
    other = asr_result("Who? What? The cat? Is it the one? To be? Or not? Was it you? I do? Please? It was?")
    assert restore(bare(TALK), asr_result=other) == restore(bare(TALK))


def test_a_passage_finds_its_own_place_in_a_long_hearing():
    filler = " ".join(f"Item {number} was fine, and we moved to the next one." for number in range(400))
    said = "So you're coming with us on Tuesday? That's good to know."
    given = Transcript((make_turn(bare(filler)), make_turn(bare(said))))
    within = Position(1, 0, 0), Position(1, 0, len(bare(said)))
    assert "Tuesday?" in text_of(restore(given, asr_result=asr_result(f"{filler} {said}"), within=within))


@pytest.mark.parametrize(
    ("written", "heard"),
    [
        ("the old roof was leaking", "the, um, old old roof was, uh, leaking"),
        (
            "we paid $25 for 3 chairs in 2019",
            "we paid twenty-five dollars for three chairs in twenty nineteen",
        ),
        ("some 150 came in the 1980s", "some a hundred and fifty came in the nineteen eighties"),
        ("it was built in 2019", "it was built in two thousand and nineteen"),
        ("the colour of the centre is OK", "the color of the center is okay"),
        ("we are going to do the work-out", "we're gonna do the workout"),
    ],
)
def test_fillers_numerals_and_spellings_are_no_difference(written, heard):
    given = recognised(f"Last year it was clear that {written} and so we went on with it.")
    assert (
        doubts(
            restore(
                given,
                asr_result=asr_result(f"Last year it was clear that {heard} and so we went on with it."),
            )
        )
        == {}
    )


@pytest.mark.parametrize(
    ("written", "heard"), [("67", "fifty seven"), ("1980s", "nineteen nineties"), ("10.5", "ten point nine")]
)
def test_another_number_is_a_difference(written, heard):
    frame = "Last year they all spoke of the {} and so we went on with it."
    assert doubts(restore(recognised(frame.format(written)), asr_result=asr_result(frame.format(heard)))) == {
        written: heard
    }


def test_the_first_word_is_checked_but_none_that_the_user_has_typed():
    text, heard = (
        "Bye, we sold the barrow to a man from the town.",
        asr_result("Hi, we sold the arrow to a man from the town."),
    )
    document = Document(timed_from_asr(recognised(text), heard.words))
    assert doubts(restore(document.transcript, asr_result=heard)) == {"Bye": "Hi", "barrow": "arrow"}
    document.apply(replace_matches(document, list(find_matches(document, Query("barrow"))), ["harrow"]))
    assert doubts(restore(document.transcript, asr_result=heard)) == {"Bye": "Hi"}


@pytest.mark.parametrize(
    ("right", "wrong", "found"),
    [
        ("roof was leaking", "roof was leaping", {"leaping": "leaking"}),
        ("the library to", "the lie berry to", {"lie berry": "library"}),
        ("didn't have the money", "didn't the money", {"the": "have the"}),
    ],
)
def test_a_misheard_word_is_a_check_and_with_the_feature_on_a_suggestion(right, wrong, found):
    given = recognised(TALK.replace(right, wrong))
    without = restore(given, asr_result=asr_result(TALK.replace(",", "")))
    assert (doubts(without), wrong in text_of(without).lower()) == (found, True)
    assert right in restored(given, asr_result=asr_result(TALK.replace(",", "")), features=WORDS)


@pytest.mark.parametrize(
    ("settle", "word"), [(checking.confirm_as_shown, "leaping"), (checking.choose_alternative, "leaking")]
)
def test_a_settled_check_lasts_through_a_project_and_the_next_restore(tmp_path, settle, word):
    heard = asr_result(TALK.replace(",", ""))
    first = restore(recognised(TALK.replace("leaking", "leaping")), asr_result=heard, features=WORDS)
    save_project(Project(first, first, asr_result=heard), tmp_path / "a.stet")
    project, _ = load_project(tmp_path / "a.stet")
    assert (project.transcript, project.asr_result) == (first, heard)
    document = Document(project.transcript)
    (check,) = (it for it in document.block(0, 0).checks if it.heard)
    document.apply(settle(document, checking.stop_for_check(document, 0, 0, check)))
    again = restore(document.transcript, asr_result=heard, features=WORDS)
    assert (doubts(again), word in text_of(again)) == ({}, True)


def test_a_word_that_its_recogniser_doubted_gets_a_check_unless_it_was_heard_clearly():
    text = "We sold the barrow last week to a man from the town."
    words = [
        TimedWord(start, end, start, end, 0.2 if text[start:end] == "barrow" else 0.99)
        for start, end in find_words(text)
    ]
    given = Transcript((make_turn(text, words=words),), marks_by=MarksBy.RECOGNISER)
    assert doubts(restore(given)) == {"barrow": ""}
    assert doubts(restore(given, asr_result=asr_result(bare(text)))) == {}


def test_the_other_reading_gives_no_name_away():
    heard = restore(recognised(TALK.replace("London", "lemon")), asr_result=asr_result(TALK.replace(",", "")))
    assert doubts(heard) == {"lemon": "London"}
    assert "London" not in repr(pseudonymise(heard, NameMatcher([Pseudonym("London", "X")])))


GLOSSARY = ("Metternich", "Liberty Vittert", "Olin", "Qualtrics", "New York Times", "Ann", "Okafor", "Marx")


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("Mettenik", "Metternich"),
        ("Mettenik's rule", "Metternich's rule"),
        ("liberty visitors", "Liberty Vittert"),
        ("qual tricks", "Qualtrics"),
        ("Okafur", "Okafor"),
        *(
            (kept, kept)
            for kept in ("online", "New York City", "liberty and justice", "marks", "Olins", "an")
        ),
    ],
)
def test_what_sounds_like_a_term_of_the_glossary_is_suggested_with_no_recording(said, written):
    frame = "Then we talked about {} for a while."
    assert restored(frame.format(said), glossary=GLOSSARY, features={Feature.WORDS}) == frame.format(written)
