"""Finds names in any spelling: in any case, with or without accents or affixes, joined or spaced."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise, product
from typing import NamedTuple

import regex
from text_to_num import alpha2digit

from engine.text.records import ENGLISH
from engine.text.words import TOKEN, UNSPACED_SCRIPTS, is_web_or_email_address

# Each character of these scripts is matched as a separate word. Korean attaches particles to a name.
_UNSPACED = UNSPACED_SCRIPTS + r"\p{Hangul}"
_LOWER_CASE = rf"[[\p{{L}}\p{{M}}]--[\p{{Lu}}ʼʻ{_UNSPACED}]]"
_PIECE = regex.compile(
    rf"(?V1)\p{{Lu}}?{_LOWER_CASE}+|(?:\p{{Lu}}\p{{M}}*+(?!\p{{Ll}}))+|%20(*SKIP)(*FAIL)|\p{{N}}+|[{_UNSPACED}]"
)
"""Matches a word, a number, or one part of a word in CamelCase."""
_ACCENT = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u0655\u0670\u093c]")
"""Matches diacritics: combining accents, Hebrew and Arabic vowel signs, hamza, tatweel and nukta."""
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    # Letters with a commoner variant: Arabic wasla, alef maqsura and ta marbuta, Persian yeh and kaf, and
    # Devanagari candrabindu.
    | dict(zip("\u0671\u0649\u0629\u06cc\u06a9\u0901", "\u0627\u064a\u0647\u064a\u0643\u0902", strict=True))
)
_DIGRAPHS = {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"}
_WRITTEN_OUT = str.maketrans(_DIGRAPHS | {key.upper(): value.title() for key, value in _DIGRAPHS.items()})
_DIGRAPH = regex.compile(r"(?i)(ae|oe|ue|aa)")
_MOST_DIGRAPHS = 4
_AFTER_ARABIC_PREFIX = regex.compile("(?<=\\b(?:عبد|ابو|أبو))(?=\\p{L}{3})")
"""Matches the position after the Arabic name prefixes Abd and Abu, where a space is optional."""
_INVISIBLE = regex.compile(r"\p{Cf}*")
_GAP = regex.compile(r"\s*(?:\S\s*){0,3}")
_INSIDE_WORD = regex.compile(r"(?<=\bMa?c)\p{Lu}|(?<=\p{L}['’])(?i:s|t|d|m|ll|re|ve)\b")
_LEADING_SIGNS = regex.compile(r"^[(+#@]*")
_NEGATION = regex.compile(r"(?i)['’]t\b")
_SIGN_OF_ADDRESS = regex.compile(r"[#@/_.]\w")
_SHORTEST_EMBEDDED, _LONGEST_EMBEDDED, _PHONE_DIGITS = 5, 40, 7
_SHORTEST_STEM, _LONGEST_AFFIX = 2, 8

_ABBREVIATIONS = [
    (regex.compile(rf"(?i)\b(?:{short}|{full})\b{context}"), short, full)
    for short, full, context in (
        ("St", "Saint", r"(?=\.? \p{L})"),
        ("Mt", "Mount", r"(?=\.? \p{L})"),
        ("St", "Street", r"(?<= \w+)(?=\.?(?:,|$))"),
        ("Rd", "Road", r"(?<= \w+)"),
        ("Ave", "Avenue", r"(?<= \w+)"),
    )
]
_JOINED_PARTICLES = regex.compile(r"(?i)\b(van|von)(de[rn])(?=\p{L}{3})")
_PHONE = regex.compile(r"[+(]*\d[\d ().-]+")
_INTERNATIONAL = regex.compile(r"(?:\+|\b00 ?)[1-9](?:[ ().-]{0,3}\d){7,16}")
_COUNTRY_CODE_LENGTHS, _DIGITS_WITH_AREA_CODE = (1, 2, 3), 9

_NUMBER = re.compile(r"\b([0-9]{1,15})(st|nd|rd|th)?\b")
_DIGITS = "zero one two three four five six seven eight nine".split()


class Affix(NamedTuple):
    """A grammatical ending or prefix that a name can take. Its letters are normalised by `folded`."""

    written: str
    replaces: str
    """The letters of the name that the affix replaces: "y" for the "ies" of "Kennedies", or "" for "s"."""
    language: str
    is_derivation: bool
    """Whether the affix derives a new word, such as a diminutive, instead of just inflecting the name."""


class NameMatch(NamedTuple):
    start: int
    end: int
    """The end of the name. An ending that is simply appended, such as a plural "s", lies after it."""
    number: int
    """The index of the name in the list given to `SpellingIndex`."""
    word: tuple[int, int] | None = None
    """The span of the whole word, if the match is a single word. For "priyas" it includes the "s"."""
    affix: Affix | None = None


class _Spelling(NamedTuple):
    number: int
    break_points: set[int]
    """The positions, counted in letters, at which a space or punctuation may interrupt this spelling."""
    written_out: str | None = None
    """If this spelling is a contraction, such as "Muller" for "Mueller", the full spelling.

    The text must then have the umlaut, as in "Müller". Otherwise "Jo" would match the name "Joe".
    """


@lru_cache(maxsize=1 << 16)
def _fold_piece(piece: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", piece).casefold()).translate(_PLAIN_LETTERS)


def folded_pieces(text: str) -> list[str]:
    """Splits the text into words and numbers, each without case or accents. CamelCase is split too."""
    return [_fold_piece(piece) for piece in _PIECE.findall(text)]


def split_into_spaced_words(text: str) -> str:
    """Returns only the text's words and numbers, separated by spaces, with CamelCase split."""
    return " ".join(_PIECE.findall(text))


