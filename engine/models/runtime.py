"""Runs networks in onnxruntime on the CPU, with one thread for each input and several inputs at once.

This uses the cores better than splitting one input across them. Since no thread waits for another, Stet also
stays efficient when other programs take some of the cores.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_MOST_THREADS = 8
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def thread_count() -> int:
    """How many threads a model may use. As with torch, `OMP_NUM_THREADS` sets the number."""
    chosen = os.environ.get("OMP_NUM_THREADS", "")
    if chosen.isdecimal() and int(chosen):
        return int(chosen)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def map_in_threads(
    work: Callable[[_Item], _Result], items: Iterable[_Item], threads: int | None = None
) -> Iterator[_Result]:
    """Like `map`, on all cores by default. Only a few items are read ahead, to save memory."""
    threads, pending = threads or thread_count(), deque[Future[_Result]]()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def open_session(model: bytes, weights: Path | Mapping[str, memoryview] | None = None) -> "InferenceSession":
    """Loads an ONNX model. `weights` is the folder of its external weight files, or their bytes by name."""
    # Without this variable, onnxruntime sends telemetry to Microsoft as soon as it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # Stet reports an error itself, so onnxruntime need not print it.
    # Memory patterns only help when inputs repeat a shape, which is rare here.
    options.enable_mem_pattern = False
    if isinstance(weights, Path):
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(weights))
    elif weights:
        contents = list(weights.values())
        options.add_external_initializers_from_files_in_memory(list(weights), contents, [*map(len, contents)])
    # The fused add-and-layer-norm operator is five times slower than the two separate operators.
    return onnxruntime.InferenceSession(
        model, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )
