"""Writes Markdown as `[0:04] **Name:** speech`, escaped so that speech is never taken for markup."""

import re

from engine.formats.options import ExportOptions
from engine.formats.writers.turns import (
    RenderedTurn,
    encode_utf8,
    one_line,
    stamped_turns,
    strip_control_characters,
)
from engine.transcript.model import Transcript

_INLINE = re.compile(r"[\\`*_\[\]<>|~^$#]|&(?=#?\w+;)")
_BLOCK_MARKUP_START = re.compile(r"^(?:\d+(?=[.)])|(?=[-+=:]))")


def write(transcript: Transcript, options: ExportOptions) -> bytes:
    paragraphs = [f"# {_escape_markdown(one_line(transcript.title))}"] if transcript.title else []
    for turn in stamped_turns(transcript, options):
        # Headings go one level down, since the title is the top-level heading.
        paragraphs += (
            f"#{'#' * it.level} {_escape_markdown(one_line(it.text))}" for it in turn.original.headings
        )
        number = f"{turn.number}\\. " if options.turn_numbers else ""
        stamp = turn.stamp(options)
        label = (
            number + (stamp and f"[{stamp}] ") + (turn.speaker and f"**{_escape_markdown(turn.speaker)}:** ")
        )
        first, *rest = _turn_lines(turn)
        paragraphs += [(label + first).rstrip(), *rest]
    return encode_utf8("\n\n".join(filter(None, paragraphs)) + "\n")


def _turn_lines(turn: RenderedTurn) -> list[str]:
    # Use NUL as a placeholder for each timestamp while escaping. The speech itself contains none.
    text = "\0".join(strip_control_characters(segment.text) for segment in turn.segments())
    parts = "\n".join(_escape_markdown(line.strip()) for line in text.strip().split("\n")).split("\0")
    for index, stamp in enumerate(turn.stamps):
        # Italics keep a paragraph's timestamp from being read back as the start of an unnamed turn.
        goes_on = turn.speaker and parts[index].endswith("\n")
        parts[index] += f"*{stamp.text.strip()}* " if goes_on else stamp.text
    return "".join(parts).split("\n")


def _escape_markdown(text: str) -> str:
    return _BLOCK_MARKUP_START.sub(r"\g<0>\\", _INLINE.sub(r"\\\g<0>", text))
