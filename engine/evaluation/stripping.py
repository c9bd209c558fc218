"""Makes test input by stripping a reference's punctuation and capitals, and records the expected output."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, pairwise

import regex

from engine.text.annotations import blank_annotations
from engine.text.gaps import read_gap
from engine.text.language import Language
from engine.text.marks import Mark
from engine.text.records import ENGLISH, bundled_language
from engine.text.words import INITIALS
from engine.transcript.blocks import join, make_turn
from engine.transcript.languages import languages_of
from engine.transcript.model import Cue, TimedWord, Transcript, Turn
from engine.transcript.view import render

_TOKEN = regex.compile(r"[\p{L}\p{N}]++(?:(?:(?!--|\.\.)[^\s\p{L}\p{N}—…])*+[\p{L}\p{N}]++)*+\p{M}*")
"""Matches a word. "sheet.As" is kept as one word, so that a typo in the reference isn't scored."""
_SYMBOLS_AFTER = regex.compile(r"[%°+#'’]*(?:-(?!-))?")
_SYMBOLS_BEFORE = regex.compile(r"(?r)(?<=^|[\s(\"“])[-$£€¥#@'’]?\Z")
_HYPHEN = regex.compile(r"[-‐‑]+")
_JOINERS = regex.compile(r"[-‐‑'’ ]")


@dataclass(frozen=True)
class StripOptions:
    """What to strip from a reference. By default only its lower-case words remain, in a single turn."""

    keep_turns: bool = False
    """Whether to keep the speakers, turn ends, cues and times."""
    everything: bool = False
    """Whether to also strip spaces, hyphens and apostrophes. The expected output has spaces for hyphens."""


@dataclass(frozen=True)
class Sample:
    given: Transcript
    expected: str
    """The expected output, one line per turn. Every mark is reduced to a comma, period or question mark."""


def strip_reference(reference: Transcript, stripping: StripOptions) -> Sample:
    # Fall back to the English rules for a language that has none of its own, as training does.
    records = (bundled_language(code) or ENGLISH for code in languages_of(reference).turns)
    stripped = (
        _strip_turn(turn, stripping, language)
        for turn, language in zip(reference.turns, records, strict=True)
    )
    pairs = list(filter(None, stripped))
    if stripping.keep_turns:
        return Sample(Transcript(tuple(turn for turn, _ in pairs)), "\n".join(text for _, text in pairs))
    stream = ("" if stripping.everything else " ").join(turn.text for turn, _ in pairs)
    return Sample(Transcript((make_turn(stream),) if pairs else ()), " ".join(text for _, text in pairs))


def _strip_turn(turn: Turn, stripping: StripOptions, language: Language) -> tuple[Turn, str] | None:
    block = join(turn.blocks)
    view = render(block)
    text = blank_annotations(view.text)
    spans = [match.span() for match in _TOKEN.finditer(text)]
    if not spans:
        return None
    bare, expected = [], []
    before, cased = text[: spans[0][0]], text != text.lower()
    for (start, end), (following, _) in pairwise([*spans, (len(text), len(text))]):
        gap = text[end:following]
        tail, mark = _trailing_symbols_and_mark(
            text[start:end], gap, text[following : following + 1], cased, language
        )
        word = _leading_symbol(before) + text[start:end] + tail
        bare.append(_JOINERS.sub("", word.lower()) if stripping.everything else word.lower())
        expected.append((_HYPHEN.sub(" ", word).strip() if stripping.everything else word) + mark.sign)
        before = "x" + gap
    space = "" if stripping.everything else " "
    if not stripping.keep_turns:
        return make_turn(space.join(bare)), " ".join(expected)

    starts, ends = zip(*spans, strict=True)
    places = [0, *accumulate(len(word) + len(space) for word in bare)]
    words: list[TimedWord] = []
    for timed in block.words:
        first, last = (
            bisect_right(ends, view.view_offset(timed.start)),
            bisect_left(starts, view.view_offset(timed.end)),
        )
        if first < last and (not words or words[-1].end <= places[first]):
            words.append(replace(timed, start=places[first], end=places[last] - len(space)))
    cues: dict[int, Cue] = {}
    for cue in block.cues:
        if (first := bisect_right(ends, view.view_offset(cue.start))) < len(bare):
            cues[first] = replace(cue, start=places[first])
    stripped = make_turn(space.join(bare), turn.speaker, turn.begins, turn.ends, words, list(cues.values()))
    return stripped, " ".join(expected)


@lru_cache(maxsize=1 << 12)
def _leading_symbol(before: str) -> str:
    """Returns the symbol at the end of `before` that belongs to the next word, as in "$5" or "'em"."""
    return match[0] if (match := _SYMBOLS_BEFORE.search(before)) else ""


def _trailing_symbols_and_mark(
    word: str, gap: str, upcoming: str, cased: bool, language: Language
) -> tuple[str, Mark]:
    """Splits the gap after a word into the word's own symbols (5%, dogs', Mr.) and a punctuation mark."""
    if gap == " ":
        return "", Mark.NONE
    abbreviated = (
        language.is_title(word) or INITIALS.fullmatch(word) or gap.startswith((".,", ".;", ".:", ".?"))
    )
    goes_on = upcoming.islower()
    may_go_on = goes_on or upcoming.isdigit() or word.isdigit()
    abbreviated = abbreviated or (cased and language.is_abbreviation(word) and may_go_on)
    if abbreviated and gap.startswith(".") and not gap.startswith("...") and gap != ".":
        tail = "."
    else:
        tail = match[0] if (match := _SYMBOLS_AFTER.match(gap)) else ""
    found = read_gap(gap[len(tail) :])
    return tail, Mark.PERIOD if found.is_ellipsis and not goes_on else found.mark
