"""Builds an ONNX graph with int8 linear layers, one operator at a time.

Weights go to a file as they are added, so building takes little memory. Each operator is also run on a sample
input, which calibrates the linear layers after it: units with large activations are scaled down while their
weights are scaled up (SmoothQuant, Xiao et al. 2023).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
from safetensors import safe_open

from engine.arrays import Floats
from engine.models.runtime import open_session

_LARGEST_WEIGHT = 63
"""Weights use only seven bits, because CPUs without VNNI add two products in 16 bits and could overflow."""
_ZERO_POINT, _INPUT_STEP = np.array(128, np.uint8), 1 / 127
"""The quantisation parameters that map inputs between -1 and 1 onto unsigned bytes."""
_TINY = 1e-20
_LARGEST_INLINE_BYTES = 1024
"""Constants up to this size are stored in the graph itself, and not in the weights file.

Shapes must be stored that way, because onnxruntime needs them before it reads the weights file.
"""
_ALIGNMENT = 64
_MICROSOFT = "com.microsoft"
_MICROSOFT_OPERATORS = ("MatMulIntegerToFloat", "MultiHeadAttention", "QuickGelu")

Weights = Mapping[str, Floats]


def read_weights(folder: Path, prefix: str) -> dict[str, Floats]:
    """Reads the weights whose names have this prefix from a Hugging Face folder, and removes the prefix."""
    # The file is reopened for each part, since mapped pages that were read count as used memory.
    with safe_open(folder / "model.safetensors", "numpy") as file:
        names = (name for name in file.keys() if name.startswith(prefix))  # noqa: SIM118
        return {name.removeprefix(prefix): file.get_tensor(name) for name in names}


@dataclass(frozen=True)
class Value:
    """A tensor in the graph."""

    name: str
    sample: NDArray[Any]
    """The tensor's value when the graph is run on the sample input, without int8 rounding."""


Constant = NDArray[Any] | list[int] | float
Operand = Value | Constant | None
"""An input of an operator. None leaves out an optional input."""


