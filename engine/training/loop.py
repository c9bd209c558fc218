"""The training loop for all taggers. It runs for a fixed time, and can be killed and resumed."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load, save_file
from torch import nn

from engine.arrays import Floats, Ints
from engine.models.device import has_fast_bfloat16
from engine.models.encoder import EncoderTagger
from engine.models.runtime import map_in_threads
from engine.models.tagger import TABLE, Tagger
from engine.training.muon import Muon

Network = Tagger | EncoderTagger

CHECKPOINT_SECONDS = 120
"""The longest time between checkpoints. A short run saves five times."""
_PREFETCH_THREADS = 6


@dataclass(frozen=True)
class Examples:
    inputs: Ints
    labels: Mapping[str, Ints | Floats]
    """The targets for each head: class indices or, with one more axis, class probabilities."""
    padding: int = 0
    """The number of input positions that are padding."""
    on_logits: Callable[[Mapping[str, torch.Tensor]], None] | None = None
    """A callback that gets the tagger's logits for this batch, before the weights are updated."""

    @property
    def size(self) -> int:
        return self.inputs[..., 0].size - self.padding


@dataclass(frozen=True)
class Schedule:
    matrix_rate: float | None
    """The learning rate of the Muon optimiser, for the GRUs' matrices. With None, Adam trains them."""
    rate: float
    """The learning rate of Adam, for the other weights."""
    embedding_rate: float
    """The learning rate of the embeddings. Zero freezes them."""
    dropout: float = 0.0
    loss_weights: Mapping[str, float] = field(default_factory=dict)
    most_seen: float = math.inf
    """Training stops after this many words or letters, to avoid overfitting a small data set."""
    seed: int = 0
    """Runs with the same seed draw the same batches."""

    def scaled(self, factor: float) -> "Schedule":
        """Returns a copy with every learning rate multiplied by `factor`, as for fine-tuning."""
        matrix_rate = self.matrix_rate and factor * self.matrix_rate
        return replace(
            self,
            matrix_rate=matrix_rate,
            rate=factor * self.rate,
            embedding_rate=factor * self.embedding_rate,
        )


@dataclass(frozen=True)
class Progress:
    """A run's state. `seen` counts the words or letters trained on, and `loss` is a moving average."""

    seconds: float
    steps: int
    seen: int
    loss: float


def train(
    tagger: Network,
    draw: Callable[[np.random.Generator], Examples],
    schedule: Schedule,
    seconds: float,
    checkpoint: Path,
    device: torch.device,
    report: Callable[[Progress], None],
    clock: Callable[[], float] = time.monotonic,
) -> Progress:
    """Trains for `seconds` in all, resuming from `checkpoint` if it exists. The rate decays to zero."""
    tagger.to(device).train()
    tagger.prepare(
        schedule.dropout, embeddings=schedule.embedding_rate > 0, bfloat16=has_fast_bfloat16(device)
    )
    optimisers = _make_optimisers(tagger, schedule)
    progress = (
        _load_checkpoint(tagger, optimisers, checkpoint) if checkpoint.exists() else Progress(0, 0, 0, 0)
    )
    # Resuming replaces the optimisers' parameter groups, so they must be looked up after it.
    rates = [(group, group["lr"]) for optimiser in optimisers for group in optimiser.param_groups]
    dense = [weight for name, weight in _trainable_parameters(tagger).items() if name != TABLE]
    saved = progress.seconds
    rngs = (np.random.default_rng([step, schedule.seed]) for step in count(progress.steps + 1))
    # Other threads draw a GPU's batches ahead, so that it need not wait for them.
    batches = map(draw, rngs) if device.type == "cpu" else map_in_threads(draw, rngs, _PREFETCH_THREADS)

    def share_left() -> float:
        return 1 - max(progress.seconds / seconds, progress.seen / schedule.most_seen)

    while share_left() > 0:
        began, steps = clock(), progress.steps + 1
        for group, rate in rates:
            group["lr"] = rate * min(steps / 40, 1, share_left() / 0.8)
        examples = next(batches)
        loss = _compute_loss(tagger, examples, schedule.loss_weights, device)
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(dense, 1.0)
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
        progress = Progress(
            progress.seconds + clock() - began,
            steps,
            progress.seen + examples.size,
            progress.loss + (loss.item() - progress.loss) / min(steps, 100),
        )
        if progress.seconds - saved > min(CHECKPOINT_SECONDS, seconds / 5) or share_left() <= 0:
            _save_checkpoint(tagger, optimisers, progress, checkpoint)
            saved = progress.seconds
        report(progress)
    tagger.cpu().eval()
    return progress


