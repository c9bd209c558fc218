"""Rewrites the many formats of timestamp into the one that `script.parse` reads: `[0:00:04.2]`."""

import re
from collections.abc import Sequence
from itertools import pairwise

from engine.formats.readers.parts.clock import CLOCK, format_stamp, timecodes_to_clocks
from engine.formats.readers.parts.names import is_surely_person_name, looks_like_name, split_label
from engine.formats.readers.prose.label_forms import alternate_like_speakers

AFTER_SPEECH_MARK = "→"
"""Marks a timestamp that follows speech, so that "Yes [→0:04]" isn't read as a name and a time."""

_F4 = re.compile(r"#(\d{1,2}:\d\d:\d\d)(?:[-.,](\d{1,3}))?#")
_OTHER_BRACKETS = re.compile(
    rf"<({CLOCK})>|\{{({CLOCK})\}}|\((\d{{1,2}}:\d\d:\d\d(?:\.\d{{1,3}})?)\)(?![:)])"
)
_TRANSANA = re.compile(rf"¤<(\d{{1,9}})>(?:\({CLOCK}\))?")
_TIME_JOINED_TO_TEXT = re.compile(r"^(\d{1,2}:\d\d:\d\d[.-]\d{1,3})(?=[^\W\d_])")
_SECONDS = re.compile(r"^[\[(](\d{1,5}\.\d{1,3}) ?s?(?: ?(?:--?>|[-–,]) ?(\d{1,5}\.\d{1,3}) ?s?|(?<=s))[\])]")
_BARE_SECONDS = re.compile(r"^(\d{1,5}\.\d{2,6}) (?:[-–] )?(\d{1,5}\.\d{2,6})(?=\t|$)")
_TIME_IN_WORDS = re.compile(
    r"(?i)[\[(]?(?=\d)(?:(\d{1,2}) ?(?:h(?:ours?|rs?|eures?|oras?)?|stunden?|uur),? ?)?"
    r"(?:(\d{1,3}) ?m(?:ins?|inuu?t[a-z]{0,2})?,? ?)?(?:(\d{1,2}) ?s(?:ecs?|e[cgk][ou]nd[a-z]{0,2})?)?[\])]?"
)
"""Matches a time such as "1 minute 4 seconds", in the main languages of western Europe."""
_NAME_AND_TIME_IN_WORDS = re.compile(
    rf"(\S.{{0,79}}?)\s++{_TIME_IN_WORDS.pattern.removeprefix('(?i)')}", re.IGNORECASE
)
_IN_AND_OUT = re.compile(r"^(\d\d:\d\d:\d\d[.,]\d{1,3})\s+(\d\d:\d\d:\d\d[.,]\d{1,3})(?=\s|$)")
_FILE_TAG = re.compile(
    r"\[(?:ar|al|ti|au|by|re|ve|id|la|length|offset|tool):[^\]]*\]"
    r"|<(?:begin|end) subtitles>|@ This file written with .*"
)
"""Matches the metadata lines of lyrics files and of Avid's captions."""
_TIME_OF_DAY = re.compile(
    r"(?P<before>[^:\[(\d]{0,40}?(?: \d{1,2}(?= ))?)\s*+[\[(]?(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{1,4},? )?"
    r"(?P<hours>\d\d?):(?P<minutes>\d\d)(?::(?P<seconds>\d\d))?(?:\s?(?P<half>[AaPp])[Mm])?"
    r"(?:[\])]|$|(?= - ))(?: -)?(?P<after>.*)"
)
_DIGIT = re.compile(r"\d")
_HAS_CLOCK = re.compile(r"\d:\d\d")
_DAY = 24 * 3600


def standardise_stamps(lines: Sequence[str]) -> list[str]:
    """Rewrites the timestamps of f4, Transana, MAXQDA, video editors and lyrics files as `[0:00:04.2]`."""
    lines = timecodes_to_clocks(
        ["" if _FILE_TAG.fullmatch(line) else line for line in _times_of_day_to_elapsed(lines)]
    )
    spelled = _rewrite_times_in_words(lines)
    return [
        spelled.get(at) or (_standardise_line_stamps(line) if _DIGIT.search(line) else line)
        for at, line in enumerate(lines)
    ]


