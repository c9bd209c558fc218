"""Writes English numbers in figures: "twenty nineteen" becomes 2019.

Read aloud, the figures always give the words that were said. Words with two readings are left as they are.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from num2words import num2words
from text_to_num import alpha2digit

_MILLION_AND_UP = ("million", "billion", "trillion")
_SCALES = {"hundred": 10**2, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_ZEROS = ("oh", "nought")
_CENTURIES = ("fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty")
_MIN_IN_FIGURES = 10
"""Numbers below this are spelled out, as most style guides ask."""

RANGE_WORDS = frozenset("to or and through till until over past".split())
"""The words that may join the two ends of a range."""
BESIDE_RANGE_WORDS = frozenset("about maybe perhaps even say up down the minus don't".split())
"""Other words that may stand between the ends of a range, as in "two or maybe three"."""
MONTHS = "january february march april may june july august september october november december".split()
_DETERMINERS = frozenset("the this that my your his her its our their".split())
_BEFORE_YEAR = frozenset(["in", "since", "year", "early", "mid", "late", "fiscal", *MONTHS])
_MOSTLY_BEFORE_YEAR = frozenset("by until till from before after of during between through the".split())
_BEFORE_PRICE_OR_TIME = frozenset("at for cost costs paid pay pays only just charge charged worth".split())
AFTER_PRICE = frozenset("a an per each apiece plus off".split())
UNITS = frozenset(
    "seconds minutes hours days weeks months years times people degrees miles metres meters feet"
    " dollars pounds euros cents bucks quid grand".split()
)
_SINGULAR_UNITS = frozenset(
    "dollar pound euro cent gram milligram kilo litre liter ounce inch foot minute".split()
)
_BEFORE_THE_NOUN_POINT = frozenset([*_DETERMINERS, *"a some any which what one no good".split()])
_AFTER_ORDINAL_SECOND = ("", "of", "century", "birthday", "anniversary")


@dataclass(frozen=True, slots=True)
class SpokenNumber:
    """A run of number words, in lower case, with the words on either side of it in its sentence."""

    words: Sequence[str]
    before: str = ""
    after: str = ""


@lru_cache(maxsize=1 << 16)
def is_number(word: str) -> bool:
    """Whether the lower-case word can be part of a spoken number."""
    return word in _SCALES or word.isdecimal() or bool(whole_number_in_figures(word.replace("ties", "ty")))


def is_ordinal(word: str) -> bool:
    return whole_number_in_figures(word)[-1:].isalpha()


def starts_number(words: Sequence[str], before: str) -> bool:
    """Whether a spoken number starts at `words[0]`. `words[1]` and `before` are its context."""
    first, second = (*words, "")[:2]
    if first == "a":
        return second in _SCALES
    if first == "point":
        return is_number(second) or second in _ZEROS
    return is_number(first) or (first in _ZEROS and second == "point" and not is_number(before))


def number_continues(word: str, following: Sequence[str]) -> bool:
    """Whether `following[0]` continues the number that `word` is part of."""
    if not following or word == "percent" or is_ordinal(word):
        return False
    if following[0] in ("point", *_ZEROS) or (following[0] == "and" and word in _SCALES):
        return any(is_number(later) or later in _ZEROS for later in following[1:])
    return is_number(following[0]) or following[0] == "percent"


def series_in_figures(series: Sequence[SpokenNumber]) -> list[str]:
    """Returns the figures for each number in a range or list, or an empty list if any is ambiguous."""
    written: list[str] = []
    for number in series:
        follows_year = bool(written) and re.fullmatch(r"(?:1[5-9]|20)\d\d", written[-1]) is not None
        if number.words[0].isdecimal() and len(number.words) == 1:
            written.append(number.words[0])
        else:
            written.append(in_figures(number, follows_year=follows_year))
    pairs = zip(series, series[1:], written, strict=False)
    if all(written) and not any(
        _may_be_read_as_one_number(first, second, figures) for first, second, figures in pairs
    ):
        return written
    return []


def in_figures(number: SpokenNumber, *, follows_year: bool = False) -> str:
    """Returns the number in figures, or "" if it should stay in words."""
    figures = _year_in_figures(number.words)
    if figures and not _is_surely_a_year(number, figures, follows_year):
        return ""
    figures = figures or _quantity_in_figures(number)
    return (
        figures
        if figures
        and _normalise_number_words(number.words) in map(_normalise_number_words, _ways_to_say(figures))
        else ""
    )


def _may_be_read_as_one_number(first: SpokenNumber, second: SpokenNumber, figures: str) -> bool:
    """Whether two numbers may really be one, or may share a scale word ("two or three thousand")."""
    scales = [_SCALES[word] for word in second.words[-1:] if word in ("hundred", "thousand")]
    value = float(re.sub(r"[^\d.]", "", figures))
    if first.words[-1] not in _MILLION_AND_UP and scales and value < scales[0]:
        return True
    if first.after not in ("and", second.words[0]):
        return False
    if second.words[-1] in _MILLION_AND_UP and first.words[-1] in _SCALES:
        return first.words[-1] != second.words[-1] and first.after != "and"
    whole = [*first.words, *second.words]
    year = _year_in_figures(whole) if first.after != "and" else ""
    return bool(whole_number_in_figures(" ".join(whole))) or (bool(year) and not _may_be_a_range(year))


def _quantity_in_figures(number: SpokenNumber) -> str:
    """Returns the figures for a number that is not a year, or "" if it is ambiguous or below ten."""
    *head, last = said = number.words
    if "point" in said and not _is_surely_a_decimal(number):
        return ""
    if "and" in said and number.before == "between" and number.after != "and":
        return ""  # "Between one thousand and five hundred" does not mean 1500.
    if "and" in said and last == "hundred":
        return ""  # "One thousand and one hundred" may be two amounts.
    if number.before in MONTHS and "thousand" in said and list(said[:2]) != ["two", "thousand"]:
        return ""  # "June twenty two thousand five" is a day and a year.
    if may_be_count_and_size(number):
        return ""
    if last == "percent":
        return f"{amount}%" if (amount := _amount_in_figures(head)) else ""
    if head == ["a"]:
        return ""
    if (
        last in _MILLION_AND_UP
        and len(amount := _amount_in_figures(head)) in range(1, 7)
        and "," not in amount
    ):
        return f"{amount} {last}"
    amount = _amount_in_figures(said)
    if amount[-1:].isalpha():
        return amount if len(amount) > 3 and _is_surely_an_ordinal(number) else ""
    if (
        any(word in _MILLION_AND_UP for word in said)
        and "thousand" not in said
        and last not in _MILLION_AND_UP
    ):
        return ""  # Most speakers mean 1.2 million by "one million two".
    return "" if amount.isdigit() and int(amount) < _MIN_IN_FIGURES else amount


def may_be_count_and_size(number: SpokenNumber) -> bool:
    """Whether it may be two numbers, as in "thirty one dollar stamps" or "twenty five year olds"."""
    if len(number.words) < 2 or not number.words[-2].endswith("ty") or number.before in ("a", "an"):
        return False
    return number.after in _SINGULAR_UNITS or (number.after == "year" and number.before not in _DETERMINERS)


def _is_surely_a_decimal(number: SpokenNumber) -> bool:
    """Whether "point" is a decimal point, unlike in "at one point five people left"."""
    if number.words[0] == "point":
        is_measure = number.words[-1] == "percent" or len(number.words) > 2
        return is_measure and number.before not in _BEFORE_THE_NOUN_POINT
    return (number.before, number.words[0]) != ("at", "one")


def _is_surely_an_ordinal(number: SpokenNumber) -> bool:
    """Whether the words are an ordinal, unlike in "twenty first graders" or "the thirty second clip"."""
    if number.before in MONTHS or number.after in ("of", "century"):
        return not is_number(number.before) and number.before != "a"
    is_second = number.words[-1] == "second"
    return number.before in _DETERMINERS and (not is_second or number.after in _AFTER_ORDINAL_SECOND)


def _is_surely_a_year(number: SpokenNumber, year: str, follows_year: bool) -> bool:
    """Whether context shows a year, since the same words may be a range of ages, a price or a time of day."""
    if year.endswith("s") or "oh" in number.words:
        return True
    if number.after in UNITS:
        return False
    if number.before in _BEFORE_YEAR or follows_year or is_ordinal(number.before):
        return True
    end = int(year[2:])
    may_be_price_or_time = end % 5 == 0 or (end % 10 == 9 and end > 40)
    if may_be_price_or_time or _may_be_a_range(year):
        return number.before in _MOSTLY_BEFORE_YEAR and number.after not in AFTER_PRICE
    return number.before not in _BEFORE_PRICE_OR_TIME


def _may_be_a_range(year: str) -> bool:
    """Whether the year's two halves may be a range instead, as in "twenty thirty people"."""
    low, high = int(year[:2]), int(year[2:4])
    return 0 < high - low <= 2 or (low < high <= 50 and low % 5 == high % 5 == 0)


