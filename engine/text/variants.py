"""Normalises text so that two wordings of the same speech match, despite fillers, digits or spelling."""

from collections.abc import Sequence
from functools import cache, lru_cache

import regex

from engine.text.language import Language, is_hum, is_murmur
from engine.text.records import ENGLISH
from engine.text.words import find_words, letters_of

_LONGEST_REPEAT = 3
_STANDARD_FORMS = {
    "OK": "OKAY",
    "ALRIGHT": "ALL RIGHT",
    "GONNA": "GOING TO",
    "WANNA": "WANT TO",
    "GOTTA": "GOT TO",
    "KINDA": "KIND OF",
    "SORTA": "SORT OF",
    "CAUSE": "BECAUSE",
    "CUZ": "BECAUSE",
    "TILL": "UNTIL",
    "TIL": "UNTIL",
    "EM": "THEM",
    "YEP": "YEAH",
    "YUP": "YEAH",
    "YA": "YEAH",
    "CANNOT": "CAN NOT",
    "CAN'T": "CAN NOT",
    "WON'T": "WILL NOT",
    "GREY": "GRAY",
    "PROGRAMME": "PROGRAM",
}
_REWRITES = [
    (regex.compile(pattern), plain)
    for pattern, plain in (
        (r"N'T$", " NOT"),
        (r"'RE$", " ARE"),
        (r"'VE$", " HAVE"),
        (r"'LL$", " WILL"),
        (r"'M$", " AM"),
        (r"'D$", " WOULD"),
        (r"(?<=^(?:IT|HE|SHE|THAT|THERE|HERE|WHAT|WHO|WHERE|HOW))'S$", " IS"),
        (r"(?<=\w{3})OUR(?=S?$|ED|ING|ITE|ABL|HOOD|AL)", "OR"),
        (r"(?<=\w{3}[IY])S(?=E[SDR]?$|ING|ATION)", "Z"),
        (r"(?<=\w{2}[TB])RE(?=S?$)", "ER"),
        (r"(?<=\w{3}EL)L(?=ED|ING|[EO]R)", ""),
        (r"(?<=\w)[AO]E(?=[MDAS]\w|A$)", "E"),
        (r"(?<=DEFEN|OFFEN|LICEN)C", "S"),
        (r"'", ""),
    )
]
"""Rewrite rules that expand contractions and turn British spellings into American ones."""


def normalised_words(text: str, language: Language) -> list[str]:
    """Returns the text's words in their spoken form and in one standard spelling, without fillers."""
    return [part for start, end in find_words(text) for part in normalised_forms(text[start:end], language)]


@lru_cache(maxsize=1 << 16)
def normalised_forms(word: str, language: Language) -> tuple[str, ...]:
    """Like `normalised_words`, for one written word, which may be spoken as several words or as none."""
    if language.is_filler(word) or is_murmur(word) or is_hum(word):
        return ()
    if language is not ENGLISH:
        return tuple(filter(None, map(letters_of, regex.split(r"[-'’]", word))))
    from engine.text.spoken_forms import (
        spell_out,  # This is imported late, since num2words is slow to import.
    )

    parts = []
    for part in spell_out(word):
        part = _STANDARD_FORMS.get(part, part)
        for pattern, plain in _REWRITES:
            part = pattern.sub(plain, part)
        parts += part.lower().split()
    return tuple(parts)


def is_same_number(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two wordings are one number, like "twenty nineteen" and "two thousand and nineteen"."""
    return _nonzero_digits(one) == _nonzero_digits(other) and not set(one).isdisjoint(other)


def _nonzero_digits(words: Sequence[str]) -> str:
    """Returns the digits of a spoken number without its zeros, which may or may not be said."""
    said = regex.sub(r"\ba (?=hundred|thousand|[mb]illion)", "one ", " ".join(words))
    return "".join(_digits_by_word().get(word, "") for word in said.split())


@cache
def _digits_by_word() -> dict[str, str]:
    numbers = (*range(1, 20), *range(20, 100, 10))
    written = ((f"{number}{ending}", number) for number in numbers for ending in ("", "th"))
    said = {normalised_forms(word, ENGLISH)[0]: str(number).strip("0") for word, number in written}
    decades = {f"{word[:-1]}ies": digits for word, digits in said.items() if word.endswith("ty")}
    return {**said, **decades, "half": "5"}


def is_stumble(extra: Sequence[str], before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether the `extra` words, which only one of two wordings has, are a repetition or a false start.

    `before` and `after` are the words around them.
    """
    if len(extra) == 1 and after and len(extra[0]) < 3 and after[0].startswith(extra[0]):
        return True
    nearby = [*before[-_LONGEST_REPEAT:], *after[:_LONGEST_REPEAT]]
    return set(extra) <= set(nearby)