def _rewrite_times_in_words(lines: Sequence[str]) -> dict[int, str]:
    """Converts times in words, as in "Ana 1 minute 4 seconds", to timestamps.

    Returns the new lines by index.
    """
    short = {
        at: " ".join(line.split()) for at, line in enumerate(lines) if len(line) < 120 and _DIGIT.search(line)
    }
    alone = {at: match for at, line in short.items() if (match := _TIME_IN_WORDS.fullmatch(line))}
    times = [_fields_to_seconds(match.groups()) for match in alone.values()]
    if _rise_like_timestamps(times) or (len(times) == 1 and _is_between_name_and_speech(lines, *alone)):
        return dict(zip(alone, map(format_stamp, times), strict=True))
    named = {at: match for at, line in short.items() if (match := _NAME_AND_TIME_IN_WORDS.fullmatch(line))}
    # The speech "About 5 minutes" looks like a name and a time. So a name is trusted only if it appears with
    # both minutes and seconds.
    names = {match[1] for match in named.values() if match[3] and match[4] and looks_like_name(match[1])}
    if names:
        names |= {
            match[1]
            for match in named.values()
            if looks_like_name(match[1]) and is_surely_person_name(match[1])
        }
    named = {at: match for at, match in named.items() if match[1] in names and any(match.groups()[1:])}
    times = [_fields_to_seconds(match.groups()[1:]) for match in named.values()]
    has_speech = 2 * len(named) <= sum(bool(line.strip()) for line in lines)
    if not (has_speech and (_rise_like_timestamps(times) or len(times) == 1)):
        return {}
    return {
        at: f"{match[1]} {format_stamp(time)}" for (at, match), time in zip(named.items(), times, strict=True)
    }


def _is_between_name_and_speech(lines: Sequence[str], at: int) -> bool:
    """Whether line `at` has only a person's name above it, and some speech below it."""
    above = [line.strip() for line in lines[:at] if line.strip()]
    is_name = (
        len(above) == 1
        and ":" not in above[0]
        and looks_like_name(above[0])
        and is_surely_person_name(above[0])
    )
    return is_name and any(map(str.strip, lines[at + 1 :]))


def _rise_like_timestamps(times: Sequence[int]) -> bool:
    """Whether times in words are timestamps, and not spoken answers such as "5 minutes".

    Timestamps increase, except where speakers overlap, and some of them are not whole minutes.
    """
    falls = sum(after < before for before, after in pairwise(times))
    return len(times) > 1 and falls <= len(times) // 10 and any(time % 60 for time in times)


def _fields_to_seconds(fields: Sequence[str | None]) -> int:
    hours, minutes, whole = (int(field or 0) for field in fields)
    return hours * 3600 + minutes * 60 + whole


def _times_of_day_to_elapsed(lines: Sequence[str]) -> list[str]:
    """Converts times of day, as in "Ana 2:05 PM" or "[2024-05-03 14:05] Ana:", to time since the first one.

    A time is converted only if it has a date, AM or PM, because "14:05" alone may be minutes and seconds.
    """
    matches = {
        at: _TIME_OF_DAY.match(line) for at, line in enumerate(lines) if _HAS_CLOCK.search(line, 0, 70)
    }
    heads = {at: match for at, match in matches.items() if match and _name_beside_time(match)}
    times = [_seconds_of_day(match) for match in heads.values()]
    since = [(time - times[0]) % _DAY for time in times]
    found = list(lines)
    names = [_name_beside_time(match) for match in heads.values()]
    if alternate_like_speakers(names, len(lines)) and since == sorted(since):
        for (at, match), time in zip(heads.items(), since, strict=True):
            found[at] = f"{match['before']} {format_stamp(time)}{match['after']}".strip()
    return found


def _name_beside_time(time: re.Match[str]) -> str:
    """Returns the name beside a time of day, or "" if there is none or the time has no date, AM or PM."""
    name = time["before"] or split_label(time["after"].strip())[0] or ""
    return name if (time["date"] or time["half"]) and looks_like_name(name) else ""


def _seconds_of_day(time: re.Match[str]) -> int:
    hours = int(time["hours"]) % 12 + 12 * (time["half"] in "Pp") if time["half"] else int(time["hours"])
    return hours * 3600 + int(time["minutes"]) * 60 + int(time["seconds"] or 0)


def _standardise_line_stamps(line: str) -> str:
    line = _F4.sub(
        lambda match: f"[{AFTER_SPEECH_MARK if match.start() else ''}{match[1]}.{match[2] or 0}]", line
    )
    line = _IN_AND_OUT.sub(r"[\1 - \2]", line)
    line = _TRANSANA.sub(lambda match: format_stamp(int(match[1]) / 1000), line)
    line = _TIME_JOINED_TO_TEXT.sub(lambda match: f"[{match[1].replace('-', '.')}] ", line)
    for form in (_SECONDS, _BARE_SECONDS):
        line = form.sub(lambda match: format_stamp(*(float(time) for time in match.groups() if time)), line)
    return _OTHER_BRACKETS.sub(lambda match: f"[{match[match.lastindex or 0]}]", line)
