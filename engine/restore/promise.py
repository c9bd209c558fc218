"""Verifies on every run that no suggestion alters a word, unless its feature is allowed to."""

from bisect import bisect_right
from collections.abc import Callable, Sequence

from engine.text.marks import BREAK_OFF_SIGNS
from engine.text.words import APOSTROPHES, find_words
from engine.transcript.features import Feature, Slot
from engine.transcript.suggestion import CHOICES, Suggestion

_GAP_CHARACTERS = "".join(CHOICES) + " \n"


class WordsKeptCheck:
    """Checks that suggestions keep a text's words. A word may only change case or gain an apostrophe."""

    def __init__(self, text: str, is_one_word: Callable[[str], bool]) -> None:
        """`is_one_word` tells which runs of letters must not be split, if the text has spaces."""
        self._text, self._is_one_word, self._is_spaced = text, is_one_word, " " in text
        # Tell `find_words` that every word is known, so that it splits "left.then" at the dot, as an engine
        # may.
        self._words = find_words(text, _ContainsEverything())
        self._starts = [start for start, _ in self._words]

    def breaches(self, suggestions: Sequence[Suggestion]) -> list[Suggestion]:
        """Returns the suggestions that would change, split or join words.

        All the suggestions for one gap must be passed in the same call.
        """
        spaced = {item.start for item in suggestions if item.feature.slot is Slot.SPACE and item.proposed}
        return [item for item in suggestions if not self._keeps_words(item, item.end in spaced)]

    def _keeps_words(self, item: Suggestion, gains_space: bool) -> bool:
        if not self._text.startswith(item.original, item.start):
            return False
        signs = item.original + item.proposed
        match item.feature.slot:
            case Slot.WORDS:
                return (
                    self._is_word_boundary(item.start)
                    and self._is_word_boundary(item.end)
                    and _has_valid_proposed_text(item)
                )
            case Slot.LETTERS:
                return item.original.casefold() == item.proposed.casefold()
            case Slot.APOSTROPHE:
                return not item.original and item.proposed in tuple(APOSTROPHES)
        if item.feature is Feature.DASHES:
            # A hyphen may only replace one space, and a dash may only end a turn.
            is_last = not self._text[item.end : item.end + 1].strip()
            is_dash = item.original in ("", ".") and item.proposed in BREAK_OFF_SIGNS and is_last
            return is_dash or (item.original, item.proposed) == (" ", "-")
        if any(map(str.isalnum, signs)) if item.is_sign else signs.strip(_GAP_CHARACTERS):
            return False
        number = bisect_right(self._starts, item.start - (not item.original)) - 1
        start, end = self._words[number] if number >= 0 else (0, 0)
        if item.start < end:
            return not item.original and self._may_split_run_at(self._text[start:end], item.start - start)
        following = self._starts[number + 1] if number + 1 < len(self._starts) else None
        empties_gap = number >= 0 and (item.start, item.end) == (end, following) and not item.proposed
        return gains_space or not empties_gap

    def _is_word_boundary(self, offset: int) -> bool:
        """Whether a word may begin or end here."""
        number = bisect_right(self._starts, offset - 1) - 1
        start, end = self._words[number] if number >= 0 else (0, 0)
        return offset >= end or self._may_split_run_at(self._text[start:end], offset - start)

    def _may_split_run_at(self, run: str, offset: int) -> bool:
        """Whether a run of characters may be split at `offset`. A number or a known word may not."""
        in_number = not any(map(str.isalpha, run[offset - 1 : offset + 1]))
        return not in_number and not (self._is_spaced and self._is_one_word(run))


def _has_valid_proposed_text(item: Suggestion) -> bool:
    """Whether a suggestion that removes or replaces words has an allowed form.

    A removal may propose only nothing or a period. A replacement's old and new text must both be non-empty,
    with no line break and no space at either end.
    """
    if item.is_removal:
        return item.proposed in ("", ".")
    return all(text and text == text.strip() and "\n" not in text for text in (item.original, item.proposed))


class _ContainsEverything:
    def __contains__(self, _: object) -> bool:
        return True
