"""The slow half of diarization: cutting a recording into short segments of one voice, and embedding each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.audio import vad
from engine.audio.decoding import RATE, Recording, Samples, stream_mono
from engine.audio.diarization.encoders import SpeakerEncoder
from engine.audio.segmentation import Segmentation
from engine.models.runtime import map_in_threads
from engine.progress import Report, ignore
from engine.transcript.speaker_embeddings import (
    FRAMES_PER_SECOND,
    WINDOW,
    EncoderName,
    SpeakerEmbeddings,
    SpeakerSegment,
)

_SAMPLES_PER_FRAME = RATE // FRAMES_PER_SECOND
_HOP_FRAMES = WINDOW // 2
"""Windows overlap by half, since the segmentation is least accurate at a window's edges."""
_HANDOVER_FRAMES = slice(125, 175)
"""The next window takes over at the quietest of these frames of a window, so no speech is embedded twice."""
_MIN_SEGMENT_FRAMES = 3
"""A shorter run of speech makes no segment."""
_LONGEST_PAUSE_FRAMES = 4
"""A pause of over this many frames ends a segment."""
_WORD_SLACK_FRAMES = 2
"""A word's times may be off by this many frames."""
_MIN_PART_FRAMES, _MAX_SEGMENT_FRAMES = 16, 60
"""Speech of over `_MAX_SEGMENT_FRAMES` frames is cut into parts of at least `_MIN_PART_FRAMES`."""


@dataclass(frozen=True)
class _Window:
    start: int
    """The window's first frame in the recording."""
    samples: Samples
    """Shape (frame, sample)."""
    activity: Floats
    """The probability that each voice speaks, as (voice, frame)."""
    loudness: Floats
    """The smoothed amplitude of each frame."""
    sentences: Ints
    """The number of each frame's sentence."""
    frames_to_embed: range
    """The frames whose speech this window embeds. The windows before and after it embed the rest."""


def embed_speakers(
    recording: Recording,
    folder: Path,
    encoder: SpeakerEncoder,
    sentence_gaps: Sequence[tuple[float, float]] = (),
    report: Report = ignore,
) -> SpeakerEmbeddings:
    """Cuts the recording into segments of one voice, and computes a speaker embedding for each.

    `folder` holds the model of `catalogue.SEGMENTATION`. The recording is never in memory as a whole.
    `sentence_gaps` has the times between one sentence and the next. No segment crosses such a gap, since a
    change of speaker that the segmentation missed is likeliest there.
    """
    gaps = (np.array(sentence_gaps).reshape(-1, 2) * FRAMES_PER_SECOND).astype(np.int64)
    windows, segments = _segmented_windows(recording, Segmentation(folder), gaps), list[SpeakerSegment]()
    for number, embedded in enumerate(map_in_threads(partial(_embed_window, encoder=encoder), windows)):
        segments += embedded
        report(min(number * _HOP_FRAMES / FRAMES_PER_SECOND / max(recording.duration, 1), 1.0))
    report(1.0)
    return SpeakerEmbeddings(recording.fingerprint, tuple(segments), encoder=encoder.name)


def speakers_from_channels(recording: Recording, report: Report = ignore) -> SpeakerEmbeddings | None:
    """If each speaker has a channel, returns segments whose embeddings identify the channel. Else None."""
    tracks = vad.find_speaker_tracks(recording, lambda share: report(0.0)) if recording.channels > 1 else []
    if len(tracks) < 2:
        return None
    segments = tuple(_segments_from_channels(tracks))
    return SpeakerEmbeddings(recording.fingerprint, segments, len(tracks), EncoderName.BUNDLED)


def _sample_windows(recording: Recording) -> Iterator[tuple[Samples, bool]]:
    """Yields each window's samples, and whether it is the last window, which is padded with silence."""
    size, buffer = WINDOW * _SAMPLES_PER_FRAME, np.zeros(0, np.float32)
    for block in stream_mono(recording):
        buffer = np.concatenate((buffer, block))
        while len(buffer) > size:
            yield buffer[:size], False
            buffer = buffer[_HOP_FRAMES * _SAMPLES_PER_FRAME :]
    yield np.pad(buffer, (0, size - len(buffer))), True


