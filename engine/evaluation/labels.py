"""Labels each letter or digit of a text with its case and the mark, space or apostrophe after it.

A reference and a restored text have the same letters, so their labels can be compared position by position.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Ints
from engine.text.gaps import read_gap
from engine.text.marks import Mark

_GAP = re.compile(r"[\W_]+")
_SYMBOLS_BEFORE_WORD = re.compile(r"\s(\S*)\Z")


@dataclass(frozen=True)
class LetterLabels:
    """The labels of a text. Each array has an entry for each letter or digit of `text`."""

    text: str
    positions: Ints
    """The offset of each letter in the text."""
    marks: NDArray[np.int8]
    spaces: Flags
    apostrophes: Flags
    capitals: Flags
    """True for the first upper-case letter of each word."""

    def between(self, start: int, end: int) -> str:
        """Returns the text from letter number `start` up to letter number `end`, with its punctuation."""
        return self.text[self.start_of(start) : self.start_of(end)]

    def after(self, letter: int) -> str:
        """Returns the spaces and punctuation between this letter and the next."""
        return self.text[self.positions[letter] + 1 : self._offset_in_text(letter + 1)]

    def start_of(self, letter: int) -> int:
        """Returns the text offset of a letter, or of a symbol that starts the letter's word, as in "$5"."""
        if letter == 0 or letter == len(self.positions):
            return self._offset_in_text(letter) if letter else 0
        head = _SYMBOLS_BEFORE_WORD.search(self.after(letter - 1))
        return self._offset_in_text(letter) - (len(head[1]) if head else 0)

    def _offset_in_text(self, letter: int) -> int:
        return int(self.positions[letter]) if letter < len(self.positions) else len(self.text)


def letter_positions(text: str) -> Ints:
    return np.flatnonzero(np.strings.isalnum(_character_array(text)))


def gaps_by_letter(text: str) -> dict[int, str]:
    """Maps the index of each letter or digit to the spaces and punctuation that follow it, if any."""
    gaps, others = {}, 0
    for match in _GAP.finditer(text):
        if match.start():
            gaps[match.start() - others - 1] = match[0]
        others += len(match[0])
    return gaps


def read_labels(text: str, given: dict[int, str]) -> LetterLabels:
    """Labels `text`. Characters that the input already had, such as the comma of "1,000", are ignored.

    `given` is the result of `gaps_by_letter` for that input.
    """
    characters, positions = _character_array(text), letter_positions(text)
    added = np.zeros((len(positions), 3), np.int8)
    found = {
        offset: _what_was_added_to_gap(gap, given.get(offset, ""))
        for offset, gap in gaps_by_letter(text).items()
    }
    if found:
        added[list(found)] = list(found.values())
    upper = np.flatnonzero(np.strings.isupper(characters[positions]))
    words = np.cumsum(np.strings.isspace(characters))[positions[upper]]
    capitals = np.zeros(len(positions), np.bool_)
    capitals[upper[np.diff(words, prepend=-1) > 0]] = True
    return LetterLabels(text, positions, added[:, 0], added[:, 1] > 0, added[:, 2] > 0, capitals)


def _character_array(text: str) -> NDArray[np.str_]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<U1")


@lru_cache(maxsize=1 << 12)
def _what_was_added_to_gap(gap: str, given: str) -> tuple[Mark, bool, bool]:
    """Returns (mark, has space, has apostrophe) for what `gap` has beyond the input's gap `given`."""
    for sign in given:
        gap = gap.replace(sign, "", 1)
    return read_gap(gap).mark, " " in gap and not re.search(r"\s", given), "'" in gap or "’" in gap
