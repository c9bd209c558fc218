"""Giving an edited speech back the small words of talk, which its stenographer left out."""

import random

import regex

from engine.text.language import Language

SENTENCE_BREAK = regex.compile(r"(?<=\p{Ll}{3}[.!]|\?) (?=[¿\p{Lu}])")
_FILLERS_A_WORD, _MARKERS_A_COMMA = 0.02, 0.03
_LEAD_INS, _REPLIES, _TAGS = 0.16, 0.03, 0.025
"""The share of sentences that get each. A turn's first is far more often a reply."""
_OPENING_REPLIES = 0.3


def as_talk(text: str, language: Language, rng: random.Random) -> str:
    """With fillers, discourse markers, replies and question tags from the language's record."""
    lead_ins = (*language.fillers, *language.discourse_markers, *language.replies)
    sentences = []
    for number, sentence in enumerate(SENTENCE_BREAK.split(text)):
        if language.replies and rng.random() < (_REPLIES if number else _OPENING_REPLIES):
            reply = ", ".join(rng.choices(language.replies, k=rng.choice((1, 1, 2))))
            sentences.append(f"{reply.capitalize()}.")
        words = sentence.split(" ")
        # Only an opener is sure to be no name, and so to lose its capital.
        if lead_ins and words[0].lower() in language.openers and rng.random() < _LEAD_INS:
            words[0] = f"{rng.choice(lead_ins).capitalize()}, {words[0].lower()}"
        if language.question_tags and words[-1].endswith(".") and rng.random() < _TAGS:
            words[-1] = f"{words[-1][:-1]}, {language.question_opener}{rng.choice(language.question_tags)}?"
        sentences.append(" ".join([*(_followed(word, language, rng) for word in words[:-1]), words[-1]]))
    return " ".join(sentences)


def _followed(word: str, language: Language, rng: random.Random) -> str:
    """Inside a sentence a filler has no marks, and a discourse marker stands between commas."""
    if word.endswith(",") and language.discourse_markers and rng.random() < _MARKERS_A_COMMA:
        return f"{word} {rng.choice(language.discourse_markers)},"
    if (word[-1:].isalpha() or word.endswith(",")) and language.fillers and rng.random() < _FILLERS_A_WORD:
        return f"{word} {rng.choice(language.fillers)}"
    return word
