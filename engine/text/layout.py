"""Finds the lines of a text that are not running speech: lists, headings, indexes and verse."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from statistics import median

import regex

from engine.text.marks import ends_sentence
from engine.text.words import TOKEN

_NUMBER = r"\d{1,3}(?:\.\d{1,2})*|[A-Za-z]|[ivx]{2,5}|[IVX]{2,5}"
_AFTER_A_QUANTITY = "of|or|and|to|people|percent|(?:second|minute|hour|day|week|month|year|time)s?"
_LIST_MARKER = regex.compile(
    rf"""\s* (?:
        (?: (?: [-*] \ )? \[ [ xX✓] \] | (?P<dash> [-–—] ) | [•◦▪■●○‣·*+☐☑☒✓→] | \#{{1,6}}
          | \d{{1,2}} (?: \.- | \.?[ºª] ) | Q \d{{1,2}} [a-z]? (?: [.:)] | (?= \s+ \p{{Lu}} ) )
          | [Qq]? (?P<count> \d{{1,3}} ) (?! \ [-–—] | \ (?:{_AFTER_A_QUANTITY}) \b )
          | (?P<initial> [A-Za-z] \. ) | (?:{_NUMBER}) [.)] | \( (?:{_NUMBER}) \) | \[ \d{{1,3}} \]
          | \d{{1,2}} \  [-–—] | \d{{1,2}} (?: \. \d{{1,2}} )+ (?= \s+ \p{{Lu}}\p{{Ll}} )
          | (?: Step | Item | Point | Fig\. | Figure | Table ) \  \d{{1,2}} [:.]
        ) \s+ (?=\S)
        | \d{{1,2}} [.)] (?= \p{{Lu}}\p{{Ll}} )
    )""",
    regex.VERBOSE,
)
"""Matches the bullet or number that opens a list item or a numbered heading."""
_PAGE_AND_LINE = regex.compile(r"(?<![\w:])\d{1,4}:\d{1,2}(?![\d:])[\d,;–-]*")
_PAGES = r"(?P<page>\d{1,4})(?:[–:-]\d{1,4})?f{0,2}"
_INDEX_ENTRY = regex.compile(
    rf"\s*(?P<term>\S.*?)(?:(?P<gap>,?[\s.…]+){_PAGES}(?:[,; ]+{_PAGES})*[,;]?|(?P<gap>[,.] )(?=[Ss]ee ))"
    r"(?:\.? ?[Ss]ee .+)?\s*"
)
_LOG_ENTRY = regex.compile(r"\s*(?P<time>\d{1,2}(?::\d\d){1,2})\s+(?:[-–] )?\p{L}[^:]*")
_DEFINITION = regex.compile(r"(?P<term>\S+(?: \S+){0,2}) [-–—=] \S.*")
_WORD_TYPICAL_OF_SPEECH = regex.compile(
    r"(?i)\b(?:i|im|you|he|she|it|we|they|me|is|was|were|yes|yeah|so|well|okay|um|uh|then"
    r"|ich|du|wir|sie|ja|je|tu|nous|vous|oui|ik|jij|wij|hij|yo|tú|sí|io|sì|eu|você|sim)\b"
)
"""Matches words that are common in speech and rare in lists."""
_SENTENCE_END_WITHIN_LINE = regex.compile(r"\p{Ll}{3}[.?!] ")
_SHORT_LINE_WORDS = 12
"""The most words in a heading, an index entry or a line of verse."""
_MAX_LIST_ITEM_WORDS = 60
"""The most words in a list item. A longer item is treated as a numbered paragraph of speech."""
_MAX_WORDS_BETWEEN_REFERENCES = 4
"""The most words between two page:line references in a court record's word index."""
_MIN_WORD_INDEX_REFERENCES = 6
"""The fewest page:line references in a row that make a court record's word index."""
_FEWEST_LINES = 3
"""The fewest consecutive lines that make an index, a log, a glossary or a stanza."""
_MIN_TAPE_LOG_SECONDS = 60
"""The least median gap, in seconds, between the entries of a tape log (a timed list of topics).

A short line that covers so much time must be a summary, not speech.
"""
_MIN_ALL_CAPS_SPEECH_LINES = 3
"""At least this many consecutive ALL CAPS lines are treated as captions or shouting, not as headings."""


@dataclass(frozen=True, slots=True)
class Line:
    """One non-empty paragraph of a text."""

    text: str
    has_speaker: bool = False
    """Whether the line follows a speaker's name, which rules out a heading."""
    is_timed: bool = False
    """Whether the line has times in a recording, which shows that it was spoken."""
    opens_turn: bool = False
    """Whether the line is the first of its turn. In text without speakers, it follows an empty line."""

    @property
    def word_count(self) -> int:
        return len(self.text.split())

    @property
    def has_final_punctuation(self) -> bool:
        return ends_sentence(self.text) or self.text.rstrip().endswith((":", "…", ")", "]"))


