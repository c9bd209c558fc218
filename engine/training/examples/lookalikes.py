"""Oversamples words that look like a contraction without its apostrophe: "id", "shell" and "mend".

They are much rarer than the contractions, so a tagger that sees them at their natural rate learns to write
"I'd" and "men'd".
"""

from collections import Counter

import numpy as np
import regex

from engine.arrays import Flags, Ints
from engine.restore.inputs.vocabulary import Vocabulary
from engine.text.words import Case, key_of
from engine.training.examples.stream import WordStream

_CONTRACTION = regex.compile(r"([a-z]+)(?:d|ll|ve|re)")
_MIN_STEM_ZIPF = 50
"""The lowest Zipf frequency, times ten, of a word that is likely to start a contraction."""
_MIN_USES, _MIN_SHARE = 5, 0.01
"""A lookalike's least number of uses, and least ratio to its contraction's. Rarer ones are typos."""
_HOMOGRAPH_WEIGHT, _MIN_CONTRACTION_USES = 3, 100
"""A lookalike gets `_HOMOGRAPH_WEIGHT` if its contraction has at least `_MIN_CONTRACTION_USES`."""


class Lookalikes:
    def __init__(self, stream: WordStream, vocabulary: Vocabulary) -> None:
        counts = np.bincount(stream.words["form"], minlength=len(stream.forms))
        plain, contracted = Counter[str](), Counter[str]()
        for form, count in zip(stream.forms, counts.tolist(), strict=True):
            (plain if form.isalpha() else contracted)[key_of(form)] += count
        weights, outnumbered = np.zeros(len(counts)), set[str]()
        for number in np.flatnonzero(counts >= _MIN_USES):
            match = _CONTRACTION.fullmatch(word := stream.forms[number].lower())
            is_typo = plain[word] < _MIN_SHARE * contracted[word]
            if not match or is_typo or vocabulary.lexicon.zipf.get(match[1], 0) < _MIN_STEM_ZIPF:
                continue
            # Words that are a single piece, such as "named", are easy, so they get no weight.
            is_homograph, is_split = (
                contracted[word] >= _MIN_CONTRACTION_USES,
                len(vocabulary.split(word)) > 1,
            )
            weights[number] = (_HOMOGRAPH_WEIGHT if is_homograph else is_split) / counts[number]
            if is_homograph and plain[word] < contracted[word]:
                outnumbered.add(word)
        self.outnumbered = sorted(outnumbered)
        """The homographs that are rarer than their contractions, in lower case."""
        self.places: Ints = np.flatnonzero(weights[stream.words["form"]])
        """The positions of the lookalike words in the stream."""
        self.acronyms: Flags = (weights > 0) & (stream.written_case == Case.UPPER)
        """For each form, whether it is a lookalike acronym such as "ID", which people often type as "id"."""
        self._bounds = weights[stream.words["form"][self.places]].cumsum()

    def windows(self, rng: np.random.Generator, count: int, steps: int) -> Ints:
        """Samples windows that each contain a lookalike. Rare and common words are drawn equally often."""
        chosen = self.places[self._bounds.searchsorted(rng.uniform(0, self._bounds[-1], (count, 1)))]
        places: Ints = chosen - rng.integers(steps, size=(count, 1)) + np.arange(steps)
        return places
