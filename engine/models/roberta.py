"""RoBERTa's encoder (Liu et al. 2019), loaded from a Hugging Face model folder.

Its output equals that of transformers' `RobertaModel`, but importing that library takes longer than the rest
of an engine's start-up. The submodules keep transformers' names, since adapters store their weights under
them.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from engine.models.converted import load_converted
from engine.models.runtime import map_in_threads

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

    from engine.models.graph import Graph, Value

START, PAD, END = 0, 1, 2
"""The ids of RoBERTa's special tokens."""
CALIBRATION_PIECES = torch.tensor([[START, *range(30, 126), END]])
"""The token ids with which the int8 layers are calibrated.

Any common tokens will do, since the same units have outlying activations in every text.
"""

_Module = TypeVar("_Module", nn.Linear, nn.LayerNorm)
_PROJECTIONS = ("attention.self.query", "attention.self.key", "attention.self.value")
_LINEARS = (*_PROJECTIONS, "attention.output.dense", "intermediate.dense", "output.dense")
_NORMS = ("attention.output.LayerNorm", "output.LayerNorm")
_TABLES = ("word_embeddings", "position_embeddings", "token_type_embeddings")


class RobertaNetwork(nn.Module):
    """RoBERTa's embeddings and transformer layers, with frozen weights."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        config = json.loads((folder / "config.json").read_bytes())
        stored = load_file(folder / "model.safetensors")
        weights = {name.removeprefix("roberta."): value.float() for name, value in stored.items()}
        self.width: int = config["hidden_size"]
        self.words, self.positions, self.types = (
            nn.Parameter(weights[f"embeddings.{name}.weight"]) for name in _TABLES
        )
        self.norm = _with_weights(
            nn.LayerNorm(self.width, config["layer_norm_eps"]), weights, "embeddings.LayerNorm"
        )
        self.layers = [
            Layer(weights, f"encoder.layer.{depth}", config["num_attention_heads"], self.norm.eps)
            for depth in range(config["num_hidden_layers"])
        ]
        self.encoder = nn.ModuleDict({"layer": nn.ModuleList(self.layers)})
        self._int8_layers: InferenceSession | None = None
        self.requires_grad_(False)

    def forward(self, pieces: Tensor) -> Tensor:
        """Turns token ids (batch, step), padded at the end, into states (batch, step, width)."""
        states, present = self._embed(pieces), pieces != PAD
        if self._int8_layers:
            return self._run_int8_layers(self._int8_layers, states, present.sum(dim=1).tolist())
        for layer in self.layers:
            states = layer(states, present[:, None, None])
        return states

    def use_int8(self, sources: Sequence[Path], finish_weights: Callable[[], None]) -> None:
        """Replaces the layers with an int8 network in onnxruntime, which can't train or move to a GPU.

        The network is cached until one of the files in `sources` changes. If it has to be built,
        `finish_weights` is called first, and may alter the layers.
        """

        def build(graph: "Graph") -> bytes:
            finish_weights()
            states = graph.input("states", self._embed(CALIBRATION_PIECES)[0].numpy())
            states = graph.apply("Unsqueeze", states, [0])
            for layer in self.layers:
                states = layer.add_to_graph(graph, states)
            return graph.serialise(states)

        self._int8_layers = load_converted("roberta", sources, build)
        self.layers.clear()
        self.encoder.clear()

    def _embed(self, pieces: Tensor) -> Tensor:
        # RoBERTa's position ids start at PAD + 1.
        positions = self.positions[PAD + 1 : PAD + 1 + pieces.shape[1]]
        states: Tensor = self.norm(nn.functional.embedding(pieces, self.words) + self.types[0] + positions)
        return states

    @staticmethod
    def _run_int8_layers(session: "InferenceSession", states: Tensor, lengths: list[int]) -> Tensor:
        """Runs each row of the batch by itself, without its padding, and overwrites its states."""
        rows = [row[:length] for row, length in zip(states.numpy(), lengths, strict=True)]
        outputs = map_in_threads(lambda row: session.run(None, {"states": row})[0], rows)
        for row, output in zip(rows, outputs, strict=True):
            row[:] = output[0]
        return states


class Layer(nn.Module):
    def __init__(self, weights: Mapping[str, Tensor], prefix: str, heads: int, epsilon: float) -> None:
        super().__init__()
        self.heads, self.epsilon = heads, epsilon
        for name in ("attention", "attention.self", "attention.output", "intermediate", "output"):
            self.set_submodule(name, nn.Module())
        for name in _LINEARS:
            linear = _with_weights(nn.Linear(1, 1), weights, f"{prefix}.{name}")
            linear.out_features, linear.in_features = linear.weight.shape
            self.set_submodule(name, linear)
        for name in _NORMS:
            norm = nn.LayerNorm(len(weights[f"{prefix}.{name}.weight"]), epsilon)
            self.set_submodule(name, _with_weights(norm, weights, f"{prefix}.{name}"))

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        *projections, mix, widen, narrow = map(self.get_submodule, _LINEARS)
        first_norm, second_norm = map(self.get_submodule, _NORMS)
        queries, keys, values = (
            project(states).unflatten(-1, (self.heads, -1)).transpose(1, 2) for project in projections
        )
        # In bfloat16 on a CPU, torch's fused attention and exact GELU are slow, so both are avoided.
        if bfloat16 := queries.dtype == torch.bfloat16:
            scores = (queries @ keys.mT * queries.shape[-1] ** -0.5).masked_fill(~present, -torch.inf)
            attended = scores.softmax(dim=-1) @ values
        else:
            attended = nn.functional.scaled_dot_product_attention(queries, keys, values, present)
        states = first_norm(states + mix(attended.transpose(1, 2).flatten(2)))
        inner = nn.functional.gelu(widen(states), approximate="tanh" if bfloat16 else "none")
        output: Tensor = second_norm(states + narrow(inner))
        return output

    def add_to_graph(self, graph: "Graph", states: "Value") -> "Value":
        """Adds this layer to an ONNX graph. Unlike `forward`, the graph expects states without padding."""
        weights = {name: value.numpy() for name, value in self.state_dict().items()}
        *projections, mix, widen, narrow = (
            (weights[f"{it}.weight"], weights[f"{it}.bias"]) for it in _LINEARS
        )
        first_norm, second_norm = _NORMS
        joined = (np.concatenate(parts) for parts in zip(*projections, strict=True))
        queries, keys, values = graph.split(graph.linear(states, *joined), 3)
        attended = graph.apply("MultiHeadAttention", queries, keys, values, num_heads=self.heads)
        states = graph.apply("Add", states, graph.linear(attended, *mix))
        states = graph.layer_norm(states, weights, first_norm, self.epsilon)
        inner = graph.apply("Gelu", graph.linear(states, *widen))
        states = graph.apply("Add", states, graph.linear(inner, *narrow))
        return graph.layer_norm(states, weights, second_norm, self.epsilon)


def _with_weights(module: _Module, weights: Mapping[str, Tensor], name: str) -> _Module:
    module.weight, module.bias = (
        nn.Parameter(weights[f"{name}.weight"]),
        nn.Parameter(weights[f"{name}.bias"]),
    )
    return module
