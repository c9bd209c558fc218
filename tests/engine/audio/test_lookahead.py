"""Work that is started ahead of time, on several threads."""

import time
from itertools import count, islice
from unittest.mock import Mock

import numpy as np
import pytest

from engine.audio.asr.lookahead import Lookahead
from engine.models.runtime import map_in_threads


def test_equal_sound_is_worked_on_once_for_each_option():
    lookahead, work = Lookahead(2), Mock(side_effect=lambda samples, language: (samples.sum(), language))
    asked = [(1, "en"), (2, "en"), (1, "en"), (1, "de")]
    results = [lookahead.start(work, np.float32([value]), language) for value, language in asked]
    assert [result.result() for result in results] == asked
    assert work.call_count == 3


def test_work_that_failed_is_tried_again():
    lookahead, work = Lookahead(1), Mock(side_effect=[MemoryError, "words"])
    with pytest.raises(MemoryError):
        lookahead.start(work, np.float32([1])).result()
    assert lookahead.start(work, np.float32([1])).result() == "words"


@pytest.mark.parametrize("threads", [1, 3])
def test_threads_keep_the_order_and_read_only_a_little_ahead(monkeypatch, threads):
    def double(number):
        time.sleep(0.01 * (number % 3 == 0))
        return 2 * number

    monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
    numbers = count()
    assert list(islice(map_in_threads(double, numbers), 10)) == list(range(0, 20, 2))
    assert next(numbers) <= 10 + 2 * threads
    assert list(map_in_threads(double, range(9))) == list(range(0, 18, 2))
