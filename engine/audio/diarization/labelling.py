"""Matching the speaker clusters to a transcript's names, and cutting its turns where the speaker changes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment

from engine.arrays import Floats, Ints
from engine.audio.diarization.assignment import Timeline, likeliest_speakers, speaker_probabilities
from engine.audio.diarization.clustering import EmbeddingTable, cluster_speakers, to_unit_length
from engine.audio.diarization.words import SpeakerWords, collect_speaker_words
from engine.errors import StetError
from engine.transcript.checks import LEAST_RISK, Check, CheckKind
from engine.transcript.editing.guesses import SpeakerGuess, apply_speaker_guesses
from engine.transcript.editing.speakers import NUMBERED
from engine.transcript.model import Transcript, Turn
from engine.transcript.speaker_embeddings import SpeakerEmbeddings

_ROUNDS = 4
_LEAST_COVERED = 0.5
"""The share of the words that must lie on speech."""
_HALF_WEIGHT_SECONDS = 3.0
"""With this much speech, the turns whose speaker the user has set get half of their full weight."""
_MOST_UNTIMED = 3
"""More words in a row than this with no time may well be someone else's."""
_LONGEST_PASSAGE = 40
"""In words."""


def find_speakers(
    transcript: Transcript, voices: SpeakerEmbeddings, number: int | None = None, *, everywhere: bool = False
) -> Transcript:
    """Label each turn that has no speaker or only a guess, or else all. The text stays as it is.

    A voice takes the name that the transcript has for it, if any.
    """
    if not voices.heard:
        raise StetError("no speech was heard in its recording")
    turns = [
        replace(turn, is_guess=turn.speaker is not None) if everywhere else turn for turn in transcript.turns
    ]
    diarization = _Diarization(replace(transcript, turns=tuple(turns)), voices)
    centroids = (
        np.eye(voices.channels, voices.encoder.dimensions, dtype=np.float32) if voices.channels else None
    )
    centroids = (
        cluster_speakers(diarization.table, diarization.timeline.worded_seconds(), number)
        if centroids is None
        else centroids
    )
    speech = diarization.timeline.speech(diarization.table.membership(centroids))
    if (speech.sum(axis=1) > 0.1).mean() < _LEAST_COVERED:
        raise StetError("its recording has no speech at most of its times")
    path = likeliest_speakers(speech, diarization.words, np.full(len(speech), -1))
    # Only voices that get words are named, in the order in which they first speak.
    order = list(dict.fromkeys(path.tolist()))
    overlap = np.zeros((len(centroids), len(diarization.names) + 1), np.float32)
    np.add.at(overlap, (path, diarization.named), 1)
    # A label such as "Speaker 2" from an earlier run counts as a name only if the user has set it.
    set_names = {turn.speaker for turn in turns if not turn.is_guess}
    is_name = [name in set_names or not NUMBERED.fullmatch(name) for name in diarization.names]
    matched = _match_clusters_to_names(overlap[:, :-1] * np.array(is_name, np.float32))
    taken = {diarization.names[name] for name in matched.values()} | set_names
    fresh = (name for name in map("Speaker {}".format, count(1)) if name not in taken)
    names = [diarization.names[matched[voice]] if voice in matched else next(fresh) for voice in order]
    labelled = replace(transcript, turns=diarization.labelled_turns(centroids[order], names))
    # Turns whose speaker the user has set also separate voices that clustering merged.
    return (
        relabel_guessed_turns(labelled, voices)
        if diarization.is_set.any() and not voices.channels
        else labelled
    )


def relabel_guessed_turns(transcript: Transcript, voices: SpeakerEmbeddings) -> Transcript:
    """Guess again, learning each speaker's voice above all from the turns that a person has set."""
    diarization = _Diarization(transcript, voices)
    # A turn that was left with no speaker on purpose stays so.
    diarization.is_set |= diarization.named < 0
    if not (diarization.names and voices.heard):
        return transcript
    table, size = diarization.table, len(diarization.names)
    certain = (
        diarization.timeline.share_under_each_speaker(
            np.where(diarization.is_set, diarization.named, -1), size
        )
        ** 2
    )
    guessed = (
        diarization.timeline.share_under_each_speaker(
            np.where(diarization.is_set, -1, diarization.named), size
        )
        ** 2
    )
    evidence = (table.seconds @ certain)[:, None]
    anchors = table.centroids(certain) * evidence / (evidence + _HALF_WEIGHT_SECONDS)
    for _ in range(_ROUNDS):
        centroids = to_unit_length(np.add(anchors, table.centroids(guessed), dtype=np.float32))
        guessed = table.membership(centroids) * (1 - certain.sum(axis=1, keepdims=True)).clip(0) + certain
    return replace(transcript, turns=diarization.labelled_turns(centroids, diarization.names))


def _match_clusters_to_names(overlap: Floats) -> dict[int, int]:
    """Pair clusters with names. A cluster gets a name only if it has over a quarter of that name's words."""
    pairs = zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
    return {
        int(voice): int(name) for voice, name in pairs if 4 * overlap[voice, name] > overlap[:, name].sum()
    }


class _Diarization:
    """A transcript's timed words together with its recording's speaker embeddings."""

    def __init__(self, transcript: Transcript, voices: SpeakerEmbeddings) -> None:
        self._turns = turns = transcript.turns
        self.words, self.table = collect_speaker_words(transcript), EmbeddingTable(voices)
        if not self.words.each:
            raise StetError("the transcript has no timed words")
        self.timeline = Timeline(self.table, self.words)
        self.names = list(dict.fromkeys(turn.speaker for turn in turns if turn.speaker is not None))
        numbers = {None: -1} | {name: number for number, name in enumerate(self.names)}
        self.named = np.array([numbers[turn.speaker] for turn in turns])[self.words.turns]
        """For each word, its speaker's place in `names`, or -1."""
        self.is_set = (self.named >= 0) & ~np.array([turn.is_guess for turn in turns])[self.words.turns]

    def labelled_turns(self, centroids: Floats, names: list[str]) -> tuple[Turn, ...]:
        speech = self.timeline.speech(self.table.membership(centroids))
        columns = np.array([*(names.index(name) if name in names else -1 for name in self.names), -1])
        path = likeliest_speakers(speech, self.words, np.where(self.is_set, columns[self.named], -1))
        wrong = 1 - speaker_probabilities(speech)[np.arange(len(path)), path]
        guesses = []
        for first, end in _single_speaker_ranges(self.words, path):
            if not self.is_set[first]:
                start, risk = self.words.each[first].start, round(float(wrong[first:end].mean()), 3)
                if any(word.untimed_word_count > _MOST_UNTIMED for word in self.words.each[first:end]):
                    risk = max(risk, 0.5)
                check = Check(start.offset, self.words.each[end - 1].end, CheckKind.SPEAKER, risk)
                is_doubtful = risk >= LEAST_RISK and check.start < check.end and len(set(names)) > 1
                guesses.append(SpeakerGuess(start, names[path[first]], check if is_doubtful else None))
        return apply_speaker_guesses(self._turns, guesses)


def _single_speaker_ranges(words: SpeakerWords, path: Ints) -> Iterator[tuple[int, int]]:
    """Ranges of words, each of which has one speaker and lies in one block."""
    first, opens = 0, words.opens_passage
    for index, (before, word) in enumerate(pairwise(words.each), 1):
        is_apart = before.start[:2] != word.start[:2] or path[index - 1] != path[index]
        if is_apart or opens[index] or index - first >= _LONGEST_PASSAGE:
            yield first, index
            first = index
    yield first, len(path)