def unspoken_parts(lines: Sequence[Line]) -> Iterator[tuple[int, int, int]]:
    """Yields (line number, start, end) for each heading, list item or other span that is not speech."""
    texts = [line.text for line in lines]
    markers, entries = list_markers(texts), index_line_numbers(texts)
    non_prose = (
        entries | _verse_line_numbers(lines) | {number for number, marker in enumerate(markers) if marker}
    )
    prose = [
        line
        for number, line in enumerate(lines)
        if line.word_count > _MAX_WORDS_BETWEEN_REFERENCES and number not in non_prose
    ]
    is_punctuated = (
        sum(line.word_count if line.has_final_punctuation else -line.word_count for line in prose) > 0
    )
    wholly_unspoken = [number for number in entries if not lines[number].has_speaker]
    if is_punctuated:
        wholly_unspoken += (
            number
            for run in _runs_of_lines(len(lines), lambda at: _looks_like_verse_or_address(lines[at]), 2)
            for number in run
        )
    found = dict(_word_index_spans(lines)) | dict(_list_item_spans(lines, markers, is_punctuated))
    for number in (*wholly_unspoken, *_heading_line_numbers(lines, {*found, *entries}, is_punctuated)):
        found[number] = (0, len(texts[number]))
    return ((number, *found[number]) for number in sorted(found) if not lines[number].is_timed)


def list_markers(lines: Sequence[str]) -> list[regex.Match[str] | None]:
    """Returns the match of each line's bullet or list number, or None if it has none.

    A letter such as "B." is a marker only if another line has "A." or "C.". Otherwise it is an initial.
    """
    markers = [_LIST_MARKER.match(line) for line in lines]
    letters = {ord(marker["initial"][0]) for marker in markers if marker and marker["initial"]}
    has_roman = any(marker and marker[0].strip().lower() == "ii." for marker in markers)

    def is_initial(marker: regex.Match[str]) -> bool:
        if not marker["initial"] or (has_roman and marker["initial"][0] in "ivxIVX"):
            return False
        letter = ord(marker["initial"][0])
        return letters.isdisjoint((letter - 1, letter + 1))

    def is_quantity(number: int, marker: regex.Match[str]) -> bool:
        """Whether a line's leading number is a quantity, as in "3 dogs", rather than a list number.

        It is a list number only if an adjacent line continues the numbering.
        """
        if not marker["count"]:
            return False
        value = int(marker["count"])
        above = markers[number - 1] if number else None
        below = markers[number + 1] if number + 1 < len(markers) else None
        opens_section = below is not None and below[0].lstrip().startswith(f"{value}.")
        return not (
            _number_in_marker(above) == value - 1 or _number_in_marker(below) == value + 1 or opens_section
        )

    return [
        None if marker and (is_initial(marker) or is_quantity(number, marker)) else marker
        for number, marker in enumerate(markers)
    ]


def index_line_numbers(lines: Sequence[str]) -> set[int]:
    """Returns the indices of the lines that belong to an index, table of contents, glossary or tape log."""
    found = tape_log_line_numbers(lines)
    for entries in _runs_of_matching_lines(lines, _INDEX_ENTRY):
        if _is_index(list(entries.values())):
            found.update(entries)
    for entries in _runs_of_matching_lines(lines, _DEFINITION):
        terms = [entry["term"] for entry in entries.values()]
        if len(set(terms)) == len(terms) and not _many_read_like_speech(terms):
            found.update(entries)
    return found


def tape_log_line_numbers(lines: Sequence[str]) -> set[int]:
    """Returns the indices of the lines of a tape log: a timed list of topics, such as "12:40 First job"."""
    found = set[int]()
    for entries in _runs_of_matching_lines(lines, _LOG_ENTRY):
        times = [entry["time"].split(":")[::-1] for entry in entries.values()]
        seconds = [sum(int(field) * 60**place for place, field in enumerate(time)) for time in times]
        texts = [entry[0] for entry in entries.values()]
        is_sparse = median(after - before for before, after in pairwise(seconds)) >= _MIN_TAPE_LOG_SECONDS
        if is_sparse and not _many_read_like_speech(texts) and not any(map(ends_sentence, texts)):
            found.update(entries)
    return found


