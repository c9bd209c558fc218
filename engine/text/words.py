"""Finds the words in a text, normalises them and classifies them. All of Stet uses this definition."""

import re
import unicodedata
from collections.abc import Container
from enum import IntEnum
from functools import lru_cache

import regex

from engine.text.annotations import ANNOTATION
from engine.text.language import Language, lower_nfc

UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Yi}\p{Tibetan}\p{Line_Break=Complex_Context}"
"""The scripts without spaces between words, for use inside a regex character class.

The last item covers Thai, Lao, Khmer, Burmese and their relatives.
"""


class Case(IntEnum):
    LOWER = 0
    TITLE = 1
    UPPER = 2
    MIXED = 3


class WordKind(IntEnum):
    WORD = 0
    FIGURE = 1
    """A number, address, tag or piece of code. Punctuation may be added after it, but it is never changed."""
    FOREIGN = 2
    """A word in a script that the engine can't read. Neither it nor the gap after it is ever changed."""


TOKEN = re.compile(r"\S+")
"""Matches any run of non-space characters, that is, a word together with its punctuation."""
INITIALS = regex.compile(r"(?:\p{L}\.)+\p{L}")
APOSTROPHES = "'’"
APOSTROPHE_PLACES = 5
"""The number of values that `apostrophe_place` can return."""

_LEADING_DOT = r"(?<![^\s(<>=~±$£€¥\"“-])\.(?!(?!Net)\p{Lu}\p{Ll})"
"""Matches the leading dot of ".5" or ".pdf". A dot before a capitalised word is a misplaced period."""
_CODE = r"(?<![\w`])`[^`\s][^`\n]{0,200}`(?![\w`])"
"""Matches a Markdown code span in backticks, which counts as one word."""
_ANNOTATION_OR_WORD_RUN = regex.compile(
    rf"{ANNOTATION.pattern}|({_CODE}|[#@$£€¥]?(?:{_LEADING_DOT})?"
    rf"[\p{{L}}\p{{N}}](?:[^\s\[\p{{L}}\p{{N}}]*+[\p{{L}}\p{{N}}]++|[\p{{L}}\p{{N}}]++)*+\p{{M}}*)"
)
_DOMAIN_AND_FILE_ENDINGS = (
    "com|org|net|edu|gov|io|uk|eu|de|ch|fr|ca|au|nz|ai|fm|tv|ly|info|dev|app|js|ts|py|sh|md|txt|pdf|docx?|xlsx?"
    "|pptx?|csv|json|xml|html?|css|exe|zip|png|jpe?g|gif|mp[34]|wav|ya?ml"
)
_ADDRESS = regex.compile(
    rf"(?i)^[#@`]|^\.\p{{L}}|://|^www\.|\w@\w|\w\.(?:{_DOMAIN_AND_FILE_ENDINGS})(?![\p{{L}}\p{{N}}])|[_\\=]"
)
_PUNCTUATION_BETWEEN_WORDS = regex.compile(
    r"\.{2,}|--+|[…—–]+|(?<!\d)[,;:]|[,;:](?!\d)|[?!\"“”()]+|(?<=\p{L}{2})\.(?=\p{L})"
)
_WORD_WITHOUT_OUTER_MARKS = regex.compile(r"[$£€¥]?(?:(?<=^[$£€¥]?)\.)?[\p{L}\p{N}](?:.*[\p{L}\p{N}])?\p{M}*")
_LONGEST_NAME = 16
_LETTER = regex.compile(rf"(?:{ANNOTATION.pattern})(*SKIP)(*FAIL)|[\p{{L}}\p{{N}}]")


def find_words(text: str, known: Container[str] = ()) -> list[tuple[int, int]]:
    """Returns the start and end offset of each word.

    Annotations such as "[laughs]" are not words. Two words joined by a dot, as in "rained.we", are split if
    both are in `known`. "os.path" stays whole.
    """
    found = []
    for match in _ANNOTATION_OR_WORD_RUN.finditer(text):
        if (run := match[1]) is None:
            continue
        if run.isalnum() or not _PUNCTUATION_BETWEEN_WORDS.search(run) or _ADDRESS.search(run):
            found.append(match.span())
        else:
            found += [
                (match.start() + start, match.start() + end)
                for start, end in _split_at_inner_marks(run, known)
            ]
    return found


def next_word_start(text: str, offset: int) -> int | None:
    """Returns the offset of the first letter or digit at or after `offset`, skipping annotations."""
    return match.start() if (match := _LETTER.search(text, offset)) else None


