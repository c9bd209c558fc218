"""Faster CPU implementations of a GRU's forward and backward passes.

The results equal those of `nn.GRU`, which has a large overhead for each step on a CPU. Here both directions
advance together, and the parts of the backward pass that are not recurrent are computed for the whole window
at once.
"""

from typing import Any

import torch
from torch import Tensor, nn

_CACHED_ROWS = 800
"""The approximate number of words whose gate values fit in the CPU's cache."""


@torch.no_grad()
def predict_bidirectional(gru: nn.GRU, states: Tensor) -> Tensor:
    """Runs a bidirectional GRU for inference, in chunks small enough to stay in the CPU's cache."""
    (steps, batch, width), size = states.shape, gru.hidden_size
    weights, recurrent, biases, recurrent_biases = (
        torch.stack([getattr(gru, name) for name in names]) for names in zip(*gru._all_weights, strict=True)
    )
    recurrent, recurrent_biases = recurrent.mT.contiguous(), recurrent_biases[:, None]
    output, state = states.new_empty(steps, batch, 2 * size), states.new_zeros(2, batch, size)
    hidden = states.new_empty(2, batch, 3 * size)
    (gates, for_new), (reset, update, _) = torch.split(hidden, 2 * size, -1), hidden.chunk(3, -1)
    for start in range(0, steps, chunk_size := max(_CACHED_ROWS // batch, 1)):
        onwards, backwards = slice(start, start + chunk_size), slice(-start - chunk_size, -start or None)
        both = torch.stack([states[onwards], states[backwards].flip(0)]).view(2, -1, width)
        inputs = torch.baddbmm(biases[:, None], both, weights.mT).view(2, -1, batch, 3 * size).transpose(0, 1)
        chunk_states = states.new_empty(len(inputs), 2, batch, size)
        for to_gates, to_new, after in zip(*torch.split(inputs, 2 * size, -1), chunk_states, strict=True):
            torch.baddbmm(recurrent_biases, state, recurrent, out=hidden)
            gates.add_(to_gates).sigmoid_()
            state = torch.addcmul(to_new, reset, for_new, out=after).tanh_().lerp_(state, update)
        output[onwards, :, :size], output[backwards, :, size:] = (
            chunk_states[:, 0],
            chunk_states[:, 1].flip(0),
        )
    return output


def run_bidirectional(gru: nn.GRU, states: Tensor) -> Tensor:
    """Runs a bidirectional GRU of one layer over `states` (step, batch, width), with gradients."""
    dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else states.dtype
    forward, reverse = ([getattr(gru, name) for name in names] for names in gru._all_weights)
    states = states.to(dtype)
    inputs = (
        nn.functional.linear(states, forward[0], forward[2]),
        nn.functional.linear(states.flip(0), reverse[0], reverse[2]),
    )
    weights, biases = (torch.stack([forward[index], reverse[index]]).to(dtype) for index in (1, 3))
    output = _apply_gru_function(torch.stack(inputs, dim=1), weights, biases[:, None])
    return torch.cat([output[:, 0], output[:, 1].flip(0)], dim=-1)


def run_unidirectional(gru: nn.GRU, states: Tensor) -> Tensor:
    """Runs a one-directional GRU of any depth over `states` (step, batch, width), with gradients."""
    for names in gru._all_weights:
        weights, recurrent, biases, recurrent_biases = (getattr(gru, name).to(states.dtype) for name in names)
        inputs = nn.functional.linear(states, weights, biases)
        states = _apply_gru_function(inputs[:, None], recurrent[None], recurrent_biases[None, None])[:, 0]
    return states


def _apply_gru_function(inputs: Tensor, weights: Tensor, biases: Tensor) -> Tensor:
    states: Tensor = _GruFunction.apply(inputs, weights, biases)  # type: ignore[no-untyped-call]
    return states


class _GruFunction(torch.autograd.Function):
    """Tensors are (step, direction, batch, unit). The gates are in torch's order: reset, update, new."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weights: Tensor, biases: Tensor) -> Tensor:
        size = weights.shape[-1]
        states = inputs.new_zeros(len(inputs) + 1, *inputs.shape[1:-1], size)
        recurrent, transposed = torch.empty_like(inputs), weights.mT.contiguous()
        gates, new = inputs[..., : 2 * size].clone(), inputs[..., 2 * size :].clone()
        recurrent_parts, gate_parts = torch.split(recurrent, 2 * size, -1), torch.split(gates, size, -1)
        parts = (states[:-1], states[1:], recurrent, *recurrent_parts, gates, *gate_parts, new)
        for before, after, hidden, for_gates, for_new, both, reset, update, fresh in zip(*parts, strict=True):
            torch.baddbmm(biases, before, transposed, out=hidden)
            both.add_(for_gates).sigmoid_()
            torch.lerp(fresh.addcmul_(reset, for_new).tanh_(), before, update, out=after)
        context.save_for_backward(weights, states, recurrent, gates, new)
        return states[1:]

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        weights, states, recurrent, gates, new = context.saved_tensors
        size, before = weights.shape[-1], states[:-1]
        reset, update = gates.split(size, -1)
        grad_new = torch.ops.aten.tanh_backward(1 - update, new)
        grad_reset = torch.ops.aten.sigmoid_backward(grad_new * recurrent[..., 2 * size :], reset)
        grad_update = torch.ops.aten.sigmoid_backward(before - new, update)
        slopes = torch.stack([grad_reset, grad_update, grad_new * reset], dim=-2)
        total = gradients[0].clone(memory_format=torch.contiguous_format)
        grad_recurrent = slopes.flatten(-2)
        for step in range(len(total) - 1, -1, -1):
            slopes[step].mul_(total[step, ..., None, :])
            if step:
                total[step - 1].addcmul_(total[step], update[step]).baddbmm_(grad_recurrent[step], weights)
        flat, previous = (tensor.transpose(0, 1).flatten(1, 2) for tensor in (grad_recurrent, before))
        grad_weights, grad_biases = flat.mT @ previous, flat.sum(dim=1, keepdim=True)
        torch.mul(grad_new, total, out=slopes[..., 2, :])
        return grad_recurrent, grad_weights, grad_biases
