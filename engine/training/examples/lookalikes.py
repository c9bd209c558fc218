"""Words that look like a contraction without its apostrophe, such as "id", "shell" and "mend".

They are rare beside the contractions, so a tagger that meets them only as often as people say them learns
to write "I'd" and "men'd".
"""

from collections import Counter

import numpy as np
import regex

from engine.arrays import Flags, Ints
from engine.restore.inputs.vocabulary import Vocabulary
from engine.text.words import Case, key_of
from engine.training.examples.stream import Stream

_CONTRACTION = regex.compile(r"([a-z]+)(?:d|ll|ve|re)")
_COMMON = 50
"""The frequency in the lexicon of a word that a contraction might be made of."""
_FEWEST, _LEAST_SHARE = 5, 0.01
"""Of uses, and beside those of the contraction. Fewer are a transcriber's slips, such as "youre"."""
_HOMOGRAPH_WEIGHT, _IN_COMMON_USE = 3, 100
"""A word weighs so much more if the contraction has so many uses, since only context tells them apart."""


class Lookalikes:
    def __init__(self, stream: Stream, vocabulary: Vocabulary) -> None:
        counts = np.bincount(stream.words["form"], minlength=len(stream.forms))
        plain, contracted = Counter[str](), Counter[str]()
        for form, count in zip(stream.forms, counts.tolist(), strict=True):
            (plain if form.isalpha() else contracted)[key_of(form)] += count
        weights, outnumbered = np.zeros(len(counts)), set[str]()
        for number in np.flatnonzero(counts >= _FEWEST):
            match = _CONTRACTION.fullmatch(word := stream.forms[number].lower())
            is_slip = plain[word] < _LEAST_SHARE * contracted[word]
            if not match or is_slip or vocabulary.lexicon.zipf.get(match[1], 0) < _COMMON:
                continue
            # A word with a piece of its own, such as "named", is never mistaken unless it is a homograph.
            is_homograph, is_split = contracted[word] >= _IN_COMMON_USE, len(vocabulary.split(word)) > 1
            weights[number] = (_HOMOGRAPH_WEIGHT if is_homograph else is_split) / counts[number]
            if is_homograph and plain[word] < contracted[word]:
                outnumbered.add(word)
        self.outnumbered = sorted(outnumbered)
        """The homographs that are rarer than their contractions, in lower case."""
        self.places: Ints = np.flatnonzero(weights[stream.words["form"]])
        """Where they stand in the stream."""
        self.acronyms: Flags = (weights > 0) & (stream.written_case == Case.UPPER)
        """For each form, whether it is one like "ID", which people type as "id" even in careful text."""
        self._bounds = weights[stream.words["form"][self.places]].cumsum()

    def windows(self, rng: np.random.Generator, count: int, steps: int) -> Ints:
        """The places of windows that each hold one. A rare word is drawn as often as a common one."""
        chosen = self.places[self._bounds.searchsorted(rng.uniform(0, self._bounds[-1], (count, 1)))]
        places: Ints = chosen - rng.integers(steps, size=(count, 1)) + np.arange(steps)
        return places
