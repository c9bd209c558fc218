"""Parakeet's networks as ONNX graphs: a FastConformer encoder (Rekesh et al. 2023) and the decoder.

They compute what transformers' `ParakeetForTDT` does. They are written out here so that every large matrix
product is a linear layer that runs in int8, and so that values which are the same for every chunk of audio
are computed once.
"""

import json
from pathlib import Path

import numpy as np

from engine.arrays import Floats
from engine.models.graph import Graph, Value, Weights, read_weights

MAX_STEPS = 200
"""The maximum length of a chunk, in encoder steps of 80 ms."""
_HEADS = 8
_EPSILON = 1e-5
_SAMPLE_ROWS = 64


def build_encoder(graph: Graph, folder: Path, sample: Floats) -> bytes:
    """Builds the encoder, which turns a spectrogram (frame, band) into states (step, width).

    `sample` is a spectrogram of real speech, which calibrates the int8 layers.
    """
    config = json.loads((folder / "config.json").read_bytes())
    states = _subsample(graph, graph.input("features", sample), read_weights(folder, "encoder.subsampling."))
    steps = graph.apply("Shape", states, start=1, end=2)
    for depth in range(config["encoder_config"]["num_hidden_layers"]):
        states = _conformer_block(graph, states, steps, read_weights(folder, f"encoder.layers.{depth}."))
    projector = read_weights(folder, "encoder_projector.")
    states = graph.linear(states, projector["weight"], projector["bias"])
    return graph.serialise(graph.apply("Squeeze", states, [0]))


def _subsample(graph: Graph, features: Value, weights: Weights) -> Value:
    """Turns every eight frames into one step, with three strided convolutions. Returns (1, step, width)."""
    maps = graph.apply("Unsqueeze", features, [0, 1])
    for number in (0, 2, 3, 5, 6):
        kernel, bias = weights[f"layers.{number}.weight"], weights[f"layers.{number}.bias"]
        reach, groups = kernel.shape[-1] // 2, maps.sample.shape[1] // kernel.shape[1]
        maps = graph.apply(
            "Conv", maps, kernel, bias, strides=[1 + reach] * 2, pads=[reach] * 4, group=groups
        )
        if number % 3 == 0:
            maps = graph.apply("Relu", maps)
    states = graph.apply("Reshape", graph.apply("Transpose", maps, perm=[0, 2, 1, 3]), [0, 0, -1])
    return graph.linear(states, weights["linear.weight"], weights["linear.bias"])


def _conformer_block(graph: Graph, states: Value, steps: Value, weights: Weights) -> Value:
    states = graph.apply("Add", states, _feed_forward(graph, states, weights, "feed_forward1"))
    states = graph.apply("Add", states, _self_attention(graph, states, steps, weights))
    states = graph.apply("Add", states, _convolution_module(graph, states, weights))
    states = graph.apply("Add", states, _feed_forward(graph, states, weights, "feed_forward2"))
    return graph.layer_norm(states, weights, "norm_out")


def _feed_forward(graph: Graph, states: Value, weights: Weights, name: str) -> Value:
    wide = graph.linear(graph.layer_norm(states, weights, f"norm_{name}"), weights[f"{name}.linear1.weight"])
    return graph.linear(_silu(graph, wide), weights[f"{name}.linear2.weight"] * np.float32(0.5))


def _self_attention(graph: Graph, states: Value, steps: Value, weights: Weights) -> Value:
    projection = np.concatenate([weights[f"self_attn.{part}_proj.weight"] for part in "qkv"])
    projected = graph.linear(graph.layer_norm(states, weights, "norm_self_att"), projection)
    queries, keys, values = graph.split(projected, 3)
    by_position = _position_scores(graph, queries, steps, weights)
    queries = graph.apply("Add", queries, weights["self_attn.bias_u"].ravel())
    attended = graph.apply(
        "MultiHeadAttention", queries, keys, values, None, None, by_position, num_heads=_HEADS
    )
    return graph.linear(attended, weights["self_attn.o_proj.weight"])


def _position_scores(graph: Graph, queries: Value, steps: Value, weights: Weights) -> Value:
    """Returns the relative-position term of the attention scores, with shape (1, head, step, step)."""
    projection = weights["self_attn.relative_k_proj.weight"]
    keys = (_distance_encodings(len(projection)) @ projection.T).reshape(2 * MAX_STEPS, _HEADS, -1)
    keys = keys.transpose(1, 2, 0) * keys.shape[-1] ** -0.5
    first, last = (graph.apply(operator, [MAX_STEPS], steps) for operator in ("Sub", "Add"))
    by_head = graph.apply(
        "Add", graph.apply("Reshape", queries, [-1, _HEADS, keys.shape[1]]), weights["self_attn.bias_v"]
    )
    by_head = graph.apply("Transpose", by_head, perm=[1, 0, 2])
    by_distance = graph.apply("MatMul", by_head, graph.apply("Slice", keys, first, last, [2]))
    # This is Transformer-XL's relative shift. Reshaping to rows that are one entry shorter moves each row one
    # place against the row above, so scores indexed by distance become scores indexed by position.
    flat = graph.apply("Slice", graph.apply("Reshape", by_distance, [_HEADS, -1]), steps, [2**31], [1])
    shifted = graph.apply("Reshape", flat, graph.apply("Concat", [1, _HEADS], steps, [-1], axis=0))
    return graph.apply("Slice", shifted, [0], steps, [3])


