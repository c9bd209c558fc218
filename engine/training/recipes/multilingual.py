"""The recipe for the multilingual GRU tagger, which serves all languages but English."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from engine.models.hub import HubModel
from engine.models.tagger import Tagger, TaggerConfig
from engine.models.weights import save_tagger
from engine.restore.catalogue import XLM_ROBERTA
from engine.restore.inputs.vocabulary import Vocabulary
from engine.restore.manifest import multilingual_manifest
from engine.training.examples.languages import languages_in, source_sampling_weights
from engine.training.examples.stream import WordStream
from engine.training.examples.words import MULTILINGUAL_HEADS, WORDS_PER_BATCH, WordExamples
from engine.training.recipes.gru import FURTHER_SCHEDULE, MOST_PASSES, PUNCTUATION_SCHEDULE, StartingEngine
from engine.training.run import TrainingRun
from engine.training.sources import load_or_build_stream
from engine.training.wordlists import (
    build_multilingual_lexicon,
    embeddings_from_xlm_roberta,
    vocabulary_from_stream,
)

_WHOLE_WORDS, _LISTED_WORDS = 8000, 6000
"""The number of whole words per language that the vocabulary takes from the corpora and from the lexicon."""
_FURTHER_SCHEDULE = replace(FURTHER_SCHEDULE, dropout=0.14)
"""The schedule for further training. It has more dropout, since each language has less text than English."""


def train_multilingual(corpora: Path, fetch: Callable[[HubModel], Path], run: TrainingRun) -> None:
    mix = source_sampling_weights(corpora)
    codes = languages_in(mix)
    run.begin()
    torch.manual_seed(0)
    stream = load_or_build_stream(corpora, mix, run)
    if run.start:
        start = StartingEngine.of(run)
        vocabulary, tagger = start.vocabulary, start.words
    else:
        vocabulary = run.vocabulary_saved_for_resume() or _build_multilingual_vocabulary(stream, codes)
        tagger = Tagger(
            TaggerConfig(vocabulary.rows, width=192, hidden=160, layers=3, heads=MULTILINGUAL_HEADS)
        )
        tagger.embeddings.weight.data.copy_(
            embeddings_from_xlm_roberta(vocabulary, tagger.config.width, fetch(XLM_ROBERTA))
        )
    vocabulary.save(run.engine)
    schedule = replace(
        _FURTHER_SCHEDULE if run.start else PUNCTUATION_SCHEDULE, most_seen=MOST_PASSES * len(stream.words)
    )
    examples = WordExamples(stream, vocabulary, mix, run.batch_factor * WORDS_PER_BATCH)
    run.train("words", tagger, examples, schedule, run.seconds_left())
    save_tagger(tagger, run.engine, "words")
    run.finish(multilingual_manifest(codes))


def _build_multilingual_vocabulary(stream: WordStream, codes: Sequence[str]) -> Vocabulary:
    lexicon = build_multilingual_lexicon(stream, codes)
    return vocabulary_from_stream(stream, lexicon, _WHOLE_WORDS * len(codes), _LISTED_WORDS * len(codes))
