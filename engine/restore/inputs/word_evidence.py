"""Features for estimating whether a word was misheard, in a text without alternative ASR decodings."""

from statistics import fmean

import numpy as np

from engine.arrays import Floats, Ints
from engine.restore.inputs.asr_comparison import AsrComparison
from engine.restore.inputs.word_risk import RiskInputs, log_odds, mean_nearby
from engine.restore.inputs.word_table import WordTable
from engine.text.variants import normalised_forms
from engine.transcript.model import TYPED, MarksBy

_NEARBY = 4
_MIN_WORDS_FOR_RATE = 200
"""When computing how often a text differs from the ASR result, count at least this many words.

Otherwise one difference in a very short text would give a high rate.
"""


def confidences_of(words: WordTable) -> Floats:
    """Returns each word's confidence from the ASR system that wrote it, or NaN if it has none."""
    confidences = np.full(len(words), np.nan, np.float32)
    timed = [
        (placed.start + word.start, word.confidence)
        for placed in words.speech.blocks
        for word in placed.block.words
        if word.confidence is not None
    ]
    if timed and len(words):
        starts, values = zip(*timed, strict=True)
        confidences[np.searchsorted(words.ends, starts, "right").clip(max=len(words) - 1)] = values
    return confidences


def confidence_risk_inputs(
    words: WordTable, confidences: Floats, asr: AsrComparison | None
) -> tuple[Ints, RiskInputs]:
    """Returns the indices of the words that have an ASR confidence, and the risk model's features for them.

    Fillers, typed words and words that differ from `asr` are left out.
    """
    is_non_filler = np.array([bool(normalised_forms(form, words.language)) for form in words.forms], np.bool_)
    has_confidence = is_non_filler & (confidences < TYPED)
    for difference in asr.differences if asr else ():
        has_confidence[difference.start : difference.stop] = False
    indices = np.flatnonzero(has_confidence)
    text_confidence = confidences[indices]
    is_confirmed = asr.same[indices] if asr else np.zeros(len(indices), np.bool_)
    return indices, {
        "confidence": log_odds(text_confidence),
        "confidence nearby": mean_nearby(log_odds(text_confidence), _NEARBY),
        # The mean lets the model allow for recognisers that are more confident overall than others.
        "usual confidence": log_odds(text_confidence).mean() if len(text_confidence) else 0,
        "confirmed": is_confirmed,
        "confidence of the confirmation": is_confirmed * log_odds(asr.confidence[indices] if asr else 0),
    }


def difference_risk_inputs(words: WordTable, confidences: Floats, asr: AsrComparison) -> RiskInputs:
    """Returns the risk model's features for each place where the text differs from the ASR result."""
    differences = asr.differences
    text_confidence = np.array([confidences[it.start : it.stop].min(initial=TYPED) for it in differences])
    asr_confidence = np.array([fmean([word.confidence for word in it.heard] or [0.5]) for it in differences])
    substitutions = sum(it.start < it.stop and bool(it.heard) for it in differences)
    rate = (substitutions + 1) / max(asr.same.sum(), _MIN_WORDS_FOR_RATE)
    is_recognised = words.speech.marks_by is MarksBy.RECOGNISER
    return {
        "text is from a recogniser": is_recognised,
        # If a text of unknown origin differs from the ASR result more than ASR's own errors explain, the text
        # is more likely to be the wrong one.
        "rate of differences": 0 if is_recognised else np.log(rate / max(1 - asr.usual_confidence, 0.01)),
        "has confidence": text_confidence < TYPED,
        "confidence": np.where(text_confidence < TYPED, log_odds(text_confidence), 0),
        "confidence of what was heard": log_odds(asr_confidence),
        "only heard": [it.start == it.stop for it in differences],
        "only written": [not it.heard for it in differences],
        "length": np.log([max(it.stop - it.start, len(it.heard), 1) for it in differences]),
    }
