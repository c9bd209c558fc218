"""The spellings of a time stamp, rewritten in the one that the reader of scripts knows: `[0:00:04.2]`."""

import re
from collections.abc import Sequence

from engine.formats.readers.parts.clock import CLOCK, stamp, without_frames
from engine.formats.readers.parts.names import looks_like_name, split_label
from engine.formats.readers.prose.label_forms import take_turns

WITHIN = "→"
"""Marks a timestamp that follows speech, so that "Yes [→0:04]" is not taken for a name and its time."""

_F4 = re.compile(r"#(\d{1,2}:\d\d:\d\d)(?:[-.,](\d{1,3}))?#")
_OTHER_BRACKETS = re.compile(
    rf"<({CLOCK})>|\{{({CLOCK})\}}|\((\d{{1,2}}:\d\d:\d\d(?:\.\d{{1,3}})?)\)(?![:)])"
)
_TRANSANA = re.compile(rf"¤<(\d{{1,9}})>(?:\({CLOCK}\))?")
_FUSED = re.compile(r"^(\d{1,2}:\d\d:\d\d[.-]\d{1,3})(?=[^\W\d_])")
_SECONDS = re.compile(r"^[\[(](\d{1,5}\.\d{1,3}) ?s?(?: ?(?:--?>|[-–,]) ?(\d{1,5}\.\d{1,3}) ?s?|(?<=s))[\])]")
_BARE_SECONDS = re.compile(r"^(\d{1,5}\.\d{2,6}) (?:[-–] )?(\d{1,5}\.\d{2,6})(?=\t|$)")
_UNITS = re.compile(
    r"(?i)[\[(]?(?=\d)(?:(\d{1,2}) ?h(?:ours?|rs?)?,? ?)?(?:(\d{1,3}) ?m(?:in(?:ute)?s?)?,? ?)?"
    r"(?:(\d{1,2}) ?s(?:ec(?:ond)?s?)?)?[\])]?"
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


def respelled(lines: Sequence[str]) -> list[str]:
    """Rewrites the timestamps of f4, Transana, MAXQDA, video editors and lyrics files in the standard
    form."""
    lines = without_frames(["" if _FILE_TAG.fullmatch(line) else line for line in _since_first(lines)])
    spelled = {at: time for at, line in enumerate(lines) if (time := _spelled_out(line)) is not None}
    times = list(spelled.values())
    # "5 minutes" alone on a line may be an answer. Stamps count up, and some have seconds.
    if len(times) < 2 or times != sorted(times) or not any(time % 60 for time in times):
        spelled = {}
    return [
        stamp(spelled[at]) if at in spelled else _respelled(line) if _DIGIT.search(line) else line
        for at, line in enumerate(lines)
    ]


def _since_first(lines: Sequence[str]) -> list[str]:
    """Turns the times of day in "Ana 2:05 PM" or "[2024-05-03 14:05] Ana:" into times since the first.

    They need a date, AM or PM, since "14:05" alone may be minutes and seconds.
    """
    matches = {
        at: _TIME_OF_DAY.match(line) for at, line in enumerate(lines) if _HAS_CLOCK.search(line, 0, 70)
    }
    heads = {at: match for at, match in matches.items() if match and _name_beside(match)}
    times = [_seconds_of_day(match) for match in heads.values()]
    since = [(time - times[0]) % _DAY for time in times]
    found = list(lines)
    names = [_name_beside(match) for match in heads.values()]
    if take_turns(names, len(lines)) and since == sorted(since):
        for (at, match), time in zip(heads.items(), since, strict=True):
            found[at] = f"{match['before']} {stamp(time)}{match['after']}".strip()
    return found


def _name_beside(time: re.Match[str]) -> str:
    """Returns the name beside a time of day, or "" if there is none or the time has no date, AM or PM."""
    name = time["before"] or split_label(time["after"].strip())[0] or ""
    return name if (time["date"] or time["half"]) and looks_like_name(name) else ""


def _seconds_of_day(time: re.Match[str]) -> int:
    hours = int(time["hours"]) % 12 + 12 * (time["half"] in "Pp") if time["half"] else int(time["hours"])
    return hours * 3600 + int(time["minutes"]) * 60 + int(time["seconds"] or 0)


def _respelled(line: str) -> str:
    line = _F4.sub(lambda match: f"[{WITHIN if match.start() else ''}{match[1]}.{match[2] or 0}]", line)
    line = _IN_AND_OUT.sub(r"[\1 - \2]", line)
    line = _TRANSANA.sub(lambda match: stamp(int(match[1]) / 1000), line)
    line = _FUSED.sub(lambda match: f"[{match[1].replace('-', '.')}] ", line)
    for form in (_SECONDS, _BARE_SECONDS):
        line = form.sub(lambda match: stamp(*(float(time) for time in match.groups() if time)), line)
    return _OTHER_BRACKETS.sub(lambda match: f"[{match[match.lastindex or 0]}]", line)


def _spelled_out(line: str) -> int | None:
    match = _UNITS.fullmatch(line) if len(line) < 40 else None
    if match is None:
        return None
    hours, minutes, whole = (int(field or 0) for field in match.groups())
    return hours * 3600 + minutes * 60 + whole
