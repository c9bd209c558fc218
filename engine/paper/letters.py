"""Encodes text for the model of Sivakumar et al.: as letters, flags on them, and character bigrams."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Ints
from engine.restore.inputs.letters import tagger_symbols
from engine.transcript.features import Feature

FEATURES = (Feature.SPACES, Feature.PERIODS, Feature.COMMAS, Feature.CAPITALS)

_LOWER = "abcdefghijklmnopqrstuvwxyz0_"
_TO_UPPER = len(_LOWER)
_SPACE, _PERIOD, _COMMA, _START, _END, _TOKENS = range(2 * len(_LOWER), 2 * len(_LOWER) + 6)
ROWS = 1 + _TOKENS**2
"""The number of rows in the bigram embedding table. Row 0 is for padding."""


@dataclass(frozen=True)
class Bigrams:
    rows: Ints
    """The embedding row of each bigram, with all paragraphs concatenated."""
    paragraphs: Ints
    """The start and end of each paragraph in `rows`."""
    deciding: Ints
    """For each letter, the index of the bigram whose output predicts that letter's feature."""


@dataclass(frozen=True)
class Letters:
    """A text as arrays, each with one entry for every letter or digit."""

    positions: Ints
    characters: NDArray[np.str_]
    symbols: NDArray[np.int8]
    last: Flags
    """True for the last letter of each paragraph."""
    has: Mapping[Feature, Flags]
    """For each feature, True where the letter is a capital, or is followed by that space or mark."""

    @classmethod
    def of(cls, text: str) -> "Letters":
        """Encodes a text with a paragraph on each line.

        As in the paper, ! ? : and ; count as periods, and a hyphen or a dash counts as a space.
        """
        everything = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<U1")
        positions = np.flatnonzero(np.strings.isalnum(everything))
        characters = everything[positions]

        def followed_by(signs: str) -> Flags:
            flags = np.zeros(len(positions) + 1, np.bool_)
            flags[positions.searchsorted(np.flatnonzero(np.isin(everything, list(signs))))] = True
            return flags[1:]

        kinds = sorted(set(filter(str.isalnum, set(text))))
        codes = np.array([_LOWER.index(tagger_symbols(kind)) for kind in kinds], np.int8)
        last = followed_by("\n")
        last[-1:] = True
        periods = followed_by(".!?:;")
        has = {
            Feature.SPACES: followed_by(" \t\xa0-–—") & ~last,
            Feature.PERIODS: periods,
            Feature.COMMAS: followed_by(",") & ~periods,
            Feature.CAPITALS: np.strings.isupper(characters),
        }
        return cls(positions, characters, codes[np.array(kinds, "<U1").searchsorted(characters)], last, has)

    def stripped(self) -> "Letters":
        """Returns the letters without any spaces, marks or capitals."""
        return replace(self, has=dict.fromkeys(FEATURES, np.zeros_like(self.last)))

    def with_feature(self, feature: Feature, flags: Flags) -> "Letters":
        return replace(self, has={**self.has, feature: self.has[feature] | flags})

    def free_places_for(self, feature: Feature) -> Flags:
        """Returns True for each letter at which the feature could be added.

        A number is never split, and a letter is followed by at most one mark.
        """
        digits: Flags = self.symbols == _LOWER.index("0")
        if feature is Feature.CAPITALS:
            return ~(self.has[feature] | digits)
        in_number = digits & np.roll(digits, -1) & ~self.last & ~self.has[Feature.SPACES]
        if feature is Feature.SPACES:
            return ~(self.has[feature] | self.last | in_number)
        return ~(self.has[Feature.PERIODS] | self.has[Feature.COMMAS] | in_number)

    def bigrams(self, feature: Feature, earlier: Collection[Feature]) -> Bigrams:
        """Builds the input for `feature`'s stage: the text's bigrams with only the `earlier` features."""
        space, period, comma, capital = (self.has[each] & (each in earlier) for each in FEATURES)
        first = np.roll(self.last, 1)
        slots = np.empty((len(first), 5), np.int8)
        slots[:] = _START, 0, 0, _SPACE, _END
        slots[:, 1] = self.symbols + _TO_UPPER * capital
        slots[:, 2] = np.where(period, _PERIOD, _COMMA)
        filled = np.stack([first, np.ones_like(first), period | comma, space, self.last], axis=1)
        tokens = slots[filled].astype(np.int64)
        sizes = filled.sum(axis=1)
        ends = sizes.cumsum()
        letters = ends - sizes + first
        shifts = {Feature.CAPITALS: -1, Feature.SPACES: period | comma}
        paragraphs = np.stack([letters[first] - 1, ends[self.last] - 1], axis=1)
        return Bigrams(1 + tokens[:-1] * _TOKENS + tokens[1:], paragraphs, letters + shifts.get(feature, 0))

    def text(self) -> str:
        """Decodes the letters and their features back to text, with one paragraph on each line."""
        space, period, comma, capital = (self.has[each] for each in FEATURES)
        slots = np.empty((len(space), 3), "<U1")
        slots[:, 0] = np.where(capital, np.strings.upper(self.characters), np.strings.lower(self.characters))
        slots[:, 1] = np.where(period, ".", ",")
        slots[:, 2] = np.where(self.last, "\n", " ")
        filled = np.stack([np.ones_like(space), period | comma, space | self.last], axis=1)
        return slots[filled].tobytes().decode("utf-32-le").removesuffix("\n")
