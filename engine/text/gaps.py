"""Parses the gap between two words, to find its punctuation mark or the place where one could go."""

from dataclasses import dataclass
from functools import lru_cache

import regex

from engine.text.annotations import blank_annotations
from engine.text.language import Language
from engine.text.marks import Mark


@dataclass(frozen=True, slots=True)
class Gap:
    """The punctuation in the text between two words, and what it implies for the next word's case."""

    mark: Mark
    at: int
    """The offset in the gap at which the mark stands, or would be inserted."""
    is_editable: bool
    """Whether a punctuation model may add, change or remove the mark in this gap.

    True if the gap has only a plain comma, period or question mark, or has no mark but room for one.
    """
    needs_capital: bool = False
    """Whether the next word is sure to start a sentence."""
    allows_capital: bool = False
    """Whether both upper and lower case are correct for the next word, as after a quotation mark."""
    trails_off: bool = False
    """Whether the gap has an ellipsis or a dash."""
    is_ellipsis: bool = False
    starts_with_abbreviation_dot: bool = False
    """Whether the gap begins with an abbreviation's dot, which does not count as a mark."""
    lacks_space: bool = False
    """Whether the mark is the gap's only content, with no space after it, as in "left,sadly"."""

    def mark_before(self, upcoming: str) -> Mark:
        """Returns the `Mark` that this gap counts as. `upcoming` is the next word, or "" at a turn's end.

        A dash or ellipsis at a turn's end counts as a period, and so does an ellipsis before a capital.
        """
        ends = self.trails_off and (not upcoming or (self.is_ellipsis and upcoming[0].isupper()))
        return Mark.PERIOD if ends else self.mark


_MARKS = regex.compile(r"[.,?!;:…—–‽。，？！、；：]+|--+|(?<=^ )-(?= )")
_BEFORE_NEW_MARK = regex.compile(r"(?:[%°+#)\]»’]|'(?=[\s)\]]|$)|[\"”](?=[)\]]))*")
"""Matches the characters that stay between a word and a newly inserted mark, such as "%" or ")".

A closing double quotation mark usually goes after the new mark instead.
"""
_AFTER_NEW_MARK = regex.compile(r"[\"”“«]?(?:\s|$)")
"""Matches what must follow a new mark: a space or the text's end. So no mark goes inside "wh-" or "a/b"."""
_END_OF_QUOTE = regex.compile(r"\S*[\"”’'“‘)«»]|\s»\s| [—–]")
"""Matches a closing quote, bracket or dash. After "?" or "!" the sentence may go on: "Why?" she asked."""


def gap_after(word: str, between: str, language: Language) -> Gap:
    """Parses `between`, the text that separates `word` from the next word."""
    return read_gap(between, between[:1] == "." and between[1:2] != "." and language.is_abbreviation(word))


@lru_cache(maxsize=1 << 12)
def read_gap(between: str, has_dot: bool = False) -> Gap:
    """Parses the text between two words. `has_dot` means that it starts with an abbreviation's dot."""
    plain = blank_annotations(between, "_")
    found = _MARKS.search(plain, int(has_dot))
    if found is None:
        at = closers.end() if (closers := _BEFORE_NEW_MARK.match(plain, int(has_dot))) else 0
        has_room = _AFTER_NEW_MARK.match(between, at) is not None
        quotes = any(sign in plain[at:] for sign in "\"“‘„«»'(•>-")
        return Gap(
            Mark.NONE,
            at,
            is_editable=has_room,
            allows_capital=has_dot or quotes,
            starts_with_abbreviation_dot=has_dot,
        )
    punctuation, rest = found[0], plain[found.end() :]
    if "?" not in punctuation and regex.search(r"\.\.|[…—–-]", punctuation):
        return Gap(
            Mark.COMMA,
            found.start(),
            is_editable=False,
            allows_capital=True,
            trails_off=True,
            is_ellipsis="." in between or "…" in between,
            starts_with_abbreviation_dot=has_dot,
        )
    mark = Mark.of(punctuation)
    quoted = any(sign in rest for sign in "\"”’'“‘)«»")
    ends_only_quote = punctuation != "." and (
        punctuation.endswith(",") or _END_OF_QUOTE.match(rest) is not None
    )
    needs_capital = mark.ends_sentence and punctuation != ";" and not ends_only_quote
    return Gap(
        mark,
        found.start(),
        is_editable=punctuation == mark.sign and not quoted and not _MARKS.search(rest),
        needs_capital=needs_capital,
        allows_capital=not needs_capital and (quoted or punctuation != ","),
        starts_with_abbreviation_dot=has_dot,
        lacks_space=not rest and found.start() == has_dot and punctuation[-1] in ".,?!;:",
    )
