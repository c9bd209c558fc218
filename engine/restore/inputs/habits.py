"""Detects how the text's writer uses capitals and apostrophes, so that Restore keeps to that style."""

import numpy as np

from engine.arrays import Flags
from engine.restore.inputs.evidence import ENDS, Boundary
from engine.restore.inputs.trust import PUNCTUATED_REACH, count_flags_nearby
from engine.restore.inputs.word_table import WordTable
from engine.text.contractions import lacks_apostrophe
from engine.text.words import APOSTROPHES, Case, WordKind
from engine.transcript.model import MarksBy

_MIN_DELIBERATE_USES = 3
"""A word must be written in one way at least this many times for that way to count as deliberate."""
_NEARBY = 100
"""How many words on each side are searched for apostrophes."""
_WORDS_PER_NAME = 300
"""One mid-sentence capital per this many words is enough to show that the writer capitalises names."""


class WriterHabits:
    """Boolean arrays that say, for each word, what the writer's style implies. Set `words.trust` first."""

    def __init__(self, words: WordTable) -> None:
        given, is_word = words.evidence, words.kinds == WordKind.WORD
        opens = np.roll(ENDS[given.mark] | (given.boundary >= Boundary.PARAGRAPH), 1)
        opens[:1] = True
        lower, capital = is_word & (given.case == Case.LOWER), is_word & (given.case != Case.LOWER)

        self.punctuated_by_person = words_punctuated_by_person(words)

        def usual_for_spelling(flags: Flags, against: Flags) -> Flags:
            """Flags each word whose spelling occurs often in `flags`, and more often than in `against`."""
            count, count_against = (
                np.bincount(given.spelling, it & self.punctuated_by_person) for it in (flags, against)
            )
            return (
                np.asarray((count >= _MIN_DELIBERATE_USES) & (count > count_against))[given.spelling]
                & self.punctuated_by_person
            )

        stems = [spelling.partition("'")[0] for spelling in words.spellings]
        is_pronoun = _flags_per_word(words, [words.language.always_capital.fullmatch(stem) for stem in stems])
        self.always_capital: Flags = is_pronoun & is_word
        """Whether the word is always capitalised, like the English "I", alone or in a contraction."""
        names = np.count_nonzero(capital & ~opens & ~is_pronoun & self.punctuated_by_person)
        has_names = names * _WORDS_PER_NAME >= np.count_nonzero(self.punctuated_by_person) and names > 0
        self.usually_lower_case: Flags = (
            usual_for_spelling(lower & ~opens, capital & ~opens) & ~is_pronoun & has_names
        )
        """Whether the writer usually leaves this word in lower case, although they capitalise names."""
        is_article = _flags_per_word(
            words, [it in words.language.before_common_nouns for it in words.spellings]
        )
        self.common_noun: Flags = (
            np.roll(is_article, 1) & lower & ~opens & ~is_pronoun & self.punctuated_by_person
        )
        """Whether the writer left the word in lower case after "a" or "an"."""
        is_filler = _flags_per_word(words, [words.language.is_filler(it) for it in words.spellings])
        opening_sounds = (is_filler | words.in_murmur) & opens
        self.lower_case_at_sentence_start: Flags = (
            usual_for_spelling(opening_sounds & lower, np.zeros_like(opening_sounds)) & lower
        )
        """Whether the word is an "um" or "mhm" that the writer leaves in lower case at a sentence start."""

        lost = _flags_per_word(words, [lacks_apostrophe(it) for it in words.spellings])
        has_apostrophe = _flags_per_word(
            words, [any(sign in it for sign in APOSTROPHES) for it in words.spellings]
        )
        # Count apostrophes only nearby, because just a part of a transcript may have been typed without them.
        are_lost = count_flags_nearby(lost, -_NEARBY, _NEARBY) > count_flags_nearby(
            has_apostrophe, -_NEARBY, _NEARBY
        )
        apostrophes_are_reliable = (
            self.punctuated_by_person | (np.count_nonzero(has_apostrophe) > np.count_nonzero(lost))
        ) & ~are_lost
        self.lost_apostrophe: Flags = lost
        """Whether the word is certainly a contraction that lost its apostrophe, such as "dont"."""
        apostrophes_are_reliable |= words.in_murmur | (words.speech.marks_by is MarksBy.PERSON)
        self.takes_no_apostrophe: Flags = ~lost & apostrophes_are_reliable
        """Whether the word must get no apostrophe, because the writer seems to mean "well", not "we'll"."""


def words_punctuated_by_person(words: WordTable) -> Flags:
    """Returns whether each word lies in a passage that a person punctuated and capitalised."""
    capital = (words.kinds == WordKind.WORD) & (words.evidence.case != Case.LOWER)
    near_capital = count_flags_nearby(capital, -PUNCTUATED_REACH, PUNCTUATED_REACH + 1) > 0
    ends_soon = count_flags_nearby(words.evidence.mark > 0, 0, PUNCTUATED_REACH) > 0
    return ~words.trust.distrusted & ~words.in_all_caps & ends_soon & near_capital


def _flags_per_word(words: WordTable, found: list[object]) -> Flags:
    """Expands `found`, which has a truth value for each distinct spelling, to a flag for each word."""
    return np.array([bool(item) for item in found], np.bool_)[words.evidence.spelling]
