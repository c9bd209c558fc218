"""Telling the lines of a text that are not running speech: lists, headings and indexes."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

import regex

from engine.text.marks import ends_sentence
from engine.text.words import TOKEN

_NUMBER = r"\d{1,3}(?:\.\d{1,2})*|[A-Za-z]|[ivx]{2,5}|[IVX]{2,5}"
_MARKER = regex.compile(
    rf"""\s* (?:
        (?: (?P<dash> [-–—] ) | [•◦▪■●○‣·*+☐☑✓→] | \#{{1,6}}
          | (?P<initial> [A-Za-z] \. ) | (?:{_NUMBER}) [.)] | \( (?:{_NUMBER}) \) | \[ \d{{1,3}} \]
          | \d{{1,2}} \  [-–—] | \d{{1,2}} (?: \. \d{{1,2}} )+ (?= \s+ \p{{Lu}}\p{{Ll}} )
          | (?: Step | Item | Point | Fig\. | Figure | Table ) \  \d{{1,2}} [:.]
        ) \s+ (?=\S)
        | \d{{1,2}} [.)] (?= \p{{Lu}}\p{{Ll}} )
    )""",
    regex.VERBOSE,
)
"""What opens an item of a list, or a numbered heading."""
_PAGE_AND_LINE = regex.compile(r"(?<![\w:])\d{1,4}:\d{1,2}(?![\d:])[\d,;–-]*")
_ENDS_IN_A_PAGE = regex.compile(r"(?<=\S)[\s.]\d{1,4}(?:[–-]\d{1,4})?f{0,2}[,;]? ?$")
_INNER_END = regex.compile(r"\p{Ll}{3}[.?!] ")
_SHORT, _LONGEST_ITEM = 12, 60
"""In words. A heading is short. An item that is longer than the second is a numbered paragraph of speech."""
_LONGEST_ENTRY, _FEWEST_ENTRIES = 4, 6
"""An index has at most so many words before each reference, and at least so many references."""
_FEWEST_CAPTIONS = 3
"""So many lines of capitals in a row are captions or shouting, and no headings."""


@dataclass(frozen=True, slots=True)
class Line:
    """One paragraph of a text. It is not empty."""

    text: str
    has_speaker: bool = False
    """It follows a speaker's name, so it is no heading."""
    is_timed: bool = False
    """It has times in a recording, so it was said."""

    @property
    def length(self) -> int:
        return len(self.text.split())

    @property
    def is_finished(self) -> bool:
        return ends_sentence(self.text) or self.text.rstrip().endswith((":", "…", ")", "]"))


def unspoken_parts(lines: Sequence[Line]) -> Iterator[tuple[int, int, int]]:
    """For each stretch that is not running speech: its line's number, and its start and end in that line."""
    prose = [line for line in lines if line.length > _LONGEST_ENTRY and not _MARKER.match(line.text)]
    is_punctuated = 2 * sum(line.is_finished for line in prose) > len(prose)
    found = dict(_indexes(lines)) | dict(_items(lines, is_punctuated))
    for number in _headings(lines, set(found), is_punctuated):
        found[number] = (0, len(lines[number].text))
    return ((number, *found[number]) for number in sorted(found) if not lines[number].is_timed)


def list_markers(lines: Sequence[str]) -> list[regex.Match[str] | None]:
    """What opens each line as an item. "B." is an initial, unless there is an "A." or a "C." too."""
    markers = [_MARKER.match(line) for line in lines]
    letters = {ord(marker["initial"][0]) for marker in markers if marker and marker["initial"]}
    has_roman = any(marker and marker[0].strip().lower() == "ii." for marker in markers)

    def is_initial(marker: regex.Match[str]) -> bool:
        if not marker["initial"] or (has_roman and marker["initial"][0] in "ivxIVX"):
            return False
        letter = ord(marker["initial"][0])
        return letters.isdisjoint((letter - 1, letter + 1))

    return [None if marker and is_initial(marker) else marker for marker in markers]


