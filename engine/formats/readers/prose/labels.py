"""Finds the speaker's name and the time at the start of each line of a typed transcript.

A single line is ambiguous ("Note: ...", "10:30 suits me"), so each line is judged against the whole file.
"""

import re
from collections.abc import Collection, Set
from dataclasses import dataclass, replace
from itertools import pairwise

from engine.formats.readers.parts.clock import CLOCK, parse_time_span
from engine.formats.readers.parts.header import has_document_type_word, is_date
from engine.formats.readers.parts.names import (
    could_be_name,
    is_generic_speaker_label,
    is_surely_person_name,
    looks_like_name,
    speakers_among,
    split_label,
)
from engine.formats.readers.parts.passages import ends_full_sentence
from engine.formats.readers.prose.false_speakers import LabelUse, find_false_speakers
from engine.formats.readers.prose.headings import bare_name, find_headings
from engine.formats.readers.prose.label_forms import (
    Split,
    alternate_like_speakers,
    find_label_splitter,
    splitter_for_chosen_labels,
)
from engine.text.layout import tape_log_line_numbers

_SPAN = rf"{CLOCK}(?: {{0,3}}(?:-->|[-–—]) {{0,3}}{CLOCK})?"
_STAMP = rf"(?:\[ ?{_SPAN} ?\]|\({_SPAN}\))"
_STAMP_FIRST = re.compile(rf"({_STAMP}):?\s*(?:[-–] )?")
_CLOCK_FIRST = re.compile(rf"({_SPAN})(?:\s+(?:[-–] )?|$)")
_NAME_FIRST = re.compile(rf"(\S.{{0,79}}?)(?: ?:)?[ \t\xa0]{{1,8}}({_STAMP})(?: ?:\s*|\s+|$)")
_NAME_AND_CLOCK = re.compile(rf"(\S.{{0,79}}?)([ \t\xa0]{{1,12}})({_SPAN})(?::?$|:\s+|\s{{2,}}|\t)")
_TEAMS_HEADING = re.compile(rf"(\S.{{0,79}}?)[ \xa0]{{3}}({CLOCK})(?![\d:]) ?")
_STET_STAMP = re.compile(r"\[(?:0|[1-9]\d*)(?::\d\d){1,2}\] ")
_NAME_LIKE_A_DATE = re.compile(rf"[A-Za-z]{{3,6}}\s{{2,}}{CLOCK}")
"""Matches a line such as "April  0:04", which is a speaker and a time and not a date."""
_BULLET = re.compile(r"(?:>>+|[-•*])\s*")
"""Matches the `>>` that live captioners put before a name, or a dash or bullet."""
_LABEL_WITH_TURN_NUMBER = re.compile(r"([^\W\d_]{1,12})[._-]?\d{1,5}")
_HAS_CLOCK = re.compile(r"\d:\d\d")


@dataclass(frozen=True, slots=True)
class Line:
    """A line of the file, split into its text and any speaker and times at its start."""

    text: str
    speaker: str | None = None
    begins: float | None = None
    ends: float | None = None
    ambiguous: bool = False
    """Whether the time may be speech, as in "10:30 suits me", because nothing marks it as a timestamp."""
    has_stet_timestamp: bool = False
    """Whether the line starts with a timestamp written as in Stet's own exports: `[0:04] `."""

    @property
    def has_stet_timestamp_only(self) -> bool:
        """Whether the line starts with a timestamp as in Stet's exports, but with no speaker."""
        return self.has_stet_timestamp and self.speaker is None

    @property
    def has_speaker_or_time(self) -> bool:
        return self.speaker is not None or self.begins is not None


def _strip_turn_numbers(lines: list[str]) -> list[str]:
    """Removes the "1. ", "2. " before the turns, if they count from 1 and most precede a time or a name."""
    numbered: dict[int, str] = {}
    for at, line in enumerate(lines):
        if line.startswith(number := f"{len(numbered) + 1}. ") and not (at and lines[at - 1]):
            numbered[at] = line.removeprefix(number)
    heads = [
        _split_off_time(rest).has_speaker_or_time or looks_like_name(split_label(rest)[0] or "")
        for rest in numbered.values()
    ]
    if not heads or 2 * sum(heads) <= len(heads) or sum(map(bool, lines[: min(numbered)])) > 1:
        return lines
    return [numbered.get(at, line) for at, line in enumerate(lines)]


