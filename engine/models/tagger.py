"""The GRU tagger: summed embeddings, a stack of bidirectional GRUs, and a head for each decision."""

from dataclasses import dataclass, replace
from typing import cast

import torch
from torch import Tensor, nn

from engine.models.recurrence import predict_bidirectional, run_bidirectional, run_unidirectional

_ATTENTION_REACHES = (3.0, 8.0, 20.0, 60.0)
"""For each attention head, the distance in steps at which its weight has fallen to about a third."""

TABLE = "embeddings.weight"


class Attention(nn.Module):
    """Self-attention over the GRU states, added to them through a gate (late fusion, as in Punctuator2)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.gate = nn.Linear(2 * width, width)
        self.fusion = nn.Linear(width, width)
        # With zero weights the layer has no effect at first, so it can be added to a trained tagger.
        for weight in self.fusion.parameters():
            nn.init.zeros_(weight)

    def forward(self, states: Tensor) -> Tensor:
        """Takes and returns states of shape (step, batch, width)."""
        normed = self.norm(states)
        by_head = self.qkv(normed).unflatten(-1, (3, len(_ATTENTION_REACHES), -1))
        queries, keys, values = by_head.permute(2, 1, 3, 0, 4)
        steps = torch.arange(len(states), device=states.device)
        reaches = steps.new_tensor(_ATTENTION_REACHES, dtype=torch.float32)[:, None, None]
        distance_bias = (steps[:, None] - steps).abs() / reaches
        weights = (queries @ keys.mT * keys.shape[-1] ** -0.5 - distance_bias.to(keys.dtype)).softmax(dim=-1)
        context = (weights @ values).permute(2, 0, 1, 3).flatten(2)
        fused: Tensor = self.fusion(context) * self.gate(torch.cat([normed, context], dim=-1)).sigmoid()
        return states + fused


@dataclass(frozen=True)
class TaggerConfig:
    rows: int
    width: int
    hidden: int
    layers: int
    heads: dict[str, int]
    """The number of classes of each output head, by the head's name."""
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
        states = self._embed_inputs(inputs.transpose(0, 1).reshape(-1, fields)).view(steps, batch, -1)
        if torch.is_autocast_enabled(states.device.type):
            states = states.to(torch.get_autocast_dtype(states.device.type))
        states = self._run_unidirectional(states) if self.config.plain else self._run_bidirectional(states)
        return {name: head(states).transpose(0, 1).float() for name, head in self.heads.items()}

    def prepare(self, dropout: float, *, embeddings: bool, bfloat16: bool) -> None:
        """Sets up for training. `embeddings` says whether the embeddings are trained too."""
        self.dropout = dropout
        self.embeddings.requires_grad_(embeddings)

    @torch.no_grad()
    def add_gru_layers(self, layers: int) -> None:
        """Inserts GRU layers until there are `layers`. They leave the output unchanged until trained."""
        hidden = self.config.hidden
        for added in range(layers - self.config.layers):
            gru, depth = nn.GRU(2 * hidden, hidden, bidirectional=True), min(1 + 2 * added, len(self.grus))
            # With zero weights for its candidate state, a GRU outputs zeros, so the new layer has no effect.
            for weight in gru.parameters():
                weight[2 * hidden :] = 0
            self.grus.insert(depth, gru)
            self.norms.insert(depth, nn.LayerNorm(2 * hidden))
        self.config = replace(self.config, layers=len(self.grus))

    def matrices(self) -> tuple[list[str], int]:
        """Returns the names of the matrices that the Muon optimiser trains, and its block size in rows."""
        names = (name for name, weight in self.named_parameters() if weight.ndim == 2)
        return [name for name in names if name.startswith(("grus", "blend", "attention"))], self.config.hidden

    def _run_unidirectional(self, states: Tensor) -> Tensor:
        (gru,) = self.grus
        trains_on_cpu = self.training and states.is_cpu
        return run_unidirectional(cast(nn.GRU, gru), states) if trains_on_cpu else gru(states)[0]

    def _run_bidirectional(self, states: Tensor) -> Tensor:
        on_cpu = run_bidirectional if torch.is_grad_enabled() else predict_bidirectional
        for depth, (norm, gru) in enumerate(zip(self.norms, self.grus, strict=True)):
            normed = self._apply_dropout(norm(states))
            output = on_cpu(cast(nn.GRU, gru), normed) if states.is_cpu else gru(normed)[0]
            states = states + output if depth else output
        if self.attention:
            states = self.attention(states)
        states = self._apply_dropout(self.last_norm(states))
        # A mark or space lies between two steps, so each decision sees the next step as well.
        current, following = self.blend.weight.chunk(2, dim=1)
        blended = nn.functional.linear(states, current, self.blend.bias)
        blended[:-1] += nn.functional.linear(states[1:], following)
        return nn.functional.gelu(blended)

    def _embed_inputs(self, inputs: Tensor) -> Tensor:
        if not self.training:
            return nn.functional.embedding_bag(inputs, self.embeddings.weight, mode="sum")
        # Some rows occur in every input. Looking each row up only once keeps the sparse gradient small.
        rows, places = torch.unique(inputs, return_inverse=True)
        used = nn.functional.embedding(rows, self.embeddings.weight, padding_idx=0, sparse=True)
        return nn.functional.embedding_bag(places, used, mode="sum")

    def _apply_dropout(self, states: Tensor) -> Tensor:
        """Dropout with one mask for a whole window, since a new mask for each position is slow on a CPU."""
        if not (self.training and self.dropout):
            return states
        return states * nn.functional.dropout(torch.ones_like(states[:1]), self.dropout)
