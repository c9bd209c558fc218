"""Decodes any recording to a stream of 16 kHz samples, keeping only a few seconds in memory at a time."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import groupby, islice, zip_longest
from pathlib import Path

import av
import numpy as np
import soundfile
from av.container import InputContainer
from av.stream import Disposition

from engine.arrays import Floats
from engine.errors import StetError

RATE = 16_000
"""The sample rate of all the speech models."""
MAX_HOURS = 24
_MAX_CHANNELS = 8
_BLOCK = 4 * RATE
_FRAMES_AT_ONCE = 16
_TRACKS_RATE = 48_000
"""The sample rate to which a file's audio tracks are converted when a clip combines several of them."""
_PRE_ROLL_SECONDS = 2.0
"""Decoding from mid-file starts this much early, because a decoder's first output is unreliable."""
_MAX_BAD_PACKETS = 200
"""More bad packets in a row (about five seconds) mean a damaged file. Fewer become silence."""
_DUB_OR_COMMENTARY = Disposition.dub | Disposition.comment | Disposition.visual_impaired
_CACHE_BYTES = 300_000_000
"""The most memory for a recording's decoded samples: 78 minutes of mono. Longer ones are not kept."""

Samples = Floats


@dataclass(eq=False)
class SampleCache:
    blocks: list[Samples] | None = None
    """All of a recording's samples, once it has been decoded to its end, if they fit."""


@dataclass(frozen=True)
class Recording:
    path: Path
    duration: float
    """The length in seconds, according to the file's header."""
    channels: int
    plain: bool
    """True if soundfile reads the file, which for WAV and Ogg is two to six times as fast as PyAV."""
    fingerprint: str = ""
    """Identifies the file's content, so that it is recognised after a move."""
    tracks: tuple[int, ...] = (0,)
    """The indices of the audio tracks to use. If there are several, each is mixed down to one channel."""
    cache: SampleCache | None = field(default=None, compare=False)


def probe(path: Path) -> Recording:
    """Returns the file's `Recording`, after checking that the start of its audio can be decoded."""
    with _explain_decoding_errors(path):
        if path.is_dir():
            raise StetError(f"{path}: it is a folder")
        if path.stat().st_size == 0:
            raise StetError(f"{path}: the file is empty")
        recording = _probe_with_soundfile(path) or _probe_with_ffmpeg(path)
    if recording.duration > MAX_HOURS * 3600:
        raise StetError(f"{path}: the recording is longer than {MAX_HOURS} hours")
    if next(stream(recording), None) is None:
        raise StetError(f"{path}: the file has no sound")
    return replace(recording, fingerprint=_file_fingerprint(path))


def with_cache(recording: Recording) -> Recording:
    """Returns a copy that keeps its decoded samples, for work that reads the recording several times."""
    return replace(recording, cache=SampleCache())


def stream(recording: Recording) -> Iterator[Samples]:
    """Yields the samples in blocks of shape (channels, samples) at `RATE`, timed as in a media player."""
    cache = recording.cache
    if cache and cache.blocks is not None:
        yield from cache.blocks
        return
    blocks, size = [], 0
    for block in _decode_in_blocks(recording):
        size += block.nbytes
        if cache and size <= _CACHE_BYTES:
            blocks.append(block)
        else:
            blocks.clear()
        yield block
    if cache and blocks:
        cache.blocks = blocks


def _decode_in_blocks(recording: Recording) -> Iterator[Samples]:
    held: list[Samples] = []
    length = total = 0
    with _explain_decoding_errors(recording.path):
        for piece in _read_with_soundfile(recording) if recording.plain else _read_with_ffmpeg(recording):
            held.append(piece)
            length += piece.shape[1]
            total += piece.shape[1]
            if total > MAX_HOURS * 3600 * RATE:
                raise StetError(f"{recording.path}: the recording is longer than {MAX_HOURS} hours")
            if length >= _BLOCK:
                yield np.nan_to_num(np.concatenate(held, axis=1), posinf=1, neginf=-1)
                held, length = [], 0
    if length:
        yield np.nan_to_num(np.concatenate(held, axis=1), posinf=1, neginf=-1)


def stream_mono(recording: Recording) -> Iterator[Samples]:
    return map(mix_to_mono, stream(recording))


def mix_to_mono(block: Samples) -> Samples:
    """Averages the channels.

    If two channels are in opposite phase, as with a miswired microphone, one is inverted so that they don't
    cancel out.
    """
    mean: Samples = block.mean(axis=0)
    if len(block) == 2 and np.square(side := block[0] - mean).sum() > 10 * np.square(mean).sum():
        return np.asarray(side)
    return mean


