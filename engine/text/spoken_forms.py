"""Converts written English to the words with which it is read aloud, using only the letters A to Z.

The result may be approximate, since aligning text with speech tolerates a few wrong letters.
"""

import re

from num2words import num2words

from engine.text.records import ENGLISH
from engine.text.words import unaccented

_NUMBER = re.compile(r"([$£€])?([0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.([0-9]+))?(st|nd|rd|th)?")
_PART = re.compile(r"[a-z]+(?:'[a-z]+)*|[^\s$£€]")
"""Matches a word or a symbol. Currency symbols are excluded, as they are spoken only with a number."""


def spell_out(word: str) -> list[str]:
    """Returns the spoken words for one written word, in upper case: "£40" gives FORTY and POUNDS.

    Punctuation and words in other scripts give an empty list.
    """
    text = unaccented(word.casefold().replace("’", "'"))
    text = _NUMBER.sub(_spell_out_number, re.sub(r"(?<=[0-9]):00\b", "", text))
    text = re.sub(r"(?<=[a-z]{2})\.(?=[a-z]{2})", " dot ", text).replace("www", " double u" * 3 + " ")
    said = " ".join(ENGLISH.spoken_forms.get(part, part) for part in _PART.findall(text))
    return [part.upper() for part in said.split() if "a" <= part[0] <= "z"]


def _spell_out_number(match: re.Match[str]) -> str:
    currency, written, decimals, ordinal = match.groups()
    digits, unit = written.replace(",", ""), ENGLISH.spoken_forms.get(currency, "")
    is_code = len(written) == len(digits) > 6 and not digits.endswith("000")
    if is_code or len(digits) > 12 or (digits.startswith("0") and len(digits) > 1):
        words = _digit_by_digit(digits)
    else:
        is_year = len(written) == 4 and not currency and 1100 <= int(digits) < 2100
        words = _number_in_words(digits, "ordinal" if ordinal else "year" if is_year else "cardinal")
    if currency and decimals and len(decimals) == 2:
        return f" {words} {unit} {_number_in_words(decimals) if int(decimals) else ''} "
    return f" {words} {'point ' + _digit_by_digit(decimals) if decimals else ''} {unit} "


def _digit_by_digit(digits: str) -> str:
    return " ".join("oh" if digit == "0" else _number_in_words(digit) for digit in digits)


def _number_in_words(digits: str, form: str = "cardinal") -> str:
    """Spells out a number without "and", which many speakers omit."""
    return str(num2words(int(digits), lang=ENGLISH.code, to=form)).replace(" and ", " ")
