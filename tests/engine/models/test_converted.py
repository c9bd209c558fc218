"""Converted networks in the cache, and their int8 linear layers."""

import numpy as np
import pytest

from engine.models import converted

RANDOM = np.random.default_rng(0)
WEIGHT, BIAS = RANDOM.standard_normal((48, 64), np.float32), RANDOM.standard_normal(48, np.float32)
STATES = RANDOM.standard_normal((9, 64), np.float32) * np.float32([40, *[1] * 63])


class Network:
    """One linear layer, which counts how often it is built."""

    def __init__(self, folder):
        self.source, self.cache, self.builds = folder / "weights", folder / "cache", 0
        self.source.write_bytes(b"1")

    def build(self, graph):
        self.builds += 1
        return graph.serialise(graph.linear(graph.input("states", STATES), WEIGHT, BIAS))

    def error(self, states=STATES):
        (found,) = converted.load_converted("layer", [self.source], self.build).run(None, {"states": states})
        exact = states @ WEIGHT.T + BIAS
        return (np.linalg.norm(found - exact, axis=1) / np.linalg.norm(exact, axis=1)).max()

    def files(self):
        return [path for path in self.cache.rglob("*") if path.is_file()]


@pytest.fixture
def network(tmp_path, monkeypatch):
    network = Network(tmp_path)
    monkeypatch.setattr(converted, "user_cache_path", lambda *_, **__: network.cache)
    return network


def test_int8_keeps_the_values_though_some_units_and_rows_are_huge(network):
    assert network.error(STATES * np.float32([1000, 0, *[1] * 7])[:, None]) < 0.05


def test_a_network_is_built_once_and_again_when_its_weights_change(network):
    assert network.error() == network.error()
    assert network.builds == 1
    network.source.write_bytes(b"22")
    network.error()
    assert (network.builds, len(network.files())) == (2, 1)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content + b"more",
        lambda content: bytes(len(content)),
        lambda content: content[:99] + bytes([content[99] ^ 4]) + content[100:],
        lambda content: content[:-40] + b"\xff" * 24 + content[-16:],
        lambda content: content[:-16] + bytes([content[-16] ^ 4]) + content[-15:],
    ],
    ids=["empty", "cut short", "longer", "zeros", "a bit of the weights", "the graph", "the graph's offset"],
)
def test_a_damaged_file_is_made_anew(network, damage):
    error = network.error()
    (path,) = network.files()
    path.write_bytes(damage(intact := path.read_bytes()))
    assert network.error() == error
    assert path.read_bytes() == intact


def test_a_cache_that_cannot_be_written_is_done_without(network):
    network.cache.write_text("A file is in the folder's place.")
    assert network.error() < 0.05


def test_a_disk_that_fills_up_is_done_without_and_keeps_no_half_file(network, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", fail)
    assert network.error() < 0.05
    assert not network.files()
