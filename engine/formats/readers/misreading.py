"""Looks for signs that a file was misread: text that was dropped, and markup or labels left in the speech."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from engine.formats.readers.parts.header import reads_like_speech
from engine.formats.readers.parts.names import could_be_name
from engine.formats.readers.parts.outcome import Reading, describe_left_out, quote_names
from engine.formats.readers.prose.label_forms import (
    INLINE_LABEL,
    alternate_like_speakers,
    could_be_label_without_colon,
)
from engine.transcript.model import Transcript

_SAMPLE_LENGTH = 200_000
"""How many characters of the speech are checked. This is ample to reveal a misread layout."""
_MARKUP = re.compile(
    r"</[a-zA-Z][\w:]{0,20}>|<[a-zA-Z][\w:]{0,20}(?: [\w:-]{1,20}=|\s?/>)|<br>|&(?:[a-z]{2,6}|#\d{2,5});"
    r"|\\[a-z]{2,20}\{|\{\\[a-z]+|\*\*\w[^*\n]{0,60}\*\*|\]\(https?:|\[/[a-z]{1,8}\]|'''|\"\w{1,20}\": [\"\d]"
)
_STAMP = re.compile(
    r"\d{1,2}:\d\d[:.]\d\d(?:[.,:;-]\d{1,3})?|^\W?\d{1,2}[:.]\d\d\b|^\W?\d+\.\d+\W+\d+\.\d+"
    r"|\(\d\d:\d\d\)",
    re.M,
)
_NOTE_WITH_TIME = re.compile(r"[\[(][^\W\d][^\[\]()\n]{2,40}\d\d[\])]")
"""Matches a note such as "[inaudible 00:12:03]". Its time is not a timestamp that a reader missed."""
_LABEL = re.compile(
    r"[\W_]{0,3}([^\W_][^:\t\n]{0,39}?)(?:[\])>*_]{0,2} ?(?:[:：\t|>=~/\\;]|[-–—]+ |  )|[\])>]|(?<![.,?!])$)"
)
_SEPARATOR = re.compile(r"\t|\||[;,](?! )")
_WORD = re.compile(r"[^\W\d_]+")


def with_misreading_warnings(reading: Reading) -> Reading:
    """Adds a warning to `reading.doubts` if markup, table rows, times or labels remain in the speech."""
    text = _NOTE_WITH_TIME.sub(
        "…", "\n".join(reading.prose_lines)[:_SAMPLE_LENGTH] or _sample_of_speech(reading.transcript)
    )
    lines = [line for line in text.split("\n") if line.strip()]
    doubts = []
    if len(markup := _MARKUP.findall(text)) > 2:
        doubts.append(f"markup such as {quote_names(markup[:1])} is left in the speech")
    widths = Counter(len(_SEPARATOR.findall(line)) for line in lines)
    if any(width and count > 2 and 2 * count > len(lines) for width, count in widths.items()):
        doubts.append("the speech looks like the rows of a table")
    stamps = _STAMP.findall(text)
    if len(stamps) > 2 and 20 * len(stamps) > len(lines):
        doubts.append(f"times such as {quote_names(stamps[:1])} are left in the speech")
    speakers = [turn.speaker for turn in reading.transcript.turns if turn.speaker]
    if len(set(speakers)) > max(0.8 * len(speakers), 11):
        doubts.append("nearly every turn has a speaker of its own, so some of these may not be names")
    labels = _repeated_labels(lines, bool(speakers)) or ([] if speakers else _repeated_first_words(lines))
    if labels:
        doubts.append(f"repeated labels are left in the speech: {quote_names(labels)}")
    choices = None if reading.labels is None else tuple(dict.fromkeys([*reading.labels, *labels]))
    return replace(reading, doubts=(*reading.doubts, *doubts), labels=choices)


def describe_dropped_lines(lines: Sequence[str], transcript: Transcript) -> tuple[str, ...]:
    """Returns a `Reading.left_out` entry that lists the input lines missing from the transcript.

    A line is missing if none of its words reached a turn, a speaker's name or the title.
    """
    missing = Counter(_WORD.findall("\n".join(lines)))
    kept = (transcript.title or "", *(turn.text for turn in transcript.turns))
    missing.subtract(Counter(_WORD.findall("\n".join(kept))))
    names = set(_WORD.findall(" ".join({turn.speaker or "" for turn in transcript.turns})))
    if not any(count > 0 and word not in names for word, count in missing.items()):
        return ()
    dropped = []
    for line in lines:
        words = [word for word in _WORD.findall(line) if word not in names]
        if words and all(missing[word] > 0 for word in words):
            missing.subtract(words)
            dropped.append(line)
    return describe_left_out("line", dropped)


def _sample_of_speech(transcript: Transcript) -> str:
    texts, size = [], 0
    for turn in transcript.turns:
        texts.append("".join(block.text for block in islice(turn.blocks, _SAMPLE_LENGTH // 1000)))
        if (size := size + len(texts[-1])) > _SAMPLE_LENGTH:
            break
    return "\n".join(texts)


def _repeated_labels(lines: Sequence[str], has_speakers: bool) -> list[str]:
    """Returns the short labels that keep starting lines or sentences, if they look like missed speakers."""
    heads = filter(None, (_LABEL.match(line, 0, 60) for line in lines))
    counts = Counter(head[1].strip() for head in heads if _is_speaker_label(head, has_speakers))
    counts.update(
        label for line in lines for label in INLINE_LABEL.findall(line) if could_be_label_without_colon(label)
    )
    repeated = {label: count for label, count in counts.most_common(40) if count > 1}
    total = sum(repeated.values())
    return list(repeated) if total > 2 and 25 * total > len(lines) else []


def _repeated_first_words(lines: Sequence[str]) -> list[str]:
    """Returns the first words of the lines, if a few words start most lines and alternate like speakers.

    Such words may be speaker labels in a layout that no reader recognised.
    """
    words = [word[0] for line in lines if (word := _WORD.search(line, 0, 24))]
    counts = Counter(
        word for word in words if not reads_like_speech(word) and word.lower() not in ("the", "and")
    )
    common = {word: count for word, count in counts.most_common(6) if count > 1}
    opening = [word for word in words if word in common]
    return (
        list(common)
        if 5 * len(opening) > 3 * len(lines) and alternate_like_speakers(opening, len(lines))
        else []
    )


def _is_speaker_label(head: re.Match[str], has_speakers: bool) -> bool:
    """Whether a match of `_LABEL` looks like a speaker's name.

    If speakers were already found, a word alone on a line is taken for a short answer instead.
    """
    name = head[1].strip()
    if name.isdecimal():
        return False
    if head.end(1) == head.end():
        return not has_speakers and could_be_label_without_colon(name)
    return (
        could_be_name(name)
        if ":" in head[0]
        else could_be_label_without_colon(name if has_speakers else name.title())
    )
