"""Encodes each word's input features for the word taggers, in both training and Restore."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Floats, Ints
from engine.text.marks import Mark
from engine.text.words import Case

REPEAT_REACH = 8
"""The greatest distance, in words, at which a repeated word is reported to the tagger."""


class Boundary(IntEnum):
    NONE = 0
    CUE = 1
    PARAGRAPH = 2
    """A paragraph's end, or a turn's end if the same speaker has the next turn."""
    TURN = 3


SHORTEST_PAUSE = 0.015
_PAUSE_BIN_EDGES = np.array([SHORTEST_PAUSE, 0.06, 0.12, 0.2, 0.3, 0.45, 0.7, 1.0, 1.5, 2.5, 5.0])
_DRAWL_BIN_EDGES = np.array([-0.2, -0.14, -0.09, -0.04, 0.02, 0.08, 0.16, 0.26, 0.4, 0.65, 1.1])
_FIELDS: tuple[int, ...] = (
    len(Mark),
    len(Case),
    *[len(Boundary)] * 2,
    len(_PAUSE_BIN_EDGES) + 2,
    len(_DRAWL_BIN_EDGES) + 2,
)
_FIELDS += (*[REPEAT_REACH + 1] * 3, 9)
"""The number of possible values of each input field, in the order used by `encode_words`."""
_FIELD_STARTS = np.cumsum([1, *_FIELDS])
FIRST_PIECE = int(_FIELD_STARTS[-1])
"""The embedding row of the first word piece. Row 0 is padding, and the fields' rows come in between."""


@dataclass(frozen=True)
class Evidence:
    """The input features of some words. Each array has a value for each word along its last axis."""

    spelling: Ints
    """The word's row in the table from `Vocabulary.table`."""
    mark: Ints
    case: Ints
    boundary: Ints
    pause: Floats
    """The seconds until this speaker's next word, or NaN if unknown."""
    drawl: Floats
    """How many seconds longer the word took than is usual for its number of letters, or NaN if unknown."""
    opens: Flags | bool = True
    """Whether the first word is known to start a turn."""

    def windows(self, places: Ints) -> "Evidence":
        """Cuts a whole text's features into windows. Each row of `places` holds one window's word indices."""
        first = places[:, 0]
        opens = np.where(first > 0, self.boundary[first - 1] == Boundary.TURN, self.opens)
        columns = {name: column[places] for name, column in vars(self).items() if name != "opens"}
        return Evidence(**columns, opens=opens)

    def unpunctuated(self, hidden: Flags | bool = True) -> "Evidence":
        """Returns a copy without the marks and case of the `hidden` words, or of all words."""
        return replace(self, mark=np.where(hidden, 0, self.mark), case=np.where(hidden, 0, self.case))


def evidence_from_words_alone(spelling: Ints) -> Evidence:
    """Returns the features of words that have no marks, capitals, boundaries or times."""
    none, untimed = np.zeros(spelling.shape, np.int64), np.full(spelling.shape, np.nan, np.float32)
    return Evidence(spelling, none, none, none, untimed, untimed, opens=False)


ENDS: Flags = np.array([mark.ends_sentence for mark in Mark])
"""Whether each `Mark` ends a sentence, as an array indexed by the mark's value."""


def usual_duration(letters: int | Ints) -> float | NDArray[np.float64]:
    """Returns the typical duration in seconds of a word with this many letters."""
    return 0.1 + 0.05 * letters


def encode_words(evidence: Evidence, table: Ints) -> Ints:
    """Returns, for each word, the indices of the embedding rows that are summed to form its input."""
    words = table[evidence.spelling]
    before = np.roll(evidence.boundary, 1, axis=-1)
    before[..., 0] = np.where(evidence.opens, Boundary.TURN, Boundary.NONE)
    fields = (
        evidence.mark,
        evidence.case,
        evidence.boundary,
        before,
        _bin_seconds(evidence.pause, _PAUSE_BIN_EDGES),
        _bin_seconds(evidence.drawl, _DRAWL_BIN_EDGES),
        *_distances_to_repeats(evidence.spelling),
        words[..., -1],
    )
    return np.concatenate([words[..., :-1], np.stack(fields, axis=-1) + _FIELD_STARTS[:-1]], axis=-1)


def _bin_seconds(seconds: Floats, edges: NDArray[np.float64]) -> Ints:
    return np.where(np.isnan(seconds), 0, 1 + np.digitize(seconds, edges))


def _distances_to_repeats(spelling: Ints) -> tuple[Ints, Ints, Ints]:
    """Returns three distances for each word, in words, or 0 where there is no repetition nearby.

    They are the distances to its next occurrence, to its previous occurrence, and to the next occurrence of
    it and the following word together. A speaker who restarts a phrase repeats words, and a GRU is poor at
    noticing that unaided.
    """
    ahead, behind, pair = (np.zeros(spelling.shape, np.int64) for _ in range(3))
    for distance in range(min(REPEAT_REACH, spelling.shape[-1] - 1), 0, -1):
        same = spelling[..., :-distance] == spelling[..., distance:]
        ahead[..., :-distance][same] = distance
        behind[..., distance:][same] = distance
        pair[..., : -distance - 1][same[..., :-1] & same[..., 1:]] = distance
    return ahead, behind, pair
