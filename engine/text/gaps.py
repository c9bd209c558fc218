"""Parses the gap between two words: the mark that is there, and where one could go."""

from dataclasses import dataclass
from functools import lru_cache

import regex

from engine.text.annotations import blank_annotations
from engine.text.language import Language
from engine.text.marks import Mark


@dataclass(frozen=True, slots=True)
class Gap:
    mark: Mark
    at: int
    """The offset in the gap at which the mark stands, or would be inserted."""
    open: bool
    """Whether the engine may change the mark: there is none, or just a comma, period or question mark."""
    needs_capital: bool = False
    """Whether the next word is sure to start a sentence."""
    allows_capital: bool = False
    """Whether the next word may or may not start a sentence, as after a quotation mark."""
    trails_off: bool = False
    """Whether the gap has an ellipsis or a dash."""
    is_ellipsis: bool = False
    dotted: bool = False
    """Whether the gap begins with an abbreviation's dot, which does not count as a mark."""
    lacks_space: bool = False

    def mark_before(self, upcoming: str) -> Mark:
        """Returns the mark's class, given the next word or "" at a turn's end, where a dash is a period."""
        ends = self.trails_off and (not upcoming or (self.is_ellipsis and upcoming[0].isupper()))
        return Mark.PERIOD if ends else self.mark


_MARKS = regex.compile(r"[.,?!;:…—–‽。，？！、；：]+|--+|(?<=^ )-(?= )")
_BEFORE_NEW_MARK = regex.compile(r"(?:[%°+#)\]»’]|'(?=[\s)\]]|$)|[\"”](?=[)\]]))*")
"""Matches the signs that a new mark goes after. A closing double quotation mark mostly follows the mark."""
_AFTER_NEW_MARK = regex.compile(r"[\"”“«]?(?:\s|$)")
"""Matches what must follow a new mark: a space or the end. So none goes after "wh-" or before a "/"."""
_END_OF_QUOTE = regex.compile(r"\S*[\"”’'“‘)«»]|\s»\s| [—–]")
"""After ? or !, these may lead back into the sentence that quotes them, as in: "Why?" she asked."""


def gap_after(word: str, between: str, language: Language) -> Gap:
    """Parses the text `between` this word and the next."""
    return read_gap(between, between[:1] == "." and between[1:2] != "." and language.is_abbreviation(word))


@lru_cache(maxsize=1 << 12)
def read_gap(between: str, dotted: bool = False) -> Gap:
    plain = blank_annotations(between, "_")
    found = _MARKS.search(plain, int(dotted))
    if found is None:
        at = closers.end() if (closers := _BEFORE_NEW_MARK.match(plain, int(dotted))) else 0
        has_room = _AFTER_NEW_MARK.match(between, at) is not None
        quotes = any(sign in plain[at:] for sign in "\"“‘„«»'(•>-")
        return Gap(Mark.NONE, at, open=has_room, allows_capital=dotted or quotes, dotted=dotted)
    signs, rest = found[0], plain[found.end() :]
    if "?" not in signs and regex.search(r"\.\.|[…—–-]", signs):
        return Gap(
            Mark.COMMA,
            found.start(),
            open=False,
            allows_capital=True,
            trails_off=True,
            is_ellipsis="." in between or "…" in between,
            dotted=dotted,
        )
    mark = Mark.of(signs)
    quoted = any(sign in rest for sign in "\"”’'“‘)«»")
    ends_only_quote = signs != "." and (signs.endswith(",") or _END_OF_QUOTE.match(rest) is not None)
    needs_capital = mark.ends_sentence and signs != ";" and not ends_only_quote
    return Gap(
        mark,
        found.start(),
        open=signs == mark.sign and not quoted and not _MARKS.search(rest),
        needs_capital=needs_capital,
        allows_capital=not needs_capital and (quoted or signs != ","),
        dotted=dotted,
        lacks_space=not rest and found.start() == dotted and signs[-1] in ".,?!;:",
    )
