"""Suggests removing fillers, repeats and crutches, and keeps the marks and capitals around them right.

The tagger proposes words, and `RemovalGuard` decides on each. A word that is not safe to remove without
asking becomes a check (an offer) instead of a suggestion.

The removal of a crutch also covers the disfluencies next to it, which have their own removals as well. So the
gaps come out right whether one of the two features is on or both are.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine.arrays import Flags, Floats, Ints, softmax
from engine.models.predictor import Scores
from engine.restore.decode.casing import Casing, SentenceOpening
from engine.restore.decode.crutch_guard import CrutchGuard
from engine.restore.decode.marks import Marks
from engine.restore.decode.protected import ProtectedWords
from engine.restore.decode.removal_guard import RemovalGuard, Ruling
from engine.restore.decode.sentences import Sentences
from engine.restore.inputs.evidence import ENDS, Boundary
from engine.restore.inputs.word_table import WordTable
from engine.restore.manifest import Disfluency, Head
from engine.restore.request import Request
from engine.text.marks import Mark
from engine.text.words import WordKind
from engine.transcript.checks import Check, CheckKind
from engine.transcript.features import Feature
from engine.transcript.suggestion import State, Suggestion

Reread = Callable[[Ints], Scores]
"""A function that scores windows of word indices again, ignoring their punctuation."""

_REMOVE_THRESHOLD = 0.45
_COMMA_CONTEXT = 10
"""The number of remaining words on each side that the tagger reads to decide if a comma is needed."""
_DROP_COMMA_THRESHOLD = 0.6
_LONGEST_REPEAT = 3
_REMOVABLE_GAP_CHARACTERS = set(" ,.?-–—…")


@dataclass(frozen=True, slots=True)
class _RemovalRun:
    feature: Feature
    first: int
    last: int
    confidence: float


class _FeatureRemovals:
    """The state of each word for one removal feature: disfluencies or crutches."""

    def __init__(self, feature: Feature, words: WordTable, request: Request) -> None:
        self.feature = feature
        starts, speech = np.array(words.starts), words.speech
        self.removable = (words.kinds != WordKind.FOREIGN) & (speech.start <= starts) & (starts < speech.end)
        """Whether this Restore is allowed to remove the word."""
        self.removable &= feature in request.features
        self.proposed, self.to_remove, self.offered, self.removed = np.zeros((4, len(words)), np.bool_)
        """Flags for each word: proposed by the tagger, to be removed, offered as a check, already removed."""
        self.rejected = np.zeros(len(words), np.bool_)
        """Whether the user has rejected a removal of the word, of either feature. It is not offered again."""
        for item in speech.kept_suggestions:
            if not item.is_removal:
                continue
            covered = slice(*np.searchsorted(starts, [item.start, item.end]))
            self.rejected[covered] |= item.state is State.REJECTED
            if item.feature is feature or item.state is State.ACCEPTED:
                self.removable[covered] = False
                self.removed[covered] |= item.state is State.ACCEPTED
        self.probabilities = np.zeros(len(words))
        self.next_word = 0
        """The index of the word after the last run of removed words."""


class Removals:
    def __init__(
        self, words: WordTable, marks: Marks, casing: Casing, request: Request, reread: Reread
    ) -> None:
        self._words, self._marks, self._casing, self._reread = words, marks, casing, reread
        self._disfluencies = _FeatureRemovals(Feature.DISFLUENCIES, words, request)
        self._crutches = _FeatureRemovals(Feature.CRUTCHES, words, request)
        sentences = Sentences(words, marks)
        self._protected = protected = ProtectedWords(
            words, sentences.spellings, casing.has_fixed_case, request.glossary
        )
        self._guard = RemovalGuard(words, marks, sentences, protected)
        self._crutch_guard = CrutchGuard(words, marks, sentences, protected)
        self._spellings = sentences.spellings
        self._phrases = deque(words.language.crutches_in(self._spellings))
        """The phrases that may be crutches and have not been scored yet."""
        self._proposed_phrases: deque[range] = deque()
        """The phrases that the tagger takes for crutches, and that the guard has not yet ruled on."""
        self._first_unruled_word = 0
        """The index of the first word that the guard has not yet ruled on."""
        self._is_crutch = np.zeros(len(words), np.bool_)
        """Whether the tagger takes the word for part of a crutch, even if it will not be removed."""
        self._runs_taking_gap_before: set[int] = set()
        """The first word of each run that must be removed with the gap before it, not the gap after."""
        self.openings: dict[int, SentenceOpening] = {}
        """The words that will open a sentence once the words before them are removed, by index."""

    def choose(self, at: slice, probabilities: Floats) -> None:
        disfluencies, crutches = self._disfluencies, self._crutches
        disfluent = probabilities[:, Disfluency.FILLER] + probabilities[:, Disfluency.ABANDONED]
        disfluencies.probabilities[at] = disfluent
        is_likely = disfluencies.probabilities[at] >= _REMOVE_THRESHOLD
        disfluencies.proposed[at] = is_likely & disfluencies.removable[at]
        crutches.probabilities[at] = 1 - probabilities[:, Disfluency.NONE]
        while self._phrases and self._phrases[0].stop <= at.stop:
            phrase = self._phrases.popleft()
            is_crutch = crutches.probabilities[phrase].mean() >= _REMOVE_THRESHOLD
            if is_crutch and all(map(self._has_no_break_after, phrase[:-1])):
                self._is_crutch[phrase] = True
                self._proposed_phrases.append(phrase)

    def suggestions(self, at: slice) -> list[Suggestion]:
        disfluencies, crutches = self._disfluencies, self._crutches
        self._apply_guard_rulings(at)
        self._remove_repeat_instead_of_first_try(at)
        disfluent_runs = list(self._runs_to_remove(disfluencies, disfluencies.to_remove, at))
        found = self._suggest_removals(disfluent_runs, disfluencies.to_remove)
        if crutches.to_remove.any():
            to_remove = disfluencies.to_remove | crutches.to_remove
            runs = self._runs_to_remove(crutches, to_remove, at)
            only_crutch = crutches.to_remove & ~disfluencies.to_remove
            found += self._suggest_removals(
                [run for run in runs if only_crutch[run.first : run.last + 1].any()], to_remove
            )
        return found

    def removal_offer_checks(self, at: slice) -> Iterator[Check]:
        """Yields a check for each run of words in `at` that may be removed only if the user agrees."""
        words, disfluencies, crutches = self._words, self._disfluencies, self._crutches
        for first in (np.flatnonzero(disfluencies.offered[at] | crutches.offered[at]) + at.start).tolist():
            offered, index = list[int](), first
            while self._is_offered(index) or (offered and self._is_removed(index)):
                if self._is_offered(index):
                    offered.append(index)
                if not self._sentence_continues_after(index):
                    break
                index += 1
            if offered:
                removals = disfluencies if disfluencies.offered[offered].all() else crutches
                risk = round(float(removals.probabilities[offered].mean()), 3)
                start, end = words.starts[offered[0]], words.ends[offered[-1]]
                yield Check(start, end, CheckKind.REMOVAL, risk, feature=removals.feature)
                disfluencies.offered[offered] = crutches.offered[offered] = False

    def _is_offered(self, index: int) -> bool:
        return bool(self._disfluencies.offered[index] or self._crutches.offered[index])

    def _is_removed(self, index: int) -> bool:
        return bool(self._disfluencies.to_remove[index] or self._crutches.to_remove[index])

    def _apply_guard_rulings(self, at: slice) -> None:
        """Asks the guards about each proposed removal that starts in `at`, and records their rulings."""
        disfluencies, crutches, end = (
            self._disfluencies,
            self._crutches,
            max(at.stop, self._first_unruled_word),
        )
        while end < len(self._words) and (disfluencies.proposed[end] or self._is_crutch[end]):
            end += 1
        start, self._first_unruled_word = self._first_unruled_word, end
        edges = np.flatnonzero(np.diff(disfluencies.proposed[start:end], prepend=False, append=False)) + start
        for first, stop in edges.reshape(-1, 2).tolist():
            for run in self._split_at_turn_ends(range(first, stop)):
                for index, ruling in self._guard.rule_on_words(run, self._is_crutch).items():
                    disfluencies.to_remove[index] = ruling is Ruling.REMOVE
                    disfluencies.offered[index] = ruling is Ruling.OFFER and not disfluencies.rejected[index]
        while self._proposed_phrases and self._proposed_phrases[0].start < end:
            phrase = self._proposed_phrases.popleft()
            if not crutches.removable[phrase].all():
                continue
            ruling = self._crutch_guard.rule_on_crutch(phrase)
            crutches.to_remove[phrase] = ruling is Ruling.REMOVE
            if ruling is not Ruling.OFFER:
                continue
            confidence = crutches.probabilities[phrase].mean()
            for index in self._crutch_guard.extend_over_corrected_words(phrase):
                is_excluded = (
                    disfluencies.to_remove[index] or crutches.rejected[index] or not crutches.removable[index]
                )
                if index >= at.start and not is_excluded:
                    crutches.offered[index], crutches.probabilities[index] = True, confidence

    def _split_at_turn_ends(self, run: range) -> Iterator[range]:
        ends = (index + 1 for index in run[:-1] if self._words.ends_turn[index])
        return (range(*edges) for edges in pairwise([run.start, *ends, run.stop]))

    def _runs_to_remove(
        self, removals: _FeatureRemovals, to_remove: Flags, at: slice
    ) -> Iterator[_RemovalRun]:
        """Yields the runs of words to remove that start in `at`. A run may end after it."""
        for first in (np.flatnonzero(to_remove[at]) + at.start).tolist():
            if first >= removals.next_word:
                last = first
                while self._sentence_continues_after(last) and to_remove[last + 1]:
                    last += 1
                removals.next_word = last + 1
                yield _RemovalRun(
                    removals.feature,
                    first,
                    last,
                    round(float(removals.probabilities[first : last + 1].mean()), 3),
                )

    def _remove_repeat_instead_of_first_try(self, at: slice) -> None:
        """Removes the second copy of repeated words, not the first, if a false sentence break divides them.

        Captions do this at the end of a cue: "if that's. That's useful" becomes "if that's useful".
        """
        words, removals = self._words, self._disfluencies
        for last in (np.flatnonzero(removals.to_remove[at]) + at.start).tolist():
            if (
                not self._has_removable_gap_after(last)
                or removals.to_remove[last + 1]
                or last < removals.next_word
            ):
                continue
            for count in range(min(_LONGEST_REPEAT, last - at.start + 1, last), 0, -1):
                first = last + 1 - count
                tried, again = slice(first, last + 1), slice(last + 1, last + 1 + count)
                restarts = self._marks.ends_sentence(last) or words.forms[first] != words.forms[last + 1]
                if (
                    self._spellings[tried] == self._spellings[again]
                    and restarts
                    and (
                        removals.to_remove[tried] & removals.removable[again] & ~removals.to_remove[again]
                    ).all()
                    and all(
                        map(
                            self._sentence_continues_after,
                            (*range(first - 1, last), *range(last + 1, last + count)),
                        )
                    )
                    and not self._why_word_opens_sentence(first)
                    and not removals.to_remove[first - 1]
                ):
                    removals.to_remove[tried], removals.to_remove[again] = False, True
                    for each in (removals, self._crutches):
                        each.probabilities[again] = each.probabilities[tried]
                    self._runs_taking_gap_before.add(last + 1)
                    break

    def _has_no_break_after(self, index: int) -> bool:
        return self._sentence_continues_after(index) and not self._words.between[index].strip()

    def _sentence_continues_after(self, index: int) -> bool:
        return self._has_removable_gap_after(index) and not self._marks.ends_sentence(index)

    def _has_removable_gap_after(self, index: int) -> bool:
        """Whether the gap after the word holds only spaces and plain marks, and is inside a paragraph."""
        return (
            index >= 0
            and not self._words.ends_turn[index]
            and _REMOVABLE_GAP_CHARACTERS.issuperset(self._words.between[index])
        )

    def _why_word_opens_sentence(self, index: int) -> SentenceOpening | None:
        """Returns why the word opens a sentence, or None if it does not."""
        opening = self._casing.sentence_opening(index) or self.openings.get(index)
        return opening if opening and opening.opens else None

    def _suggest_removals(self, runs: list[_RemovalRun], to_remove: Flags) -> list[Suggestion]:
        self._runs_taking_gap_before |= self._runs_after_needless_comma(
            [run for run in runs if self._follows_droppable_comma(run)], to_remove
        )
        return [self._suggest_removal(run) for run in runs]

    def _follows_droppable_comma(self, run: _RemovalRun) -> bool:
        inside = (
            self._sentence_continues_after(run.last)
            and self._has_removable_gap_after(run.first - 1)
            and not self._why_word_opens_sentence(run.first)
        )
        # If a crutch next to the run is kept, it still needs the comma.
        if not inside or self._is_crutch[[run.first - 1, run.last + 1]].any():
            return False
        # The comma may be all that separates two numbers, or a word and its correction: "with, uh, without".
        sides = run.first - 1, run.last + 1
        words = {self._spellings[index] for index in sides}
        are_alike = any(words <= alike for alike in self._words.language.alternatives)
        if are_alike or all(map(self._protected.is_number, sides)):
            return False
        return bool(
            self._marks.chosen[run.first - 1] == Mark.COMMA and self._words.has_editable_gap[run.first - 1]
        )

    def _runs_after_needless_comma(self, runs: list[_RemovalRun], to_remove: Flags) -> set[int]:
        """Returns the first word of each run whose preceding comma can go too: "I think, um, that".

        To decide, the tagger reads the surrounding words again without the removed ones.
        """
        if not runs or not len(kept := np.flatnonzero(~(to_remove | self._disfluencies.removed))):
            return set()
        size = min(2 * _COMMA_CONTEXT, len(kept))
        places = (np.searchsorted(kept, [run.first for run in runs]) - 1).clip(min=0)
        starts = (places - _COMMA_CONTEXT + 1).clip(0, len(kept) - size)
        probabilities = softmax(self._reread(kept[starts[:, None] + np.arange(size)])[Head.MARK])
        unmarked = probabilities[np.arange(len(runs)), places - starts, Mark.NONE]
        return {
            run.first
            for run, probability in zip(runs, unmarked, strict=True)
            if probability > _DROP_COMMA_THRESHOLD
        }

    def _suggest_removal(self, run: _RemovalRun) -> Suggestion:
        """Returns the suggestion that removes the run and one of the two gaps beside it."""
        words, marks, first, last = self._words, self._marks, run.first, run.last
        opening = None if first in self._runs_taking_gap_before else self._why_word_opens_sentence(first)
        ends_sentence = (
            not opening
            and self._sentence_continues_after(first - 1)
            and not self._sentence_continues_after(last)
        )
        takes_gap_before = ends_sentence or first in self._runs_taking_gap_before
        start, end = self._span_with_gap_before(run) if takes_gap_before else self._span_with_gap_after(run)
        # In "It's hard, you know?", removing the crutch must turn the question mark into a period.
        drops_question_mark = (
            ends_sentence and self._crutches.to_remove[last] and marks.chosen[last] == Mark.QUESTION
        )
        if (
            drops_question_mark := drops_question_mark
            and run.feature is Feature.CRUTCHES
            and words.has_editable_gap[last]
        ):
            end += words.between[last].startswith("?")

        following = int(words.following[last])
        if opening and following >= 0 and not marks.ends_sentence(last):
            self.openings[following] = SentenceOpening(min(run.confidence, opening.confidence), run.feature)
        return Suggestion(
            run.feature,
            start,
            words.speech.text[start:end],
            "." if drops_question_mark else "",
            run.confidence,
            before_name=following >= 0 and bool(self._casing.has_fixed_case[following]),
            takes_gap_before=takes_gap_before,
        )

    def _span_with_gap_before(self, run: _RemovalRun) -> tuple[int, int]:
        """Returns the span of the run's words, the gap before them and any needless mark after them."""
        words, before, last = self._words, run.first - 1, run.last
        keeps_mark = ENDS[self._marks.given[last]] or (
            words.gaps[last].trails_off and not self._sentence_continues_after(last)
        )
        mark = "" if keeps_mark else _removable_start_of_gap(words.between[last]).rstrip(" ")
        return words.ends[before] + words.gaps[before].starts_with_abbreviation_dot, words.ends[last] + len(
            mark
        )

    def _span_with_gap_after(self, run: _RemovalRun) -> tuple[int, int]:
        """Returns the span of the run's words and the gap after them.

        At the end of a line it also covers the space before the run, or the line break if the run fills the
        line.
        """
        words, before, last = self._words, run.first - 1, run.last
        start, after = words.starts[run.first], words.between[last]
        end = words.ends[last] + len(plain := _removable_start_of_gap(after))
        if words.evidence.boundary[last] < Boundary.PARAGRAPH or after[len(plain) :].strip():
            return start, end
        if before < 0 or words.speech.text[start - 1] == "\n":
            return start, words.ends[last] + len(after)
        stays = not self._is_removed(before)
        return start - (
            stays and self._has_removable_gap_after(before) and words.between[before].endswith(" ")
        ), end


def _removable_start_of_gap(gap: str) -> str:
    return gap[: len(gap) - len(gap.lstrip("".join(_REMOVABLE_GAP_CHARACTERS)))]
