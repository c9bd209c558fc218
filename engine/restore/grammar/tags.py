"""The tags that the grammar tagger predicts, and the tokens that it reads, in both training and Restore.

As in GECToR (Omelianchuk et al. 2020), a repair is a tag on a token, so the tagger cannot rewrite a sentence.
The adapter's classes are in the order of the tables here. A change to the tables needs a new training.
"""

from collections.abc import Iterator

import regex

from engine.text.annotations import ANNOTATION
from engine.text.inflections import Form, Inflections
from engine.text.words import find_words

COMMON_MISTAKES = {
    "a": ("the", "an"),
    "an": ("a", "the"),
    "the": ("a",),
    "am": ("is", "are", "be"),
    "is": ("are", "be"),
    "are": ("is", "be"),
    "was": ("were",),
    "were": ("was",),
    "be": ("is", "are", "being", "been"),
    "been": ("be", "being"),
    "being": ("be", "been"),
    "this": ("these",),
    "these": ("this",),
    "those": ("that", "them"),
    "many": ("much",),
    "much": ("many",),
    "other": ("others", "another"),
    "others": ("other",),
    "another": ("other",),
    "who": ("which",),
    "their": ("there", "they"),
    "there": ("their",),
    "than": ("then", "that"),
    "in": ("on", "at", "to", "of", "for", "into"),
    "on": ("in", "at", "to", "of", "for", "about"),
    "at": ("in", "on", "to"),
    "to": ("for", "in", "at", "with", "on", "of"),
    "for": ("to", "of", "in", "on", "since"),
    "of": ("for", "in", "about", "from", "to", "on"),
    "with": ("to", "by", "of", "in", "on"),
    "from": ("of", "in", "by"),
    "by": ("with", "from", "in"),
    "about": ("of", "on", "for"),
    "into": ("in",),
}
"""Maps a word to the words that speakers say in its place by mistake, the likeliest first."""
ARTICLES = ("a", "an", "the")
PREPOSITIONS = ("to", "of", "in", "for", "on", "with", "at", "about", "from")
SUBJECTS = ("I", "it", "he", "she", "we", "they", "you", "there")
AUXILIARIES = ("am", "is", "are", "was", "were", "be", "been", "have", "has", "do", "does", "did")
REMOVABLE = (*ARTICLES, *PREPOSITIONS, "am", "is", "are", "was", "be")

KEEP, REMOVE = "<keep>", "<remove>"
CHANGES = (KEEP, REMOVE, *Form, *COMMON_MISTAKES)
"""The classes of the "change" head: keep, remove or inflect the token, or replace it with a word."""
INSERTIONS = (KEEP, *ARTICLES, *PREPOSITIONS, *SUBJECTS, *AUXILIARIES)
"""The classes of the head "insertion": the word that is missing after a token."""
HEADS = {"change": len(CHANGES), "insertion": len(INSERTIONS)}

WINDOW = 80
"""The number of tokens that the tagger reads at a time."""
NEW_TURN = "\n"
"""The token that stands before each turn or paragraph."""
SENTENCE_ENDS = (".", "?", "!", NEW_TURN)
_GAP_TOKEN = regex.compile(rf"{ANNOTATION.pattern}|\n|[^\s\[]+")


def apply_change(word: str, change: str, inflections: Inflections) -> str | None:
    """Returns what a tag makes of a lower-case word: "" for a removal, or None if the tag does not fit."""
    if change == KEEP:
        return word
    if change == REMOVE:
        return "" if word in REMOVABLE else None
    if isinstance(change, Form):
        return inflections.inflect(word, change)
    return change if word in COMMON_MISTAKES[change] else None


def token_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yields where each word, mark, annotation and line break of a text starts and ends."""
    done = 0
    for start, end in find_words(text):
        if text[done:start] != " ":
            yield from (match.span() for match in _GAP_TOKEN.finditer(text, done, start))
        yield start, end
        done = end
    yield from (match.span() for match in _GAP_TOKEN.finditer(text, done))
