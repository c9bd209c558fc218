"""The speaker encoders, which turn a piece of speech into a speaker embedding."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Protocol

import numpy as np

from engine.arrays import Floats
from engine.audio.decoding import RATE, Samples, probe, stream_mono
from engine.audio.segmentation import open_onnx_model
from engine.audio.spectrogram import kaldi_log_mel, mel_power
from engine.errors import StetError
from engine.models.fallback import first_line_of_error
from engine.transcript.speaker_embeddings import EncoderName
from resources import resource

_TARGET_MEAN_SQUARE = 1e-3
"""The mean square to which speech is scaled: 30 dB below full scale, as in the bundled encoder's training."""
_SELF_TEST_SPANS = (0.5, 2.0), (2.5, 4.0), (5.5, 7.0), (8.5, 10.0)
"""Times in the sample interview, in seconds: two pieces of one voice, and then two of the other voice."""
_SELF_TEST_MARGIN = 0.15
"""The cosine between pieces of one voice must exceed the cosine between the two voices by this much."""


class SpeakerEncoder(Protocol):
    name: ClassVar[EncoderName]

    def embed(self, speeches: Sequence[Samples]) -> Floats:
        """An embedding for each piece of speech, of any scale. Several threads may call this at once."""


class CamPlusPlus:
    """CAM++ (Wang et al. 2023), as sherpa-onnx exported it.

    Older releases of onnxruntime, such as 1.20, run the model's pooling wrongly on short speech.
    """

    name: ClassVar[EncoderName] = EncoderName.CAM_PLUS_PLUS

    def __init__(self, path: Path) -> None:
        """Raises StetError unless the file is a model that tells the sample interview's two voices apart."""
        self._session = open_onnx_model(path)
        try:
            works = _tells_sample_voices_apart(self)
        except Exception as error:  # onnxruntime's errors share no base.
            raise StetError(f"{path} is not the voice model ({first_line_of_error(error)})") from error
        if not works:
            raise StetError(f"{path} failed to tell the sample's two voices apart")

    def embed(self, speeches: Sequence[Samples]) -> Floats:
        features = (kaldi_log_mel(_normalise_loudness(speech)) for speech in speeches)
        inputs = ({"x": (each - each.mean(axis=0))[None]} for each in features)
        return np.concatenate([self._session.run(None, each)[0] for each in inputs])


class BundledEncoder:
    """Resemblyzer's encoder, which needs no download, but confuses more voices than CAM++."""

    name: ClassVar[EncoderName] = EncoderName.BUNDLED

    def __init__(self) -> None:
        from engine.models.speaker_encoder import BANDS, Resemblyzer  # Imports torch, which CAM++ avoids.

        self._network, self._bands = Resemblyzer(), BANDS

    def embed(self, speeches: Sequence[Samples]) -> Floats:
        spectrograms = (mel_power(_normalise_loudness(speech), self._bands) for speech in speeches)
        return self._network.embed([each.T.astype(np.float32) for each in spectrograms])


def _normalise_loudness(speech: Samples) -> Samples:
    return speech * np.float32(np.sqrt(_TARGET_MEAN_SQUARE / max(np.square(speech).mean(), 1e-12)))


def _tells_sample_voices_apart(encoder: SpeakerEncoder) -> bool:
    sample = np.zeros(0, np.float32)
    for block in stream_mono(probe(resource("sample", "interview.opus"))):
        sample = np.concatenate((sample, block))
        if len(sample) >= _SELF_TEST_SPANS[-1][1] * RATE:
            break
    vectors = encoder.embed(
        [sample[round(begins * RATE) : round(ends * RATE)] for begins, ends in _SELF_TEST_SPANS]
    )
    if vectors.shape != (len(_SELF_TEST_SPANS), encoder.name.dimensions):
        return False
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    cosines = vectors @ vectors.T
    return bool(min(cosines[0, 1], cosines[2, 3]) - cosines[:2, 2:].max() >= _SELF_TEST_MARGIN)
