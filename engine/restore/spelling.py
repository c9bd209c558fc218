"""Writing one word in a given case, and saying so in as few changed letters as can be."""

from collections.abc import Iterator
from itertools import groupby

import regex

from engine.restore.lexicon import Lexicon
from engine.restore.words import APOSTROPHES, INITIALS, Case, apostrophe_offset, key_of

_ENDING = regex.compile(r"(?<=..)['’]?s$|['’](?:d|ll|re|ve)$")
_CONTRACTIONS = {
    1: regex.compile(r"..s$"),
    2: regex.compile(r"(?:.[sdm]|nt)$"),
    3: regex.compile(r".(?:re|ve|ll|am)$"),
}
_SMALL_INITIALS = ("a.m", "p.m", "e.g", "i.e")
_STAMMER = regex.compile(r"(\p{L}{1,2})-\1")
_ELISION = regex.compile(r"^[odly]...")


def in_case(word: str, case: Case, lexicon: Lexicon) -> str:
    """The word in that case. The lexicon has the last word on where a name's capitals go."""
    lower = recased(word, "")
    if case is Case.LOWER or lower in _SMALL_INITIALS:
        return lower
    if _STAMMER.match(lower) and key_of(lower) not in lexicon.spellings:
        return recased(word, regex.sub(r"\bi\b", "I", lower))
    if INITIALS.fullmatch(lower):
        return recased(word, lower.upper())
    stem = _ENDING.sub("", lower)
    if usual := lexicon.spellings.get(key_of(lower)) or (
        stem != lower[:-1] and lexicon.spellings.get(key_of(stem))
    ):
        return recased(word, usual)
    if case is Case.UPPER:
        return recased(word, (stem if stem != lower[:-1] else lower).upper())
    if case is Case.MIXED:
        if stem != lower and len(stem) <= 4:
            return recased(word, stem.upper())
        return recased(word, regex.sub(r"(?<=^|-|^mc|^[od]['’])\w", lambda match: match[0].upper(), lower))
    return recased(word, lower[0].upper())


def recased(word: str, model: str) -> str:
    """The word with capitals where the model has them, apostrophes aside, and small letters elsewhere."""
    capitals = iter([letter.isupper() for letter in model if letter not in APOSTROPHES])
    return "".join(
        letter if letter in APOSTROPHES else turned(letter, next(capitals, False)) for letter in word
    )


def turned(letter: str, upper: bool) -> str:
    """The letter in the other case, unless that cannot be undone, as with ß."""
    other = letter.upper() if upper else letter.lower()
    return other if len(other) == 1 and (other.lower() if upper else other.upper()) == letter else letter


def lost_apostrophe(word: str, place: int) -> int | None:
    """The offset of that place in the word, if English could have an apostrophe there."""
    fits = word.isalpha() and _CONTRACTIONS.get(place, _ELISION).search(word.lower())
    return apostrophe_offset(word, place) if fits else None


def differences(word: str, wanted: str, apostrophe: int | None) -> Iterator[tuple[int, int]]:
    """The stretches in which the two differ. None spans the place of a suggested apostrophe."""
    changed = [offset for offset, (old, new) in enumerate(zip(word, wanted, strict=True)) if old != new]
    for _, run in groupby(enumerate(changed), lambda pair: (pair[1] - pair[0], pair[1] < (apostrophe or 0))):
        offsets = [offset for _, offset in run]
        yield offsets[0], offsets[-1] + 1
