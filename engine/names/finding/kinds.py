"""The kinds of identifying detail, such as person or place, and a guess at which kind a name is."""

from collections.abc import Sequence
from enum import StrEnum

from engine.names.grammar import grammar_of
from engine.text.records import ENGLISH
from engine.text.usage import WordUse, english_usage


class NameKind(StrEnum):
    PERSON = "Person"
    PLACE = "Place"
    ORGANISATION = "Organisation"
    PHONE = "Phone"
    EMAIL = "E-mail"
    WEB = "Web address"

    @property
    def pseudonym(self) -> str:
        """The format string for suggested pseudonyms, such as "P{}" or "[place {}]"."""
        return "P{}" if self is NameKind.PERSON else f"[{self.lower()} {{}}]"


_ENGLISH = grammar_of(ENGLISH.code)
KIND_BY_HEAD_WORD = dict.fromkeys(_ENGLISH.places, NameKind.PLACE) | dict.fromkeys(
    _ENGLISH.organisations, NameKind.ORGANISATION
)
"""Maps words that end a name, such as "Road" or "School", to the kind of name that they indicate."""
_BEFORE_PLACE = frozenset(("in", "from", "near"))


def guess_name_kind(name: Sequence[WordUse], before: str) -> NameKind:
    """Guesses whether a name is a person, a place or an organisation. `before` is the previous word."""
    if ENGLISH.is_title(before):
        return NameKind.PERSON
    if head := next(
        (KIND_BY_HEAD_WORD[use.key] for use in reversed(name) if use.key in KIND_BY_HEAD_WORD), None
    ):
        return head
    usage = english_usage()
    counts = [usage.counts(use.key) for use in name]
    if any(item.is_place for item in counts):
        return NameKind.PLACE
    if any(item.is_often_a_person and item.name_share > 0.2 for item in counts):
        return NameKind.PERSON
    if before in _BEFORE_PLACE:
        return NameKind.PLACE
    is_acronym = name[0].form.isupper() and len(name) == 1
    if is_acronym or before == "the" or all(item.word > item.name or item.name > 40 for item in counts):
        return NameKind.ORGANISATION
    return NameKind.PERSON
