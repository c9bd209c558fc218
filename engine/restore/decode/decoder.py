"""Turns the words' probabilities into suggestions and checks, from the first word to the last."""

from collections.abc import Iterator, Mapping

import regex

from engine.restore.decode.backchannels import Backchannels
from engine.restore.decode.casing import Casing
from engine.restore.decode.dashes import Dashes
from engine.restore.decode.marks import SURE, Marks
from engine.restore.decode.misheard import Misheard
from engine.restore.decode.missing_speech import MissingSpeech
from engine.restore.decode.paragraphs import Paragraphs
from engine.restore.decode.question_signs import REACH, QuestionSigns
from engine.restore.decode.removals import Removals, Reread
from engine.restore.decode.replacements import Replacements
from engine.restore.decode.sentences import Sentences
from engine.restore.inputs.asr_comparison import AsrComparison
from engine.restore.inputs.terms import GlossaryTerms
from engine.restore.inputs.word_table import WordTable
from engine.restore.manifest import Head
from engine.restore.request import Request
from engine.restore.scorers.probabilities import Probabilities
from engine.text.words import WordKind
from engine.transcript.checks import Check
from engine.transcript.features import Feature
from engine.transcript.suggestion import Suggestion

_LOOK_AHEAD = REACH
"""A word's suggestions wait until this many more words are scored, since they depend on their neighbours."""
_SPACE_BEFORE_MARK = regex.compile(r" +(?=[,.?!](?:\s|$))")
_SPACE_BEFORE_COMMA_OR_PERIOD = regex.compile(r" +(?=[,.](?:\s|$))")


class Decoder:
    """Runs each feature's decoder in two passes: all make their choices, then all make suggestions."""

    def __init__(
        self,
        words: WordTable,
        cuts: Mapping[int, float],
        terms: GlossaryTerms,
        request: Request,
        probabilities: Probabilities,
        second_opinion: Probabilities | None,
        reread: Reread,
        asr: AsrComparison | None,
        misheard: Misheard,
    ) -> None:
        """`cuts` maps the offset of each missing space to the confidence that a space belongs there."""
        self._words, self._cuts = words, cuts
        self._probabilities, self._second_opinion = probabilities, second_opinion
        self._marks = Marks(words, cuts, request, asr)
        self._casing = Casing(words, self._marks, terms, request)
        self._signs = QuestionSigns(words, self._marks)
        self._paragraphs = Paragraphs(words, self._marks, request)
        self._removals = Removals(words, self._marks, self._casing, request, reread)
        self._replacements = Replacements(words, self._marks, request)
        sentences, features = Sentences(words, self._marks), request.features
        self._dashes = Dashes(words, self._marks, sentences) if Feature.DASHES in features else None
        self._backchannels = Backchannels(words, self._marks, sentences)
        self._misheard = misheard
        self._missing = MissingSpeech(words.speech, request.asr_result)
        self._scored = 0
        self.done = 0
        """The number of words whose suggestions have been returned."""

    def advance(self) -> tuple[list[Suggestion], list[Check]]:
        """Decodes the next batch of words, and returns its suggestions and checks."""
        opinions = filter(None, (self._probabilities, self._second_opinion))
        scored = min(probabilities.advance(self._scored) for probabilities in opinions)
        self._make_choices(slice(self._scored, scored))
        at = slice(self.done, scored if scored == len(self._words) else max(scored - _LOOK_AHEAD, self.done))
        self._scored, self.done = scored, at.stop
        replacements = list(self._replacements.suggestions(at))
        replaced_offsets = {offset for item in replacements for offset in range(item.start, item.end)}
        replacements += (
            it
            for it in self._misheard.suggestions(at)
            if replaced_offsets.isdisjoint(range(it.start, it.end))
        )
        word_checks = [
            check
            for check in self._misheard.checks(at)
            if replaced_offsets.isdisjoint(range(check.start, check.end))
        ]
        # A word that may be misheard gets no second check on whether it is a name.
        checked_offsets = {offset for check in word_checks for offset in range(check.start, check.end)}
        names = [check for check in self._casing.checks(at) if check.start not in checked_offsets]
        suggestions = [
            *self._suggest_spaces(at),
            *self._marks.suggestions(at, self._casing.has_fixed_case),
            *self._signs.suggestions(at),
            *self._paragraphs.suggestions(at),
            *self._removals.suggestions(at),
            *(self._dashes.suggestions(at) if self._dashes else ()),
            *self._backchannels.suggestions(at),
            *replacements,
            *self._casing.suggestions(at, self._removals.openings),
        ]
        offers = [
            it
            for it in self._removals.removal_offer_checks(at)
            if replaced_offsets.isdisjoint((it.start - 1, it.end))
        ]
        checks = [*word_checks, *names, *offers, *self._marks.checks(at, self._casing.has_fixed_case)]
        return suggestions, self._missing.merge_into_checks(checks, self._last_decoded_offset())

    def _last_decoded_offset(self) -> int:
        """Returns the text offset of the end of the gap after the last decoded word."""
        words = self._words
        return words.starts[self.done] - 1 if self.done < len(words) else len(words.speech.text)

    def _make_choices(self, at: slice) -> None:
        """Gives each feature's decoder the probabilities of the words in `at`, for its first pass."""
        probabilities, second = self._probabilities, self._second_opinion
        self._marks.choose(at, probabilities.of(Head.MARK, at), second.of(Head.MARK, at) if second else None)
        self._casing.choose(at, probabilities.of(Head.CASE, at), probabilities.of(Head.APOSTROPHE, at))
        self._backchannels.choose(at, probabilities.of(Head.MARK, at))
        self._paragraphs.choose(at, probabilities.of(Head.PARAGRAPH, at))
        if Head.OPENER in probabilities.heads:
            self._signs.choose(at, probabilities.of(Head.OPENER, at))
        if Head.DISFLUENCY in probabilities.heads:
            self._removals.choose(at, probabilities.of(Head.DISFLUENCY, at))

    def _suggest_spaces(self, at: slice) -> Iterator[Suggestion]:
        """Suggests adding spaces that are missing between words or after a mark, and removing stray ones."""
        words = self._words
        strays = _SPACE_BEFORE_COMMA_OR_PERIOD if words.language.space_before_question else _SPACE_BEFORE_MARK
        for index, between in enumerate(words.between[at], at.start):
            if between == " " or words.kinds[index] == WordKind.FOREIGN:
                continue
            end, is_last = words.ends[index], words.ends_turn[index]
            if end in self._cuts and not between:
                yield Suggestion(Feature.SPACES, end, "", " ", self._cuts[end])
            elif words.gaps[index].lacks_space and not is_last and words.kinds[index + 1] != WordKind.FOREIGN:
                yield Suggestion(Feature.SPACES, end + len(between), "", " ", SURE)
            elif (stray := strays.match(between)) and (len(between) > stray.end() + 1 or is_last):
                yield Suggestion(Feature.SPACES, end, stray[0], "", SURE)
