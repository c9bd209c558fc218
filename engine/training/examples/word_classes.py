"""Rough parts of speech for English. They tell the slip maker where a slip is plausible."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from lemminflect import getAllInflections, getAllLemmas

from engine.restore.grammar.tags import ARTICLES, COMMON_MISTAKES, PREPOSITIONS, SUBJECTS
from engine.text.inflections import NOUN_FORMS, VERB_FORMS, Form, Inflections, Row

DETERMINERS = {*ARTICLES, "my", "your", "his", "its", "our", "their", "every", "each", "any", "some", "no"}
MODALS = {"can", "could", "will", "would", "should", "must", "may", "might", "cannot", "can't", "won't"}
BEFORE_INFINITIVE = MODALS | {"to", "don't", "doesn't", "didn't", "did", "wouldn't", "couldn't", "i'll"}
_BEFORE_VERB = BEFORE_INFINITIVE | {"i", "you", "he", "she", "it", "we", "they", "who", "which"}
_BEFORE_PARTICIPLE = {
    *("have", "has", "had", "having", "haven't", "hasn't", "i've", "we've", "you've", "they've"),
    *("is", "are", "was", "were", "be", "been", "being", "get", "got", "it's", "i'm", "we're", "they're"),
}
_NEVER_INFLECTED = {
    *(DETERMINERS | MODALS | COMMON_MISTAKES.keys() | {*PREPOSITIONS, *map(str.lower, SUBJECTS)}),
    *("and", "but", "or", "so", "if", "as", "that", "what", "when", "where", "why", "how", "while", "which"),
    *("me", "him", "her", "us", "them", "one", "all", "more", "most", "not", "yes", "okay", "now", "here"),
    *("up", "down", "out", "off", "over", "back", "well", "even", "still", "just", "then", "today", "um"),
}
_FEWEST_USES = 2
_PENN_VERB_TAGS = ("VB", "VBZ", "VBD", "VBN", "VBG")


class WordClasses:
    def __init__(self, texts: Iterable[list[str]]) -> None:
        """Learns from lists of tokens which words are common, and which are mostly nouns or mostly verbs."""
        self.counts = Counter[str]()
        self._noun_minus_verb_uses = Counter[str]()
        """How much more often a word follows a determiner than a subject or a modal verb."""
        for tokens in texts:
            self.counts.update(tokens)
            for previous, word in pairwise(map(str.lower, tokens)):
                self._noun_minus_verb_uses[word] += (previous in DETERMINERS) - (previous in _BEFORE_VERB)
        words = [
            word
            for word, count in self.counts.items()
            if count >= _FEWEST_USES and word.isalpha() and word.islower() and word not in _NEVER_INFLECTED
        ]
        self.adjectives = {word for word in words if "ADJ" in getAllLemmas(word)}
        rows = {row for word in words for row in self._inflection_rows_with(word)}
        self.inflections = Inflections(sorted(rows, key=lambda row: (-self.counts[row[0]], row)))

    def form_of(self, word: str, previous: str) -> Form | None:
        """Guesses which form of a noun or verb a word is. Returns None for other words."""
        noun, verb = (self.inflections.row(word, forms) or () for forms in (NOUN_FORMS, VERB_FORMS))
        if word in verb and previous not in DETERMINERS:
            forms = [form for form, spelling in zip(VERB_FORMS, verb, strict=True) if spelling == word]
            if Form.PARTICIPLE in forms and previous in _BEFORE_PARTICIPLE:
                return Form.PARTICIPLE
            is_only_verb = word not in noun and word not in self.adjectives
            is_verb_here = previous in _BEFORE_VERB - {"to"} or self._noun_minus_verb_uses[word] < 0
            if is_only_verb or is_verb_here or forms[0] in (Form.GERUND, Form.PAST):
                return forms[0]
        return NOUN_FORMS[noun.index(word)] if word in noun else None

    def _inflection_rows_with(self, word: str) -> Iterator[Row]:
        """Yields the inflection table row of each noun and verb that has this word among its forms."""
        lemmas = getAllLemmas(word)
        for lemma in set(lemmas.get("NOUN", ())) - _NEVER_INFLECTED:
            plurals = set(getAllInflections(lemma, "NOUN").get("NNS", ())) - {lemma}
            used = [plural for plural in plurals if self.counts[plural]]
            # If the plural never occurs, as with "information", use the singular in its place.
            if self.counts[lemma] and (used or lemma not in self.adjectives):
                yield lemma, self._commonest_spelling(used or [lemma])
        for lemma in set(lemmas.get("VERB", ())) - _NEVER_INFLECTED:
            spellings = getAllInflections(lemma, "VERB")
            spellings.setdefault("VBN", spellings.get("VBD", ()))
            if all(spellings.get(tag) for tag in _PENN_VERB_TAGS):
                row = tuple(self._commonest_spelling(spellings[tag]) for tag in _PENN_VERB_TAGS)
                if any(self.counts[spelling] for spelling in row[VERB_FORMS.index(Form.PAST) :]):
                    yield row

    def _commonest_spelling(self, spellings: Iterable[str]) -> str:
        return max(sorted(spellings), key=self.counts.__getitem__)
