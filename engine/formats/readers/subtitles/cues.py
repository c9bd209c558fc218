"""Converts subtitle cues to turns, handling tags, speaker names and lines repeated by scrolling captions."""

import html
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from engine.clock import padded_clock
from engine.formats.readers.parts.clock import LOOSE_CLOCK, clock_to_seconds
from engine.formats.readers.parts.names import looks_like_name, speakers_among, split_label
from engine.formats.readers.parts.outcome import Reading
from engine.formats.readers.parts.passages import (
    Joint,
    Passage,
    assemble_transcript,
    ends_full_sentence,
    slice_passage,
)
from engine.formats.readers.parts.timed_words import RawWord, match_times_to_text
from engine.formats.readers.prose.label_forms import Split, find_label_splitter, splitter_for_chosen_labels
from engine.transcript.model import Transcript

LITERAL = "<i></i>"
"""An invisible tag that Stet's exports put before speech that would be misread, such as "Note: ...".

It tells the reader to take the rest of the line literally.
"""

_LITERAL_LINE = re.compile(rf"(?:<v [^<>]*>|(?P<name>.+?): )?{LITERAL}")
# Matches only the tags that subtitles use, so that "a < b" and "<inaudible>" are kept as speech.
_TAG = re.compile(
    rf"<v(?:\.[^\s<>]*)?\s(?P<voice>[^<>]*)>|<(?P<clock>{LOOSE_CLOCK})>|<rt>[^<>]*</rt>"
    r"|</?(?:[bius]|[cv]|ruby|rt|em|strong)(?:\.[^\s<>]*)?>|</?(?:font|lang|span)(?:\s[^<>]*)?>|\{\\[^{}]*\}",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")
_NEW_SPEAKER = re.compile(r"(?:^|(?<=\s))>>+")
_HIGHLIGHTS = {tag: re.compile(rf"</?{tag}(?: [^<>]*)?>") for tag in ("u", "font", "b")}
_NOSCRIBE_CUE = re.compile(
    r"<v (?P<voice>[^<>]*)>\s*(?:(?P<name>[^:<>\[]{1,60}):|\[\d\d:\d\d:\d\d\]|(?<=<v >)\([^()]*\))\s*"
)
_NAME_LINE = re.compile(r"^\(([^<>]{1,80})\)\s*$")
_SPACES = re.compile(r"[ \t]+")
_MAX_WORD_SECONDS = 1.0
"""The longest duration given to a word, in seconds.

Captions give only a word's start, so without this limit a word would include the pause after it.
"""


@dataclass(frozen=True, slots=True)
class RawCue:
    begins: float
    ends: float | None
    lines: list[str]
    """The cue's lines, with their tags still in them."""
    is_literal: bool = False
    """Whether the cue has the `LITERAL` tag. If so, `Name:`, `>>` and repeated lines are kept as speech."""

    @property
    def is_instant(self) -> bool:
        """Whether the cue is too brief to see. YouTube uses such cues to hold a line before it scrolls."""
        return self.ends is not None and self.ends - self.begins < 0.05


@dataclass(slots=True)
class _CuePart:
    """One speaker's part of a cue. Each of `pieces` is a start time and the text spoken from then on."""

    cue: RawCue
    speaker: str | None = None
    opens_turn: bool = False
    pieces: list[tuple[float, str]] = field(default_factory=list)


def reading_from_cues(
    kind: str, cues: Sequence[RawCue], chosen: Collection[str], left_out: tuple[str, ...] = ()
) -> Reading:
    return Reading(transcript_from_cues(cues, None, (), chosen), kind, left_out, labels=())


def transcript_from_cues(
    cues: Sequence[RawCue], title: str | None, above: Sequence[Passage], chosen: Collection[str] = ()
) -> Transcript:
    """Builds a transcript from subtitle cues.

    `above` is any speech before the first cue. If the user has `chosen` labels, only those become speakers.
    """
    cues = _bracketed_names_to_voice_tags(
        list(map(_apply_literal_marks, _merge_highlighted_repeats(_apply_noscribe_name_cues(cues))))
    )
    timed = any(match["clock"] for cue in cues for line in cue.lines for match in _TAG.finditer(line))
    parts = [part for cue in _drop_scrolling_repeats(cues, timed) for part in _split_cue_by_speaker(cue)]
    found = [
        (passage, part.cue.is_literal) for part in parts if (passage := _part_to_passage(part, timed)).text
    ]
    has_voices = any(passage.speaker and not is_literal for passage, is_literal in found)
    passages = (
        (passage for passage, _ in found)
        if has_voices and not chosen
        else _take_speakers_from_labels(found, chosen)
    )
    return assemble_transcript(
        [*above, *(replace(p, text=p.text.replace("\n", " ")) for p in passages)], title
    )


def unescape_entities(text: str) -> str:
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text)