def _runs_of_lines(length: int, belongs: Callable[[int], object], fewest: int = 1) -> Iterator[list[int]]:
    """Yields the runs of at least `fewest` consecutive line numbers for which `belongs` is true."""
    runs = (list(run) for is_member, run in groupby(range(length), lambda at: bool(belongs(at))) if is_member)
    return (run for run in runs if len(run) >= fewest)


def _runs_of_matching_lines(
    lines: Sequence[str], form: regex.Pattern[str]
) -> Iterator[dict[int, regex.Match[str]]]:
    """Yields each run of short lines that match `form`, as a map from line number to match."""
    short = (
        (at, line)
        for at, line in enumerate(lines)
        if len(line) < 200 and len(line.split()) <= _SHORT_LINE_WORDS
    )
    matches = {at: match for at, line in short if (match := form.fullmatch(line))}
    return ({at: matches[at] for at in run} for run in _runs_of_lines(len(lines), matches.get, _FEWEST_LINES))


def _many_read_like_speech(texts: Sequence[str]) -> bool:
    """Whether more than a third of the texts have a word that is typical of speech, such as "I" or "yeah"."""
    return 3 * sum(_WORD_TYPICAL_OF_SPEECH.search(text) is not None for text in texts) > len(texts)


def _number_in_marker(marker: regex.Match[str] | None) -> int | None:
    """Returns the first number in a list marker: 2 for "2.1"."""
    figures = regex.search(r"\d+", marker[0]) if marker else None
    return int(figures[0]) if figures else None


def _is_index(entries: Sequence[regex.Match[str]]) -> bool:
    """Whether lines that end in numbers form an index or a table of contents.

    They do if the numbers are set off by dots, commas or wide gaps, or if the terms or the numbers are
    sorted.
    """
    terms = [entry["term"].lower() for entry in entries]
    if all(len(entry["gap"]) > 2 for entry in entries):
        return True
    if _many_read_like_speech(terms):
        return False
    pages = [int(page) for entry in entries for page in entry.captures("page")[:1]]
    is_set_off = 2 * sum(entry["gap"] != " " for entry in entries) > len(entries)
    return is_set_off or (max(pages) < 1000 and (terms == sorted(terms) or pages == sorted(pages)))


def _looks_like_verse_or_address(line: Line) -> bool:
    """Whether the line looks like part of a poem, an address or a list of names."""
    text = line.text.lstrip()
    if (
        line.has_speaker
        or line.word_count > _SHORT_LINE_WORDS
        or line.has_final_punctuation
        or _SENTENCE_END_WITHIN_LINE.search(text)
    ):
        return False
    return text[0].isalnum() and not (text[0].islower() or text.isupper() or text.islower())


def _verse_line_numbers(lines: Sequence[Line]) -> set[int]:
    """Returns the indices of the lines in turns that look entirely like verse.

    Verse often lacks punctuation, so these lines are ignored when judging whether the text is punctuated.
    """
    starts = [number for number, line in enumerate(lines) if line.opens_turn]
    turns = (
        range(start, end) for start, end in pairwise([*starts, len(lines)]) if end - start >= _FEWEST_LINES
    )
    return {
        number
        for turn in turns
        if all(_looks_like_verse_or_address(lines[at]) for at in turn)
        for number in turn
    }


def _list_item_spans(
    lines: Sequence[Line], markers: Sequence[regex.Match[str] | None], is_punctuated: bool
) -> Iterator[tuple[int, tuple[int, int]]]:
    """Yields (line index, span) for each list item. If an item is speech, the span covers only its bullet."""
    for run in _runs_of_lines(len(lines), lambda at: markers[at]):
        marked = {at: marker for at in run if (marker := markers[at])}
        bodies = [lines[at].text[marker.end() :] for at, marker in marked.items()]
        lengths = [len(body.split()) for body in bodies]
        lacks_marks = not is_punctuated and 2 * sum(map(ends_sentence, bodies)) < len(run)
        lacks_marks_and_case = lacks_marks and 2 * sum(
            body.islower() or body.isupper() for body in bodies
        ) > len(run)
        is_speech = lacks_marks_and_case and max(lengths) > _SHORT_LINE_WORDS
        if all(marker["dash"] for marker in marked.values()):
            # A leading dash may open a line of dialogue, not a list item.
            above = lines[run[0] - 1] if run[0] else None
            has_colon = above is not None and above.text.endswith(":")
            has_title = above is not None and _looks_like_verse_or_address(above)
            is_speech |= lacks_marks and not has_colon and _many_read_like_speech(bodies)
            is_speech |= lacks_marks_and_case and not (has_colon or has_title) and median(lengths) > 3
            is_speech |= len(run) == 1 and not has_colon
        elif len(run) == 1 and lines[run[0]].has_speaker:
            continue
        elif all(marker["count"] for marker in marked.values()):
            # A number with no dot or bracket may be a turn's number or a spoken answer, not a list marker.
            if any(lines[at].has_speaker for at in run[1:]):
                continue
            is_speech |= lacks_marks_and_case and _many_read_like_speech(bodies)
        for (at, marker), length in zip(marked.items(), lengths, strict=True):
            is_spoken_item = is_speech or length > _MAX_LIST_ITEM_WORDS
            if not (marker["dash"] and (is_spoken_item or lines[at].has_speaker)):
                yield at, (0, marker.end() if is_spoken_item else len(lines[at].text))


