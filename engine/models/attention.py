"""Attention over a window of GRU states, fused in late through a gate, as in Punctuator2."""

import torch
from torch import Tensor, nn

_REACHES = (3.0, 8.0, 20.0, 60.0)
"""For each attention head, the distance in steps at which its weight has fallen to about a third."""


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.gate = nn.Linear(2 * width, width)
        self.fusion = nn.Linear(width, width)
        # It starts with no effect, so that it can be added to a tagger that is already trained.
        for weight in self.fusion.parameters():
            nn.init.zeros_(weight)

    def forward(self, states: Tensor) -> Tensor:
        """Takes and returns states of shape (step, batch, width)."""
        normed = self.norm(states)
        queries, keys, values = self.qkv(normed).unflatten(-1, (3, len(_REACHES), -1)).permute(2, 1, 3, 0, 4)
        steps = torch.arange(len(states), device=states.device)
        reaches = steps.new_tensor(_REACHES, dtype=torch.float32)[:, None, None]
        distance_bias = (steps[:, None] - steps).abs() / reaches
        weights = (queries @ keys.mT * keys.shape[-1] ** -0.5 - distance_bias.to(keys.dtype)).softmax(dim=-1)
        context = (weights @ values).permute(2, 0, 1, 3).flatten(2)
        fused: Tensor = self.fusion(context) * self.gate(torch.cat([normed, context], dim=-1)).sigmoid()
        return states + fused
