"""Matching the speaker clusters to a transcript's names, and cutting its turns where the speaker changes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment

from engine.arrays import Floats, Ints
from engine.audio.diarization.assignment import (
    WordTimeline,
    likeliest_speakers,
    share_of_other_speakers,
    speaker_probabilities,
)
from engine.audio.diarization.clustering import (
    EmbeddingTable,
    SpeakerCountDoubt,
    cluster_speakers,
    to_unit_length,
)
from engine.audio.diarization.words import collect_speaker_words
from engine.errors import StetError
from engine.transcript.checks import LEAST_RISK, Check, CheckKind, TimeSpan, VoicePair
from engine.transcript.editing.guesses import SpeakerGuess, apply_speaker_guesses, with_speaker_check
from engine.transcript.editing.speakers import PLACEHOLDER_NAME, unused_numbered_names
from engine.transcript.model import Transcript, Turn
from engine.transcript.speaker_embeddings import SpeakerEmbeddings

_RELABELLING_ROUNDS = 4
_LEAST_SHARE_ON_SPEECH = 0.5
"""The share of the words that must coincide with speech in the recording."""
_HALF_WEIGHT_SECONDS = 1.5
"""A speaker's confirmed passages get half their full weight in the centroid if they last this long."""
_MOST_UNTIMED_WORDS = 3
"""More words in a row than this with no time may well be someone else's."""
_MOST_PASSAGE_WORDS = 40
_MOST_COUNT_CHECKS = 3
_SAMPLE_SECONDS = 5.0
"""How much of each voice is played, at most, by a check that asks "one person or two?"."""


def find_speakers(
    transcript: Transcript, voices: SpeakerEmbeddings, number: int | None = None, *, everywhere: bool = False
) -> Transcript:
    """Label each turn that has no speaker or only a guess, or with `everywhere` all turns.

    The text stays as it is. A voice takes the name that the transcript has for that voice, if any.
    `number` is the number of speakers, if it is known.
    """
    if not voices.heard:
        raise StetError("no speech was heard in its recording")
    diarization = _Diarization(_reset_for_labelling(transcript, everywhere), voices)
    table, timeline = diarization.table, diarization.timeline
    doubts = list[SpeakerCountDoubt]()
    if voices.channels:
        centroids = np.eye(voices.channels, voices.encoder.dimensions, dtype=np.float32)
    else:
        centroids, doubts = cluster_speakers(table, timeline.seconds_with_words(), number)
    speech = timeline.speech_per_word(table.membership(centroids))
    if (speech.sum(axis=1) > 0.1).mean() < _LEAST_SHARE_ON_SPEECH:
        raise StetError("its recording has no speech at most of its times")
    names = diarization.names_of_clusters(likeliest_speakers(speech, diarization.words))
    centroids = centroids[list(names)]
    labelled = replace(transcript, turns=diarization.labelled_turns(centroids, list(names.values())))
    if diarization.is_confirmed.any() and not voices.channels:
        # The speakers that the user has set also separate voices that clustering merged.
        labelled = relabel_guessed_turns(labelled, voices)
    checked_pairs = set[frozenset[str]]()
    for doubt in doubts:
        first, second = (list(names.values())[at] for at in (doubt.centroids @ centroids.T).argmax(axis=1))
        if len(checked_pairs) < _MOST_COUNT_CHECKS and frozenset((first, second)) not in checked_pairs:
            checked_pairs.add(frozenset((first, second)))
            turns = _Diarization(labelled, voices).turns_with_count_check(doubt, first, second)
            labelled = replace(labelled, turns=turns)
    return labelled


