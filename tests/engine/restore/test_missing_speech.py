"""Speech is never dropped unseen: where the recording has speech and the text has none, there is a check."""

import random
from dataclasses import replace

import pytest

from engine.restore.decode.missing_speech import speech_checks
from engine.transcript import checking
from engine.transcript.asr_result import AsrResult, AsrWord, SpeechRegion
from engine.transcript.blocks import make_turn
from engine.transcript.checks import LIKELY_RISK, CheckKind
from engine.transcript.document import Document
from engine.transcript.features import DEFAULT_FEATURES
from engine.transcript.model import Transcript
from tests.engine.restore.restoring import restore
from tests.engine.transcript.generators import check_stops
from tests.engine.transcript.marked import exported

FERRY, FARE = (
    "We took the ferry to Harris that spring.",
    "It cost forty pounds each, which was all that we had.",
)
WEATHER = "It rained all the way there and back."


def result_of(words, unheard=()):
    """Two words a second, without a pause. The recogniser drops those with an index in `unheard`."""
    heard = (AsrWord(f" {it}", at / 2, at / 2 + 0.5) for at, it in enumerate(words) if at not in unheard)
    return AsrResult("1-a", "any", tuple(heard), True, speech=(SpeechRegion(0, len(words) / 2),))


def transcript_of(*texts):
    return Transcript(tuple(map(make_turn, texts)), language="en")


def found_in(transcript):
    blocks = (block for turn in transcript.turns for block in turn.blocks)
    return [check for block in blocks for check in block.checks if check.kind is CheckKind.SPEECH]


@pytest.mark.parametrize("seed", range(60))
def test_any_passage_that_the_text_lacks_gets_one_check_whether_or_not_it_was_made_out(seed):
    draw = random.Random(seed)
    syllables = [consonant + vowel for consonant in "bdfgklmnprst" for vowel in "aeiou"]
    words = draw.sample([first + second for first in syllables for second in syllables], 200)
    size = draw.choice([3, 4, 9, 40, 120])
    start = draw.choice([0, len(words) - size, draw.randrange(2, len(words) - size - 1)])
    lacking, is_heard = range(start, start + size), draw.random() < 0.5
    kept = [word for at, word in enumerate(words) if at not in lacking]
    edge = draw.choice([max(min(start, len(kept) - 1), 1), draw.randrange(1, len(kept))])
    text = transcript_of(" ".join(kept[:edge]), " ".join(kept[edge:]))

    ((turn, check),) = speech_checks(text, result_of(words, () if is_heard else lacking))

    before = [it.text for it in text.turns[:turn]] + [text.turns[turn].text[: check.start]]
    assert " ".join(before).split() == words[:start]
    assert check.risk >= LIKELY_RISK and check.fits(len(text.turns[turn].text))
    assert (check.begins, check.ends) == pytest.approx((start / 2, lacking.stop / 2), abs=0.2)
    assert check.heard.split() == (words[start : lacking.stop] if is_heard else [])
    assert not list(speech_checks(transcript_of(" ".join(words)), result_of(words, lacking[:20])))


def test_a_short_answer_between_two_pauses_gets_a_check():
    words = [AsrWord(f" {word}", at / 2, at / 2 + 0.5) for at, word in enumerate(FERRY.split())]
    result = AsrResult("1-a", "any", tuple(words), True, speech=(SpeechRegion(0, 4), SpeechRegion(5, 5.4)))
    assert [(it.begins, it.ends) for _, it in speech_checks(transcript_of(FERRY), result)] == [(5, 5.4)]


def test_a_passage_that_the_text_has_other_words_for_gets_a_check():
    text = transcript_of(f"{FERRY} Nobody knew why grandfather never liked going by tube. {WEATHER}")
    ((_, check),) = speech_checks(text, result_of(f"{FERRY} {FARE} {WEATHER}".split()))
    assert check.heard == FARE


@pytest.mark.parametrize(
    ("text", "said", "unheard"),
    [
        (f"{FERRY} {WEATHER}", f"{FERRY} um uh um {WEATHER}", ()),
        (f"{FERRY} {WEATHER}", f"{FERRY} It rained all {WEATHER}", ()),
        (f"{FERRY} [inaudible] {WEATHER}", f"{FERRY} some mumbled words {WEATHER}", range(8, 11)),
        ("Quarterly revenue grew despite higher shipping costs.", f"{FERRY} {FARE}", ()),
    ],
)
def test_fillers_repeats_marked_gaps_and_a_wrong_recording_get_none(text, said, unheard):
    assert not list(speech_checks(transcript_of(text), result_of(said.split(), unheard)))


@pytest.mark.parametrize("kept", [(FERRY, WEATHER), (FARE, WEATHER), (FERRY, FARE)])
@pytest.mark.parametrize("answer", [checking.confirm_as_shown, checking.choose_alternative])
def test_restore_asks_once_and_never_again_after_an_answer(kept, answer):
    said = f"{FERRY} {FARE} {WEATHER}"
    result = result_of(said.split())
    restored = restore(restore(transcript_of(" ".join(kept)), asr_result=result), asr_result=result)
    assert len(found_in(restored)) == 1
    doc = Document(restored, DEFAULT_FEATURES)
    (stop,) = (it for it in check_stops(doc) if it.check.heard is not None)
    doc.apply(answer(doc, stop))
    assert exported(doc) == (said if answer is checking.choose_alternative else " ".join(kept))
    assert not found_in(restore(doc.transcript, asr_result=result))


def test_a_turn_in_another_language_is_not_taken_for_missing_speech():
    german = "Wir haben gestern lange über die neue Brücke gesprochen."
    text = replace(transcript_of(FERRY, german, WEATHER), language=None)
    assert not found_in(restore(text, asr_result=result_of(f"{FERRY} {german} {WEATHER}".split())))


def test_a_language_that_restore_leaves_alone_gets_the_check_too():
    before, lacking, after = (
        "Wczoraj długo rozmawialiśmy o nowym moście.",
        "Nikt nie przyszedł.",
        "Potem padało.",
    )
    text = replace(transcript_of(f"{before} {after}"), language="pl")
    restored = restore(text, asr_result=result_of(f"{before} {lacking} {after}".split()))
    assert [check.heard for check in found_in(restored)] == [lacking]
