"""How likely each letter is in each frame of a recording, by wav2vec2: 20 MB an hour."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from engine.arrays import Floats
from engine.audio.alignment.ctc import LETTERS
from engine.audio.decoding import Recording, Samples, mono, regrouped
from engine.audio.vad import FRAME, FRAMES_PER_SECOND
from engine.errors import StetError
from engine.models.fallback import Warn, ignore_warning
from engine.models.pretrained import load_pretrained
from engine.progress import Report

_WINDOW = 16 * FRAMES_PER_SECOND
_CONTEXT = FRAMES_PER_SECOND
"""Frames on each side that the model reads only as context."""


def emissions(
    recording: Recording, folder: Path, device: str, report: Report, warn: Warn = ignore_warning
) -> Floats:
    """A row a frame and a column for each of `LETTERS`: log odds against the frame's likeliest."""
    import torch
    from transformers import Wav2Vec2ForCTC

    from engine.models.device import Placement, choose_device

    placement = Placement(choose_device(device, recurrent=False), warn)
    try:
        model = load_pretrained(Wav2Vec2ForCTC, folder)
        vocabulary = json.loads((folder / "vocab.json").read_bytes())
    except Exception as error:  # Each of the loaders has errors of its own.
        raise StetError(
            f"{folder}: the alignment model is damaged; delete it to download it again"
        ) from error
    columns = [vocabulary["<pad>" if letter == "_" else letter.replace(" ", "|")] for letter in LETTERS]

    def run(samples: Samples, network: torch.nn.Module) -> Floats:
        scaled = torch.from_numpy((samples - samples.mean()) / np.sqrt(samples.var() + 1e-7))
        with torch.inference_mode():
            # The model's first frame is a quarter longer than the step between frames.
            padded = torch.nn.functional.pad(scaled, (FRAME // 8, FRAME // 8))
            logits: Floats = network(padded[None].to(placement.device)).logits[0, :, columns].cpu().numpy()
        return np.asarray(logits - logits.max(axis=1, keepdims=True))

    rows, done = [], 0
    for samples, wanted in _windows(recording):
        report(min(1.0, done / FRAMES_PER_SECOND / max(recording.duration, 1)))
        rows.append(placement.run(model, partial(run, samples))[wanted])
        done += len(rows[-1])
    return np.concatenate(rows)


def _windows(recording: Recording) -> Iterator[tuple[Samples, slice]]:
    held, lead = np.zeros(0, np.float32), 0
    for block in regrouped(mono(recording), FRAME):
        held = np.concatenate((held, block))
        while len(held) > (lead + _WINDOW + _CONTEXT) * FRAME:
            yield held[: (lead + _WINDOW + _CONTEXT) * FRAME], slice(lead, lead + _WINDOW)
            held, lead = held[(lead + _WINDOW - _CONTEXT) * FRAME :], _CONTEXT
    yield held, slice(lead, None)
