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
_PLAIN_GAP = set(" ,.?-–—…")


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
        self.kept = np.zeros(len(words), np.bool_)
        """Whether the user has rejected a removal of the word, of either feature. It is not offered again."""
        for item in speech.kept_suggestions:
            if not item.is_removal:
                continue
            covered = slice(*np.searchsorted(starts, [item.start, item.end]))
            self.kept[covered] |= item.state is State.REJECTED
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
            words, sentences.spellings, casing.named, request.glossary
        )
        self._guard = RemovalGuard(words, marks, sentences, protected)
        self._crutch_guard = CrutchGuard(words, marks, sentences, protected)
        self._lower = sentences.spellings
        self._phrases = deque(words.language.crutches_in(self._lower))
        """The phrases that may be crutches and have not been scored yet."""
        self._proposed_phrases: deque[range] = deque()
        """The phrases that the tagger takes for crutches, and that the guard has not yet ruled on."""
        self._ruled = 0
        """The index of the first word that the guard has not yet ruled on."""
        self._is_crutch = np.zeros(len(words), np.bool_)
        """Whether the tagger takes the word for part of a crutch, even if it will not be removed."""
        self._joined: set[int] = set()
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
            if is_crutch and all(map(self._is_inside_phrase, phrase[:-1])):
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
            alone = crutches.to_remove & ~disfluencies.to_remove
            found += self._suggest_removals(
                [run for run in runs if alone[run.first : run.last + 1].any()], to_remove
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
                layer = disfluencies if disfluencies.offered[offered].all() else crutches
                risk = round(float(layer.probabilities[offered].mean()), 3)
                start, end = words.starts[offered[0]], words.ends[offered[-1]]
                yield Check(start, end, CheckKind.REMOVAL, risk, feature=layer.feature)
                disfluencies.offered[offered] = crutches.offered[offered] = False

    def _is_offered(self, index: int) -> bool:
        return bool(self._disfluencies.offered[index] or self._crutches.offered[index])

    def _is_removed(self, index: int) -> bool:
        return bool(self._disfluencies.to_remove[index] or self._crutches.to_remove[index])

    def _apply_guard_rulings(self, at: slice) -> None:
        """Asks the guards about each proposed removal that starts in `at`, and records their rulings."""
        disfluencies, crutches, end = self._disfluencies, self._crutches, max(at.stop, self._ruled)
        while end < len(self._words) and (disfluencies.proposed[end] or self._is_crutch[end]):
            end += 1
        start, self._ruled = self._ruled, end
        edges = np.flatnonzero(np.diff(disfluencies.proposed[start:end], prepend=False, append=False)) + start
        for first, stop in edges.reshape(-1, 2).tolist():
            for run in self._split_at_turn_ends(range(first, stop)):
                for index, ruling in self._guard.rule_on_words(run, self._is_crutch).items():
                    disfluencies.to_remove[index] = ruling is Ruling.GO
                    disfluencies.offered[index] = ruling is Ruling.OFFER and not disfluencies.kept[index]
        while self._proposed_phrases and self._proposed_phrases[0].start < end:
            phrase = self._proposed_phrases.popleft()
            if not crutches.removable[phrase].all():
                continue
            ruling = self._crutch_guard.rule_on_crutch(phrase)
            crutches.to_remove[phrase] = ruling is Ruling.GO
            if ruling is not Ruling.OFFER:
                continue
            confidence = crutches.probabilities[phrase].mean()
            for index in self._crutch_guard.extend_over_corrected_words(phrase):
                is_taken = (
                    disfluencies.to_remove[index] or crutches.kept[index] or not crutches.removable[index]
                )
                if index >= at.start and not is_taken:
                    crutches.offered[index], crutches.probabilities[index] = True, confidence

    def _split_at_turn_ends(self, run: range) -> Iterator[range]:
        ends = (index + 1 for index in run[:-1] if self._words.ends_turn[index])
        return (range(*edges) for edges in pairwise([run.start, *ends, run.stop]))

    def _runs_to_remove(self, layer: _FeatureRemovals, to_remove: Flags, at: slice) -> Iterator[_RemovalRun]:
        """Yields the runs of words to remove that start in `at`. A run may end after it."""
        for first in (np.flatnonzero(to_remove[at]) + at.start).tolist():
            if first >= layer.next_word:
                last = first
                while self._sentence_continues_after(last) and to_remove[last + 1]:
                    last += 1
                layer.next_word = last + 1
                yield _RemovalRun(
                    layer.feature, first, last, round(float(layer.probabilities[first : last + 1].mean()), 3)
                )

    def _remove_repeat_instead_of_first_try(self, at: slice) -> None:
        """Removes the second copy of repeated words, not the first, if a false sentence break divides them.

        Captions do this at the end of a cue: "if that's. That's useful" becomes "if that's useful".
        """
        words, layer = self._words, self._disfluencies
        for last in (np.flatnonzero(layer.to_remove[at]) + at.start).tolist():
            if not self._has_removable_gap_after(last) or layer.to_remove[last + 1] or last < layer.next_word:
                continue
            for count in range(min(_LONGEST_REPEAT, last - at.start + 1, last), 0, -1):
                first = last + 1 - count
                tried, again = slice(first, last + 1), slice(last + 1, last + 1 + count)
                restarts = self._marks.ends(last) or words.forms[first] != words.forms[last + 1]
                if (
                    self._lower[tried] == self._lower[again]
                    and restarts
                    and (layer.to_remove[tried] & layer.removable[again] & ~layer.to_remove[again]).all()
                    and all(
                        map(
                            self._sentence_continues_after,
                            (*range(first - 1, last), *range(last + 1, last + count)),
                        )
                    )
                    and not self._why_word_opens_sentence(first)
                    and not layer.to_remove[first - 1]
                ):
                    layer.to_remove[tried], layer.to_remove[again] = False, True
                    for each in (layer, self._crutches):
                        each.probabilities[again] = each.probabilities[tried]
                    self._joined.add(last + 1)
                    break

    def _is_inside_phrase(self, index: int) -> bool:
        return self._sentence_continues_after(index) and not self._words.between[index].strip()

    def _sentence_continues_after(self, index: int) -> bool:
        return self._has_removable_gap_after(index) and not self._marks.ends(index)

    def _has_removable_gap_after(self, index: int) -> bool:
        """Whether the gap after the word holds only spaces and plain marks, and is inside a paragraph."""
        return (
            index >= 0
            and not self._words.ends_turn[index]
            and _PLAIN_GAP.issuperset(self._words.between[index])
        )

    def _why_word_opens_sentence(self, index: int) -> SentenceOpening | None:
        """Returns why the word opens a sentence, or None if it does not."""
        opening = self._casing.opening(index) or self.openings.get(index)
        return opening if opening and opening.opens else None

    def _suggest_removals(self, runs: list[_RemovalRun], to_remove: Flags) -> list[Suggestion]:
        self._joined |= self._runs_after_needless_comma(
            [run for run in runs if self._follows_comma(run)], to_remove
        )
        return [self._suggest_removal(run) for run in runs]

    def _follows_comma(self, run: _RemovalRun) -> bool:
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
        words = {self._lower[index] for index in sides}
        are_alike = any(words <= alike for alike in self._words.language.alternatives)
        if are_alike or all(map(self._protected.is_number, sides)):
            return False
        return bool(self._marks.chosen[run.first - 1] == Mark.COMMA and self._words.open[run.first - 1])

    def _runs_after_needless_comma(self, runs: list[_RemovalRun], to_remove: Flags) -> set[int]:
        """Finds the runs whose preceding comma is not needed once they are gone: "I think, um, that"."""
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
        opening = None if first in self._joined else self._why_word_opens_sentence(first)
        closes = (
            not opening
            and self._sentence_continues_after(first - 1)
            and not self._sentence_continues_after(last)
        )
        takes_gap_before = closes or first in self._joined
        start, end = self._span_with_gap_before(run) if takes_gap_before else self._span_with_gap_after(run)
        # In "It's hard, you know?", removing the crutch must turn the question mark into a period.
        asks = closes and self._crutches.to_remove[last] and marks.chosen[last] == Mark.QUESTION
        if asks := asks and run.feature is Feature.CRUTCHES and words.open[last]:
            end += words.between[last].startswith("?")

        following = int(words.following[last])
        if opening and following >= 0 and not marks.ends(last):
            self.openings[following] = SentenceOpening(min(run.confidence, opening.confidence), run.feature)
        return Suggestion(
            run.feature,
            start,
            words.speech.text[start:end],
            "." if asks else "",
            run.confidence,
            before_name=following >= 0 and bool(self._casing.named[following]),
            takes_gap_before=takes_gap_before,
        )

    def _span_with_gap_before(self, run: _RemovalRun) -> tuple[int, int]:
        words, before, last = self._words, run.first - 1, run.last
        keeps_mark = ENDS[self._marks.given[last]] or (
            words.gaps[last].trails_off and not self._sentence_continues_after(last)
        )
        mark = "" if keeps_mark else _removable_start_of_gap(words.between[last]).rstrip(" ")
        return words.ends[before] + words.gaps[before].dotted, words.ends[last] + len(mark)

    def _span_with_gap_after(self, run: _RemovalRun) -> tuple[int, int]:
        """Returns the span to remove. At a line's end, that includes the space before or the whole line."""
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
    return gap[: len(gap) - len(gap.lstrip("".join(_PLAIN_GAP)))]
