"""Writes f4transkript's RTF, which MAXQDA and ATLAS.ti import. Each paragraph ends like `#00:01:02-3#`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from engine.clock import padded_clock
from engine.formats.options import ExportOptions
from engine.formats.writers.turns import RenderedTurn, rendered_turns, strip_control_characters
from engine.transcript.model import Transcript

_OPENING = "{\\rtf1\\ansi\\ansicpg1252\\deff0{\\fonttbl{\\f0\\fswiss\\fcharset0 Arial;}}\\uc1\\f0\\fs22\n"
_SPECIAL = re.compile(r"[\\{}]|[^ -~]")


def write(transcript: Transcript, options: ExportOptions) -> bytes:
    turns = rendered_turns(transcript, options.features)
    paragraphs, latest = [], 0.0
    for turn, following in pairwise([*turns, None]):
        assert turn is not None
        # f4, MAXQDA and ATLAS.ti read one timestamp as both an end and the next start, so a turn without an
        # end time uses the next turn's start.
        ends = following.begins if turn.ends is None and following else turn.ends
        name = turn.speaker and f"{turn.speaker}: "
        for text, time in _paragraphs_with_end_times(turn, ends):
            latest = max(latest, time or 0)
            stamp = "" if time is None else f" #{padded_clock(latest, '-')[:-2]}#"
            paragraphs.append(_SPECIAL.sub(_escape_for_rtf, name + strip_control_characters(text)) + stamp)
            name = ""
    return (_OPENING + "".join(f"{paragraph}\\par\\par\n" for paragraph in paragraphs) + "}\n").encode(
        "ascii"
    )


def _paragraphs_with_end_times(turn: RenderedTurn, ends: float | None) -> Iterator[tuple[str, float | None]]:
    """Yields each paragraph with its end time: the start of the next paragraph, or the end of the turn."""
    anchors = turn.block.words or turn.block.cues
    starts = {turn.view.view_offset(anchor.start): anchor.begins for anchor in anchors}
    for paragraph in re.finditer(r"([^\n]+)\n*", turn.view.text):
        is_last = paragraph.end() == len(turn.view.text)
        yield paragraph[1], ends if is_last else starts.get(paragraph.end())


def _escape_for_rtf(match: re.Match[str]) -> str:
    """Escapes a character for RTF, as signed UTF-16 units, each with "?" as the fallback character."""
    if match[0] in "\\{}":
        return f"\\{match[0]}"
    return "".join(f"\\u{unit}?" for unit in memoryview(match[0].encode("utf-16")[2:]).cast("h"))
