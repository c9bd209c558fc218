"""The GRU tagger: summed embeddings, a stack of bidirectional GRUs, and a head for each decision."""

from dataclasses import dataclass, replace
from typing import cast

import torch
from torch import Tensor, nn

from engine.models.attention import Attention
from engine.models.recurrence import predict_both_ways, read_both_ways, read_one_way

TABLE = "embeddings.weight"


@dataclass(frozen=True)
class TaggerConfig:
    rows: int
    width: int
    hidden: int
    layers: int
    heads: dict[str, int]
    """The number of classes in each decision."""
    plain: bool = False
    """Whether this is the simple model of Sivakumar et al.: one-directional GRUs and linear heads only."""
    attention: bool = False
    """Whether to add attention over the whole window, as in Tilk and Alumäe."""


class Tagger(nn.Module):
    def __init__(self, config: TaggerConfig) -> None:
        super().__init__()
        self.config = config
        self.dropout = 0.0
        widths = [config.width, *[2 * config.hidden] * (config.layers - 1)]
        self.embeddings = nn.Embedding(
            config.rows, config.width, _weight=torch.zeros(config.rows, config.width)
        )
        if config.plain:
            nn.init.normal_(self.embeddings.weight)
            self.grus = nn.ModuleList([nn.GRU(config.width, config.hidden, config.layers)])
        else:
            self.norms = nn.ModuleList(nn.LayerNorm(width) for width in widths)
            self.grus = nn.ModuleList(nn.GRU(width, config.hidden, bidirectional=True) for width in widths)
            self.attention = Attention(2 * config.hidden) if config.attention else None
            self.last_norm = nn.LayerNorm(2 * config.hidden)
            self.blend = nn.Linear(4 * config.hidden, config.hidden)
        self.heads = nn.ModuleDict(
            {name: nn.Linear(config.hidden, size) for name, size in config.heads.items()}
        )

    def forward(self, inputs: Tensor) -> dict[str, Tensor]:
        """Turns embedding indices (batch, step, field) into each head's logits (batch, step, class)."""
        batch, steps, fields = inputs.shape
        states = self._embedded(inputs.transpose(0, 1).reshape(-1, fields)).view(steps, batch, -1)
        if torch.is_autocast_enabled(states.device.type):
            states = states.to(torch.get_autocast_dtype(states.device.type))
        states = self._read_one_way(states) if self.config.plain else self._read_both_ways(states)
        return {name: head(states).transpose(0, 1).float() for name, head in self.heads.items()}

    def prepare(self, dropout: float, *, embeddings: bool, halved: bool) -> None:
        """Sets up for training. `embeddings` says whether the embeddings are trained too."""
        self.dropout = dropout
        self.embeddings.requires_grad_(embeddings)

    @torch.no_grad()
    def deepen(self, layers: int) -> None:
        """Inserts GRU layers until there are `layers`. They leave the output unchanged until trained."""
        hidden = self.config.hidden
        for added in range(layers - self.config.layers):
            gru, depth = nn.GRU(2 * hidden, hidden, bidirectional=True), min(1 + 2 * added, len(self.grus))
            # With no weights for its candidate state, a GRU stays at zero, and so adds nothing.
            for weight in gru.parameters():
                weight[2 * hidden :] = 0
            self.grus.insert(depth, gru)
            self.norms.insert(depth, nn.LayerNorm(2 * hidden))
        self.config = replace(self.config, layers=len(self.grus))

    def matrices(self) -> tuple[list[str], int]:
        """Returns the names of the weights that Muon optimises, and the rows in each of their blocks."""
        names = (name for name, weight in self.named_parameters() if weight.ndim == 2)
        return [name for name in names if name.startswith(("grus", "blend", "attention"))], self.config.hidden

    def _read_one_way(self, states: Tensor) -> Tensor:
        (gru,) = self.grus
        return read_one_way(cast(nn.GRU, gru), states) if self.training and states.is_cpu else gru(states)[0]

    def _read_both_ways(self, states: Tensor) -> Tensor:
        on_cpu = read_both_ways if torch.is_grad_enabled() else predict_both_ways
        for depth, (norm, gru) in enumerate(zip(self.norms, self.grus, strict=True)):
            normed = self._dropped(norm(states))
            read = on_cpu(cast(nn.GRU, gru), normed) if states.is_cpu else gru(normed)[0]
            states = states + read if depth else read
        if self.attention:
            states = self.attention(states)
        states = self._dropped(self.last_norm(states))
        # A mark or space lies between two steps, so each decision sees the next step as well.
        own, following = self.blend.weight.chunk(2, dim=1)
        blended = nn.functional.linear(states, own, self.blend.bias)
        blended[:-1] += nn.functional.linear(states[1:], following)
        return nn.functional.gelu(blended)

    def _embedded(self, inputs: Tensor) -> Tensor:
        if not self.training:
            return nn.functional.embedding_bag(inputs, self.embeddings.weight, mode="sum")
        # A few rows are in every input. Looking each up once keeps the sparse gradient small.
        rows, places = torch.unique(inputs, return_inverse=True)
        used = nn.functional.embedding(rows, self.embeddings.weight, padding_idx=0, sparse=True)
        return nn.functional.embedding_bag(places, used, mode="sum")

    def _dropped(self, states: Tensor) -> Tensor:
        """Dropout with one mask for a whole window, since drawing one a step is slow on a CPU."""
        if not (self.training and self.dropout):
            return states
        return states * nn.functional.dropout(torch.ones_like(states[:1]), self.dropout)
