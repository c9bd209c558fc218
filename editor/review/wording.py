"""The texts that describe suggestions and checks to the user."""

from dataclasses import replace

from editor.review.revision_wording import describe_revision, revision_outcomes
from engine.clock import clock
from engine.errors import counted
from engine.transcript.answers import Answer, Reply, answers, is_sentence_check, shown_reply
from engine.transcript.checking import stop_span_in_view, word_at_stop
from engine.transcript.checks import CheckKind
from engine.transcript.conflicts import rival_edits
from engine.transcript.document import Document
from engine.transcript.editing.name_proposals import proposed_name
from engine.transcript.editing.speaker_count import compared_speakers
from engine.transcript.editing.speakers import is_speaker_check, speaker_names
from engine.transcript.features import Feature, Slot
from engine.transcript.offers import is_removal_offer
from engine.transcript.review import DASH
from engine.transcript.speech_checks import is_missing_speech_check
from engine.transcript.stops import Stop

MARK_NAMES = {
    ",": "comma",
    ".": "period",
    "?": "question mark",
    "!": "exclamation mark",
    ";": "semicolon",
    ":": "colon",
    DASH: "dash",
}
_SENTENCE_MEANINGS = {
    Reply.CHANGE: "goes on",
    Reply.END: "ends",
    Reply.ASK: "asks",
    Reply.BREAK_OFF: "breaks off",
}
"""The label of each answer to a check on a sentence end. Each label completes "The sentence …"."""
_CONTEXT_LENGTH = 30
_MAX_QUOTE_LENGTH = 22
_MAX_LETTERS_IN_QUESTION = 16
"""A question quotes doubted words only up to this length. The answers below it show them anyway."""


def describe_stop(document: Document, stop: Stop) -> str:
    item = stop.suggestion
    if stop.check and stop.check.revision:
        return describe_revision(stop.check.revision)
    if stop.check and stop.check.voices:
        return "Is this one person or two?"
    if name := proposed_name(stop):
        return f"{document.turns[stop.turn].speaker} or {_shorten_quote(name)}?"
    if is_speaker_check(stop):
        return f"Is this {_shorten_quote(document.turns[stop.turn].speaker or 'the same speaker')}?"
    if is_missing_speech_check(stop):
        return "Are words missing here?"
    if stop.check and stop.check.author:
        return "Two people changed this" if rival_edits(document, stop) else "You both changed this"
    if item.author:
        return "Changed in Word"
    if is_removal_offer(stop):
        return f"Remove “{_shorten_quote(item.original)}”?"
    if stop.check and stop.check.heard is not None:
        current, other = _shorten_quote(item.original), _shorten_quote(stop.check.heard)
        if len(current + other) > _MAX_LETTERS_IN_QUESTION:
            return "Which is right?" if other else "Are these words right?"
        return f"“{current}” or “{other}”?" if other else f"Is “{current}” right?"
    if stop.check:
        word = _shorten_quote(word_at_stop(document, stop))
        if item.is_mark:
            return "Does the sentence end here?"
        return f"“{word}” or “{word.capitalize() if word.islower() else word.lower()}”?"
    old, new = (MARK_NAMES.get(mark, f"“{mark}”") for mark in (item.original, item.proposed))
    if item.is_mark and item.original:
        return f"Make the {old} a {new}" if item.proposed else f"Remove the {old}"
    if item.is_mark:
        return f"Add a {new}"
    if item.feature is Feature.DASHES:
        return "Add a hyphen" if item.original == " " else "Break off with a dash"
    if item.feature.slot is Slot.LETTERS:
        before, changed, after = words_around_stop(document, stop)
        word = before.rpartition(" ")[2] + changed + after.partition(" ")[0]
        return f"Write “{_shorten_quote(word.strip('.,?!;:…'))}”"
    if item.feature.rewords and item.proposed:
        return f"Write “{_shorten_quote(item.proposed)}”"
    return item.feature.action or f"Remove “{_shorten_quote(item.original.strip(' ,'))}”"


def describe_similar_stops(document: Document, stop: Stop, count: int) -> str:
    item, word = stop.suggestion, _shorten_quote(word_at_stop(document, stop))
    if item.feature.slot is Slot.LETTERS and not stop.indices:
        what = f"Write “{item.proposed}{word[1:]}”"
    else:
        what = describe_stop(document, replace(stop, check=None))
    if item.feature.slot in (Slot.MARK, Slot.SPACE, Slot.APOSTROPHE):
        what += f" {'in' if item.feature.slot is Slot.APOSTROPHE else 'after'} “{word}”"
    return f"{what}: {counted(count, 'place')}."


