"""Recognises the header above a transcript's speech, with its title, date, duration and similar fields."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from engine.formats.readers.parts.names import looks_like_name
from engine.formats.readers.parts.passages import Joint, Passage, ends_full_sentence

Entry = tuple[re.Match[str], list[str]]

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?)"
_DATE = re.compile(
    rf"(?i)(?:(?:date|time|duration|length|recorded|exported|created|generated)(?: on| at)?:? )?(?=.*\d)"
    rf"(?:[\d\s,:/.•·+-]|{_MONTH}|{_WEEKDAY}|(?<=[\d ])(?:[ap]m|st|nd|rd|th|at|utc|gmt|[hmstz]))++"
)
_FIELD = re.compile(
    r"(?i)(?:title|subject|topic): +(?P<title>\S.{0,200})|(?:date|time|duration|length): +(?=.*\d).{1,60}"
    r"|(?:location|place|project|file ?name|file|language|attendees|participants|present|speakers"
    r"|transcribed by|transcriber): +(?P<words>\S.{0,200})"
)
_PERSON_FIELD = re.compile(r"(?:Interviewe[re]|Moderator|Participant|Host|Guest):(?: +[A-Z][\w'’-]*){1,4}")
_ANY_FIELD = re.compile(r"([^\W\d_][^:\t]{1,39}):[ \t]+(\S.{0,119})")
_HORIZONTAL_RULE = re.compile(r"[-=_*]{3,}")
_DOCUMENT_TYPE_WORD = re.compile(
    r"(?i)\b(?:transcript(?:ion)?|interview|meeting|recording|episode|lecture|podcast|minutes|focus group"
    r"|session|notes|export|report)\b"
)
_PAST_TENSE_VERB = re.compile(r"\b(?:[a-z]{3,}ed|began|went|ran|took|had|did)\b")
_WORD_TYPICAL_OF_SPEECH = re.compile(
    r"(?i)\b(?:i|we|you|my|our|your|it|this|that|is|are|was|were|has|have|will|let|hello|hi|hey|welcome"
    r"|thanks?|good|okay|so|um|uh|yes|yeah|no)\b"
)


def is_date(line: str) -> bool:
    """Whether the line holds only a date, a time of day or a duration."""
    return len(line) <= 60 and bool(_DATE.fullmatch(line.strip()))


def is_horizontal_rule(line: str) -> bool:
    return bool(_HORIZONTAL_RULE.fullmatch(line.strip()))


def reads_like_speech(text: str) -> bool:
    """Whether the text has an English word that is typical of speech, such as "I", "yeah" or "thanks"."""
    return bool(_WORD_TYPICAL_OF_SPEECH.search(text))


def has_document_type_word(text: str) -> bool:
    """Whether the text contains a word typical of titles, such as "interview" or "meeting"."""
    return bool(_DOCUMENT_TYPE_WORD.search(text))


def could_be_title(line: str) -> bool:
    return len(line) <= 120 and len(line.split()) <= 16 and not line.endswith((".", "?", "!", ",", ":", "…"))


def is_surely_title(line: str, below: str) -> bool:
    """Whether the wording of a file's first line shows that it is a title. `below` is the next line."""
    if not could_be_title(line) or not line[:1].isupper() or _WORD_TYPICAL_OF_SPEECH.search(line):
        return False
    if line.isupper() and below.isupper():
        return bool(_DOCUMENT_TYPE_WORD.match(line))
    words = line.split()
    return bool(_DOCUMENT_TYPE_WORD.search(line) and not _PAST_TENSE_VERB.search(line)) or (
        len(words) > 1 and all(not w[0].islower() for w in words if len(w) > 3)
    )


def find_header_fields(lines: Sequence[str]) -> tuple[str | None, int]:
    """Finds a header of fields such as `Date: ...` at the top of the file.

    Returns the header's title, if any, and the number of lines that the header occupies.
    """
    filled = list(islice((at for at, line in enumerate(lines) if line), 12))
    heading = lines[filled[0]] if filled else ""
    is_headed = ":" not in heading and could_be_title(heading or ".") and not _is_speech_line(heading)
    title, end = heading if is_headed else None, 0
    for at in filled[is_headed:]:
        field = _FIELD.fullmatch(lines[at])
        if field and not _WORD_TYPICAL_OF_SPEECH.search(field["words"] or ""):
            title, end = field["title"] or title, at + 1
        elif not _PERSON_FIELD.fullmatch(lines[at]):
            break
        # A line such as "Interviewer: Ana" is part of the header only directly below another field. Anywhere
        # else it may be speech.
        elif end == at > 0:
            end += 1
    end = max(end, _end_of_cover_sheet(lines))
    return title if end else None, end


def _end_of_cover_sheet(lines: Sequence[str]) -> int:
    """Returns the index of the first line after a cover sheet, or 0 if there is no cover sheet.

    A cover sheet, in any language, is a list of `Field: short value` lines above the recurring speaker
    labels.
    """
    counts = Counter(line.partition(":")[0] for line in lines if ":" in line[:41])
    if sum(count > 1 for count in counts.values()) < 2:
        return 0
    end = fields = 0
    dated = False
    for at in islice((at for at, line in enumerate(lines) if line), 30):
        field = _ANY_FIELD.fullmatch(lines[at])
        if field is None:
            if (
                not could_be_title(lines[at])
                or _is_speech_line(lines[at])
                or counts[lines[at].partition(":")[0]] > 1
            ):
                break
        elif (
            ends_full_sentence(field[2])
            or field[2][0].islower()
            or reads_like_speech(field[2])
            or "[" in field[2]
        ):
            break
        elif counts[field[1]] == 1 and not field[1][-1].isdigit():
            end, fields, dated = at + 1, fields + 1, dated or any(map(str.isdigit, field[2]))
        elif not (looks_like_name(field[2]) and " " in field[2]):
            break
        elif end == at > 0:
            end += 1
    return end if fields > 1 and dated else 0


def split_header(
    lines: Sequence[str], *, may_be_speech: bool = True, titled: bool = False
) -> tuple[str | None, list[Passage]]:
    """Splits the lines above the first cue or speaker into a title and passages of speech.

    If `may_be_speech` is False, short title-like lines are dropped and only sentences are kept. If `titled`
    is True, the file already has a title, and none is looked for.
    """
    kept = [
        line.strip() for line in lines if line.strip() and not is_horizontal_rule(line) and not is_date(line)
    ]
    title = None
    if kept and not titled and could_be_title(kept[0]) and not (may_be_speech and _is_speech_line(kept[0])):
        title = kept.pop(0)
    speech = [line for line in kept if may_be_speech or not could_be_title(line)]
    return title, [Passage(line, joint=Joint.PARAGRAPH) for line in speech]


def split_entries(lines: Sequence[str], heading: re.Pattern[str]) -> tuple[list[str], list[Entry]]:
    """Groups the non-blank lines under the lines that match `heading`.

    Returns the lines above the first heading, and a list that pairs each heading's match with the lines below
    it.
    """
    above: list[str] = []
    entries: list[Entry] = []
    for line in filter(None, map(str.strip, lines)):
        if match := heading.fullmatch(line):
            entries.append((match, []))
        else:
            (entries[-1][1] if entries else above).append(line)
    return above, entries


def _is_speech_line(line: str) -> bool:
    if line[0].islower():
        return bool(_WORD_TYPICAL_OF_SPEECH.search(line)) or len(line.split()) > 4
    return (
        bool(_WORD_TYPICAL_OF_SPEECH.search(line))
        and not _DOCUMENT_TYPE_WORD.search(line)
        and not line.istitle()
    )
