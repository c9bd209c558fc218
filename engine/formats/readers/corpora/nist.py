"""Reads NIST's formats: CTM, with a line for each word, and STM, with a line for each segment."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from engine.formats.readers.parts.clock import number_to_seconds, times_from_duration
from engine.formats.readers.parts.header import split_header
from engine.formats.readers.parts.passages import Joint, Passage, assemble_transcript
from engine.formats.readers.parts.timed_words import (
    RawWord,
    group_into_utterances,
    merge_by_time,
    passage_from_segment,
)
from engine.storage.decoding import UnreadableError
from engine.transcript.model import Transcript

_TIME = r"(\d{1,8}(?:\.\d{1,20})?|\.\d{1,20}|\*)"
_CTM_ROW = re.compile(
    rf"(\S++)\s++(\S++)\s++{_TIME}\s++{_TIME}\s++(\S++)(?:\s++(?:[-\d.e]++|NA)(?:\s++(\S++)\s++(\S++))?.*)?"
)
_NO_WORDS = ("<eps>", "<sil>", "@")

_STM_ROW = re.compile(r"\s*+(\S++)\s++\S++\s++(\S++)\s++(\d++\.\d++)\s++(\d++\.\d++)(?:\s++<[^<>]*+>)?(.*)")
_UNSCORED = "ignore_time_segment_in_scoring"


def parse_ctm(lines: Sequence[str]) -> Transcript | None:
    """Reads NIST's CTM: a line for each word, with its recording, channel, start and duration."""
    rows = [(at, line.strip()) for at, line in enumerate(lines) if line.strip()[:2] not in ("", ";;")]
    first = next((index for index, (_, line) in enumerate(rows[:4]) if _CTM_ROW.fullmatch(line)), None)
    if first is None:
        return None
    sample = [_CTM_ROW.fullmatch(line) for _, line in islice(rows, first, first + 10)]
    # Prose can have numbers in the right fields by chance. A real CTM also has ";;" comments, or repeats the
    # recording's name in the first field and has fractional times.
    names = [row[1] for row in sample if row]
    repeats, has_fraction = len(set(names)) < len(names), any("." in row[3] + row[4] for row in sample if row)
    commented = any(line.startswith(";;") for line in lines[: rows[first][0]])
    if 2 * len(names) <= len(sample) or not (commented or (repeats and has_fraction)):
        return None
    recordings: dict[str, dict[str, list[RawWord]]] = {}
    in_alternative = False
    for at, line in rows[first:]:
        if not (row := _CTM_ROW.fullmatch(line)):
            raise UnreadableError(f"line {at + 1} of this CTM is cut off or damaged")
        recording, channel, start, duration, text, _, speaker = row.groups()
        if text.upper() in ("<ALT_BEGIN>", "<ALT>", "<ALT_END>"):
            in_alternative = text.upper() == "<ALT>"
        elif not in_alternative and text not in _NO_WORDS:
            times = times_from_duration(number_to_seconds(start), number_to_seconds(duration))
            word = RawWord(text, *times, None if speaker in ("NA", "unknown") else speaker)
            recordings.setdefault(recording, {}).setdefault(channel, []).append(word)
    title, passages = split_header([line for _, line in rows[:first]], may_be_speech=False)
    for recording, channels in recordings.items():
        found = _passages_of_recording(channels, recording if len(recordings) > 1 else "Channel")
        passages += [replace(found[0], joint=Joint.TURN), *found[1:]]
    return assemble_transcript(passages, title)


def _passages_of_recording(channels: dict[str, list[RawWord]], name: str) -> list[Passage]:
    """Merges a recording's channels by time. If there are several, each channel counts as a speaker."""
    return merge_by_time(
        replace(passage, speaker=passage.speaker or (f"{name} {channel}" if len(channels) > 1 else None))
        for channel, words in channels.items()
        for passage in group_into_utterances(words)
    )


def parse_stm(lines: Sequence[str]) -> Transcript | None:
    """Reads NIST's STM: a line for each segment, with its recording, channel, speaker, times and text."""
    recordings: dict[str, list[re.Match[str]]] = {}
    above = []
    for line in lines:
        if row := _STM_ROW.fullmatch(line):
            recordings.setdefault(row[1], []).append(row)
        elif line.strip()[:2] not in ("", ";;"):
            above.append(line)
            if recordings or len(above) > 3:
                return None
    if not any(rows[1:] for rows in recordings.values()):
        return None
    title, passages = split_header(above)
    for rows in recordings.values():
        spoken = (row for row in rows if row[5].strip().lower() != _UNSCORED)
        passages += merge_by_time(
            passage_from_segment(row[5], (), row[2], number_to_seconds(row[3]), number_to_seconds(row[4]))
            for row in spoken
        )
    return assemble_transcript(passages, title)
