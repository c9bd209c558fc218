"""Telling turns in a notation of conversation analysis, such as Jefferson's or GAT.

Their marks and capitals show pitch and stress, and have nothing to do with sentences.
"""

from collections.abc import Sequence

import regex

_SIGN = regex.compile(
    r"""
      \( (?: \. | -{1,3} | \d{1,2}[.,]\d{1,2} | \.\d ) \)   # a pause
    | (?<!\w) (?: [°.·]h+ | h+° ) (?!\w)                    # a breath
    | \p{L} :{2,} (?!\p{L}{2}) | \p{L} :+ (?=\p{Ll}{1,4}\b) # a sound that is drawn out
    | \p{L}: (?=[.,;?])
    | [↑↓⌈⌊]                                                # a jump in pitch, or an overlap
    | °\p{L} [^°\n]{0,80} °                                 # quiet talk
    | << [^<>\n]{1,30} >                                    # a manner of speaking
    | (?<!\S) >\p{L} [^<>\n]{0,80} <                        # quick talk
    | (?<!\S) =(?=[\p{L}\[]) | (?<=[\p{L}\].,;?]) =(?!\S)   # latching
    | (?<!\w) \p{Ll}* !\p{Lu}+!                             # a strong accent
    """,
    regex.VERBOSE,
)
_ACCENT = regex.compile(r"\b(?:\p{Ll}{2,}\p{Lu}{2,}\p{Ll}*|\p{Lu}{2,}\p{Ll}{2,})\b")
"""GAT's stressed syllable. Names such as macOS look the same, so it counts only beside other signs."""
_WORDS_A_SIGN = 40
"""A turn shows the notation if it has a sign for every so many words."""
_FEWEST_SIGNS = 2
_LONGEST_LULL = 60
"""The words that may lie between two such turns of one extract."""


def notated_turns(texts: Sequence[str]) -> set[int]:
    """The numbers of the turns. If they hold most of the words, the notation is the whole transcript's."""
    lengths = [len(text.split()) for text in texts]
    extracts: list[list[tuple[int, int]]] = []
    for number, text in enumerate(texts):
        signs = len(_SIGN.findall(text))
        signs += len(_ACCENT.findall(text)) if signs else 0
        if signs and signs * _WORDS_A_SIGN >= lengths[number]:
            if not extracts or sum(lengths[extracts[-1][-1][0] + 1 : number]) > _LONGEST_LULL:
                extracts.append([])
            extracts[-1].append((number, signs))
    found = set[int]()
    for extract in extracts:
        turns = range(extract[0][0], extract[-1][0] + 1)
        if sum(signs for _, signs in extract) >= _FEWEST_SIGNS:
            found.update(turns)
    return set(range(len(texts))) if 2 * sum(lengths[number] for number in found) > sum(lengths) else found
