"""A word tagger made of RoBERTa, a recurrent layer and linear heads, after Alam et al.

RoBERTa's own weights are never changed or stored. Training fits a low-rank update to them (LoRA).
"""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from engine.models.roberta import CALIBRATION_PIECES, END, PAD, START, RobertaNetwork


@dataclass(frozen=True)
class EncoderConfig:
    heads: dict[str, int]
    first_adapted: int
    """The first layer that gets a LoRA update. Backpropagation can stop there."""
    rank: int = 16
    hidden: int = 96


class LoraLinear(nn.Module):
    """A frozen linear layer with a trainable low-rank update."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(torch.randn(rank, frozen.in_features) * frozen.in_features**-0.5)
        self.up = nn.Parameter(torch.zeros(rank, frozen.out_features))

    def forward(self, states: Tensor) -> Tensor:
        rows = states.flatten(0, 1)
        low_rank = nn.functional.linear(rows, self.down)
        output: Tensor = self.frozen(rows).addmm_(low_rank, self.up.to(low_rank.dtype))
        return output.view(*states.shape[:2], -1)

    @torch.no_grad()
    def merged(self) -> nn.Linear:
        """Adds the low-rank update to the frozen layer's weights, in place, and returns that layer."""
        self.frozen.weight.addmm_(self.up.T, self.down)
        return self.frozen


class EncoderTagger(nn.Module):
    def __init__(self, config: EncoderConfig, base: Path) -> None:
        super().__init__()
        self.config = config
        self.roberta = RobertaNetwork(base)
        for layer in self.roberta.layers[config.first_adapted :]:
            for name, module in list(layer.named_modules()):
                if isinstance(module, nn.Linear):
                    layer.set_submodule(name, LoraLinear(module, config.rank))
        width = self.roberta.width
        self.gru = nn.GRU(width, config.hidden, bidirectional=True, batch_first=True)
        self.heads = nn.ModuleDict(
            {name: nn.Linear(3 * width + 2 * config.hidden, size) for name, size in config.heads.items()}
        )
        for weight in self.heads.parameters():
            nn.init.zeros_(weight)

    def forward(self, inputs: Tensor) -> dict[str, Tensor]:
        """Turns padded token ids (batch, word, piece) into each head's logits (batch, word, class)."""
        present = inputs != PAD
        counts = present.sum(dim=-1)
        lasts = counts.cumsum(dim=1)
        pieces = inputs.new_full((len(inputs), int(lasts.max()) + 2), PAD)
        pieces.scatter_(1, present.flatten(1).cumsum(dim=1) * present.flatten(1), inputs.flatten(1))
        pieces.scatter_(1, lasts[:, -1:] + 1, END)[:, 0] = START
        dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else torch.float32
        states = self.roberta(pieces).to(dtype)
        rows = torch.arange(len(inputs), device=inputs.device)[:, None]
        first, last, following = (states[rows, at] for at in (lasts - counts + 1, lasts, lasts + 1))
        # RoBERTa's states have large norms. Halving them keeps the heads' first updates small.
        features = torch.cat([first / 2, last / 2, following / 2, self.gru(last)[0]], dim=-1)
        return {name: head(features).float() for name, head in self.heads.items()}

    def prepare(self, dropout: float, *, embeddings: bool, bfloat16: bool) -> None:
        """Sets up for training. With `bfloat16`, the frozen weights are cast once, not at each step."""
        if bfloat16:
            for weight in self.roberta.parameters():
                if not weight.requires_grad:
                    weight.data = weight.data.bfloat16()
        elif self.roberta.words.is_cpu:
            from engine.models.int8 import quantise

            quantise(self.roberta, CALIBRATION_PIECES)

    def matrices(self) -> tuple[list[str], int]:
        """Returns the names of the LoRA matrices, which the Muon optimiser trains, and its block size."""
        names = [name for name, _ in self.named_parameters() if name.endswith((".up", ".down"))]
        return names, self.config.rank

    def merge(self) -> None:
        """Merges each LoRA update into its layer, so that inference is as fast as plain RoBERTa."""
        for name, module in list(self.roberta.named_modules()):
            if isinstance(module, LoraLinear):
                self.roberta.set_submodule(name, module.merged())
