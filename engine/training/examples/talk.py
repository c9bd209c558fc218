"""Adds fillers and discourse markers to edited speech, from which a stenographer has removed them."""

import random
from collections.abc import Iterator

import regex

from engine.text.language import Language

SENTENCE_BREAK = regex.compile(r"(?<=\p{Ll}{3}[.!]|\?) (?=[¿\p{Lu}])")
_APOSTROPHE = regex.compile("['’]")
_FILLERS_PER_WORD, _MARKERS_PER_COMMA = 0.02, 0.03
_LEAD_IN_SHARE, _REPLY_SHARE, _QUESTION_TAG_SHARE = 0.16, 0.03, 0.025
"""The shares of sentences that get a lead-in, a reply and a question tag."""
_OPENING_REPLY_SHARE = 0.3
"""The share of turns that get a reply such as "Yes." before their first sentence."""
_CONNECTIVE_SHARE = 0.4
"""The share of suitable sentences that get an opening "and" or "but", as is common in conversation."""
_SPLIT_SHARE = 0.5
"""The share of commas before a connective that become periods, as in transcripts of conversation."""
_SHORTEST_CLAUSE = 5
_THIRD_PERSON_SHARE = 0.8
"""The share of turns whose polite forms are lower-cased, so that the German "Sie" (you) becomes "they"."""


def add_conversational_words(text: str, language: Language, rng: random.Random) -> str:
    """Adds fillers, connectives, discourse markers, replies and question tags from the language's record."""
    lead_ins = (*language.fillers, *language.discourse_markers, *language.replies)
    sentences, is_about_others = [], rng.random() < _THIRD_PERSON_SHARE
    cut = [
        part
        for sentence in SENTENCE_BREAK.split(text)
        for part in _split_into_clauses(sentence, language, rng)
    ]
    for number, sentence in enumerate(cut):
        if language.replies and rng.random() < (_REPLY_SHARE if number else _OPENING_REPLY_SHARE):
            reply = ", ".join(rng.choices(language.replies, k=rng.choice((1, 1, 2))))
            sentences.append(f"{reply.capitalize()}.")
        words = sentence.split(" ")
        if is_about_others and not sentence.endswith("?"):
            # The second word is left alone, since it may belong to a request: "Sehen Sie".
            words[2:] = (_lower_if_polite_form(word, language) for word in words[2:])
        # Prepend words only to a listed sentence opener, since it is no name and can be lower-cased.
        if _is_sentence_opener(words[0], language):
            opening = words[0].lower()
            if (
                language.connectives
                and opening not in language.connectives
                and rng.random() < _CONNECTIVE_SHARE
            ):
                opening = f"{_draw_connective(language, rng)} {opening}"
            if lead_ins and rng.random() < _LEAD_IN_SHARE:
                opening = f"{rng.choice(lead_ins)}, {opening}"
            words[0] = opening.capitalize()
        if language.question_tags and words[-1].endswith(".") and rng.random() < _QUESTION_TAG_SHARE:
            words[-1] = f"{words[-1][:-1]}, {language.question_opener}{rng.choice(language.question_tags)}?"
        sentences.append(
            " ".join([*(_maybe_append_filler(word, language, rng) for word in words[:-1]), words[-1]])
        )
    return " ".join(sentences)


def _split_into_clauses(sentence: str, language: Language, rng: random.Random) -> Iterator[str]:
    words, start = sentence.split(" "), 0
    for at in range(len(words) - _SHORTEST_CLAUSE if sentence.endswith(".") else 0):
        joins = words[at] in language.connectives and _is_sentence_opener(words[at + 1], language)
        follows_clause = at - start >= _SHORTEST_CLAUSE and words[at - 1].endswith(",")
        if joins and follows_clause and rng.random() < _SPLIT_SHARE:
            yield " ".join(words[start:at]).removesuffix(",") + "."
            words[at], start = words[at].capitalize(), at
    yield " ".join(words[start:])


def _is_sentence_opener(word: str, language: Language) -> bool:
    """Whether the word often opens a sentence. "C'est" counts, but not an elision before a name."""
    first, *rest = _APOSTROPHE.split(word)
    return first.lower() in language.openers and all(map(str.islower, rest))


def _lower_if_polite_form(word: str, language: Language) -> str:
    return word.lower() if word.lower().rstrip(".,") in language.polite_forms else word


def _draw_connective(language: Language, rng: random.Random) -> str:
    """Draws a connective, with weights so steep that the first ("and") gets about half the draws."""
    weights = [rank**-1.5 for rank in range(1, len(language.connectives) + 1)]
    return rng.choices(language.connectives, weights)[0]


def _maybe_append_filler(word: str, language: Language, rng: random.Random) -> str:
    """Returns the word, sometimes followed by a filler, or by a discourse marker between commas."""
    if word.endswith(",") and language.discourse_markers and rng.random() < _MARKERS_PER_COMMA:
        return f"{word} {rng.choice(language.discourse_markers)},"
    if (word[-1:].isalpha() or word.endswith(",")) and language.fillers and rng.random() < _FILLERS_PER_WORD:
        return f"{word} {rng.choice(language.fillers)}"
    return word
