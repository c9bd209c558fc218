"""Finding names however they are spelt: in any case, with or without accents, run together or apart."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import regex

from engine.names.numerals import with_numbers_respelt
from engine.text.records import ENGLISH
from engine.text.words import is_address

# Scripts that are written without spaces have no word boundary to ask for, so each sign is a piece.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Tibetan}"
_SMALL = rf"[[\p{{L}}\p{{M}}]--[\p{{Lu}}ʼʻ{_UNSPACED}]]"
_PIECE = regex.compile(
    rf"(?V1)\p{{Lu}}?{_SMALL}+|(?:\p{{Lu}}\p{{M}}*+(?!\p{{Ll}}))+|%20(*SKIP)(*FAIL)|\p{{N}}+|[{_UNSPACED}]"
)
"""A word or a number, or a part of one in CamelCase."""
_ACCENT = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]")
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"})
_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_UNSEEN = regex.compile(r"\p{Cf}*")
_GAP = regex.compile(r"\s*(?:\S\s*){0,3}")
_INSIDE_WORD = regex.compile(r"(?<=\bMa?c)\p{Lu}|(?<=\p{L}['’])(?i:s|t|d|m|ll|re|ve)\b")
_LEADING_SIGNS = regex.compile(r"^[(+#@]*")
_NEGATION = regex.compile(r"(?i)['’]t\b")
_PERHAPS_ADDRESS = regex.compile(r"(?<!\S)(?=\S*?[#@/_.]\w)\S+")
_SHORTEST_HIDDEN, _LONGEST_HIDDEN, _PHONE_DIGITS = 5, 40, 7


class Found(NamedTuple):
    start: int
    end: int
    number: int
    """The name's place in the list."""
    word: tuple[int, int] | None = None
    """The whole word, if it is just one. It is longer than the name in "priyas"."""


@lru_cache(maxsize=1 << 16)
def _folded(piece: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", piece).casefold()).translate(_PLAIN)


def pieces_of(text: str) -> list[str]:
    return [_folded(piece) for piece in _PIECE.findall(text)]


def folded(text: str) -> str:
    """What all spellings of a name have in common: its letters and figures, without case or accents."""
    return "".join(pieces_of(text))


class Spellings:
    """Of names that differ only in spelling, the one that is spelt as in the text wins, or else the first."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._by_letters: dict[str, list[tuple[int, set[int]]]] = defaultdict(list)
        """Each name's number, and after how many of its letters it may be broken by a space or a mark."""
        for number, name in enumerate(names):
            written_out = unicodedata.normalize("NFC", name).translate(_WRITTEN_OUT)
            for form in {written_out, *with_numbers_respelt(name)}:
                if letters := "".join(pieces := pieces_of(form)):
                    is_phone = letters.isdigit() and len(letters) >= _PHONE_DIGITS
                    seams = set(accumulate(map(len, letters if is_phone else pieces)))
                    self._by_letters[letters].append((number, seams))
        self._prefixes = {letters[:size] for letters in self._by_letters for size in range(len(letters) + 1)}

    def find(self, text: str) -> Iterator[Found]:
        """Every name that stands as whole words, or hidden in an address. They may overlap."""
        if not self._by_letters:
            return
        pieces = list(_PIECE.finditer(text))
        for first, piece in enumerate(pieces):
            is_start = _folded(piece[0]).removesuffix("s") in self._prefixes
            if is_start and not _INSIDE_WORD.match(text, piece.start()):
                yield from self._starting_at(text, pieces, first)
        for token in _PERHAPS_ADDRESS.finditer(text):
            if is_address(token[0]):
                yield from self.hidden_in(text, *token.span())

    def hidden_in(self, text: str, start: int, end: int) -> Iterator[Found]:
        """Longer names inside other letters, as in "#anareyesrocks"."""
        for piece in _PIECE.finditer(text, start, end):
            if len(letters := _folded(piece[0])) == len(piece[0]):
                for first in range(len(letters)):
                    for last in range(
                        first + _SHORTEST_HIDDEN, min(first + _LONGEST_HIDDEN, len(letters)) + 1
                    ):
                        if (part := letters[first:last]) not in self._prefixes:
                            break
                        if part in self._by_letters and not part.isdigit():
                            yield Found(
                                piece.start() + first, piece.start() + last, self._by_letters[part][0][0]
                            )

    def _start(self, text: str, start: int, number: int) -> int:
        """Takes in the signs that the name starts with, as in +44 or @ana, if the text has them too."""
        signs = _LEADING_SIGNS.findall(self._names[number])[0]
        return start - len(signs) if text.endswith(signs, 0, start) else start

    def _exactness(self, text: str, found: Found) -> int:
        name = self._names[found.number]
        return len(name) * (name.casefold() == text[found.start : found.end].casefold())

    def _starting_at(self, text: str, pieces: Sequence[regex.Match[str]], first: int) -> Iterator[Found]:
        start, letters, seams, spelt_out = pieces[first].start(), "", set[int](), True
        for index in range(first, len(pieces)):
            piece = pieces[index]
            if letters and not _UNSEEN.fullmatch(gap := text[pieces[index - 1].end() : piece.start()]):
                if not _GAP.fullmatch(gap):
                    return
                seams.add(len(letters))
                if ENGLISH.is_filler(piece[0]) and letters + _folded(piece[0]) not in self._prefixes:
                    continue
            letters += _folded(piece[0])
            spelt_out &= len(piece[0]) == 1
            breaks = set() if spelt_out and len(letters) > 2 else seams
            word = piece.span() if index == first else None
            if not _NEGATION.match(text, piece.end()):
                # A possessive may have lost its apostrophe.
                is_possessive = letters not in self._by_letters and piece[0][1:].endswith(("s", "S"))
                end = piece.end() - is_possessive
                entries = self._by_letters.get(letters[: len(letters) - is_possessive], ())
                if numbers := [number for number, allowed in entries if breaks <= allowed]:
                    found = (Found(self._start(text, start, number), end, number, word) for number in numbers)
                    yield max(found, key=lambda item: self._exactness(text, item))
            if letters not in self._prefixes:
                return
