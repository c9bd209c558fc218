"""Batches for a tagger of marks whose labels are mostly a teacher's, who has read every word of the stream.

The teacher reads bare words, while a window may also show turns, pauses or a recogniser's marks. So, as when
the Accurate engine restores, its logits are moved by as much as that evidence moves a trained GRU's.
"""

import copy

import numpy as np
import torch
from torch import nn

from engine.arrays import Floats, Ints
from engine.models.tagger import Tagger
from engine.restore.inputs.evidence import bare_words, encode
from engine.restore.manifest import Head
from engine.training.examples.damage import Damage
from engine.training.examples.stream import IGNORED
from engine.training.examples.words import WordExamples
from engine.training.loop import Examples

TAUGHT_HEADS = (Head.MARK, Head.CASE)
_TRUST = 0.8
"""The teacher's weight in a label. The transcriber has the rest."""
_SHARE = 0.85
"""The teacher's weight beside the GRU's own reading of the bare words."""
_LEAST_CHANCE = 1e-4


class TaughtExamples:
    def __init__(self, examples: WordExamples, chances: Floats, start: Tagger, device: torch.device) -> None:
        """`chances` are (word, head, class). `start` is the pupil as it is before it is taught."""
        self._examples, self._chances, self._device = examples, chances, device
        self._start = copy.deepcopy(start).to(device).eval()

    @torch.no_grad()
    def __call__(self, rng: np.random.Generator) -> Examples:
        batch, table = self._examples.draw(rng), self._examples.table
        inputs = encode(batch.evidence, table)
        both = np.concatenate([inputs, encode(bare_words(batch.evidence.spelling), table)])
        logits = self._start(self._placed(both))
        taught = self._placed(self._chances.take(batch.places, axis=0)).float().clamp(min=_LEAST_CHANCE).log()
        # A person's marks are to be left alone, whatever the teacher would have written.
        trust = self._placed(np.where(batch.damage == Damage.UNTOUCHED, 0, _TRUST)[..., None]).float()
        labels: dict[str, Ints | Floats] = dict(batch.labels)
        for head, teachers in zip(TAUGHT_HEADS, taught.unbind(dim=2), strict=True):
            shown, alone = logits[head].chunk(2)
            chances = (shown + _SHARE * (teachers - alone)).softmax(dim=-1)
            right = self._placed(batch.labels[head]).long()
            written = nn.functional.one_hot(right.clamp(min=0), chances.shape[-1]).float()
            labels[head] = (written.lerp(chances, trust) * (right != IGNORED)[..., None]).cpu().numpy()
        return Examples(inputs, labels)

    def _placed(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self._device)
