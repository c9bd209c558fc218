"""The choice of device, and its failures, with no GPU.

Torch's device `meta` stands in for a broken GPU: it takes weights, and gives back neither them nor a result.
"""

from unittest.mock import Mock

import numpy as np
import pytest
import torch

from engine.errors import StetError
from engine.models import device
from engine.models.device import choose_device, describe_device, training_device
from engine.models.predictor import Predictor, Windows
from engine.models.tagger import Tagger, TaggerConfig


@pytest.fixture
def computer(monkeypatch):
    def make(cuda=False, mps=False):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)

    yield make
    device._mps_is_faster.cache_clear()


@pytest.mark.parametrize(("cuda", "chosen"), [(True, "cuda"), (False, "cpu")])
def test_auto_takes_an_nvidia_card_if_there_is_one(computer, cuda, chosen):
    computer(cuda=cuda)
    assert (choose_device("auto").type, choose_device("cpu").type) == (chosen, "cpu")


def test_on_a_mac_auto_times_each_kind_of_model_once_and_takes_the_faster_device(computer, monkeypatch):
    computer(mps=True)
    seconds = {("mps", True): 7, ("cpu", True): 1, ("mps", False): 1, ("cpu", False): 3}
    monkeypatch.setattr(device, "_time_typical_layer", lambda *key: seconds.pop(key))
    for _ in range(2):
        assert (choose_device().type, choose_device(recurrent=False).type) == ("cpu", "mps")
    assert choose_device("mps").type == "mps"


def test_training_leaves_a_broken_gpu_before_it_starts_with_its_random_numbers_unchanged(monkeypatch):
    monkeypatch.setattr(device, "choose_device", lambda _: torch.device("meta"))
    said, state = [], torch.get_rng_state()
    assert training_device("auto", said.append).type == "cpu"
    assert len(said) == 1 and "using the CPU" in said[0]
    assert torch.equal(state, torch.get_rng_state())


def test_a_card_that_cannot_be_started_still_has_a_name(monkeypatch):
    monkeypatch.setattr(torch.cuda, "get_device_name", Mock(side_effect=RuntimeError("driver too old")))
    assert describe_device(torch.device("cuda")) == "GPU"


def test_a_missing_device_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(StetError, match="cuda is not available"):
        choose_device("cuda")


class Echo(torch.nn.Module):
    def forward(self, inputs):
        return {"echo": inputs.float()}


class Gpu:
    """Holds `room` windows at a time, and raises `error` at more. Those that fit run on the CPU."""

    def __init__(self, monkeypatch, room, error):
        self.predictor, self.batches = Predictor({"echo": Echo()}, torch.device("mps")), []

        def move(tensor, to):
            if to.type != "cpu" and len(tensor) > room:
                raise error
            self.batches.append(len(tensor))
            return tensor

        monkeypatch.setattr(torch.Tensor, "to", move)


def sweep(predictor, length, size=20, cost=1):
    return predictor.predict_in_windows(
        "echo", length, Windows(size, 4, cost), lambda places: places[..., None]
    )


def echoed(predictor, length):
    return [int(place) for _, scores in sweep(predictor, length) for place in scores["echo"].flat]


FAILURES = [
    (torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB"), "ran out of memory"),
    (torch.AcceleratorError("CUDA error: out of memory"), "ran out of memory"),
    (RuntimeError("MPS backend out of memory"), "ran out of memory"),
    (torch.AcceleratorError("CUDA error: no kernel image is available\nSearch for"), "is available), so"),
    (NotImplementedError("The operator is not currently implemented for the MPS device"), "MPS device"),
    (TypeError("Cannot convert a MPS Tensor to float64"), "float64"),
]


@pytest.mark.parametrize("error", [error for error, _ in FAILURES[:3]])
def test_out_of_memory_halves_the_batch(monkeypatch, error):
    gpu = Gpu(monkeypatch, 5, error)
    assert echoed(gpu.predictor, 200) == list(range(200))
    assert (gpu.batches, gpu.predictor.device.type, gpu.predictor.take_warnings()) == ([4] * 4, "mps", ())


@pytest.mark.parametrize(("error", "told"), FAILURES)
def test_whatever_stops_the_gpu_the_cpu_takes_over_and_says_so_once(monkeypatch, error, told):
    predictor = Gpu(monkeypatch, 0, error).predictor
    assert echoed(predictor, 200) == echoed(predictor, 200) == list(range(200))
    (warning,) = predictor.take_warnings()
    assert told in warning and "using the CPU" in warning
    assert (predictor.device.type, predictor.take_warnings()) == ("cpu", ())


@pytest.mark.parametrize("broken", ["meta", "cuda:99"], ids=["keeps the weights", "refuses the weights"])
def test_a_tagger_gives_the_same_scores_after_its_gpu_has_failed(broken):
    taggers, inputs = {"words": Tagger(TaggerConfig(9, 4, 4, 1, {"mark": 3})).eval()}, np.ones((2, 5, 1), int)
    expected = Predictor(taggers, torch.device("cpu")).predict("words", inputs)
    predictor = Predictor(taggers, torch.device(broken))
    assert np.array_equal(predictor.predict("words", inputs)["mark"], expected["mark"])
    assert len(predictor.take_warnings()) == 1


def test_a_fault_that_is_not_the_gpus_is_still_raised():
    with pytest.raises(NotImplementedError, match="forward"):
        echoed(Predictor({"echo": torch.nn.Module()}, torch.device("meta")), 200)


@pytest.mark.parametrize("length", [1, 19, 20, 21, 32, 33, 997])
def test_windows_cover_each_step_once(length):
    predictor = Predictor({"echo": Echo()}, torch.device("cpu"))
    covered = []
    for at, scores in sweep(predictor, length, cost=200):
        assert scores["echo"].ravel().tolist() == list(range(length))[at]
        covered += range(length)[at]
    assert covered == list(range(length))