def _amount_in_figures(said: Sequence[str]) -> str:
    """Returns a whole number, ordinal or decimal in figures, or "" if the words are none of these."""
    if not said or said[0].startswith(tuple(_SCALES)) or said[-1].endswith("s"):
        return ""
    said = ["zero" if word in _ZEROS else word for word in said]
    if "point" in said:
        point = said.index("point")
        whole, decimals = _amount_in_figures(said[:point]) if point else "0", said[point + 1 :]
        digits = whole_number_in_figures(" ".join(decimals)) or "".join(
            whole_number_in_figures(word) or "?" for word in decimals
        )
        return f"{whole}.{digits}" if whole and digits.isdigit() else ""
    figures = whole_number_in_figures(" ".join(["one", *said[1:]] if said[0] == "a" else said))
    # A four-digit number gets no comma, since it may be a year.
    return f"{int(figures):,}" if figures.isdigit() and len(figures) > 4 else figures


def _year_in_figures(said: Sequence[str]) -> str:
    century, *rest = " ".join(said).replace("-", " ").split()
    spoken = " ".join(rest).replace("oh ", "zero ").replace("ties", "ty")
    if century not in _CENTURIES or not re.fullmatch(r"\d\d", year := whole_number_in_figures(spoken)):
        return ""
    return whole_number_in_figures(century) + year + ("s" if rest[-1].endswith("ties") else "")


