"""Detects turns that are written in a notation of conversation analysis, such as Jefferson's or GAT.

In these notations, punctuation and capitals show pitch and stress, not sentence structure.
"""

from collections import Counter
from collections.abc import Sequence

import regex

_NOTATION_SYMBOL = regex.compile(
    r"""
      (?P<short_pause> \( (?: \. | -{1,3} ) \) )
    | (?P<timed_pause> \( \d{0,2} \. \d \) | \( \d [.,] \d{1,2} \) )
    | (?P<breath> (?<!\w) (?: [°.·]h+ | h+° ) (?!\w) )
    | (?P<drawn_out> (?<=\p{L}) (?: :{2,} | : (?= [.,;?] | (?! (?:in|[emnrs]) \b ) \p{Ll}{1,4} \b ) ) )
    | (?P<pitch> [↑↓] )
    | (?P<overlap> [⌈⌊] | (?<=\w) \ + \] )
    | (?P<quiet> ° \p{L} [^°\n]{0,80} ° )
    | (?P<manner> << [^<>\n]{1,30} > )
    | (?P<pace> (?<!\S) > \p{L} [^<>\n]{0,80} < )
    | (?P<latching> (?<!\S) = (?=[\p{L}\[]) | (?<=[\p{L}\].,;?]) = (?!\S) )
    | (?P<comment> \(\( [^()\n]{1,60} \)\) )
    | (?P<accent> ! \p{Lu}+ ! | (?<=\p{Ll}{2}) \p{Lu}{2,} | (?<!\p{L}) \p{Lu}{2,} (?=\p{Ll}{2}) )
    """,
    regex.VERBOSE,
)
"""Matches the symbols of the notation. The colon in gender-neutral German, as in "Lehrer:in", is excluded."""
_SYMBOL_KINDS_ALSO_IN_PROSE = {"comment", "accent"}
"""Kinds of symbol that ordinary text has too: "((laughs))" looks like a comment, "macOS" like stress."""
_MAX_WORDS_PER_SYMBOL = 40
"""A turn counts as written in notation if it has at least one notation symbol per this many words."""
_MAX_WORDS_BETWEEN = 60
"""Two turns in notation belong to one extract if at most this many plain words lie between them."""


def turns_in_transcription_notation(texts: Sequence[str]) -> set[int]:
    """Returns the indices of the turns written in notation.

    If those hold most of the words, all turns are returned. A run of turns counts only if it has two kinds of
    symbol, because many plain transcripts use one kind, such as pauses.
    """
    lengths = [len(text.split()) for text in texts]
    signs = [Counter(sign.lastgroup for sign in _NOTATION_SYMBOL.finditer(text)) for text in texts]
    extracts: list[list[int]] = []
    for number, symbol_counts in enumerate(signs):
        if symbol_counts and symbol_counts.total() * _MAX_WORDS_PER_SYMBOL >= lengths[number]:
            if not extracts or sum(lengths[extracts[-1][-1] + 1 : number]) > _MAX_WORDS_BETWEEN:
                extracts.append([])
            extracts[-1].append(number)
    found = set[int]()
    for extract in extracts:
        kinds = {kind for number in extract for kind in signs[number]}
        if len(kinds) > 1 and not kinds <= _SYMBOL_KINDS_ALSO_IN_PROSE:
            found.update(range(extract[0], extract[-1] + 1))
    return set(range(len(texts))) if 2 * sum(lengths[number] for number in found) > sum(lengths) else found