def _compute_loss(
    tagger: Network, examples: Examples, weights: Mapping[str, float], device: torch.device
) -> torch.Tensor:
    with torch.autocast("cpu", torch.bfloat16, enabled=has_fast_bfloat16(device)):
        logits = tagger(torch.from_numpy(examples.inputs).to(device))
    if examples.on_logits:
        examples.on_logits(logits)
    losses = [
        weights.get(head, 1.0)
        * nn.functional.cross_entropy(
            logits[head].flatten(0, 1), _flatten_labels(labels).to(device), reduction="sum"
        )
        for head, labels in examples.labels.items()
        if head in logits
    ]
    return torch.stack(losses).sum() / examples.inputs[..., 0].size


def _flatten_labels(labels: Ints | Floats) -> torch.Tensor:
    targets = torch.from_numpy(labels).flatten(0, 1)
    return targets if targets.is_floating_point() else targets.long()


def _trainable_parameters(tagger: Network) -> dict[str, nn.Parameter]:
    return {name: weight for name, weight in tagger.named_parameters() if weight.requires_grad}


def _make_optimisers(tagger: Network, schedule: Schedule) -> list[torch.optim.Optimizer]:
    weights = _trainable_parameters(tagger)
    table = weights.pop(TABLE, None)
    optimisers: list[torch.optim.Optimizer] = []
    if schedule.matrix_rate is not None:
        names, rows = tagger.matrices()
        optimisers.append(Muon([weights.pop(name) for name in names], schedule.matrix_rate, rows))
    optimisers.append(torch.optim.Adam(weights.values(), schedule.rate, betas=(0.9, 0.98), fused=True))
    if table is not None:
        optimisers.append(torch.optim.SparseAdam([table], schedule.embedding_rate))
    return optimisers


def _save_checkpoint(
    tagger: Network, optimisers: list[torch.optim.Optimizer], progress: Progress, path: Path
) -> None:
    tensors: dict[str, torch.Tensor] = {
        f"tagger/{name}": value for name, value in _trainable_parameters(tagger).items()
    }
    for number, optimiser in enumerate(optimisers):
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{number}/{index}/{name}": torch.as_tensor(value) for name, value in state.items()}
    tensors["progress"] = torch.tensor(list(vars(progress).values()), dtype=torch.float64)
    partial = path.with_suffix(".partial")
    save_file({name: value.detach().cpu().clone() for name, value in tensors.items()}, partial)
    partial.replace(path)


def _load_checkpoint(tagger: Network, optimisers: list[torch.optim.Optimizer], path: Path) -> Progress:
    # Read whole, not mapped: Windows can't replace a mapped file with the next checkpoint.
    tensors = load(path.read_bytes())
    tagger.load_state_dict(
        {name: tensors[f"tagger/{name}"] for name in _trainable_parameters(tagger)}, strict=False
    )
    for number, optimiser in enumerate(optimisers):
        states: dict[int, dict[str, torch.Tensor | int]] = {}
        for key, value in tensors.items():
            if key.startswith(f"{number}/"):
                _, index, name = key.split("/")
                states.setdefault(int(index), {})[name] = int(value) if value.dtype == torch.int64 else value
        optimiser.load_state_dict({**optimiser.state_dict(), "state": states})
    seconds, steps, seen, loss = tensors["progress"].tolist()
    return Progress(seconds, int(steps), int(seen), loss)
