"""Clustering the speaker embeddings of all segments into speakers.

Ward's method makes a few dozen small clusters. The two that are likeliest to be one person are then merged,
again and again. `benchmarks/speakers.py` names the data on which the constants here were tuned.
"""

from dataclasses import dataclass
from itertools import combinations, groupby, permutations

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.special import expit, softmax

from engine.arrays import Floats, Ints
from engine.transcript.speaker_embeddings import MOST_SPEAKERS, WINDOW, EncoderName, SpeakerEmbeddings


@dataclass(frozen=True)
class _Calibration:
    """The constants that turn one encoder's cosine similarities into probabilities."""

    same_speaker: float
    """Two large clusters with this similarity are as likely to be one person as two."""
    log_odds_per_unit: float
    """How fast the log odds of "one person" rise with the similarity."""
    noise_seconds: float
    """A centroid of this much speech is half noise, which lowers its similarity to any other centroid."""
    unknown_speaker: float
    """Speech that is less similar than this to every speaker is likely to be someone else's."""


_FOR_CAM_PLUS_PLUS = _Calibration(
    same_speaker=0.9, log_odds_per_unit=15.0, noise_seconds=4.0, unknown_speaker=0.4
)
_FOR_BUNDLED = _Calibration(same_speaker=0.94, log_odds_per_unit=40.0, noise_seconds=1.0, unknown_speaker=0.7)
_SEGMENTATION_WEIGHT = 2.0
"""The log odds of "one person" that are added if the segmentation always takes two clusters for one voice."""
_SMALLNESS_WEIGHT = 4.0
"""The log odds of "one person" that are added each time the smaller cluster shrinks by a factor of e.

A small cluster is often just a laugh or a shout of someone in a large cluster.
"""
_SEGMENT_SHARPNESS = 1.7
"""Scales `log_odds_per_unit` in the softmax that assigns a one-second segment to a speaker."""
_LEAST_CLUSTERED_SECONDS = 0.7
"""The embedding of a shorter segment is too noisy to take part in clustering."""
_LEAST_COUNT_RISK = 0.16
"""A decision to merge two clusters, or not to, raises a doubt if it is at least this likely to be wrong."""
_MOST_EMBEDDINGS = 3000
"""Embeddings are subsampled to this many, since Ward's method takes memory quadratic in their number."""
_INITIAL_CLUSTER_COUNT = 30


class EmbeddingTable:
    """The segments of `SpeakerEmbeddings` as arrays, with a row for each segment."""

    def __init__(self, voices: SpeakerEmbeddings) -> None:
        self.segments = segments = voices.heard
        encoder = voices.encoder
        self.calibration = _FOR_CAM_PLUS_PLUS if encoder is EncoderName.CAM_PLUS_PLUS else _FOR_BUNDLED
        stored = np.frombuffer(b"".join(item.voice_print for item in segments), np.uint8)
        signed = stored.reshape(-1, encoder.dimensions).astype(np.float32) - encoder.zero_byte
        self.vectors = to_unit_length(signed)
        self.seconds = np.array([item.seconds for item in segments], np.float32)
        self.frame_count = max((item.window for item in segments), default=0) + WINDOW
        windows = (rows for _, rows in groupby(range(len(segments)), lambda row: segments[row].window))
        pairs = [pair for rows in windows for pair in permutations(rows, 2)]
        self.pairs_in_same_window: Ints = np.array(pairs, np.int64).reshape(-1, 2)
        """Each pair of rows whose segments come from one segmentation window, in both orders."""
        self.same_voice_signs = np.array(
            [1 if segments[a].voice == segments[b].voice else -1 for a, b in pairs]
        )
        """For each of those pairs, 1 if the segmentation took the two rows for one voice, or else -1."""

    def centroids(self, membership: Floats) -> Floats:
        """The centroid of each speaker. `membership` has each row's share in each speaker."""
        return to_unit_length((membership * self.seconds[:, None]).T @ self.vectors)

    def membership(self, centroids: Floats, *, with_unknown_speaker: bool = False) -> Floats:
        """For each row, the probability of each speaker. A long segment is surer than a short one.

        `with_unknown_speaker` adds a last column for the probability that the voice is none of them.
        """
        calibration, seconds = self.calibration, self.seconds.clip(0.2, 3)[:, None]
        similarity = self.vectors @ centroids.T
        if with_unknown_speaker:
            unknown_speaker = calibration.unknown_speaker * np.sqrt(
                seconds / (seconds + calibration.noise_seconds)
            )
            similarity = np.hstack((similarity, unknown_speaker))
        sharpness = _SEGMENT_SHARPNESS * calibration.log_odds_per_unit * np.sqrt(seconds)
        return np.asarray(softmax(sharpness * similarity, axis=1), np.float32)


