"""Judges how far a text's existing punctuation can be trusted, passage by passage.

Marks that a person wrote are given to the taggers as input, and the taggers then change hardly any. Marks
from ASR are hidden from the taggers and only add to their scores, unless they are as good as a person's.
"""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.restore.inputs.evidence import ENDS, Boundary, Evidence
from engine.restore.request import Verdict
from engine.text.marks import Mark
from engine.text.words import Case
from engine.transcript.model import MarksBy

_SURE = 0.85
"""The probability at or above which the tagger counts as sure of a prediction."""
NEAR_MARKS_REACH = 14
"""A gap without a mark counts as intentional if there are marks within this many words on both sides."""
_LOCAL_WORDS = 400
PUNCTUATED_REACH = 30
"""How many words on each side are searched for marks, to decide whether a gap is in punctuated text."""
_PRIOR_MARKS = 40
"""An error rate is smoothed as if this many extra marks had been seen, which matters in short texts."""
_PRIOR_SHARE = 0.04
"""The error rate that is assumed before any marks have been counted."""
_LOCAL_PRIOR_MARKS = 15
"""A local error rate is smoothed with this many extra marks at the whole text's error rate."""
_MAX_ERROR_RATE = 0.27
"""The highest error rate at which a whole text's marks are still taken to be a person's."""
_MAX_SUBTITLE_ERROR_RATE = 0.18
"""The highest trusted error rate for subtitles. It is lower because subtitles are often automatic."""
_MAX_LOCAL_ERROR_RATE = 0.45
"""The highest local error rate at which a passage's marks are still trusted."""
_USUAL_WRONG_CAPITALS = 0.06
"""The share of mid-sentence capitals that may be wrong in a person's text without counting as errors."""
_MAX_CAPITAL_ERROR_RATE = 0.16
"""The most that wrong capitals can add to a text's error rate.

The cap keeps a text with many headings or defined terms from being distrusted for those alone.
"""
WORDS_PER_COMMA = 25
"""A text with a comma per this many words probably has a person's punctuation. ASR sets fewer commas."""
_WORDS_PER_SIGN = 300
"""A text with a dash, colon or quotation mark per this many words is probably a person's. ASR sets none."""
_MISSING_MARK_WEIGHT = 0.5
"""How much a missing mark counts as an error in a text whose commas or dashes suggest a person."""
_UNLIKELY_END = 0.2
"""A period counts as misplaced if the tagger's probability of a sentence end there is below this."""
_MAX_MISPLACED_SHARE = 0.06
"""The highest share of misplaced periods at which English ASR marks count as reliable.

Whisper has about 1%, and systems that punctuate by pauses have over 10%.
"""
_MAX_MISPLACED_SHARE_NON_ENGLISH = 0.15
"""The highest share of misplaced periods in reliable ASR marks in other languages.

Their taggers are weaker, and find this many even in a person's text.
"""
_RATES, _WEIGHTS = (0.03, 0.15), (2.0, 1.0)
"""As the error rate of ASR marks rises across `_RATES`, their weight falls linearly across `_WEIGHTS`."""
_MAX_CAPITAL_DISCOUNT = 0.7
"""The largest share of their weight that ASR capitals lose when many of them are wrong."""


@dataclass(frozen=True)
class Trust:
    """How far the text's own marks and capitals are trusted. The arrays have an entry for each word."""

    distrusted: Flags
    """Whether the word's mark and case seem to come from ASR, so that Restore decides them again."""
    weight: Floats
    """The amount added to the logit of the mark that ASR chose. It is 0 in passages without any marks."""
    capitals: float = 1.0
    """The weight given to capitals that come from ASR, from 0 (ignored) to 1."""
    is_bare: bool = False
    """Whether the text has so few marks that it counts as unpunctuated."""
    is_reliable_asr: Flags | bool = False
    """Whether the word's mark is from ASR, but so reliable that a text-only tagger can't do better."""

    @classmethod
    def full(cls, length: int) -> "Trust":
        """Returns complete trust in the marks and capitals of `length` words."""
        return cls(np.zeros(length, np.bool_), np.zeros(length, np.float32))

    def trusting_reliable_asr_marks(self) -> "Trust":
        """Returns a copy in which reliable ASR marks are trusted like a person's."""
        unreliable = np.logical_not(self.is_reliable_asr)
        return replace(self, distrusted=self.distrusted & unreliable, weight=self.weight * unreliable)

    @property
    def verdict(self) -> Verdict | None:
        if self.distrusted.any():
            return Verdict.RECOGNISER if self.distrusted.all() else Verdict.MIXED
        return None if self.is_bare else Verdict.PERSON


