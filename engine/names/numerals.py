"""The ways to write a name that has a number in it, such as "12 Oak Road" and "twelve Oak Road"."""

import re
from functools import lru_cache

from text_to_num import alpha2digit

_NUMBER = re.compile(r"\b([0-9]{1,15})(st|nd|rd|th)?\b")
_DIGITS = "zero one two three four five six seven eight nine".split()


@lru_cache(maxsize=1 << 16)
def with_numbers_respelt(name: str) -> frozenset[str]:
    """Returns the name as given, with its numbers in figures, and with them in English words."""
    # A single word, such as the surname Oh, is not read as a number.
    figures: str = alpha2digit(name, "en", 0) if " " in name and name.isprintable() else name
    forms = [name, figures]
    if _NUMBER.search(figures):
        for way in ("cardinal", "year", "digits"):
            said = _in_words(figures, way)
            forms += (said, said.replace(" and ", " "), said.replace("zero", "oh"))
    return frozenset(forms)


def has_number(name: str) -> bool:
    """Whether the name has a number, in figures or in English words."""
    return any(letter.isdigit() for form in with_numbers_respelt(name) for letter in form)


def _in_words(name: str, way: str) -> str:
    # num2words is slow to import, and few lists need it.
    from num2words import num2words

    def say(number: re.Match[str]) -> str:
        digits, is_ordinal = number.groups()
        if way == "digits" and not is_ordinal:
            return " ".join(_DIGITS[int(digit)] for digit in digits)
        return str(num2words(int(digits), to="ordinal" if is_ordinal else way))

    return _NUMBER.sub(say, name)
