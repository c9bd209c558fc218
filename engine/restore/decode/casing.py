"""Decides each word's case and apostrophe, and the capitals at the start of sentences."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import regex

from engine.arrays import Flags, Floats
from engine.restore.decode.marks import SURE, Marks, near_certain_probabilities
from engine.restore.inputs.evidence import ENDS, Boundary
from engine.restore.inputs.habits import WriterHabits
from engine.restore.inputs.terms import GlossaryTerms
from engine.restore.inputs.word_table import COMMON, WordTable
from engine.restore.request import Request
from engine.text.contractions import ALSO_WORDS, fits_as_contraction
from engine.text.language import Language
from engine.text.lexicon import Lexicon
from engine.text.marks import Mark
from engine.text.words import (
    Case,
    WordKind,
    apostrophe_offset,
    change_letter_case,
    copy_case,
    key_of,
    set_initial_case,
)
from engine.transcript.checks import LEAST_RISK, Check, CheckKind
from engine.transcript.features import Feature
from engine.transcript.model import MarksBy
from engine.transcript.suggestion import Suggestion

_CAPITAL_THRESHOLD, _CASED_TEXT_THRESHOLD = 0.45, 0.9
"""The probability needed to capitalise a word: in text without capitals, and in text that a person cased."""
_RECASE_THRESHOLD = 0.85
"""The probability needed to change the case of a word that already has a capital."""
_APOSTROPHE_THRESHOLD, _REAL_WORD_THRESHOLD = 0.55, 0.7
"""The probability needed to add an apostrophe: to a non-word like "dont", and to a real word like "id"."""
_KNOWN_ZIPF = 30
"""The lowest frequency (Zipf value times ten) of a word that most people know."""
_EVERYDAY_ZIPF = 55
"""A capital in mid-sentence may be a typo if the word's frequency (Zipf times ten) is at least this."""
_LONG_INTERRUPTION_WORDS = 30
"""After this many words by others, a speaker starts a new sentence even if their last was unfinished."""
_BEFORE_RESUMED_SENTENCE = regex.compile(r"(?:\] |--|[—–…]|\.\.\.)$")
"""Matches text after which a sentence may resume in lower case, as in "[name] helped" or "--going to"."""
_WORDS_AHEAD = 5
"""How far to look for the word that follows a contraction, past fillers and repeats."""


@dataclass(frozen=True, slots=True)
class SentenceOpening:
    """Why a word should be capitalised as a sentence's first, or lowered if `opens` is false."""

    confidence: float
    cause: Feature | None = None
    opens: bool = True


