"""Judging, stretch by stretch, how far the marks that a text came with can be trusted.

A person's marks are shown to the taggers, which then change hardly any. A recogniser's are hidden from them,
and count only as one more opinion, unless they are as sound as a person's.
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
"""The chance from which a tagger counts as sure that a gap has a mark, or that it has none."""
CLOSE_BY = 14
"""In words. With marks so near on both sides, a gap that has none was left so by whoever set them."""
_STRETCH = 400
PUNCTUATED = 30
"""In words to each side: how far a stretch reaches, and how near marks must be for a gap not to be bare."""
_PRIOR_MARKS, _PRIOR_SHARE = 40, 0.04
"""A share of faults starts as if so many marks had shown that share. In a page or two, chance alone can
make a person look like a recogniser."""
_PRIOR_OF_A_STRETCH = 15
"""The same for a stretch, which starts from the whole text's share."""
_MOST_IN_PROSE, _MOST_IN_CUES, _MOST_IN_A_STRETCH = 0.27, 0.18, 0.45
"""The rates of faults that a person's marks stay under. Cues are more often a machine's, so less will do."""
_USUAL_STRAYS, _MOST_FOR_STRAYS = 0.06, 0.16
"""The share of stray capitals that a person's text may have, and the most that more add to its rate of
faults. A text with many headings or defined terms is not to be doubted for those alone."""
WORDS_A_COMMA, _WORDS_A_SIGN, _LOOSE_STYLE = 25, 300, 0.5
"""Recognisers that lose marks set few commas, and no dashes, colons or quotation marks. Where either comes
this often, a missing mark is as likely a transcriber's loose style, and counts for only this much."""
_UNLIKELY_END, _MOST_UNLIKELY, _MOST_UNLIKELY_ELSEWHERE = 0.2, 0.06, 0.15
"""A recogniser's marks are sound if few of its stops stand where an end is less likely than the first number.
In English, Whisper has about one in a hundred, and recognisers that go by pauses over one in ten. The taggers
of other languages are weaker, and find up to the last share in a person's text."""
_RATES, _WEIGHTS = (0.03, 0.15), (2.0, 1.0)
"""The fewer faults a recogniser's marks show, the more they weigh."""
_LOST_TO_STRAYS = 0.7
"""The share of their weight that its capitals lose if many are strays."""


@dataclass(frozen=True)
class Trust:
    """The arrays have an entry for each word."""

    doubted: Flags
    """Its mark and case are taken for a recogniser's."""
    weight: Floats
    """What that recogniser's choice adds to the logit of a mark. It is 0 where it set no marks at all."""
    capitals: float = 1.0
    """How much its capitals weigh, from 0 to 1."""
    is_bare: bool = False
    """The text has too few marks for them to be a person's."""
    sound: Flags | bool = False
    """A recogniser set its mark, but so well that the words alone give no better ones."""

    @classmethod
    def full(cls, length: int) -> "Trust":
        return cls(np.zeros(length, np.bool_), np.zeros(length, np.float32))

    def sparing_sound_marks(self) -> "Trust":
        """The same, with sound marks trusted as a person's are."""
        unsound = np.logical_not(self.sound)
        return replace(self, doubted=self.doubted & unsound, weight=self.weight * unsound)

    @property
    def verdict(self) -> Verdict | None:
        if self.doubted.any():
            return Verdict.RECOGNISER if self.doubted.all() else Verdict.MIXED
        return None if self.is_bare else Verdict.PERSON


