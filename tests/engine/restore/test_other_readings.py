"""Checks in Parakeet's own text, from its other readings."""

import random

import pytest

from engine.audio.asr.turns import TurnBuilder, group_into_phrases
from engine.formats.projects.project import Project, load_project, save_project
from engine.restore.inputs.word_risk import Place, RiskModel, shipped_model
from engine.transcript import checking
from engine.transcript.asr_result import AsrResult, AsrWord
from engine.transcript.checks import LIKELY_RISK, CheckKind
from engine.transcript.document import Document
from engine.transcript.editing.search import Query, find_matches, replace_matches
from engine.transcript.features import DEFAULT_FEATURES, Feature
from tests.engine.restore.restoring import restore, text_of

SAID = "Last spring we sold the barrow to a man from town. He never paid for it, and nobody saw him again."
MISHEARD = {"confidence": 0.3, "readings": ("", "harrow", "harrow")}


@pytest.fixture(autouse=True)
def made_up_risks(monkeypatch):
    """A word or a gap is risky if the willing reading differs there."""
    weights = {place: dict.fromkeys(signs, 0.0) for place, signs in shipped_model().weights.items()}
    weights[Place.WORD] |= {"intercept": -6, "willing reading differs": 7}
    weights[Place.GAP] |= {"intercept": -6, "willing reading inserts": 7}
    weights[Place.PASSAGE] |= {"chance": 1}
    monkeypatch.setattr("engine.restore.word_engine.shipped_model", lambda: RiskModel(weights))


def transcribed(**changes):
    """The text and its ASR result. `changes` has the fields to set on some words."""
    words = [
        AsrWord(f" {word}", at * 0.3, at * 0.3 + 0.3, 0.99)._replace(**changes.get(word.strip(".,"), {}))
        for at, word in enumerate(SAID.split())
    ]
    builder = TurnBuilder()
    for phrase in group_into_phrases(words, None):
        builder.add(phrase)
    return builder.transcript, AsrResult("1-a", "parakeet", tuple(words), is_finished=True, is_source=True)


def doubts(transcript):
    (block,) = transcript.turns[0].blocks
    return [(block.text[it.start : it.end], it) for it in block.checks if it.heard is not None]


def taken(transcript, check):
    document = Document(transcript)
    document.apply(checking.choose_alternative(document, checking.stop_for_check(document, 0, 0, check)))
    return text_of(document.transcript)


def test_a_word_that_reads_otherwise_gets_a_check_but_stays_until_the_user_takes_the_other_reading():
    text, result = transcribed(barrow=MISHEARD)
    restored = restore(text, asr_result=result, features=DEFAULT_FEATURES | {Feature.WORDS})
    ((word, check),) = doubts(restored)
    assert (word, check.heard, check.risk >= LIKELY_RISK) == ("barrow", "harrow", True)
    assert "the barrow to" in text_of(restored)
    assert "the harrow to" in taken(restored, check)


@pytest.mark.parametrize(
    ("word", "reading", "after"),
    [("from", "from another", "from another town"), ("town", "another town.", "from another town")],
)
def test_words_that_only_an_eager_reading_has_are_offered(word, reading, after):
    text, result = transcribed(**{word: {"readings": (word, reading, reading)}})
    restored = restore(text, asr_result=result)
    ((_, check),) = doubts(restored)
    assert (check.kind, check.heard) == (CheckKind.SPEECH, "another")
    assert after in taken(restored, check)


def test_a_filler_that_only_another_reading_has_is_no_check():
    text, result = transcribed(sold={"readings": ("sold", "sold, um,", "sold uh")})
    assert doubts(restore(text, asr_result=result)) == []


def test_english_in_the_place_of_another_language_is_shown_however_sure_it_is():
    text, result = transcribed(**{word: {"is_off_language": True} for word in ("He", "never", "paid")})
    ((words, check),) = doubts(restore(text, asr_result=result))
    assert (words, check.risk >= LIKELY_RISK) == ("He never paid", True)


def test_checks_last_through_a_saved_project_and_many_edits_but_a_typed_word_has_none(tmp_path):
    text, result = transcribed(barrow=MISHEARD, nobody=MISHEARD, paid=MISHEARD)
    document = Document(text)
    for old, new in (("barrow", "wagon"), ("spring", "winter")):
        document.apply(replace_matches(document, list(find_matches(document, Query(old))), [new]))
    save_project(Project(document.transcript, text, asr_result=result), tmp_path / "a.stet")
    project, _ = load_project(tmp_path / "a.stet")
    found = " ".join(words for words, _ in doubts(restore(project.transcript, asr_result=project.asr_result)))
    assert ("paid" in found, "nobody" in found, "wagon" in found) == (True, True, False)


@pytest.mark.parametrize("seed", range(12))
def test_whatever_the_readings_the_words_stay_and_every_check_can_be_taken(seed):
    rng, words = random.Random(seed), [word.strip(".,") for word in SAID.split()]

    def readings(word):
        return tuple(
            rng.choice(["", word, "um", f"so {word}", f"{word} Yes.", "3 cats", "?"]) for _ in range(3)
        )

    changes = {
        word: {"confidence": rng.random(), "readings": readings(word)} for word in rng.sample(words, 8)
    }
    text, result = transcribed(**changes)
    restored = restore(text, asr_result=result, features={Feature.WORDS})
    assert text_of(restored) == text_of(text)
    for _, check in doubts(restored):
        assert check.fits(len(SAID))
        assert not check.heard or taken(restored, check) != text_of(restored)
