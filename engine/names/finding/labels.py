"""Separates the names in a file name or page header from its dates, codes and ordinary words."""

from collections.abc import Iterable

import regex

from engine.names.homonyms import is_also_ordinary_word
from engine.names.vocabulary import word_counts
from engine.text.records import ENGLISH
from engine.text.usage import english_usage

_EXTENSION = regex.compile(
    r"(?i)\.(?:txt|md|docx?|odt|rtf|pdf|html?|srt|vtt|sbv|json|[ct]sv|xlsx|xml|eaf|cha|trs|textgrid|stet"
    r"|wav|mp[34]|m4[av]|aac|flac|ogg|opus|wma|webm|mov|mkv|avi)(?![\p{L}\d])"
)
_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_TIME = r"[ _T-]{0,3}(?:[01]\d|2[0-3])[.:_h-]?[0-5]\d(?:[.:_-]?[0-5]\d)?"
_DATE = regex.compile(
    rf"(?<![\d+])(?:(?:{_YEAR}[ ./_-]?{_MONTH}[ ./_-]?{_DAY}|\d\d?[./_-]\d\d?[./_-]{_YEAR})(?:{_TIME})?"
    rf"|[12]\d{_MONTH}{_DAY}[_-]\d{{3,6}})(?!\d)"
)
"""Matches a date with an optional time, or a voice recorder's date and counter, such as 240312_0015."""
_SERIAL = regex.compile(r"(?i)(?<=audio|video)\d+|(?<!\d)\d{3,4}x\d{3,4}(?!\d)")
"""Matches the serial number or video size in a recording's file name: "audio1234" or "1920x1080"."""
_WORD = regex.compile(r"(\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll}))([ _-]?\d{1,6}(?!\d))?")
_COMMON_LABEL_WORDS = frozenset(
    "pilot wave site phase round cohort arm batch baseline session visit draft new final raw misc fieldwork "
    "north south east zoom teams skype webex gmt utc rec int idi kii fgd "
    "transkript transcriptie transcripción trascrizione transcrição gespräch gesprek entretien entrevista "
    "intervista aufnahme opname enregistrement grabación registrazione gravação".split()
)
"""Words that are common in the file names of research projects. They are never taken for names."""
_CONSONANTS = regex.compile(r"[bcdfghjklmnpqrstvwxz]{3,}")
_LONGEST_CODE = 3
_RARELY_A_NAME = 0.15


def blank_out_non_names(label: str) -> str:
    """Blanks out extensions, dates, times, codes such as "FG2", and common words such as "pilot"."""
    for pattern in (_EXTENSION, _DATE, _SERIAL):
        label = pattern.sub(_blank_out_match, label)
    return _WORD.sub(
        lambda found: _blank_out_match(found) if _is_common_word_or_code(*found.groups()) else found[0], label
    )


def is_abbreviation(word: str, names: Iterable[str]) -> bool:
    """Whether the word has only consonants, like "tmp", and is not the initials of one of `names`."""
    initials = {"".join(part[0] for part in regex.findall(r"\p{L}+", name)).lower() for name in names}
    return bool(_CONSONANTS.fullmatch(word)) and word.lower() not in initials


def is_rarely_a_name(word: str, language: str) -> bool:
    """Whether the word is an ordinary word that is rarely a name, unlike "Stone" or "Green"."""
    return not english_usage().counts(word.lower()).is_often_a_person and any(
        is_also_ordinary_word(word, code) and word_counts(word, code).name_share < _RARELY_A_NAME
        for code in {ENGLISH.code, language}
    )


def _blank_out_match(found: regex.Match[str]) -> str:
    """Returns a comma padded to the match's length, so that the words around it aren't read as one name."""
    return ",".ljust(len(found[0]))


def _is_common_word_or_code(word: str, number: str | None) -> bool:
    """Whether the word is common in file names, or forms a short code with `number`, as in "FG2"."""
    if word.lower() in _COMMON_LABEL_WORDS:
        return True
    counts = english_usage().counts(word.lower())
    if (
        not number
        or len(word) > _LONGEST_CODE
        or not word.isascii()
        or counts.is_often_a_person
        or word.istitle()
    ):
        return False
    has_vowel = not set("aeiouy").isdisjoint(word.lower())
    return not has_vowel or (word.isupper() and counts.name <= counts.word)
