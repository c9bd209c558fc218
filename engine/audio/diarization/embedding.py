"""The slow half of diarization: segmenting a recording, and computing each segment's speaker embedding."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.audio import vad
from engine.audio.decoding import RATE, Recording, Samples, stream_mono
from engine.audio.segmentation import Segmentation
from engine.audio.spectrogram import mel_power
from engine.models.speaker_encoder import BANDS, SpeakerEncoder
from engine.progress import Report, ignore
from engine.transcript.speaker_embeddings import (
    EMBEDDING_SIZE,
    FRAMES_PER_SECOND,
    WINDOW,
    SpeakerEmbeddings,
    SpeakerSegment,
)

_FRAME = RATE // FRAMES_PER_SECOND
_STEP = WINDOW // 2
"""Windows overlap by half, so that no moment lies only at a window's edge."""
_BATCH = 8
_FEWEST_FRAMES = 3
_PAUSE, _SHORTEST, _LONGEST = 12, 24, 72
"""In frames: a pause that ends a segment, and the limits on a segment that is cut where there is none."""
_LOUDNESS = 1e-3
"""The mean square of the samples that the encoder was trained on: 30 dB below full scale."""


def embed_speakers(recording: Recording, folder: Path, report: Report = ignore) -> SpeakerEmbeddings:
    """`folder` holds the model of `catalogue.SEGMENTATION`. Memory does not grow with the sound."""
    if recording.channels > 1:
        tracks = vad.find_speaker_tracks(recording, lambda share: report(0.0))
        if len(tracks) > 1:
            return SpeakerEmbeddings(
                recording.fingerprint, tuple(_segments_from_channels(tracks)), len(tracks)
            )
    segmentation, encoder = Segmentation(folder), SpeakerEncoder()
    segments: list[SpeakerSegment] = []
    windows = zip(count(0, _STEP), _sample_windows(recording))
    while batch := list(islice(windows, _BATCH)):
        segments += _embed_segments_in_batch(batch, segmentation, encoder)
        report(min(batch[-1][0] / FRAMES_PER_SECOND / max(recording.duration, 1), 1.0))
    report(1.0)
    return SpeakerEmbeddings(recording.fingerprint, tuple(segments))


def _sample_windows(recording: Recording) -> Iterator[Samples]:
    size, held, is_first = WINDOW * _FRAME, np.zeros(0, np.float32), True
    for block in stream_mono(recording):
        held = np.concatenate((held, block))
        while len(held) >= size:
            yield held[:size]
            held, is_first = held[_STEP * _FRAME :], False
    if is_first or len(held) > size - _STEP * _FRAME:
        yield np.pad(held, (0, size - len(held)))


def _embed_segments_in_batch(
    batch: list[tuple[int, Samples]], segmentation: Segmentation, encoder: SpeakerEncoder
) -> Iterator[SpeakerSegment]:
    found, speeches = [], []
    activities = segmentation.activity(np.stack([samples for _, samples in batch]), WINDOW)
    for (window, samples), probabilities in zip(batch, activities, strict=True):
        speaks = probabilities > 0.5
        alone = speaks & (speaks.sum(axis=0) == 1)
        spectrogram = mel_power(samples, BANDS).T.reshape(WINDOW, -1, BANDS)
        powers = np.square(samples).reshape(WINDOW, -1).mean(axis=1)
        for voice in np.flatnonzero(speaks.sum(axis=1) >= _FEWEST_FRAMES).tolist():
            for frames in _split_at_pauses(np.flatnonzero(speaks[voice]), powers):
                clean = frames[alone[voice, frames]]
                used = clean if len(clean) >= 2 * _FEWEST_FRAMES else frames
                gain = _LOUDNESS / max(powers[used].mean(), 1e-12)
                speeches.append((spectrogram[used].reshape(-1, BANDS) * gain).astype(np.float32))
                first, end = int(frames[0]), int(frames[-1]) + 1
                own, seconds = (
                    _quantise_to_bytes(probabilities[voice, first:end]),
                    len(clean) / FRAMES_PER_SECOND,
                )
                found.append(SpeakerSegment(window + first, own, b"", seconds, window, voice))
    for segment, embedding in zip(found, encoder.embed(speeches) if found else (), strict=True):
        yield replace(segment, voice_print=_quantise_to_bytes(embedding / max(embedding.max(), 1e-9)))


def _split_at_pauses(frames: Ints, powers: Floats) -> Iterator[Ints]:
    """A voice's frames in short runs, cut at pauses, since the segmentation may take two people for one."""
    gaps = np.diff(frames)
    if gaps.max(initial=0) > _PAUSE:
        at = int(gaps.argmax()) + 1
    elif len(frames) > _LONGEST:
        loudness = np.convolve(np.sqrt(powers), np.ones(5), "same")[frames]
        at = _SHORTEST + int(loudness[_SHORTEST:-_SHORTEST].argmin())
    else:
        yield frames
        return
    yield from _split_at_pauses(frames[:at], powers)
    yield from _split_at_pauses(frames[at:], powers)


def _segments_from_channels(tracks: list[vad.Track]) -> Iterator[SpeakerSegment]:
    for window in range(0, len(tracks[0].active) * FRAMES_PER_SECOND // vad.FRAMES_PER_SECOND, WINDOW):
        frames = (window + np.arange(WINDOW)) * vad.FRAMES_PER_SECOND // FRAMES_PER_SECOND
        for number, track in enumerate(tracks):
            speaks = track.active.take(frames, mode="clip") & (frames < len(track.active))
            if seconds := int(speaks.sum()) / FRAMES_PER_SECOND:
                channel = _quantise_to_bytes(np.arange(EMBEDDING_SIZE) == number)
                yield SpeakerSegment(window, _quantise_to_bytes(speaks), channel, seconds, window, number)


def _quantise_to_bytes(shares: Floats | Flags) -> bytes:
    return bytes(np.rint(shares.clip(0, 1) * 255.0).astype(np.uint8))
