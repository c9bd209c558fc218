"""Parses the time formats found in transcripts."""

import re
from collections.abc import Sequence

from engine.clock import padded_clock

CLOCK = r"[0-9]{1,4}:[0-9]{2}(?::[0-9]{2})?(?:[.,][0-9]{1,7})?"
"""A pattern that matches clock times such as 0:04, 75:30, 1:15:30 and 00:00:04,120."""

LOOSE_CLOCK = r"[0-9]{1,6}:[0-9]{1,2}(?::[0-9]{1,2})?(?:[.,:][0-9]{1,7})?"
"""Like `CLOCK`, but also matches unpadded times such as 0:0:4. Use it only where a time is expected."""

Times = tuple[float | None, float | None]
"""A start time and an end time, in seconds."""

_MAX_SECONDS = 1e8
_TIMECODE = re.compile(r"(?<![\d:;])(\d\d?)[:;](\d\d)[:;](\d\d)[:;](\d\d)(?![:;]?\d)")


def clock_to_seconds(clock: str) -> float:
    """Converts a match of `CLOCK` or `LOOSE_CLOCK` to seconds: "1:15.5" gives 75.5."""
    whole, _, fraction = clock.replace(",", ".").partition(".")
    fields = whole.split(":")
    if len(fields) == 4:
        fraction = fields.pop()
    total = 0
    for field in fields:
        total = total * 60 + int(field)
    return float(f"{total}.{fraction or 0}")


def number_to_seconds(value: object, per_second: float = 1) -> float | None:
    """Converts a number or numeric string to seconds, or returns None if it is not a valid time.

    `per_second` is the number of units in a second, such as 1000 for milliseconds.
    """
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        time = float(value) / per_second
    except (ValueError, OverflowError):
        return None
    return round(time, 6) if 0 <= time < _MAX_SECONDS else None


def times_from_duration(begins: float | None, duration: float | None) -> Times:
    """Converts a start and a duration to a start and an end."""
    return begins, None if begins is None or duration is None else number_to_seconds(begins + duration)


def pad_milliseconds(text: str) -> str:
    """Pads the milliseconds in old Teams times to three digits: "0:0:2.90" becomes "0:0:2.090"."""
    return re.sub(r"(?<=\.)\d{1,2}\b", lambda digits: digits[0].zfill(3), text)


def timecodes_to_clocks(texts: Sequence[str]) -> list[str]:
    """Rewrites video timecodes as clock times: "00:00:01:12" becomes "00:00:01.480".

    The last field counts frames. The frame rate is taken to be the lowest common rate that fits every
    timecode.
    """
    frames = [int(match[4]) for text in texts for match in _TIMECODE.finditer(text)]
    if not frames:
        return list(texts)
    highest = max(frames)
    rate = next(rate for rate in (25, 30, 50, 60, 100) if highest < rate)

    def timecode_to_clock(match: re.Match[str]) -> str:
        return f"{match[1]}:{match[2]}:{match[3]}.{1000 * int(match[4]) // rate:03}"

    return [_TIMECODE.sub(timecode_to_clock, text) for text in texts]


def format_stamp(*times: float) -> str:
    """Formats a start time, or a start and an end, as a bracketed timestamp that `prose.script` can parse."""
    return f"[{' - '.join(padded_clock(time, '.') for time in times)}]"


def parse_time_span(text: str, pattern: str = CLOCK) -> Times:
    """Returns the first two times in `text`, in seconds: "1:02 - 1:09" gives (62.0, 69.0)."""
    times = [clock_to_seconds(clock) for clock in re.findall(pattern, text[:100])]
    return (times[0] if times else None, times[1] if len(times) > 1 else None)