def whole_number_in_figures(said: str) -> str:
    """Returns the figures if the words are exactly one whole number or ordinal, and otherwise ""."""
    figures: str = alpha2digit(said, "en", 0)
    return figures if figures != said and re.fullmatch(r"\d+(?:st|nd|rd|th)?", figures) else ""


def _ways_to_say(figures: str) -> Iterator[list[str]]:
    """Yields each way to say the figures. It uses num2words, as an independent check of text2num."""
    parts = re.fullmatch(r"([\d,]+)(?:\.(\d+))?(st|nd|rd|th|s)?(%| \w+)?", figures)
    if parts is None or len(parts[1]) > 20:
        return
    whole, decimals, ending, unit = int(parts[1].replace(",", "")), *parts.groups("")[1:]
    if ending == "s":
        wholes = [num2words(whole, to="year").removesuffix("y") + "ies"]
    elif ending:
        wholes = [num2words(whole, to="ordinal")]
    else:
        wholes = [num2words(whole)]
        if 1100 <= whole < 10_000:
            hundreds, rest = divmod(whole, 100)
            in_hundreds = f"{num2words(hundreds)} hundred {num2words(rest) if rest else ''}"
            wholes += [num2words(whole, to="year"), in_hundreds]
        if not whole and decimals:
            wholes.append("")
    fractions = [""]
    if decimals:
        fractions = ["point " + " ".join(num2words(int(digit)) for digit in decimals)]
        if len(decimals) == 2 and decimals[0] != "0":
            fractions.append(f"point {num2words(int(decimals))}")
    for said in wholes:
        for fraction in fractions:
            yield [said, fraction, unit.replace("%", "percent")]


def _normalise_number_words(said: Sequence[str]) -> list[str]:
    """Normalises spoken numbers for comparison: "a" is "one", "oh" is "zero", and "and" is dropped."""
    same = {"a": "one", **dict.fromkeys(_ZEROS, "zero")}
    return [same.get(word, word) for word in re.findall(r"[a-z]+", " ".join(said)) if word != "and"]
