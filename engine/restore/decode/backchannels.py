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
_RESUMPTION_MARK = regex.compile(r"(?:\.\.\.|…|--?|[–—]) ?")
"""Matches the sign with which a transcriber resumes an interrupted sentence: "... to the shop"."""
_INTERRUPTION_MARK = regex.compile(r" ?(?:\.\.\.|…|--?|[–—])")


class Backchannels:
    def __init__(self, words: WordTable, marks: Marks, sentences: Sentences) -> None:
        self._words, self._marks, self._spellings = words, marks, sentences.spellings
        self._language = words.language
        edges = [0, *(np.flatnonzero(words.ends_turn) + 1).tolist()]
        self._turns = [range(*pair) for pair in pairwise(edges)]
        """The indices of each turn's words."""
        self._turn_by_last_word = {turn[-1]: number for number, turn in enumerate(self._turns)}
        self._placed_turns = [words.speech.turns[words.turns[turn[0]]] for turn in self._turns]
        self._question_probability = np.zeros(len(words))
        self._removable_turn_spans = {
            (placed.start, placed.end)
            for placed in words.speech.blocks
            if len((turn := words.speech.transcript.turns[placed.turn]).blocks) == 1
            and not (turn.headings or placed.block.comments)
        }
        """The spans of the turns that can be removed: those with one block, no heading and no comment."""
        self._decided_starts = {
            item.start
            for item in words.speech.kept_suggestions
            if item.feature is Feature.BACKCHANNELS and item.state is not State.PENDING
        }

    def choose(self, at: slice, mark_probabilities: Floats) -> None:
        """Records the probability of a question mark after each word in `at`."""
        self._question_probability[at] = mark_probabilities[:, Mark.QUESTION]

    def suggestions(self, at: slice) -> Iterator[Suggestion]:
        """Yields the removals of the murmurs that follow each turn that ends in `at`."""
        for last in (np.flatnonzero(self._words.ends_turn[at]) + at.start).tolist():
            before = self._turn_by_last_word[last]
            after = self._turn_by_last_word.get(self._end_of_speakers_next_turn(last), before)
            murmurs = range(before + 1, after)
            if murmurs and all(map(self._is_murmur, murmurs)) and self._are_not_answers(before, after):
                ends = self._marks.ends_sentence(last)
                confidence = _CONFIDENCE_AFTER_SENTENCE if ends else _CONFIDENCE_IN_SENTENCE
                for placed in self._placed_turns[before + 1 : after]:
                    said = self._words.speech.text[placed.start : placed.end]
                    yield Suggestion(Feature.BACKCHANNELS, placed.start, said, "", confidence)
                yield from self._remove_interruption_marks(before, after, confidence)

    def _end_of_speakers_next_turn(self, last: int) -> int:
        """Returns the index of the last word in the same speaker's next turn, or -1 if there is none."""
        resumed = self._words.following.item(last)
        if resumed < 0 or self._placed_turns[self._turn_by_last_word[last]].speaker is None:
            return -1
        return int(np.searchsorted(self._words.turns, self._words.turns[resumed], "right")) - 1

    def _is_murmur(self, number: int) -> bool:
        placed = self._placed_turns[number]
        said = self._words.speech.text[placed.start : placed.end]
        return (
            (placed.start, placed.end) in self._removable_turn_spans
            and self._language.is_backchannel(said)
            and not (says_no(said) or "\n" in said or self._has_question_mark(self._turns[number]))
        )

    def _are_not_answers(self, before: int, after: int) -> bool:
        """Whether the murmurs between the turns `before` and `after` are certainly not answers."""
        turn_before, resumed = self._turns[before], self._turns[after]
        ends = [index + 1 for index in turn_before[:-1] if self._marks.ends_sentence(index)]
        start = max(
            (end for end in ends if end <= turn_before.stop - _WORDS_SEARCHED), default=turn_before.start
        )
        ahead = resumed[:_WORDS_AHEAD]
        stop = next((index + 1 for index in ahead if self._marks.ends_sentence(index)), ahead.stop)
        searched, next_sentence = range(start, turn_before.stop), range(resumed.start, stop)
        if self._may_be_question(searched) or self._language.invites_answer.search(
            self._punctuated_text(searched)
        ):
            return False
        if self._may_be_question(next_sentence):
            return False
        ends_sentence = (
            self._marks.ends_sentence(turn_before[-1]) and not self._words.gaps[turn_before[-1]].trails_off
        )
        return not ends_sentence or self._is_story(before, after)

    def _is_story(self, before: int, after: int) -> bool:
        """Whether the speaker is telling a story, and not making a statement that asks to be confirmed."""
        language, turn_before, resumed = self._language, self._turns[before], self._turns[after]
        murmur_words = self._spellings[turn_before.stop : resumed.start]
        acknowledgement = rf"(?:{language.acknowledgements.pattern})\b"
        if not language.first_person or not language.firm_answers.isdisjoint(murmur_words):
            return False
        if regex.match(acknowledgement, self._punctuated_text(resumed[:3])):
            return False
        spoken = (self._spellings[index].partition("'")[0] for index in (*turn_before, *resumed))
        is_first_person = not language.first_person.isdisjoint(spoken)
        return (
            is_first_person or len(turn_before) + len(resumed) >= _STORY_WORDS
        ) and self._talks_more_than_listener(before)

    def _talks_more_than_listener(self, number: int) -> bool:
        """Whether the speaker of turn `number` says more than the listener in the nearby turns.

        Someone who tells a story does, and an interviewer seldom does.
        """
        nearby = range(max(number - _NEARBY_TURNS, 0), min(number + _NEARBY_TURNS + 1, len(self._turns)))
        teller, listener = (
            sum(len(self._turns[at]) for at in nearby if self._placed_turns[at].speaker == placed.speaker)
            for placed in self._placed_turns[number : number + 2]
        )
        return teller > listener

    def _may_be_question(self, run: range) -> bool:
        is_likely = self._question_probability[run.start : run.stop].max() >= _QUESTION_THRESHOLD
        return bool(is_likely) or self._has_question_mark(run)

    def _has_question_mark(self, run: range) -> bool:
        return any("?" in self._words.between[at] or self._marks.chosen[at] == Mark.QUESTION for at in run)

    def _punctuated_text(self, run: range) -> str:
        """Returns the words as lower-case text, with the punctuation that was chosen for them."""
        return " ".join(self._spellings[at] + Mark(self._marks.chosen[at]).sign for at in run)

    def _remove_interruption_marks(self, before: int, after: int, confidence: float) -> Iterator[Suggestion]:
        """Yields the removals that make "we went-" and "... to the shop" one sentence again."""
        words, start, last = self._words, self._placed_turns[after].start, self._turns[before][-1]
        opening = words.speech.text[start : words.starts[self._turns[after][0]]]
        if (
            not _RESUMPTION_MARK.fullmatch(opening)
            or self._placed_turns[before + 1].start in self._decided_starts
        ):
            return
        cause = Feature.BACKCHANNELS
        yield Suggestion(cause, start, opening, "", confidence, cause=cause)
        if _INTERRUPTION_MARK.fullmatch(closing := words.between[last]):
            yield Suggestion(cause, words.ends[last], closing, "", confidence, cause=cause)
