"""Reads Google Meet transcripts, including those that follow Gemini's meeting notes."""

import re
from collections.abc import Sequence

from engine.formats.readers.parts.header import is_date
from engine.formats.readers.parts.names import split_label
from engine.formats.readers.prose import script
from engine.transcript.model import Transcript

_STAMP = re.compile(r"\d\d:\d\d:\d\d")
_TRANSCRIPT_WORD = r"Tran?s[ck]ri[pzç]\w{1,5}"
"""Matches "Transcript" in the languages that Meet uses: Transcription, Transkript, Trascrizione."""
_TITLE = re.compile(rf"(.{{1,200}}) [-–] {_TRANSCRIPT_WORD}")
_HEADING = re.compile(rf"\W{{0,3}}{_TRANSCRIPT_WORD}")
_END = re.compile(r"(?:Transcription|Meeting) ended after \d\d?:\d\d:\d\d\W*")
_END_IN_ANY_LANGUAGE = re.compile(
    rf"(?i)(?:\w{{1,3}} )?{_TRANSCRIPT_WORD} [^:]{{1,40}} \d\d:\d\d:\d\d[^:]{{0,20}}"
)
_NOTICE = "This editable transcript was computer generated"


def parse(lines: Sequence[str]) -> Transcript | None:
    lines = [line.strip() for line in lines]
    filled = [at for at, line in enumerate(lines) if line]
    stamp = next((at for at in filled if _STAMP.fullmatch(lines[at])), None)
    top = filled[:12] if stamp is None else [at for at in filled if at < stamp]
    titles = [match[1] for at in top if (match := _TITLE.fullmatch(lines[at]))]
    heading_lines = [at for at in top if _HEADING.fullmatch(lines[at]) or _TITLE.fullmatch(lines[at])]
    end = next((at for at in reversed(filled) if _END.fullmatch(lines[at])), None)
    if end is None and titles:
        end = next((at for at in filled[-3:] if _END_IN_ANY_LANGUAGE.fullmatch(lines[at])), None)
    has_meet_footer = end is not None or any(line.startswith(_NOTICE) for line in lines)
    if not has_meet_footer and not (titles and (len(heading_lines) > 1 or top[-1] == heading_lines[-1])):
        return None
    body = [
        line
        for line in lines[heading_lines[-1] + 1 if heading_lines else 0 : end]
        if not line.startswith(_NOTICE)
    ]
    body = [line for line in body if line]
    if body[:1] == ["Attendees"]:
        body = body[2:]
    names = {label for line in body if (label := split_label(line)[0])}
    found = script.parse(body, names if has_meet_footer else set(), merge_repeats=True)
    if found is None or not any(turn.speaker for turn in found.turns):
        return None
    first = next(
        (lines[at] for at in top[:3] if heading_lines and at < heading_lines[0] and not is_date(lines[at])),
        None,
    )
    return Transcript(found.turns, titles[-1] if titles else found.title or first)
