"""A recording as a timed transcript, a stretch of speech at a time."""

import heapq
from collections.abc import Callable, Iterator

import numpy as np

from engine.arrays import Flags
from engine.audio.asr.recogniser import RecognisedWord, Recogniser
from engine.audio.asr.turns import Phrase, phrases
from engine.audio.decoding import Recording, Samples, mixed, regrouped, stream
from engine.audio.vad import FRAME, FRAMES_PER_SECOND, Track, runs, tracks, widened
from engine.progress import Report, ignore
from engine.transcript.asr_result import AsrWord

_CHUNK = 29 * FRAMES_PER_SECOND
_FAINT = 40
"""Sound that is so many decibels under the loud speech is a breath or a rustle."""
_DETECTION_SHARE = 0.03
"""The share of the work that finding the speech takes."""


def transcribe(
    recording: Recording,
    recogniser: Recogniser,
    language: str | None = None,
    report: Report = ignore,
    after: float = 0.0,
) -> Iterator[Phrase]:
    """What is said from `after` seconds on, in order of time. A `TurnBuilder` makes turns of it.

    With no `language`, Whisper identifies it from the first speech.
    """
    if language is not None:
        recogniser.require_language(language)
    found = tracks(recording, lambda share: report(share * _DETECTION_SHARE))
    for track in found:
        before = slice(round(after * FRAMES_PER_SECOND))
        track.active[before], track.muted[before] = False, True
    done = [0.0] * len(found)

    def track_phrases(index: int) -> Iterator[Phrase]:
        def advance(share: float) -> None:
            done[index] = share
            report(_DETECTION_SHARE + (1 - _DETECTION_SHARE) * sum(done) / len(done))

        speaker = f"Speaker {index + 1}" if len(found) > 1 else None
        for words in _chunks(recording, found[index], recogniser, language, advance):
            yield from phrases(words, speaker)

    yield from heapq.merge(*map(track_phrases, range(len(found))), key=lambda phrase: phrase.words[0].begins)
    report(1.0)


def _chunks(
    recording: Recording, track: Track, recogniser: Recogniser, language: str | None, report: Report
) -> Iterator[list[AsrWord]]:
    """The words of each chunk. Silence is left out, as Whisper invents words in it; cuts fall in pauses."""
    is_speech = track.active & (track.level > np.percentile(track.level, 95) - _FAINT)
    keep = widened(is_speech, round(recogniser.margin * FRAMES_PER_SECOND))
    # From here on a position counts kept frames, and `kept` turns it back into a place in the recording.
    kept = np.flatnonzero(keep)
    level, active = np.where(track.muted, -100, track.level)[kept], track.active[kept]
    position = 0
    source = _kept_frames(recording, track, keep, lambda: report(position / len(kept)))
    held = np.zeros((0, FRAME), np.float32)
    while active[position:].any():
        end = len(kept)
        if end - position > _CHUNK:
            end = _quietest(level, position + _CHUNK * 3 // 5, position + _CHUNK)
        while len(held) < end - position and (more := next(source, None)) is not None:
            held = np.concatenate((held, more))
        result = recogniser.recognise(held[: end - position].ravel(), language)
        if len(result.words) > 5:
            language = result.language
        if result.words and end - position - result.stop > FRAMES_PER_SECOND:
            stop = position + max(result.stop, result.words[-1].end)
            if active[stop:end].sum() > FRAMES_PER_SECOND * 0.7:
                end = _quietest(level, stop - 10, stop + 15)
        frames = [_frames_of(word, active[position:end]) for word in result.words]
        times = kept[position + np.array(frames, int).reshape(-1, 2)]
        yield [
            AsrWord(
                word.text,
                first / FRAMES_PER_SECOND,
                (last + 1) / FRAMES_PER_SECOND,
                round(word.confidence, 3),
            )
            for word, (first, last) in zip(result.words, times.tolist(), strict=True)
        ]
        held, position = held[end - position :], end
        report(position / len(kept))


def _kept_frames(
    recording: Recording, track: Track, keep: Flags, keep_alive: Callable[[], None]
) -> Iterator[Samples]:
    at = 0
    for block in regrouped(stream(recording), FRAME):
        frames = (mixed(block) if track.channel is None else block[track.channel]).reshape(-1, FRAME)
        here = slice(at, at + len(frames))
        frames = frames[: len(keep[here])]  # The file may still be growing.
        yield np.where(track.muted[here, None], np.float32(0), frames)[keep[here]]
        at += len(frames)
        keep_alive()


def _quietest(level: Samples, low: int, high: int) -> int:
    """The middle of the best pause. A long one beats a deep one, which may be the stop before a `t`."""
    window = np.hanning(21)
    part = level[low - 10 : high + 10]
    return low + int(np.convolve(part, window, mode="valid").argmin())


def _frames_of(word: RecognisedWord, active: Flags) -> tuple[int, int]:
    """The word's first and last frames. Whisper counts a pause as part of a word beside it; this does not."""
    start = min(word.start, len(active) - 1)
    end = min(max(word.end, start + 1), len(active))
    inside = active[start:end]
    pieces = runs(widened(inside, 5))
    if not pieces:
        return start, end - 1
    low, high = max(pieces, key=lambda piece: int(inside[piece[0] : piece[1]].sum()))
    sounding = start + low + np.flatnonzero(inside[low:high])
    return int(sounding[0]), int(sounding[-1])
