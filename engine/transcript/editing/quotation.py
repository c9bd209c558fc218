"""Puts quotation marks round a selection, and gives typed quotes, `--` and `...` the language's form."""

import regex

from engine.text.language import Language
from engine.text.words import change_letter_case, end_of_match, start_of_match
from engine.transcript.document import Document
from engine.transcript.editing.sentences import SurroundingText, ViewEdit
from engine.transcript.model import ViewPosition

_START_OF_WORD = regex.compile(r"(?r)[\w'’¿¡$£€-]*")
_GAP = regex.compile(r"[\s.,?!;:…]*")
_GAP_BEFORE = regex.compile(rf"(?r){_GAP.pattern}")
_REST_OF_WORD = regex.compile(r"(?:(?<=\w)['’-]?\w+)*%?")
_MARKS = regex.compile(r"(?:\p{Zs}?[?!;:]|[.,…])*")
_NEXT_WORDS = regex.compile(r"(?:[^\w\n.?!]*[\w'’-]+){1,3}")
_AFTER_OPENING_QUOTE = regex.compile(r"(?r)‘(\w+)$")


def quote(document: Document, start: ViewPosition, end: ViewPosition) -> list[ViewEdit]:
    """Returns the edits that put quotation marks round the selected words, which must be in one turn.

    Words that someone is reported to have said also get a capital, and a comma on each side where the
    sentence goes on: she said, “No,” and left. Any other phrase gets only the quotation marks.
    """
    head, tail = (SurroundingText.of(document, *position[:2]) for position in (start, end))
    first = end_of_match(_GAP, head.text, head.offset(start))
    last = start_of_match(_GAP_BEFORE, tail.text, tail.offset(end))
    if head.edit_at(first, first + 1, "")[0] >= tail.edit_at(last, last, "")[0]:
        return []
    first, last = (
        start_of_match(_START_OF_WORD, head.text, first),
        end_of_match(_REST_OF_WORD, tail.text, last),
    )
    language, before = head.language, head.text[:first]
    lead = before.rstrip(" ,:\u00a0\u202f")
    is_introduced = any(found.end() == len(lead) for found in language.reporting.finditer(lead.lower()))
    following = _NEXT_WORDS.match(tail.text, end_of_match(_MARKS, tail.text, last))
    is_attributed = following is not None and language.reporting.search(following[0].lower()) is not None
    opens_sentence = not lead or lead[-1] in ".?!\n"
    is_reported_speech = is_introduced or (opens_sentence and is_attributed)
    outer, inner = language.quotation_marks[:2], language.quotation_marks[2:]
    opening, closing = inner if _has_unclosed_quotation(before, *outer) else outer

    view_edits = [_closing_mark_edit(tail, last, tail.offset(end), closing, is_reported_speech)]
    if is_reported_speech:
        view_edits += _capital_edits(document, head, first)
    before_first_letter = head.edit_at(first, first + 1, "")[0]
    view_edits.append((before_first_letter, before_first_letter, opening))
    if is_introduced and not before[len(lead) :].strip():
        view_edits.append(head.edit_at(len(lead), len(lead), language.before_quotation))
    return view_edits


def _closing_mark_edit(
    tail: SurroundingText, last: int, selection_end: int, closing: str, is_reported_speech: bool
) -> ViewEdit:
    """Returns the edit that inserts the `closing` quotation mark, before or after any punctuation there.

    `last` is the end offset of the last quoted word, and `selection_end` is that of the selection.
    """
    inside, end = tail.language.marks_inside_quotation, end_of_match(_MARKS, tail.text, last)
    if marks := tail.text[last:end].strip():
        # A question mark after a mere phrase belongs to the whole sentence, unless the user selected it.
        mark_is_quoted = is_reported_speech or end <= selection_end or ("," in inside and marks in ".,")
        at = end if mark_is_quoted and marks[0] in inside else last
        return tail.edit_at(at, at, closing)
    if is_reported_speech and regex.match(r" +\w", tail.text, pos=last):
        closing = f",{closing}" if "," in inside else f"{closing},"
    return tail.edit_at(last, last, closing)


def _capital_edits(document: Document, head: SurroundingText, first: int) -> list[ViewEdit]:
    """Returns the edit, if one is needed, that capitalises the first word that is not struck out."""
    for word in regex.finditer(r"\w+", head.text, pos=first):
        start = head.edit_at(word.start(), word.start() + 1, "")[0]
        spans = document.view(*start[:2]).spans
        if not any(span.struck and span.start <= start.offset < span.end for span in spans):
            initial = head.language.initial_letters(word[0])
            capital = "".join(change_letter_case(letter, True) for letter in initial)
            edit = head.edit_at(word.start(), word.start() + len(initial), capital)
            return [edit] if capital != initial else []
    return []


def typographic_form(document: Document, caret: ViewPosition, typed: str) -> tuple[int, str]:
    """Returns how many characters before the caret to replace, and what to write for a typed character."""
    before = document.view(*caret[:2]).text[: caret.offset]
    if typed == "." and before.endswith(".."):
        return 2, "…"
    if typed == "-" and before.endswith("-"):
        return 1, document.conventions(caret.turn).dash
    if typed == '"':
        return _opening_or_closing_mark(before, *document.conventions(caret.turn).quotation_marks[:2])
    if typed == "'":
        marks = _single_quotation_marks(document.conventions(caret.turn))
        is_apostrophe = before[-1:].isalnum() and not _has_unclosed_quotation(before, *marks)
        return (0, _usual_apostrophe(document)) if is_apostrophe else _opening_or_closing_mark(before, *marks)
    if not typed.isalnum() and (word := _AFTER_OPENING_QUOTE.search(before)):
        # Only the finished word shows that the sign before it was an apostrophe, as in 'cause or the '90s.
        language = document.conventions(caret.turn)
        if word[1].lower() in language.clipped or language.after_apostrophe.fullmatch(word[1].lower()):
            return len(word[0]), _usual_apostrophe(document) + word[1] + typed
    return 0, typed


def _opening_or_closing_mark(before: str, opening: str, closing: str) -> tuple[int, str]:
    """Chooses the opening or closing quotation mark to type after the text `before`.

    Returns how many characters before the caret to replace, and the mark.
    """
    previous, is_open = before[-1:], _has_unclosed_quotation(before, opening, closing)
    if is_open and previous == " " and closing[0].isspace():
        return 1, closing  # The French closing mark brings its own space.
    opens = not previous.strip() or previous in "([" or before.endswith(("„", "‚", "‘", "«"))
    return 0, opening if opens or (previous in "–—“" and not is_open and opening != "„") else closing


def _single_quotation_marks(language: Language) -> tuple[str, ...]:
    inner = language.quotation_marks[2:]
    return inner if inner[0] in "‘‚" else ("‘", "’")


def _has_unclosed_quotation(before: str, opening: str, closing: str) -> bool:
    """Whether the text has an opening mark that is not yet closed. An apostrophe in a word closes nothing."""
    unclosed = before.rpartition(opening.strip())
    return bool(unclosed[1]) and not regex.search(rf"{closing.strip()}(?!\w)", unclosed[2])


def _usual_apostrophe(document: Document) -> str:
    """Returns the straight or the curly apostrophe, whichever the transcript and its suggestions use more."""
    blocks = [block for _, _, block in document.blocks()]
    texts = [block.text for block in blocks] + [it.proposed for block in blocks for it in block.suggestions]
    return "’" if sum(text.count("’") - text.count("'") for text in texts) > 0 else "'"
