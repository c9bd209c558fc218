"""The training recipes for the bundled GRU engines."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import torch

from engine.errors import StetError
from engine.models.tagger import Tagger, TaggerConfig
from engine.models.weights import load_tagger, save_tagger
from engine.restore.folders import explain_engine_file_errors
from engine.restore.inputs.letters import ROWS
from engine.restore.inputs.vocabulary import Vocabulary
from engine.restore.manifest import DISFLUENCY_SCORER, Manifest, english_manifest
from engine.text.lexicon import Lexicon
from engine.training.examples import disfluent, letters
from engine.training.examples.lookalikes import Lookalikes
from engine.training.examples.stream import WordStream, build_stream
from engine.training.examples.words import DISFLUENCY_HEADS, HEADS, WORDS_PER_BATCH, WordExamples
from engine.training.loop import Schedule
from engine.training.run import TrainingRun
from engine.training.sources import english_source_weights, load_or_build_stream
from engine.training.wordlists import build_lexicon, build_vocabulary, embeddings_from_bert

PUNCTUATION_SCHEDULE = Schedule(4e-3, 2e-3, 0.02, 0.08, {"case": 0.5, "apostrophe": 0.5, "paragraph": 0.3})
FURTHER_SCHEDULE = replace(PUNCTUATION_SCHEDULE.scaled(0.5), embedding_rate=0.005, dropout=0.1)
"""The schedule for further training, with lower rates and more dropout against overfitting."""
_LAYERS = 3
"""The default number of layers in a new punctuation tagger."""
_SPACES_SCHEDULE = Schedule(6e-3, 4e-3, 0.01)
_DISFLUENCY_SCHEDULE = Schedule(2e-3, 2e-3, 0, 0.1)
_ATTENTION_SCHEDULE = replace(PUNCTUATION_SCHEDULE, matrix_rate=1e-3, rate=1e-3, embedding_rate=0)
_TIME_SHARES = {"words": 0.83, "spaces": 0.12, "disfluencies": 0.05}
_FURTHER_TIME_SHARES = {"words": 0.94, "spaces": 0.01, "disfluencies": 0.05}
"""Each tagger's share of the time. The spaces tagger has little left to learn after its first run."""
_DISFLUENT_WORDS = 1_700_000
"""The disfluency tagger stops training after this many words, however much time is left."""
MOST_PASSES = 20
"""The most passes over the corpora, to avoid overfitting small ones."""


@dataclass(frozen=True)
class StartingEngine:
    """The parts of a trained GRU engine that a run continues from."""

    manifest: Manifest
    vocabulary: Vocabulary
    words: Tagger
    spaces: Tagger | None

    @classmethod
    def of(cls, run: TrainingRun) -> "StartingEngine":
        assert run.start and isinstance(run.start.manifest, Manifest)
        manifest = run.start.manifest
        with explain_engine_file_errors(folder := run.start.path):
            words = load_tagger(folder, manifest.punctuation_tagger.tagger)
            spaces = load_tagger(folder, manifest.spaces) if manifest.spaces else None
            return cls(manifest, Vocabulary.load(folder), words, spaces)

    def finish(self, run: TrainingRun, vocabulary: Vocabulary) -> None:
        """Finishes the run: saves the trained punctuation tagger, and copies the other taggers unchanged."""
        vocabulary.save(run.engine)
        save_tagger(self.words, run.engine, "words")
        run.copy_from_start("spaces", "disfluencies", "language")
        run.finish(self.manifest.with_punctuation_tagger("words"))


def train_gru(corpora: Path, pretrained: Callable[[], Path], layers: int | None, run: TrainingRun) -> None:
    """Trains all taggers of an English GRU engine. `pretrained` fetches BERT, for a run from scratch."""
    mix = english_source_weights(corpora)
    if layers and run.start and layers < (present := StartingEngine.of(run).words.config.layers):
        raise StetError(f"--layers {layers}: the tagger has {present} already, and can only grow")
    run.begin()
    torch.manual_seed(0)
    stream = load_or_build_stream(corpora, mix, run)
    start = (
        StartingEngine.of(run)
        if run.start
        else _new_untrained_engine(stream, pretrained(), layers or _LAYERS)
    )
    start.words.add_gru_layers(layers or 0)
    vocabulary, shares = start.vocabulary, _FURTHER_TIME_SHARES if run.start else _TIME_SHARES
    vocabulary.save(run.engine)
    examples = WordExamples(
        stream, vocabulary, mix, run.batch_factor * WORDS_PER_BATCH, Lookalikes(stream, vocabulary)
    )

    seconds = {stage: share * run.seconds_left() for stage, share in shares.items()}
    schedule = replace(
        FURTHER_SCHEDULE if run.start else PUNCTUATION_SCHEDULE, most_seen=MOST_PASSES * len(stream.words)
    )
    run.train("words", start.words, examples, schedule, seconds["words"])
    save_tagger(start.words, run.engine, "words")
    # The spaces tagger gets more Wikipedia, which has the rare words that are hardest to split.
    letter_mix = mix | {"wikipedia": 35} if "wikipedia" in mix else mix
    train_spaces(start.spaces, stream, vocabulary.lexicon, letter_mix, run, seconds["spaces"])
    removes = _fit_disfluencies(corpora, start.words, vocabulary, run, seconds["disfluencies"])
    manifest = english_manifest(removes=removes)
    run.finish(
        msgspec.structs.replace(manifest, language=start.manifest.language, script=start.manifest.script)
    )