@dataclass(frozen=True)
class SpeakerCountDoubt:
    """A close decision on whether two clusters are one person, which leaves the speaker count in doubt."""

    centroids: Floats
    """The larger cluster's centroid, and then the smaller cluster's."""
    risk: float
    """The probability that the decision is wrong."""


def cluster_speakers(
    table: EmbeddingTable, seconds_with_words: Floats, count: int | None = None
) -> tuple[Floats, list[SpeakerCountDoubt]]:
    """The centroid of each person, and any doubts about their number, greatest first.

    If `count` is given, that many people are found (given enough speech), and there are no doubts.
    `seconds_with_words` is how much of each segment coincides with words, so laughter and noise don't count.
    """
    clusters, doubts = _Clusters(table, _initial_clusters(table, seconds_with_words)), []
    while len(clusters.sizes) > (count or 1):
        log_odds = clusters.log_odds_of_same_speaker()
        if count is None and log_odds.max() < 0 and len(log_odds) <= MOST_SPEAKERS:
            doubts += [clusters.doubt_about(pair, log_odds) for pair in combinations(range(len(log_odds)), 2)]
            break
        likeliest = divmod(int(log_odds.argmax()), len(log_odds))
        doubts.append(clusters.doubt_about(likeliest, log_odds))
        clusters = clusters.with_pair_merged(*likeliest)
    serious = (doubt for doubt in doubts if doubt.risk >= _LEAST_COUNT_RISK and count is None)
    return clusters.centroids, sorted(serious, key=lambda doubt: -doubt.risk)


def _initial_clusters(table: EmbeddingTable, seconds_with_words: Floats) -> Floats:
    """Clusters the segments by Ward's method. Returns their seconds of speech, as (segment, cluster)."""
    rows = np.flatnonzero(seconds_with_words >= _LEAST_CLUSTERED_SECONDS)
    if len(rows) < 2:
        rows = np.arange(len(seconds_with_words))
    rows = rows[:: len(rows) // _MOST_EMBEDDINGS + 1]
    labels = np.ones(1, np.int32)
    if len(rows) > 1:
        labels = fcluster(linkage(table.vectors[rows], "ward"), _INITIAL_CLUSTER_COUNT, "maxclust")
    seconds = np.zeros((len(seconds_with_words), labels.max()), np.float32)
    seconds[rows, labels - 1] = seconds_with_words[rows].clip(0.05)
    return seconds


class _Clusters:
    """Groups of segments, each of which may be a person."""

    def __init__(self, table: EmbeddingTable, seconds: Floats) -> None:
        """`seconds` has each segment's seconds of speech in each cluster, as (segment, cluster)."""
        self._table, self._seconds = table, seconds
        self.sizes, self.centroids = seconds.sum(axis=0), to_unit_length(seconds.T @ table.vectors)

    def log_odds_of_same_speaker(self) -> Floats:
        """For every two clusters, the log odds that one person speaks in both."""
        calibration = self._table.calibration
        denoised = self.centroids * np.sqrt(1 + calibration.noise_seconds / (self.sizes + 1))[:, None]
        # "Large" grows with the total speech: it is 9 seconds out of half a minute, or 6 minutes of an hour.
        large = 0.8 * self.sizes.sum() ** 0.75
        smallness = np.log(large / np.minimum.outer(self.sizes, self.sizes)).clip(0)
        log_odds = (
            calibration.log_odds_per_unit * (denoised @ denoised.T - calibration.same_speaker)
            + _SEGMENTATION_WEIGHT * self._segmentation_agreement()
            + _SMALLNESS_WEIGHT * smallness
        )
        np.fill_diagonal(log_odds, -np.inf)
        return np.asarray(log_odds, np.float32)

    def _segmentation_agreement(self) -> Floats:
        """For every two clusters, how consistently the segmentation took them for one voice.

        It runs from -1 (never) to 1 (always), and is near 0 if the two clusters seldom share a window.
        """
        first, second = (
            np.sqrt(self._seconds[rows].clip(0, 1.5)) for rows in self._table.pairs_in_same_window.T
        )
        return np.asarray((first * self._table.same_voice_signs[:, None]).T @ second / (first.T @ second + 2))

    def doubt_about(self, pair: tuple[int, int], log_odds: Floats) -> SpeakerCountDoubt:
        larger_first = sorted(pair, key=lambda cluster: -self.sizes[cluster])
        return SpeakerCountDoubt(self.centroids[larger_first], float(expit(-abs(log_odds[pair]))))

    def with_pair_merged(self, first: int, second: int) -> "_Clusters":
        seconds = self._seconds.copy()
        seconds[:, first] += seconds[:, second]
        return _Clusters(self._table, np.delete(seconds, second, axis=1))


def to_unit_length(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9))
