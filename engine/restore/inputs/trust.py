"""Judges how far a text's existing punctuation can be trusted, for each part of the text.

A person's marks are shown to the taggers, which then change hardly any. ASR marks are hidden from them, and
count only as one more scorer, unless they are as good as a person's.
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
"""The probability from which a tagger counts as sure that a gap has a mark, or that it has none."""
CLOSE_BY = 14
"""If marks are within this many words on both sides, an unmarked gap is taken to be intentional."""
_STRETCH = 400
PUNCTUATED = 30
"""Words on each side: `_STRETCH` for local error rates, and `PUNCTUATED` for a gap to count as punctuated."""
_PRIOR_MARKS, _PRIOR_SHARE = 40, 0.04
"""The prior of an error rate, as a count of marks and their rate. It steadies the rate of a short text."""
_PRIOR_OF_A_STRETCH = 15
"""The weight, in marks, of the whole text's error rate as the prior of a local rate."""
_MOST_IN_PROSE, _MOST_IN_CUES, _MOST_IN_A_STRETCH = 0.27, 0.18, 0.45
"""The highest error rates of a person's marks. The limit is lower in subtitles, which are often automatic."""
_USUAL_STRAYS, _MOST_FOR_STRAYS = 0.06, 0.16
"""The share of stray capitals that is normal for a person, and the most that more add to the error rate.

The cap keeps a text with many headings or defined terms from being distrusted for those alone.
"""
WORDS_PER_COMMA, _WORDS_PER_SIGN, _LOOSE_STYLE = 25, 300, 0.5
"""With a comma or another sign per this many words, a missing mark counts as only `_LOOSE_STYLE` errors.

ASR that loses marks sets few commas, and no dashes, colons or quotation marks.
"""
_UNLIKELY_END, _MOST_UNLIKELY, _MOST_UNLIKELY_ELSEWHERE = 0.2, 0.06, 0.15
"""ASR marks are sound if few of their periods are where an end is less likely than `_UNLIKELY_END`.

In English, Whisper has about 1% of those, and systems that go by pauses over 10%. The taggers of other
languages are weaker, and find up to `_MOST_UNLIKELY_ELSEWHERE` in a person's text.
"""
_RATES, _WEIGHTS = (0.03, 0.15), (2.0, 1.0)
"""Interpolates from the error rate of ASR marks to their weight: the fewer errors, the more they weigh."""
_LOST_TO_STRAYS = 0.7
"""The share of their weight that ASR capitals lose if many are strays."""


@dataclass(frozen=True)
class Trust:
    """How far the text's own marks and capitals are trusted. The arrays have an entry for each word."""

    distrusted: Flags
    """Whether the word's mark and case are taken to come from ASR, and so are chosen afresh."""
    weight: Floats
    """What the ASR's mark adds to that mark's logit. It is 0 in passages that have no marks at all."""
    capitals: float = 1.0
    """The weight of the ASR's capitals, from 0 to 1."""
    is_bare: bool = False
    """Whether the text has too few marks for them to be a person's."""
    sound: Flags | bool = False
    """Whether the word's mark is from ASR, but so good that the words alone give no better one."""

    @classmethod
    def full(cls, length: int) -> "Trust":
        return cls(np.zeros(length, np.bool_), np.zeros(length, np.float32))

    def trusting_reliable_asr_marks(self) -> "Trust":
        """Returns a copy in which sound ASR marks are trusted like a person's."""
        unsound = np.logical_not(self.sound)
        return replace(self, distrusted=self.distrusted & unsound, weight=self.weight * unsound)

    @property
    def verdict(self) -> Verdict | None:
        if self.distrusted.any():
            return Verdict.RECOGNISER if self.distrusted.all() else Verdict.MIXED
        return None if self.is_bare else Verdict.PERSON


