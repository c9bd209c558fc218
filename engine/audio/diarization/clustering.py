"""Clustering the speaker embeddings of all segments into speakers."""

from dataclasses import dataclass
from itertools import groupby, permutations

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.special import softmax

from engine.arrays import Flags, Floats, Ints
from engine.transcript.speaker_embeddings import MOST_SPEAKERS, WINDOW, EncoderName, SpeakerEmbeddings


@dataclass(frozen=True)
class _Calibration:
    """What an encoder's cosine similarities mean. `benchmarks.speakers` says how the numbers were chosen."""

    same_speaker: float
    """Two clusters are one speaker if their centroids are at least this similar."""
    noise_seconds: float
    """A centroid of this much speech is half noise, which lowers its similarity to any other centroid."""
    sharpness: float
    """The log odds that a difference of 1 in similarity gives, for an embedding of one second."""


_FOR_CAM_PLUS_PLUS = _Calibration(same_speaker=0.68, noise_seconds=4.0, sharpness=12.0)
_FOR_BUNDLED = _Calibration(same_speaker=0.89, noise_seconds=1.0, sharpness=45.0)

_RELIABLE_SECONDS = 0.7
"""The embedding of a shorter segment is too noisy to start a cluster."""
_LEAST_SECONDS, _LEAST_SHARE = 1.5, 0.01
"""A cluster needs this many seconds of words, and this share of all words, to count as a person."""
_SAME_VOICE_ODDS, _OTHER_VOICE_ODDS = 4.0, 0.2
"""How much likelier two segments have one speaker if the segmentation took them for one voice, or for two."""
_MOST_EMBEDDINGS = 3000
"""More embeddings are thinned out, since the memory that clustering takes grows with their square."""
_FIRST_CLUSTERS = 30
_ROUNDS = 2


class EmbeddingTable:
    """The segments of `SpeakerEmbeddings` as arrays, with a row for each segment."""

    def __init__(self, voices: SpeakerEmbeddings) -> None:
        self.segments = segments = voices.heard
        encoder = voices.encoder
        self.calibration = _FOR_CAM_PLUS_PLUS if encoder is EncoderName.CAM_PLUS_PLUS else _FOR_BUNDLED
        stored = np.frombuffer(b"".join(item.voice_print for item in segments), np.uint8)
        self.vectors = to_unit_length(
            stored.reshape(-1, encoder.dimensions).astype(np.float32) - encoder.zero_byte
        )
        self.seconds = np.array([item.seconds for item in segments], np.float32)
        self.frame_count = max((item.window for item in segments), default=0) + WINDOW
        windows = (rows for _, rows in groupby(range(len(segments)), lambda row: segments[row].window))
        pairs = [pair for rows in windows for pair in permutations(rows, 2)]
        self.neighbours: Ints = np.array(pairs, np.int64).reshape(-1, 2)
        """Every two rows that share a window, in both orders."""
        self.is_same_voice: Flags = np.array([segments[a].voice == segments[b].voice for a, b in pairs], bool)
        """For each of `neighbours`, whether the segmentation took the two segments for one voice."""

    def centroids(self, membership: Floats) -> Floats:
        """The centroid of each speaker. `membership` has each row's share in each speaker."""
        return to_unit_length((membership * self.seconds[:, None]).T @ self.vectors)

    def membership(self, centroids: Floats) -> Floats:
        """For each row, the probability of each speaker: by its own embedding, and by its neighbours'."""
        sharpness = self.calibration.sharpness * np.sqrt(self.seconds.clip(0.2, 3))
        log_odds = sharpness[:, None] * (self.vectors @ centroids.T)
        by_embedding = softmax(log_odds, axis=1)
        for is_same, odds in (True, _SAME_VOICE_ODDS), (False, _OTHER_VOICE_ODDS):
            rows, others = self.neighbours[self.is_same_voice == is_same].T
            votes = np.zeros_like(log_odds)
            np.add.at(votes, rows, np.log1p((odds - 1) * by_embedding[others]))
            # A row's votes all rest on one verdict of the segmentation, so their sum is discounted.
            log_odds += votes / np.sqrt(np.bincount(rows, minlength=len(votes)).clip(1))[:, None]
        return np.asarray(softmax(log_odds, axis=1), np.float32)


