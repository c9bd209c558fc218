"""Falls back from a failing GPU to the CPU. Every model uses this, and it does not import torch."""

from collections.abc import Callable
from typing import TypeVar

from engine.errors import StetError
from engine.progress import Cancelled

Warn = Callable[[str], object]
"""A callback that shows a warning to the user."""

_Result = TypeVar("_Result")


def ignore_warning(warning: str) -> None:
    """A `Warn` callback that discards the warning."""


class CpuFallback:
    """Runs work on a device until it fails there, and on the CPU from then on."""

    def __init__(self, device: str, warn: Warn) -> None:
        self.device, self._warn = device, warn

    def run(self, work: Callable[[str], _Result]) -> _Result:
        """Calls `work` with the device's name. `work` may be called twice, so it must be safe to repeat."""
        if self.device != "cpu":
            try:
                return work(self.device)
            except (Cancelled, StetError):
                raise
            # Drivers and libraries raise many types of error, so all are caught. An error that has nothing to
            # do with the GPU will be raised again on the CPU.
            except Exception as error:
                self.device = "cpu"
                fault = (
                    "ran out of memory"
                    if is_out_of_memory(error)
                    else f"failed ({first_line_of_error(error)})"
                )
                self._warn(f"The GPU {fault}, so Stet is using the CPU instead.")
        return work("cpu")


def is_out_of_memory(error: Exception) -> bool:
    """Whether the error means that memory ran out.

    It goes by the message, since MPS, cuDNN, cuBLAS and CTranslate2 have no exception type for this.
    """
    return any(sign in str(error) for sign in ("out of memory", "ALLOC_FAILED", "ALLOCATION_FAILED"))


def first_line_of_error(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
