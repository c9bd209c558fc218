"""Encodes a part of a recording as an audio file."""

from collections.abc import Iterator
from io import BytesIO
from itertools import chain

import soundfile

from engine.audio.decoding import Recording, Resampler, Samples, decode_at_own_rate
from engine.audio.files import CLIP_FORMATS
from engine.clock import clock
from engine.errors import StetError

_MP3_RATES = (8_000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000)


def clip_bytes(recording: Recording, begins: float, ends: float, extension: str) -> bytes:
    """Encodes the audio from `begins` to `ends` (in seconds) in the format that `extension` names.

    The sample rate is kept if the format allows it. More than two channels are mixed to mono. None of the
    recording's tags are copied.
    """
    kind, channels = CLIP_FORMATS[extension.lower()], recording.channels if recording.channels <= 2 else 1
    pieces = _samples_between(recording, begins, ends)
    if (first := next(pieces, None)) is None:
        raise StetError(f"{recording.path}: its sound ends before {clock(begins)}")
    source_rate = first[0]
    rate = source_rate if kind != "MP3" or source_rate in _MP3_RATES else 44_100
    # Encode in memory, because soundfile would not report an error in writing to disk.
    content, resampler = BytesIO(), Resampler(source_rate, channels, rate)
    with soundfile.SoundFile(content, "w", rate, channels, format=kind) as sound:
        for piece_rate, samples in chain([first], pieces):
            if piece_rate != source_rate:  # Joined files can change their rate midway.
                source_rate, resampler = piece_rate, Resampler(piece_rate, channels, rate)
            sound.write(resampler.convert(samples).T.clip(-1, 1))
        sound.write(resampler.convert(None).T.clip(-1, 1))
    return content.getvalue()


def _samples_between(recording: Recording, begins: float, ends: float) -> Iterator[tuple[int, Samples]]:
    position = 0.0
    for rate, samples in decode_at_own_rate(recording, begins):
        first, last = (max(round((edge - position) * rate), 0) for edge in (begins, ends))
        if (kept := samples[:, first:last]).size:
            yield rate, kept
        if (position := position + samples.shape[1] / rate) >= ends:
            return
