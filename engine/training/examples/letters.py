"""Batches for the spaces tagger: windows of letters with all their spaces lost, or a few."""

from collections.abc import Mapping

import numpy as np
import regex

from engine.restore.inputs.letters import encode_letters, tagger_symbols
from engine.text.lexicon import Lexicon
from engine.text.words import key_of
from engine.training.examples.stream import IGNORED, WordStream
from engine.training.loop import Examples

HEADS = {"space": 2}
_WINDOW = 80
_WINDOWS_PER_BATCH = 64


class LetterExamples:
    def __init__(self, stream: WordStream, lexicon: Lexicon, mix: Mapping[str, float]) -> None:
        self.forms = stream.words["form"]
        self.marks = stream.words["mark"]
        self.lexicon = lexicon
        self.spans = np.array([stream.sources[name] for name in mix])
        self.shares = np.array(list(mix.values())) / sum(mix.values())
        # A lost hyphen should be restored as a space, while "3.5" and "U.S." stay whole.
        self.parts = [
            [tagger_symbols(regex.sub(r"\W", "", part)) for part in regex.split(r"[-/]+", key_of(form))]
            for form in stream.forms
        ]
        unknown = [any(len(part) > 4 and part not in lexicon for part in parts) for parts in self.parts]
        self.unknown_places = np.flatnonzero(np.array(unknown)[self.forms])

    def __call__(self, rng: np.random.Generator) -> Examples:
        low, high = self.spans[rng.choice(len(self.shares), _WINDOWS_PER_BATCH, p=self.shares)].T
        windows = [self._draw_window(rng, int(start)) for start in np.ravel(rng.integers(low, high))]
        return Examples(
            np.stack([inputs for inputs, _ in windows]), {"space": np.stack([gold for _, gold in windows])}
        )

    def _draw_window(self, rng: np.random.Generator, start: int) -> tuple[np.ndarray, np.ndarray]:
        spaced = rng.random() < 0.2
        if spaced and len(self.unknown_places):
            # In spaced text the tagger only runs on unknown words, so start the window near one.
            start = int(rng.choice(self.unknown_places)) - int(rng.integers(10))
        places = np.arange(start, start + _WINDOW) % len(self.forms)
        keeps_marks = rng.random() < 0.1
        words = [
            (part, keeps_marks and mark > 0)
            for form, mark in zip(self.forms[places].tolist(), self.marks[places].tolist(), strict=True)
            for part in self.parts[form]
            if part
        ]
        letters = "".join(part for part, _ in words).ljust(_WINDOW, "_")
        gold, given = np.zeros((2, len(letters)), np.int64)
        ends = np.cumsum([len(part) for part, _ in words]) - 1
        gold[ends] = 1
        given[ends] = (rng.random(len(ends)) > 0.06) if spaced else [marked for _, marked in words]
        # Encode a few letters past the window, so that a word cut by its end is still recognised.
        inputs = encode_letters(letters[: _WINDOW + 8], given[: _WINDOW + 8], spaced, self.lexicon)
        return inputs[:_WINDOW], np.where(given, IGNORED, gold)[:_WINDOW]
