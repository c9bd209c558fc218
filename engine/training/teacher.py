"""Having a RoBERTa engine read the corpora, for a GRU to learn from."""

import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from engine.arrays import Floats, Ints
from engine.atomic import atomic_save
from engine.errors import StetError
from engine.models.hub import HubModel
from engine.models.predictor import Predictor
from engine.restore.folders import EngineFolder, reading_engine
from engine.restore.inputs.roberta_pieces import RobertaPieces
from engine.restore.manifest import Head, Manifest
from engine.restore.scorers.chances import softmax
from engine.restore.scorers.roberta import WINDOWS, open_encoder
from engine.text.words import spelling_of
from engine.training.examples.labels import WINDOW, LabelWriter, label_files
from engine.training.examples.sampling import Sampler
from engine.training.examples.stream import Stream
from engine.training.examples.taught import TAUGHT_HEADS
from engine.training.examples.words import HEADS
from engine.training.loop import CHECKPOINT_SECONDS, Progress
from engine.training.run import Run

_CLOCK = "teacher.seconds"
_READING = "teacher.npy"
_TRIAL_SECONDS = 20
"""After reading for so long, the teacher's pace is known."""


class Teacher:
    def __init__(self, folder: EngineFolder, fetch: Callable[[HubModel], Path], device: torch.device) -> None:
        assert isinstance(folder.manifest, Manifest) and folder.manifest.roberta and folder.base
        self._tagger, base = folder.manifest.roberta.tagger, fetch(folder.base)
        with reading_engine(folder.path):
            encoder = open_encoder(folder.holding(f"{self._tagger}.json"), self._tagger, base, device)
        self._predictor, self._pieces = Predictor({self._tagger: encoder}, device), RobertaPieces(base)

    def marks(self, words: Sequence[str]) -> Floats:
        """The chances of each mark, for the words of some windows, one after another."""
        inputs = self._pieces.table(words).reshape(len(words) // WINDOW, WINDOW, -1)
        return softmax(self._predictor.predict(self._tagger, inputs)[Head.MARK])

    def sweep(self, spellings: Sequence[str], text: Ints) -> Iterator[Floats]:
        """For one stretch of the text after another, the chances (word, head, class) of `TAUGHT_HEADS`."""
        pieces = self._pieces.table(spellings)
        sweep = self._predictor.sweep(self._tagger, len(text), WINDOWS, lambda places: pieces[text[places]])
        return (softmax(np.stack([scores[head] for head in TAUGHT_HEADS], axis=1)) for _, scores in sweep)


def was_teaching(run: Run) -> bool:
    return run.resume and (run.checkpoints / _CLOCK).exists()


def read_all(
    teacher: Callable[[], Teacher], stream: Stream, run: Run, clock: Callable[[], float] = time.monotonic
) -> Floats:
    """What `Teacher.sweep` gives for every word. A run that was resumed after it ended needs no teacher."""
    path, length = run.checkpoints / _READING, len(stream.words)
    parts = [
        np.load(path) if path.exists() else np.zeros((0, len(TAUGHT_HEADS), HEADS[Head.MARK]), np.float16)
    ]
    if (earlier := len(parts[0])) < length:
        text = stream.spellings.whole[stream.words["form"][earlier:]]
        sweep = teacher().sweep(stream.spellings.words, text)
        read, began = 0, clock()
        saved = began
        for part in sweep:
            parts.append(part.astype(np.float16))
            read, spent = read + len(part), clock() - began
            needed = spent * len(text) / read
            if read == len(text) or began + spent - saved > CHECKPOINT_SECONDS:
                with atomic_save(path) as file:
                    np.save(file, np.concatenate(parts))
                saved = began + spent
            if spent > _TRIAL_SECONDS and needed - spent > run.seconds_left():
                raise StetError(
                    f"the teacher would take {needed / 60:,.0f} minutes to read the corpora here; "
                    "give more --minutes, or use the recipe distil, in which it reads only a part"
                )
            run.report("teacher", needed, Progress(spent, len(parts) - 1, earlier + read, 0))
    return np.concatenate(parts)


def add_labels(
    teacher: Teacher, stream: Stream, mix: dict[str, float], folder: Path, run: Run, seconds: float
) -> None:
    """Have windows read until `seconds` are spent, counting those before the run was resumed."""
    writer, clock = LabelWriter(folder), run.checkpoints / _CLOCK
    sampler = Sampler(stream, mix, 4 * WINDOW, [WINDOW])
    spent, windows = float(clock.read_text()) if clock.exists() else 0.0, 0
    while spent < seconds:
        # The files that are there seed the next, so that it has other windows.
        rng = np.random.default_rng(zlib.crc32(" ".join(path.name for path in label_files(folder)).encode()))
        began, earlier = time.monotonic(), windows
        while windows == earlier or time.monotonic() - began < min(CHECKPOINT_SECONDS, seconds - spent):
            _, places, whole = sampler.windows(rng)
            if not whole:
                read = stream.words.take(places, mode="clip")
                words = [spelling_of(stream.forms[form]) for form in read["form"].flat]
                writer.add(words, read["mark"], stream.own_case(read), teacher.marks(words))
                windows += len(read)
        spent += time.monotonic() - began
        writer.flush()
        with atomic_save(clock) as file:
            file.write(b"%f" % spent)
        run.report("teacher", seconds, Progress(spent, windows, windows * WINDOW, 0))
