"""Runs frozen linear layers in int8 while the layers around them train, which at least halves their time."""

from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from engine.models.converted import open_in_memory
from engine.models.graph import Graph
from engine.models.runtime import map_in_threads, thread_count


@torch.no_grad()
def quantise(module: nn.Module, sample: Tensor) -> None:
    """Replaces the module's linear layers with int8 ones. The `sample` input calibrates them."""
    linears = {name: layer for name, layer in module.named_modules() if isinstance(layer, nn.Linear)}
    inputs: dict[nn.Module, Tensor] = {}
    for linear in linears.values():
        linear.register_forward_pre_hook(lambda layer, given: inputs.update({layer: given[0]}))
    module(sample)
    for name in list(linears):
        linear = linears.pop(name)
        module.set_submodule(name, Int8Linear(linear, inputs.pop(linear)))


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear, sample: Tensor) -> None:
        super().__init__()
        self.product = _Int8Product(linear.weight, linear.bias, sample)
        self.transposed = _Int8Product(linear.weight.T, None, torch.ones(1, len(linear.weight)))

    def forward(self, states: Tensor) -> Tensor:
        return cast(Tensor, _StraightThrough.apply(states, self))  # type: ignore[no-untyped-call]


class _Int8Product:
    """Multiplies its input by a fixed weight matrix in int8, using onnxruntime."""

    def __init__(self, weight: Tensor, bias: Tensor | None, sample: Tensor) -> None:
        def build(graph: Graph) -> bytes:
            rows = graph.input("rows", sample.flatten(0, -2).numpy())
            return graph.serialise(graph.linear(rows, weight.numpy(), None if bias is None else bias.numpy()))

        self._session = open_in_memory(build)

    def __call__(self, states: Tensor) -> Tensor:
        parts = (part.numpy() for part in states.detach().flatten(0, -2).chunk(thread_count()))
        products = map_in_threads(lambda rows: self._session.run(None, {"rows": rows})[0], parts)
        return torch.from_numpy(np.concatenate(list(products)).reshape(*states.shape[:-1], -1))


class _StraightThrough(torch.autograd.Function):
    """A straight-through estimator: the backward pass ignores the rounding of the int8 layer."""

    @staticmethod
    def forward(context: Any, states: Tensor, layer: Int8Linear) -> Tensor:
        context.layer = layer
        return layer.product(states)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.layer.transposed(gradients[0]), None
