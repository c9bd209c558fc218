"""Compares restored text with the reference, letter by letter."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import DamerauLevenshtein

from engine.arrays import Flags, Ints
from engine.errors import StetError
from engine.evaluation.counts import Counts, calibration_error
from engine.evaluation.labels import LetterLabels, gaps_by_letter, letter_positions, read_labels
from engine.evaluation.stripping import Sample, StripOptions
from engine.text.marks import Mark
from engine.transcript.features import DEFAULT_FEATURES, Feature
from engine.transcript.model import Transcript
from engine.transcript.view import render, suggestions_in_effect

ALL_MARKS = "all marks"
MARK_CLASSES = {Mark.COMMA: "comma", Mark.PERIOD: "period", Mark.QUESTION: "question"}
CLASSES = {
    "space": Feature.SPACES,
    "comma": Feature.COMMAS,
    "period": Feature.PERIODS,
    "question": Feature.QUESTIONS,
    ALL_MARKS: None,
    "capital": Feature.CAPITALS,
    "apostrophe": Feature.APOSTROPHES,
}

_DISTANCE_CHUNK = 100
_WHITE_SPACE = re.compile(r"\s+")


@dataclass(frozen=True)
class Comparison:
    expected: LetterLabels
    output: LetterLabels
    classes: tuple[str, ...]
    """The keys of `CLASSES` that are scored: those stripped from the input that the engine was to restore."""
    places: Flags
    """True for each letter that is scored: all of them if spaces were stripped, or else each word's last."""
    proposals: tuple[tuple[float, bool], ...] = ()
    """For each suggested punctuation mark, its confidence and whether it is correct."""

    @cached_property
    def counts(self) -> dict[str, Counts]:
        return {
            name: Counts(*self.counts_per_run(name, np.zeros(1, int))[0].tolist()) for name in self.classes
        }

    def counts_per_run(self, name: str, starts: Ints) -> Ints:
        """Splits the letters into runs at the indices `starts`. Returns a row of `Counts` fields per run."""
        wanted, predicted = (
            self._class_per_letter(self.expected, name),
            self._class_per_letter(self.output, name),
        )
        wrong = wanted != predicted
        fields = (~wrong & (wanted > 0), wrong & (predicted > 0), wrong & (wanted > 0), wrong, self.places)
        return np.stack([np.add.reduceat(field, starts, dtype=np.int64) for field in fields], axis=-1)

    def _class_per_letter(self, labels: LetterLabels, name: str) -> Ints:
        """Returns each letter's label in the class `name`, which is 0 where the letter lacks that class."""
        if name in ("space", "capital", "apostrophe"):
            return np.asarray(getattr(labels, f"{name}s"), np.int8)
        marks = [
            mark
            for mark, mark_class in MARK_CLASSES.items()
            if mark_class in self.classes and name in (mark_class, ALL_MARKS)
        ]
        return np.where(np.isin(labels.marks, marks), labels.marks, 0)

    @property
    def confusion(self) -> Ints:
        """The confusion matrix of marks, with the reference in rows and the output in columns."""
        size = len(Mark)
        cells = np.bincount(self.expected.marks * size + self.output.marks, minlength=size * size)
        cells[0] = np.count_nonzero(self.places & (self.expected.marks == 0) & (self.output.marks == 0))
        return cells.reshape(size, size)

    @property
    def calibration_error(self) -> float | None:
        return calibration_error(self.proposals)

    @cached_property
    def word_starts(self) -> Ints:
        """The letter indices at which the reference's words start."""
        positions, text = self.expected.positions, self.expected.text
        spaces = [match.start() for match in _WHITE_SPACE.finditer(text)]
        return np.unique(np.searchsorted(positions, [0, *spaces]))

    @property
    def turns(self) -> int:
        return self.expected.text.count("\n") + 1

    @cached_property
    def distance(self) -> int:
        """The Damerau-Levenshtein distance between the output and the reference, in characters.

        The cost is quadratic in the length, so the distance is summed over short chunks. Both texts have the
        same letters, and the chunks are cut where their punctuation agrees too.
        """
        differ = np.diff(self.expected.positions) != np.diff(self.output.positions)
        differ |= (self.expected.marks != self.output.marks)[:-1]
        nearby = np.convolve(np.append(differ, True), np.ones(7, int))[3:-3]
        chunk_starts = range(_DISTANCE_CHUNK, len(nearby), _DISTANCE_CHUNK)
        cuts = [start + int(nearby[start : start + _DISTANCE_CHUNK].argmin()) for start in chunk_starts]
        return sum(
            DamerauLevenshtein.distance(self.expected.between(start, end), self.output.between(start, end))
            for start, end in pairwise([0, *cuts, len(nearby)])
        )


def compare_transcripts(
    samples: Sequence[Sample],
    restored: Sequence[Transcript],
    stripping: StripOptions,
    features: Set[Feature] = DEFAULT_FEATURES,
) -> Comparison:
    """Scores each transcript in `restored` against the expected text of the matching sample."""
    turns = [turn for transcript in restored for turn in transcript.turns]
    given = "\n".join(turn.text for sample in samples for turn in sample.given.turns)
    texts = ("".join(render(block, features).text for block in turn.blocks) for turn in turns)
    output = "\n".join(_WHITE_SPACE.sub(" ", text).strip() for text in texts)
    expected = "\n".join(sample.expected for sample in samples if sample.expected)
    comparison = compare_texts(given, expected, output, stripping, features)

    letters_before, start, proposals = letter_positions(given), 0, []
    for turn in turns:
        for block in turn.blocks:
            for _, suggestion in suggestions_in_effect(block, features):
                if suggestion.is_mark and suggestion.proposed:
                    letter = letters_before.searchsorted(start + suggestion.start) - 1
                    wanted = comparison.expected.marks[letter]
                    proposals.append((suggestion.confidence, Mark(wanted).sign == suggestion.proposed))
            start += len(block.text)
        start += 1
    return replace(comparison, proposals=tuple(proposals))


def compare_texts(
    given: str, expected: str, output: str, stripping: StripOptions, features: Set[Feature] = DEFAULT_FEATURES
) -> Comparison:
    """Scores `output` against `expected`. Marks and spaces already in the input `given` are not scored."""
    cased = expected != expected.lower()
    classes = scored_classes(features if cased else features - {Feature.CAPITALS}, stripping)
    output = output if cased else output.lower()
    gaps = gaps_by_letter(given)
    wanted, predicted = read_labels(expected, gaps), read_labels(output, gaps)
    if len(wanted.positions) != len(predicted.positions):
        raise StetError("the output has other letters than the reference, so the two can't be compared")
    if Feature.QUESTIONS not in features:
        wanted = replace(wanted, marks=np.minimum(wanted.marks, Mark.PERIOD.value))
    places = np.full(len(wanted.positions), stripping.everything)
    places[[-1, *(offset for offset, gap in gaps.items() if _WHITE_SPACE.search(gap))]] = True
    return Comparison(wanted, predicted, classes, places)


def scored_classes(features: Set[Feature], stripping: StripOptions) -> tuple[str, ...]:
    scored = features if stripping.everything else features - {Feature.SPACES, Feature.APOSTROPHES}
    has_marks = any(CLASSES[name] in scored for name in MARK_CLASSES.values())
    return tuple(name for name, feature in CLASSES.items() if (feature in scored if feature else has_marks))