def _distance_encodings(width: int) -> Floats:
    """Sinusoidal encodings of the distances from `MAX_STEPS` down to 1 - `MAX_STEPS`."""
    angles = np.arange(MAX_STEPS, -MAX_STEPS, -1)[:, None] / 10_000 ** (np.arange(0, width, 2) / width)
    return np.stack([np.sin(angles), np.cos(angles)], axis=-1, dtype=np.float32).reshape(-1, width)


def _convolution_module(graph: Graph, states: Value, weights: Weights) -> Value:
    normed = graph.layer_norm(states, weights, "norm_conv")
    values, gates = graph.split(graph.linear(normed, weights["conv.pointwise_conv1.weight"][..., 0]), 2)
    gated = graph.apply("Mul", values, graph.apply("Sigmoid", gates))
    # The batch norm after the depthwise convolution is folded into the convolution.
    scale = weights["conv.norm.weight"] / np.sqrt(weights["conv.norm.running_var"] + _EPSILON)
    kernel = (weights["conv.depthwise_conv.weight"] * scale[:, None, None])[:, :, None]
    shift = weights["conv.norm.bias"] - weights["conv.norm.running_mean"] * scale
    # onnxruntime has fast depthwise convolutions only for images, so the states become an image of one row.
    image = graph.apply("Transpose", graph.apply("Unsqueeze", gated, [0]), perm=[0, 3, 1, 2])
    image = graph.apply("Conv", image, kernel, shift, pads=[0, kernel.shape[-1] // 2] * 2, group=len(kernel))
    mixed = graph.apply("Squeeze", graph.apply("Transpose", image, perm=[0, 2, 3, 1]), [0])
    return graph.linear(_silu(graph, mixed), weights["conv.pointwise_conv2.weight"][..., 0])


def _silu(graph: Graph, states: Value) -> Value:
    return graph.apply("QuickGelu", states, alpha=1.0)


def build_decoder(graph: Graph, folder: Path) -> bytes:
    """Builds one step of the decoder, which returns the logits and the new `memory` for a batch.

    Each row's inputs are its last token, its encoder state and its `memory`. The memory is the hidden state
    and the cell state of each LSTM layer, concatenated.
    """
    layers = json.loads((folder / "config.json").read_bytes())["num_decoder_layers"]
    weights, joint = read_weights(folder, "decoder."), read_weights(folder, "joint.head.")
    embeddings, random = weights["embedding.weight"], np.random.default_rng(0)
    # An LSTM's states lie between -1 and 1 and have no outliers, so random ones are enough to calibrate.
    noise = random.uniform(-1, 1, (_SAMPLE_ROWS, embeddings.shape[1])).astype(np.float32)
    tokens = graph.input("tokens", random.integers(len(embeddings), size=_SAMPLE_ROWS))
    encoded = graph.input("encoded", noise)
    before, after = graph.split(graph.input("memory", np.tile(noise, 2 * layers)), 2 * layers), list[Value]()
    state = graph.apply("Gather", embeddings, tokens)
    for depth in range(layers):
        state, cell = _lstm_cell(graph, state, before[2 * depth], before[2 * depth + 1], weights, depth)
        after += [state, cell]
    prediction = graph.linear(state, weights["decoder_projector.weight"], weights["decoder_projector.bias"])
    joined = graph.apply("Relu", graph.apply("Add", encoded, prediction))
    logits = graph.linear(joined, joint["weight"], joint["bias"])
    return graph.serialise(logits, graph.apply("Concat", *after, axis=1))


def _lstm_cell(
    graph: Graph, state: Value, hidden: Value, cell: Value, weights: Weights, depth: int
) -> tuple[Value, Value]:
    weight = np.hstack([weights[f"lstm.weight_{part}_l{depth}"] for part in ("ih", "hh")])
    bias = weights[f"lstm.bias_ih_l{depth}"] + weights[f"lstm.bias_hh_l{depth}"]
    gates = graph.linear(graph.apply("Concat", state, hidden, axis=1), weight, bias)
    input_gate, forget_gate, candidate, output_gate = (
        graph.apply(activation, gate)
        for activation, gate in zip(
            ("Sigmoid", "Sigmoid", "Tanh", "Sigmoid"), graph.split(gates, 4), strict=True
        )
    )
    cell = graph.apply(
        "Add", graph.apply("Mul", forget_gate, cell), graph.apply("Mul", input_gate, candidate)
    )
    return graph.apply("Mul", output_gate, graph.apply("Tanh", cell)), cell
