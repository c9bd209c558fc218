"""Clustering the speaker embeddings of all segments into speakers."""

from itertools import groupby, permutations

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from engine.arrays import Floats
from engine.transcript.speaker_embeddings import EMBEDDING_SIZE, MOST_SPEAKERS, WINDOW, SpeakerEmbeddings

# The numbers were chosen on the talks of `benchmarks.speakers`. Seconds count twice, as windows overlap.
_RELIABLE_SECONDS = 1.5
"""The seconds of speech from which a segment's embedding is reliable enough to start a cluster."""
_MOST_EMBEDDINGS = 3000
"""More are thinned out, since clustering takes memory by their square."""
_FIRST_GROUPS = 30
_SAME = 0.9
"""Two clusters are one speaker if their centroids have this cosine similarity."""
_NOISE = 2.0
"""The squared error of a group's centroid, times its seconds."""
_LEAST_SPEECH, _LEAST_SHARE = 7.0, 0.005
"""A group with fewer seconds than this, or a smaller share of all speech, is taken for laughter or noise."""
_DISTINCT = 0.8
"""A group that is less like any other than this needs only half as many seconds."""
_SHARPNESS = 50.0
"""The log odds that a unit of cosine gives, for an embedding of three seconds."""
_SAME_VOICE_ODDS, _OTHER_VOICE_ODDS = 4.0, 0.2
"""Scale a speaker's odds if they have another segment in the window: of the same voice, or of another."""
_ROUNDS = 3


class EmbeddingTable:
    """The segments of `SpeakerEmbeddings`, a row for each."""

    def __init__(self, voices: SpeakerEmbeddings) -> None:
        self.segments = heard = voices.heard
        stored = np.frombuffer(b"".join(item.voice_print for item in heard), np.uint8).reshape(
            -1, EMBEDDING_SIZE
        )
        self.vectors = to_unit_length(stored.astype(np.float32))
        self.seconds = np.array([item.seconds for item in heard], np.float32)
        self.length = max((item.window for item in heard), default=0) + WINDOW
        """In frames."""
        windows = (rows for _, rows in groupby(range(len(heard)), lambda row: heard[row].window))
        pairs = np.array([pair for rows in windows for pair in permutations(rows, 2)], np.int64).reshape(
            -1, 2
        )
        is_same = np.array([heard[first].voice == heard[second].voice for first, second in pairs], np.bool_)
        self._same_voice, self._other_voice = pairs[is_same], pairs[~is_same]
        """Pairs of rows, both ways round, that the segmentation took for one person, and for two."""

    def centres(self, membership: Floats) -> Floats:
        """The centroid of each person, given each row's share in them."""
        return to_unit_length((membership * self.seconds[:, None]).T @ self.vectors)

    def membership(self, centres: Floats) -> Floats:
        """For each row, the probability of each speaker."""
        sharpness = _SHARPNESS * np.sqrt(self.seconds.clip(0.2, 3) / 3)
        odds = sharpness[:, None] * (self.vectors @ centres.T)
        probabilities = _softmax(odds)
        for pairs, factor in (self._same_voice, _SAME_VOICE_ODDS), (self._other_voice, _OTHER_VOICE_ODDS):
            votes = np.zeros_like(odds)
            np.add.at(votes, pairs[:, 0], np.log1p((factor - 1) * probabilities[pairs[:, 1]]))
            # The votes all rest on one verdict of the segmentation, so they count for less than their sum.
            odds += votes / np.sqrt(np.bincount(pairs[:, 0], minlength=len(odds)).clip(1))[:, None]
        return _softmax(odds)


def cluster_speakers(table: EmbeddingTable, count: int | None = None) -> Floats:
    """The centroid of each person: `count` of them if there is speech enough, or as many as found."""
    rows = np.flatnonzero(table.seconds >= _RELIABLE_SECONDS)
    if len(rows) < 2 * (count or 1):
        rows = np.arange(len(table.seconds))
    rows = rows[:: len(rows) // _MOST_EMBEDDINGS + 1]
    if len(rows) < 2:
        return table.vectors[rows]
    tree = linkage(table.vectors[rows], "ward")

    def one_hot_clusters(number: int) -> Floats:
        """A one-hot column for each cluster."""
        labels = np.zeros(len(table.seconds), np.int64)
        labels[rows] = fcluster(tree, number, "maxclust")
        return np.asarray(labels[:, None] == np.arange(1, labels.max() + 1), np.float32)

    merged = _merge_similar_clusters(table, one_hot_clusters(_FIRST_GROUPS))
    starts = [merged[:, :MOST_SPEAKERS]] if count is None else [one_hot_clusters(count)]
    if count and merged.shape[1] >= count:
        starts.append(merged[:, :count])
    # Keep the initialisation whose centroids fit all the speech best.
    refined = (_refine_centroids(table, members) for members in starts)
    return max(refined, key=lambda centres: table.seconds @ (table.vectors @ centres.T).max(axis=1))


def _refine_centroids(table: EmbeddingTable, members: Floats) -> Floats:
    """The groups' centroids, once every segment has gone to the nearest. No group is left empty."""
    centres = table.centres(members)
    for _ in range(_ROUNDS):
        centres = table.centres(table.membership(centres) + 1e-3 * members)
    return centres


def _merge_similar_clusters(table: EmbeddingTable, members: Floats) -> Floats:
    """Merge the likeliest two groups while any are alike, and drop the very small. The largest is first."""
    while True:
        # A centroid from little speech is noisy, and so less like any other than it would be with more.
        centres = table.centres(members) * np.sqrt(1 + _NOISE / (table.seconds @ members + 1))[:, None]
        similarity = centres @ centres.T
        np.fill_diagonal(similarity, -1)
        if similarity.max() < _SAME:
            break
        first, second = np.unravel_index(similarity.argmax(), similarity.shape)
        members[:, first] += members[:, second]
        members = np.delete(members, second, axis=1)
    speech = table.seconds @ members
    least = np.where(similarity.max(axis=1) < _DISTINCT, _LEAST_SPEECH / 2, _LEAST_SPEECH)
    is_person = (speech >= least.clip(_LEAST_SHARE * speech.sum())) | (speech == speech.max())
    by_size = np.argsort(-speech, kind="stable")
    return members[:, by_size[is_person[by_size]]]


def to_unit_length(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9))


def _softmax(odds: Floats) -> Floats:
    probabilities = np.exp(odds - odds.max(axis=1, keepdims=True, initial=-np.inf))
    return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))
