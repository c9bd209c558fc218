"""Fitting the risk of words, on made-up transcripts."""

import random

from engine.audio.asr.turns import TurnBuilder, group_into_phrases
from engine.formats.projects.project import Project
from engine.restore.inputs.word_risk import Place, shipped_model
from engine.text.records import ENGLISH
from engine.training.speech import RecordingTranscripts, RiskExamples, WordErrors, fit_risk
from engine.transcript.asr_result import AsrResult, AsrWord

WORDS = "mill river boat bridge winter market horse letter garden island".split()


def project(words):
    builder = TurnBuilder()
    for phrase in group_into_phrases(words, None):
        builder.add(phrase)
    result = AsrResult("1-a", "parakeet", tuple(words), is_finished=True)
    return Project(builder.transcript, builder.transcript, asr_result=result)


def test_faults_are_counted_without_fillers_or_spelling():
    faults = WordErrors(
        "we um sold 2 colours today".split(), ["Then we, sold two colors yesterday."], ENGLISH
    )
    assert (faults.wrong.tolist(), faults.missing.tolist()) == ([0, 0, 0, 0, 0, 1], [1, 0, 0, 0, 0, 0, 0])


def test_the_fit_learns_which_signs_matter_and_has_the_shipped_model_s_signs():
    rng = random.Random(1)
    said = rng.choices(WORDS, k=300)
    right = [AsrWord(f" {word}", at / 2, at / 2 + 0.4, rng.uniform(0.7, 1)) for at, word in enumerate(said)]
    own = [
        word._replace(text=" lamp", readings=("lamp", word.text, word.text)) if at % 10 == 3 else word
        for at, word in enumerate(right)
    ]
    other = [
        word._replace(text=" cart", confidence=0.2) if at % 10 == 8 else word for at, word in enumerate(right)
    ]
    weights = fit_risk(
        [RiskExamples(RecordingTranscripts("a", ENGLISH, tuple(said), project(own), project(other)))]
    ).weights
    assert weights[Place.WORD]["willing reading differs"] > 1 > abs(weights[Place.WORD]["confidence"])
    assert weights[Place.CONFIDENCE]["confidence"] < 0
    assert {place: set(each) for place, each in weights.items()} == {
        place: set(each) for place, each in shipped_model().weights.items()
    }
