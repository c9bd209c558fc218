"""Cuts the speech of a recording into chunks, and has them recognised as timed words."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.audio.asr.recogniser import RecognisedWord, Recogniser, find_best_pause
from engine.audio.asr.turns import Phrase, group_into_phrases
from engine.audio.decoding import Recording, Samples, mix_to_mono, regroup_into_multiples, stream
from engine.audio.vad import (
    FRAME,
    FRAMES_PER_SECOND,
    SPEECH_THRESHOLD,
    SpeechDetector,
    Track,
    find_speaker_tracks,
    true_runs,
    widen_mask,
)
from engine.progress import Report, ignore
from engine.transcript.asr_result import AsrWord

_NEAR_SPEECH = FRAMES_PER_SECOND // 2
"""Sound within this many frames of detected speech is recognised too, since it may be a word's faint edge."""
_WORD_EDGE = 5
"""A word's time reaches no more than this many frames beyond detected speech."""
_FIRST_BATCH = 2
"""The first batch has only this many chunks, so that the first words appear soon."""
_LEVELS_SHARE = 0.2
"""The share of the progress of `find_speech` that is spent on measuring the sound's level."""


class SpeechTrack(NamedTuple):
    track: Track
    speech: Floats
    """The probability of speech in each frame."""


def find_speech(
    recording: Recording,
    detector: SpeechDetector | None,
    report: Report = ignore,
    within: tuple[float, float] | None = None,
) -> list[SpeechTrack]:
    """Detects the speech in each track. `within` limits the search to a (start, end) in seconds.

    With no `detector`, all sound counts as speech.
    """
    found = find_speaker_tracks(recording, lambda share: report(share * _LEVELS_SHARE))
    speech_tracks: list[SpeechTrack] = []

    def report_track_progress(share: float) -> None:
        report(_LEVELS_SHARE + (1 - _LEVELS_SHARE) * (len(speech_tracks) + share) / len(found))

    for track in found:
        if within:
            start, end = (round(second * FRAMES_PER_SECOND) for second in within)
            for outside in (slice(start), slice(end, None)):
                track.active[outside], track.muted[outside] = False, True
        speech = detector.probabilities(recording, track, report_track_progress) if detector else track.active
        speech_tracks.append(SpeechTrack(track, speech.astype(np.float32)))
    return speech_tracks


def transcribe(
    recording: Recording,
    found: Sequence[SpeechTrack],
    recogniser: Recogniser,
    language: str | None = None,
    report: Report = ignore,
    after: float = 0.0,
) -> Iterator[Phrase]:
    """Yields the phrases spoken from `after` seconds on, in order. A `TurnBuilder` joins them into turns.

    If `language` is None, the model identifies one from the first speech.
    """
    done = [0.0] * len(found)

    def track_phrases(index: int) -> Iterator[Phrase]:
        def report_track_progress(share: float) -> None:
            done[index] = share
            report(sum(done) / len(done))

        speaker = f"Speaker {index + 1}" if len(found) > 1 else None
        keep = _frames_to_recognise(found[index], recogniser.margin)
        keep[: round(after * FRAMES_PER_SECOND)] = False
        for words in _recognise_chunks(
            recording, found[index], keep, recogniser, language, report_track_progress
        ):
            yield from group_into_phrases(words, speaker)

    yield from heapq.merge(*map(track_phrases, range(len(found))), key=lambda phrase: phrase.words[0].begins)
    report(1.0)


def _frames_to_recognise(found: SpeechTrack, margin: float) -> Flags:
    """Returns a mask of the frames in or near speech. Models invent words in silence, music and noise."""
    is_speech = found.speech >= SPEECH_THRESHOLD
    sounding = found.track.active & widen_mask(is_speech, _NEAR_SPEECH)
    return widen_mask(sounding, round(margin * FRAMES_PER_SECOND)) | is_speech