def judge(
    evidence: Evidence, open_gaps: Flags, marks: Floats, cases: Floats | None, marks_by: MarksBy
) -> Trust:
    """`marks` and `cases` are a tagger's chances, from the text without its marks and case.

    The rate of faults is the share of sure marks that are missing, plus the share of stops that are false.
    For the whole text, stray capitals add to it if there are `cases`.
    """
    given, unmarked = evidence.mark, marks[:, Mark.NONE]
    punctuated = among_marks(given, PUNCTUATED)
    due, stops = (unmarked < 1 - _SURE) & punctuated & open_gaps, ENDS[given] & open_gaps
    missing, false = _shares(due & (given == Mark.NONE), due), _shares(stops & (unmarked > _SURE), stops)
    strays = 0.0 if cases is None else _strays(evidence, open_gaps, cases)
    in_whole, in_stretch = _worth_of_missing(given, open_gaps)
    overall, local = in_whole * missing[0] + false[0] + strays, missing[1] + false[1]
    most = _MOST_IN_CUES if Boundary.CUE in evidence.boundary else _MOST_IN_PROSE
    damaged = (in_stretch * missing[1] + false[1] > _MOST_IN_A_STRETCH) | (overall > most)
    doubted = damaged | (marks_by is MarksBy.RECOGNISER)
    weight = np.interp(local, _RATES, _WEIGHTS) * (doubted & (punctuated | (given != Mark.NONE)))
    capitals = 1 - _LOST_TO_STRAYS * strays / _MOST_FOR_STRAYS
    is_bare = bool(np.count_nonzero(given) * PUNCTUATED < len(given))
    unlikely = stops & (marks[:, ENDS].sum(axis=1) < _UNLIKELY_END)
    allowed = (_MOST_UNLIKELY_ELSEWHERE if cases is None else _MOST_UNLIKELY) * stops.sum()
    sound = doubted & ~damaged & (unlikely.sum() <= allowed and not is_bare)
    return Trust(doubted, weight.astype(np.float32), capitals, is_bare, sound)


def among_marks(marks: Ints, reach: int) -> Flags:
    """For each gap, whether a mark is within reach on both sides. One in the gap counts as before it."""
    among: Flags = (counts_near(marks > 0, -reach, 1) > 0) & (counts_near(marks > 0, 1, reach + 1) > 0)
    return among


def _worth_of_missing(marks: Ints, open_gaps: Flags) -> tuple[float, Floats]:
    """What a missing mark counts for as a fault: in the whole text, and in the stretch around each word."""
    commas, signs = marks == Mark.COMMA, (marks != Mark.NONE) & ~open_gaps
    is_loose = max(commas.sum() * WORDS_A_COMMA, signs.sum() * _WORDS_A_SIGN) >= len(marks)
    near_commas, near_signs, near_words = (
        counts_near(flags, -_STRETCH, _STRETCH + 1) for flags in (commas, signs, np.ones_like(commas))
    )
    loose = np.maximum(near_commas * WORDS_A_COMMA, near_signs * _WORDS_A_SIGN) >= near_words
    return _LOOSE_STYLE if is_loose else 1.0, np.where(loose, _LOOSE_STYLE, 1).astype(np.float32)


def _strays(evidence: Evidence, open_gaps: Flags, cases: Floats) -> float:
    """What lone capitals on common words inside a sentence add to the rate of faults."""
    goes_on = open_gaps & ~ENDS[evidence.mark] & (evidence.boundary == Boundary.NONE)
    capitals = goes_on[:-1] & (evidence.case[1:] == Case.TITLE)
    # A capital among others may be part of a title.
    alone = counts_near(evidence.case != Case.LOWER, -1, 2) == 1
    share, _ = _shares(capitals & (alone & (cases[:, Case.LOWER] > _SURE))[1:], capitals)
    return float(np.clip(share - _USUAL_STRAYS, 0, _MOST_FOR_STRAYS))


def _shares(part: Flags, whole: Flags) -> tuple[float, Floats]:
    """In the whole text, and in the stretch around each word."""
    overall = float(part.sum() + _PRIOR_MARKS * _PRIOR_SHARE) / float(whole.sum() + _PRIOR_MARKS)
    parts, wholes = (counts_near(flags, -_STRETCH, _STRETCH + 1) for flags in (part, whole))
    local = (parts + _PRIOR_OF_A_STRETCH * overall) / (wholes + _PRIOR_OF_A_STRETCH)
    return overall, local.astype(np.float32)


def counts_near(flags: Flags, start: int, stop: int) -> Ints:
    """How many flags are set from `start` to `stop`, counted from each place."""
    before, places = np.concatenate([[0], np.cumsum(flags)]), np.arange(len(flags))
    counts: Ints = before.take(places + stop, mode="clip") - before.take(places + start, mode="clip")
    return counts