def relabel_guessed_turns(transcript: Transcript, voices: SpeakerEmbeddings) -> Transcript:
    """Guess the unconfirmed speakers again, learning each voice mainly from the confirmed passages."""
    diarization = _Diarization(transcript, voices)
    # Treat words with no speaker as confirmed, so that a turn left unlabelled on purpose stays so.
    diarization.is_confirmed |= diarization.speaker_indices < 0
    if not (diarization.names and voices.heard):
        return transcript
    table, count = diarization.table, len(diarization.names)
    # Squaring a share discounts the segments that only partly overlap a speaker's words.
    certain, guessed = (
        diarization.timeline.overlap_with_each_speaker(
            np.where(is_included, diarization.speaker_indices, -1), count
        )
        ** 2
        for is_included in (diarization.is_confirmed, ~diarization.is_confirmed)
    )
    certain_seconds = (table.seconds @ certain)[:, None]
    confirmed_centroids = (
        table.centroids(certain) * certain_seconds / (certain_seconds + _HALF_WEIGHT_SECONDS)
    )
    for _ in range(_RELABELLING_ROUNDS):
        centroids = to_unit_length(np.add(confirmed_centroids, table.centroids(guessed), dtype=np.float32))
        guessed = table.membership(centroids) * (1 - certain.sum(axis=1, keepdims=True)).clip(0) + certain
    return replace(transcript, turns=diarization.labelled_turns(centroids, diarization.names))


def _reset_for_labelling(transcript: Transcript, everywhere: bool) -> Transcript:
    """Drop the speaker checks of an earlier run. With `everywhere`, every speaker becomes a mere guess."""
    turns = transcript.turns
    if everywhere:
        turns = tuple(replace(turn, is_guess=turn.speaker is not None, confirmed=()) for turn in turns)
    return replace(
        transcript, turns=tuple(it.without_speaker_checks() if it.is_guess else it for it in turns)
    )


