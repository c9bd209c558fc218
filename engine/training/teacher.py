"""Distillation: a RoBERTa engine (the teacher) labels windows of the corpora for a GRU to learn from."""

import time
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

from engine.arrays import Floats, softmax
from engine.models.hub import HubModel
from engine.models.predictor import Predictor
from engine.restore.folders import EngineFolder, explain_engine_file_errors
from engine.restore.inputs.roberta_pieces import RobertaPieces
from engine.restore.manifest import Head, Manifest
from engine.restore.scorers.taggers import load_encoder
from engine.storage.atomic import atomic_save
from engine.training.examples.labels import WINDOW, LabelWriter, label_files
from engine.training.examples.sampling import Sampler
from engine.training.examples.stream import WordStream
from engine.training.loop import CHECKPOINT_SECONDS, Progress
from engine.training.run import TrainingRun

_SECONDS_FILE = "teacher.seconds"

Teacher = Callable[[Sequence[str]], Floats]
"""Takes the concatenated words of some windows, and returns the probability of each mark after each word."""


def resumes_teacher_labelling(run: TrainingRun) -> bool:
    return run.resume and (run.checkpoints / _SECONDS_FILE).exists()


def open_teacher(folder: EngineFolder, fetch: Callable[[HubModel], Path], device: torch.device) -> Teacher:
    assert isinstance(folder.manifest, Manifest) and folder.manifest.roberta and folder.base
    scorer, base = folder.manifest.roberta, fetch(folder.base)
    with explain_engine_file_errors(folder.path):
        encoder = load_encoder(folder.folder_with_file(f"{scorer.tagger}.json"), scorer.tagger, base, device)
    predictor, pieces = Predictor({scorer.tagger: encoder}, device), RobertaPieces(base)

    def predict_mark_probabilities(words: Sequence[str]) -> Floats:
        inputs = pieces.table(words).reshape(len(words) // WINDOW, WINDOW, -1)
        return softmax(predictor.predict(scorer.tagger, inputs)[Head.MARK])

    return predict_mark_probabilities


def add_teacher_labels(
    teacher: Teacher,
    stream: WordStream,
    mix: dict[str, float],
    folder: Path,
    run: TrainingRun,
    seconds: float,
) -> None:
    """Has the teacher label windows for `seconds` in all, including the time before a resume."""
    writer, seconds_file = LabelWriter(folder), run.checkpoints / _SECONDS_FILE
    sampler, spellings = Sampler(stream, mix, 4 * WINDOW, [WINDOW]), stream.spellings
    spent, windows = float(seconds_file.read_text()) if seconds_file.exists() else 0.0, 0
    while spent < seconds:
        # The seed comes from the existing label files, so that each new file samples different windows.
        rng = np.random.default_rng(zlib.crc32(" ".join(path.name for path in label_files(folder)).encode()))
        began, earlier = time.monotonic(), windows
        while windows == earlier or time.monotonic() - began < min(CHECKPOINT_SECONDS, seconds - spent):
            _, places, whole_sentences = sampler.windows(rng)
            if not whole_sentences:
                read = stream.words.take(places, mode="clip")
                words = [spellings.words[number] for number in spellings.with_apostrophes[read["form"]].flat]
                writer.add(words, read["mark"], stream.mid_sentence_case(read), teacher(words))
                windows += len(read)
        spent += time.monotonic() - began
        writer.flush()
        with atomic_save(seconds_file) as file:
            file.write(b"%f" % spent)
        run.report("teacher", seconds, Progress(spent, windows, windows * WINDOW, 0))