def labelled_answers(document: Document, stop: Stop) -> list[tuple[Answer, str]]:
    """Return the possible answers to a stop, each with a short label such as "keep" or "remove"."""
    if stop.check and stop.check.revision:
        new, old = revision_outcomes(stop.check.revision)
        return [
            (Answer(Reply.KEEP, True, "", new, ""), "accept"),
            (Answer(Reply.CHANGE, False, "", old, ""), "reject"),
        ]
    if stop.check and stop.check.voices:
        one, two = "One person", "Two people"
        is_one = len(set(compared_speakers(document, stop))) == 1
        return [
            (Answer(Reply.KEEP, True, "", one if is_one else two, ""), "keep"),
            (Answer(Reply.CHANGE, False, "", two if is_one else one, ""), "split" if is_one else "merge"),
        ]
    if name := proposed_name(stop):
        return [
            (Answer(Reply.KEEP, True, "", document.turns[stop.turn].speaker or "", ""), "keep"),
            (Answer(Reply.CHANGE, False, "", name, ""), "rename"),
        ]
    if is_speaker_check(stop):
        current = document.turns[stop.turn].speaker
        others = [name for name in speaker_names(document) if name != current]
        return [
            (Answer(Reply.KEEP, True, "", current or "The same speaker", ""), "keep"),
            (Answer(Reply.CHANGE, False, "", others[0] if len(others) == 1 else "Someone else…", ""), ""),
        ]
    found = [it if it.text else replace(it, words="Leave it out") for it in answers(document, stop)]
    if is_sentence_check(stop):
        return [(answer, _SENTENCE_MEANINGS[answer.reply]) for answer in found]
    if needs_typed_correction(stop):
        return [(found[0], "keep"), (Answer(Reply.CHANGE, False, "Type other words…", "", ""), "")]
    if rivals := rival_edits(document, stop):
        authors = (it.suggestion.author or "" for it in (rivals[0], stop))
        return list(zip(found, (*(name.partition(" ")[0] for name in authors), "original"), strict=True))
    return list(zip(found, _accept_and_reject_labels(stop), strict=True))


def _accept_and_reject_labels(stop: Stop) -> tuple[str, str]:
    if stop.check is None or stop.check.kind is CheckKind.EDIT:
        return "accept", "reject"
    if stop.check.author:
        return "yours", "theirs"
    if is_missing_speech_check(stop):
        return "keep", "insert"
    return "keep", "remove" if is_removal_offer(stop) else "change"


def needs_typed_correction(stop: Stop) -> bool:
    """Return whether the stop is a check on possibly misheard words that has no alternative to offer."""
    return stop.check is not None and stop.check.heard == "" and not is_missing_speech_check(stop)


def may_have_similar_stops(stop: Stop) -> bool:
    """Whether "Decide All Like This" applies: to Stet's own suggestions, and its checks on a word."""
    if stop.check is None:
        return stop.suggestion.author is None
    return stop.check.kind is CheckKind.WORD and stop.check.author is None


def hint_for(stop: Stop) -> str:
    if stop.check and (voices := stop.check.voices):
        return f"The voices at {clock(voices.first_sample[0])} and {clock(voices.second_sample[0])}"
    if proposed_name(stop):
        return "You named this voice in another recording"
    if author := (stop.check and stop.check.author) or stop.suggestion.author:
        return f"Changed by {author}"
    if stop.check and is_missing_speech_check(stop):
        when = "" if stop.check.begins is None else f" at {clock(stop.check.begins)}"
        return f"The recording has speech{when}"
    if is_removal_offer(stop):
        return "It may be a slip of the tongue, or meant"
    if stop.check and stop.check.heard is not None:
        return f"{round(stop.check.risk * 100)}% likely misheard. You can also type"
    if stop.check:
        return f"{round(stop.check.risk * 100)}% likely to be wrong"
    return f"{min(int(stop.suggestion.confidence * 100), 99)}% sure"


def words_around_stop(document: Document, stop: Stop) -> tuple[str, str, str]:
    """Return a few words before the stop, the stop's text as it is shown, and a few words after."""
    view = document.view(stop.turn, stop.block)
    (start, end), text = stop_span_in_view(stop, view), view.text.replace("\n", " ")
    before, after = text[max(start - _CONTEXT_LENGTH, 0) : start], text[end : end + _CONTEXT_LENGTH]
    if start > _CONTEXT_LENGTH:
        before = before.partition(" ")[2] or before
    if end + _CONTEXT_LENGTH < len(text):
        after = after.rpartition(" ")[0] or after
    return before, text[start:end], after


def screen_reader_text(document: Document, stop: Stop) -> str:
    """Return the text that a screen reader announces when the review moves to this stop."""
    before, changed, after = words_around_stop(document, stop)
    what = describe_stop(document, stop)
    if is_sentence_check(stop):
        what += f" After “{word_at_stop(document, stop)}” it {_SENTENCE_MEANINGS[shown_reply(stop)]}"
    return f"{what}, {hint_for(stop)}: {before}{changed}{after}"


def time_estimate(checks: int, seconds_each: float) -> str:
    minutes = round(checks * seconds_each / 60)
    return f"about {minutes:,} min" if minutes else "under a minute"


def _shorten_quote(text: str) -> str:
    return text if len(text) <= _MAX_QUOTE_LENGTH else text[: _MAX_QUOTE_LENGTH - 1] + "…"