def label_lines(lines: list[str], known: Set[str]) -> list[Line]:
    """Splits the speaker and the times off each line. Labels in `known` are always taken for speakers."""
    parsed = _take_bare_names_as_speakers(_split_off_times(lines := _strip_turn_numbers(lines)))
    if sum(bool(line.speaker) for line in parsed) < len(headings := find_headings(lines)):
        for at, (name, times, rest) in headings.items():
            parsed[at] = Line(rest, name, *times)
    labels = _strip_numbers_from_labels(
        [(None, line.text) if line.speaker else _split_off_label(line.text) for line in parsed]
    )
    if sum(line.speaker is not None for line in parsed) > sum(label is not None for label, _ in labels) / 2:
        # Speakers are named in headings such as "Ana 0:04", so accept only those same names before a colon.
        speakers = {line.speaker for line in parsed if line.speaker is not None}
    else:
        pairs = zip(parsed, labels, strict=True)
        timed = any(line.begins is not None or _STAMP_FIRST.match(rest) for line, (_, rest) in pairs)
        spoken = _labels_of_speech_lines(parsed, [label for label, _ in labels])
        speakers = set() if not timed and _labels_are_prose(labels) else speakers_among(spoken, timed=timed)
        speakers -= _false_speakers(parsed, labels, speakers)
    speakers |= known
    found = [
        _line_with_speaker(line, label, rest)
        if label and label in speakers
        else _split_off_unspaced_label(line, speakers)
        for line, (label, rest) in zip(parsed, labels, strict=True)
    ]
    named = sum(line.speaker is not None for line in found)
    if 2 * named < sum(bool(line.text) for line in found):
        texts = ["" if line.speaker else line.text for line in parsed]
        other = list(map(form, texts)) if (form := find_label_splitter(texts)) else []
        if sum(label is not None for label, _ in other) > 2 * named:
            both = zip(found, other, strict=True)
            return [_line_with_speaker(line, label, rest) if label else line for line, (label, rest) in both]
    return found


def label_chosen_speakers(lines: list[str], speakers: Collection[str]) -> list[Line]:
    """Like `label_lines`, but only the labels in `speakers`, which the user chose, are taken for speakers."""
    parsed = [
        Line(text) if line.speaker and line.speaker not in speakers else line
        for text, line in zip(lines, _split_off_times(_strip_turn_numbers(lines)), strict=True)
    ]
    pairs = zip(
        parsed, map(splitter_for_chosen_labels(speakers), (line.text for line in parsed)), strict=True
    )
    return [
        _line_with_speaker(line, label, rest) if label and not line.speaker else line
        for line, (label, rest) in pairs
    ]


def _split_off_label(text: str) -> tuple[str | None, str]:
    bullet = _BULLET.match(text)
    label, rest = split_label(text[bullet.end() :] if bullet else text)
    return (label, rest) if label else (None, text)


def _false_speakers(parsed: list[Line], labels: list[Split], speakers: Set[str]) -> set[str]:
    """Returns the labels in `speakers` that are formatted unlike the rest and never appear with a time."""
    uses, timed, above, wrapped = [], set(), Line(""), 0
    for line, (label, rest) in zip(parsed, labels, strict=True):
        in_mid_sentence = above.text[-1:].isalnum() or above.text.endswith(",")
        if label and label in speakers:
            uses.append(LabelUse(label, not rest, in_mid_sentence))
            if (
                line.has_speaker_or_time
                or (above.has_speaker_or_time and not above.text)
                or _STAMP_FIRST.match(rest)
            ):
                timed.add(label)
        elif in_mid_sentence and line.text[:1].islower():
            wrapped += 1
        if line.text or line.has_speaker_or_time:
            above = line
    return find_false_speakers(uses, is_wrapped=wrapped > max(2, len(uses) / 4)) - timed


