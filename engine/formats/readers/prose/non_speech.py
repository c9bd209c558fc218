"""Removes what surrounds the speech: a court record's cover, certificate and index, and Fathom's notes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from engine.formats.readers.parts.clock import CLOCK
from engine.formats.readers.parts.names import looks_like_name, split_label
from engine.formats.readers.parts.outcome import describe_left_out
from engine.formats.readers.parts.passages import ends_full_sentence

_PAGE_AND_LINE = re.compile(r"(?<![\w:])(\d{1,4}):(\d{1,2})(?![\d:])")
_HEADWORD = re.compile(r"\s*([^\W\d_]\S*)(?: \S+){0,2}?\s+(?:[\[(]\d+[\])][\s-]+)?\d{1,4}:\d")
_INDEX_HEADING = re.compile(r"(?i)\W*(?:\w|\d+|(?:word )?index|concordance|[^\W\d]\S* [\[(]\d+[\])])?\W*")
_WORD = re.compile(r"[^\W\d_]{2,}")
_FEWEST_HEADWORDS = 5
_CERTIFICATE = re.compile(r"(?:COURT)?(?:REPORTERS?|TRANSCRIBERS?)?CERTIFICAT(?:E|ION)(?:OF[A-Z]{1,40})?")
_LONGEST_COVER, _LONGEST_CERTIFICATE = 600, 120
"""How many of a court record's first lines may be its cover, and of its last lines its certificate."""

_FATHOM_LINK = re.compile(r"\s*VIEW RECORDING - \d.{0,200}")
_FATHOM_HEADING = re.compile(rf"^@?({CLOCK}) -(?: (\S.{{0,79}}?))?[ \t]*$", re.MULTILINE)
_FATHOM_NOTE = re.compile(
    r"^[ \t]*([A-Z][A-Z ]{2,30}: .{0,600}?)\n? - WATCH(?::[ \t]*(?:https?://\S+)?|[ \t]*$)", re.MULTILINE
)


@dataclass(frozen=True)
class Trimmed:
    lines: Sequence[str]
    left_out: tuple[str, ...] = ()
    title: str | None = None


def trim_non_speech(lines: Sequence[str]) -> Trimmed:
    """Removes the material around the speech, and lists what was removed in `left_out`."""
    return _without_fathom_notes(lines) or without_cover_pages(lines)


def without_cover_pages(lines: Sequence[str]) -> Trimmed:
    """Removes a court record's cover pages, reporter's certificate and word index."""
    index = _start_of_index(lines)
    certificate = _start_of_certificate(lines[:index])
    start = _end_of_cover(lines[:certificate])
    parts = {
        "the cover pages": start > 0,
        "the reporter's certificate": certificate < index,
        "the word index": index < len(lines),
    }
    left_out = tuple(name for name, is_there in parts.items() if is_there)
    return Trimmed(lines[start:certificate] if left_out else lines, left_out)


def _end_of_cover(lines: Sequence[str]) -> int:
    """Returns the index of the first line after a court record's cover pages, or 0 if there are none.

    The cover has the heading "APPEARANCES", and it ends at the heading "PROCEEDINGS".
    """
    headings = [_letters_of_line(line) for line in lines[:_LONGEST_COVER]]
    if "APPEARANCES" not in headings:
        return 0
    appearances = headings.index("APPEARANCES")
    return headings.index("PROCEEDINGS", appearances) + 1 if "PROCEEDINGS" in headings[appearances:] else 0


def _start_of_certificate(lines: Sequence[str]) -> int:
    for at in range(max(len(lines) - _LONGEST_CERTIFICATE, 1), len(lines)):
        if _CERTIFICATE.fullmatch(_letters_of_line(lines[at])):
            below = lines[at + 1 :]
            labels = [label for line in below if (label := split_label(line.strip(" \t0123456789"))[0])]
            is_spoken = len(set(labels)) < len(labels)
            if not is_spoken and any("certify" in line.lower() for line in below):
                return at
    return len(lines)


def _letters_of_line(line: str) -> str:
    """Keeps only a line's letters: "12  A P P E A R A N C E S" gives "APPEARANCES"."""
    return "".join(filter(str.isalpha, line[:200]))


def _start_of_index(lines: Sequence[str]) -> int:
    """Returns the line at which a court record's word index starts, or `len(lines)` if there is no index.

    The index comes last, and has entries with page and line numbers, such as "harbour 12:4 31:17".
    """
    start = len(lines)
    for at in reversed(range(len(lines))):
        line = lines[at].strip()
        references = len(_PAGE_AND_LINE.findall(line))
        if len(_WORD.findall(line)) > 6 + references or (ends_full_sentence(line) and not references):
            break
        if references and not ends_full_sentence(line) and not looks_like_name(split_label(line)[0] or ""):
            start = at
    entries = lines[start:]
    headwords = [match[1].casefold() for line in entries if (match := _HEADWORD.match(line, 0, 200))]
    places = [(int(page), int(row)) for line in entries for page, row in _PAGE_AND_LINE.findall(line)]
    # Speaker headings such as "Ana 12:04" look like index entries. But in an index the words are unique and
    # alphabetical, and the numbers often jump back.
    in_order = sum(one < other for one, other in pairwise(headwords))
    jumps_back = sum(other < one for one, other in pairwise(places))
    is_index = len(set(headwords)) >= max(_FEWEST_HEADWORDS, 0.8 * len(headwords))
    if not (is_index and in_order >= 0.7 * len(headwords) and 5 * jumps_back >= len(headwords)):
        return len(lines)
    while start and _INDEX_HEADING.fullmatch(lines[start - 1]):
        start -= 1
    return start if any(map(str.strip, lines[:start])) else len(lines)


def _without_fathom_notes(lines: Sequence[str]) -> Trimmed | None:
    """Removes the notes that the Fathom meeting app adds, or returns None if the file isn't from Fathom.

    Fathom puts a link below the title, and notes such as "ACTION ITEM: ... - WATCH" within the speech.
    """
    top = list(islice((at for at, line in enumerate(lines) if line.strip()), 2))
    link = next((at for at in top if _FATHOM_LINK.fullmatch(lines[at])), None)
    if link is None:
        return None
    text = "\n".join(lines[link + 1 :])
    left_out = "the link to the recording", *describe_left_out("note", _FATHOM_NOTE.findall(text))
    title = lines[top[0]].strip() if top[0] < link else None
    speech = _FATHOM_HEADING.sub(_heading_to_speaker_label, _FATHOM_NOTE.sub("", text))
    return Trimmed(speech.split("\n"), left_out, title)


def _heading_to_speaker_label(heading: re.Match[str]) -> str:
    """Rewrites "@0:04 - iPhone" as "iPhone (0:04):". The colon marks even an odd name as a speaker."""
    return f"{heading[2]} ({heading[1]}):" if heading[2] else f"({heading[1]})"