def _segmented_windows(
    recording: Recording, segmentation: Segmentation, sentence_gaps: Ints
) -> Iterator[_Window]:
    def segment(window: tuple[Samples, bool]) -> tuple[Samples, bool, Floats]:
        samples, is_last = window
        return samples.reshape(WINDOW, -1), is_last, segmentation.activity(samples[None], WINDOW)[0]

    start = first_to_embed = 0
    for frames, is_last, activity in map_in_threads(segment, _sample_windows(recording)):
        loudness = np.convolve(frames.std(axis=1), np.ones(5, np.float32), "same")
        opens_sentence = _sentence_starts(sentence_gaps - start, loudness)
        # A sentence's start is the best place to hand over, and the next best is where nobody speaks.
        handover_cost = loudness * (activity.max(axis=0) + 0.1) * ~opens_sentence
        end = WINDOW if is_last else _HANDOVER_FRAMES.start + int(handover_cost[_HANDOVER_FRAMES].argmin())
        yield _Window(start, frames, activity, loudness, opens_sentence.cumsum(), range(first_to_embed, end))
        start, first_to_embed = start + _HOP_FRAMES, end - _HOP_FRAMES


def _sentence_starts(gaps: Ints, loudness: Floats) -> Flags:
    """Marks the quietest frame of each gap between sentences. `gaps` is in the window's frames."""
    starts = np.zeros(WINDOW, np.bool_)
    for opens, closes in gaps[(gaps[:, 1] > _WORD_SLACK_FRAMES) & (gaps[:, 1] < WINDOW - _WORD_SLACK_FRAMES)]:
        first = max(min(opens, closes) - _WORD_SLACK_FRAMES, closes - _MIN_PART_FRAMES, 0)
        starts[first + loudness[first : closes + _WORD_SLACK_FRAMES].argmin()] = True
    return starts


def _embed_window(window: _Window, encoder: SpeakerEncoder) -> list[SpeakerSegment]:
    speaks = (window.activity > 0.5) & np.isin(np.arange(WINDOW), window.frames_to_embed)
    is_overlap = speaks.sum(axis=0) > 1
    segments, speeches = [], []
    for voice, activity in enumerate(window.activity):
        for frames in _split_into_segments(np.flatnonzero(speaks[voice]), window):
            solo_frames = frames[~is_overlap[frames]]
            speeches.append(
                window.samples[solo_frames if len(solo_frames) >= 2 * _MIN_SEGMENT_FRAMES else frames].ravel()
            )
            first, end = int(frames[0]), int(frames[-1]) + 1
            shares, seconds = _shares_as_bytes(activity[first:end]), len(solo_frames) / FRAMES_PER_SECOND
            segments.append(SpeakerSegment(window.start + first, shares, b"", seconds, window.start, voice))
    embeddings: Iterable[Floats] = encoder.embed(speeches) if speeches else ()
    return [
        replace(segment, voice_print=_embedding_as_bytes(embedding, encoder.name))
        for segment, embedding in zip(segments, embeddings, strict=True)
    ]


def _split_into_segments(frames: Ints, window: _Window) -> Iterator[Ints]:
    """Splits a voice's frames into short runs, since the segmentation may take two people for one voice."""
    is_cut = (np.diff(frames) > _LONGEST_PAUSE_FRAMES) | (np.diff(window.sentences[frames]) > 0)
    for run in np.split(frames, np.flatnonzero(is_cut) + 1):
        if len(run) > _MAX_SEGMENT_FRAMES:
            quietest = _MIN_PART_FRAMES + int(
                window.loudness[run][_MIN_PART_FRAMES:-_MIN_PART_FRAMES].argmin()
            )
            yield from _split_into_segments(run[:quietest], window)
            yield from _split_into_segments(run[quietest:], window)
        elif len(run) >= _MIN_SEGMENT_FRAMES:
            yield run


def _segments_from_channels(tracks: list[vad.Track]) -> Iterator[SpeakerSegment]:
    for window in range(0, len(tracks[0].active) * FRAMES_PER_SECOND // vad.FRAMES_PER_SECOND, WINDOW):
        frames = (window + np.arange(WINDOW)) * vad.FRAMES_PER_SECOND // FRAMES_PER_SECOND
        for number, track in enumerate(tracks):
            speaks = track.active.take(frames, mode="clip") & (frames < len(track.active))
            if seconds := int(speaks.sum()) / FRAMES_PER_SECOND:
                channel = _shares_as_bytes(np.arange(EncoderName.BUNDLED.dimensions) == number)
                yield SpeakerSegment(window, _shares_as_bytes(speaks), channel, seconds, window, number)


def _shares_as_bytes(shares: Floats | Flags) -> bytes:
    return bytes(np.rint(shares.clip(0, 1) * 255.0).astype(np.uint8))


def _embedding_as_bytes(embedding: Floats, encoder: EncoderName) -> bytes:
    """Only an embedding's direction matters, so it is scaled to use the whole range of a byte."""
    scale = (255 - encoder.zero_byte) / max(np.abs(embedding).max(), 1e-9)
    return bytes(np.rint(embedding * scale + encoder.zero_byte).astype(np.uint8))
