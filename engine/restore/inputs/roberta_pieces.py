"""Tokenises words for RoBERTa, in both training and Restore."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from engine.arrays import Ints
from engine.models.roberta import PAD
from engine.restore.inputs.vocabulary import PIECES_PER_WORD

_MAX_WORD_LENGTH = 40


class RobertaPieces:
    def __init__(self, base: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True

    def table(self, spellings: Sequence[str]) -> Ints:
        """Returns a row of RoBERTa token ids for each lower-case word.

        A long word loses its middle tokens. RoBERTa was trained on cased text and hardly knows "london" or
        "i". So each word is tokenised in the case that gives the fewest tokens, and then the lowest ids,
        which are the commonest tokens.
        """
        return _pad_into_table([self._piece_ids_in_commonest_case(word) for word in spellings])

    def table_as_written(self, tokens: Sequence[str]) -> Ints:
        """Returns a row of RoBERTa token ids for each word or mark, without changing its case."""
        return _pad_into_table(
            [self._piece_ids(token, " " if token[-1].isalnum() else "") for token in tokens]
        )

    def _piece_ids_in_commonest_case(self, word: str) -> list[int]:
        cases = (word, word.capitalize(), word.upper())
        return min(map(self._piece_ids, cases), key=lambda split: (len(split), max(split)))

    def _piece_ids(self, word: str, space: str = " ") -> list[int]:
        pieces: list[int] = self._tokenizer.encode(
            space + word[:_MAX_WORD_LENGTH], add_special_tokens=False
        ).ids
        return pieces


def _pad_into_table(words: list[list[int]]) -> Ints:
    table = np.full((len(words), PIECES_PER_WORD), PAD)
    for row, pieces in zip(table, words, strict=True):
        del pieces[PIECES_PER_WORD - 1 : -1]
        row[: len(pieces)] = pieces
    return table
