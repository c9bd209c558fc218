"""Runs a tagger over a sequence of any length, in batches of overlapping windows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from engine.arrays import Floats, Ints
from engine.models.device import DeviceRunner
from engine.models.fallback import is_out_of_memory

Scores = dict[str, Floats]
"""The logits of each of a tagger's heads, with the classes along the last axis."""

CPU_STEPS = 18_000
GPU_STEPS = 100_000
"""The approximate number of steps (words or letters) in a batch."""


@dataclass(frozen=True)
class Windows:
    size: int
    margin: int
    """The steps at each end of a window that are only context. Their scores are dropped."""
    cost: int = 1
    """The time that a step takes, relative to a GRU's. Slower taggers get smaller batches."""


class Predictor:
    """Runs an engine's taggers on one device. If a GPU runs out of memory, the batch size is halved."""

    def __init__(
        self, taggers: dict[str, nn.Module], device: torch.device, cpu_steps: int = CPU_STEPS
    ) -> None:
        self.taggers = taggers
        self._warnings: list[str] = []
        self._runner = DeviceRunner(device, self._warnings.append)
        self._cpu_steps, self._gpu_steps = cpu_steps, GPU_STEPS

    @property
    def device(self) -> torch.device:
        return self._runner.device

    @property
    def _steps_per_batch(self) -> int:
        return self._cpu_steps if self.device.type == "cpu" else self._gpu_steps

    def take_warnings(self) -> tuple[str, ...]:
        warnings = tuple(self._warnings)
        self._warnings.clear()
        return warnings

    def predict_in_windows(
        self, name: str, length: int, windows: Windows, inputs: Callable[[Ints], Ints]
    ) -> Iterator[tuple[slice, Scores]]:
        """Runs the tagger `name` over a sequence, and yields consecutive slices of it with their scores.

        `inputs` turns an array of positions (window, step) into the tagger's inputs.
        """
        size = min(windows.size, length)
        if not size:
            return
        starts = np.append(np.arange(0, length - size, windows.size - 2 * windows.margin), length - size)
        edges = np.concatenate([[0], (starts[:-1] + size + starts[1:]) // 2, [length]])
        first = 0
        while first < len(starts):
            count = max(self._steps_per_batch // (size * windows.cost), 1)
            places = starts[first : first + count, None] + np.arange(size)
            bounds = edges[first : first + count + 1, None]
            kept = (bounds[:-1] <= places) & (places < bounds[1:])
            scores = self.predict(name, inputs(places))
            yield slice(bounds[0, 0], bounds[-1, 0]), {head: logits[kept] for head, logits in scores.items()}
            first += count

    def predict(self, name: str, inputs: Ints) -> Scores:
        return self._runner.run(self.taggers[name], lambda tagger: self._predict_in_batches(tagger, inputs))

    def _predict_in_batches(self, tagger: nn.Module, inputs: Ints) -> Scores:
        parts: list[Scores] = []
        while len(inputs):
            batch = inputs[: max(self._steps_per_batch // inputs.shape[1], 1)]
            try:
                with torch.inference_mode():
                    logits = tagger(torch.from_numpy(batch).to(self.device))
                    parts.append({head: values.cpu().numpy() for head, values in logits.items()})
                inputs = inputs[len(batch) :]
            except RuntimeError as error:
                if self.device.type == "cpu" or len(batch) == 1 or not is_out_of_memory(error):
                    raise
                self._gpu_steps = len(batch) // 2 * batch.shape[1]
        return {head: np.concatenate([part[head] for part in parts]) for head in parts[0]}