def _word_index_spans(lines: Sequence[Line]) -> Iterator[tuple[int, tuple[int, int]]]:
    """Yields (line index, span) for a court record's word index, even if its lines were run together."""
    text = "\n".join(line.text for line in lines)
    starts = list(accumulate((len(line.text) + 1 for line in lines), initial=0))
    for start, end in _runs_of_references(text):
        for number in range(bisect_right(starts, start) - 1, bisect_right(starts, end)):
            line = lines[number].text
            first, last = max(start - starts[number], 0), min(end - starts[number], len(line))
            first = first if len(line[:first].split()) > _MAX_WORDS_BETWEEN_REFERENCES else 0
            last = last if len(line[last:].split()) > _MAX_WORDS_BETWEEN_REFERENCES else len(line)
            yield number, (first, last)


def _runs_of_references(text: str) -> Iterator[tuple[int, int]]:
    """Yields the start and end offset of each long, dense run of page:line references, such as "12:4"."""
    runs: list[list[tuple[int, int]]] = []
    for reference in _PAGE_AND_LINE.finditer(text):
        if (
            not runs
            or len(TOKEN.findall(text, runs[-1][-1][1], reference.start())) > _MAX_WORDS_BETWEEN_REFERENCES
        ):
            runs.append([])
        runs[-1].append(reference.span())
    return ((run[0][0], run[-1][1]) for run in runs if len(run) >= _MIN_WORD_INDEX_REFERENCES)


def _heading_line_numbers(lines: Sequence[Line], listed: set[int], is_punctuated: bool) -> Iterator[int]:
    """Yields the indices of the headings, which are short lines that stand out from the speech around them.

    `listed` holds the indices of the lines already known to be in a list or an index.
    """
    captions = _all_caps_speech_lines(lines)
    follows_an_end = True
    for number, line in enumerate(lines):
        if number in listed:
            follows_an_end = True
            continue
        words, is_last = line.text.split(), number + 1 == len(lines)
        if line.has_speaker or len(words) > _SHORT_LINE_WORDS or len(lines) == 1:
            is_heading = False
        elif not any(map(str.isalpha, line.text)):
            is_heading = True  # A page number or a horizontal line.
        elif line.text.isupper():
            is_heading = number not in captions and not line.text.endswith(".")
        elif ends_sentence(line.text) or _SENTENCE_END_WITHIN_LINE.search(line.text):
            is_heading = False
        elif words[0].islower():
            is_alone = line.opens_turn and not is_last and lines[number + 1].opens_turn
            is_heading = (
                is_punctuated and follows_an_end and is_alone and not _many_read_like_speech([line.text])
            )
            is_heading = (
                is_heading and lines[number + 1].has_final_punctuation and not line.text.endswith(",")
            )
        else:
            in_title_case = len(words) > 1 and not any(word.islower() for word in words if len(word) > 3)
            in_title_case &= words[-1].istitle() or words[-1].isdigit()
            next_line_continues = not is_last and lines[number + 1].text[0].islower()
            stands_apart = is_punctuated and follows_an_end and not next_line_continues and not is_last
            is_heading = (in_title_case and not is_last) or stands_apart or number + 1 in listed
        if is_heading:
            yield number
        follows_an_end = is_heading or line.has_final_punctuation


def _all_caps_speech_lines(lines: Sequence[Line]) -> set[int]:
    """Returns the indices of ALL CAPS lines that are speech, not headings.

    They are speech if most of the text is in capitals, or if several consecutive lines are.
    """
    sizes = [len(line.text) for line in lines if line.text.isupper()]
    if 3 * sum(sizes) > 2 * sum(len(line.text) for line in lines):
        return set(range(len(lines)))
    runs = _runs_of_lines(len(lines), lambda number: lines[number].text.isupper(), _MIN_ALL_CAPS_SPEECH_LINES)
    # Skip a run at the very start of the text, which is probably a title of several lines.
    return {number for run in runs if run[0] for number in run}