def judge_existing_marks(
    evidence: Evidence, open_gaps: Flags, marks: Floats, cases: Floats | None, marks_by: MarksBy
) -> Trust:
    """Decides how far to trust a text's marks, by comparing them with a tagger's predictions.

    `marks` and `cases` are the tagger's probabilities for the text without its punctuation. The error rate is
    the share of confidently predicted marks that the text lacks, plus the share of its periods that the
    tagger confidently rejects. If `cases` is given, wrong capitals add to the whole text's rate.
    """
    given, unmarked = evidence.mark, marks[:, Mark.NONE]
    punctuated = has_marks_on_both_sides(given, PUNCTUATED_REACH)
    expected, stops = (unmarked < 1 - _SURE) & punctuated & open_gaps, ENDS[given] & open_gaps
    missing, false = (
        _overall_and_local_shares(expected & (given == Mark.NONE), expected),
        _overall_and_local_shares(stops & (unmarked > _SURE), stops),
    )
    capital_error_rate = 0.0 if cases is None else _stray_capital_error_rate(evidence, open_gaps, cases)
    in_whole, in_passage = _weight_of_missing_marks(given, open_gaps)
    overall, local = in_whole * missing[0] + false[0] + capital_error_rate, missing[1] + false[1]
    max_error_rate = _MAX_SUBTITLE_ERROR_RATE if Boundary.CUE in evidence.boundary else _MAX_ERROR_RATE
    damaged = (in_passage * missing[1] + false[1] > _MAX_LOCAL_ERROR_RATE) | (overall > max_error_rate)
    distrusted = damaged | (marks_by is MarksBy.RECOGNISER)
    weight = np.interp(local, _RATES, _WEIGHTS) * (distrusted & (punctuated | (given != Mark.NONE)))
    capitals = 1 - _MAX_CAPITAL_DISCOUNT * capital_error_rate / _MAX_CAPITAL_ERROR_RATE
    is_bare = bool(np.count_nonzero(given) * PUNCTUATED_REACH < len(given))
    unlikely = stops & (marks[:, ENDS].sum(axis=1) < _UNLIKELY_END)
    allowed = (_MAX_MISPLACED_SHARE_NON_ENGLISH if cases is None else _MAX_MISPLACED_SHARE) * stops.sum()
    is_reliable_asr = distrusted & ~damaged & (unlikely.sum() <= allowed and not is_bare)
    return Trust(distrusted, weight.astype(np.float32), capitals, is_bare, is_reliable_asr)


def has_marks_on_both_sides(marks: Ints, reach: int) -> Flags:
    """Returns, for the gap after each word, whether there is a mark within `reach` words on both sides.

    A mark in the gap itself counts as being on the left.
    """
    among: Flags = (count_flags_nearby(marks > 0, -reach, 1) > 0) & (
        count_flags_nearby(marks > 0, 1, reach + 1) > 0
    )
    return among


def _weight_of_missing_marks(marks: Ints, open_gaps: Flags) -> tuple[float, Floats]:
    """Returns the weight of a missing mark as an error: in the whole text, and locally around each word."""
    commas, signs = marks == Mark.COMMA, (marks != Mark.NONE) & ~open_gaps
    looks_human_overall = max(commas.sum() * WORDS_PER_COMMA, signs.sum() * _WORDS_PER_SIGN) >= len(marks)
    near_commas, near_signs, near_words = (
        count_flags_nearby(flags, -_LOCAL_WORDS, _LOCAL_WORDS + 1)
        for flags in (commas, signs, np.ones_like(commas))
    )
    looks_human_locally = (
        np.maximum(near_commas * WORDS_PER_COMMA, near_signs * _WORDS_PER_SIGN) >= near_words
    )
    return _MISSING_MARK_WEIGHT if looks_human_overall else 1.0, np.where(
        looks_human_locally, _MISSING_MARK_WEIGHT, 1
    ).astype(np.float32)


def _stray_capital_error_rate(evidence: Evidence, open_gaps: Flags, cases: Floats) -> float:
    """Returns the extra error rate from wrong capitals: common words capitalised alone in mid-sentence."""
    in_mid_sentence = open_gaps & ~ENDS[evidence.mark] & (evidence.boundary == Boundary.NONE)
    capitals = in_mid_sentence[:-1] & (evidence.case[1:] == Case.TITLE)
    # Count only isolated capitals, because several capitalised words in a row may be a title.
    alone = count_flags_nearby(evidence.case != Case.LOWER, -1, 2) == 1
    share, _ = _overall_and_local_shares(capitals & (alone & (cases[:, Case.LOWER] > _SURE))[1:], capitals)
    return float(np.clip(share - _USUAL_WRONG_CAPITALS, 0, _MAX_CAPITAL_ERROR_RATE))


def _overall_and_local_shares(part: Flags, whole: Flags) -> tuple[float, Floats]:
    """Returns the smoothed ratio of `part` flags to `whole` flags: overall, and around each word."""
    overall = float(part.sum() + _PRIOR_MARKS * _PRIOR_SHARE) / float(whole.sum() + _PRIOR_MARKS)
    parts, wholes = (count_flags_nearby(flags, -_LOCAL_WORDS, _LOCAL_WORDS + 1) for flags in (part, whole))
    local = (parts + _LOCAL_PRIOR_MARKS * overall) / (wholes + _LOCAL_PRIOR_MARKS)
    return overall, local.astype(np.float32)


def count_flags_nearby(flags: Flags, start: int, stop: int) -> Ints:
    """Returns, for each index i, the number of true values from i + `start` up to i + `stop` (exclusive)."""
    before, places = np.concatenate([[0], np.cumsum(flags)]), np.arange(len(flags))
    counts: Ints = before.take(places + stop, mode="clip") - before.take(places + start, mode="clip")
    return counts
