"""Runs a model on chunks of sound in the background, before their results are asked for."""

import hashlib
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

from engine.arrays import Floats

_KEPT = 32
"""Enough results for the chunks that identified the language, so that transcribing need not redo them."""
_Result = TypeVar("_Result")


class Lookahead(Generic[_Result]):
    def __init__(self, threads: int) -> None:
        self.pool = ThreadPoolExecutor(threads)
        self._results: dict[Hashable, Future[_Result]] = {}

    def start(self, work: Callable[..., _Result], samples: Floats, *options: Hashable) -> Future[_Result]:
        """Starts `work(samples, *options)`, unless that was started lately for equal arguments."""
        key = hashlib.sha256(samples.tobytes()).digest(), options
        earlier = self._results.get(key)
        if earlier is None or (earlier.done() and earlier.exception()):
            self._results[key] = self.pool.submit(work, samples, *options)
            if len(self._results) > _KEPT:
                del self._results[next(iter(self._results))]
        return self._results[key]