def folded(text: str) -> str:
    """Normalises a name for comparison: only its letters and digits, without case or accents."""
    return "".join(folded_pieces(text))


class SpellingIndex:
    """An index that finds names in text by their possible spellings.

    If several names match, the one spelt exactly as in the text wins, or else the first in the list.
    """

    def __init__(
        self, names: Sequence[str], endings: Mapping[str, list[Affix]], prefixes: Mapping[str, list[Affix]]
    ) -> None:
        self._names, self._endings, self._prefixes = names, endings, prefixes
        self._by_letters: dict[str, list[_Spelling]] = defaultdict(list)
        for number, name in enumerate(names):
            spelt_out = _expand_umlauts(name)
            for form in {spelt_out, _AFTER_ARABIC_PREFIX.sub(" ", name), *_written_variants(name)}:
                self._index_spelling(form, number)
            for form in _contracted_umlaut_variants(spelt_out):
                self._index_spelling(form, number, folded(spelt_out))
        self._spelling_prefixes = {
            letters[:size] for letters in self._by_letters for size in range(len(letters) + 1)
        }
        self._name_starts_cache: dict[str, list[tuple[str, Affix | None]]] = {}
        self._may_hold_name_cache: dict[str, bool] = {}

    def find(self, text: str) -> Iterator[NameMatch]:
        """Yields every name that occurs as whole words, or inside a web or e-mail address.

        Matches may overlap.
        """
        if not self._by_letters:
            return
        tokens = [token.span() for token in TOKEN.finditer(text) if self._may_hold_name(token[0])]
        for piece in (piece for span in tokens for piece in _PIECE.finditer(text, *span)):
            for letters, prefix in self._possible_name_starts(piece[0]):
                if not _INSIDE_WORD.match(text, piece.start()):
                    yield from self._matches_starting_at(text, piece, letters, prefix)
        for number in _INTERNATIONAL.finditer(text):
            for digits in regex.finditer(r"\d+", text, pos=number.start(), endpos=number.end()):
                for national in _national_numbers(text[number.start() : digits.end()]):
                    for spelling in self._by_letters.get(national, ())[:1]:
                        yield NameMatch(number.start(), digits.end(), spelling.number)
        for start, end in tokens:
            if _is_address(text[start:end]):
                yield from self.find_inside_word(text, start, end)

    def find_inside_word(self, text: str, start: int, end: int) -> Iterator[NameMatch]:
        """Yields the names of five or more letters that are embedded in a word, as in "#anareyesrocks"."""
        for piece in _PIECE.finditer(text, start, end):
            if len(letters := _fold_piece(piece[0])) == len(piece[0]):
                for first in range(len(letters)):
                    for last in range(
                        first + _SHORTEST_EMBEDDED, min(first + _LONGEST_EMBEDDED, len(letters)) + 1
                    ):
                        if (part := letters[first:last]) not in self._spelling_prefixes:
                            break
                        if part in self._by_letters and not part.isdigit():
                            number = self._by_letters[part][0].number
                            yield NameMatch(piece.start() + first, piece.start() + last, number)

    def _index_spelling(self, form: str, number: int, written_out: str | None = None) -> None:
        if letters := "".join(pieces := folded_pieces(form)):
            is_phone = letters.isdigit() and len(letters) >= _PHONE_DIGITS
            break_points = set(accumulate(map(len, letters if is_phone else pieces)))
            self._by_letters[letters].append(_Spelling(number, break_points, written_out))

    def _may_hold_name(self, token: str) -> bool:
        """Whether a name may start in this whitespace-delimited token. A quick, cached filter for `find`."""
        if (found := self._may_hold_name_cache.get(token)) is None:
            may_start = any(map(self._possible_name_starts, _PIECE.findall(token)))
            found = self._may_hold_name_cache[token] = may_start or _is_address(token)
        return found

    def _possible_name_starts(self, piece: str) -> list[tuple[str, Affix | None]]:
        """Returns each way that this word could start a listed name, as (letters without prefix, prefix)."""
        if (found := self._name_starts_cache.get(piece)) is None:
            letters = _fold_piece(piece)
            readings: list[tuple[str, Affix | None]] = [(letters, None)]
            if letters not in self._by_letters:
                for size in range(1, min(_LONGEST_AFFIX, len(letters)) + 1):
                    for prefix in self._prefixes.get(letters[:size], ()):
                        if len(rest := prefix.replaces + letters[size:]) > _SHORTEST_STEM:
                            readings.append((rest, prefix))
            found = self._name_starts_cache[piece] = [
                (rest, prefix)
                for rest, prefix in readings
                if rest in self._spelling_prefixes or any(self._uninflected_forms(rest))
            ]
        return found

    def _uninflected_forms(self, letters: str) -> Iterator[tuple[str, Affix]]:
        """Yields (name, ending) for each listed name of which `letters` is an inflected form."""
        for size in range(1, min(_LONGEST_AFFIX, len(letters) - _SHORTEST_STEM) + 1):
            for ending in self._endings.get(letters[-size:], ()):
                if (stem := letters[:-size] + ending.replaces) in self._by_letters:
                    yield stem, ending

    def _matches_starting_at(
        self, text: str, first: regex.Match[str], letters: str, prefix: Affix | None
    ) -> Iterator[NameMatch]:
        """Yields the names that start at the word `first`, extending the match one word at a time."""
        start, break_points, spelt_out = first.start(), set[int](), True
        if prefix and not prefix.replaces:
            start += _original_prefix_length(first[0], len(prefix.written))
        # The first piece is paired with itself, since nothing stands before it.
        for before, piece in pairwise(chain([first, first], _PIECE.finditer(text, first.end()))):
            if piece is not first:
                if not _INVISIBLE.fullmatch(gap := text[before.end() : piece.start()]):
                    if not _GAP.fullmatch(gap):
                        return
                    break_points.add(len(letters))
                    if (
                        ENGLISH.is_filler(piece[0])
                        and letters + _fold_piece(piece[0]) not in self._spelling_prefixes
                    ):
                        continue
                letters += _fold_piece(piece[0])
            spelt_out &= len(piece[0]) == 1
            breaks = set() if spelt_out and len(letters) > 2 else break_points
            word = piece.span() if piece is first else None
            if not _NEGATION.match(text, piece.end()):
                for stem, end, ending in self._possible_names(letters, piece):
                    # Don't match a derived form across a CamelCase boundary, or "doNot" would be a diminutive
                    # of Don.
                    if word or break_points or not (ending and ending.is_derivation):
                        found = NameMatch(start, end, 0, word, prefix or ending)
                        yield from self._best_fitting_match(text, found, self._by_letters[stem], breaks)
            if letters not in self._spelling_prefixes:
                return

    def _possible_names(
        self, letters: str, last: regex.Match[str]
    ) -> Iterator[tuple[str, int, Affix | None]]:
        """Yields each listed name that the normalised `letters` could spell, with or without a suffix.

        Each is given as (name, the offset in the text at which it ends, its suffix or None).
        """
        if letters in self._by_letters:
            yield letters, last.end(), None
            if not all(item.written_out for item in self._by_letters[letters]):
                return
        size = len(_fold_piece(last[0]))
        for stem, ending in self._uninflected_forms(letters):
            if len(ending.written) < size:
                is_added = letters.startswith(stem) and not ending.is_derivation
                name_length = (
                    _original_prefix_length(last[0], size - len(letters) + len(stem))
                    if is_added
                    else len(last[0])
                )
                yield stem, last.start() + name_length, ending

    def _best_fitting_match(
        self, text: str, found: NameMatch, spellings: Iterable[_Spelling], breaks: set[int]
    ) -> Iterator[NameMatch]:
        """Yields one match, for whichever of `spellings` fits the text best, or nothing if none fits."""
        written = text[found.start : found.end]
        numbers = [
            item.number
            for item in spellings
            if breaks <= item.break_points
            and (item.written_out is None or folded(_expand_umlauts(written)).startswith(item.written_out))
        ]
        if numbers:
            options = (
                found._replace(start=self._start_with_leading_signs(text, found.start, n), number=n)
                for n in numbers
            )
            yield max(options, key=lambda item: self._exact_match_length(text, item))

    def _start_with_leading_signs(self, text: str, start: int, number: int) -> int:
        """Moves `start` back over a sign, as in "+44" or "@ana", if both the name and the text have it."""
        signs = _LEADING_SIGNS.findall(self._names[number])[0]
        return start - len(signs) if text.endswith(signs, 0, start) else start

    def _exact_match_length(self, text: str, found: NameMatch) -> int:
        """Returns the name's length if the text spells it exactly as listed, apart from case, or else 0."""
        name = self._names[found.number]
        return len(name) if name.casefold() == text[found.start : found.end].casefold() else 0


