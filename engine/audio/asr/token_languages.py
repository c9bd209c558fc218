"""How common each of Parakeet's tokens is in each language. Parakeet itself can't be told a language."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from engine.arrays import Floats
from engine.text.records import ENGLISH

FREQUENCIES_FILE = "token-frequencies.safetensors"
_ENGLISH_TOKEN_MARGIN = 3.0
"""A token counts as English if its log frequency in English exceeds that in the other language by this."""


class TokenLanguages:
    def __init__(self, folder: Path) -> None:
        stored = load_file(folder / FREQUENCIES_FILE)
        self._log_frequencies = {code: values.astype(np.float32) for code, values in stored.items()}
        self.size = len(stored[ENGLISH.code])
        """How many tokens there are, without the blank."""

    def identify(self, tokens: Sequence[int]) -> tuple[str, float]:
        """Returns the likeliest language of the tokens, and its log odds against the second likeliest."""
        scores = {code: float(values[list(tokens)].sum()) for code, values in self._log_frequencies.items()}
        best, second, *_ = sorted(scores, key=lambda code: -scores[code])
        return best, scores[best] - scores[second]

    def bias(self, language: str) -> Floats:
        """Returns each token's logit bias: negative if it is rarer in `language` than in English, else 0."""
        return np.minimum(self._log_ratios(language), np.float32(0))

    def count_english(self, tokens: Sequence[int], language: str) -> int:
        """How many of the tokens are common in English and rare in `language`."""
        return int((self._log_ratios(language)[list(tokens)] < -_ENGLISH_TOKEN_MARGIN).sum())

    def _log_ratios(self, language: str) -> Floats:
        return self._log_frequencies[language] - self._log_frequencies[ENGLISH.code]
