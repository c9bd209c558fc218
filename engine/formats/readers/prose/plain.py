"""Reads plain prose. Each block of lines between blank lines becomes a turn without a speaker."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from engine.formats.readers.parts.header import could_be_title, is_date, is_horizontal_rule, is_surely_title
from engine.formats.readers.parts.passages import Joint, Passage, assemble_transcript, ends_full_sentence
from engine.text.layout import index_line_numbers, list_markers
from engine.transcript.model import Transcript

_WRAP_WIDTHS = range(24, 161)
"""The line widths at which editors, mail programs and terminals wrap text."""


def parse(lines: Sequence[str], title: str | None = None) -> Transcript:
    if title is None:
        title, lines = _split_off_title(lines)
    groups = (list(group) for blank, group in groupby(lines, lambda line: not line.strip()) if not blank)
    runs = [[line.rstrip(" \t") for line in group] for group in groups]
    width = wrap_width(runs)
    return assemble_transcript((Passage(unwrap_lines(run, width), joint=Joint.TURN) for run in runs), title)


def _split_off_title(lines: Sequence[str]) -> tuple[str | None, Sequence[str]]:
    """Returns the title and the lines of the body, or (None, lines) if there is no clear title."""
    filled = (index for index, line in enumerate(lines) if line.strip())
    first, second = next(filled, None), next(filled, None)
    if first is None or second is None:
        return None, lines
    title, below = lines[first].strip(), lines[second]
    apart = second > first + 1 or is_date(below) or len(below) > 2 * len(title) + len(below.split()[0])
    if not (could_be_title(title) if is_horizontal_rule(below) else apart and is_surely_title(title, below)):
        return None, lines
    body: int | None = second
    while body is not None and (is_horizontal_rule(lines[body]) or is_date(lines[body])):
        body = next(filled, None)
    return (None, lines) if body is None else (title, lines[body:])


def wrap_width(runs: Iterable[Sequence[str]]) -> int | None:
    """Returns the width at which these blocks of lines were hard-wrapped, or None if they weren't."""
    breaks = [pair for run in runs for pair in pairwise(run)]
    lengths = sorted(max(map(len, pair)) for pair in breaks)
    if not lengths:
        return None
    # Use the 95th percentile, because the longest line may be a web address that can't be wrapped.
    width = lengths[len(lengths) * 19 // 20]
    full = [line for line, after in breaks if _fills_wrap_width(line, after, width)]
    # Two or three short lines can have the same length by chance, so they don't show wrapping.
    if width not in _WRAP_WIDTHS or 2 * len(full) < len(breaks) or (len(breaks) < 3 and width < 60):
        return None
    # If every line starts with a capital, the text is verse or a list, and not wrapped prose.
    if width < 60 and all(after.lstrip()[:1].isupper() and not after.isupper() for _, after in breaks):
        return None
    return width if 2 * sum(map(ends_full_sentence, full)) <= len(full) else None


def unwrap_lines(run: Sequence[str], width: int | None) -> str:
    """Joins lines into paragraphs. A line joins the next if it was hard-wrapped or stops in mid-sentence."""
    return run[0] if len(run) == 1 else "".join(_lines_with_separators(run, width))


def _lines_with_separators(run: Sequence[str], width: int | None) -> Iterator[str]:
    """Yields each line, prefixed with what joins it to the previous one: a newline, a space or nothing."""
    punctuated = any(map(ends_full_sentence, run))
    yield from run[:1]
    markers, entries = list_markers(run), index_line_numbers(run)
    # If some lines clearly break in mid-sentence, then a full-width line without final punctuation also
    # continues on the next line, even if that starts with a capital.
    is_wrapped = punctuated and any(a[-1:].isalpha() and b.lstrip()[:1].islower() for a, b in pairwise(run))
    longest = max(map(len, run), default=0)
    for number, (line, indented) in enumerate(pairwise(run), 1):
        after, marker = indented.lstrip(" \t"), markers[number]
        # Keep list items and index entries on their own lines. An en or em dash doesn't count as a bullet,
        # because it may start a wrapped line by chance.
        if (marker and marker["dash"] in (None, "-")) or number in entries or number - 1 in entries:
            yield f"\n{indented}"
        elif width is not None and _fills_wrap_width(line, after, width):
            unspaced = len(line) >= _WRAP_WIDTHS.start and " " not in line + after
            hyphenated = line.endswith("-") and line[-2:-1].isalpha() and after[:1].islower()
            yield after if unspaced or hyphenated else f" {after}"
        else:
            goes_on = (punctuated or width) and after[:1].islower() and _stops_mid_sentence(line)
            is_cut = (
                is_wrapped
                and longest in _WRAP_WIDTHS
                and line[-1].isalpha()
                and _fills_wrap_width(line, after, longest)
            )
            yield f" {after}" if goes_on or is_cut else f"\n{indented}"


def _stops_mid_sentence(line: str) -> bool:
    return len(line) < 200 and not ends_full_sentence(line) and not line.endswith(":")


def _fills_wrap_width(line: str, after: str, width: int) -> bool:
    """Whether `line` looks hard-wrapped: with the first word of `after`, it is near or over `width`."""
    return 0.8 * width < len(line) + 1 + len(after.partition(" ")[0]) and len(line) <= 1.25 * width
