"""Chooses the device (CPU, CUDA or MPS) that the models run on."""

import copy
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cache
from typing import TypeVar

import torch
from torch import nn

from engine.errors import StetError
from engine.models.fallback import CpuFallback, Warn

DEVICES = ("auto", "cpu", "cuda", "mps")

_Result = TypeVar("_Result")


def choose_device(name: str = "auto", *, recurrent: bool = True) -> torch.device:
    """Returns the named device. `auto` picks CUDA if present, and on a Mac the faster of MPS and the CPU.

    `recurrent` is true for GRU models, which can be slow on MPS, and false for transformers.
    """
    if name == "auto":
        on_mps = torch.backends.mps.is_available() and _mps_is_faster(recurrent)
        return torch.device("cuda" if torch.cuda.is_available() else "mps" if on_mps else "cpu")
    require_device(name)
    return torch.device(name)


def require_device(name: str) -> None:
    if name not in DEVICES:
        raise StetError(f"there is no device called {name!r}; choose from {', '.join(DEVICES)}")
    if name in ("cuda", "mps") and not (torch.cuda if name == "cuda" else torch.backends.mps).is_available():
        raise StetError(f"the device {name} is not available on this computer; use cpu or auto")


def training_device(name: str, warn: Warn) -> torch.device:
    """Returns the named device if a test layer runs on it, and otherwise the CPU.

    The device is tested in advance, because training can't fall back to the CPU midway.
    """
    fallback = CpuFallback(choose_device(name).type, warn)
    fallback.run(lambda device: device == "cpu" or _time_typical_layer(device, recurrent=True))
    if fallback.device == "cuda":
        # TF32 is several times faster, and its rounding error is much smaller than the gradient noise.
        torch.set_float32_matmul_precision("high")
    return torch.device(fallback.device)


@cache
def _mps_is_faster(recurrent: bool) -> bool:
    try:
        return _time_typical_layer("mps", recurrent) < _time_typical_layer("cpu", recurrent)
    except Exception:  # Let the model try MPS anyway: its fallback to the CPU tells the user what went wrong.
        return True


def _time_typical_layer(device: str, recurrent: bool) -> float:
    """Returns the seconds that a typical layer takes: the best of three runs, since the first is slow."""
    # Initialising the layer must not use up random numbers, or seeded training runs would differ.
    with torch.random.fork_rng(devices=[]):
        layer = nn.GRU(192, 192, bidirectional=True) if recurrent else nn.Linear(768, 3072)
    layer.to(device)
    inputs = torch.ones((128, 32, 192) if recurrent else (1024, 768)).to(device)
    times = []
    for _ in range(3):
        began = time.perf_counter()
        with torch.inference_mode():
            # Reading a result waits for the GPU, which works in the background.
            layer(inputs)[0].sum().item()
        times.append(time.perf_counter() - began)
    return min(times)


def exact_float32() -> AbstractContextManager[object]:
    """Turns off cuDNN's default of TF32, which would make a GPU's results differ from a CPU's."""
    return torch.backends.cudnn.flags(enabled=True, allow_tf32=False)


class DeviceRunner:
    """Runs torch modules on a device, and switches to the CPU if that device fails.

    The GPU gets a copy of each module, because the weights may be impossible to fetch back from a failed GPU.
    """

    def __init__(self, device: torch.device, warn: Warn) -> None:
        self._fallback = CpuFallback(str(device), warn)
        self._copies: dict[nn.Module, nn.Module] = {}

    @property
    def device(self) -> torch.device:
        return torch.device(self._fallback.device)

    def run(self, module: nn.Module, work: Callable[[nn.Module], _Result]) -> _Result:
        """Calls `work` with the module on `self.device`. `work` must move its result to the CPU."""
        with exact_float32():
            return self._fallback.run(lambda device: work(self._module_on_device(module, device)))

    def _module_on_device(self, module: nn.Module, device: str) -> nn.Module:
        if device == "cpu":
            self._copies.clear()
            return module.cpu()
        if module not in self._copies:
            self._copies[module] = copy.deepcopy(module).to(device)
        return self._copies[module]


def describe_device(device: torch.device) -> str:
    """Returns the device's name for the status bar."""
    if device.type == "cuda":
        # This call initialises CUDA. A failure is ignored here, and reported when a model first runs.
        with suppress(Exception):
            return f"GPU ({torch.cuda.get_device_name(device)})"
    return {"cpu": "CPU", "mps": "GPU (Apple)"}.get(device.type, "GPU")


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether the CPU has bfloat16 instructions. Without them, bfloat16 is a hundred times slower."""
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())
