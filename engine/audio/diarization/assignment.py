"""Assigning a speaker to each word, from the speech activity at its time and the text around it."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.audio.diarization.clustering import EmbeddingTable
from engine.audio.diarization.words import SpeakerWords
from engine.transcript.speaker_embeddings import FRAMES_PER_SECOND, SpeakerSegment

_WORD_MARGIN_FRAMES = 1
"""A word is widened by this many frames on each side, since word times are not exact."""
_SMOOTHING = 0.03
"""The share of a word's probability that is spread evenly over all speakers."""


class WordTimeline:
    """Maps each word to its frames of the recording, to compare words with speaker segments."""

    def __init__(self, table: EmbeddingTable, words: SpeakerWords) -> None:
        self._table = table
        self._length = table.frame_count
        times = (
            np.array([(word.begins, word.ends) for word in words.items]).reshape(-1, 2) * FRAMES_PER_SECOND
        )
        widened = np.add(np.floor(times), (-_WORD_MARGIN_FRAMES, _WORD_MARGIN_FRAMES + 1))
        first, last = widened.clip(0, self._length).astype(np.int64).T
        self._first, self._end = first, np.maximum(last, first)

    def speech_per_word(self, membership: Floats) -> Floats:
        """How much each person speaks during each word, from 0 to 1, as (word, speaker).

        `membership` has the probability that each segment is each speaker's, as (segment, speaker).
        """
        totals = np.cumsum(
            np.pad(_speech_by_frame(self._table, membership), ((1, 0), (0, 0))), axis=0, dtype=np.float64
        )
        lengths = np.maximum(self._end - self._first, 1)[:, None]
        return np.asarray((totals[self._end] - totals[self._first]) / lengths, np.float32)

    def seconds_with_words(self) -> Floats:
        """For each segment, the seconds of its speech during which a word is spoken."""
        all_one_speaker = np.zeros(len(self._first), np.int64)
        return np.asarray(self._table.seconds * self.overlap_with_each_speaker(all_one_speaker, 1)[:, 0])

    def overlap_with_each_speaker(self, speakers: Ints, count: int) -> Floats:
        """For each segment, the share of its speech that coincides with each speaker's words.

        `speakers` has each word's speaker, from 0 to `count` - 1. A word with -1 counts for nobody.
        """
        table = self._table
        frames = np.zeros((self._length, count), np.bool_)
        for word in np.flatnonzero(speakers >= 0):
            frames[self._first[word] : self._end[word], speakers[word]] = True
        shares = [
            activity @ frames[span] / max(activity.sum(), 1)
            for span, activity in map(_frames_and_activity, table.segments)
        ]
        return np.array(shares, np.float32).reshape(-1, count)


def _speech_by_frame(table: EmbeddingTable, membership: Floats) -> Floats:
    """How much each person speaks in each frame of the recording."""
    speech = np.zeros((table.frame_count, membership.shape[1]), np.float32)
    for segment, probabilities in zip(table.segments, membership, strict=True):
        span, activity = _frames_and_activity(segment)
        speech[span] += np.outer(activity, probabilities)
    return speech


def _frames_and_activity(segment: SpeakerSegment) -> tuple[slice, Floats]:
    activity = np.divide(np.frombuffer(segment.activity, np.uint8), 255, dtype=np.float32)
    return slice(segment.start, segment.start + len(activity)), activity


def speaker_probabilities(speech: Floats) -> Floats:
    """The probability that each person said each word, by its sound alone."""
    smoothed = speech.clip(0) + _SMOOTHING / speech.shape[1]
    return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))


def share_of_other_speakers(speech: Floats, speaker: int) -> float:
    """The share of a passage's speech that is not this speaker's.

    `speech` is (word, speaker), with a last column for a voice that is none of the speakers.
    """
    totals = speech.sum(axis=0)
    return float(1 - (totals[speaker] + _SMOOTHING / (len(totals) - 1)) / (totals.sum() + _SMOOTHING))


def likeliest_speakers(speech: Floats, words: SpeakerWords, known: Ints | None = None) -> Ints:
    """The likeliest speaker of each word (Viterbi). `known` has each word's fixed speaker, or else -1."""
    scores = np.log(speaker_probabilities(speech)) * words.weights[:, None]
    if known is not None:
        scores[known >= 0] = -1e4
        scores[known >= 0, known[known >= 0]] = 0
    # Forward pass: a speaker's best path stays with that speaker, or switches from the best-scoring one.
    totals = np.zeros(speech.shape[1])
    leaders, stays = [], np.zeros(speech.shape, np.bool_)
    for word, cost in enumerate(words.change_costs):
        leaders.append(int(totals.argmax()))
        changed = totals[leaders[-1]] - cost
        stays[word] = totals >= changed
        totals = np.maximum(totals, changed) + scores[word]
    path, speaker = np.zeros(len(leaders), np.int64), int(totals.argmax())
    for word in range(len(leaders) - 1, -1, -1):
        path[word] = speaker
        speaker = speaker if stays[word, speaker] else leaders[word]
    return path