def _split_at_inner_marks(run: str, known: Container[str]) -> list[tuple[int, int]]:
    """Splits a run such as "rained.We" or "left,sadly" into word spans. A name like "os.path" stays whole."""
    marks = list(_PUNCTUATION_BETWEEN_WORDS.finditer(run))
    starts = [0, *(mark.end() for mark in marks)]
    ends = [*(mark.start() for mark in marks), len(run)]
    parts: list[tuple[int, int]] = []
    for index, (start, end) in enumerate(zip(starts, ends, strict=True)):
        if not (core := _WORD_WITHOUT_OUTER_MARKS.search(run, start, end)):
            continue
        if parts and marks[index - 1][0] == ".":
            sides = run[starts[index - 1] : ends[index - 1]], core[0]
            words = all(key_of(side) in known for side in sides) and (len(core[0]) > 1 or core[0] in "IiAa")
            if not (words or (core[0].istitle() and len(core[0]) > 1) or len(run) > 2 * _LONGEST_NAME):
                parts[-1] = (parts[-1][0], core.end())
                continue
        parts.append(core.span())
    return parts


def spelling_of(word: str) -> str:
    """Normalises a word for the tagging models: lower case, straight apostrophes, no final apostrophe."""
    return lower_nfc(word).replace("’", "'").removesuffix("'")


def key_of(word: str) -> str:
    """Returns the word as the lexicon lists it, in lower case without apostrophes: "Don't" gives "dont"."""
    return lower_nfc(word).replace("'", "").replace("’", "")


def letters_of(text: str) -> str:
    """Returns only the text's letters and digits, case-folded: "It's 5 p.m." gives "its5pm"."""
    return "".join(filter(str.isalnum, text)).casefold()


def unaccented(word: str) -> str:
    return "".join(
        letter for letter in unicodedata.normalize("NFKD", word) if not unicodedata.combining(letter)
    )


def case_of(word: str) -> Case:
    if word == word.lower():
        return Case.LOWER
    if word[1:] == word[1:].lower():
        return Case.TITLE
    return Case.MIXED if has_lower_case(word) else Case.UPPER


def has_lower_case(word: str) -> bool:
    """Whether the word has a lower-case letter. ß doesn't count, as it often stays in ALL CAPS words."""
    plain = word.replace("ß", "")
    return plain != plain.upper()


def copy_case(word: str, model: str) -> str:
    """Copies the case of `model` onto the word letter by letter, skipping apostrophes."""

    def takes_case(letter: str) -> bool:
        return letter not in APOSTROPHES and not unicodedata.combining(letter)

    capitals = (letter.isupper() for letter in model if takes_case(letter))
    return "".join(
        change_letter_case(letter, next(capitals, False)) if takes_case(letter) else letter for letter in word
    )


def change_letter_case(letter: str, upper: bool) -> str:
    """Changes a letter's case, unless the change could not be reversed (ß to SS). ẞ is lowered to ß."""
    other = letter.upper() if upper else letter.lower()
    can_return = letter == "ẞ" or (other.lower() if upper else other.upper()) == letter
    return other if len(other) == 1 and can_return else letter


def change_initial_case(text: str, upper: bool) -> str:
    """Changes the case of the first character, or of the first in square brackets: "[The] car"."""
    at = int(text.startswith("["))
    return text[:at] + change_letter_case(text[at : at + 1], upper) + text[at + 1 :]


def set_initial_case(word: str, upper: bool, language: Language) -> str:
    """Returns the word with its first letter in upper or lower case, by the language's rule (Dutch "IJ")."""
    initial = language.initial_letters(word)
    return "".join(change_letter_case(letter, upper) for letter in initial) + word[len(initial) :]


@lru_cache(maxsize=1 << 16)
def kind_of(word: str, script: str = "Latin") -> WordKind:
    """Classifies a word. `script` is the Unicode name of the script that the engine reads."""
    if not word.isascii() and regex.search(
        rf"(?V1)[\p{{L}}--\p{{Latin}}--\p{{Common}}--\p{{{script}}}]", word
    ):
        return WordKind.FOREIGN
    return WordKind.FIGURE if not word[0].isalpha() or is_web_or_email_address(word) else WordKind.WORD


def is_web_or_email_address(word: str) -> bool:
    return _ADDRESS.search(word) is not None


def apostrophe_place(word: str) -> int:
    """Classifies the position of the word's last apostrophe.

    Returns 0 for none, 1 as in "dogs'", 2 as in "don't", 3 as in "we're" and 4 as in "o'clock".
    """
    at = word.replace("’", "'").rfind("'")
    if at < 0:
        return 0
    if len(word) - at <= 3:
        return len(word) - at
    return 4 if at == 1 else 0


def apostrophe_offset(word: str, place: int) -> int:
    """Returns the offset at which to insert an apostrophe into `word`. See `apostrophe_place` for `place`."""
    return 1 if place == 4 else len(word) + 1 - place


def end_of_match(pattern: regex.Pattern[str], text: str, start: int, limit: int | None = None) -> int:
    """Returns where `pattern` ends if it matches at `start`, and otherwise `start`."""
    return found.end() if (found := pattern.match(text, start, limit)) else start


def start_of_match(pattern: regex.Pattern[str], text: str, end: int, limit: int = 0) -> int:
    """Returns where a reverse `(?r)` pattern starts if it matches at `end`, and otherwise `end`."""
    return found.start() if (found := pattern.match(text, limit, end)) else end
