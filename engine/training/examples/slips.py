"""Inserts grammar mistakes (slips) into good English, like those of learners and dialect speakers.

Each rate is the probability of a slip at a place where it is possible. The rates are estimates, not counts.
Slips on rarer words, such as "they was", have high rates, so that a short training run sees enough of them.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engine.restore.grammar.tags import (
    ARTICLES,
    AUXILIARIES,
    COMMON_MISTAKES,
    KEEP,
    PREPOSITIONS,
    REMOVE,
    SENTENCE_ENDS,
    SUBJECTS,
)
from engine.text.inflections import NOUN_FORMS, VERB_FORMS, Form, regularised
from engine.training.examples.word_classes import BEFORE_INFINITIVE, DETERMINERS, MODALS, WordClasses

_DROP_RATES = {
    **dict.fromkeys(map(str.lower, SUBJECTS), 0.025),
    **dict.fromkeys(PREPOSITIONS, 0.04),
    **dict.fromkeys(AUXILIARIES, 0.06),
    **dict.fromkeys(("am", "is", "are"), 0.11),
    **dict.fromkeys(("a", "an"), 0.22),
    "the": 0.11,
    "it": 0.05,
    "to": 0.055,
}
_FIRST_SUBJECT_DROP_RATE = 0.06
"""A subject is dropped most often at the start of a sentence: "Went home"."""
_CONFUSION_RATES = {
    **dict.fromkeys(COMMON_MISTAKES, 0.12),
    **dict.fromkeys(("a", "to", "of", "be", "there"), 0.04),
    **dict.fromkeys(("an", "these", "those", "on", "at", "than", "many", "am"), 0.2),
    "the": 0.012,
    "this": 0.02,
    "in": 0.08,
    "are": 0.25,
    "were": 0.35,
}
_FORM_RATES = {
    Form.SINGULAR: {Form.PLURAL: 0.028},
    Form.PLURAL: {Form.SINGULAR: 0.17},
    Form.INFINITIVE: {Form.THIRD_PERSON: 0.08, Form.GERUND: 0.025, Form.PAST: 0.01},
    Form.THIRD_PERSON: {Form.INFINITIVE: 0.38, Form.GERUND: 0.02},
    Form.PAST: {Form.INFINITIVE: 0.1, Form.PARTICIPLE: 0.12, Form.THIRD_PERSON: 0.015, Form.GERUND: 0.01},
    Form.PARTICIPLE: {Form.INFINITIVE: 0.2, Form.PAST: 0.3, Form.GERUND: 0.025},
    Form.GERUND: {Form.INFINITIVE: 0.14, Form.PAST: 0.012},
}
"""Maps the right form of a word to the rate of each wrong form."""
_RATES_AFTER_TO_OR_MODAL = {Form.THIRD_PERSON: 0.025, Form.GERUND: 0.04, Form.PAST: 0.035}
_REGULARISING_RATE = 0.09
_CLITICS = {"'m": "am", "'re": "are", "'s": "is", "'ve": "have"}
_CLITIC_DROP_RATE = 0.07
_BEFORE_NOUN_PHRASE = {*PREPOSITIONS, *SENTENCE_ENDS, "by", "that", "because", "if", "when", "and", ","}
_FORM_OF_BE_AFTER = {"i": "am", "we": "are", "you": "are", "they": "are", "people": "are"}


@dataclass
class TaggedToken:
    """A token of the faulty text, with the tags that repair the text."""

    token: str
    change: str = KEEP
    insertion: str = KEEP


class _Slip(NamedTuple):
    kind: str
    """The kind of slip. Each simulated speaker makes some kinds more often than others."""
    rate: float
    spoken_tokens: tuple[TaggedToken, ...]
    """What is said in the place of the right word. It is empty if the word is dropped."""


class SlipMaker:
    def __init__(self, classes: WordClasses) -> None:
        self._classes, self._inflections = classes, classes.inflections

    def __call__(self, tokens: Sequence[str], level: float, rng: random.Random) -> list[TaggedToken]:
        """Returns the tokens with random slips, each token tagged with its repair.

        `level` scales all slip rates: at 1, about one token in 20 is faulty. Each call simulates one speaker,
        who is more prone to some kinds of slip. The last token is only context, and is not returned.
        """
        tendencies = defaultdict[str, float](lambda: level * rng.gammavariate(3, 1 / 3))
        spoken = [TaggedToken(tokens[0])]
        needs_capital = False
        for previous, token, following in zip(tokens, tokens[1:], tokens[2:], strict=False):
            word = token.lower()
            is_name = token != word and previous not in SENTENCE_ENDS and not (word + "'").startswith("i'")
            # A token's tag can insert only one word after it. So make no slip directly after a dropped word.
            may_slip = not is_name and spoken[-1].insertion == KEEP
            slips = self._possible_slips(previous.lower(), word, following) if may_slip else ()
            slip = next((it for it in slips if rng.random() < it.rate * tendencies[it.kind]), None)
            spoken_tokens = slip.spoken_tokens if slip else (TaggedToken(token),)
            # If a sentence's first word is dropped or replaced, the next token said gets its capital.
            needs_capital |= previous in SENTENCE_ENDS and token[0].isupper()
            if not spoken_tokens:  # The word is dropped, so tag the previous token to insert it.
                spoken[-1].insertion = "I" if word == "i" else word
                continue
            if needs_capital or spoken_tokens[0].token == "i":
                spoken_tokens[0].token = spoken_tokens[0].token[0].upper() + spoken_tokens[0].token[1:]
            needs_capital = False
            spoken += spoken_tokens
        return spoken

    def _possible_slips(self, previous: str, word: str, following: str) -> Iterator[_Slip]:
        """Yields each slip that a speaker could make at `word`."""
        # Don't drop a word before a mark or in a stutter, since the sentence would still be correct.
        if word in _DROP_RATES and following[0].isalnum() and word not in (previous, following.lower()):
            kind = "article" if word in ARTICLES else "preposition" if word in PREPOSITIONS else "clause"
            yield _Slip(kind, _DROP_RATES[word], ())
            if previous in SENTENCE_ENDS and word in ("i", "it"):
                yield _Slip(kind, _FIRST_SUBJECT_DROP_RATE, ())
        subject, apostrophe, clitic = word.partition("'")
        if apostrophe + clitic in _CLITICS and (subject == "i" or subject in SUBJECTS):
            missing = _CLITICS[apostrophe + clitic]
            if missing != "is" or following not in ("been", "got"):
                yield _Slip("clause", _CLITIC_DROP_RATE, (TaggedToken(subject, insertion=missing),))
        mistakes = COMMON_MISTAKES.get(word, ())
        shares = [1 / rank for rank in range(1, len(mistakes) + 1)]
        for mistake, share in zip(mistakes, shares, strict=True):
            yield _Slip(word, _CONFUSION_RATES[word] * share / sum(shares), (TaggedToken(mistake, word),))
        form = self._classes.form_of(word, previous)
        if form:
            yield from self._wrong_form_slips(previous, word, form)
        for extra, rate in self._extra_words(previous, word, form):
            yield _Slip(f"extra {extra}", rate, (TaggedToken(extra, REMOVE), TaggedToken(word)))

    def _wrong_form_slips(self, previous: str, word: str, form: Form) -> Iterator[_Slip]:
        rates = _FORM_RATES[form]
        if form is Form.INFINITIVE and previous in BEFORE_INFINITIVE:
            rates = _RATES_AFTER_TO_OR_MODAL
        counts = self._classes.counts
        for wrong_form, rate in rates.items():
            mistake = self._inflections.inflect(word, wrong_form)
            if mistake and mistake != word and self._inflections.inflect(mistake, form) == word:
                # Make a wrong form less likely the rarer it is in the corpora.
                familiarity = min(1, 2 * (counts[mistake] / (counts[word] + 1)) ** 0.5)
                yield _Slip(form, rate * familiarity, (TaggedToken(mistake, form),))
        row = self._inflections.row(word, NOUN_FORMS if form in NOUN_FORMS else VERB_FORMS)
        if row and (form in (Form.PLURAL, Form.PAST, Form.PARTICIPLE) or row == (word, word)):
            mistake = regularised(row)
            if mistake not in row and self._inflections.inflect(mistake, form) == word:
                yield _Slip("regular", _REGULARISING_RATE, (TaggedToken(mistake, form),))

    def _extra_words(self, previous: str, word: str, form: Form | None) -> Iterator[tuple[str, float]]:
        """Yields the words that a speaker may add before `word`, each with its rate."""
        follows_verb = self._classes.form_of(previous, "") in VERB_FORMS
        is_nominal = form in NOUN_FORMS or (not form and word in self._classes.adjectives)
        if is_nominal and (follows_verb or previous in _BEFORE_NOUN_PHRASE):
            yield "the", 0.09 if form else 0.03  # As in "The life is short".
            yield "an" if word[0] in "aeio" else "a", 0.035  # As in "I need an advice".
        elif is_nominal and previous in AUXILIARIES:
            yield "a", 0.04  # As in "It is a difficult".
        if follows_verb and (is_nominal or word in DETERMINERS or word in ("them", "me", "him", "her", "us")):
            for rank, preposition in enumerate(PREPOSITIONS, 2):
                yield preposition, 0.025 / rank  # As in "We discussed about the plan".
        if previous in ("most", "many", "some", "all", "despite") and is_nominal:
            yield "of", 0.08  # As in "Most of people agree".
        if word in ("home", "there", "abroad", "here") and follows_verb:
            yield "to", 0.08  # As in "I went to home".
        if word in ("last", "next", "every") and previous not in (*DETERMINERS, *PREPOSITIONS):
            yield "in", 0.06  # As in "I came in last year".
        if form is Form.INFINITIVE or word == "be":
            if previous in MODALS or previous in ("me", "them", "us", "him"):
                yield "to", 0.035  # As in "You must to go".
            if previous in MODALS and form:
                yield "be", 0.02  # As in "It will be happen".
        if form in (Form.INFINITIVE, Form.THIRD_PERSON, Form.PAST) and previous not in BEFORE_INFINITIVE:
            extra = "was" if form is Form.PAST else _FORM_OF_BE_AFTER.get(previous, "is")
            yield extra, 0.02  # As in "I am agree".