def judge_existing_marks(
    evidence: Evidence, open_gaps: Flags, marks: Floats, cases: Floats | None, marks_by: MarksBy
) -> Trust:
    """Judges a text's marks by a tagger's probabilities `marks` and `cases` for the unpunctuated text.

    The error rate is the share of sure marks that are missing, plus the share of periods that are false. For
    the whole text, stray capitals add to it if there are `cases`.
    """
    given, unmarked = evidence.mark, marks[:, Mark.NONE]
    punctuated = has_marks_on_both_sides(given, PUNCTUATED)
    due, stops = (unmarked < 1 - _SURE) & punctuated & open_gaps, ENDS[given] & open_gaps
    missing, false = (
        _overall_and_local_shares(due & (given == Mark.NONE), due),
        _overall_and_local_shares(stops & (unmarked > _SURE), stops),
    )
    strays = 0.0 if cases is None else _stray_capital_error_rate(evidence, open_gaps, cases)
    in_whole, in_stretch = _weight_of_missing_marks(given, open_gaps)
    overall, local = in_whole * missing[0] + false[0] + strays, missing[1] + false[1]
    most = _MOST_IN_CUES if Boundary.CUE in evidence.boundary else _MOST_IN_PROSE
    damaged = (in_stretch * missing[1] + false[1] > _MOST_IN_A_STRETCH) | (overall > most)
    distrusted = damaged | (marks_by is MarksBy.RECOGNISER)
    weight = np.interp(local, _RATES, _WEIGHTS) * (distrusted & (punctuated | (given != Mark.NONE)))
    capitals = 1 - _LOST_TO_STRAYS * strays / _MOST_FOR_STRAYS
    is_bare = bool(np.count_nonzero(given) * PUNCTUATED < len(given))
    unlikely = stops & (marks[:, ENDS].sum(axis=1) < _UNLIKELY_END)
    allowed = (_MOST_UNLIKELY_ELSEWHERE if cases is None else _MOST_UNLIKELY) * stops.sum()
    sound = distrusted & ~damaged & (unlikely.sum() <= allowed and not is_bare)
    return Trust(distrusted, weight.astype(np.float32), capitals, is_bare, sound)


def has_marks_on_both_sides(marks: Ints, reach: int) -> Flags:
    """For each gap, whether a mark is within reach on both sides. One in the gap counts as before it."""
    among: Flags = (count_flags_nearby(marks > 0, -reach, 1) > 0) & (
        count_flags_nearby(marks > 0, 1, reach + 1) > 0
    )
    return among


def _weight_of_missing_marks(marks: Ints, open_gaps: Flags) -> tuple[float, Floats]:
    """Returns the weight of a missing mark as an error: in the whole text, and locally around each word."""
    commas, signs = marks == Mark.COMMA, (marks != Mark.NONE) & ~open_gaps
    is_loose = max(commas.sum() * WORDS_PER_COMMA, signs.sum() * _WORDS_PER_SIGN) >= len(marks)
    near_commas, near_signs, near_words = (
        count_flags_nearby(flags, -_STRETCH, _STRETCH + 1) for flags in (commas, signs, np.ones_like(commas))
    )
    loose = np.maximum(near_commas * WORDS_PER_COMMA, near_signs * _WORDS_PER_SIGN) >= near_words
    return _LOOSE_STYLE if is_loose else 1.0, np.where(loose, _LOOSE_STYLE, 1).astype(np.float32)


def _stray_capital_error_rate(evidence: Evidence, open_gaps: Flags, cases: Floats) -> float:
    """Returns what lone capitals on common words inside a sentence add to the error rate."""
    goes_on = open_gaps & ~ENDS[evidence.mark] & (evidence.boundary == Boundary.NONE)
    capitals = goes_on[:-1] & (evidence.case[1:] == Case.TITLE)
    # A capitalised word next to other capitalised words may be part of a title.
    alone = count_flags_nearby(evidence.case != Case.LOWER, -1, 2) == 1
    share, _ = _overall_and_local_shares(capitals & (alone & (cases[:, Case.LOWER] > _SURE))[1:], capitals)
    return float(np.clip(share - _USUAL_STRAYS, 0, _MOST_FOR_STRAYS))


def _overall_and_local_shares(part: Flags, whole: Flags) -> tuple[float, Floats]:
    """Returns the smoothed share of `whole` that is `part`: in the whole text, and locally around each
    word."""
    overall = float(part.sum() + _PRIOR_MARKS * _PRIOR_SHARE) / float(whole.sum() + _PRIOR_MARKS)
    parts, wholes = (count_flags_nearby(flags, -_STRETCH, _STRETCH + 1) for flags in (part, whole))
    local = (parts + _PRIOR_OF_A_STRETCH * overall) / (wholes + _PRIOR_OF_A_STRETCH)
    return overall, local.astype(np.float32)


def count_flags_nearby(flags: Flags, start: int, stop: int) -> Ints:
    """For each index i, counts the set flags from i + `start` up to i + `stop`."""
    before, places = np.concatenate([[0], np.cumsum(flags)]), np.arange(len(flags))
    counts: Ints = before.take(places + stop, mode="clip") - before.take(places + start, mode="clip")
    return counts
