"""The recipe for the grammar tagger, which learns to correct mistakes inserted into good English."""

import random
import sys
from collections.abc import Callable, Mapping
from itertools import dropwhile
from pathlib import Path

import numpy as np
import torch

from engine.errors import StetError
from engine.models.encoder import EncoderConfig, EncoderTagger
from engine.models.hub import HubModel
from engine.models.roberta import PAD
from engine.models.weights import save_adapter
from engine.restore.catalogue import ROBERTA_BASE
from engine.restore.grammar.tags import (
    CHANGES,
    HEADS,
    INSERTIONS,
    KEEP,
    NEW_TURN,
    SENTENCE_ENDS,
    WINDOW,
    token_spans,
)
from engine.restore.inputs.roberta_pieces import RobertaPieces
from engine.restore.manifest import ADAPTER
from engine.training.examples.slips import SlipMaker, TaggedToken
from engine.training.examples.stream import IGNORED
from engine.training.examples.word_classes import WordClasses
from engine.training.held_out import corpus_file, training_documents
from engine.training.loop import Examples, Schedule
from engine.training.run import TrainingRun

MIX = {
    "whitehouse": 26,
    "changelog": 20,
    "wikipedia": 18,
    "rev16": 13,
    "senedd": 7,
    "crd3": 7,
    "uk-inquiry": 4,
    "icsi": 3,
    "earnings21": 2,
}
"""Each source's sampling weight. AMI and Earnings-22 are left out, as many of their speakers are learners."""
_WORDS_READ = 4_000_000
_TOKENS_TRAINED_ON = 1_800_000
_WINDOWS_PER_BATCH = 10
_FIRST_ADAPTED_LAYER = 3
_KEEP_LOGIT = 6.5
_SLIP_LEVELS = (0, 0, 0.25, 0.7, 1.2, 1.6, 2, 2.3, 2.6, 3)
"""The error levels, of which each window draws one. Level 0 teaches the tagger to leave good text alone."""
_UNPUNCTUATED_SHARE, _MISTYPED_SHARE = 0.05, 0.3
_READ_AHEAD = 3 * WINDOW
"""The number of tokens that are read to fill a window, since dropped words and marks shorten the text."""


def train_grammar(corpora: Path, fetch: Callable[[HubModel], Path], run: TrainingRun) -> None:
    sources = {name: _read_tokens(corpora, name) for name in MIX if corpus_file(corpora, name).exists()}
    sources = {name: tokens for name, tokens in sources.items() if len(tokens) > _READ_AHEAD}
    if not sources:
        raise StetError(f"{corpora}: it has no text in train/NAME.jsonl.xz for any of {', '.join(MIX)}")
    base, classes = fetch(ROBERTA_BASE), WordClasses(sources.values())
    run.begin()
    torch.manual_seed(0)
    tagger = EncoderTagger(EncoderConfig(HEADS, _FIRST_ADAPTED_LAYER), base)
    for head in tagger.heads.values():
        # Start with a bias towards keeping each token, so that no training steps are spent on that.
        head.get_parameter("bias").data[0] = _KEEP_LOGIT
    windows = run.batch_factor * _WINDOWS_PER_BATCH
    examples = SlipExamples(sources, SlipMaker(classes), RobertaPieces(base), windows)
    schedule = Schedule(2e-3, 8e-4, 0, most_seen=run.batch_factor * _TOKENS_TRAINED_ON)
    run.train(ADAPTER, tagger, examples, schedule, run.seconds_left())
    save_adapter(tagger, run.engine, ADAPTER)
    classes.inflections.save(run.engine)
    run.finish(None)


def _read_tokens(corpora: Path, source: str) -> list[str]:
    tokens: list[str] = []
    most_words = _WORDS_READ * MIX[source] / sum(MIX.values())
    for document in training_documents(corpora, source, most_words=most_words):
        text = "".join(NEW_TURN + turn.text for turn in document).replace("’", "'")
        tokens += (sys.intern(text[start:end]) for start, end in token_spans(text))
    return tokens


class SlipExamples:
    """Draws batches of faulty text, with the tags that repair it."""

    def __init__(
        self, sources: Mapping[str, list[str]], make_slips: SlipMaker, pieces: RobertaPieces, windows: int
    ) -> None:
        self._sources, self._make_slips, self._pieces, self._windows = sources, make_slips, pieces, windows

    def __call__(self, generator: np.random.Generator) -> Examples:
        rng = random.Random(generator.random())
        items = [item for _ in range(self._windows) for item in self._draw_window(rng)]
        shape = (self._windows, WINDOW)
        inputs = self._pieces.table_as_written([item.token for item in items]).reshape(*shape, -1)
        # Drop the tokens beyond `WINDOW` pieces, so that all rows have about the same piece count.
        is_truncated = (inputs != PAD).sum(axis=-1).cumsum(axis=1) > WINDOW
        inputs[is_truncated] = PAD
        tags = {
            "change": [CHANGES.index(item.change) for item in items],
            "insertion": [INSERTIONS.index(item.insertion) for item in items],
        }
        labels = {head: np.where(is_truncated, IGNORED, np.reshape(ids, shape)) for head, ids in tags.items()}
        return Examples(inputs, labels, padding=int(is_truncated.sum()))

    def _draw_window(self, rng: random.Random) -> list[TaggedToken]:
        (source,) = rng.choices(list(self._sources), [MIX[name] for name in self._sources])
        start = rng.randrange(len(self._sources[source]) - _READ_AHEAD)
        tokens = self._sources[source][start : start + _READ_AHEAD]
        end = next((at for at, token in enumerate(tokens[:WINDOW]) if token in SENTENCE_ENDS), 0)
        sentences = dropwhile(SENTENCE_ENDS.__contains__, tokens[end:])
        items = self._make_slips([NEW_TURN, *sentences], rng.choice(_SLIP_LEVELS), rng)
        if rng.random() < _UNPUNCTUATED_SHARE:
            items = _without_marks(items, 1.0, rng)
            for item in items:
                item.token = item.token.lower()
        elif rng.random() < _MISTYPED_SHARE:
            items = _without_marks(items, rng.random() / 2, rng)
            for item in items:
                if item.change == KEEP and len(item.token) > 4 and rng.random() < 0.06:
                    item.token = _with_typo(item.token, rng)
        return (items + [TaggedToken(NEW_TURN)] * WINDOW)[:WINDOW]


def _without_marks(items: list[TaggedToken], share: float, rng: random.Random) -> list[TaggedToken]:
    """Drops this share of the commas and periods, except for those that carry a tag."""
    return [it for it in items if it.token not in ",." or it.insertion != KEEP or rng.random() > share]


def _with_typo(word: str, rng: random.Random) -> str:
    """Drops, doubles or changes an inner letter. The tagger must not take a misspelling for a slip."""
    at = rng.randrange(1, len(word) - 2)
    return word[:at] + rng.choice(("", 2 * word[at], rng.choice("aeiou"))) + word[at + 1 :]
