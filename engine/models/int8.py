"""Quantises frozen linear layers to int8, which runs at least twice as fast on an x86 processor.

Torch's dynamic quantisation uses one scale for a whole batch, so a few outliers leave little precision for
the other values. Here each row has its own scale, and units with large activations are scaled down while
their weights are scaled up (SmoothQuant, Xiao et al. 2023).
"""

import platform
from collections.abc import Callable
from typing import Any, cast

import torch
from torch import Tensor, nn

_LARGEST_WEIGHT = 63
"""Weights get seven bits: a processor without VNNI sums two products in 16 bits, which could overflow."""
_ZERO_POINT = 128
_TINY = 1e-20
_PLAIN_FLOATS = (1.0, 0, torch.float32, "none", (), "")
"""Arguments that ask oneDNN for float32 output with no scale, zero point or activation."""


def has_int8(device: torch.device) -> bool:
    on_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return device.type == "cpu" and on_x86 and bool(torch.backends.mkldnn.is_available())  # type: ignore[no-untyped-call]


def quantise(module: nn.Module, sample: Tensor, trained: Callable[[str], bool] = lambda _: False) -> Tensor:
    """Replaces the module's linear layers with int8 ones, and returns its float output for `sample`.

    The sample input calibrates the scales. Gradients pass through the layers for whose names `trained` is
    true.
    """
    linears = {name: layer for name, layer in module.named_modules() if isinstance(layer, nn.Linear)}
    maxima: dict[nn.Module, Tensor] = {}
    for linear in linears.values():
        linear.register_forward_pre_hook(
            lambda layer, given: maxima.update({layer: given[0].flatten(0, -2).abs().amax(dim=0)})
        )
    output: Tensor = module(sample)
    for name in list(linears):
        linear = linears.pop(name)
        module.set_submodule(name, Int8Linear(linear, maxima.pop(linear), trained(name)))
    return output


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear, maxima: Tensor, trains: bool) -> None:
        """`maxima` is the largest value of each input unit. If it `trains`, gradients pass through it."""
        super().__init__()
        weight = linear.weight.detach()
        smoothing = (weight.abs().amax(dim=0) / maxima.clamp(min=maxima.median())).sqrt()
        bias = None if linear.bias is None else linear.bias.detach().clone()
        self.product = _Int8Product(weight, smoothing, bias)
        if trains:
            self.transposed = _Int8Product(weight.T, weight.abs().amax(dim=1).sqrt(), None)

    def forward(self, states: Tensor) -> Tensor:
        if not states.requires_grad:
            return self.product(states)
        return cast(Tensor, _StraightThrough.apply(states, self))  # type: ignore[no-untyped-call]


class _Int8Product:
    def __init__(self, weight: Tensor, smoothing: Tensor, bias: Tensor | None) -> None:
        self._smoothing, self._bias = smoothing.clamp(min=_TINY), bias
        weight = weight / self._smoothing
        self._scales = weight.abs().amax(dim=1).clamp(min=_TINY) / _LARGEST_WEIGHT
        levels = weight.div_(self._scales[:, None]).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(levels.contiguous(), None)
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)

    def __call__(self, states: Tensor) -> Tensor:
        rows = states * self._smoothing
        row_scales = torch.maximum(rows.amax(-1, keepdim=True), -rows.amin(-1, keepdim=True))
        row_scales = row_scales.clamp_(min=_TINY).div_(_ZERO_POINT - 1)
        levels = torch.addcdiv(torch.tensor(_ZERO_POINT + 0.5), rows, row_scales, out=rows).to(torch.uint8)
        output: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, _ZERO_POINT, self._packed, self._scales, self._zeros, None, *_PLAIN_FLOATS
        )
        if self._bias is None:
            return output.mul_(row_scales)
        return torch.addcmul(self._bias, output, row_scales, out=output)


class _StraightThrough(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, layer: Int8Linear) -> Tensor:
        context.layer = layer
        return layer.product(states)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.layer.transposed(gradients[0]), None
