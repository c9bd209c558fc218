"""Spoiling clean windows of text in the ways that recognisers, captioners and people do."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Floats, Ints
from engine.restore.inputs.evidence import ENDS, Boundary
from engine.text.marks import Mark
from engine.text.words import Case


class Damage(IntEnum):
    BARE = 0
    UNTOUCHED = 1
    STRETCH = 2
    """Bare for a part of the window."""
    PATCHY = 3
    CAPTIONS = 4
    """False stops at cues and pauses, true ones missed, few commas, runs of capitals, bare stretches."""
    CAPITALS_ONLY = 5
    NAMES_ONLY = 6
    MARKS_ONLY = 7
    SHOUTED = 8


SHARES = (0.66, 0.085, 0.06, 0.04, 0.075, 0.015, 0.025, 0.01, 0.03)


class Dice:
    """Random choices for a batch of windows."""

    def __init__(self, rng: np.random.Generator, shape: tuple[int, ...]) -> None:
        self.rng = rng
        self.shape = shape

    def windows(self, chance: float | NDArray[np.float64]) -> Flags:
        return self.rng.random((self.shape[0], 1)) < chance

    def words(self, chance: float | NDArray[np.float64]) -> Flags:
        return self.rng.random(self.shape) < chance

    def level(self, low: float, high: float) -> NDArray[np.float64]:
        """A number for each window."""
        return self.rng.uniform(low, high, (self.shape[0], 1))


def cue_ends(dice: Dice, mark: Ints) -> Flags:
    """Where cues end: by length alone in some windows, and mostly at a mark in the others."""
    by_sense = np.array([0.045, 0.2, 0.55, 0.6])[mark] * dice.level(0.5, 1.5)
    return dice.words(np.where(dice.windows(0.5), dice.level(0.08, 0.18), by_sense))


def with_fewer_commas(dice: Dice, mark: Ints) -> Ints:
    """As a more sparing writer would have marked some of the windows. That is taste, and no damage."""
    return np.where((mark == Mark.COMMA) & dice.words(dice.level(-0.6, 0.6)), Mark.NONE, mark)


def spoil(
    dice: Dice, damage: Ints, mark: Ints, written: Ints, own: Ints, boundary: Ints, pause: Floats
) -> tuple[Ints, Ints]:
    """The marks and case that a file with this damage would have. `boundary` includes the cue ends."""
    steps = dice.shape[1]
    ends, commas = ENDS[mark], mark == Mark.COMMA
    at_cue = boundary == Boundary.CUE

    edge, length = dice.level(-0.2, 1) * steps, dice.level(0.3, 2) * steps
    stretch = ((np.arange(steps) >= edge) & (np.arange(steps) < edge + length)) ^ dice.windows(0.5)
    lost = dice.words(np.where(commas, dice.level(0.3, 1), dice.level(0.1, 0.8)))

    false_stops = ~ends & dice.words(
        np.where(at_cue, dice.level(-0.2, 1.1), dice.level(0.005, 0.05) * (1 + 3 * commas))
    )
    false_stops |= ~ends & (pause > dice.level(0.2, 1)) & dice.words(dice.level(-0.5, 0.9))
    missed = dice.words(
        np.where(
            commas, dice.level(0.2, 1), np.where(boundary > 0, dice.level(-0.2, 0.7), dice.level(0, 0.35))
        )
    )
    captions = np.where(missed, Mark.NONE, mark)
    captions[false_stops | ((captions == Mark.QUESTION) & dice.words(dice.level(0, 1.3)))] = Mark.PERIOD
    captions[(captions == Mark.PERIOD) & ends & (boundary == 0) & dice.words(dice.level(0, 0.15))] = (
        Mark.COMMA
    )

    captions[stretch & dice.windows(0.15)] = Mark.NONE

    keeps_marks = np.isin(damage, (Damage.UNTOUCHED, Damage.MARKS_ONLY))
    keeps_marks |= (damage == Damage.SHOUTED) & dice.windows(0.5)
    keeps_marks = keeps_marks | ((damage == Damage.STRETCH) & ~stretch) | ((damage == Damage.PATCHY) & ~lost)
    given = np.where(damage == Damage.CAPTIONS, captions, np.where(keeps_marks, mark, Mark.NONE))

    capital_follows = ENDS[given] | (boundary >= Boundary.PARAGRAPH)
    capital_follows |= (damage == Damage.CAPTIONS) & ((at_cue & dice.windows(0.6)) | dice.words(0.008))
    capital_follows |= (damage == Damage.PATCHY) & ends & dice.words(dice.level(-0.5, 1.2))
    names = np.where(dice.words(dice.level(-0.5, 0.5)), Case.LOWER, np.maximum(own, Case.LOWER))
    derived = np.where(np.roll(capital_follows, 1, axis=1) & (names == Case.LOWER), Case.TITLE, names)
    derived[:, 0] = written[:, 0]
    as_written = np.isin(damage, (Damage.UNTOUCHED, Damage.CAPITALS_ONLY)) | (
        (damage == Damage.STRETCH) & ~stretch
    )
    whole = np.ones(dice.shape, np.bool_)
    case = np.select(
        [
            as_written,
            whole & np.isin(damage, (Damage.PATCHY, Damage.CAPTIONS)),
            whole & (damage == Damage.NAMES_ONLY),
        ],
        [written, derived, names],
        Case.LOWER,
    )
    run_start = dice.level(0, 1) * steps
    run = (np.arange(steps) >= run_start) & (np.arange(steps) < run_start + dice.level(3, 12))
    has_run = dice.windows(np.select([damage == Damage.CAPTIONS, damage == Damage.UNTOUCHED], [0.3, 0.1], 0))
    return given, np.where(run & has_run, Case.UPPER, case)
