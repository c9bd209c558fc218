"""The encoder of the Parakeet ASR model, a FastConformer (Rekesh et al. 2023).

For one recording, its output equals that of transformers' `ParakeetEncoder`. It is reimplemented here so that
every large matrix product is a linear layer that can run in int8, and so that values which are the same for
every chunk of audio are computed once.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

Weights = Mapping[str, Tensor]

MAX_STEPS = 380
"""The maximum length of a chunk, in encoder steps of 80 ms."""
_HEADS = 8
_NORMS = ("norm_feed_forward1", "norm_self_att", "norm_conv", "norm_feed_forward2", "norm_out")
_EPSILON = 1e-5


def linear_from_weights(weight: Tensor, bias: Tensor | None = None) -> nn.Linear:
    layer = nn.Linear(1, 1, bias=False)
    layer.weight = nn.Parameter(weight.flatten(1), requires_grad=False)
    layer.bias = None if bias is None else nn.Parameter(bias, requires_grad=False)  # type: ignore[assignment]
    return layer


class Subsampling(nn.Module):
    """Three convolutions that each halve the time, so that eight frames of a spectrogram make a step."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.convolutions = nn.Sequential()
        for number in (0, 2, 3, 5, 6):
            kernel, bias = weights[f"layers.{number}.weight"], weights[f"layers.{number}.bias"]
            channels, size = len(kernel), kernel.shape[-1]
            inputs = channels if number else 1
            layer = nn.Conv2d(
                inputs, channels, size, 1 + size // 2, size // 2, groups=inputs // kernel.shape[1]
            )
            layer.load_state_dict({"weight": kernel, "bias": bias})
            self.convolutions.extend([layer, nn.ReLU(inplace=True)] if number % 3 == 0 else [layer])
        self.convolutions.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.linear = linear_from_weights(weights["linear.weight"], weights["linear.bias"])

    def forward(self, features: Tensor) -> Tensor:
        """Turns a spectrogram of shape (frame, band) into states of shape (step, width)."""
        maps = self.convolutions(features[None, None].contiguous(memory_format=torch.channels_last))
        states: Tensor = self.linear(maps[0].transpose(0, 1).flatten(1))
        return states


class ConformerBlock(nn.Module):
    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(len(weights[f"{name}.weight"])) for name in _NORMS)
        for name, norm in zip(_NORMS, self.norms, strict=True):
            norm.load_state_dict({part: weights[f"{name}.{part}"] for part in ("weight", "bias")})
        self.widen1, self.narrow1, self.widen2, self.narrow2 = (
            linear_from_weights(weights[f"feed_forward{half}.linear{layer}.weight"])
            for half in "12"
            for layer in "12"
        )
        self.qkv = linear_from_weights(
            torch.cat([weights[f"self_attn.{part}_proj.weight"] for part in "qkv"])
        )
        self.mix = linear_from_weights(weights["self_attn.o_proj.weight"])
        self.content_bias, self.distance_bias = (
            nn.Parameter(weights[f"self_attn.bias_{part}"][:, None].clone()) for part in "uv"
        )
        keys = functional.linear(
            _relative_position_encodings(self.mix.weight.shape[1]),
            weights["self_attn.relative_k_proj.weight"],
        )
        keys = keys.view(len(keys), _HEADS, -1).permute(1, 2, 0)
        self.distance_keys = nn.Parameter((keys * keys.shape[1] ** -0.5).contiguous())
        self.gate, self.join = (
            linear_from_weights(weights[f"conv.pointwise_conv{layer}.weight"]) for layer in "12"
        )
        # The batch norm after the depthwise convolution is folded into it.
        scale = weights["conv.norm.weight"] * (weights["conv.norm.running_var"] + _EPSILON).rsqrt()
        self.kernel = nn.Parameter((weights["conv.depthwise_conv.weight"] * scale[:, None, None])[..., None])
        self.shift = nn.Parameter(weights["conv.norm.bias"] - weights["conv.norm.running_mean"] * scale)

    def forward(self, states: Tensor) -> Tensor:
        first, for_attention, for_convolution, second, last = self.norms
        states = states.add(
            self.narrow1(functional.silu(self.widen1(first(states)), inplace=True)), alpha=0.5
        )
        states += self._apply_self_attention(for_attention(states))
        states += self._apply_convolution(for_convolution(states))
        states.add_(self.narrow2(functional.silu(self.widen2(second(states)), inplace=True)), alpha=0.5)
        output: Tensor = last(states)
        return output

    def _apply_self_attention(self, states: Tensor) -> Tensor:
        steps = len(states)
        queries, keys, values = self.qkv(states).view(steps, 3, _HEADS, -1).permute(1, 2, 0, 3)
        by_distance = (queries + self.distance_bias) @ self.distance_keys[
            ..., MAX_STEPS - steps : MAX_STEPS + steps - 1
        ]
        # The relative shift: offsetting each row by one turns scores by distance into scores by position.
        by_place = by_distance.as_strided(
            (_HEADS, steps, steps), (by_distance.stride(0), 2 * steps - 2, 1), steps - 1
        )
        scores = torch.baddbmm(by_place, queries + self.content_bias, keys.mT, alpha=keys.shape[-1] ** -0.5)
        output: Tensor = self.mix((scores.softmax(dim=-1) @ values).transpose(0, 1).flatten(1))
        return output

    def _apply_convolution(self, states: Tensor) -> Tensor:
        # Treating the states as an image one column wide avoids transposing them in memory.
        image = functional.glu(self.gate(states))[None, :, None].permute(0, 3, 1, 2)
        reach = self.kernel.shape[2] // 2
        image = functional.conv2d(image, self.kernel, self.shift, padding=(reach, 0), groups=len(self.kernel))
        output: Tensor = self.join(functional.silu(image[0, :, :, 0].T, inplace=True))
        return output


def _relative_position_encodings(width: int) -> Tensor:
    """Sinusoidal encodings of every relative position that two steps of a chunk can have."""
    wavelengths = 10_000 ** (torch.arange(0, width, 2) / width)
    angles = torch.arange(MAX_STEPS - 1, -MAX_STEPS, -1)[:, None] / wavelengths
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)
