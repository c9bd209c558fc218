"""The Muon optimiser (Jordan et al. 2024). Torch's version uses bfloat16, which is slow on many CPUs."""

from collections.abc import Iterable

import torch
from torch import Tensor

from engine.models.device import has_fast_bfloat16

_MOMENTUM = 0.93
_WEIGHT_DECAY = 0.03
_QUINTIC = (3.4445, -4.775, 2.0315)


class Muon(torch.optim.Optimizer):
    """Momentum with orthogonalised updates. Each block of `rows` rows, such as a GRU gate, is one matrix."""

    def __init__(self, matrices: Iterable[Tensor], rate: float, rows: int) -> None:
        super().__init__(matrices, {"lr": rate})
        self.rows = rows

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        # Matrices of equal width are orthogonalised in one batch, since many small GPU calls are slow.
        for width in {matrix.shape[1] for matrix in group["params"]}:
            matrices = [matrix for matrix in group["params"] if matrix.shape[1] == width]
            gates = torch.cat(list(map(self._update_direction, matrices))).view(-1, self.rows, width)
            steps = torch.split(_orthogonalise(gates).flatten(0, 1), list(map(len, matrices)))
            # This scale makes a step as large as one of Adam's at the same rate.
            scale = 0.2 * max(self.rows, width) ** 0.5
            for matrix, step in zip(matrices, steps, strict=True):
                matrix.mul_(1 - group["lr"] * _WEIGHT_DECAY).sub_(step, alpha=group["lr"] * scale)

    def _update_direction(self, matrix: Tensor) -> Tensor:
        assert matrix.grad is not None
        momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
        return matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)


def _orthogonalise(matrices: Tensor) -> Tensor:
    linear, cubic, quintic = _QUINTIC
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-9)
    if has_fast_bfloat16(matrices.device):
        matrices = matrices.bfloat16()
    for _ in range(4):
        gram = matrices @ matrices.mT
        factor = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrices = torch.baddbmm(matrices, factor, matrices, beta=linear)
    return matrices