class Graph:
    def __init__(self, file: BinaryIO, file_name: str) -> None:
        """The weights are written to `file`, which the graph refers to as `file_name`."""
        self._file, self._file_name = file, file_name
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[ValueInfoProto] = []
        self._names = map(str, count())

    def input(self, name: str, sample: NDArray[Any]) -> Value:
        """Adds an input. Its first axis may have any length, and the others are as long as the sample's."""
        self._inputs.append(_value_info(name, sample, [f"{name}_length", *sample.shape[1:]]))
        return Value(name, sample)

    def apply(self, operator: str, *operands: Operand, **attributes: Any) -> Value:
        """Adds an operator that has one output. Names and attributes are those of ONNX."""
        return self._add_and_run_node(operator, operands, 1, attributes)[0]

    def split(self, value: Value, parts: int, axis: int = -1) -> list[Value]:
        return self._add_and_run_node("Split", (value,), parts, {"axis": axis, "num_outputs": parts})

    def layer_norm(self, states: Value, weights: Weights, name: str, epsilon: float = 1e-5) -> Value:
        scale, shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return self.apply("LayerNormalization", states, scale, shift, epsilon=epsilon)

    def linear(self, states: Value, weight: Floats, bias: Floats | None = None) -> Value:
        """Adds an int8 linear layer. The weight's shape is (outputs, inputs), as in torch."""
        maxima = np.abs(states.sample).reshape(-1, weight.shape[1]).max(axis=0)
        maxima = np.maximum(maxima, max(np.median(maxima), _TINY))
        smoothing = np.maximum(np.sqrt(np.abs(weight).max(axis=0) / maxima), _TINY)
        smoothed = weight / smoothing
        scales = np.maximum(np.abs(smoothed).max(axis=1), _TINY) / _LARGEST_WEIGHT
        smoothed /= scales[:, None]
        levels = np.rint(smoothed, out=smoothed).astype(np.int8).T

        # Each input row gets its own scale, whereas onnxruntime's dynamic quantisation uses one for all rows.
        # So an outlier costs other rows no precision, and results don't depend on the batch.
        rows = self._add_node("Mul", states.name, smoothing)
        row_scales = self._add_node(
            "Add", self._add_node("ReduceMax", self._add_node("Abs", rows), [-1]), _TINY
        )
        rounded = self._add_node(
            "QuantizeLinear", self._add_node("Div", rows, row_scales), _INPUT_STEP, _ZERO_POINT
        )
        product = self._add_node("MatMulIntegerToFloat", rounded, levels, _INPUT_STEP, scales, _ZERO_POINT)
        output = Value(self._add_node("Mul", product, row_scales), states.sample @ weight.T)
        return output if bias is None else self.apply("Add", output, bias)

    def serialise(self, *outputs: Value) -> bytes:
        """Returns the serialised ONNX model, which refers to the weights file for its large constants."""
        declared = [_value_info(value.name, value.sample) for value in outputs]
        return _serialise_model(self._nodes, self._inputs, declared, self._constants)

    def _add_and_run_node(
        self, operator: str, operands: tuple[Operand, ...], outputs: int, attributes: dict[str, Any]
    ) -> list[Value]:
        """Adds an operator, and runs it on its inputs' samples to get the samples of its outputs."""
        inputs = [
            "" if it is None else it.name if isinstance(it, Value) else self._add_constant(it)
            for it in operands
        ]
        node = _make_node(operator, inputs, [next(self._names) for _ in range(outputs)], attributes)
        self._nodes.append(node)
        samples = {
            name: it.sample if isinstance(it, Value) else _as_array(it)
            for name, it in zip(inputs, operands, strict=True)
            if it is not None
        }
        declared = [_value_info(name, sample) for name, sample in samples.items()]
        alone = _serialise_model([node], declared, [ValueInfoProto(name=name) for name in node.output], [])
        results = open_session(alone).run(None, samples)
        return [Value(name, result.copy()) for name, result in zip(node.output, results, strict=True)]

    def _add_node(self, operator: str, *operands: str | Constant) -> str:
        """Adds an operator without running it on the sample. Tensors are passed and returned by name."""
        inputs = [it if isinstance(it, str) else self._add_constant(it) for it in operands]
        self._nodes.append(_make_node(operator, inputs, [name := next(self._names)], {}))
        return name

    def _add_constant(self, content: Constant) -> str:
        """Adds a constant tensor and returns its name. A large one is written to the weights file."""
        name, array = next(self._names), _as_array(content)
        if array.nbytes <= _LARGEST_INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        tensor = TensorProto(name=name, dims=array.shape, data_location=TensorProto.EXTERNAL)
        tensor.data_type = helper.np_dtype_to_tensor_dtype(array.dtype)
        place = {"location": self._file_name, "offset": self._file.tell(), "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._file.write(array.data)
        self._file.write(bytes(-array.nbytes % _ALIGNMENT))
        self._constants.append(tensor)
        return name


def _as_array(content: Constant) -> NDArray[Any]:
    dtype = np.float32 if isinstance(content, float) else np.int64 if isinstance(content, list) else None
    return np.asarray(content, dtype, order="C")


def _value_info(name: str, sample: NDArray[Any], shape: list[str | int] | None = None) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(sample.dtype), shape)


def _make_node(operator: str, inputs: list[str], outputs: list[str], attributes: dict[str, Any]) -> NodeProto:
    domain = _MICROSOFT if operator in _MICROSOFT_OPERATORS else ""
    return helper.make_node(operator, inputs, outputs, domain=domain, **attributes)


def _serialise_model(
    nodes: list[NodeProto],
    inputs: list[ValueInfoProto],
    outputs: list[ValueInfoProto],
    constants: list[TensorProto],
) -> bytes:
    graph = helper.make_graph(nodes, "stet", inputs, outputs, constants)
    versions = [helper.make_opsetid("", 20), helper.make_opsetid(_MICROSOFT, 1)]
    return bytes(helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString())
