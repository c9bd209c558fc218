"""Markdown: `[0:04] **Name:** speech`, escaped so that speech is never taken for markup."""

import re

from engine.formats.options import ExportOptions
from engine.formats.writers.turns import RenderedTurn, one_line, printable, stamped_turns, utf8
from engine.transcript.model import Transcript

_INLINE = re.compile(r"[\\`*_\[\]<>|~^$#]|&(?=#?\w+;)")
_OPENS_A_BLOCK = re.compile(r"^(?:\d+(?=[.)])|(?=[-+=:]))")


def write(transcript: Transcript, options: ExportOptions) -> bytes:
    paragraphs = [f"# {_escaped(one_line(transcript.title))}"] if transcript.title else []
    for turn in stamped_turns(transcript, options):
        # The title has the highest level.
        paragraphs += (f"#{'#' * it.level} {_escaped(one_line(it.text))}" for it in turn.original.headings)
        number = f"{turn.number}\\. " if options.turn_numbers else ""
        stamp = turn.stamp(options)
        label = number + (stamp and f"[{stamp}] ") + (turn.speaker and f"**{_escaped(turn.speaker)}:** ")
        first, *rest = _lines(turn)
        paragraphs += [(label + first).rstrip(), *rest]
    return utf8("\n\n".join(filter(None, paragraphs)) + "\n")


def _lines(turn: RenderedTurn) -> list[str]:
    # `printable` leaves no NUL in speech, so one can hold each stamp's place while the rest is escaped.
    text = "\0".join(printable(stretch.text) for stretch in turn.stretches())
    parts = "\n".join(_escaped(line.strip()) for line in text.strip().split("\n")).split("\0")
    for index, stamp in enumerate(turn.stamps):
        # Italics keep a paragraph's timestamp from being read back as the start of an unnamed turn.
        goes_on = turn.speaker and parts[index].endswith("\n")
        parts[index] += f"*{stamp.text.strip()}* " if goes_on else stamp.text
    return "".join(parts).split("\n")


def _escaped(text: str) -> str:
    return _OPENS_A_BLOCK.sub(r"\g<0>\\", _INLINE.sub(r"\\\g<0>", text))
