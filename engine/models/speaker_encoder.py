"""The speaker encoder of Resemblyzer (Wan et al. 2018), which turns speech into a speaker embedding."""

from collections.abc import Sequence

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn

from engine.arrays import Floats
from resources import resource

BANDS = 40
_WIDTH = 256
_PARTIAL = 160
"""The encoder was trained on this many frames of 10 ms, so longer speech is split into parts."""


class Resemblyzer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(BANDS, _WIDTH, 3, batch_first=True)
        self.linear = nn.Linear(_WIDTH, _WIDTH)
        self.load_state_dict(load_file(resource("voices", "encoder.safetensors")))

    @torch.inference_mode()
    def embed(self, speeches: Sequence[Floats]) -> Floats:
        """Returns a non-negative unit vector for each mel spectrogram of shape (frames, `BANDS`)."""
        parts = [_split_into_partial_utterances(speech) for speech in speeches]
        _, (states, _) = self.lstm(torch.from_numpy(np.concatenate(parts)))
        each = nn.functional.normalize(self.linear(states[-1]).relu())
        means = [part.mean(dim=0) for part in torch.split(each, [len(part) for part in parts])]
        return np.asarray(nn.functional.normalize(torch.stack(means)))


def _split_into_partial_utterances(speech: Floats) -> Floats:
    """Splits a spectrogram into evenly spaced parts of `_PARTIAL` frames. A shorter one is repeated."""
    count = max(round(len(speech) / _PARTIAL + 0.25), 1)
    starts = np.linspace(0, len(speech) - _PARTIAL, count).astype(int) if count > 1 else np.array([-_PARTIAL])
    return np.asarray(speech.take(starts[:, None] + np.arange(_PARTIAL), axis=0, mode="wrap"))
