"""Runs a model on chunks of sound in the background, before their results are asked for."""

import hashlib
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

from engine.arrays import Floats

_MAX_CACHED_RESULTS = 32
"""This many results are kept, so that transcribing can reuse the chunks that identified the language."""
_Result = TypeVar("_Result")


class Lookahead(Generic[_Result]):
    def __init__(self, threads: int) -> None:
        self.pool = ThreadPoolExecutor(threads)
        self._results: dict[Hashable, Future[_Result]] = {}

    def start(self, work: Callable[..., _Result], samples: Floats, *options: Hashable) -> Future[_Result]:
        """Starts `work(samples, *options)` in a thread, or returns the cached future of an equal call."""
        key = hashlib.sha256(samples.tobytes()).digest(), options
        earlier = self._results.get(key)
        if earlier is None or (earlier.done() and earlier.exception()):
            self._results[key] = self.pool.submit(work, samples, *options)
            if len(self._results) > _MAX_CACHED_RESULTS:
                del self._results[next(iter(self._results))]
        return self._results[key]
