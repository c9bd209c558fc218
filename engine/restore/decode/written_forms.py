"""Writes English dates, clock times, money and e-mail addresses as an editor would: "10:30", "$2.5 million".

Each form needs words nearby that rule out any other reading. "Ten thirty" alone may be a price, and "forty
pounds" a weight. NeMo's inverse text normalisation is not used, since it always picks one of the readings.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from engine.restore.decode import numbers
from engine.restore.decode.numbers import MONTHS, UNITS, SpokenNumber
from engine.text.hyphens import may_be_noun


@dataclass(frozen=True, slots=True)
class Phrase:
    """Some lower-case words and their context in the sentence. Each comma is a separate item."""

    before: Sequence[str]
    words: Sequence[str]
    after: Sequence[str]


@dataclass(frozen=True, slots=True)
class WrittenForm:
    text: str
    words_before: int = 0
    words_after: int = 0
    """How many words before and after the phrase are replaced too, not counting commas."""


_MONTHS_THAT_ARE_NAMES_OR_VERBS = ("march", "april", "may", "june", "august")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_SURELY_BEFORE_DATE = re.compile(r"\b(?:on|dated|\w+day(?: ,)?)$")
_BEFORE_DATE = re.compile(r"\b(?:by|until|till|since|of|from|before|after|due|through|is|was|it's|for)$")

_AM_OR_PM = re.compile(r"[ap][. ]?m(?: (?!i\b)|$)")
_PART_OF_DAY = re.compile(r"(?:(?:in the|this) (?:morning|afternoon|evening)|at night|tonight)\b")
_BEFORE_TIME_WITH_PART_OF_DAY = re.compile(
    r"(?:^|\b(?:at|until|till|by|from|to|before|after|since|it was|it's|up))"
    r"(?: ?(?:,|about|around|like|uh|um))*$"
)
_BEFORE_TIME = re.compile(r"\b(?:at|until|till)(?: (?:about|around|like))?$")
_AFTER_TIME = frozenset(
    ", and but or so to when because then if on in at for with that the i we you he she they it there every "
    "today tomorrow yesterday last next sharp um uh".split()
)
_PRICE_OR_MEASURE_CONTEXT = re.compile(
    r"\b(?:sell|sold|buy|bought|pric|cost|trad|stock|share|pay|paid|bid|valu|rate|weigh|pressure|"
    r"liv(?:e|es|ed|ing) at|speed|driv|bill\b|scale|score|sugar|dose)"
)

_CURRENCY_SIGNS = {"dollar": "$", "euro": "€", "pound": "£"}
_BEFORE_DECIMALS = re.compile(r"\bpoint(?: ,| uh| um)*$")
_CENT_WORDS = ("cent", "cents", "pence", "p")
_CONJUNCTIONS = ("and", "but", "so", "because")
_BEFORE_STERLING = re.compile(
    r"\b(?:cost|pa(?:y|id)|spen[dt]|earn|charg|owe|fined|worth|pric|salary|fee|rent)(?:e|e?s|e?d|ing)?"
    r"(?: (?:me|us|you|him|her|them|is|was|of|about|around|over|only|just|nearly|almost|like))*$"
)
_AFTER_STERLING = re.compile(r"(?:sterling|in (?:the bank|cash|debt)|(?:an|per) hour)\b")

_LABEL = r"[a-z][a-z0-9-]*"
_TOP_LEVEL_DOMAINS = "com|org|net|edu|gov|io|uk|de|fr|ca|au|nz|ie|nl|eu|ch|info"
_DOMAIN = re.compile(rf"(?:{_LABEL}(?: dot |\.))+(?:{_TOP_LEVEL_DOMAINS})(?= (?!dot\b|slash\b)|$)")
_MAILBOX = re.compile(
    rf"(?:^|\b(?:is|it's|that's|at|to|on|e-?mail|address) |, )({_LABEL}(?: (?:dot|underscore) {_LABEL})*)$"
)
_ANNOUNCES_ADDRESS = re.compile(r"\be-?mail(?:.* (?:is|it's|that's|at|to|on|address)(?: ,| uh| um)*)?$")
_MAIL_PROVIDERS = ("gmail", "hotmail", "outlook", "icloud", "protonmail")
_NOT_A_MAILBOX = re.compile(
    r"me|us|you|him|her|them|it|is|it's|one|that|this|there|here|still|now|not|also|up|out|over|online|just|"
    r"work|look|go|available|directly|or|and|but|so|uh|um|e-?mail|address|\w{3,}(?:ed|ing)|"
    r"(?:some|any|every|no)(?:one|body)|people|folks|guys"
)


def series_in_written_forms(series: Sequence[Phrase]) -> list[WrittenForm]:
    """Returns a written form for each number in a range or list, or an empty list if any has none."""
    dates, amounts = (
        [_written_date(it) for it in series],
        [_written_money(it) or _written_percentage(it) for it in series],
    )
    is_time = any(map(_is_surely_a_time, series))
    times = [_written_clock_time(it, is_alone=len(series) == 1) if is_time else None for it in series]
    for forms in (dates, amounts, times):
        if all(forms):
            return list(filter(None, forms))
    return []


def clock_time_with_comma(time: Phrase) -> WrittenForm | None:
    """Returns "10:30" for "at ten, thirty". "At ten, fifteen" is skipped, since it may be a range."""
    is_time = _is_surely_a_time(time) and time.words[-1] != "fifteen"
    return _written_clock_time(time, is_alone=True) if is_time else None


def opens_time_with_oh(words: Sequence[str]) -> bool:
    """Whether the words begin like "six oh five am", where a tagger may take "oh" for a new sentence."""
    return words[1:2] == ["oh"] and _AM_OR_PM.match(" ".join(words[3:])) is not None


def email_address(at: Phrase) -> WrittenForm | None:
    """Returns the e-mail address around the word "at", or None, as for "I work at example dot com"."""
    mailbox, domain = _MAILBOX.search(" ".join(at.before)), _DOMAIN.match(" ".join(at.after))
    if not (mailbox and domain) or _NOT_A_MAILBOX.fullmatch(mailbox[1]):
        return None
    said = mailbox[1].split(), domain[0].split()
    is_announced = _ANNOUNCES_ADDRESS.search(" ".join(at.before[: -len(said[0])]))
    if not (is_announced or domain[0].startswith(_MAIL_PROVIDERS) or len(said[0]) > 1):
        return None
    if any(map(numbers.is_number, (*said[0], *said[1]))):
        return None  # A number in an address is ambiguous: "four" may be spelt "4" or "four".
    text = f"{mailbox[1]}@{domain[0]}".replace(" dot ", ".").replace(" underscore ", "_")
    return WrittenForm(text, *map(len, said))


def _written_date(day: Phrase) -> WrittenForm | None:
    """Writes "March 3rd", "March 3, 2020" or "the 3rd of March"."""
    ordinal = numbers.whole_number_in_figures(" ".join(day.words))
    if not (ordinal[-1:].isalpha() and int(ordinal[:-2]) <= 31):
        return None
    previous = ("", *day.before)[-1]
    following, second, *_ = (*day.after, "", "")
    if previous == "the" and following == "of" and second in MONTHS:
        return WrittenForm(ordinal)
    if previous not in MONTHS:
        return None
    month = previous.title()
    if year := _year_at_start_of(day.after[1:] if following == "," else day.after):
        return WrittenForm(f"{month} {ordinal[:-2]}, {year.text}", 1, year.words_after)
    return WrittenForm(f"{month} {ordinal}", 1) if _is_surely_a_day(day) else None


def _is_surely_a_day(day: Phrase) -> bool:
    """Whether a month and an ordinal with no year are a date."""
    *earlier, month = day.before
    if _SURELY_BEFORE_DATE.search(" ".join(earlier)):
        return True
    if earlier[-1:] == ["in"] or day.after[:1] == ["of"] or _is_noun_next(day.after):
        return False  # "In June first we packed", "every September first graders come".
    # The month may be a name or a verb, and "first" an adverb: "I asked April first", "we may first ask".
    may_be_adverb = month in _MONTHS_THAT_ARE_NAMES_OR_VERBS and day.words[0] in ("first", "second")
    return not may_be_adverb or _BEFORE_DATE.search(" ".join(earlier)) is not None


def _is_noun_next(after: Sequence[str]) -> bool:
    """Whether the next word may be something that a number counts or describes."""
    return bool(after) and after[0] != "," and may_be_noun(after[0])


def _year_at_start_of(words: Sequence[str]) -> WrittenForm | None:
    size = next((at for at in range(len(words)) if not _continues_year(words, at)), len(words))
    said = SpokenNumber(words[:size], before="year", after=(*words, "")[size])
    # "On March fourth two thousand workers walked out" has no year.
    may_be_count = said.words[-1:] in (["hundred"], ["thousand"]) and _is_noun_next(words[size:])
    year = numbers.in_figures(said) if size and not (may_be_count or said.after in UNITS) else ""
    return WrittenForm(year, 0, size) if _YEAR.fullmatch(year) else None


def _continues_year(words: Sequence[str], at: int) -> bool:
    return numbers.number_continues(words[at - 1], words[at : at + 2]) if at else numbers.is_number(words[0])


def _written_clock_time(time: Phrase, *, is_alone: bool) -> WrittenForm | None:
    """Writes "10:30", or the hour of "3 pm"."""
    hour, *rest = " ".join(time.words).replace("-", " ").split()
    hours = numbers.whole_number_in_figures(hour)
    minutes = numbers.whole_number_in_figures(" ".join(rest).replace("oh ", "zero "))
    if not (hours.isdigit() and 1 <= int(hours) <= 12):
        return None
    if not rest:
        if hours == "1" and time.after[0:1] == ["am"] and not _BEFORE_TIME.search(" ".join(time.before)):
            return None  # "One am" is not a time in "I for one am glad".
        has_am_or_pm = re.match(r"[ap][. ]?m\b", " ".join(time.after))
        # An hour without minutes may start a range ("eight to ten thirty"), but not a list or correction.
        starts_range = not is_alone and time.after[0:1] in (["to"], ["until"], ["till"])
        return _with_spelt_am_or_pm(hours, time.after) if has_am_or_pm or starts_range else None
    is_valid = re.fullmatch(r"[0-5]\d", minutes)
    return _with_spelt_am_or_pm(f"{hours}:{minutes}", time.after) if is_valid else None


def _with_spelt_am_or_pm(figures: str, after: Sequence[str]) -> WrittenForm:
    """Joins the letters of an "a m" or "p m" that follows a time: "7:15 AM"."""
    if after[1:2] == ["m"] and _AM_OR_PM.match(" ".join(after)):
        return WrittenForm(f"{figures} {after[0].upper()}M", 0, 2)
    return WrittenForm(figures)


def _is_surely_a_time(time: Phrase) -> bool:
    before, after = " ".join(time.before), " ".join(time.after)
    if _AM_OR_PM.match(after):
        return True
    if _PRICE_OR_MEASURE_CONTEXT.search(before):
        return False
    if _PART_OF_DAY.match(after):
        # "I take one twenty in the morning" has a dose, and "five ten tonight" may have a range.
        return bool(_BEFORE_TIME_WITH_PART_OF_DAY.search(before)) and not _may_be_a_range(time)
    # Only quarter hours count, since "at five ten" and "at one twenty" are often measurements.
    is_quarter = " ".join(time.words).replace("-", " ").endswith((" fifteen", " thirty", " forty five"))
    next_word_fits_time = not time.after or time.after[0] in _AFTER_TIME
    has_cue = _BEFORE_TIME.search(before) or (before.endswith("from") and time.after[0:1] == ["to"])
    return bool(is_quarter and has_cue and next_word_fits_time)


def _may_be_a_range(time: Phrase) -> bool:
    """Whether the words may be a range rather than a time, as "five ten" or "ten fifteen" may."""
    is_step = time.words[0] in ("five", "ten") and time.words[-1] in ("ten", "fifteen", "twenty")
    return is_step and not _BEFORE_TIME.search(" ".join(time.before))


def _written_money(amount: Phrase) -> WrittenForm | None:
    """Writes "$45", "$2.5 million" or "$12.50"."""
    if amount.before[-2:] == ["a", "dollar"]:
        change = _written_cents([*amount.words, *amount.after])
        return change and WrittenForm(f"$1.{change.text}", 2, change.words_after - len(amount.words))
    currency, *after = amount.after or [""]
    sign, figures = _CURRENCY_SIGNS.get(currency.removesuffix("s")), _figures_including_small(amount)
    if not (sign and re.fullmatch(r"[\d,]+(?:\.\d\d)?|[\d.]+ \w+", figures)):
        return None
    if _BEFORE_DECIMALS.search(" ".join(amount.before)) or after[:1] == ["oh"]:
        # This is only part of an amount, as in "two point, uh, five dollars" or "one dollar oh five".
        return None
    is_one = figures == "1" and not _is_noun_next(after)
    if not (currency.endswith("s") or is_one or amount.before[-1:] in (["a"], ["an"])):
        return None  # "Five dollar bills" may be five bills, and "one dollar store" one store.
    if amount.before[-1:] == ["in"] and _YEAR.fullmatch(figures):
        return None  # "In two thousand ten dollars" says what a dollar was worth.
    figures = f"{int(figures):,}" if figures.isdigit() else figures
    if any(map(numbers.is_number, after[: 2 if after[:1] == ["and"] else 1])):
        change = _written_cents(after)
        if not (change and re.fullmatch(r"[\d,]+", figures)):
            return None
        return WrittenForm(f"{sign}{figures}.{change.text}", 0, 1 + change.words_after)
    if sign == "£" and not _is_sterling(amount.before, after):
        return None
    return WrittenForm(sign + figures, 0, 1)


def _written_cents(after_currency: Sequence[str]) -> WrittenForm | None:
    """Returns the two digits for "and five cents", or for the "fifty" of "twelve euros fifty"."""
    start = int(after_currency[0] == "and")
    said = list(takewhile(numbers.is_number, after_currency[start:]))
    cents, end = numbers.whole_number_in_figures(" ".join(said)), start + len(said)
    if not re.fullmatch(r"\d\d?", cents):
        return None
    following, second, *_ = (*after_currency[end:], "", "")
    if following in _CENT_WORDS:
        return WrittenForm(cents.zfill(2), 0, end + 1)
    # Amounts below twenty are skipped, since "eight pounds twelve" may be a baby's weight.
    ends_clause = following in ("", ",") or (following in _CONJUNCTIONS and not numbers.is_number(second))
    is_price = not start and int(cents) >= 20 and (ends_clause or following in numbers.AFTER_PRICE)
    return WrittenForm(cents, 0, end) if is_price else None


def _is_sterling(before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether the context shows that "pounds" means money rather than weight."""
    if after[:1] == ["of"]:
        return False  # "It cost me thirty pounds of muscle."
    return bool(_BEFORE_STERLING.search(" ".join(before)) or _AFTER_STERLING.match(" ".join(after)))


def _written_percentage(number: Phrase) -> WrittenForm | None:
    """Writes a percentage that is in a series with money, as in "up ten percent to fifty dollars"."""
    return WrittenForm(figures) if (figures := _figures_including_small(number)).endswith("%") else None


def _figures_including_small(number: Phrase) -> str:
    """Returns the number in figures even if it is below ten, or "" if it is ambiguous."""
    said = SpokenNumber(number.words, ("", *number.before)[-1], (*number.after, "")[0])
    digit = numbers.whole_number_in_figures(" ".join(number.words))
    return numbers.in_figures(said) or (digit if len(digit) == 1 else "")