def _strip_numbers_from_labels(labels: list[Split]) -> list[Split]:
    """Strips the turn numbers that some corpora put in their labels: "A.1", "B.2", "A.3"."""
    names = [label for label, _ in labels if label]
    counted = [_LABEL_WITH_TURN_NUMBER.fullmatch(name) for name in names]
    stems = {match[0]: match[1] for match in counted if match}
    if len(stems) < len(names) or not alternate_like_speakers(list(stems.values()), len(names)):
        return labels
    return [(stems.get(label or ""), rest) for label, rest in labels]


def _split_off_unspaced_label(line: Line, speakers: Set[str]) -> Line:
    """Splits off a known speaker's label that has no space after its colon, as in "I:Q2"."""
    label, colon, rest = line.text.partition(":")
    return _line_with_speaker(line, label, rest) if colon and not line.speaker and label in speakers else line


def _labels_are_prose(labels: list[tuple[str | None, str]]) -> bool:
    """Whether the labels are just the starts of sentences, as in "Rome: a fine city."

    The sign is a lower-case letter after every colon, where speech would start with a capital.
    """
    names = [label for label, _ in labels if label]
    filled = [(label, rest) for label, rest in labels if rest]
    written = all(ends_full_sentence(rest) and rest[0].islower() == bool(label) for label, rest in filled)
    return (
        written
        and len(set(names)) == len(names) < len(filled)
        and not any(map(is_generic_speaker_label, names))
    )


def _labels_of_speech_lines(parsed: list[Line], labels: list[str | None]) -> list[str | None]:
    """Returns the label (or None) of each line of speech, skipping a short header and wrapped lines."""
    stamped = [
        label for line, label in zip(parsed, labels, strict=True) if line.text and line.has_speaker_or_time
    ]
    if stamped and stamped[0] and all(line.has_stet_timestamp for line in parsed if line.has_speaker_or_time):
        # Stet's exports put a blank line between turns. A timestamp without a blank line above it therefore
        # starts a paragraph, not a turn.
        rows = zip([Line(""), *parsed], parsed, labels, strict=False)
        stamped = [
            label for above, line, label in rows if line.has_speaker_or_time and (label or not above.text)
        ]
    if 2 * stamped.count(None) < len(stamped) >= (len(labels) - labels.count(None)) / 2:
        return stamped
    spoken, before = [], ""
    for line, label in zip(parsed, labels, strict=True):
        wrapped = (
            label is None
            and not line.has_speaker_or_time
            and 24 <= len(before) <= 160
            and not ends_full_sentence(before)
        )
        if line.text and not wrapped:
            spoken.append(label)
        before = line.text
    header = next((index for index, label in enumerate(spoken[:4]) if label), 0)
    short = all(len(line.text) < 80 and not ends_full_sentence(line.text) for line in parsed[:header])
    return spoken[header:] if short and len(set(spoken) - {None}) > 1 else spoken


def _line_with_speaker(line: Line, speaker: str, rest: str) -> Line:
    if line.begins is None and (stamp := _STAMP_FIRST.match(rest)):
        return Line(rest[stamp.end() :], speaker, *parse_time_span(stamp[1]))
    return replace(line, text=rest, speaker=speaker)


def _split_off_times(lines: list[str]) -> list[Line]:
    logged = tape_log_line_numbers(lines)
    parsed = [Line(line) if at in logged else _split_off_time(line) for at, line in enumerate(lines)]
    if _times_are_timestamps([line for line in parsed if line.text or line.has_speaker_or_time]):
        return parsed
    return [Line(text) if line.ambiguous else line for text, line in zip(lines, parsed, strict=True)]


def _times_are_timestamps(filled: list[Line]) -> bool:
    """Whether the times in ambiguous lines are timestamps, and not speech such as "10:30 suits me"."""
    ambiguous = [line for line in filled if line.ambiguous]
    alone = not any(line.text for line in ambiguous)
    if alone and len(ambiguous) == 1 and _is_single_timed_turn(filled):
        return True
    times = [line.begins for line in (filled if alone else ambiguous) if line.begins is not None]
    if len(times) < 2 or sum(after < before for before, after in pairwise(times)) > len(times) // 10:
        return False
    # Spoken times of day, such as 10:30, tend to be multiples of five, whereas timestamps start near 0:00.
    if not alone and times[0] >= 60 and (len(times) < 3 or all(time % 5 == 0 for time in times)):
        return False
    return 3 * len(times) >= len(filled) or (
        times[0] < 300 and any(line.begins is not None for line in filled[:4])
    )