def _is_address(token: str) -> bool:
    return bool(_SIGN_OF_ADDRESS.search(token)) and is_web_or_email_address(token)


def _written_variants(name: str) -> set[str]:
    """Returns the ways to write a name, such as "Dock St" for "Dock Street" or "thirty-five" for "35"."""
    forms = {name, _JOINED_PARTICLES.sub(r"\1 \2 ", name)}
    for pattern, *spellings in _ABBREVIATIONS:
        forms |= {pattern.sub(spelling, form) for form in forms for spelling in spellings}
    forms |= {trunk + number for number in _national_numbers(name) for trunk in ("", "0")}
    return {respelt for form in forms for respelt in with_numbers_respelt(form)}


def _national_numbers(phone: str) -> list[str]:
    """Returns a phone number's digits without its country code or leading 0, or [] for any other text.

    The length of the country code is unknown, so there is a result for each possible length.
    """
    digits = regex.sub(r"\D", "", phone) if _PHONE.fullmatch(phone) else ""
    if "+" in phone or digits.startswith("00"):
        numbers = [digits.lstrip("0")[size:] for size in _COUNTRY_CODE_LENGTHS]
    else:
        numbers = [digits] if digits.startswith("0") or len(digits) >= _DIGITS_WITH_AREA_CODE else []
    return [rest for number in numbers if len(rest := number.removeprefix("0")) >= _PHONE_DIGITS]


