"""Splits full names into first names and surnames, and recognises initials and middle names around them."""

from functools import lru_cache
from itertools import takewhile

import regex

from engine.names.grammar import all_languages_grammar
from engine.names.homonyms import is_also_ordinary_word
from engine.names.spellings import folded, folded_pieces, has_number
from engine.text.records import ENGLISH
from engine.text.usage import english_usage

_WORD = regex.compile(r"\b\p{L}[\p{L}\p{M}'’-]*[\p{L}\p{M}]\b")
_ELIDED = regex.compile(r"^(?:d['’]|[ae]l-)|(?<=\w\w)['’]s$")
_ROLES = frozenset(
    "the a an and of de van von sir miss madam speaker spk participant interviewer interviewee interview int "
    "respondent resp informant subject researcher moderator facilitator guest host caller narrator chair "
    "audience member group all both unknown unidentified other male female man woman boy girl child voice "
    "doctor nurse patient teacher student parent mother father therapist client customer agent operator "
    "interpreter reporter presenter question answer witness judge counsel president minister "
    "director manager secretary ceo me you them".split()
)
_ADDRESS = regex.compile(r"[@#/]|\w\.\w\w+\.|\w\w\.\p{Ll}")
_UNSPACED_NAME = regex.compile(r"\p{Han}{3,4}|\p{Hangul}{3,4}")
_MOST_WORDS = 7
"""A list entry with more words than this is treated as a phrase, and is not split into name parts."""
_MIDDLE = regex.compile(r"""(?:\s+["“‘'(]?(\p{L}[\p{L}\p{M}'’-]*|\p{L}(?:\.\p{L})*\.)["”’')]?){0,3}\s+""")
_INITIALS_BEFORE = regex.compile(r"(?r)(?<![\w.'’])(?:(\p{Lu})(?:\. ?| )){1,3}\Z")
_INITIAL_AFTER = regex.compile(r" (\p{Lu})(?![\w'’-])(\.?)")
_ONE_LETTER_WORDS = frozenset("AEIOUY")
"""Letters that are also words in some language, such as "I". They count as initials only before a dot."""
_NEARBY = 40
OFTEN_A_NAME, _MOSTLY_A_NAME = 0.25, 0.9


def is_role(speaker: str) -> bool:
    """Whether a speaker's label is generic, like "Interviewer", "Speaker 2" or "P1", and not a name."""
    return all(_is_role_title_or_initial(piece) or piece.isdigit() for piece in folded_pieces(speaker))


def name_parts(name: str) -> list[str]:
    """Returns the first names and surnames in a full name, without titles or roles."""
    return [word for word in _words_of_name(name) if not _is_role_title_or_initial(folded(word))]


def parts_used_alone(name: str) -> list[str]:
    """Returns the parts by which a person may be called: "Ana Reyes-Lund" includes "Ana" and "Lund"."""
    if is_unspaced_name(name):
        # The given name is the last two characters. A Japanese surname is usually the first two.
        return [name[:2], name[-2:]]
    if _ADDRESS.search(name) or len(name.split()) > _MOST_WORDS:
        return []
    grammar, words = all_languages_grammar(), [_ELIDED.sub("", word) for word in _words_of_name(name)]
    # Words such as "Judge" and "Lord" are titles before a name, but surnames when they come last.
    parts = [
        word
        for word in words[:-1]
        if not _is_role_title_or_initial(key := folded(word)) and key not in grammar.titles
    ]
    parts += [word for word in words[-1:] if not ENGLISH.is_title(word) and word.lower() not in ("jr", "sr")]
    parts += [half for part in parts if "-" in part for half in part.split("-") if len(half) > 2]
    parts += _surname_as_one_word(name)
    nameless = grammar.links | grammar.also_words | {folded(name)}
    # A particle such as "Le" or "Das" counts as a surname if it ends the name.
    return [
        part
        for part in parts
        if len(key := folded(part)) > 1
        and key not in nameless
        and (key not in grammar.particles or name.endswith(part))
    ]


def is_unspaced_name(name: str) -> bool:
    """Whether this may be a full Chinese, Japanese or Korean name, which is written without a space."""
    return _UNSPACED_NAME.fullmatch(name) is not None