class Casing:
    """Chooses case and apostrophes. Each array has an entry for each word, which `choose` sets."""

    def __init__(self, words: WordTable, marks: Marks, terms: GlossaryTerms, request: Request) -> None:
        self._words, self._marks, self._request = words, marks, request
        self._habits = WriterHabits(words)
        self._is_common_or_two_letters = (words.zipf >= COMMON) | (np.subtract(words.ends, words.starts) == 2)
        spellings = terms.spellings(words.forms, ENDS[marks.given])
        self._glossary_spellings = {
            index: form for index, form in spellings.items() if words.kinds[index] != WordKind.FOREIGN
        }
        self._in_glossary = np.isin(np.arange(len(words)), list(self._glossary_spellings))
        self._chosen_case, self._apostrophe = np.zeros((2, len(words)), np.int64)
        self._name_probability, self._case_probability = np.zeros((2, len(words)))
        self._apostrophe_probability = np.zeros(len(words))
        self.has_fixed_case: Flags = np.zeros(len(words), np.bool_)
        """Whether the word's case is independent of its place in the sentence, as a name's is."""
        speech, ends = words.speech, np.array(words.ends)
        self._undecided = (speech.start < ends) & (ends <= speech.end)
        decided = [item.start for item in speech.kept_suggestions if item.feature is Feature.CAPITALS]
        self._undecided[np.isin(np.arange(len(words)), ends.searchsorted(decided, "right"))] = False
        text = speech.text
        self._apostrophe_character = "’" if text.count("’") > text.count("'") else "'"

    def choose(self, at: slice, case: Floats, apostrophe: Floats) -> None:
        habits, case = self._habits, self._apply_case_rules(at, case)
        self._choose_apostrophes(at, apostrophe, case)
        self._name_probability[at] = 1 - case[:, Case.LOWER]
        is_lower = habits.punctuated_by_person[at] & (self._words.evidence.case[at] == Case.LOWER)
        # In text that a person cased, a single class (title, upper or mixed) must reach the threshold.
        is_name = np.where(
            is_lower,
            case[:, 1:].max(axis=1) >= _CASED_TEXT_THRESHOLD,
            self._name_probability[at] >= _CAPITAL_THRESHOLD,
        )
        # Where a person typed an ordinary word such as "id" in lower case, it does not become an acronym.
        # A rare word is left alone too, since it may be foreign or jargon.
        would_become_acronym = (case.argmax(axis=1) == Case.UPPER) & self._is_common_or_two_letters[at]
        is_name &= ~(is_lower & (would_become_acronym | (self._words.zipf[at] < _KNOWN_ZIPF)))
        chosen_case = np.where(is_name, 1 + case[:, 1:].argmax(axis=1), Case.LOWER)
        self._chosen_case[at], self._case_probability[at] = (
            chosen_case,
            case[np.arange(len(chosen_case)), chosen_case],
        )
        fixed = (self._words.evidence.case[at] >= Case.UPPER) | (self._words.kinds[at] != WordKind.WORD)
        self.has_fixed_case[at] = (chosen_case != Case.LOWER) | fixed | self._in_glossary[at]

    def _choose_apostrophes(self, at: slice, apostrophe: Floats, case: Floats) -> None:
        """Chooses the apostrophes. If grammar rules out "I'd" or "I'll", also sets `case` to lower case."""
        habits = self._habits
        self._apostrophe_probability[at] = apostrophe[:, 1:].max(axis=1)
        least = np.where(habits.lost_apostrophe[at], _APOSTROPHE_THRESHOLD, _REAL_WORD_THRESHOLD)
        gains_apostrophe = (self._apostrophe_probability[at] >= least) & ~habits.takes_no_apostrophe[at]
        for place in np.flatnonzero(gains_apostrophe).tolist():
            if not self._may_be_contracted(at.start + place):
                gains_apostrophe[place], case[place] = (
                    False,
                    near_certain_probabilities(len(Case))[Case.LOWER],
                )
        self._apostrophe[at] = np.where(gains_apostrophe, 1 + apostrophe[:, 1:].argmax(axis=1), 0)

    def _may_be_contracted(self, index: int) -> bool:
        """Whether the neighbouring words allow reading this word as a contraction, as "id" for "I'd"."""
        words = self._words
        if (word := key_of(words.forms[index])) not in ALSO_WORDS:
            return True
        follows_without_mark = (
            index > 0 and not words.ends_turn[index - 1] and self._marks.chosen[index - 1] == Mark.NONE
        )
        following, ahead = list[str](), index
        while len(following) < _WORDS_AHEAD and (ahead := words.following.item(ahead)) >= 0:
            following.append(key_of(words.forms[ahead]))
        spoken = (other for other in following if not words.language.is_filler(other))
        return fits_as_contraction(
            key_of(words.forms[index - 1]) if follows_without_mark else "", word, spoken
        )

    def _apply_case_rules(self, at: slice, case: Floats) -> Floats:
        """Returns the case probabilities, overridden where a rule or the writer's habit decides the case."""
        habits, case = self._habits, case.copy()
        certain = near_certain_probabilities(len(Case))
        is_lower = self._words.evidence.case[at] == Case.LOWER
        stays_lower = habits.common_noun[at] | (habits.usually_lower_case[at] & is_lower)
        case[self._words.in_murmur[at] | stays_lower] = certain[Case.LOWER]
        # In a person's text a lower-case "i" may be the letter or a Roman numeral, so it is not forced.
        case[habits.always_capital[at] & ~habits.punctuated_by_person[at]] = certain[Case.TITLE]
        is_acronym = np.isin(
            [form.lower() for form in self._words.forms[at]], list(self._words.language.acronyms)
        )
        case[is_acronym & is_lower & ~habits.punctuated_by_person[at]] = certain[Case.UPPER]
        return case

    def suggestions(self, at: slice, after_removals: Mapping[int, SentenceOpening]) -> Iterator[Suggestion]:
        words, before = self._words, self._words.previous[at]
        # Most words need no change, and array operations find the rest much faster than a loop would.
        may_open = (
            (before < 0) | ENDS[self._marks.chosen[before]] | (self._marks.end_probability[before] > 0.5)
        )
        may_open |= words.ends_turn[before] | (self._marks.chosen[before] != self._marks.given[before])
        if words.language.clipped:
            may_open |= [self._is_apostrophe_word(index) for index in before.tolist()]
        may_change = (self._chosen_case[at] != words.evidence.case[at]) | (self._apostrophe[at] > 0)
        may_change |= words.in_all_caps[at]
        may_change |= ENDS[self._marks.given[before]]
        wanted = ((may_open | may_change) & (words.kinds[at] == WordKind.WORD)) | self._in_glossary[at]
        opened = [index for index in after_removals if at.start <= index < at.stop]
        for index in sorted({*(np.flatnonzero(wanted) + at.start).tolist(), *opened}):
            yield from self._suggestions_for_word(
                index, self.sentence_opening(index) or after_removals.get(index)
            )
        beside_all_caps = words.in_all_caps[before] | words.in_all_caps[words.following[at]]
        for index in (
            np.flatnonzero(beside_all_caps & (words.kinds[at] == WordKind.FIGURE)) + at.start
        ).tolist():
            if not self._in_glossary[index] and (
                ending := words.language.number_endings.search(words.forms[index])
            ):
                start = words.starts[index] + ending.start()
                yield Suggestion(Feature.CAPITALS, start, ending[0], ending[0].lower(), SURE)

    def checks(self, at: slice) -> Iterator[Check]:
        """Yields checks for lower-case words that may be names, except in text that a person has cased."""
        words, probability = self._words, self._name_probability[at]
        raised = (self._chosen_case[at] != Case.LOWER) & (
            self._case_probability[at] >= self._request.min_confidence
        )
        risks = np.where(raised, 1 - probability, probability)
        wanted = (
            (words.evidence.case[at] == Case.LOWER)
            & (words.kinds[at] == WordKind.WORD)
            & ~self._in_glossary[at]
        )
        wanted &= ~self._habits.punctuated_by_person[at] | (words.speech.marks_by is MarksBy.RECOGNISER)
        wanted &= (risks >= LEAST_RISK) & self._undecided[at] & (Feature.CAPITALS in self._request.features)
        for index in (np.flatnonzero(wanted) + at.start).tolist():
            if not ((opening := self.sentence_opening(index)) and opening.opens):
                risk = round(float(risks[index - at.start]), 3)
                yield Check(words.starts[index], words.ends[index], CheckKind.WORD, risk)

    def sentence_opening(self, index: int) -> SentenceOpening | None:
        """Returns why the word starts a sentence or no longer does, or None if neither applies."""
        words, marks = self._words, self._marks
        before = int(words.previous[index])
        if (
            before >= 0
            and self._is_apostrophe_word(before)
            and not (self._is_apostrophe_word(index) or marks.ends_sentence(before))
        ):
            return self.sentence_opening(before)
        if self._habits.lower_case_at_sentence_start[index] or self._continues_earlier_sentence(
            index, before
        ):
            return None
        if before < 0 or self._starts_sentence_after_other_speaker(index, before):
            return SentenceOpening(SURE)
        gap, ends = words.gaps[before], marks.ends_sentence(before)
        if cause := marks.cause_of_end_change(before):
            return SentenceOpening(float(marks.confidence[before]), cause, ends)
        if ends and (gap.needs_capital or before in marks.kept_suggestions):
            return SentenceOpening(round(min(max(marks.end_probability[before], 0.5), SURE), 3))
        if (
            gap.starts_with_abbreviation_dot
            and not gap.mark
            and marks.end_probability[before] > 0.8
            and not (words.language.is_title(words.forms[before]) or words.in_spaced_form[before])
        ):
            return SentenceOpening(round(marks.end_probability[before], 3))
        return None

    def _continues_earlier_sentence(self, index: int, before: int) -> bool:
        """Whether the word continues a sentence that a person began earlier, before a bracket or a dash."""
        if not self._habits.punctuated_by_person[index] or (
            before >= 0 and self._marks.cause_of_end_change(before)
        ):
            return False
        if self._words.evidence.case.item(index) != Case.LOWER and self._words.ends_turn[index - 1]:
            return False
        start = self._words.starts[index]
        return _BEFORE_RESUMED_SENTENCE.search(self._words.speech.text, max(start - 3, 0), start) is not None

    def _starts_sentence_after_other_speaker(self, index: int, before: int) -> bool:
        """Whether a speaker starts a new sentence after an interruption, though their last was unfinished."""
        words, marks = self._words, self._marks
        if index - before == 1 or (marks.ends_sentence(before) and not words.gaps[before].trails_off):
            return False
        if index - before > _LONG_INTERRUPTION_WORDS or marks.chosen[index - 1] == Mark.QUESTION:
            return True
        if self._habits.punctuated_by_person[index] and not words.ends_turn[index]:
            return False
        # A word like "mhm" or "no" is a sentence of its own, unless the others only said "yeah" in between.
        others = words.speech.text[words.starts[before + 1] : words.ends[index - 1]]
        is_reply = words.in_murmur[index] or (
            marks.chosen[index] != Mark.NONE and marks.ends_sentence(index - 1)
        )
        return bool(is_reply and (words.in_murmur[index] or not words.language.is_backchannel(others)))

    def _is_apostrophe_word(self, index: int) -> bool:
        words = self._words
        return words.language.is_apostrophe_word(words.speech.text, words.starts[index], words.ends[index])

    def _suggestions_for_word(self, index: int, opening: SentenceOpening | None) -> Iterator[Suggestion]:
        word, start = self._words.forms[index], self._words.starts[index]
        glossary_spelling = self._glossary_spellings.get(index)
        if glossary_spelling is None and self._words.kinds.item(index) != WordKind.WORD:
            return
        if self._is_apostrophe_word(index):
            if self._words.in_all_caps[index]:
                yield Suggestion(Feature.CAPITALS, start, word, word.lower(), SURE)
            return
        apostrophe, probability = self._find_missing_apostrophe(index, glossary_spelling)
        if apostrophe is not None:
            yield Suggestion(
                Feature.APOSTROPHES, start + apostrophe, "", self._apostrophe_character, round(probability, 3)
            )

        wanted, confidence = (
            (word, 0.0) if glossary_spelling else self._mid_sentence_form(index, opening, apostrophe)
        )
        cause = None
        if glossary_spelling:
            wanted, confidence = copy_case(word, glossary_spelling), 1.0
        elif opening and not opening.opens:
            if not self.has_fixed_case[index] and word[1:] == wanted[1:]:
                wanted, confidence, cause = (
                    change_letter_case(word[0], False) + word[1:],
                    opening.confidence,
                    opening.cause,
                )
        elif opening and wanted[0].isupper():
            confidence = max(confidence, opening.confidence) if wanted[1:] == word[1:] else confidence
        elif opening and wanted[1:].islower() | (len(word) == 1) | wanted.islower():
            wanted = set_initial_case(wanted, True, self._words.language)
            if wanted[0] != word[0]:
                confidence, cause = opening.confidence, opening.cause
        if wanted != word:
            for first, last in differing_spans(word, wanted, apostrophe):
                yield Suggestion(
                    Feature.CAPITALS,
                    start + first,
                    word[first:last],
                    wanted[first:last],
                    round(confidence, 3),
                    cause=cause,
                )

    def _mid_sentence_form(
        self, index: int, opening: SentenceOpening | None, apostrophe: int | None
    ) -> tuple[str, float]:
        """Returns the word as it would be written inside a sentence, and the confidence in that."""
        words = self._words
        word, given, chosen_case = (
            words.forms[index],
            words.evidence.case.item(index),
            Case(self._chosen_case.item(index)),
        )
        probability = float(self._case_probability[index])
        is_lowered = chosen_case is Case.LOWER and not opening and self._is_inside_sentence(index)
        if self._habits.punctuated_by_person[index]:
            is_lowered = is_lowered and self._may_be_a_typo(index)
        overruled = (
            given == Case.TITLE
            and probability >= _RECASE_THRESHOLD
            and (chosen_case >= Case.UPPER or is_lowered)
        )
        if overruled or words.in_all_caps[index] or (given == Case.LOWER and chosen_case):
            # The letters after an apostrophe may stay in lower case, as in "CEO's".
            spelt = word if apostrophe is None else f"{word[:apostrophe]}'{word[apostrophe:]}"
            return copy_case(word, apply_case(spelt, chosen_case, words.lexicon, words.language)), probability
        return word, probability

    def _may_be_a_typo(self, index: int) -> bool:
        """Whether a capital may be a typo: the word is common, and follows a space among lower-case words."""
        words = self._words
        among_capitals = np.count_nonzero(words.evidence.case[max(index - 1, 0) : index + 2]) > 1
        is_everyday = words.zipf[index] >= _EVERYDAY_ZIPF
        return bool(is_everyday and words.between[index - 1] == " " and not among_capitals)

    def _is_inside_sentence(self, index: int) -> bool:
        words, before = self._words, index - 1
        if (
            before < 0
            or words.evidence.boundary.item(before) >= Boundary.PARAGRAPH
            or words.kinds.item(before) == WordKind.FOREIGN
        ):
            return False
        return (
            not words.gaps[before].allows_capital
            and not self._marks.ends_sentence(before)
            and words.between[before] in ("", " ", ", ")
        )

    def _find_missing_apostrophe(self, index: int, glossary_spelling: str | None) -> tuple[int | None, float]:
        """Returns the offset in the word at which to add an apostrophe, or None, and the confidence."""
        word = self._words.forms[index]
        if (
            glossary_spelling
            and word.isalpha()
            and (offset := glossary_spelling.replace("’", "'").find("'")) > 0
        ):
            return offset, 1.0
        may_change = not glossary_spelling and not self._habits.takes_no_apostrophe[index]
        usual = self._words.lexicon.spellings.get(key_of(word), "")
        if usual[1:2] in ("'", "’") and word.isalpha() and self._chosen_case[index] and may_change:
            return 1, float(self._name_probability[index])
        place = int(self._apostrophe[index])
        if not place or glossary_spelling or (place == 1 and self._words.between[index][:1] in ("'", "’")):
            return None, 0.0
        return missing_apostrophe_offset(word, place), float(self._apostrophe_probability[index])