def _items(lines: Sequence[Line], is_punctuated: bool) -> Iterator[tuple[int, tuple[int, int]]]:
    """A list's items. Of one that runs on as speech does, only the marker."""
    markers = list_markers([line.text for line in lines])
    for number, (line, marker) in enumerate(zip(lines, markers, strict=True)):
        if marker is None:
            continue
        has_neighbour = any(markers[max(number - 1, 0) : number]) or any(markers[number + 1 : number + 2])
        body = line.text[marker.end() :]
        is_bare = not is_punctuated and (body.islower() or body.isupper()) and not ends_sentence(body)
        length = len(body.split())
        if marker["dash"]:
            # A dash also opens a line of dialogue.
            is_announced = number > 0 and lines[number - 1].text.endswith(":")
            if (
                (has_neighbour or is_announced)
                and not line.has_speaker
                and length <= (3 if is_bare else _LONGEST_ITEM)
            ):
                yield number, (0, len(line.text))
        elif has_neighbour or not line.has_speaker:
            runs_on = length > (_SHORT if is_bare else _LONGEST_ITEM)
            yield number, (0, marker.end() if runs_on else len(line.text))


def _indexes(lines: Sequence[Line]) -> Iterator[tuple[int, tuple[int, int]]]:
    """A court record's word index, however its lines were joined, and lines that each end in a page."""
    text = "\n".join(line.text for line in lines)
    starts = list(accumulate((len(line.text) + 1 for line in lines), initial=0))
    for start, end in _runs_of_references(text):
        for number in range(bisect_right(starts, start) - 1, bisect_right(starts, end)):
            line = lines[number].text
            first, last = max(start - starts[number], 0), min(end - starts[number], len(line))
            first = first if len(line[:first].split()) > _LONGEST_ENTRY else 0
            last = last if len(line[last:].split()) > _LONGEST_ENTRY else len(line)
            yield number, (first, last)

    def is_entry(number: int) -> bool:
        line = lines[number]
        return not line.has_speaker and line.length <= _SHORT and bool(_ENDS_IN_A_PAGE.search(line.text))

    for are_entries, run in groupby(range(len(lines)), is_entry):
        if are_entries and len(numbers := list(run)) >= 3:
            yield from ((number, (0, len(lines[number].text))) for number in numbers)


def _runs_of_references(text: str) -> Iterator[tuple[int, int]]:
    runs: list[list[tuple[int, int]]] = []
    for reference in _PAGE_AND_LINE.finditer(text):
        if not runs or len(TOKEN.findall(text, runs[-1][-1][1], reference.start())) > _LONGEST_ENTRY:
            runs.append([])
        runs[-1].append(reference.span())
    return ((run[0][0], run[-1][1]) for run in runs if len(run) >= _FEWEST_ENTRIES)


def _headings(lines: Sequence[Line], listed: set[int], is_punctuated: bool) -> Iterator[int]:
    """Short lines that stand out from the speech around them. `listed` are the lines of lists and indexes."""
    captions = _captions(lines)
    follows_an_end = True
    for number, line in enumerate(lines):
        if number in listed:
            follows_an_end = True
            continue
        words, is_last = line.text.split(), number + 1 == len(lines)
        if line.has_speaker or len(words) > _SHORT or len(lines) == 1:
            is_heading = False
        elif not any(map(str.isalpha, line.text)):
            is_heading = True  # A page number or a rule.
        elif line.text.isupper():
            is_heading = number not in captions and not line.text.endswith(".")
        elif words[0].islower() or ends_sentence(line.text) or _INNER_END.search(line.text):
            is_heading = False
        else:
            in_title_case = len(words) > 1 and not any(word.islower() for word in words if len(word) > 3)
            in_title_case &= words[-1].istitle() or words[-1].isdigit()
            goes_on = not is_last and lines[number + 1].text[0].islower()
            stands_apart = is_punctuated and follows_an_end and not goes_on and not is_last
            is_heading = (in_title_case and not is_last) or stands_apart or number + 1 in listed
        if is_heading:
            yield number
        follows_an_end = is_heading or line.is_finished


def _captions(lines: Sequence[Line]) -> set[int]:
    """The lines in capitals that don't stand out, since the text or their neighbours are in capitals too."""
    sizes = [len(line.text) for line in lines if line.text.isupper()]
    if 3 * sum(sizes) > 2 * sum(len(line.text) for line in lines):
        return set(range(len(lines)))
    runs = groupby(range(len(lines)), lambda number: lines[number].text.isupper())
    in_capitals = (list(run) for is_upper, run in runs if is_upper)
    # The title of a court record or of an interview may take several lines too.
    return {number for run in in_capitals if len(run) >= _FEWEST_CAPTIONS and run[0] for number in run}
