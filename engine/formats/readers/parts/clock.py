"""Times as transcripts write them."""

import re
from collections.abc import Sequence

from engine.clock import padded_clock

CLOCK = r"[0-9]{1,4}:[0-9]{2}(?::[0-9]{2})?(?:[.,][0-9]{1,7})?"
"""A pattern for 0:04, 75:30, 1:15:30 and 00:00:04,120."""

LOOSE_CLOCK = r"[0-9]{1,6}:[0-9]{1,2}(?::[0-9]{1,2})?(?:[.,:][0-9]{1,7})?"
"""Like `CLOCK` with unpadded fields, for use where an arrow shows that it is a time."""

Times = tuple[float | None, float | None]
"""When something begins and ends, in seconds."""

_LATEST = 1e8
_TIMECODE = re.compile(r"(?<![\d:;])(\d\d?)[:;](\d\d)[:;](\d\d)[:;](\d\d)(?![:;]?\d)")


def clock_to_seconds(clock: str) -> float:
    """The value of a time that matches CLOCK or LOOSE_CLOCK."""
    whole, _, fraction = clock.replace(",", ".").partition(".")
    fields = whole.split(":")
    if len(fields) == 4:
        fraction = fields.pop()
    total = 0
    for field in fields:
        total = total * 60 + int(field)
    return float(f"{total}.{fraction or 0}")


def number_to_seconds(value: object, per_second: float = 1) -> float | None:
    """Seconds from a number or numeral that counts `per_second` units; None if it is no possible time."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        time = float(value) / per_second
    except (ValueError, OverflowError):
        return None
    return round(time, 6) if 0 <= time < _LATEST else None


def times_from_duration(begins: float | None, duration: float | None) -> Times:
    """The start and end of what a file times by its start and duration."""
    return begins, None if begins is None or duration is None else number_to_seconds(begins + duration)


def pad_milliseconds(text: str) -> str:
    """With three digits after each dot. Old Teams doesn't pad milliseconds: 0:0:2.90 is 2.09 seconds."""
    return re.sub(r"(?<=\.)\d{1,2}\b", lambda digits: digits[0].zfill(3), text)


def timecodes_to_clocks(texts: Sequence[str]) -> list[str]:
    """Video timecodes, 00:00:01:12, as clocks. The frame rate is the lowest usual one that fits them all."""
    frames = [int(match[4]) for text in texts for match in _TIMECODE.finditer(text)]
    if not frames:
        return list(texts)
    highest = max(frames)
    rate = next(rate for rate in (25, 30, 50, 60, 100) if highest < rate)

    def timecode_to_clock(match: re.Match[str]) -> str:
        return f"{match[1]}:{match[2]}:{match[3]}.{1000 * int(match[4]) // rate:03}"

    return [_TIMECODE.sub(timecode_to_clock, text) for text in texts]


def format_stamp(*times: float) -> str:
    """Formats one time or two as a timestamp that the script reader understands."""
    return f"[{' - '.join(padded_clock(time, '.') for time in times)}]"


def parse_time_span(text: str, pattern: str = CLOCK) -> Times:
    """The first two times in `text`, as in "00:01:02 - 00:01:09"."""
    times = [clock_to_seconds(clock) for clock in re.findall(pattern, text[:100])]
    return (times[0] if times else None, times[1] if len(times) > 1 else None)
