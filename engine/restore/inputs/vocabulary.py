"""The WordPiece vocabulary of the GRU taggers."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from tokenizers.models import WordPiece
from tokenizers.pre_tokenizers import BertPreTokenizer

from engine.arrays import Ints
from engine.restore.inputs.evidence import FIRST_PIECE
from engine.text.lexicon import Lexicon
from engine.text.words import key_of, unaccented

PIECES_FILE = "pieces.txt"
PIECES_PER_WORD = 4


class Vocabulary:
    """Splits words into WordPiece tokens. The tagger reads all of a word's pieces in a single time step."""

    def __init__(self, pieces: Sequence[str], lexicon: Lexicon) -> None:
        self.pieces = pieces
        self.lexicon = lexicon
        self._ids = {piece: index for index, piece in enumerate(pieces)}
        self._model = WordPiece(self._ids, unk_token="[UNK]", max_input_chars_per_word=40)
        self._splitter = BertPreTokenizer()

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        return cls((folder / PIECES_FILE).read_text(encoding="utf-8").split(), Lexicon.load(folder))

    def save(self, folder: Path) -> None:
        self.lexicon.save(folder)
        (folder / PIECES_FILE).write_text("\n".join(self.pieces) + "\n", encoding="utf-8")

    @property
    def rows(self) -> int:
        """The number of rows in a tagger's embedding table."""
        return FIRST_PIECE + len(self.pieces)

    @cached_property
    def _ids_by_casefolded_piece(self) -> dict[str, int]:
        """Piece ids by case-folded piece, so that ß matches ss, as in Swiss or older German spelling."""
        return {piece.casefold(): index for piece, index in self._ids.items()}

    def split(self, word: str) -> list[int]:
        """Returns the ids of the pieces of a lower-case word."""
        if (whole := self._ids.get(word)) is not None:
            return [whole]
        plain = unaccented(word[:80])
        if plain in self._ids:
            return [self._ids[plain]]
        if (respelt := self._ids_by_casefolded_piece.get(word.casefold())) is not None:
            return [respelt]
        parts = (part for part, _ in self._splitter.pre_tokenize_str(word[:80]))
        known = (part if part in self._ids else unaccented(part) for part in parts)
        return [token.id for part in known for token in self._model.tokenize(part)] or [self._ids["[UNK]"]]

    def table(self, spellings: Sequence[str]) -> Ints:
        """Returns a row for each lower-case word: its pieces' embedding rows, then its frequency class.

        A word with more than `PIECES_PER_WORD` pieces loses those just before its last.
        """
        table = np.zeros((len(spellings), PIECES_PER_WORD + 1), np.int64)
        for row, word in zip(table, spellings, strict=True):
            pieces = self.split(word)
            del pieces[PIECES_PER_WORD - 1 : -1]
            row[: len(pieces)] = [FIRST_PIECE + piece for piece in pieces]
            zipf, key = self.lexicon.zipf, key_of(word)
            row[-1] = min(zipf.get(key, zipf.get(key.casefold(), 0)) // 8, 8)
        return table
