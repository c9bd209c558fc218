"""Rejects labels that look like names but are not formatted like the file's other speaker labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from engine.formats.readers.parts.names import is_generic_speaker_label, is_surely_person_name
from engine.text.usage import english_usage

_MIN_USUAL_SHARE = 0.7
"""A trait, such as standing alone on a line, is usual in a file if this share of its labels have it."""
_SURE_SPEAKER_SHARE = 0.15
"""A label that starts at least this share of the turns (and at least three) is always a speaker."""
_MIN_EVERYDAY_COUNT = 20
"""A word counts as everyday English if its lower-case count in `english_usage()` is at least this."""


class _Case(Enum):
    CAPITALS = auto()
    CAPITALISED = auto()
    LOWER = auto()


@dataclass(frozen=True, slots=True)
class LabelUse:
    """One line that starts with a possible speaker label."""

    label: str
    stands_alone: bool
    """Whether the label is alone on its line, with the speech starting on the next."""
    in_mid_sentence: bool
    """Whether the previous line stops in mid-sentence: it ends with a letter, a digit or a comma."""


def find_false_speakers(uses: Sequence[LabelUse], *, is_wrapped: bool) -> set[str]:
    """Returns the labels that are not speakers, but section headings or words that wrapped before a colon.

    A real speaker who speaks only once is formatted like the other speakers, and so is not returned.
    `is_wrapped` means that the file's lines are hard-wrapped in mid-sentence.
    """
    places: dict[str, list[int]] = {}
    for at, use in enumerate(uses):
        places.setdefault(use.label.casefold(), []).append(at)
    recurring = [at for at, use in enumerate(uses) if len(places[use.label.casefold()]) > 1]
    has_recurring_labels = len(recurring) > 2
    if not uses or not (has_recurring_labels or is_wrapped):
        return set()
    usual_case, count = Counter(_case_of_label(use.label) for use in uses).most_common(1)[0]
    usually_after_sentence_end = _are_mostly_true(
        [not use.in_mid_sentence for use in uses if _case_of_label(use.label) is usual_case]
    )
    usually_alone = _are_mostly_true([uses[at].stands_alone for at in recurring])
    usually_inline = _are_mostly_true([not uses[at].stands_alone for at in recurring])

    def is_false_speaker(label_places: list[int]) -> bool:
        label = uses[label_places[0]].label
        if is_generic_speaker_label(label) or len(label_places) >= max(3, _SURE_SPEAKER_SHARE * len(uses)):
            return False
        in_other_case = 2 * count > len(uses) and all(
            _case_of_label(uses[at].label) is not usual_case for at in label_places
        )
        continues_sentence = all(
            uses[at].in_mid_sentence and (is_wrapped or not _is_between_turns_of_one_speaker(uses, at))
            for at in label_places
        )
        if in_other_case and usually_after_sentence_end and continues_sentence:
            is_word = _is_everyday_english(label) or (is_wrapped and not is_surely_person_name(label))
            return _case_of_label(label) is _Case.LOWER or (
                _case_of_label(label) is _Case.CAPITALISED and is_word
            )
        if not has_recurring_labels:
            return False
        if usually_alone:
            is_odd = not any(uses[at].stands_alone for at in label_places)
        else:
            precedes_dialogue = label_places[0] < recurring[0]
            oddities = (
                usually_inline and uses[label_places[0]].stands_alone,
                in_other_case,
                precedes_dialogue,
            )
            is_odd = len(label_places) == 1 and sum(oddities) > 1
        return (
            is_odd
            and not (_case_of_label(label) is usual_case is _Case.CAPITALS)
            and not is_surely_person_name(label)
        )

    return {
        uses[at].label
        for label_places in places.values()
        if is_false_speaker(label_places)
        for at in label_places
    }


def _is_between_turns_of_one_speaker(uses: Sequence[LabelUse], at: int) -> bool:
    return 0 < at < len(uses) - 1 and uses[at - 1].label == uses[at + 1].label


def _is_everyday_english(label: str) -> bool:
    """Whether the label consists only of everyday English words, such as "Court"."""
    return all(english_usage().counts(word.lower()).word >= _MIN_EVERYDAY_COUNT for word in label.split())


def _case_of_label(label: str) -> _Case:
    # Labels such as "MR. McKAY" and "ANA (laughing)" also count as being in capitals.
    letters = [letter for letter in label.partition("(")[0] if letter.isalpha()]
    if 3 * sum(map(str.isupper, letters)) > 2 * len(letters):
        return _Case.CAPITALS
    return _Case.LOWER if label[0].islower() else _Case.CAPITALISED


def _are_mostly_true(traits: Sequence[bool]) -> bool:
    return sum(traits) >= _MIN_USUAL_SHARE * len(traits)
