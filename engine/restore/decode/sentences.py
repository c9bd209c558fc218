"""Finds a word's neighbours within its sentence, using the punctuation that has been chosen."""

from collections.abc import Iterator

from engine.restore.decode.marks import Marks
from engine.restore.inputs.evidence import Boundary
from engine.restore.inputs.word_table import WordTable
from engine.text.marks import Mark
from engine.text.words import spelling_of


class Sentences:
    def __init__(self, words: WordTable, marks: Marks) -> None:
        self._words, self._marks = words, marks
        spelling_by_form = {form: spelling_of(form) for form in set(words.forms)}
        self.spellings = [spelling_by_form[form] for form in words.forms]

    def previous_non_filler(self, index: int) -> int | None:
        """Returns the index of the previous word in the sentence that is not a filler, or None."""
        while self.continues_after(index - 1):
            index -= 1
            if not self.is_filler(index):
                return index
        return None

    def next_non_filler(self, index: int) -> int | None:
        while self.continues_after(index):
            index += 1
            if not self.is_filler(index):
                return index
        return None

    def rest_of_sentence(self, index: int | None) -> Iterator[int]:
        while index is not None:
            yield index
            index = self.next_non_filler(index)

    def is_filler(self, index: int) -> bool:
        return self._words.language.is_filler(self.spellings[index])

    def has_mark(self, index: int) -> bool:
        return bool(self._marks.chosen[index] != Mark.NONE)

    def has_only_space_after(self, index: int) -> bool:
        """Whether the text has only a space between this word and the next."""
        return index >= 0 and not self._words.ends_turn[index] and self._words.between[index] == " "

    def continues_after(self, index: int) -> bool:
        """Whether the next word is in the same sentence."""
        return (
            index >= 0
            and not self._words.ends_turn[index]
            and self._words.evidence.boundary[index] < Boundary.PARAGRAPH
            and not self._marks.ends_sentence(index)
        )
