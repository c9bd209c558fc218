"""Scorers with no network: each adds a bonus to the logits of the classes that some evidence favours."""

from collections.abc import Iterator

import numpy as np

from engine.models.predictor import Scores
from engine.restore.inputs.asr_comparison import AsrComparison
from engine.restore.inputs.evidence import ENDS, Boundary
from engine.restore.inputs.trust import has_marks_on_both_sides
from engine.restore.inputs.word_table import WordTable
from engine.restore.manifest import Disfluency, Head, Weights
from engine.text.marks import Mark
from engine.text.words import Case

_ASR_MARK_BONUSES = np.array(
    [[1, 0, 0, 0], [0, 1, 0.25, 0.25], [0, 0.6, 0.7, 0.2], [0, 0.25, 0.5, 1.5]], np.float32
)
"""The logit bonus for each mark (column), given the mark that ASR wrote (row).

Any mark shows a pause. ASR often ends a sentence where a transcriber puts a comma. Question marks get the
largest bonus, since the voice shows them better than the text does.
"""
_NEARBY_MARK_WORDS = 30
"""Whisper sometimes writes no marks at all, so a missing mark counts only within this many words of one."""

_FILLER_LOGIT = 4.0


class ExistingMarksScorer:
    """Favours the marks and capitals that the text already has, where an ASR system wrote them."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    def score_words(self, words: WordTable) -> Iterator[tuple[slice, Scores]]:
        given, trust = words.evidence, words.trust
        # The first word of a sentence or a cue is capitalised anyway, so that is no evidence of a name.
        opens = np.concatenate([[True], ENDS[given.mark] | (given.boundary != Boundary.NONE)])[:-1]
        case_evidence = trust.distrusted & ~words.in_all_caps & (~opens | (given.case >= Case.UPPER))
        # A capital from ASR is strong evidence of a name. Lower case is weaker, as it may have missed one.
        case_weight = case_evidence * np.where(given.case == Case.LOWER, trust.weight / 4, trust.capitals)
        marks = np.eye(len(Mark), dtype=np.float32)[given.mark] * trust.weight[:, None]
        cases = np.eye(len(Case), dtype=np.float32)[given.case] * case_weight[:, None]
        yield slice(0, len(words)), {Head.MARK: marks, Head.CASE: cases.astype(np.float32)}


def asr_mark_weight(asr: AsrComparison) -> float:
    """Returns a weight for the ASR's marks. A model that is less sure of its words has worse marks too."""
    return float(np.interp(asr.usual_confidence, (0.87, 0.97), (0.6, 1.0)))


class AsrScorer:
    """Favours the marks and capitals that ASR found in the recording."""

    def __init__(self, weights: Weights, asr: AsrComparison) -> None:
        self.weights, self._asr = weights, asr

    def score_words(self, words: WordTable) -> Iterator[tuple[slice, Scores]]:
        asr = self._asr
        punctuated = has_marks_on_both_sides(asr.mark, _NEARBY_MARK_WORDS) | (asr.mark > 0)
        marks = _ASR_MARK_BONUSES[asr.mark] * (asr.has_gap & punctuated)[:, None] * asr_mark_weight(asr)
        # A capital from ASR is strong evidence of a name. Lower case is weaker, as it may have missed one.
        case_evidence = np.select([asr.case > Case.LOWER, asr.case == Case.LOWER], [1, 0.5 * punctuated], 0)
        cases = np.eye(len(Case))[asr.case] * case_evidence[:, None]
        yield slice(0, len(words)), {Head.MARK: marks, Head.CASE: cases.astype(np.float32)}


class SentenceEndScorer:
    """Favours ending a sentence, for taggers that were trained on edited records of debates.

    Those records join with a comma what a transcriber of conversation writes as two sentences. On debates the
    taggers are usually confident, so the bonus changes little there.
    """

    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    def score_words(self, words: WordTable) -> Iterator[tuple[slice, Scores]]:
        is_bare = (words.evidence.mark == Mark.NONE) & ~words.among_marks
        logits = np.outer(is_bare | words.trust.distrusted, ENDS).astype(np.float32)
        yield slice(0, len(words)), {Head.MARK: logits}


class FillerScorer:
    """Flags a language's listed fillers, where there is no labelled speech to train a tagger on."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    def score_words(self, words: WordTable) -> Iterator[tuple[slice, Scores]]:
        listed = np.array([words.language.is_filler(word) for word in words.spellings], np.bool_)
        # A filler's spelling in all caps is an acronym, as in "the EM" or "the UHM".
        is_filler = listed[words.evidence.spelling] & (words.evidence.case != Case.UPPER)
        classes = np.where(is_filler, Disfluency.FILLER, Disfluency.NONE)
        yield (
            slice(0, len(words)),
            {Head.DISFLUENCY: _FILLER_LOGIT * np.eye(len(Disfluency), dtype=np.float32)[classes]},
        )
