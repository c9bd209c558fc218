"""Mel spectrograms. They are computed here so that Whisper needs no torch."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from engine.audio.decoding import RATE, Samples

_LENGTH, _SHORTEST = 30 * RATE, RATE // 2
_WINDOW, _HOP = 400, 160


def log_mel(samples: Samples, bands: int) -> Samples:
    """Returns Whisper's input for up to 30 seconds of audio: a log-mel spectrogram of shape (bands, 3000)."""
    mel = np.log10(np.maximum(mel_power(np.pad(samples, (0, _LENGTH - len(samples))), bands), 1e-10))
    return np.ascontiguousarray((np.maximum(mel, mel.max() - 8) + 4) / 4, dtype=np.float32)


def normalised_mel(samples: Samples) -> Samples:
    """Returns Parakeet's input: a log-mel spectrogram of shape (frames, 128), with each band standardised."""
    samples = np.pad(samples, (0, max(_SHORTEST - len(samples), 0)))
    emphasised = np.pad(np.append(samples[:1], samples[1:] - np.float32(0.97) * samples[:-1]), _WINDOW // 2)
    frames = sliding_window_view(emphasised, _WINDOW)[::_HOP][:-1] * np.hanning(_WINDOW).astype(np.float32)
    mel = np.log(_band_powers(np.fft.rfft(frames, 512), _mel_filter_bank(128, 512)) + 2**-24)
    return np.asarray((mel - mel.mean(axis=0)) / (mel.std(axis=0, ddof=1) + 1e-5), np.float32)


def mel_power(samples: Samples, bands: int) -> Samples:
    """Returns a mel power spectrogram of shape (bands, frames), with a frame every 10 ms."""
    padded = np.pad(samples, _WINDOW // 2, mode="reflect")
    frames = sliding_window_view(padded, _WINDOW)[::_HOP][:-1] * np.hanning(_WINDOW + 1)[:-1]
    return _band_powers(np.fft.rfft(frames), _mel_filter_bank(bands)).T


def kaldi_log_mel(samples: Samples) -> Samples:
    """Returns CAM++'s input: Kaldi's default log-mel filter banks, without dither, of shape (frames, 80)."""
    frames = sliding_window_view(samples, _WINDOW)[::_HOP]
    frames = frames - frames.mean(axis=1, keepdims=True)
    emphasised = frames - np.float32(0.97) * np.hstack((frames[:, :1], frames[:, :-1]))
    povey_window = np.hanning(_WINDOW).astype(np.float32) ** 0.85
    power = _band_powers(np.fft.rfft(emphasised * povey_window, 512), _kaldi_filter_bank())
    return np.asarray(np.log(np.maximum(power, np.finfo(np.float32).eps)))


def _band_powers(spectra: NDArray[np.complexfloating], filters: Samples) -> Samples:
    """Applies filters of shape (band, bin) to the power of spectra of shape (frame, bin).

    It avoids a matrix product, which would start NumPy's BLAS threads. Those then busy-wait on the cores that
    the models need.
    """
    bands, bins = np.nonzero(filters)
    weighted = np.square(np.abs(spectra))[:, bins] * filters[bands, bins]
    return np.asarray(np.add.reduceat(weighted, np.searchsorted(bands, range(len(filters))), axis=1))


@cache
def _kaldi_filter_bank() -> Samples:
    """Returns 80 triangular filters of height 1, evenly spaced in mels from 20 Hz to half the sample rate."""
    mels = np.log1p(np.fft.rfftfreq(512, 1 / RATE) / 700)
    corners = np.linspace(np.log1p(20 / 700), mels[-1], 82)
    return np.array(
        [np.interp(mels, each, [0, 1, 0]) for each in sliding_window_view(corners, 3)], np.float32
    )


@cache
def _mel_filter_bank(bands: int, points: int = _WINDOW) -> Samples:
    """Returns triangular filters of equal area on Slaney's mel scale, which is linear up to 1000 Hz."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, bands + 2)
    corners = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * step))
    bins = np.fft.rfftfreq(points, 1 / RATE)
    triangles = [corners[band : band + 3] for band in range(bands)]
    return np.array(
        [np.interp(bins, each, [0, 2 / (each[2] - each[0]), 0]) for each in triangles], np.float32
    )
