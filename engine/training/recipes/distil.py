"""The recipe that distils a RoBERTa engine (the teacher) into a GRU punctuation tagger (the student)."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from engine.arrays import Ints
from engine.restore.inputs.evidence import encode_words, evidence_from_words_alone
from engine.text.marks import Mark
from engine.training.examples.labels import TeacherLabels, read_labels
from engine.training.examples.languages import source_sampling_weights
from engine.training.examples.lookalikes import Lookalikes
from engine.training.examples.words import WORDS_PER_BATCH, WordExamples
from engine.training.loop import Examples
from engine.training.recipes.gru import PUNCTUATION_SCHEDULE, StartingEngine
from engine.training.recipes.roberta import encoder_source_weights
from engine.training.run import TrainingRun
from engine.training.sources import english_source_weights, load_or_build_stream
from engine.training.teacher import Teacher, add_teacher_labels

_SCHEDULE = replace(PUNCTUATION_SCHEDULE.scaled(0.2), embedding_rate=0)
"""The student's schedule. Its embeddings are frozen, since the other taggers share them."""
_TEACHER_TIME_SHARE = 0.9
"""The teacher's share of the time budget. Labelling is over ten times slower than training the student."""
_DISTILLED_SHARE = 0.5
"""The share of batches with teacher labels. The others teach inputs that it can't see, such as pauses."""
_TEACHER_WEIGHT = 0.7
"""The weight of the teacher's probabilities in a label. The transcriber's mark has the rest."""


def train_distilled(
    corpora: Path, teacher: Callable[[], Teacher] | None, labels: Path | None, run: TrainingRun
) -> None:
    """Has the teacher, if any, add labels to the folder `labels`, then trains the student on them."""
    is_multilingual = run.start is not None and len(run.start.records) > 1
    mix = source_sampling_weights(corpora) if is_multilingual else encoder_source_weights(corpora)
    run.begin()
    torch.manual_seed(0)
    stream, labels = load_or_build_stream(corpora, mix, run), labels or run.checkpoints
    seconds = run.seconds_left()
    if teacher:
        add_teacher_labels(teacher(), stream, mix, labels, run, _TEACHER_TIME_SHARE * seconds)
        seconds *= 1 - _TEACHER_TIME_SHARE
    student, teacher_labels = StartingEngine.of(run), read_labels(labels)
    if is_multilingual:
        examples = WordExamples(stream, student.vocabulary, mix)
    else:
        lookalikes = Lookalikes(stream, student.vocabulary)
        examples = WordExamples(
            stream, student.vocabulary, english_source_weights(corpora), lookalikes=lookalikes
        )
    table = student.vocabulary.table(teacher_labels.spellings)

    def draw_batch(rng: np.random.Generator) -> Examples:
        is_distilled = rng.random() < _DISTILLED_SHARE
        return distilled_batch(teacher_labels, table, rng) if is_distilled else examples(rng)

    # A second pass over the teacher's labels was measured to give no gain.
    schedule = replace(_SCHEDULE, most_seen=teacher_labels.lengths.sum() / _DISTILLED_SHARE)
    run.train("words", student.words, draw_batch, schedule, seconds)
    student.finish(run, student.vocabulary)


def distilled_batch(teacher_labels: TeacherLabels, table: Ints, rng: np.random.Generator) -> Examples:
    """Draws a batch of words alone, labelled with a mix of the teacher's and the transcriber's marks."""
    # A batch has windows of similar length, so that the student sees nearly all the teacher's context.
    size = rng.choice(teacher_labels.lengths)
    alike = np.flatnonzero((size <= teacher_labels.lengths) & (teacher_labels.lengths <= 1.1 * size))
    rows = rng.choice(alike, (min(WORDS_PER_BATCH // size, len(alike)), 1))
    at = rows, rng.integers(teacher_labels.lengths[rows] - size + 1) + np.arange(size)
    written = np.eye(len(Mark), dtype=np.float32)[teacher_labels.mark[at]]
    taught = teacher_labels.probabilities[at].astype(np.float32)
    marks = _TEACHER_WEIGHT * taught + (1 - _TEACHER_WEIGHT) * written
    return Examples(
        encode_words(evidence_from_words_alone(teacher_labels.spelling[at]), table),
        {"mark": marks, "case": teacher_labels.case[at]},
    )