class _Diarization:
    """A transcript's timed words together with its recording's speaker embeddings."""

    def __init__(self, transcript: Transcript, voices: SpeakerEmbeddings) -> None:
        self._turns = turns = transcript.turns
        self.words, self.table = collect_speaker_words(transcript), EmbeddingTable(voices)
        if not self.words.items:
            raise StetError("the transcript has no timed words")
        self.timeline = WordTimeline(self.table, self.words)
        self.names = list(dict.fromkeys(turn.speaker for turn in turns if turn.speaker is not None))
        numbers = {None: -1} | {name: number for number, name in enumerate(self.names)}
        self.speaker_indices = np.array([numbers[turn.speaker] for turn in turns])[self.words.turns]
        """For each word, its speaker's index in `names`, or -1 if it has no speaker."""
        self.is_confirmed = (self.speaker_indices >= 0) & np.array(
            [
                turns[word.start.turn].is_speaker_confirmed_at((word.begins + word.ends) / 2)
                for word in self.words.items
            ]
        )
        """For each word, whether the user or the opened file gave its speaker."""

    def names_of_clusters(self, clusters: Ints) -> dict[int, str]:
        """Names each cluster that has words, in order of first speaking. `clusters` has one per word."""
        shared_words = np.zeros((clusters.max() + 1, len(self.names) + 1))
        np.add.at(shared_words, (clusters, self.speaker_indices), 1)
        # A label such as "Speaker 2" from an earlier run counts as a name only if the user has set it.
        confirmed_names = {turn.speaker for turn in self._turns if not turn.is_guess or turn.confirmed}
        shared_words = shared_words[:, :-1] * [
            it in confirmed_names or not PLACEHOLDER_NAME.fullmatch(it) for it in self.names
        ]
        matched = {
            int(cluster): self.names[name]
            for cluster, name in zip(*linear_sum_assignment(shared_words, maximize=True), strict=True)
            if shared_words[cluster, name] > shared_words[:, name].sum() / 4
        }
        unused = unused_numbered_names(confirmed_names | set(matched.values()))
        return {cluster: matched.get(cluster) or next(unused) for cluster in dict.fromkeys(clusters.tolist())}

    def labelled_turns(self, centroids: Floats, names: list[str]) -> tuple[Turn, ...]:
        """The turns with each guessed word given to the likeliest of `names`, and a check on each doubt."""
        speech = self.timeline.speech_per_word(self.table.membership(centroids))
        columns = np.array([*(names.index(name) if name in names else -1 for name in self.names), -1])
        speakers = likeliest_speakers(
            speech, self.words, np.where(self.is_confirmed, columns[self.speaker_indices], -1)
        )
        with_unknown_speaker = self.timeline.speech_per_word(
            self.table.membership(centroids, with_unknown_speaker=True)
        )
        guesses = []
        for passage in self._passages(speakers):
            first = self.words.items[passage.start]
            turn = self._turns[first.start.turn]
            if not self.is_confirmed[passage.start]:
                speaker = speakers[passage.start]
                risk = share_of_other_speakers(with_unknown_speaker[passage], speaker)
                untimed = max(word.untimed_word_count for word in self.words.items[passage])
                if untimed > _MOST_UNTIMED_WORDS and len(names) > 1:
                    risk = max(risk, 0.5)
                guesses.append(
                    SpeakerGuess(first.start, names[speaker], self._speaker_check_if_risky(passage, risk))
                )
            elif turn.is_guess and turn.speaker is not None:
                guesses.append(SpeakerGuess(first.start, turn.speaker, None))
        return apply_speaker_guesses(self._turns, guesses)

    def turns_with_count_check(self, doubt: SpeakerCountDoubt, first: str, second: str) -> tuple[Turn, ...]:
        """The turns with a check that asks whether the doubt's two voices are one person or two.

        `first` and `second` are the voices' present speaker names, which are equal if they were merged.
        """
        speech = self.timeline.speech_per_word(self.table.membership(doubt.centroids))
        voices, probabilities = likeliest_speakers(speech, self.words), speaker_probabilities(speech)
        speakers = [self._turns[turn].speaker for turn in self.words.turns]
        passages = list(self._passages(voices))
        of_first = [it for it in passages if (voices[it.start], speakers[it.start]) == (0, first)]
        of_second = [it for it in passages if (voices[it.start], speakers[it.start]) == (1, second)]
        of_second = [it for it in of_second if not self.is_confirmed[it.start]]
        if not (of_first and of_second):
            return self._turns

        def sample_quality(passage: slice) -> float:
            certainty = float(probabilities[passage, voices[passage.start]].mean())
            return min(self._duration(passage), _SAMPLE_SECONDS) * certainty**4

        samples = max(of_first, key=sample_quality), max(of_second, key=sample_quality)
        played = [
            (begins, min(ends, begins + _SAMPLE_SECONDS)) for begins, ends in map(self._time_span, samples)
        ]
        # Only a split needs to know where the second voice speaks: a merge takes all of a speaker's turns.
        moved = tuple(map(self._time_span, of_second if first == second else samples[1:]))
        if check := self._speaker_check_if_risky(samples[1], doubt.risk):
            check = replace(check, voices=VoicePair(played[0], played[1], moved))
            return with_speaker_check(self._turns, self.words.items[samples[1].start].start, check)
        return self._turns

    def _speaker_check_if_risky(self, passage: slice, risk: float) -> Check | None:
        words = self.words.items[passage]
        check = Check(words[0].start.offset, words[-1].end, CheckKind.SPEAKER, round(risk, 3))
        return check if check.risk >= LEAST_RISK and check.start < check.end else None

    def _time_span(self, passage: slice) -> TimeSpan:
        words = self.words.items[passage]
        return round(words[0].begins, 3), round(max(words[0].begins, words[-1].ends), 3)

    def _duration(self, passage: slice) -> float:
        begins, ends = self._time_span(passage)
        return ends - begins

    def _passages(self, speakers: Ints) -> Iterator[slice]:
        """Yields runs of words with one speaker, in one block and sentence, all confirmed or all guessed."""
        first, is_plausible_change = 0, self.words.is_plausible_change
        for index, (before, word) in enumerate(pairwise(self.words.items), 1):
            if (
                before.start[:2] != word.start[:2]
                or speakers[index - 1] != speakers[index]
                or self.is_confirmed[index - 1] != self.is_confirmed[index]
                or is_plausible_change[index]
                or index - first >= _MOST_PASSAGE_WORDS
            ):
                yield slice(first, index)
                first = index
        yield slice(first, len(speakers))
