"""Encodes each letter's input features for the spaces tagger, in both training and Restore."""

import unicodedata
from functools import cache

import numpy as np

from engine.arrays import Ints
from engine.text.lexicon import LONGEST_WORD, Lexicon

COMMON_WORDS = 6000
"""How many of the lexicon's commonest words have their own embedding in the tagger."""

_SYMBOLS = 29
_UNKNOWN_LETTER_COST = 75
_WORD_KINDS = 10 * 16
_MARGINS = np.array([1, 5, 10, 15, 22, 30, 40, 55, 75])
_FIELDS = (_SYMBOLS**2, _SYMBOLS**2, 2, 2, len(_MARGINS) + 1, *[_WORD_KINDS] * 2, *[COMMON_WORDS + 1] * 2)
_FIELD_STARTS = np.cumsum([1, *_FIELDS])
ROWS = int(_FIELD_STARTS[-1])


def tagger_symbols(letters: str) -> str:
    """Maps text to the tagger's alphabet: a to z, "0" for any digit, and "_" for anything else."""
    return (
        letters.lower() if letters.isascii() and letters.isalpha() else "".join(map(tagger_symbol, letters))
    )


@cache
def tagger_symbol(character: str) -> str:
    plain = unicodedata.normalize("NFKD", character)[0].lower()
    return plain if len(plain) == 1 and "a" <= plain <= "z" else "0" if character.isdigit() else "_"


def encode_letters(letters: str, spaces: Ints, spaced: bool, lexicon: Lexicon) -> Ints:
    """Returns, for each letter, the indices of the embedding rows that are summed to form its input.

    `letters` comes from `tagger_symbols`. `spaces` is 1 for each letter that a known space follows, and
    `spaced` says whether the text already has most of its spaces.
    """
    codes = np.frombuffer(letters.encode(), np.uint8).astype(np.int64)
    codes = np.pad(np.select([codes == ord("0"), codes == ord("_")], [27, 28], codes - ord("a") + 1), 1)
    bigrams = codes[:-1] * _SYMBOLS + codes[1:]
    fields = (
        bigrams[:-1],
        bigrams[1:],
        spaces,
        np.full_like(spaces, spaced),
        *_lexicon_features_per_cut(letters, spaces, lexicon),
    )
    rows: Ints = np.stack(fields, axis=-1) + _FIELD_STARTS[:-1]
    return rows


def _lexicon_features_per_cut(letters: str, spaces: Ints, lexicon: Lexicon) -> tuple[Ints, ...]:
    """Returns lexicon features for a possible space after each letter.

    The first feature is how much worse the best split into lexicon words becomes if a space is forced there.
    The others describe the words that would then lie before and after that space.
    """
    size, zipf, prefixes = len(letters), lexicon.zipf, lexicon.prefixes
    known_space = spaces.tolist()
    options_at: list[list[tuple[int, int, str]]] = []
    cost_to, word_ending_at = [0, *[1 << 30] * size], [""] * (size + 1)
    for start in range(size):
        options = [(start + 1, 10 if letters[start] == "0" else _UNKNOWN_LETTER_COST, "")]
        for end in range(start + 1, min(start + LONGEST_WORD, size) + 1):
            if (word := letters[start:end]) not in prefixes:
                break
            if word in zipf:
                options.append((end, 90 - zipf[word], word))
            if known_space[end - 1]:
                break
        options_at.append(options)
        for end, cost, word in options:
            if cost_to[start] + cost < cost_to[end]:
                cost_to[end], word_ending_at[end] = cost_to[start] + cost, word
    cost_from, word_starting_at = [0] * (size + 1), [""] * (size + 1)
    for start in reversed(range(size)):
        cost_from[start], word_starting_at[start] = min(
            [(cost + cost_from[end], word) for end, cost, word in options_at[start]]
        )
    margins = np.digitize(np.add(cost_to, cost_from)[1:] - cost_to[-1], _MARGINS)
    sides, ranks = (word_ending_at[1:], word_starting_at[1:]), lexicon.ranks
    kinds = [[zipf.get(word, 0) // 8 * 16 + min(len(word), 15) for word in side] for side in sides]
    common = np.minimum([[ranks.get(word, COMMON_WORDS) for word in side] for side in sides], COMMON_WORDS)
    return margins, *np.array(kinds), *common
