"""Voice activity detection (VAD), and telling whether each speaker has a channel.

Energy finds the channels and the exact edges of sound. `SpeechDetector` tells speech from music and noise.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from engine.arrays import Flags, Floats
from engine.audio.decoding import (
    RATE,
    Recording,
    SampleCache,
    Samples,
    mix_to_mono,
    regroup_into_multiples,
    stream,
)
from engine.audio.segmentation import Segmentation
from engine.models.runtime import map_in_threads
from engine.progress import Report, ignore
from engine.transcript.asr_result import SpeechRegion

FRAMES_PER_SECOND = 50
FRAME = RATE // FRAMES_PER_SECOND

_SPEECH_BAND = slice(4, 80)
"""The FFT bins from 200 to 4000 Hz, which leaves out hum and rumble."""
_SILENCE = -80.0
_ABOVE_NOISE = 5.0
_DOMINANCE_DECIBELS = 9.0
"""A sound belongs to one channel's speaker if that channel is this much louder than all the others."""
_WINDOW = 10 * FRAMES_PER_SECOND
"""The number of frames that the detector is given at once."""
_MARGIN = FRAMES_PER_SECOND
"""The number of frames at each end of a window that are only context. Their results are dropped."""
_STEP = 4 * FRAMES_PER_SECOND
"""The frames from one window's start to the next.

Windows overlap so that each frame is scored twice, since a single window may mistake music just before speech
for a voice.
"""
_BATCH = 4
"""The number of windows that one thread scores at once."""
SPEECH_THRESHOLD = 0.5
_SHORTEST_PAUSE = 10
"""A pause of fewer frames than this does not end a region of speech."""
_SHORTEST_SPEECH = 5
"""A region of speech with fewer frames than this is dropped."""


@dataclass(frozen=True)
class Track:
    """One speaker's channel, or the mix of all channels. Each array has one entry per frame."""

    channel: int | None
    level: Samples
    """The sound level of each frame, in decibels."""
    active: Flags
    """Whether each frame is louder than the background noise."""
    muted: Flags
    """The sound in these frames is bleed from another channel's speaker."""


_cached_levels = WeakKeyDictionary[SampleCache, list[Samples]]()
"""Levels are small, so they are kept even for a recording whose samples don't fit in its cache."""


def find_speaker_tracks(recording: Recording, report: Report) -> list[Track]:
    """Returns one track per channel if the speakers have separate channels, or else one track for the mix."""
    cache = recording.cache or SampleCache()
    if cache not in _cached_levels:
        _cached_levels[cache] = _speech_band_levels(recording, report)
    *channels, mix = _cached_levels[cache]
    if len(channels) > 1 and (separate := _separate_speaker_tracks(np.array(channels))):
        return separate
    return [Track(None, mix, _frames_above_background(mix), np.zeros(len(mix), bool))]


class SpeechDetector:
    """Detects speech with pyannote's segmentation model, ignoring who is speaking."""

    def __init__(self, folder: Path) -> None:
        """`folder` holds the model of `catalogue.SEGMENTATION`."""
        self._model = Segmentation(folder)

    def probabilities(self, recording: Recording, track: Track, report: Report = ignore) -> Floats:
        """The probability of speech in each frame of the track. It is 0 where the track is muted."""
        sums, counts = np.zeros((2, len(track.level)), np.float32)
        middles = [slice(start, start + _WINDOW - 2 * _MARGIN) for start in range(0, len(sums), _STEP)]
        for middle in middles:
            counts[middle] += 1

        def sounding_windows() -> Iterator[tuple[slice, Samples]]:
            for middle, window in zip(middles, _overlapping_windows(recording, track.channel), strict=False):
                report(middle.start / len(sums))
                if track.active[middle].any():
                    yield middle, window

        windows = sounding_windows()
        for scored in map_in_threads(self._score_windows, iter(lambda: list(islice(windows, _BATCH)), [])):
            for middle, speech in scored:
                sums[middle] += speech[_MARGIN:][: len(sums[middle])]
        return np.where(track.muted, np.float32(0), sums / np.maximum(counts, 1))

    def _score_windows(self, batch: list[tuple[slice, Samples]]) -> list[tuple[slice, Floats]]:
        """Replaces each window's samples with the probability of speech in each of its frames."""
        middles, windows = zip(*batch, strict=True)
        return list(zip(middles, self._model.speech(np.stack(windows), _WINDOW), strict=True))


