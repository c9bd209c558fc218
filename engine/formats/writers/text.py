"""Writes plain text as `[0:04] Name: speech`, with a blank line between turns."""

from engine.formats.options import ExportOptions
from engine.formats.readers.parts.header import is_surely_title
from engine.formats.writers.turns import RenderedTurn, encode_utf8, one_line, stamped_turns
from engine.transcript.model import Transcript


def write(transcript: Transcript, options: ExportOptions) -> bytes:
    turns = stamped_turns(transcript, options)
    paragraphs = []
    for turn in turns:
        headings = (one_line(heading.text) for heading in turn.original.headings)
        paragraphs += [f"{heading}\n{'-' * max(len(heading), 3)}" for heading in headings]
        paragraphs.append(_turn_label(turn, options) + _speech_with_stamps(turn))
    if title := one_line(transcript.title or ""):
        is_script = any(turn.speaker or turn.stamp(options) for turn in turns)
        # Above text with no names or times, some titles would be read back as speech unless underlined.
        is_plain = options.title or is_script or is_surely_title(title, "".join(paragraphs[:1]))
        paragraphs.insert(0, title if is_plain else f"{title}\n{'=' * max(len(title), 3)}")
    text = "\n\n".join(paragraphs)
    return encode_utf8(text + "\n" if text and not text.endswith("\n") else text)


def _speech_with_stamps(turn: RenderedTurn) -> str:
    first, *rest = turn.segments()
    return first.text + "".join(stamp.text + part.text for stamp, part in zip(turn.stamps, rest, strict=True))


def _turn_label(turn: RenderedTurn, options: ExportOptions) -> str:
    number = f"{turn.number}. " if options.turn_numbers else ""
    stamp = turn.stamp(options)
    return number + (stamp and f"[{stamp}] ") + (turn.speaker and f"{turn.speaker}: ")