def train_attention(corpora: Path, run: TrainingRun) -> None:
    """Adds attention to a punctuation tagger. Its embeddings are frozen, so they need no second copy."""
    mix = english_source_weights(corpora)
    run.begin()
    torch.manual_seed(0)
    start = StartingEngine.of(run)
    tagger = Tagger(replace(start.words.config, attention=True))
    tagger.load_state_dict(start.words.state_dict(), strict=False)
    examples = WordExamples(load_or_build_stream(corpora, mix, run), start.vocabulary, mix)
    run.train("attention", tagger, examples, _ATTENTION_SCHEDULE, run.seconds_left())
    save_tagger(tagger, run.engine, "attention", embeddings_of="words")
    run.copy_from_start("pieces", "lexicon", "words", "spaces", "disfluencies")
    run.finish(start.manifest.with_punctuation_tagger("attention"))


def train_disfluencies(corpora: Path, run: TrainingRun) -> None:
    """Trains only the disfluency tagger. An old one that has no class for crutches is replaced."""
    if not disfluent.disfluent_sources(corpora):
        raise StetError(f"{corpora}: it has no corpus of disfluencies; see docs/reference/training.md")
    run.begin()
    torch.manual_seed(0)
    start = StartingEngine.of(run)
    run.copy_from_start("pieces", "lexicon", "words", "attention", "spaces")
    refit_disfluencies(corpora, start, run)
    scorers = (*(item for item in start.manifest.scorers if item != DISFLUENCY_SCORER), DISFLUENCY_SCORER)
    run.finish(msgspec.structs.replace(start.manifest, scorers=scorers, borrows=()))


def train_spaces(
    tagger: Tagger | None,
    stream: WordStream,
    lexicon: Lexicon,
    mix: Mapping[str, float],
    run: TrainingRun,
    seconds: float,
) -> None:
    """Trains the spaces tagger further, or trains a new one if `tagger` is None."""
    schedule = replace(
        _SPACES_SCHEDULE.scaled(0.1 if tagger else 1), most_seen=MOST_PASSES * len(stream.words)
    )
    if tagger is None:
        tagger = Tagger(TaggerConfig(ROWS, width=64, hidden=96, layers=2, heads=letters.HEADS))
        tagger.embeddings.weight.data[1:].normal_(std=0.1)
    run.train("spaces", tagger, letters.LetterExamples(stream, lexicon, mix), schedule, seconds)
    save_tagger(tagger, run.engine, "spaces")


def _new_untrained_engine(stream: WordStream, pretrained: Path, layers: int) -> StartingEngine:
    vocabulary = build_vocabulary(stream, build_lexicon(stream), pretrained)
    words = Tagger(TaggerConfig(vocabulary.rows, width=256, hidden=160, layers=layers, heads=HEADS))
    words.embeddings.weight.data.copy_(embeddings_from_bert(vocabulary, words.config.width, pretrained))
    return StartingEngine(english_manifest(), vocabulary, words, None)


def refit_disfluencies(corpora: Path, start: StartingEngine, run: TrainingRun) -> None:
    """Trains the disfluency tagger for the rest of the run, using the embeddings of `start.words`."""
    tagger = start.words
    if run.start and DISFLUENCY_SCORER in start.manifest.scorers:
        with explain_engine_file_errors(run.start.path):
            earlier = load_tagger(run.start.path, DISFLUENCY_SCORER.tagger)
        earlier.embeddings.weight.data.copy_(start.words.embeddings.weight.data)
        tagger = earlier if earlier.config.heads == DISFLUENCY_HEADS else tagger
    _fit_disfluencies(corpora, tagger, start.vocabulary, run, run.seconds_left())


def _fit_disfluencies(
    corpora: Path, start: Tagger, vocabulary: Vocabulary, run: TrainingRun, seconds: float
) -> bool:
    """Trains the disfluency tagger from the weights of `start`. Returns False if no data is labelled."""
    sources = disfluent.disfluent_sources(corpora)
    if not sources:
        return False
    stream = build_stream(sources)
    mix = {name: disfluent.MIX[name] for name in stream.sources}
    tagger = Tagger(replace(start.config, heads=DISFLUENCY_HEADS))
    tagger.load_state_dict(start.state_dict(), strict=False)
    schedule = _DISFLUENCY_SCHEDULE.scaled(0.5 if start.config.heads == DISFLUENCY_HEADS else 1)
    schedule = replace(schedule, most_seen=min(_DISFLUENT_WORDS, MOST_PASSES * len(stream.words)))
    run.train(
        "disfluencies",
        tagger,
        WordExamples(stream, vocabulary, mix, 2304).draw_disfluency_batch,
        schedule,
        seconds,
    )
    save_tagger(tagger, run.engine, "disfluencies", embeddings_of="words")
    return True
