"""Finds speaker headings with a name and a time in either order, such as "Ana • 0:04" or "0:04 | Ana"."""

import re
from collections.abc import Sequence
from itertools import pairwise

from engine.formats.readers.parts.clock import CLOCK, Times, parse_time_span
from engine.formats.readers.prose.label_forms import alternate_like_speakers, could_be_label_without_colon

_TIME = rf"[\[(<@]{{0,2}}(?P<time>{CLOCK}(?: {{0,2}}(?:-->|[-–—]|to) {{0,2}}{CLOCK})?)[\])>]{{0,2}}"
_BETWEEN = r"[-–—|•·,@:\s]{0,8}"
_NAME_FIRST = re.compile(rf"(?P<name>[^\d\s][^:]{{0,79}}?){_BETWEEN}(?<![\d:]){_TIME}(?![\d:]\d){_BETWEEN}")
_TIME_FIRST = re.compile(rf"{_TIME}(?![\d:]\d){_BETWEEN}(?P<name>[^\d\s][^:]{{0,79}}?)(?<![.?!,]):?$")
_HAS_TIME = re.compile(r"\d:\d")
_ENCLOSED_NAME = re.compile(r"[\[<\"“]([^\[\]<>]+)[\]>\"”]")

Heading = tuple[str, Times, str]
"""A speaker's name, the start and end times, and any speech that follows on the same line."""


def find_headings(lines: Sequence[str]) -> dict[int, Heading]:
    """Returns the speaker headings, by line index.

    Speech can look like a heading, so none is returned unless most lines with a time have a name, and the
    names alternate as in a conversation.
    """
    filled = [at for at, line in enumerate(lines) if line]
    timed = [at for at in filled if _HAS_TIME.search(lines[at], 0, 120)]
    for form in (_NAME_FIRST, _TIME_FIRST):
        matches = {at: match for at in timed if (match := form.match(lines[at]))}
        followed_by_speech = {at for at, after in pairwise(filled) if after not in matches}
        found = {
            at: (name, parse_time_span(match["time"]), lines[at][match.end() :])
            for at, match in matches.items()
            if could_be_label_without_colon(name := bare_name(match["name"]))
            and (at in followed_by_speech or lines[at][match.end() :])
        }
        if 2 * len(found) > len(timed) and alternate_like_speakers(
            [name for name, _, _ in found.values()], len(filled)
        ):
            return found
    return {}


def bare_name(text: str) -> str:
    """Strips the brackets, quotes and separators from around a name: "[Ana] -" gives "Ana"."""
    name = text.strip(" \t\xa0-–—|•·,@") or text
    return (_ENCLOSED_NAME.fullmatch(name) or [name, name])[1]
