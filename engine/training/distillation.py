"""The recipe in which a RoBERTa engine teaches the bundled tagger of marks.

A transcriber's mark is one draw from what people might write. The teacher gives the chance of each mark, so
a word that it has read tells the GRU more.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from engine.atomic import atomic_save
from engine.models.predictor import Predictor
from engine.models.weights import load_tagger, save_tagger
from engine.restore.catalogue import DEFAULT
from engine.restore.engines import engine_folder, reading_engine
from engine.restore.gaps import Mark
from engine.restore.gru import softmax
from engine.restore.lexicon import Lexicon
from engine.restore.pieces import Pieces
from engine.restore.transformer import ADAPTER, ENCODER_WINDOWS, open_encoder
from engine.restore.word_inputs import Evidence, Floats, Ints, Vocabulary, encode
from engine.restore.words import spelling_of
from engine.training.gru import WORDS
from engine.training.loop import CHECKPOINT_SECONDS, Examples, Progress
from engine.training.run import Run
from engine.training.sampling import Sampler
from engine.training.sources import corpora_stream
from engine.training.stream import Stream
from engine.training.transformer import encoder_mix
from engine.training.word_examples import WORDS_PER_BATCH, WordExamples

_SCHEDULE = replace(WORDS, matrix_rate=8e-4, rate=4e-4, embedding_rate=0, seed=1)
"""The embeddings stay, since the other taggers share them."""
_READING = 0.9
"""The teacher's share of the time. It reads over ten times slower than its pupil learns."""
_TAUGHT = 0.6
"""The share of batches that are lessons. The rest keep up what the teacher cannot see, such as pauses."""
_TRUST = 0.7
"""The teacher's weight in a label. The transcriber has the rest."""
_WINDOW = 88


@dataclass(frozen=True)
class Lessons:
    places: Ints
    """In the stream, for each window and word."""
    chances: Floats
    """The teacher's, of each mark after each of those words."""


def train_distilled(corpora: Path, teacher: Path, base: Path, run: Run) -> None:
    """`teacher` is the folder of an engine that is built on the model in `base`."""
    mix = encoder_mix(corpora)
    manifest = run.begin_from(engine_folder(DEFAULT))
    torch.manual_seed(0)
    stream = corpora_stream(corpora, mix, run)
    seconds, size = run.seconds_left(), ENCODER_WINDOWS.size
    sampler = Sampler(stream, mix, 4 * size, [size])
    lessons = _gather(_reader(stream, teacher, base, run.device), sampler, run, _READING * seconds)
    examples = WordExamples(stream, Vocabulary.load(run.engine, Lexicon.load(run.engine)), mix)

    def draw(rng: np.random.Generator) -> Examples:
        return taught(lessons, examples, rng) if rng.random() < _TAUGHT else examples(rng)

    tagger = load_tagger(run.engine, "words")
    # A second pass over the lessons measures no better.
    schedule = replace(_SCHEDULE, most_seen=lessons.places.size)
    run.train("words", tagger, draw, schedule, (1 - _READING) * seconds)
    save_tagger(tagger, run.engine, "words")
    run.finish(**manifest)


def taught(lessons: Lessons, examples: WordExamples, rng: np.random.Generator) -> Examples:
    """A batch of bare words, as the teacher saw them, with its chances mixed into their labels."""
    rows = rng.integers(len(lessons.places), size=(WORDS_PER_BATCH // _WINDOW, 1))
    columns = rng.integers(lessons.places.shape[1] - _WINDOW + 1, size=rows.shape) + np.arange(_WINDOW)
    words = examples.stream.words.take(lessons.places[rows, columns], mode="clip")
    none, untimed = np.zeros(words.shape, np.int64), np.full(words.shape, np.nan, np.float32)
    evidence = Evidence(examples.spelling[words["form"]], none, none, none, untimed, untimed, opens=False)
    written = np.eye(len(Mark), dtype=np.float32)[words["mark"]]
    labels = {
        "mark": _TRUST * lessons.chances[rows, columns] + (1 - _TRUST) * written,
        "case": examples.stream.own_case(words),
    }
    return Examples(encode(evidence, examples.table), labels)


def _reader(stream: Stream, teacher: Path, base: Path, device: torch.device) -> Callable[[Ints], Floats]:
    with reading_engine(teacher):
        encoder = open_encoder(teacher, base, device)
    predictor, pieces = Predictor({ADAPTER: encoder}, device), Pieces(base)

    def read(places: Ints) -> Floats:
        forms = stream.words["form"].take(places, mode="clip")
        table = pieces.table([spelling_of(stream.forms[number]) for number in forms.flat])
        return softmax(predictor.predict(ADAPTER, table.reshape(*places.shape, -1))["mark"])

    return read


def _gather(read: Callable[[Ints], Floats], sampler: Sampler, run: Run, seconds: float) -> Lessons:
    """Have windows read until `seconds` are spent, counting those in the checkpoint."""
    checkpoint = run.checkpoints / "lessons.npz"
    places, chances, spent = list[Ints](), list[Floats](), 0.0
    if checkpoint.exists():
        with np.load(checkpoint) as saved:
            places, chances, spent = list(saved["places"]), list(saved["chances"]), float(saved["seconds"])
    rng, saved_at = np.random.default_rng(len(places)), spent
    while spent < seconds:
        began = time.monotonic()
        _, windows, whole = sampler.windows(rng)
        if whole:
            continue
        places.extend(windows)
        chances.extend(read(windows))
        spent += time.monotonic() - began
        if spent - saved_at > CHECKPOINT_SECONDS or spent >= seconds:
            with atomic_save(checkpoint) as file:
                np.savez(file, places=places, chances=chances, seconds=spent)
            saved_at = spent
        run.report("teacher", seconds, Progress(spent, len(places), len(places) * windows.shape[1], 0))
    return Lessons(np.array(places), np.array(chances))