def _apply_literal_marks(cue: RawCue) -> RawCue:
    """Sets `is_literal` if every line has the `LITERAL` tag. A name before the tag becomes `<v Name>`."""
    if not all(map(_LITERAL_LINE.match, cue.lines)):
        return cue

    def name_to_voice_tag(match: re.Match[str]) -> str:
        return f"<v {html.escape(unescape_entities(match['name']))}>" if match["name"] else match[0]

    # Escape each brace, so that spoken text can't be taken for a styling tag such as {\an8}.
    lines = [_LITERAL_LINE.sub(name_to_voice_tag, line, 1).replace("{", "&#123;") for line in cue.lines]
    return replace(cue, lines=lines, is_literal=True)


def _apply_noscribe_name_cues(cues: Sequence[RawCue]) -> list[RawCue]:
    """Drops the extra cues in which noScribe stores pauses, timestamps and the names that its user typed.

    The typed names replace the original ones in the `<v Name>` tags of the remaining cues.
    """
    matches = [_NOSCRIBE_CUE.fullmatch(cue.lines[0]) if len(cue.lines) == 1 else None for cue in cues]
    kept, names = [], {}
    for cue, match, following in zip(cues, matches, [*cues[1:], None], strict=False):
        if match and (not match["voice"] or (following and following.begins == cue.begins)):
            if match["name"]:
                names[f"<v {match['voice']}>"] = f"<v {match['name']}>"
        elif names:
            lines = [_TAG.sub(lambda tag: names.get(tag[0], tag[0]), line) for line in cue.lines]
            kept.append(replace(cue, lines=lines))
        else:
            kept.append(cue)
    return kept


def _merge_highlighted_repeats(cues: Sequence[RawCue]) -> Iterator[RawCue]:
    """Merges karaoke-style cues, which repeat one text and highlight each word in turn, into timed words."""
    lines = [line for cue in cues for line in cue.lines if "<" in line]
    tag = next((tag for tag, rule in _HIGHLIGHTS.items() if any(map(rule.search, lines))), "u")
    for text, group in groupby(cues, key=lambda cue: _HIGHLIGHTS[tag].sub("", "\n".join(cue.lines))):
        run = list(group)
        marks = [(at, cue) for cue in run if (at := "\n".join(cue.lines).find(f"<{tag}")) >= 0]
        if len(marks) < 2:
            yield from run
            continue
        # If the highlight jumps back, the speaker has said the same words again, so start a new cue there.
        starts = [0, *(at for at in range(1, len(marks)) if marks[at][0] <= marks[at - 1][0])]
        for first, last in pairwise([*starts, len(marks)]):
            said = marks[first:last]
            edges = [*(at for at, _ in said), len(text)]
            timed = text[: edges[0]] + "".join(
                f"<{padded_clock(cue.begins, '.')}>{text[at:end]}"
                for (at, cue), end in zip(said, edges[1:], strict=True)
            )
            yield RawCue(said[0][1].begins, said[-1][1].ends, (timed if len(said) > 1 else text).split("\n"))


def _bracketed_names_to_voice_tags(cues: list[RawCue]) -> list[RawCue]:
    """Turns Google Meet's "(Name)" lines into `<v Name>` tags.

    This happens only if nearly every cue starts with such a line, which rules out notes like "(Laughter)".
    """
    named = sum(len(cue.lines) > 1 and bool(_NAME_LINE.fullmatch(cue.lines[0])) for cue in cues)
    if named < 2 or named < 0.9 * len(cues):
        return cues
    return [replace(cue, lines=[_NAME_LINE.sub(r"<v \1>", line) for line in cue.lines]) for cue in cues]


def _drop_scrolling_repeats(cues: Sequence[RawCue], timed: bool) -> Iterator[RawCue]:
    """Removes the repeats from scrolling captions, where each cue starts with the previous cue's end."""
    filled = [[line for line in cue.lines if line.strip()] for cue in cues]
    shown = [
        [] if cue.is_literal else [_TAG.sub("", line).strip() for line in lines]
        for cue, lines in zip(cues, filled, strict=True)
    ]
    repeat_counts = [0, *(_count_repeated_lines(before, lines) for before, lines in pairwise(shown))]
    scrolled = sum(0 < count < len(lines) for count, lines in zip(repeat_counts, shown, strict=False))
    has_instant_repeat = any(
        count and cue.is_instant for count, cue in zip(repeat_counts, cues, strict=False)
    )
    if not (has_instant_repeat or (scrolled >= (1 if timed else 2) and 4 * scrolled >= len(cues))):
        yield from cues
        return
    for cue, lines, count in zip(cues, filled, repeat_counts, strict=True):
        if count == len(lines) and not cue.is_instant and (count > 1 or _starts_with_blank_line(cue)):
            # A visible cue must add something, so keep its last line: the speaker really repeated it.
            count -= 1
        yield replace(cue, lines=lines[count:])


def _count_repeated_lines(before: list[str], lines: list[str]) -> int:
    return next((count for count in (3, 2, 1) if len(lines) >= count and before[-count:] == lines[:count]), 0)


def _starts_with_blank_line(cue: RawCue) -> bool:
    """Whether the cue is a blank line followed by text, which is how YouTube writes a new caption line."""
    return len(cue.lines) > 1 and not cue.lines[0].strip() and bool(cue.lines[1].strip())


