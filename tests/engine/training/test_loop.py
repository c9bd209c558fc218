import sys
from itertools import count, islice
from pathlib import Path

import numpy as np
import pytest
import torch

from engine.models.runtime import map_in_threads
from engine.models.tagger import Tagger, TaggerConfig
from engine.training.loop import Schedule, train
from tests.engine.models.small import KilledError, draw

SCHEDULE = Schedule(1e-2, 1e-2, 1e-2)


def trained(checkpoint, report=lambda _: None):
    torch.manual_seed(0)
    tagger = Tagger(TaggerConfig(5, 8, 8, 1, {"same": 2}))
    tagger.embeddings.weight.data[1:].normal_()
    progress = train(tagger, draw, SCHEDULE, 120, checkpoint, torch.device("cpu"), report, count().__next__)
    return tagger, progress


def test_it_learns_and_a_killed_run_ends_where_a_whole_one_does(tmp_path):
    whole, progress = trained(tmp_path / "whole")
    same = whole(torch.tensor([[[3], [3], [4], [3], [4], [4], [3]]]))["same"].argmax(-1)
    assert same[0, :6].tolist() == [1, 0, 0, 0, 1, 0]

    def kill(progress):
        if progress.steps == 60:
            raise KilledError

    with pytest.raises(KilledError):
        trained(tmp_path / "killed", kill)
    steps = []
    resumed, ended = trained(tmp_path / "killed", lambda progress: steps.append(progress.steps))
    assert (steps[0], ended) == (51, progress)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())


def test_batches_that_are_drawn_ahead_for_a_gpu_come_in_their_order():
    batches = islice(map_in_threads(draw, map(np.random.default_rng, count()), 6), 40)
    expected = [draw(np.random.default_rng(seed)).inputs for seed in range(40)]
    np.testing.assert_array_equal([batch.inputs for batch in batches], expected)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lists what a process has mapped")
def test_a_resumed_run_does_not_keep_its_checkpoint_mapped_which_windows_could_not_replace(tmp_path):
    def kill(progress):
        if progress.steps == 30:
            raise KilledError

    with pytest.raises(KilledError):
        trained(tmp_path / "checkpoint", kill)
    mapped = set()
    trained(
        tmp_path / "checkpoint", lambda _: mapped.add(str(tmp_path) in Path("/proc/self/maps").read_text())
    )
    assert mapped == {False}
