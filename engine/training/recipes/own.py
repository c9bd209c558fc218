"""Recipes for a user's finished transcripts: adapting an engine, or training one on them alone."""

import shutil
from dataclasses import replace
from pathlib import Path

import torch
from msgspec import structs

from engine.errors import StetError
from engine.models.tagger import Tagger, TaggerConfig
from engine.models.weights import save_tagger
from engine.restore.catalogue import DEFAULT
from engine.restore.inputs.vocabulary import Vocabulary
from engine.restore.manifest import FILLER_SCORER, RECORD_FILE, Manifest, word_scorer
from engine.text.language_codes import language_name
from engine.text.records import ENGLISH, read_language_file
from engine.training.examples.words import HEADS, OWN, WordExamples
from engine.training.material import TrainingMaterial
from engine.training.recipes.gru import PUNCTUATION_SCHEDULE, StartingEngine, train_spaces
from engine.training.run import TrainingRun
from engine.training.wordlists import lexicon_from_stream, vocabulary_from_stream

_BATCH = 1152
_EXTRA_WORDS = 80_000
"""Adapting stops after three passes over the text plus this many words."""
_ADAPTING_SCHEDULE = replace(PUNCTUATION_SCHEDULE, matrix_rate=8e-4, rate=1e-3, embedding_rate=0, dropout=0.1)
"""The schedule for adapting. The embeddings are frozen, because the other taggers share them."""
_FROM_SCRATCH_SCHEDULE = replace(PUNCTUATION_SCHEDULE, matrix_rate=None, rate=4e-3, dropout=0.2)


def words_to_adapt(material: TrainingMaterial) -> int:
    """Returns the number of training words after which adapting an engine stops."""
    return 3 * len(material.stream.words) + _EXTRA_WORDS


def adapt_engine(material: TrainingMaterial, run: TrainingRun) -> None:
    stream, start = material.stream, _begin_from_trained_engine(material, run)
    vocabulary = Vocabulary(start.vocabulary.pieces, lexicon_from_stream(stream, start.vocabulary.lexicon))
    schedule = replace(_ADAPTING_SCHEDULE, most_seen=words_to_adapt(material))
    run.train(
        "words", start.words, WordExamples(stream, vocabulary, {OWN: 1}, _BATCH), schedule, run.seconds_left()
    )
    # The multilingual engine knows no English, so an adapted copy hands English to the default engine.
    others = start.manifest.others or (DEFAULT if start.manifest.languages else None)
    replace(start, manifest=structs.replace(start.manifest, others=others)).finish(run, vocabulary)


def train_from_scratch(
    material: TrainingMaterial, language: str | None, record: Path | None, run: TrainingRun
) -> None:
    """Trains a new engine on the material alone.

    With a language `record`, text in any other language is passed to the default engine. The spaces tagger
    reads only the Latin script, so an engine for another script has none.
    """
    torch.manual_seed(0)
    start = _begin_from_trained_engine(material, run) if run.start else _begin_untrained(material, run)
    stream, vocabulary, seconds = material.stream, start.vocabulary, run.seconds_left()
    vocabulary.save(run.engine)
    spaces = "spaces" if material.script == "Latin" else None
    if spaces:
        train_spaces(start.spaces, stream, vocabulary.lexicon, {OWN: 1}, run, 0.2 * seconds)
        seconds *= 0.8
    schedule = replace(
        _FROM_SCRATCH_SCHEDULE.scaled(0.5 if run.start else 1), most_seen=8 * len(stream.words) + 100_000
    )
    run.train("words", start.words, WordExamples(stream, vocabulary, {OWN: 1}, _BATCH), schedule, seconds)
    save_tagger(start.words, run.engine, "words")
    if record:
        shutil.copyfile(record, run.engine / RECORD_FILE)
        language = read_language_file(record).name or language
    # An English engine that is retrained on another language must be relabelled, or it would skip that text.
    language_changed = start.manifest.language == ENGLISH.name and material.code != ENGLISH.code
    manifest = Manifest(
        scorers=(word_scorer(), FILLER_SCORER) if record else (word_scorer(),),
        spaces=spaces,
        language=language or (language_name(material.code) if language_changed else start.manifest.language),
        script=material.script,
        others=DEFAULT if record else None,
    )
    run.finish(manifest)


def _begin_from_trained_engine(material: TrainingMaterial, run: TrainingRun) -> StartingEngine:
    if run.start and getattr(run.start.manifest, "script", None) != material.script:
        raise StetError(f"that engine cannot read the {material.script} script; use the recipe scratch alone")
    run.begin()
    return StartingEngine.of(run)


def _begin_untrained(material: TrainingMaterial, run: TrainingRun) -> StartingEngine:
    run.begin()
    vocabulary = run.vocabulary_saved_for_resume() or vocabulary_from_stream(
        material.stream, lexicon_from_stream(material.stream)
    )
    words = Tagger(TaggerConfig(vocabulary.rows, width=96, hidden=96, layers=2, heads=HEADS))
    words.embeddings.weight.data[1:].normal_(std=0.1)
    return StartingEngine(Manifest(scorers=(word_scorer(),), language=None), vocabulary, words, None)
