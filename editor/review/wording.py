"""The texts that describe suggestions and checks to the user."""

from dataclasses import replace
from enum import StrEnum

from editor.shell.widgets import counted
from engine.text.marks import SENTENCE_ENDS
from engine.transcript.checking import extent, shown_sign, word_of
from engine.transcript.document import Document
from engine.transcript.editing.speakers import asks_speaker
from engine.transcript.features import Slot
from engine.transcript.offers import is_offer
from engine.transcript.stops import Stop

MARK_NAMES = {
    ",": "comma",
    ".": "period",
    "?": "question mark",
    "!": "exclamation mark",
    ";": "semicolon",
    ":": "colon",
}
_CONTEXT_LENGTH = 30
_MAX_QUOTE_LENGTH = 22


class Answer(StrEnum):
    """The answers to a sentence check. Each value completes "The sentence …"."""

    GOES_ON = "goes on"
    ENDS = "ends"
    ASKS = "asks"


def describe(document: Document, stop: Stop) -> str:
    item = stop.suggestion
    if asks_speaker(stop):
        return f"Is this {_shortened(document.turns[stop.turn].speaker or 'the same speaker')}?"
    if is_offer(stop):
        return f"Remove “{_shortened(item.original)}”?"
    if stop.check and stop.check.heard is not None:
        own, other = _shortened(item.original), _shortened(stop.check.heard)
        return f"“{own}” or “{other}”?" if other else f"Is “{own}” right?"
    if stop.check:
        word = _shortened(word_of(document, stop))
        if item.is_mark:
            return f"After “{word}”"
        return f"“{word}” or “{word.capitalize() if word.islower() else word.lower()}”?"
    old, new = (MARK_NAMES.get(mark, f"“{mark}”") for mark in (item.original, item.proposed))
    if item.is_mark and item.original:
        return f"Make the {old} a {new}" if item.proposed else f"Remove the {old}"
    if item.is_mark:
        return f"Add a {new}"
    if item.feature.slot is Slot.LETTERS:
        before, changed, after = surroundings(document, stop)
        word = before.rpartition(" ")[2] + changed + after.partition(" ")[0]
        return f"Write “{_shortened(word.strip('.,?!;:…'))}”"
    if item.feature.rewords and item.proposed:
        return f"Write “{_shortened(item.proposed)}”"
    return item.feature.action or f"Remove “{_shortened(item.original.strip(' ,'))}”"


def describe_alike(document: Document, stop: Stop, count: int) -> str:
    item, word = stop.suggestion, _shortened(word_of(document, stop))
    if item.feature.slot is Slot.LETTERS and not stop.indices:
        what = f"Write “{item.proposed}{word[1:]}”"
    else:
        what = describe(document, replace(stop, check=None))
    if item.feature.slot in (Slot.MARK, Slot.SPACE, Slot.APOSTROPHE):
        what += f" {'in' if item.feature.slot is Slot.APOSTROPHE else 'after'} “{word}”"
    return f"{what}: {counted(count, 'place')}."


def answer_of(sign: str) -> Answer:
    """The answer to a sentence check that this mark implies."""
    if sign == "?":
        return Answer.ASKS
    return Answer.ENDS if sign in SENTENCE_ENDS else Answer.GOES_ON


def hint(stop: Stop) -> str:
    if is_offer(stop):
        return "It may be a slip, or may be meant"
    if stop.check and stop.check.heard is not None:
        return f"{round(stop.check.risk * 100)}% likely to be misheard"
    if stop.check:
        return f"{round(stop.check.risk * 100)}% likely to be wrong"
    return f"{min(int(stop.suggestion.confidence * 100), 99)}% sure"


def surroundings(document: Document, stop: Stop) -> tuple[str, str, str]:
    """A few words before the suggestion, the suggestion as it is shown, and a few words after."""
    view = document.view(stop.turn, stop.block)
    (start, end), text = extent(stop, view), view.text.replace("\n", " ")
    before, after = text[max(start - _CONTEXT_LENGTH, 0) : start], text[end : end + _CONTEXT_LENGTH]
    if start > _CONTEXT_LENGTH:
        before = before.partition(" ")[2] or before
    if end + _CONTEXT_LENGTH < len(text):
        after = after.rpartition(" ")[0] or after
    return before, text[start:end], after


def announcement(document: Document, stop: Stop) -> str:
    """What a screen reader says on arriving at a suggestion."""
    before, changed, after = surroundings(document, stop)
    what = describe(document, stop)
    if stop.check and stop.suggestion.is_mark:
        what += f" the sentence {answer_of(shown_sign(stop))}"
    return f"{what}, {hint(stop)}: {before}{changed}{after}"


def effort(checks: int, seconds_each: float) -> str:
    minutes = round(checks * seconds_each / 60)
    return f"about {minutes:,} min" if minutes else "under a minute"


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_QUOTE_LENGTH else text[: _MAX_QUOTE_LENGTH - 1] + "…"