def _expand_umlauts(name: str) -> str:
    """Spells umlauts and similar letters with two letters: "Müller" becomes "Mueller"."""
    return unicodedata.normalize("NFC", name).translate(_WRITTEN_OUT)


def _contracted_umlaut_variants(name: str) -> list[str]:
    """Returns the variants with pairs such as "ue" shortened to one letter: "Mueller" gives "Muller"."""
    runs = _DIGRAPH.split(name, _MOST_DIGRAPHS)
    choices = ((run, run[0]) if index % 2 else (run,) for index, run in enumerate(runs))
    return ["".join(choice) for choice in product(*choices)][1:]


def _original_prefix_length(word: str, normalised_length: int) -> int:
    """Returns how many characters of `word` make up its first `normalised_length` normalised letters."""
    return next(
        size for size in range(len(word), -1, -1) if len(_fold_piece(word[:size])) <= normalised_length
    )


@lru_cache(maxsize=1 << 16)
def with_numbers_respelt(name: str) -> frozenset[str]:
    """Returns the name with its numbers as given, in figures and in words: "35 Dock", "thirty-five Dock"."""
    # Skip one-word names, so that the surname "Oh" isn't read as the number 0.
    figures: str = alpha2digit(name, "en", 0) if " " in name and name.isprintable() else name
    forms = [name, figures]
    if _NUMBER.search(figures):
        for way in ("cardinal", "year", "digits"):
            in_words = _spell_out_numbers(figures, way)
            forms += (in_words, in_words.replace(" and ", " "), in_words.replace("zero", "oh"))
    return frozenset(forms)


def has_number(name: str) -> bool:
    """Whether the name has a number, in figures or in English words."""
    return any(letter.isdigit() for form in with_numbers_respelt(name) for letter in form)


def _spell_out_numbers(name: str, way: str) -> str:
    """Writes the name's numbers in words. `way` is "cardinal", "year" or "digits" (one digit at a time)."""
    # num2words is slow to import, and few lists need it.
    from num2words import num2words

    def spell_out_number(number: re.Match[str]) -> str:
        digits, is_ordinal = number.groups()
        if way == "digits" and not is_ordinal:
            return " ".join(_DIGITS[int(digit)] for digit in digits)
        return str(num2words(int(digits), to="ordinal" if is_ordinal else way))

    return _NUMBER.sub(spell_out_number, name)
