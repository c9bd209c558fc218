"""Transcripts with suggestions, written in a shorthand: `it rained{>.} {w>W^}e left`.

`{original>proposed}` is a suggestion. A closing `^` makes a capital follow the mark or removal before
it, `N` says that a name follows, and `~` makes it doubtful. `Name: ` before a turn gives its speaker.
`<40>` after a word is a sentence check with that risk in percent. `<40,>` favours a comma, `<40N>` has a name
after it, and `<40w>` is a word check.
"""

import re

from engine.transcript.blocks import cut_long_block
from engine.transcript.checks import Check, CheckKind
from engine.transcript.document import Document
from engine.transcript.features import ALL_FEATURES, Feature
from engine.transcript.model import Block, Transcript, Turn
from engine.transcript.suggestion import MARK_FEATURES, Suggestion
from engine.transcript.view import render

_SHORTHAND = re.compile(r"\{([^>}]*)>([^}]*?)(\^|(?<=[.,?])N)?(~)?\}")
_CHECK = re.compile(r"<(\d\d)([,Nw]?)>")


def _is_sign(original, proposed):
    return original + proposed in ("¿", "\u202f")


def _feature(original, proposed):
    if _is_sign(original, proposed):
        return Feature.QUESTIONS
    if (proposed or original) in MARK_FEATURES:
        return MARK_FEATURES[proposed or original]
    if proposed.strip("'\n ") and original.lower() != proposed.lower():
        return Feature.NUMBERS if proposed[0].isdigit() else Feature.WORDS
    gaps = {" ": Feature.SPACES, "\n": Feature.PARAGRAPHS, "'": Feature.APOSTROPHES, "": Feature.DISFLUENCIES}
    return gaps.get(proposed, Feature.CAPITALS)


def _checks(source):
    """The source without its checks, and those by offsets of the text."""
    checks = []
    while match := _CHECK.search(source):
        before = _SHORTHAND.sub(r"\1", source[: match.start()])
        kind = CheckKind.WORD if match[2] == "w" else CheckKind.SENTENCE
        span = re.search(r"\w+$", before).span()
        checks.append(Check(*span, kind, int(match[1]) / 100, match[2] == ",", match[2] == "N"))
        source = source[: match.start()] + source[match.end() :]
    return source, tuple(checks)


def transcript(*lines):
    turns, cause = [], None
    for line in lines:
        speaker, _, source = line.rpartition(": ")
        source, checks = _checks(source)
        text, suggestions, done = "", [], 0
        for match in _SHORTHAND.finditer(source):
            original, proposed, flag, doubt = match.groups()
            text += source[done : match.start()]
            feature = _feature(original, proposed)
            item = Suggestion(
                feature,
                len(text),
                original,
                proposed,
                0.55 if doubt else 0.95,
                cause=cause if flag == "^" else feature if _is_sign(original, proposed) else None,
                before_name=flag == "N",
            )
            if item.is_mark or feature is Feature.DISFLUENCIES:
                cause = feature
            suggestions.append(item)
            text, done = text + original, match.end()
        turns.append(
            Turn(
                speaker or None,
                cut_long_block(Block(text + source[done:], tuple(suggestions), checks=checks)),
            )
        )
    return Transcript(tuple(turns))


def document(*lines, features=ALL_FEATURES):
    return Document(transcript(*lines), features)


def shown(doc):
    """As the window shows it, with `|` between turns."""
    turns = enumerate(doc.turns)
    return "|".join("".join(doc.view(t, b).text for b in range(len(turn.blocks))) for t, turn in turns)


def exported(doc):
    return "|".join("".join(render(block, doc.features).text for block in turn.blocks) for turn in doc.turns)
