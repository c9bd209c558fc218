"""The recipe in which a RoBERTa engine teaches a GRU tagger of marks."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from engine.arrays import Ints
from engine.restore.inputs.evidence import bare_words, encode
from engine.text.marks import Mark
from engine.training.examples.labels import Lessons, read_labels
from engine.training.examples.languages import language_mix
from engine.training.examples.lookalikes import Lookalikes
from engine.training.examples.words import WORDS_PER_BATCH, WordExamples
from engine.training.loop import Examples
from engine.training.recipes.gru import WORDS, Start
from engine.training.recipes.roberta import encoder_mix
from engine.training.run import Run
from engine.training.sources import corpora_stream, sources_of
from engine.training.teacher import Teacher, add_labels

_SCHEDULE = replace(WORDS.scaled(0.2), embedding_rate=0)
"""The embeddings stay, since the other taggers share them."""
_READING = 0.9
"""The teacher's share of the time. It reads over ten times slower than its pupil learns."""
_TAUGHT = 0.5
"""The share of batches that are lessons. The rest keep up what the teacher cannot see, such as pauses."""
_TRUST = 0.7
"""The teacher's weight in a label. The transcriber has the rest."""


def train_distilled(
    corpora: Path, teacher: Callable[[], Teacher] | None, labels: Path | None, run: Run
) -> None:
    """The pupil learns from the folder `labels`, once the teacher, if any, has added to it."""
    is_multilingual = run.start is not None and len(run.start.records) > 1
    mix = language_mix(corpora) if is_multilingual else encoder_mix(corpora)
    run.begin()
    torch.manual_seed(0)
    stream, labels = corpora_stream(corpora, mix, run), labels or run.checkpoints
    seconds = run.seconds_left()
    if teacher:
        add_labels(teacher(), stream, mix, labels, run, _READING * seconds)
        seconds *= 1 - _READING
    pupil, lessons = Start.of(run), read_labels(labels)
    if is_multilingual:
        examples = WordExamples(stream, pupil.vocabulary, mix)
    else:
        lookalikes = Lookalikes(stream, pupil.vocabulary)
        examples = WordExamples(stream, pupil.vocabulary, sources_of(corpora), lookalikes=lookalikes)
    table = pupil.vocabulary.table(lessons.spellings)

    def draw(rng: np.random.Generator) -> Examples:
        return taught(lessons, table, rng) if rng.random() < _TAUGHT else examples(rng)

    # A second pass over the lessons measures no better.
    schedule = replace(_SCHEDULE, most_seen=lessons.lengths.sum() / _TAUGHT)
    run.train("words", pupil.words, draw, schedule, seconds)
    pupil.finish(run, pupil.vocabulary)


def taught(lessons: Lessons, table: Ints, rng: np.random.Generator) -> Examples:
    """A batch of bare words, as the teacher saw them, with its chances mixed into their labels."""
    # Windows of much the same length go together, so that the pupil sees nearly all that the teacher saw.
    size = rng.choice(lessons.lengths)
    alike = np.flatnonzero((size <= lessons.lengths) & (lessons.lengths <= 1.1 * size))
    rows = rng.choice(alike, (min(WORDS_PER_BATCH // size, len(alike)), 1))
    at = rows, rng.integers(lessons.lengths[rows] - size + 1) + np.arange(size)
    written = np.eye(len(Mark), dtype=np.float32)[lessons.mark[at]]
    marks = _TRUST * lessons.chances[at].astype(np.float32) + (1 - _TRUST) * written
    return Examples(
        encode(bare_words(lessons.spelling[at]), table), {"mark": marks, "case": lessons.case[at]}
    )
