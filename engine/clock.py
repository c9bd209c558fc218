"""Formats and parses times in a recording, such as 1:15:30."""

import re

_TYPED = re.compile(r"[\[(]?(?:(?:([0-9]{1,3}):)?([0-9]{1,5}):)?([0-9]{1,6}(?:[.,][0-9]{1,6})?)[\])]?")


def clock(seconds: float) -> str:
    """Formats a time as "0:04", "12:03" or "1:15:30", rounded down to whole seconds."""
    hours, minutes, whole, _ = _hours_minutes_seconds_ms(seconds)
    return f"{hours}:{minutes:02}:{whole:02}" if hours else f"{minutes}:{whole:02}"


def padded_clock(seconds: float, decimal: str | None = None) -> str:
    """Formats a time as "01:15:30" or, given a `decimal` separator, with milliseconds: "01:15:30,250"."""
    hours, minutes, whole, milliseconds = _hours_minutes_seconds_ms(seconds)
    return f"{hours:02}:{minutes:02}:{whole:02}" + (f"{decimal}{milliseconds:03}" if decimal else "")


def parse_clock(text: str) -> float | None:
    """Parses a time such as "12:03", "[1:15:30]", "00:00:04,5" or "90" into seconds, or returns None."""
    match = _TYPED.fullmatch(text.strip())
    # Reject a decimal without a colon: "12.03" more likely means 12:03 than 12.03 seconds.
    if not match or not (match[2] or match[3].isdecimal()):
        return None
    return int(match[1] or 0) * 3600 + int(match[2] or 0) * 60 + float(match[3].replace(",", "."))


def _hours_minutes_seconds_ms(seconds: float) -> tuple[int, int, int, int]:
    whole, milliseconds = divmod(max(0, round(seconds * 1000)), 1000)
    return whole // 3600, whole // 60 % 60, whole % 60, milliseconds
