"""Writing a word in a given case or with its apostrophe, in as few changed letters as can be."""

from collections.abc import Iterator
from itertools import groupby

from engine.text.language import Language
from engine.text.lexicon import Lexicon
from engine.text.words import Case, apostrophe_offset, key_of, recased, with_initial


def in_case(word: str, case: Case, lexicon: Lexicon, language: Language) -> str:
    """The word in that case. The lexicon has the last word on where a name's capitals go."""
    lower = recased(word, "")
    if case is Case.LOWER or lower in language.small_initials:
        return lower
    if usual := lexicon.spellings.get(key_of(lower)):
        return recased(word, usual)
    if case is Case.UPPER:
        return recased(word, language.clitics.sub("", lower).upper())
    capitals = language.inner_capitals if case is Case.MIXED else language.title_capitals
    return with_initial(recased(word, capitals.sub(lambda match: match[0].upper(), lower)), True, language)


def lost_apostrophe(word: str, place: int) -> int | None:
    """The offset of that place in the word, if the word has room for an apostrophe there."""
    offset = apostrophe_offset(word, place)
    return offset if word.isalpha() and 0 < offset <= len(word) else None


def differences(word: str, wanted: str, apostrophe: int | None) -> Iterator[tuple[int, int]]:
    """The stretches in which the two differ. None spans the place of a suggested apostrophe."""
    changed = [offset for offset, (old, new) in enumerate(zip(word, wanted, strict=True)) if old != new]
    for _, run in groupby(enumerate(changed), lambda pair: (pair[1] - pair[0], pair[1] < (apostrophe or 0))):
        offsets = [offset for _, offset in run]
        yield offsets[0], offsets[-1] + 1
