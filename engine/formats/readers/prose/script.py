"""Reads scripts: text whose lines start with a speaker, a time or both (`Ana: ...`, `[00:01:02] ...`)."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from itertools import groupby

from engine.formats.readers.parts.clock import CLOCK, parse_time_span
from engine.formats.readers.parts.header import find_header_fields, split_header
from engine.formats.readers.parts.names import is_generic_speaker_label
from engine.formats.readers.parts.passages import Joint, Passage, assemble_transcript, ends_full_sentence
from engine.formats.readers.prose.aliases import unify_speaker_names
from engine.formats.readers.prose.label_forms import split_lines_at_inline_labels
from engine.formats.readers.prose.labels import Line, label_chosen_speakers, label_lines
from engine.formats.readers.prose.line_numbers import without_line_numbers
from engine.formats.readers.prose.plain import unwrap_lines, wrap_width
from engine.formats.readers.prose.stamps import AFTER_SPEECH_MARK, standardise_stamps
from engine.transcript.model import Transcript

_INLINE_STAMP = re.compile(rf"(\[{AFTER_SPEECH_MARK}?{CLOCK}\]|\[{CLOCK} - {CLOCK}\](?<=\.\d{{3}}\]))")
_SECTION_MARKER = re.compile(
    r"(?:START|BEGINNING|END) OF [A-Z\d ,.#]+"
    r"|(?:BEGIN|END) (?:TAPE|SIDE|TRACK|INTERVIEW|RECORDING)[A-Z\d ,.#]*"
    r"|(?i:[\[(](?:start|beginning|end) of (?:the )?"
    r"(?:interview|tape|track|side|disc|recording|audio|file|session|transcript)\b[^\[\]()]*[\])])"
    r"|(?:(?:CROSS|DIRECT|REDIRECT)[- ])?EXAMINATION|BY M[RS]S?\. [A-Z'’ -]+:"
    r"|(?:ORAL|REBUTTAL) ARGUMENT OF [A-Z.,'’ -]+|ON BEHALF OF [A-Z.,'’ -]*(?:PETITION|RESPOND|APPELL)[A-Z]+"
    r"|\(?(?i:begin|beginn|start|end|ende|schluss|schluß|aanvang|sluiting|début|fin)(?: der Sitzung)?"
    r" ?: \d\d?[.:h] ?\d\d(?: ?(?i:uhr|uur|h|[ap]\.?m))?\.?\)?"
)
"""Matches the section markers of archives, courts and parliaments, such as "END OF TAPE 1"."""
_OVERLAP = re.compile(r"//(?:([^\s:/][^:/\n]{0,40}):)?")


def parse(
    lines: Sequence[str],
    speakers: Set[str] = frozenset(),
    *,
    merge_repeats: bool = False,
    only_known: bool = False,
) -> Transcript | None:
    """Parses lines with speaker labels or timestamps, or returns None if they have neither.

    `speakers` are labels known to be names. With `only_known`, no other label is taken for a name. With
    `merge_repeats`, a repeat of the same name continues the turn instead of starting a new one.
    """
    lines = without_line_numbers(lines) or lines
    lines = standardise_stamps([line.strip(" \t") if line.strip() else "" for line in lines])
    lines = ["" if len(line) < 80 and _SECTION_MARKER.fullmatch(line) else line for line in lines]
    header_title, header_length = find_header_fields(lines)
    lines = split_lines_at_inline_labels(lines[header_length:], speakers if only_known else ())
    parsed = (
        label_chosen_speakers(lines, speakers)
        if only_known
        else unify_speaker_names(label_lines(lines, speakers))
    )
    first = next((index for index, line in enumerate(parsed) if line.has_speaker_or_time), None)
    if first is None:
        first = next((index for index, line in enumerate(lines) if _INLINE_STAMP.search(line)), None)
        if first is None:
            return None
        while first and parsed[first - 1].text:
            first -= 1
    lines = [line.text for line in parsed[:first]]
    title, above = split_header(lines)
    if first == 2 and lines[0] and not lines[1] and parsed[first].has_stet_timestamp and len(lines[0]) <= 200:
        title, above = lines[0], []
    if above:
        kept = {passage.text for passage in above}
        first = next(index for index, line in enumerate(lines) if line.strip() in kept)
    passages = _split_out_interjections(
        _apply_closing_stamps(_group_into_passages(parsed[first:], merge_repeats))
    )
    return assemble_transcript(passages, " – ".join(filter(None, (header_title, title))))


def _group_into_passages(lines: list[Line], merge_repeats: bool) -> Iterator[Passage]:
    entries: list[tuple[Line, list[str]]] = []
    for line in lines:
        if line.has_speaker_or_time or not entries:
            entries.append((line, []))
        entries[-1][1].append(line.text)
    runs = [[list(run) for filled, run in groupby(texts, bool) if filled] for _, texts in entries]
    width = wrap_width(run[1:] if len(run) > 2 else run for entry in runs for run in entry)
    speaker, pending_heading, follows_break, texts_before = None, None, False, [""]
    # In Stet's own exports, a turn with a timestamp and no name has no speaker. In other files, the previous
    # speaker continues.
    is_export = any(line.has_stet_timestamp and line.speaker for line in lines)
    for (head, texts), entry in zip(entries, runs, strict=True):
        if head.begins is None and pending_heading is not None:
            head = replace(head, begins=pending_heading.begins, ends=pending_heading.ends)
        continues_turn = merge_repeats and head.speaker == speaker
        speaker = (
            None
            if is_export and head.has_stet_timestamp_only and texts_before == [""]
            else head.speaker or speaker
        )
        texts_before = texts[-1:]
        if not entry:
            if head.speaker is None and head.begins is not None:
                yield Passage("", speaker, head.begins, joint=Joint.NOTHING)
            pending_heading, follows_break = head, follows_break or head.speaker is not None
            continue
        opens_turn = not continues_turn and bool(
            head.speaker or (pending_heading and pending_heading.speaker)
        )
        text = "\n".join(unwrap_lines(_pad_first_line(run, head, width), width).lstrip(" ") for run in entry)
        joint = Joint.TURN if opens_turn or (follows_break and speaker is None) else Joint.SPACE
        if joint is Joint.SPACE and (follows_break or (head.has_stet_timestamp_only and is_export)):
            joint = Joint.PARAGRAPH
        passage = Passage(text, speaker, head.begins, head.ends, joint=joint, is_cue=not opens_turn)
        yield from _split_at_inner_stamps(passage)
        pending_heading, follows_break = None, not texts[-1] and (ends_full_sentence(text) or len(text) > 200)


def _apply_closing_stamps(passages: Iterable[Passage]) -> list[Passage]:
    """Uses each timestamp that has no text after it as the end time of the previous passage.

    f4 and lyrics files put their timestamps after the speech. The timestamp also becomes the start of the
    next passage, unless that passage has its own.
    """
    found: list[Passage] = []
    stamp: Passage | None = None
    for passage in (*passages, Passage("", begins=-1.0)):
        if not passage.text.strip() and passage.begins is None:
            continue
        if stamp and stamp.begins is not None:
            # A timestamp on a line of its own starts the next line, instead of ending the previous one.
            heads_next = stamp.joint is Joint.NOTHING and passage.begins == stamp.begins
            last = found[-1] if found and not heads_next else None
            if last and last.ends is None and (last.begins or 0) <= stamp.begins:
                begins = 0.0 if last.begins is None and len(found) == 1 else last.begins
                found[-1] = replace(last, begins=begins, ends=stamp.begins)
            if passage.begins is None:
                passage = replace(passage, begins=stamp.begins)
        stamp = None if passage.text.strip() else passage
        if stamp is None:
            found.append(passage)
    return found


def _split_out_interjections(passages: list[Passage]) -> Iterator[Passage]:
    """Splits out the interjections that noScribe puts between slashes: "so we //S02: yes// left"."""
    speakers = {passage.speaker for passage in passages}
    interjector: str | None = None
    for passage in passages:
        interjector = None if passage.joint is Joint.TURN else interjector
        done = 0
        for mark in _OVERLAP.finditer(passage.text):
            if (mark[1] in speakers or is_generic_speaker_label(mark[1])) if mark[1] else interjector:
                text = passage.text[done : mark.start()].strip()
                yield replace(passage, text=text, speaker=interjector or passage.speaker)
                interjector, done = mark[1], mark.end()
        if done or interjector:
            passage = replace(
                passage, text=passage.text[done:].strip(), speaker=interjector or passage.speaker
            )
        yield passage


def _pad_first_line(run: list[str], head: Line, width: int | None) -> list[str]:
    """Pads a turn's first line by the width of its removed label, so that `unwrap_lines` sees it as full."""
    if width is None or run[0] is not head.text or not head.has_speaker_or_time:
        return run
    label = len(head.speaker or "") + 2 + (10 if head.begins is not None else 0)
    return [run[0].rjust(min(len(run[0]) + label, width)), *run[1:]]


def _split_at_inner_stamps(passage: Passage) -> Iterator[Passage]:
    """Splits a passage into cues at the timestamps inside its text."""
    first, *rest = _INLINE_STAMP.split(passage.text)
    if not rest:
        yield passage
        return
    if first.strip():
        is_over = passage.ends is not None and passage.ends <= (parse_time_span(rest[0])[0] or 0)
        yield replace(passage, text=first.rstrip(), ends=passage.ends if is_over else None)
    before, joint = first, Joint.SPACE if first.strip() else passage.joint
    for stamp, text in zip(rest[::2], rest[1::2], strict=True):
        if joint is Joint.SPACE and (before.rstrip(" ").endswith("\n") or text.lstrip(" ").startswith("\n")):
            joint = Joint.PARAGRAPH
        if AFTER_SPEECH_MARK in stamp and text.strip():
            yield Passage("", passage.speaker, *parse_time_span(stamp))
        yield Passage(text.strip(), passage.speaker, *parse_time_span(stamp), joint=joint, is_cue=True)
        before, joint = text, Joint.SPACE if text.strip() else joint
