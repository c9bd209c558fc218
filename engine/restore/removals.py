"""Taking out fillers, repeats and abandoned starts, so that the marks and capitals around them are right."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.restore.casing import Casing, Opening
from engine.restore.gaps import Mark
from engine.restore.marks import Marks
from engine.restore.word_inputs import Boundary, Floats, Ints
from engine.restore.wording import Wording
from engine.restore.words import FILLERS, Kind
from engine.transcript.suggestion import Feature, State, Suggestion

TO_REMOVE = 0.5
_REACH = 10
"""How many kept words on each side decide whether a comma is still wanted."""
_MEANT_TWICE = frozenset("blah bye far ha had long many much never really very".split())
_MAYBE_TWICE = frozenset("do her is no that".split())
"""Words that good English doubles. The first are left, and the second are removed only with doubt."""
_DOUBTFUL = 0.6
_SURE_END = 0.6
"""A word that is this likely to end its sentence was not abandoned."""
_PLAIN_GAP = set(" ,.?-–—…")


@dataclass(frozen=True, slots=True)
class _Run:
    first: int
    last: int
    confidence: float


class Removals:
    def __init__(
        self, words: Wording, marks: Marks, casing: Casing, unmarked: Callable[[Ints], Floats]
    ) -> None:
        """`unmarked` gives the chance of no mark after each word of some windows, read without marks."""
        self._words, self._marks, self._casing, self._unmarked = words, marks, casing, unmarked
        self.chances = np.zeros(len(words))
        starts, speech = np.array(words.starts), words.speech
        self._free = (words.kinds != Kind.FOREIGN) & (speech.start <= starts) & (starts < speech.end)
        self._gone = np.zeros(len(words), np.bool_)
        for item in speech.standing:
            if item.feature is Feature.DISFLUENCIES:
                covered = slice(*np.searchsorted(starts, [item.start, item.end]))
                self._free[covered], self._gone[covered] = False, item.state is State.ACCEPTED
        self._reached = 0
        self._taken_to = 0
        self.openings: dict[int, Opening] = {}
        """For words that open a sentence once those before them are gone."""

    def suggestions(self, at: slice) -> list[Suggestion]:
        runs = self._runs(at)
        spare = self._spare_commas([run for run in runs if self._follows_comma(run)])
        return [self._removal(run, run.first in spare) for run in runs]

    def _runs(self, at: slice) -> list[_Run]:
        """The runs that start here. One may end a little further on."""
        removed, runs = (self.chances >= TO_REMOVE) & self._free, []
        for index in (np.flatnonzero(removed[at.start :]) + at.start).tolist():
            removed[index] = self._free[index] = not self._is_meant(index)
        for first in (np.flatnonzero(removed[at]) + at.start).tolist():
            if first < self._reached:
                continue
            last = first
            while self._is_plain(last) and removed[last + 1] and self._marks.chosen[last] < Mark.PERIOD:
                last += 1
            self._reached = last + 1
            confidence = round(float(self.chances[first : last + 1].mean()), 3)
            if first == last and self._doubled(first) in _MAYBE_TWICE:
                confidence = min(confidence, _DOUBTFUL)
            runs.append(_Run(first, last, confidence))
        return runs

    def _is_meant(self, index: int) -> bool:
        """Whether the word is doubled on purpose, or ends its sentence and so was not abandoned."""
        if doubled := self._doubled(index):
            return doubled in _MEANT_TWICE
        ends = self._marks.chosen[index] >= Mark.PERIOD and self._marks.ending[index] > _SURE_END
        return bool(ends) and not FILLERS.fullmatch(self._words.forms[index].lower())

    def _doubled(self, index: int) -> str:
        """The word, if the next one is the same."""
        word, *following = (form.lower() for form in self._words.forms[index : index + 2])
        return word if following == [word] else ""

    def _is_plain(self, index: int) -> bool:
        """Whether the gap after the word lies inside a paragraph, and holds nothing that has to be kept."""
        return (
            index >= 0
            and not self._words.ends_turn[index]
            and _PLAIN_GAP.issuperset(self._words.between[index])
        )

    def _follows_comma(self, run: _Run) -> bool:
        inside = (
            self._is_plain(run.first - 1)
            and self._is_plain(run.last)
            and self._marks.chosen[run.last] < Mark.PERIOD
        )
        return inside and self._marks.chosen[run.first - 1] == Mark.COMMA and self._words.open[run.first - 1]

    def _spare_commas(self, runs: list[_Run]) -> set[int]:
        """The runs whose comma before them was only there for their sake, as in "I think, um, that"."""
        if not runs:
            return set()
        kept = np.flatnonzero(~((self.chances >= TO_REMOVE) & self._free | self._gone))
        size = min(2 * _REACH, len(kept))
        if not size:
            return set()
        places = (np.searchsorted(kept, [run.first for run in runs]) - 1).clip(min=0)
        starts = (places - _REACH + 1).clip(0, len(kept) - size)
        chances = self._unmarked(kept[starts[:, None] + np.arange(size)])[
            np.arange(len(runs)), places - starts
        ]
        return {run.first for run, chance in zip(runs, chances, strict=True) if chance > 0.6}

    def _removal(self, run: _Run, spare_comma: bool) -> Suggestion:
        words, marks = self._words, self._marks
        first, last, before = run.first, run.last, run.first - 1
        start, end, after = words.starts[first], words.ends[last], words.between[last]
        opening = self._casing.opening(first) or self.openings.get(first)
        opens = (opening is not None and opening.opens) or before < 0 or marks.chosen[before] >= Mark.PERIOD
        plain_after = len(after) - len(after.lstrip("".join(_PLAIN_GAP)))
        goes_on = self._is_plain(last) and marks.chosen[last] < Mark.PERIOD
        joins_before = not opens and self._is_plain(before) and words.ends[before] >= self._taken_to

        takes_gap_before = joins_before and (spare_comma or not goes_on)
        if takes_gap_before:
            start = words.ends[before] + words.gaps[before].dotted
            keeps_mark = marks.given[last] >= Mark.PERIOD or (words.gaps[last].trails and not goes_on)
            end += 0 if keeps_mark else len(after[:plain_after].rstrip(" "))
        else:
            end += plain_after
            ends_line = (
                words.evidence.boundary[last] >= Boundary.PARAGRAPH and not after[plain_after:].strip()
            )
            if (
                ends_line
                and start > self._taken_to
                and self._is_plain(before)
                and words.between[before].endswith(" ")
            ):
                start -= 1
        self._taken_to = end

        following = int(words.following[last])
        if opening and opening.opens and following >= 0 and marks.chosen[last] < Mark.PERIOD:
            self.openings[following] = Opening(min(run.confidence, opening.confidence), Feature.DISFLUENCIES)
        return Suggestion(
            Feature.DISFLUENCIES,
            start,
            words.speech.text[start:end],
            "",
            run.confidence,
            before_name=following >= 0 and bool(self._casing.named[following]),
            takes_gap_before=takes_gap_before,
        )
