"""Grouping the voices of all windows into people, by their prints."""

from itertools import groupby, permutations

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from engine.arrays import Floats
from engine.transcript.speaker_embeddings import EMBEDDING_SIZE, MOST_SPEAKERS, WINDOW, SpeakerEmbeddings

# The numbers were chosen on the talks of `benchmarks.speakers`. Seconds count twice, as windows overlap.
_CLEAR = 1.5
"""The seconds of speech from which a segment's print is steady enough to found a group."""
_MOST_PRINTS = 3000
"""More are thinned out, since clustering takes memory by their square."""
_FIRST_GROUPS = 30
_SAME = 0.9
"""Two groups are one person if their prints have this cosine."""
_NOISE = 2.0
"""The squared error of a group's print, times its seconds."""
_LEAST_SPEECH, _LEAST_SHARE = 7.0, 0.005
"""A group with fewer seconds than this, or a smaller share of all speech, is taken for laughter or noise."""
_DISTINCT = 0.8
"""A group that is less like any other than this needs only half as many seconds."""
_SHARPNESS = 50.0
"""The log odds that a unit of cosine gives, for a print of three seconds."""
_TWIN, _RIVAL = 4.0, 0.2
"""The odds for a person, if another segment of the same voice in the window is theirs, or one of another."""
_ROUNDS = 3


class Prints:
    """The segments of `SpeakerEmbeddings`, a row for each."""

    def __init__(self, voices: SpeakerEmbeddings) -> None:
        self.segments = heard = voices.heard
        table = np.frombuffer(b"".join(item.voice_print for item in heard), np.uint8).reshape(
            -1, EMBEDDING_SIZE
        )
        self.vectors = unit(table.astype(np.float32))
        self.seconds = np.array([item.seconds for item in heard], np.float32)
        self.length = max((item.window for item in heard), default=0) + WINDOW
        """In frames."""
        windows = (rows for _, rows in groupby(range(len(heard)), lambda row: heard[row].window))
        pairs = np.array([pair for rows in windows for pair in permutations(rows, 2)], np.int64).reshape(
            -1, 2
        )
        is_same = np.array([heard[first].voice == heard[second].voice for first, second in pairs], np.bool_)
        self._twins, self._rivals = pairs[is_same], pairs[~is_same]
        """Pairs of rows, both ways round, that the segmentation took for one person, and for two."""

    def centres(self, membership: Floats) -> Floats:
        """The mean print of each person, given each row's share in them."""
        return unit((membership * self.seconds[:, None]).T @ self.vectors)

    def membership(self, centres: Floats) -> Floats:
        """For each row, the chance that it is each person."""
        sharpness = _SHARPNESS * np.sqrt(self.seconds.clip(0.2, 3) / 3)
        odds = sharpness[:, None] * (self.vectors @ centres.T)
        chances = _softmax(odds)
        for pairs, factor in (self._twins, _TWIN), (self._rivals, _RIVAL):
            votes = np.zeros_like(odds)
            np.add.at(votes, pairs[:, 0], np.log1p((factor - 1) * chances[pairs[:, 1]]))
            # The votes all rest on one verdict of the segmentation, so they count for less than their sum.
            odds += votes / np.sqrt(np.bincount(pairs[:, 0], minlength=len(odds)).clip(1))[:, None]
        return _softmax(odds)


def people(prints: Prints, count: int | None = None) -> Floats:
    """The mean print of each person: `count` of them if there is speech enough, or as many as are heard."""
    rows = np.flatnonzero(prints.seconds >= _CLEAR)
    if len(rows) < 2 * (count or 1):
        rows = np.arange(len(prints.seconds))
    rows = rows[:: len(rows) // _MOST_PRINTS + 1]
    if len(rows) < 2:
        return prints.vectors[rows]
    tree = linkage(prints.vectors[rows], "ward")

    def groups(number: int) -> Floats:
        """A column of ones and zeros for each."""
        labels = np.zeros(len(prints.seconds), np.int64)
        labels[rows] = fcluster(tree, number, "maxclust")
        return np.asarray(labels[:, None] == np.arange(1, labels.max() + 1), np.float32)

    merged = _merged(prints, groups(_FIRST_GROUPS))
    starts = [merged[:, :MOST_SPEAKERS]] if count is None else [groups(count)]
    if count and merged.shape[1] >= count:
        starts.append(merged[:, :count])
    # Of the ways to start, the one wins whose people fit all the speech best.
    settled = (_settled(prints, members) for members in starts)
    return max(settled, key=lambda centres: prints.seconds @ (prints.vectors @ centres.T).max(axis=1))


def _settled(prints: Prints, members: Floats) -> Floats:
    """The groups' prints, once every segment has gone to the nearest. No group is left empty."""
    centres = prints.centres(members)
    for _ in range(_ROUNDS):
        centres = prints.centres(prints.membership(centres) + 1e-3 * members)
    return centres


def _merged(prints: Prints, members: Floats) -> Floats:
    """Merge the likeliest two groups while any are alike, and drop the very small. The largest is first."""
    while True:
        # A print from little speech is noisy, and so less like any other than it would be with more.
        centres = prints.centres(members) * np.sqrt(1 + _NOISE / (prints.seconds @ members + 1))[:, None]
        likeness = centres @ centres.T
        np.fill_diagonal(likeness, -1)
        if likeness.max() < _SAME:
            break
        first, second = np.unravel_index(likeness.argmax(), likeness.shape)
        members[:, first] += members[:, second]
        members = np.delete(members, second, axis=1)
    speech = prints.seconds @ members
    least = np.where(likeness.max(axis=1) < _DISTINCT, _LEAST_SPEECH / 2, _LEAST_SPEECH)
    is_person = (speech >= least.clip(_LEAST_SHARE * speech.sum())) | (speech == speech.max())
    by_size = np.argsort(-speech, kind="stable")
    return members[:, by_size[is_person[by_size]]]


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9))


def _softmax(odds: Floats) -> Floats:
    chances = np.exp(odds - odds.max(axis=1, keepdims=True, initial=-np.inf))
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))
