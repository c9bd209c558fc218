"""pyannote's segmentation model (Plaquet and Bredin 2023): when each of up to three voices speaks."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Floats
from engine.audio.decoding import RATE, Samples
from engine.errors import StetError
from engine.models.fallback import first_line_of_error

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_OFFSET, _STEP = 990, 270
"""In samples: how much a frame of the model's output covers, and the distance from one frame to the next."""
_MEMBERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)
"""Who speaks in each of the model's classes: nobody, one voice, or two at once."""


def usable_threads() -> int:
    return 1 if "OMP_NUM_THREADS" in os.environ else min(4, os.cpu_count() or 1)


def open_onnx_model(path: Path, threads: int) -> "InferenceSession":
    """Load one of the two models that tell speakers apart, to run on the CPU."""
    # Without this variable, onnxruntime reports on its use to Microsoft as soon as it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # Stet reports an error itself, so onnxruntime need not print it.
    # Threads that spin while they wait would slow the other models, which run between this model's calls.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no base.
        reason = error.strerror if isinstance(error, OSError) else first_line_of_error(error)
        raise StetError(f"{path}: the speaker model could not be loaded ({reason})") from error


class Segmentation:
    def __init__(self, folder: Path, threads: int | None = None) -> None:
        """`folder` holds the model of `catalogue.SEGMENTATION`."""
        self._session = open_onnx_model(folder / "onnx" / "model.onnx", threads or usable_threads())

    def activity(self, windows: Samples, frames: int) -> Floats:
        """Each voice's probability of speaking in windows of ten seconds, as (window, voice, frame)."""
        return np.asarray((self._class_probabilities(windows, frames) @ _MEMBERS).transpose(0, 2, 1))

    def speech(self, windows: Samples, frames: int) -> Floats:
        """The probability that anybody speaks in windows of ten seconds, as (window, frame)."""
        return np.asarray(1 - self._class_probabilities(windows, frames)[..., 0])

    def _class_probabilities(self, windows: Samples, frames: int) -> Floats:
        (log_probabilities,) = self._session.run(None, {"input_values": windows[:, None]})
        probabilities = np.exp(log_probabilities)
        middles = (np.arange(frames) + 0.5) * 10 * RATE / frames
        nearest = np.rint((middles - _OFFSET / 2) / _STEP).astype(int).clip(0, probabilities.shape[1] - 1)
        return np.asarray(probabilities[:, nearest])
