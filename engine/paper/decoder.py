"""Runs the four-stage model of Sivakumar et al. (2021) as a restoration engine.

The stages were trained only on the Brown Corpus, and left alone they would split words, numbers and web
addresses. So each stage may act only at positions where a change could be correct. On fully stripped Brown
text that is every position.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch

from engine.arrays import Floats
from engine.models.predictor import Predictor
from engine.models.weights import load_tagger
from engine.paper.letters import FEATURES, Letters
from engine.paper.stage import CPU_STEPS, stages_of
from engine.restore.inputs.letters import tagger_symbols
from engine.restore.inputs.speech import Speech
from engine.restore.inputs.terms import GlossaryTerms
from engine.restore.known_languages import KnownLanguages
from engine.restore.pipeline import Proposal
from engine.restore.request import Request
from engine.text.gaps import gap_after
from engine.text.marks import Mark
from engine.text.records import ENGLISH
from engine.text.words import WordKind, find_words, is_web_or_email_address, kind_of
from engine.transcript.features import Feature
from engine.transcript.suggestion import State, Suggestion

_LONGEST_WORD = 24
"""In text that already has spaces, only a run of more letters than this is split into words."""
_SHORTEST_CERTAIN_TERM = 6
"""A glossary term with at least this many letters always gets spaces around it in unspaced text."""
_SIGNS = {Feature.PERIODS: ".", Feature.COMMAS: ",", Feature.SPACES: " "}


class PaperEngine:
    features = frozenset(FEATURES)
    languages = KnownLanguages((ENGLISH,))

    def __init__(self, folder: Path, order: Sequence[Feature], device: torch.device) -> None:
        self._stages = stages_of(order)
        taggers: dict[str, torch.nn.Module] = {
            stage.name: load_tagger(folder, stage.name) for stage in self._stages
        }
        self.predictor = Predictor(taggers, device, CPU_STEPS)

    def is_one_word(self, form: str) -> bool:
        return len(form) <= _LONGEST_WORD and not form.startswith("#")

    def propose(self, speech: Speech, request: Request) -> Iterator[Proposal]:
        draft = _LetterDraft(speech, request)
        for done, stage in enumerate(self._stages):
            probabilities = np.zeros(len(draft.letters.last), np.float32)
            for share in stage.predict(draft.letters, self.predictor, probabilities):
                yield Proposal((done + share) / len(self._stages), warnings=self.predictor.take_warnings())
            draft.decide(stage.feature, probabilities)
        yield Proposal(1.0, [*draft.insertion_suggestions(), *draft.capital_suggestions()])


class _LetterDraft:
    """The state of one restoration: the letters, where each feature is allowed, and what has been added."""

    def __init__(self, speech: Speech, request: Request) -> None:
        self.letters = Letters.of(speech.text)
        self._text, self._terms = speech.text, GlossaryTerms(request.glossary)
        self._words = find_words(speech.text)
        self._allowed = {feature: np.zeros_like(self.letters.last) for feature in FEATURES}
        self._insertion_offsets = self.letters.positions + 1
        """For each letter, the text offset at which a mark or space after it would be inserted."""
        self._certain_spaces = np.zeros_like(self.letters.last)
        self._added: dict[Feature, dict[int, float]] = {feature: {} for feature in FEATURES}
        self._allow_features_in_words(request)
        self._respect_user_decisions(speech.kept_suggestions)

    def decide(self, feature: Feature, probabilities: Floats) -> None:
        """Adds the feature at each letter where it is allowed and its probability is above one half."""
        if feature is Feature.SPACES:
            probabilities[self._certain_spaces] = 1
        chosen = (probabilities > 0.5) & self._allowed[feature] & self.letters.free_places_for(feature)
        letters = np.flatnonzero(chosen).tolist()
        self._added[feature] |= zip(letters, probabilities[chosen].tolist(), strict=True)
        self.letters = self.letters.with_feature(feature, chosen)

    def insertion_suggestions(self) -> Iterator[Suggestion]:
        for feature, sign in _SIGNS.items():
            for letter, probability in self._added[feature].items():
                yield Suggestion(feature, int(self._insertion_offsets[letter]), "", sign, probability)

    def capital_suggestions(self) -> Iterator[Suggestion]:
        listed, periods = self._glossary_letters(), self._added[Feature.PERIODS]
        wanted: dict[int, tuple[str, float, Feature | None]] = {
            place: (letter, 1.0, None) for place, letter in listed.items()
        }
        for letter, probability in self._added[Feature.CAPITALS].items():
            if (place := int(self.letters.positions[letter])) not in listed:
                cause = Feature.PERIODS if letter - 1 in periods else None
                wanted[place] = (self._text[place].upper(), periods.get(letter - 1, probability), cause)
        for place, (proposed, probability, cause) in wanted.items():
            original = self._text[place]
            if proposed != original and len(proposed) == 1 and proposed.casefold() == original.casefold():
                yield Suggestion(Feature.CAPITALS, place, original, proposed, probability, cause=cause)

    def _allow_features_in_words(self, request: Request) -> None:
        text, spaced = self._text, " " in self._text
        bounds = self.letters.positions.searchsorted(np.array(self._words, int)).tolist()
        gap_ends = [*(start for start, _ in self._words[1:]), len(text)]
        for (start, end), (first, stop), gap_end in zip(self._words, bounds, gap_ends, strict=False):
            word = text[start:end]
            if first == stop or kind_of(word) is WordKind.FOREIGN:
                continue
            gap = gap_after(word, text[end:gap_end], ENGLISH)
            if gap.is_editable and gap.mark is Mark.NONE:
                self._insertion_offsets[stop - 1] = end + gap.at
                self._allowed[Feature.PERIODS][stop - 1] = self._allowed[Feature.COMMAS][stop - 1] = True
            picked = request.split_hashtags and word.startswith("#")
            if picked or (not is_web_or_email_address(word) and (len(word) > _LONGEST_WORD or not spaced)):
                self._allow_spaces_in_run(first, stop)
            else:
                self._allowed[Feature.CAPITALS][first] = kind_of(word) is WordKind.WORD and word.islower()
        # Treat a backchannel such as "uh huh" as one word: allow no mark or capital inside it.
        for murmur in ENGLISH.murmurs_in([text[start:end].lower() for start, end in self._words]):
            first, last = murmur[0], murmur[-1]
            if text[self._words[first][1] : self._words[last][0]] == " ":
                self._allowed[Feature.CAPITALS][bounds[last][0]] = False
                for feature in (Feature.PERIODS, Feature.COMMAS):
                    self._allowed[feature][bounds[first][1] - 1] = False

    def _allow_spaces_in_run(self, first: int, stop: int) -> None:
        """Allows spaces, marks and capitals inside a run of letters, except within glossary terms."""
        touching = np.diff(self.letters.positions[first:stop]) == 1
        cuts, sure = touching.copy(), np.zeros_like(touching)
        for edges in self._terms.find_in_letters(
            tagger_symbols("".join(self.letters.characters[first:stop]))
        ):
            cuts[edges[0] : edges[-1] - 1] = sure[edges[0] : edges[-1] - 1] = False
            between = [edge - 1 for edge in edges if 0 < edge <= len(cuts)]
            cuts[between] = touching[between]
            sure[between] |= touching[between] & (edges[-1] - edges[0] >= _SHORTEST_CERTAIN_TERM)
        for feature in _SIGNS:
            self._allowed[feature][first : stop - 1] = cuts
        self._allowed[Feature.CAPITALS][first:stop] = True
        self._certain_spaces[first : stop - 1] = sure

    def _respect_user_decisions(self, kept: Sequence[Suggestion]) -> None:
        """Blocks new suggestions where the user has decided on one, and adds accepted ones to the input."""
        for item in kept:
            letter = int(self.letters.positions.searchsorted(item.start)) - 1
            if letter >= 0 and (item.is_mark or item.feature is Feature.SPACES):
                for feature in (Feature.PERIODS, Feature.COMMAS) if item.is_mark else (Feature.SPACES,):
                    self._allowed[feature][letter] = False
                if item.state is not State.REJECTED and item.proposed and item.feature in _SIGNS:
                    self.letters.has[item.feature][letter] = True

    def _glossary_letters(self) -> dict[int, str]:
        """Finds glossary terms in the text, and maps each letter's offset to the glossary's casing of it."""
        cuts = sorted(
            {int(self._insertion_offsets[letter]) for feature in _SIGNS for letter in self._added[feature]}
        )
        spans = [
            span
            for start, end in self._words
            for span in pairwise([start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end])
        ]
        stops = [
            gap_after(self._text[start:end], self._text[end:following], ENGLISH).mark.ends_sentence
            for (start, end), (following, _) in pairwise([*spans, (len(self._text), 0)])
        ]
        spelt = self._terms.spellings([self._text[start:end] for start, end in spans], np.array(stops))
        return {
            place: letter
            for word, listed in spelt.items()
            for place, letter in zip(range(*spans[word]), listed, strict=False)
        }