def apply_case(word: str, case: Case, lexicon: Lexicon, language: Language) -> str:
    """Returns the word in that case. A spelling in the lexicon decides where a name's capitals go."""
    lower = copy_case(word, "")
    if case is Case.LOWER or lower in language.small_initials:
        return lower
    if usual := lexicon.spellings.get(key_of(lower)):
        return copy_case(word, usual)
    if case is Case.UPPER:
        return copy_case(word, language.clitics.sub("", lower).upper())
    capitals = language.inner_capitals if case is Case.MIXED else language.title_capitals
    return set_initial_case(
        copy_case(word, capitals.sub(lambda match: match[0].upper(), lower)), True, language
    )


def missing_apostrophe_offset(word: str, place: int) -> int | None:
    """Returns the offset of the apostrophe for the tagger's class `place`, or None if it can't go there."""
    offset = apostrophe_offset(word, place)
    return offset if word.isalpha() and 0 < offset <= len(word) else None


def differing_spans(word: str, wanted: str, apostrophe: int | None) -> Iterator[tuple[int, int]]:
    """Yields the spans in which `word` and `wanted` differ, split at any suggested apostrophe."""
    changed = [offset for offset, (old, new) in enumerate(zip(word, wanted, strict=True)) if old != new]
    for _, run in groupby(enumerate(changed), lambda pair: (pair[1] - pair[0], pair[1] < (apostrophe or 0))):
        offsets = [offset for _, offset in run]
        yield offsets[0], offsets[-1] + 1
