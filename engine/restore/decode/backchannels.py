"""Suggests removing a listener's backchannel (a murmur such as "mhm") that interrupts a speaker.

An answer is never removed. A turn is removed only if it is a murmur of agreement, the same other speaker
talks before and after it, and that speaker's nearby words neither ask a question nor match the language's
`invites_answer`. After a complete sentence a murmur may be a confirmation, so there the speaker must also be
telling a story.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import regex

from engine.arrays import Floats
from engine.restore.decode.marks import Marks
from engine.restore.decode.sentences import Sentences
from engine.restore.inputs.word_table import WordTable
from engine.text.language import says_no
from engine.text.marks import Mark
from engine.transcript.features import Feature
from engine.transcript.suggestion import State, Suggestion

_CONFIDENCE_IN_SENTENCE, _CONFIDENCE_AFTER_SENTENCE = 0.95, 0.85
_WORDS_SEARCHED = 30
"""At least this many words before a murmur are searched for a question, in whole sentences."""
_WORDS_AHEAD = 40
"""At most this many words after a murmur are examined, since later words may not have their marks yet."""
_QUESTION_THRESHOLD = 0.15
"""A sentence counts as a question if a question mark is at least this probable."""
_STORY_WORDS = 25
"""Without a first-person pronoun, the turns around a murmur need this many words to count as a story."""
_NEARBY_TURNS = 5
_RESUMING = regex.compile(r"(?:\.\.\.|…|--?|[–—]) ?")
"""Matches the sign with which a transcriber resumes an interrupted sentence: "... to the shop"."""
_INTERRUPTED = regex.compile(r" ?(?:\.\.\.|…|--?|[–—])")


class Backchannels:
    def __init__(self, words: WordTable, marks: Marks, sentences: Sentences) -> None:
        self._words, self._marks, self._spellings = words, marks, sentences.spellings
        self._language = words.language
        edges = [0, *(np.flatnonzero(words.ends_turn) + 1).tolist()]
        self._turns = [range(*pair) for pair in pairwise(edges)]
        """The indices of each turn's words."""
        self._numbers = {turn[-1]: number for number, turn in enumerate(self._turns)}
        self._placed = [words.speech.turns[words.turns[turn[0]]] for turn in self._turns]
        self._question_probability = np.zeros(len(words))
        self._whole_turns = {
            (placed.start, placed.end)
            for placed in words.speech.blocks
            if len((turn := words.speech.transcript.turns[placed.turn]).blocks) == 1
            and not (turn.headings or placed.block.comments)
        }
        """The spans of the turns that can be removed: those with one block, no heading and no comment."""
        self._decided = {
            item.start
            for item in words.speech.kept_suggestions
            if item.feature is Feature.BACKCHANNELS and item.state is not State.PENDING
        }

    def choose(self, at: slice, mark_probabilities: Floats) -> None:
        self._question_probability[at] = mark_probabilities[:, Mark.QUESTION]

    def suggestions(self, at: slice) -> Iterator[Suggestion]:
        """Yields the removals of the murmurs that follow each turn that ends in `at`."""
        for last in (np.flatnonzero(self._words.ends_turn[at]) + at.start).tolist():
            before = self._numbers[last]
            after = self._numbers.get(self._end_of_turn_resumed_after(last), before)
            murmurs = range(before + 1, after)
            if murmurs and all(map(self._is_murmur, murmurs)) and self._are_not_answers(before, after):
                ends = self._marks.ends(last)
                confidence = _CONFIDENCE_AFTER_SENTENCE if ends else _CONFIDENCE_IN_SENTENCE
                for placed in self._placed[before + 1 : after]:
                    said = self._words.speech.text[placed.start : placed.end]
                    yield Suggestion(Feature.BACKCHANNELS, placed.start, said, "", confidence)
                yield from self._remove_interruption_marks(before, after, confidence)

    def _end_of_turn_resumed_after(self, last: int) -> int:
        """Returns the last word of this speaker's next turn, or -1 if there is no such turn or speaker."""
        resumed = self._words.following.item(last)
        if resumed < 0 or self._placed[self._numbers[last]].speaker is None:
            return -1
        return int(np.searchsorted(self._words.turns, self._words.turns[resumed], "right")) - 1

    def _is_murmur(self, number: int) -> bool:
        placed = self._placed[number]
        said = self._words.speech.text[placed.start : placed.end]
        return (
            (placed.start, placed.end) in self._whole_turns
            and self._language.is_backchannel(said)
            and not (says_no(said) or "\n" in said or self._has_question_mark(self._turns[number]))
        )

    def _are_not_answers(self, before: int, after: int) -> bool:
        """Whether the murmurs between the turns `before` and `after` are certainly not answers."""
        told, resumed = self._turns[before], self._turns[after]
        ends = [index + 1 for index in told[:-1] if self._marks.ends(index)]
        start = max((end for end in ends if end <= told.stop - _WORDS_SEARCHED), default=told.start)
        ahead = resumed[:_WORDS_AHEAD]
        stop = next((index + 1 for index in ahead if self._marks.ends(index)), ahead.stop)
        searched, next_sentence = range(start, told.stop), range(resumed.start, stop)
        if self._may_be_question(searched) or self._language.invites_answer.search(
            self._as_restored(searched)
        ):
            return False
        if self._may_be_question(next_sentence):
            return False
        ends_sentence = self._marks.ends(told[-1]) and not self._words.gaps[told[-1]].trails_off
        return not ends_sentence or self._is_story(before, after)

    def _is_story(self, before: int, after: int) -> bool:
        """Whether the speaker is telling a story, and not making a statement that asks to be confirmed."""
        language, told, resumed = self._language, self._turns[before], self._turns[after]
        murmured = self._spellings[told.stop : resumed.start]
        acknowledgement = rf"(?:{language.acknowledgements.pattern})\b"
        if not language.first_person or not language.firm_answers.isdisjoint(murmured):
            return False
        if regex.match(acknowledgement, self._as_restored(resumed[:3])):
            return False
        spoken = (self._spellings[index].partition("'")[0] for index in (*told, *resumed))
        is_own = not language.first_person.isdisjoint(spoken)
        return (is_own or len(told) + len(resumed) >= _STORY_WORDS) and self._holds_floor(before)

    def _holds_floor(self, number: int) -> bool:
        """Whether this speaker talks more than the listener in nearby turns. Interviewers seldom do."""
        nearby = range(max(number - _NEARBY_TURNS, 0), min(number + _NEARBY_TURNS + 1, len(self._turns)))
        teller, listener = (
            sum(len(self._turns[at]) for at in nearby if self._placed[at].speaker == placed.speaker)
            for placed in self._placed[number : number + 2]
        )
        return teller > listener

    def _may_be_question(self, run: range) -> bool:
        is_likely = self._question_probability[run.start : run.stop].max() >= _QUESTION_THRESHOLD
        return bool(is_likely) or self._has_question_mark(run)

    def _has_question_mark(self, run: range) -> bool:
        return any("?" in self._words.between[at] or self._marks.chosen[at] == Mark.QUESTION for at in run)

    def _as_restored(self, run: range) -> str:
        """Returns the words as lower-case text, with the punctuation that was chosen for them."""
        return " ".join(self._spellings[at] + Mark(self._marks.chosen[at]).sign for at in run)

    def _remove_interruption_marks(self, before: int, after: int, confidence: float) -> Iterator[Suggestion]:
        """Yields the removals that make "we went-" and "... to the shop" one sentence again."""
        words, start, last = self._words, self._placed[after].start, self._turns[before][-1]
        opening = words.speech.text[start : words.starts[self._turns[after][0]]]
        if not _RESUMING.fullmatch(opening) or self._placed[before + 1].start in self._decided:
            return
        cause = Feature.BACKCHANNELS
        yield Suggestion(cause, start, opening, "", confidence, cause=cause)
        if _INTERRUPTED.fullmatch(closing := words.between[last]):
            yield Suggestion(cause, words.ends[last], closing, "", confidence, cause=cause)