def _recognise_chunks(
    recording: Recording,
    found: SpeechTrack,
    keep: Flags,
    recogniser: Recogniser,
    language: str | None,
    report: Report,
) -> Iterator[list[AsrWord]]:
    """Cuts the frames in the mask `keep` into chunks, and yields the recognised words of each chunk."""
    # Positions below are indices into the kept frames. `kept[position]` is the frame in the recording.
    track, kept = found.track, np.flatnonzero(keep)
    level, active = np.where(track.muted, -100, track.level)[kept], track.active[kept]
    is_speech = found.speech[kept] >= SPEECH_THRESHOLD
    is_voiced = active & widen_mask(is_speech, _WORD_EDGE) if len(kept) else active
    position = 0
    source = _stream_kept_frames(recording, track, keep, lambda: report(position / len(kept)))
    buffer = np.zeros((0, FRAME), np.float32)
    while is_speech[position:].any():
        cuts = _next_chunk_edges(level, position, recogniser)
        # The recogniser is shown the next batch too, so that the other cores can start on it.
        edges = cuts + _next_chunk_edges(level, cuts[-1], recogniser)[1:]
        while len(buffer) < edges[-1] - position and (more := next(source, None)) is not None:
            buffer = np.concatenate((buffer, more))
        sounds = [buffer[start - position : end - position].ravel() for start, end in pairwise(edges)]
        recogniser.prepare(sounds, language)
        for result, end in zip(
            recogniser.recognise(sounds[: len(cuts) - 1], language), cuts[1:], strict=True
        ):
            if len(result.words) > 5:
                language = result.language
            if result.words and end - position - result.stop > FRAMES_PER_SECOND:
                stop = position + max(result.stop, result.words[-1].end)
                if active[stop:end].sum() > FRAMES_PER_SECOND * 0.7:
                    end = find_best_pause(level, stop - 10, stop + 15)
            yield [
                _with_recording_times(word, kept[position:end], is_voiced[position:end])
                for word in result.words
            ]
            buffer, position = buffer[end - position :], end
            report(position / len(kept))


def _next_chunk_edges(level: Floats, start: int, recogniser: Recogniser) -> list[int]:
    """Returns the frames at which to cut the next batch of chunks: `start`, and then frames in pauses."""
    cuts, longest = [start], recogniser.chunk_seconds * FRAMES_PER_SECOND
    count = recogniser.batch_size if start else min(recogniser.batch_size, _FIRST_BATCH)
    while len(cuts) <= count and (left := len(level) - cuts[-1]):
        # Cut early enough that the recording's last chunk is not too short to give the model context.
        latest = min(longest, left - longest // 5)
        is_last = left <= longest
        cuts.append(
            len(level) if is_last else find_best_pause(level, cuts[-1] + longest * 3 // 5, cuts[-1] + latest)
        )
    return cuts


def _with_recording_times(word: RecognisedWord, places: Ints, active: Flags) -> AsrWord:
    """Returns the word with times in seconds. `places` maps its chunk's frames to frames of the recording."""
    first, last = places[list(_frames_of_word(word, active))].tolist()
    begins, ends = first / FRAMES_PER_SECOND, (last + 1) / FRAMES_PER_SECOND
    return AsrWord(word.text, begins, ends, round(word.confidence, 3), word.readings, word.is_off_language)


def _stream_kept_frames(
    recording: Recording, track: Track, keep: Flags, keep_alive: Callable[[], None]
) -> Iterator[Samples]:
    at = 0
    for block in regroup_into_multiples(stream(recording), FRAME):
        frames = (mix_to_mono(block) if track.channel is None else block[track.channel]).reshape(-1, FRAME)
        here = slice(at, at + len(frames))
        frames = frames[: len(keep[here])]  # The file may still be growing.
        yield np.where(track.muted[here, None], np.float32(0), frames)[keep[here]]
        at += len(frames)
        keep_alive()


def _frames_of_word(word: RecognisedWord, active: Flags) -> tuple[int, int]:
    """Returns the word's first and last frames, without any pause that Whisper counted as part of it."""
    start = min(word.start, len(active) - 1)
    end = min(max(word.end, start + 1), len(active))
    inside = active[start:end]
    pieces = true_runs(widen_mask(inside, 5))
    if not pieces:
        return start, end - 1
    low, high = max(pieces, key=lambda piece: int(inside[piece[0] : piece[1]].sum()))
    sounding = start + low + np.flatnonzero(inside[low:high])
    return int(sounding[0]), int(sounding[-1])