def speech_regions(probabilities: Iterable[Floats]) -> tuple[SpeechRegion, ...]:
    """Returns the regions where any track has speech, given each track's `SpeechDetector` probabilities."""
    is_speech = np.max(list(probabilities), axis=0) >= SPEECH_THRESHOLD
    for start, end in true_runs(~is_speech):
        if end - start < _SHORTEST_PAUSE and start > 0 and end < len(is_speech):
            is_speech[start:end] = True
    return tuple(
        SpeechRegion(start / FRAMES_PER_SECOND, end / FRAMES_PER_SECOND)
        for start, end in true_runs(is_speech)
        if end - start >= _SHORTEST_SPEECH
    )


def _overlapping_windows(recording: Recording, channel: int | None) -> Iterator[Samples]:
    """Yields a window of samples every `_STEP` frames. The recording is padded with silence at both ends."""
    size, margin = _WINDOW * FRAME, _MARGIN * FRAME
    buffer = np.zeros(margin, np.float32)
    for block in stream(recording):
        buffer = np.concatenate((buffer, mix_to_mono(block) if channel is None else block[channel]))
        while len(buffer) >= size:
            yield buffer[:size]
            buffer = buffer[_STEP * FRAME :]
    while len(buffer) > margin:
        yield np.pad(buffer, (0, size - len(buffer)))
        buffer = buffer[_STEP * FRAME :]


def widen_mask(mask: Flags, by: int) -> Flags:
    """Returns the mask with each run of True extended by `by` entries on both sides."""
    return np.asarray(_sliding_windows(mask, by).any(axis=-1))


def true_runs(mask: Flags) -> list[tuple[int, int]]:
    """Returns the (start, end) of each run of consecutive True values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))


def _sliding_windows(values: Samples | Flags, reach: int) -> NDArray[np.float32 | np.bool_]:
    return sliding_window_view(np.pad(values, reach, mode="edge"), 2 * reach + 1)


def _speech_band_levels(recording: Recording, report: Report) -> list[Samples]:
    """Returns each frame's level in decibels: an array for each channel, followed by one for their mix."""
    window = np.hanning(FRAME).astype(np.float32) / FRAME * 2
    parts, count = [], 0
    for block in regroup_into_multiples(stream(recording), FRAME):
        frames = np.vstack((block, mix_to_mono(block))).reshape(len(block) + 1, -1, FRAME)
        parts.append((np.abs(np.fft.rfft(frames * window)[..., _SPEECH_BAND]) ** 2).sum(axis=-1))
        count += frames.shape[1]
        report(min(1.0, count / FRAMES_PER_SECOND / max(recording.duration, 1)))
    powers = np.concatenate(parts, axis=1)
    return [
        10 * np.log10(_sliding_windows(power, 1).mean(axis=-1, dtype=np.float32) + 1e-10) for power in powers
    ]


def _frames_above_background(level: Samples) -> Flags:
    # Speech pauses every few seconds, so the lowest level in a few seconds is the background noise.
    reach = 2 * FRAMES_PER_SECOND
    background = _sliding_windows(_sliding_windows(level, reach).min(axis=-1), reach).max(axis=-1)
    active = (level > background + _ABOVE_NOISE) & (level > _SILENCE)
    for start, end in true_runs(active):
        if end - start < 5:  # A click.
            active[start:end] = False
    return np.asarray(active)


def _separate_speaker_tracks(levels: Samples) -> list[Track]:
    """Returns a track for each channel that has its own speaker, or [] if the speakers share channels."""
    active = np.array([_frames_above_background(level) for level in levels])
    # The peaks are taken over a third of a second, so that a room's echo counts for the same speaker.
    peaks = np.array([_sliding_windows(level, 8).max(axis=-1) for level in levels])
    ranked = np.sort(peaks, axis=0)
    dominant = active & (peaks >= ranked[-2] + _DOMINANCE_DECIBELS)
    speakers = [channel for channel in range(len(levels)) if dominant[channel].sum() >= FRAMES_PER_SECOND]
    if len(speakers) < 2 or dominant.any(axis=0).sum() < 0.6 * active.any(axis=0).sum():
        return []
    found = []
    for channel in speakers:
        muted = np.zeros(levels.shape[1], bool)
        for other in set(speakers) - {channel}:
            # Mute this channel while the other speaker talks, unless it is clearly louder than the usual
            # bleed from their voice. That means that both are talking.
            bleed = np.median((peaks[channel] - peaks[other])[dominant[other]])
            muted |= widen_mask(active[other], 8) & (peaks[channel] - peaks[other] < min(bleed + 6, -3))
        found.append(Track(channel, levels[channel], active[channel] & ~muted, muted))
    return found