def _is_single_timed_turn(filled: list[Line]) -> bool:
    """Whether the file's only time heads a turn, with a name beside or above it and speech below."""
    for above, line in pairwise([Line(""), *filled[:-1][:4]]):
        if line.ambiguous:
            # A name on the time's line must have two words, to rule out a Bible verse such as "John 3:16".
            is_verse = line.speaker is not None and " " not in line.speaker
            return not is_verse and _is_bare_person_name(line.speaker or above.text)
    return False


def _is_bare_person_name(text: str) -> bool:
    return _is_bare_name(text) and is_surely_person_name(text) and not has_document_type_word(text)


def _take_bare_names_as_speakers(parsed: list[Line]) -> list[Line]:
    """Takes names without a colon for speakers, if most timestamps have such a name beside or above them."""
    filled = [index for index, line in enumerate(parsed) if line.text or line.has_speaker_or_time]
    stamped = [at for at in filled if parsed[at].begins is not None and parsed[at].speaker is None]
    followed = {at for at, after in pairwise(filled) if not parsed[after].has_speaker_or_time}
    beside = {at: at for at in stamped if at in followed}
    above = {
        at: before
        for before, at in pairwise(filled)
        if at in beside and not parsed[at].text and not parsed[before].has_speaker_or_time
    }
    # The line after a lone timestamp is its speech, however short, and not the name for the next timestamp.
    speech = {
        after for at, after in pairwise(filled) if parsed[at].has_speaker_or_time and not parsed[at].text
    }
    for places in (beside, {at: name for at, name in above.items() if name not in speech}):
        headings = {at: name for at, name in places.items() if _is_bare_name(parsed[name].text)}
        names = [parsed[name].text for name in headings.values()]
        if 2 * len(names) > len(stamped) and (
            len(names) > 1 or is_generic_speaker_label(names[0]) or _is_bare_person_name(names[0])
        ):
            for (at, place), name in zip(headings.items(), names, strict=True):
                time, parsed[place] = parsed[at], Line("")
                parsed[at] = replace(time, text="", speaker=bare_name(name))
            break
    return parsed


def _is_bare_name(text: str) -> bool:
    """Whether the text is only a name, with no colon and no sentence-ending punctuation."""
    return looks_like_name(text) and ":" not in text and not ends_full_sentence(text)


def _split_off_time(line: str) -> Line:
    """Splits a timestamp off the start of a line, with the speaker's name if that precedes the time."""
    if not _HAS_CLOCK.search(line, 0, 120):
        return Line(line)
    if match := _STAMP_FIRST.match(line):
        return Line(
            line[match.end() :],
            None,
            *parse_time_span(match[1]),
            has_stet_timestamp=bool(_STET_STAMP.match(line)),
        )
    if match := _CLOCK_FIRST.match(line):
        sure = match[1].count(":") > 1 and match[1].startswith("0")
        return Line(line[match.end() :], None, *parse_time_span(match[1]), ambiguous=not sure)
    if is_date(line) and not _NAME_LIKE_A_DATE.fullmatch(line):
        return Line(line)
    if (match := _NAME_FIRST.match(line)) and ":" not in match[1]:
        rest, colon = line[match.end() :], ":" in match[0].replace(match[2], "")
        if could_be_name(match[1]) if colon else not rest and looks_like_name(match[1]):
            return Line(rest, bare_name(match[1]), *parse_time_span(match[2]))
    if (match := _NAME_AND_CLOCK.match(line)) and ":" not in match[1]:
        rest, set_off = line[match.end() :], match[2] != " "
        if looks_like_name(match[1]) or (set_off and not rest and could_be_name(match[1])):
            sure = is_generic_speaker_label(match[1]) or (set_off and (not rest or match[3].startswith("0")))
            return Line(rest, bare_name(match[1]), *parse_time_span(match[3]), ambiguous=not sure)
    if (match := _TEAMS_HEADING.match(line)) and looks_like_name(match[1]) and ":" not in match[1]:
        return Line(line[match.end() :], match[1], *parse_time_span(match[2]))
    return Line(line)
