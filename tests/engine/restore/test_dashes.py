"""Hyphens in compounds, and the dash of a turn that breaks off."""

from dataclasses import replace

import pytest

from engine.transcript import review
from engine.transcript.checking import open_checks
from engine.transcript.checks import Check, CheckKind
from engine.transcript.document import Document
from engine.transcript.features import Feature, Preset
from engine.transcript.stops import stops_in
from engine.transcript.suggestion import State
from tests.engine.restore.made_up import steered
from tests.engine.restore.restoring import said, text_of
from tests.engine.transcript.marked import exported

CLEAN = Preset.CLEAN.features


def restored(wanted, language="en"):
    """Restores the bare words of `wanted`, with a tagger that is sure of its marks and capitals."""
    bare = "".join(sign for sign in wanted.lower() if sign not in ",.?")
    given = replace(said(*bare.split("|")), language=language)
    return steered(given, wanted.replace("|", " "), CLEAN)


@pytest.mark.parametrize(
    "expected",
    [
        "Mm-hmm.",
        "Uh-uh.",
        "She is twenty-five.",
        "We had a 12-year-old system.",
        "She is a twenty-five-year-old nurse.",
        "It is a long-term problem.",
        "It pays in the long term.",
        "She is twelve years old.",
        "I had COVID nineteen days ago.",
        "She is one year old.",
        "She is a twenty-one-year-old nurse.",
        "I taught twenty five year olds.",
        "I had twenty five dollar bills.",
        "My mother-in-law came.",
        "We counted twenty, five of them ours.",
        "It took too long. Term was over.",
    ],
)
def test_a_compound_gets_hyphens_where_writers_put_them(expected):
    assert text_of(restored(expected.replace("-", " "))) == expected


def test_a_person_who_leaves_out_a_hyphen_that_many_writers_omit_is_not_corrected():
    text = "Well, it is a long term problem. We knew that, and we said so. Nobody listened to us, though."
    assert text_of(steered(text, features=CLEAN)) == text


def test_an_age_gets_its_hyphens_in_a_persons_text_too():
    text = "Well, it is a 12 year old system. We knew that, and we said so. Nobody listened to us, though."
    assert text_of(steered(text, features=CLEAN)) == text.replace("12 year old", "12-year-old")


def test_another_language_gets_hyphens_only_in_murmurs():
    assert text_of(restored("Mm hmm.|Das ist full time und.|Aber nein.", "de")) == (
        "Mm-hmm.|Das ist full time und.|Aber nein."
    )


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ("We went to the.|Who did?", "We went to the—|Who did?"),
        ("We went over to|Who did?|My aunt.", "We went over to—|Who did?|My aunt."),
        ("We went to the|Yeah.|shop.", "We went to the|Yeah.|shop."),
        ("We chose plan a.|Who did?", "We chose plan a.|Who did?"),
        ("Was it the?|It was.", "Was it the?|It was."),
    ],
)
def test_a_turn_that_is_cut_off_ends_with_a_dash(wanted, expected):
    assert text_of(restored(wanted)).lower() == expected.lower()


def test_a_dash_is_written_as_the_text_writes_its_own():
    text = "We went to--|Who did?|My aunt and the|Oh, her."
    assert text_of(steered(text, features=CLEAN)) == text.replace("the|", "the--|")


def test_the_period_that_a_dash_hides_shows_when_dashes_are_off_or_the_dash_is_rejected():
    document = Document(restored("We went to the.|Who did?"), CLEAN)
    assert document.tally.pending(Feature.PERIODS, CLEAN) == 0
    document.features = Preset.VERBATIM.features
    assert exported(document) == "We went to the.|Who did?"
    document.features = CLEAN
    document.apply(review.decide_all(document, State.REJECTED, feature=Feature.DASHES))
    assert exported(document) == "We went to the.|Who did?"
    assert [stop.suggestion.proposed for stop in stops_in(document.block(0, 0), CLEAN, 0, 0)][-1] == "."


def test_no_check_asks_for_a_mark_where_a_hyphen_or_a_dash_is_shown():
    block = restored("A long term plan and the.|Who did?").turns[0].blocks[0]
    checks = Check(2, 6, CheckKind.SENTENCE, 0.4), Check(21, 24, CheckKind.SENTENCE, 0.4)
    block = replace(block, checks=checks)
    assert open_checks(block, CLEAN) == []
    assert open_checks(block, Preset.VERBATIM.features) == list(checks)
