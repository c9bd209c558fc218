"""Corrupts clean training windows in the ways that ASR systems, captioners and people do."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Floats, Ints
from engine.restore.inputs.evidence import ENDS, Boundary
from engine.text.marks import Mark
from engine.text.words import Case


class Damage(IntEnum):
    """The ways in which a training window can lose or alter its marks and capitals."""

    BARE = 0
    """The window has no marks and no capitals."""
    UNTOUCHED = 1
    PARTLY_BARE = 2
    """Part of the window loses its marks and capitals."""
    PATCHY = 3
    """Some marks are lost at random."""
    CAPTIONS = 4
    """Like captions: false periods at cues and pauses, missed periods, few commas, and all-caps runs."""
    CAPITALS_ONLY = 5
    NAMES_ONLY = 6
    MARKS_ONLY = 7
    SHOUTED = 8


DAMAGE_SHARES = (0.66, 0.085, 0.06, 0.04, 0.075, 0.015, 0.025, 0.01, 0.03)
"""The share of training windows that get each kind of `Damage`, in its order."""


class BatchRandom:
    """Draws random flags and numbers for a batch of shape (windows, words)."""

    def __init__(self, rng: np.random.Generator, shape: tuple[int, ...]) -> None:
        self.rng = rng
        self.shape = shape

    def window_flags(self, probability: float | NDArray[np.float64]) -> Flags:
        """Draws a flag for each window, which is true with this probability."""
        return self.rng.random((self.shape[0], 1)) < probability

    def word_flags(self, probability: float | NDArray[np.float64]) -> Flags:
        """Draws a flag for each word, which is true with this probability."""
        return self.rng.random(self.shape) < probability

    def per_window(self, low: float, high: float) -> NDArray[np.float64]:
        """Draws a uniform random number for each window. Used as a probability, 0 or less means never."""
        return self.rng.uniform(low, high, (self.shape[0], 1))


def draw_cue_ends(draw: BatchRandom, mark: Ints) -> Flags:
    """Returns, for each word, whether a simulated subtitle cue ends after it.

    In half the windows a cue may end after any word. In the others it mostly ends at a punctuation mark.
    """
    probability_by_mark = np.array([0.045, 0.2, 0.55, 0.6])[mark] * draw.per_window(0.5, 1.5)
    return draw.word_flags(np.where(draw.window_flags(0.5), draw.per_window(0.08, 0.18), probability_by_mark))


def with_fewer_commas(draw: BatchRandom, mark: Ints) -> Ints:
    """Drops commas from some windows, to imitate writers who use fewer. This is style, not an error."""
    return np.where((mark == Mark.COMMA) & draw.word_flags(draw.per_window(-0.6, 0.6)), Mark.NONE, mark)


def corrupt(
    draw: BatchRandom,
    damage: Ints,
    mark: Ints,
    written_case: Ints,
    mid_sentence_case: Ints,
    boundary: Ints,
    pause: Floats,
) -> tuple[Ints, Ints]:
    """Returns the mark after each word and each word's case, as a file with this `damage` would have them.

    `damage` has a `Damage` for each window. The other arrays describe each word of the clean text. `boundary`
    gives the kind of break after the word, such as the end of a subtitle cue, and `pause` the seconds after
    it.
    """
    steps = draw.shape[1]
    ends, commas = ENDS[mark], mark == Mark.COMMA
    at_cue = boundary == Boundary.CUE

    edge, length = draw.per_window(-0.2, 1) * steps, draw.per_window(0.3, 2) * steps
    bare_part = ((np.arange(steps) >= edge) & (np.arange(steps) < edge + length)) ^ draw.window_flags(0.5)
    lost = draw.word_flags(np.where(commas, draw.per_window(0.3, 1), draw.per_window(0.1, 0.8)))

    false_stops = ~ends & draw.word_flags(
        np.where(at_cue, draw.per_window(-0.2, 1.1), draw.per_window(0.005, 0.05) * (1 + 3 * commas))
    )
    false_stops |= ~ends & (pause > draw.per_window(0.2, 1)) & draw.word_flags(draw.per_window(-0.5, 0.9))
    missed = draw.word_flags(
        np.where(
            commas,
            draw.per_window(0.2, 1),
            np.where(boundary > 0, draw.per_window(-0.2, 0.7), draw.per_window(0, 0.35)),
        )
    )
    captions = np.where(missed, Mark.NONE, mark)
    captions[false_stops | ((captions == Mark.QUESTION) & draw.word_flags(draw.per_window(0, 1.3)))] = (
        Mark.PERIOD
    )
    inner_periods = (captions == Mark.PERIOD) & ends & (boundary == 0)
    captions[inner_periods & draw.word_flags(draw.per_window(0, 0.15))] = Mark.COMMA

    captions[bare_part & draw.window_flags(0.15)] = Mark.NONE

    keeps_marks = np.isin(damage, (Damage.UNTOUCHED, Damage.MARKS_ONLY))
    keeps_marks |= (damage == Damage.SHOUTED) & draw.window_flags(0.5)
    keeps_marks = (
        keeps_marks | ((damage == Damage.PARTLY_BARE) & ~bare_part) | ((damage == Damage.PATCHY) & ~lost)
    )
    given = np.where(damage == Damage.CAPTIONS, captions, np.where(keeps_marks, mark, Mark.NONE))

    capital_follows = ENDS[given] | (boundary >= Boundary.PARAGRAPH)
    capital_follows |= (damage == Damage.CAPTIONS) & (
        (at_cue & draw.window_flags(0.6)) | draw.word_flags(0.008)
    )
    capital_follows |= (damage == Damage.PATCHY) & ends & draw.word_flags(draw.per_window(-0.5, 1.2))
    names = np.where(
        draw.word_flags(draw.per_window(-0.5, 0.5)), Case.LOWER, np.maximum(mid_sentence_case, Case.LOWER)
    )
    derived = np.where(np.roll(capital_follows, 1, axis=1) & (names == Case.LOWER), Case.TITLE, names)
    derived[:, 0] = written_case[:, 0]
    as_written = np.isin(damage, (Damage.UNTOUCHED, Damage.CAPITALS_ONLY)) | (
        (damage == Damage.PARTLY_BARE) & ~bare_part
    )
    whole = np.ones(draw.shape, np.bool_)
    case = np.select(
        [
            as_written,
            whole & np.isin(damage, (Damage.PATCHY, Damage.CAPTIONS)),
            whole & (damage == Damage.NAMES_ONLY),
        ],
        [written_case, derived, names],
        Case.LOWER,
    )
    run_start = draw.per_window(0, 1) * steps
    run = (np.arange(steps) >= run_start) & (np.arange(steps) < run_start + draw.per_window(3, 12))
    has_run = draw.window_flags(
        np.select([damage == Damage.CAPTIONS, damage == Damage.UNTOUCHED], [0.3, 0.1], 0)
    )
    return given, np.where(run & has_run, Case.UPPER, case)