def _split_cue_by_speaker(cue: RawCue) -> list[_CuePart]:
    parts, time = [_CuePart(cue)], cue.begins

    def add_text(text: str) -> None:
        text = unescape_entities(text)
        for index, piece in enumerate([text] if cue.is_literal else _NEW_SPEAKER.split(text)):
            if index:
                parts.append(_CuePart(cue, parts[-1].speaker, opens_turn=True))
            parts[-1].pieces.append((time, piece))

    marked_up, done = "\n".join(cue.lines), 0
    for tag in _TAG.finditer(marked_up):
        add_text(marked_up[done : tag.start()])
        done = tag.end()
        if tag["clock"]:
            time = clock_to_seconds(tag["clock"])
        elif tag["voice"] is not None:
            parts.append(_CuePart(cue, " ".join(unescape_entities(tag["voice"]).split()) or None))
    add_text(marked_up[done:])
    return parts


def _part_to_passage(part: _CuePart, timed: bool) -> Passage:
    """Converts a cue part to a passage.

    Line breaks are kept, because any line may start with a speaker's name.
    """
    # Strip no-break spaces from the ends of a line, where they are padding, but keep those within it.
    lines = "".join(piece for _, piece in part.pieces).split("\n")
    text = _SPACES.sub(" ", "\n".join(filter(None, map(str.strip, lines))))
    joint = Joint.TURN if part.opens_turn else Joint.SPACE
    passage = Passage(text, part.speaker, part.cue.begins, part.cue.ends, joint=joint, is_cue=True)
    if not timed or part.cue.ends is None:
        return passage
    pieces: list[tuple[float, str]] = []
    for time, piece in part.pieces:
        if pieces and pieces[-1][0] == time:
            pieces[-1] = (time, pieces[-1][1] + piece)
        elif piece.strip():
            pieces.append((time, piece))
    words = [
        RawWord(piece, begins, min(ends, begins + _MAX_WORD_SECONDS * len(piece.split())))
        for (begins, piece), (ends, _) in pairwise([*pieces, (part.cue.ends, "")])
    ]
    return replace(passage, words=match_times_to_text(text, words))


def _take_speakers_from_labels(
    passages: list[tuple[Passage, bool]], chosen: Collection[str]
) -> Iterator[Passage]:
    """Turns each `Name:` at the start of a line into a speaker.

    Each passage is paired with its cue's `is_literal` flag. Literal passages are passed through unchanged.
    """

    def labels_found_by(split: Callable[[str], Split]) -> list[str | None]:
        return [
            p.speaker if is_literal else split(p.text.partition("\n")[0])[0] for p, is_literal in passages
        ]

    split = splitter_for_chosen_labels(chosen) if chosen else _split_off_label
    labels = labels_found_by(split)
    speakers = set(chosen) or speakers_among(labels, timed=True)
    if not speakers and (
        form := _find_splitter_without_colon([p.text for p, is_literal in passages if not is_literal])
    ):
        split, labels = form, labels_found_by(form)
        speakers = set(filter(None, labels))
    # Zoom puts the name on every cue, so a cue without a name has no speaker. Human captioners give a name
    # only when the speaker changes, so there the previous speaker continues.
    every_cue_is_named = any(one in speakers and one == other for one, other in pairwise(labels))
    speaker = None
    for (passage, is_literal), first in zip(passages, labels, strict=True):
        if is_literal:
            speaker = passage.speaker
            yield passage
            continue
        if every_cue_is_named or passage.joint is Joint.TURN:
            speaker = None
        start = offset = 0
        for line in passage.text.split("\n"):
            label, rest = split(line)
            # Accept a name that isn't a known speaker only if speech follows it, and it comes after a
            # dialogue dash, after a finished sentence or at the start of the cue.
            may_start_turn = rest and (
                line.startswith("-") or not offset or ends_full_sentence(passage.text[: offset - 1])
            )
            if label in speakers or (
                label and may_start_turn and first in speakers and looks_like_name(label)
            ):
                yield replace(slice_passage(passage, start, offset), speaker=speaker)
                speaker, start = label, offset + len(line) - len(rest)
            offset += len(line) + 1
        yield replace(slice_passage(passage, start, offset), speaker=speaker)


def _find_splitter_without_colon(texts: Sequence[str]) -> Callable[[str], Split] | None:
    """Returns a function that splits off names written without a colon, as in "[Ana] text", or None.

    To rule out sound effects such as "[THUNDER]", a name must occur in the first three cues, and every name
    must be followed by speech.
    """
    lines = [text.replace("\n", " ") for text in texts]
    form = find_label_splitter(lines)
    labelled = [(at, rest) for at, (label, rest) in enumerate(map(form, lines)) if label] if form else []
    return form if labelled and labelled[0][0] < 3 and all(rest for _, rest in labelled) else None


def _split_off_label(line: str) -> tuple[str | None, str]:
    """Splits a line into its speaker label and the rest, ignoring a leading dialogue dash."""
    return split_label(line.removeprefix("-").lstrip())