@dataclass(frozen=True)
class Clusters:
    """Groups of segments, each of which may be a person."""

    table: EmbeddingTable
    seconds: Floats
    """Shape (row, cluster): the seconds of words that each segment gives to each cluster."""

    @property
    def sizes(self) -> Floats:
        return np.asarray(self.seconds.sum(axis=0))

    @property
    def centroids(self) -> Floats:
        return to_unit_length(self.seconds.T @ self.table.vectors)

    def people(self) -> "Clusters":
        """The clusters that have words enough to be a person, largest first."""
        sizes = self.sizes
        least = min(max(_LEAST_SECONDS, _LEAST_SHARE * sizes.sum()), sizes.max())
        by_size = np.argsort(-sizes, kind="stable")[:MOST_SPEAKERS]
        return Clusters(self.table, self.seconds[:, by_size[sizes[by_size] >= least]])

    def log_odds_of_same_speaker(self) -> Floats:
        """For every two clusters, the log odds that one person speaks in both."""
        table, calibration = self.table, self.table.calibration
        denoised = self.centroids * np.sqrt(1 + calibration.noise_seconds / (self.sizes + 1))[:, None]
        by_embeddings = calibration.sharpness * (denoised @ denoised.T - calibration.same_speaker)
        # Where two clusters meet in a window, the segmentation has its own view of whether the voice changes.
        first, second = (self.seconds[rows].clip(0, _LEAST_SECONDS) ** 0.5 for rows in table.neighbours.T)
        agreement = (
            (first * np.where(table.is_same_voice, 1, -1)[:, None]).T @ second / (first.T @ second + 2)
        )
        log_odds = by_embeddings + np.log(1 / _OTHER_VOICE_ODDS) * agreement
        np.fill_diagonal(log_odds, -np.inf)
        return np.asarray(log_odds, np.float32)

    def merged(self, first: int, second: int) -> "Clusters":
        seconds = self.seconds.copy()
        seconds[:, first] += seconds[:, second]
        return Clusters(self.table, np.delete(seconds, second, axis=1))


def cluster_speakers(table: EmbeddingTable, worded_seconds: Floats, count: int | None = None) -> Floats:
    """The centroid of each person: `count` of them if there is speech enough, or as many as are found.

    `worded_seconds` is how much of each segment lies under words, which leaves out laughter and noise.
    """
    found = _first_clusters(table, worded_seconds, _FIRST_CLUSTERS)
    while (log_odds := found.log_odds_of_same_speaker()).max() >= 0:
        found = found.merged(*divmod(int(log_odds.argmax()), len(log_odds)))
    people = found.people().seconds
    starts = [people[:, :count]] if people.shape[1] >= (count or 0) else []
    if count:
        starts.append(_first_clusters(table, worded_seconds, count).seconds)
    refined = (_refined_centroids(table, worded_seconds, start) for start in starts)
    # Keep the start whose centroids fit all the speech best.
    return max(refined, key=lambda centroids: worded_seconds @ (table.vectors @ centroids.T).max(axis=1))


def _first_clusters(table: EmbeddingTable, worded_seconds: Floats, count: int) -> Clusters:
    """At most `count` clusters of the reliable segments, by Ward's method."""
    rows = np.flatnonzero(worded_seconds >= _RELIABLE_SECONDS)
    if len(rows) < 2:
        rows = np.arange(len(worded_seconds))
    rows = rows[:: len(rows) // _MOST_EMBEDDINGS + 1]
    labels = (
        fcluster(linkage(table.vectors[rows], "ward"), count, "maxclust") if len(rows) > 1 else np.array([1])
    )
    seconds = np.zeros((len(worded_seconds), labels.max()), np.float32)
    seconds[rows, labels - 1] = worded_seconds[rows].clip(1e-3)
    return Clusters(table, seconds)


def _refined_centroids(table: EmbeddingTable, worded_seconds: Floats, start: Floats) -> Floats:
    """The clusters' centroids, once every segment has gone to the nearest. No cluster is left empty."""
    centroids = Clusters(table, start).centroids
    for _ in range(_ROUNDS):
        seconds = table.membership(centroids) * worded_seconds[:, None] + 1e-3 * start
        centroids = Clusters(table, np.asarray(seconds, np.float32)).centroids
    return centroids


def to_unit_length(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9))