@lru_cache(maxsize=1 << 12)
def may_be_personal_name(name: str) -> bool:
    """Whether the name may be a person's, unlike "12 Oak Road", "Hillcrest School" or "Bank of Spain"."""
    grammar = all_languages_grammar()
    things = (
        (grammar.places | grammar.organisations | grammar.links) - grammar.also_surnames - grammar.particles
    )
    return things.isdisjoint(folded_pieces(name)) and not has_number(name)


def is_name_without_context(part: str) -> bool:
    """Whether a word can be taken for a person's name without any context: "Reyes" can, but "Will" can't."""
    is_often_name = english_usage().counts(part.lower()).name_share > OFTEN_A_NAME
    return may_be_personal_name(part) and (is_often_name or not is_also_ordinary_word(part))


def has_parts_in_order(first: str, second: str, name: str) -> bool:
    """Whether `name` contains `first` and then `second`, ignoring case and accents."""
    letters, first, second = folded(name), folded(first), folded(second)
    return first in letters and second in letters[letters.index(first) + len(first) :]


def fits_inside_full_name(between: str) -> bool:
    """Whether the text could stand between a first name and a surname: spaces, initials or middle names."""
    found = _MIDDLE.fullmatch(between) if len(between) <= _NEARBY else None
    return found is not None and all(map(_may_be_middle_name_or_initial, found.captures(1)))


def extend_over_initials_and_particles(
    text: str, start: int, end: int, part: str, name: str
) -> tuple[int, int]:
    """Extends the span of a name part over adjacent initials and particles: "O. Pryce", "van der Berg"."""
    words = name.split()
    places = [index for index, word in enumerate(words) if folded(part) in folded(word)]
    place = places[0] if places else len(words) - 1 if part in _surname_as_one_word(name) else 0
    for word in reversed(words[:place]):
        lead = f"{word} ".casefold()
        is_there = text[max(start - len(lead) - 1, 0) : start].casefold() in (lead, f" {lead}")
        if not (is_there and folded(word) in all_languages_grammar().particles):
            break
        start -= len(lead)
    earlier, later = _initial_letters(words[:place]), _initial_letters(words[place + 1 :])
    before = _INITIALS_BEFORE.search(text, max(start - _NEARBY, 0), start)
    if before and _is_initial(before[0][0], before[0][1] == ".", earlier):
        start = before.start()
    after = _INITIAL_AFTER.match(text, end)
    if after and _is_initial(after[1], bool(after[2]), later):
        end = after.end(1)
    return start, end


def _surname_as_one_word(name: str) -> list[str]:
    """Returns a surname joined to its particles, if it has any: "Vanderberg" for "Jan van der Berg"."""
    *front, surname = regex.split(r"\s+|(?<=\b[AaEe]l)-", name.strip())
    particles = list(
        takewhile(lambda word: folded(word) in all_languages_grammar().particles, reversed(front))
    )
    word = "".join((*reversed(particles), surname)).capitalize()
    return [word] if particles and word.isalpha() and may_be_personal_name(name) else []


def _words_of_name(name: str) -> list[str]:
    """Returns the words of a name. If the name has capitals, lower-case words such as "of" are dropped."""
    words = _WORD.findall(name)
    return words if name.islower() else [word for word in words if not word.islower()]


def _initial_letters(words: list[str]) -> set[str]:
    return {folded(word)[:1] for word in words if folded(word) not in all_languages_grammar().titles}


def _is_initial(letter: str, has_dot: bool, initials: set[str]) -> bool:
    """Whether `letter` is one of the name's `initials`, and not a one-letter word such as "I"."""
    return folded(letter) in initials and (has_dot or letter not in _ONE_LETTER_WORDS)


def _may_be_middle_name_or_initial(word: str) -> bool:
    key = folded(word)
    if word.endswith(".") or len(key) == 1:
        return word.endswith(".") or (word.isascii() and word not in "aeiouyI")
    counts = english_usage().counts(key)
    if word.istitle():
        return key not in all_languages_grammar().titles and is_name_without_context(word)
    return counts.is_often_a_person and counts.name_share > _MOSTLY_A_NAME


def _is_role_title_or_initial(letters: str) -> bool:
    return letters in _ROLES or ENGLISH.is_title(letters) or (len(letters) == 1 and letters.isascii())
