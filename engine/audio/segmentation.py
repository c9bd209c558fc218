"""pyannote's segmentation model (Plaquet and Bredin 2023): when each of up to three voices speaks."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Floats
from engine.audio.decoding import RATE, Samples
from engine.errors import StetError
from engine.models.fallback import first_line_of_error
from engine.models.runtime import open_session

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_RECEPTIVE_FIELD = 990
"""The number of audio samples that one frame of the model's output covers."""
_STEP = 270
"""The number of audio samples from one output frame to the next."""
_VOICES_BY_CLASS = np.array(
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32
)
"""Each row is an output class of the model, and has a 1 for each of the three voices that speaks in it."""


def open_onnx_model(path: Path) -> "InferenceSession":
    """Load one of the two models that tell speakers apart, to run on the CPU."""
    try:
        return open_session(path.read_bytes())
    except Exception as error:  # onnxruntime's errors share no base.
        reason = error.strerror if isinstance(error, OSError) else first_line_of_error(error)
        raise StetError(f"{path}: the speaker model could not be loaded ({reason})") from error


class Segmentation:
    def __init__(self, folder: Path) -> None:
        """`folder` holds the model of `catalogue.SEGMENTATION`."""
        self._session = open_onnx_model(folder / "onnx" / "model.onnx")

    def activity(self, windows: Samples, frames: int) -> Floats:
        """Each voice's probability of speaking in windows of ten seconds, as (window, voice, frame)."""
        return np.asarray((self._class_probabilities(windows, frames) @ _VOICES_BY_CLASS).transpose(0, 2, 1))

    def speech(self, windows: Samples, frames: int) -> Floats:
        """The probability that anybody speaks in windows of ten seconds, as (window, frame)."""
        return np.asarray(1 - self._class_probabilities(windows, frames)[..., 0])

    def _class_probabilities(self, windows: Samples, frames: int) -> Floats:
        (log_probabilities,) = self._session.run(None, {"input_values": windows[:, None]})
        probabilities = np.exp(log_probabilities)
        middles = (np.arange(frames) + 0.5) * 10 * RATE / frames
        nearest = (
            np.rint((middles - _RECEPTIVE_FIELD / 2) / _STEP).astype(int).clip(0, probabilities.shape[1] - 1)
        )
        return np.asarray(probabilities[:, nearest])
