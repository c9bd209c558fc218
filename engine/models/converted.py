"""Caches networks after their conversion for onnxruntime or CTranslate2, so that they load quickly.

A cached onnxruntime file holds the weights, then the ONNX graph, then a trailer with the graph's offset and a
checksum. The checksum also covers the source files' sizes and modification times, so an outdated file fails
the check and is rebuilt.
"""

import hashlib
import io
import json
import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from platformdirs import user_cache_path

from engine.models.runtime import open_session
from engine.storage.atomic import atomic_save

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

    from engine.models.graph import Graph

_VERSION = 1
"""Raise this whenever a graph or the file's layout changes."""
_WHISPER_VERSION = 1
_TRAILER = struct.Struct("<QQ")
_BLOCK_BYTES = 1 << 20


def load_converted(
    name: str, sources: Sequence[Path], build: Callable[["Graph"], bytes]
) -> "InferenceSession":
    """Loads the network that `build` makes from the files `sources`.

    The network is built only if its file in the cache is missing, outdated or damaged. If the cache can't be
    written, the network is built in memory.
    """
    path = _cache_folder() / "onnx" / "-".join([name, *map(_path_hash, sources)])
    stamp = _digest([_VERSION, *((source.stat().st_size, source.stat().st_mtime_ns) for source in sources)])
    # Any error here is ignored, since onnxruntime's errors have no common base class. If the cache is not the
    # cause, building in memory at the end raises the error again.
    with suppress(Exception):
        if model := _read_intact_model(path, stamp):
            return open_session(model, weights=path.parent)

    from engine.models.graph import Graph

    with suppress(Exception):
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_save(path) as file:
            model = build(Graph(file, path.name))
            offset = file.tell()
            file.write(model)
            file.flush()
            with Path(file.name).open("rb") as written:
                file.write(_TRAILER.pack(offset, _checksum(written, file.tell(), stamp + offset)))
        return open_session(model, weights=path.parent)
    return open_in_memory(build)


def open_in_memory(build: Callable[["Graph"], bytes]) -> "InferenceSession":
    """Builds a network and loads it without any file."""
    from engine.models.graph import Graph

    memory = io.BytesIO()
    return open_session(build(Graph(memory, "weights")), weights={"weights": memory.getbuffer()})


def converted_whisper_folder(weights: Sequence[Path]) -> Path:
    """Returns the cache folder for the CTranslate2 conversion of these Whisper weight files."""
    identity = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in weights]
    return _cache_folder() / f"whisper-{_WHISPER_VERSION}" / f"{_digest(identity):016x}"


def converted_copies(weights: Path) -> list[Path]:
    """Returns the files and folders in the cache that were converted from this weights file."""
    whisper = [converted_whisper_folder([weights])] if weights.is_file() else []
    return [*(_cache_folder() / "onnx").glob(f"*-{_path_hash(weights)}*"), *filter(Path.is_dir, whisper)]


def _cache_folder() -> Path:
    return user_cache_path("stet", appauthor=False)


def _path_hash(source: Path) -> str:
    return f"{_digest([str(source.resolve())]):016x}"


def _digest(facts: Sequence[object]) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps(facts).encode()).digest()[:8])


def _read_intact_model(path: Path, stamp: int) -> bytes | None:
    """Returns the ONNX graph in a cached file, or None if the file is damaged or outdated."""
    with path.open("rb") as file:
        end = file.seek(-_TRAILER.size, io.SEEK_END)
        offset, checksum = _TRAILER.unpack(file.read())
        if offset >= end or checksum != _checksum(file, end, stamp + offset):
            return None
        file.seek(offset)
        return file.read(end - offset)


def _checksum(file: BinaryIO, size: int, seed: int) -> int:
    """Sums `seed` and the file's first `size` bytes, read as 64-bit numbers.

    A sum is enough to detect accidental damage. A real hash would double the loading time.
    """
    file.seek(0)
    total = size + seed
    for start in range(0, size, _BLOCK_BYTES):
        block = file.read(min(_BLOCK_BYTES, size - start))
        total += int(np.frombuffer(block + bytes(-len(block) % 8), np.uint64).sum())
    return total % 2**64