def regroup_into_multiples(blocks: Iterator[Samples], size: int) -> Iterator[Samples]:
    """Yields the samples in blocks whose lengths are multiples of `size`. The last is padded with silence."""
    rest: Samples | None = None
    for block in blocks:
        joined = block if rest is None else np.concatenate((rest, block), axis=-1)
        whole = joined.shape[-1] // size * size
        rest = joined[..., whole:]
        if whole:
            yield joined[..., :whole]
    if rest is not None and rest.size:
        yield np.pad(rest, [(0, 0)] * (rest.ndim - 1) + [(0, size - rest.shape[-1])])


@contextmanager
def _explain_decoding_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (av.FFmpegError, soundfile.SoundFileError) as error:
        raise StetError(f"{path}: the file is damaged, or is not a recording") from error
    except FileNotFoundError as error:
        raise StetError(f"{path}: there is no such file") from error
    except OSError as error:
        raise StetError(f"{path}: {error.strerror}") from error


def _file_fingerprint(path: Path) -> str:
    """The file's size, and a hash of the megabyte in its middle."""
    with _explain_decoding_errors(path), path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - (1 << 20), 0) // 2)
        return f"{size}-{hashlib.sha256(file.read(1 << 20)).hexdigest()[:16]}"


def _probe_with_soundfile(path: Path) -> Recording | None:
    with path.open("rb") as file:
        # libsndfile guesses the length of many MP3 files, and stops reading at its guess.
        opening = file.read(3)
        if opening == b"ID3" or opening.startswith(b"\xff"):
            return None
        file.seek(0)
        try:
            with soundfile.SoundFile(file) as sound:
                # A recorder that was cut off leaves no length in the header, though the sound is there.
                if not 0 < sound.frames < 1 << 62:
                    return None
                return Recording(
                    path, sound.frames / sound.samplerate, _count_channels_to_keep(sound.channels), plain=True
                )
        except (soundfile.SoundFileError, TypeError):
            return None


def _probe_with_ffmpeg(path: Path) -> Recording:
    with _open_container(path) as container:
        if not container.streams.audio:
            raise StetError(f"{path}: the file has no sound")
        sound = container.streams.audio[0]
        if sound.codec_context is None or not sound.channels:
            raise StetError(f"{path}: the sound is damaged, or in an unknown encoding")
        if container.duration:
            duration = container.duration / av.time_base
        else:  # A file recorded by a browser doesn't state its duration.
            packets = container.demux(sound)
            duration = max((float(p.pts * p.time_base) for p in packets if p.pts and p.time_base), default=0)
        tracks = _conversation_tracks(container.streams.audio)
        channels = len(tracks) if len(tracks) > 1 else _count_channels_to_keep(sound.channels)
        return Recording(path, duration, channels, plain=False, tracks=tracks)


def _conversation_tracks(sounds: Sequence[av.AudioStream]) -> tuple[int, ...]:
    """Returns the indices of the first track and of any others that may hold another speaker.

    Dubs, commentaries and tracks in another language are left out.
    """
    return tuple(
        index
        for index, sound in enumerate(sounds[:_MAX_CHANNELS])
        if not index
        or (
            sound.codec_context is not None
            and sound.channels
            and not sound.disposition & _DUB_OR_COMMENTARY
            and len({sound.language, sounds[0].language} - {None, "und"}) < 2
        )
    )


def _count_channels_to_keep(channels: int) -> int:
    return channels if channels <= _MAX_CHANNELS else 1


def _open_container(path: Path) -> InputContainer:
    # Only local files are allowed, since a playlist could otherwise make FFmpeg fetch a URL.
    return av.open(f"file:{path}", options={"protocol_whitelist": "file"}, metadata_errors="replace")


class Resampler:
    """Resamples each channel separately, since FFmpeg would remix several channels as surround sound."""

    def __init__(self, rate: int, channels: int, to: int = RATE) -> None:
        self._rate = rate
        self._channels = [av.AudioResampler("flt", "mono", to) for _ in range(channels)]

    def convert(self, block: Samples | None) -> Samples:
        """Resamples a block. Pass None at the end to get the samples that are still buffered."""
        if block is not None and len(block) != len(self._channels):
            block = np.tile(block.mean(axis=0), (len(self._channels), 1))
        rows = []
        for index, resampler in enumerate(self._channels):
            frame = None
            if block is not None:
                row = np.ascontiguousarray(block[index : index + 1])
                frame = av.AudioFrame.from_ndarray(row, "flt", "mono")
                frame.sample_rate = self._rate
            parts = [out.to_ndarray()[0] for out in resampler.resample(frame)]
            rows.append(np.concatenate([np.zeros(0), *parts]))
        return np.array(rows, dtype=np.float32)


def _read_with_soundfile(recording: Recording) -> Iterator[Samples]:
    with recording.path.open("rb") as file, soundfile.SoundFile(file) as sound:
        resampler = Resampler(sound.samplerate, recording.channels)
        while len(block := sound.read(1 << 16, dtype="float32", always_2d=True)):
            yield resampler.convert(block.T)
        yield resampler.convert(None)


def _read_with_ffmpeg(recording: Recording) -> Iterator[Samples]:
    if len(recording.tracks) > 1:
        return _decode_tracks_as_channels(recording, RATE)
    return _resample_stretches(decode_at_own_rate(recording), recording.channels, RATE)


def _resample_stretches(
    stretches: Iterator[tuple[int, Samples]], channels: int, to: int
) -> Iterator[Samples]:
    for (rate, _), pieces in groupby(stretches, lambda piece: (piece[0], len(piece[1]))):
        resampler = Resampler(rate, channels, to)
        while blocks := [block for _, block in islice(pieces, _FRAMES_AT_ONCE)]:
            yield resampler.convert(np.concatenate(blocks, axis=1))
        yield resampler.convert(None)


def _decode_tracks_as_channels(recording: Recording, rate: int, since: float = 0.0) -> Iterator[Samples]:
    """Yields a second at a time, with a row for each sound track. Silence pads a shorter track."""

    def seconds_of(track: int) -> Iterator[Samples]:
        for block in regroup_into_multiples(
            _resample_stretches(_decoded_track(recording, track, since), 1, rate), rate
        ):
            yield from block.reshape(-1, rate)

    for rows in zip_longest(*map(seconds_of, recording.tracks), fillvalue=np.zeros(rate, np.float32)):
        yield np.stack(rows)


def decode_at_own_rate(recording: Recording, since: float = 0.0) -> Iterator[tuple[int, Samples]]:
    """Yields (sample rate, samples) without resampling. Gaps in the file's timestamps become silence.

    To save time, audio well before `since` (in seconds) is not decoded, and is yielded as silence.
    """
    if len(recording.tracks) > 1:
        return ((_TRACKS_RATE, block) for block in _decode_tracks_as_channels(recording, _TRACKS_RATE, since))
    return _decoded_track(recording, 0, since)


def _decoded_track(recording: Recording, track: int, since: float) -> Iterator[tuple[int, Samples]]:
    with _explain_decoding_errors(recording.path), _open_container(recording.path) as container:
        origin = (container.start_time or 0) / av.time_base
        position, first_rate = 0.0, 0
        form, floats = None, av.AudioResampler()
        for frame in _decode_frames(
            container, recording.path, track, origin + min(since, recording.duration) - _PRE_ROLL_SECONDS
        ):
            rate, channels = frame.sample_rate, frame.layout.nb_channels
            # A raw stream has no timestamps. FFmpeg derives them from the first sample rate, so they are
            # wrong if the rate changes.
            first_rate = first_rate or rate
            while (
                rate == first_rate
                and frame.time is not None
                and (gap := min(frame.time - origin, recording.duration) - position) > 0.05
            ):
                yield rate, np.zeros((channels, round(min(gap, 4) * rate)), np.float32)
                position += min(gap, 4)
            position += frame.samples / rate
            if form != (frame.format.name, frame.layout.name, rate):  # Joined files may change format.
                form, floats = (frame.format.name, frame.layout.name, rate), av.AudioResampler("flt")
            for converted in floats.resample(frame):
                yield rate, converted.to_ndarray().astype(np.float32, copy=False).reshape(-1, channels).T


def _decode_frames(
    container: InputContainer, path: Path, track: int, since: float
) -> Iterator[av.AudioFrame]:
    bad = 0
    for packet in container.demux(container.streams.audio[track]):
        if packet.pts is not None and packet.time_base and packet.pts * packet.time_base < since:
            continue
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            bad += 1
            if bad > _MAX_BAD_PACKETS:
                raise StetError(f"{path}: the sound is damaged") from None
            continue
        bad = 0
        yield from (frame for frame in frames if isinstance(frame, av.AudioFrame) and frame.samples)
