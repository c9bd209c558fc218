"""Reads Stet's own JSON export.

The export has the suggestions applied to its text. They are undone here, so that the review can continue.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from msgspec import convert

from engine.formats.readers.parts.json_tree import JsonNode
from engine.storage.decoding import UnreadableError
from engine.text.language_codes import language_code
from engine.transcript.blocks import cut_long_block, split_block
from engine.transcript.checks import Check, CheckKind
from engine.transcript.features import Feature, Slot
from engine.transcript.model import Block, Heading, MarksBy, TimedWord, Transcript, Turn
from engine.transcript.suggestion import State, Suggestion
from engine.transcript.view import Span, View, render

_VERSIONS = (1, 2)
_FEATURES = frozenset(Feature)
_LETTER = re.compile(r"\w")


def parse(root: JsonNode) -> Transcript | None:
    if "version" not in root or "turns" not in root:
        return None
    if root["version"].value not in _VERSIONS:
        raise UnreadableError(f"it is version {root['version'].text[:20]!r} of Stet's JSON; update Stet")
    turns: list[Turn] = []
    turn_final_suggestions: dict[str, Suggestion | None] = {}
    for item in root["turns"].items:
        text, speaker = item["text"].text, item["speaker"].text
        spans = list(
            _infer_causes(
                text, list(_parse_suggestion_spans(item, text)), turn_final_suggestions.get(speaker)
            )
        )
        block = _parse_block(item, text, spans)
        if render(block).text != text:  # The text was edited outside Stet, so the stored offsets are stale.
            spans, block = [], _parse_block(item, text, [])
        else:
            block = replace(block, checks=tuple(_parse_checks(item, View(text, tuple(spans)))))
        ends_turn = bool(spans) and not _LETTER.search(text, spans[-1].end)
        turn_final_suggestions[speaker] = spans[-1].suggestion if ends_turn else None
        first, *rest = _split_joined_turn(item, block) or [
            Turn(speaker or None, cut_long_block(block), *item.times())
        ]
        turns += (replace(first, headings=tuple(_parse_headings(item))), *rest)
    # If the file doesn't say who punctuated it, assume a speech recogniser did whenever the words have times.
    marks_by = (
        MarksBy.RECOGNISER if any(block.words for turn in turns for block in turn.blocks) else MarksBy.AUTO
    )
    marks_by = next((known for known in MarksBy if known == root["marksby"].text), marks_by)
    language = language_code(root["language"].text)
    return Transcript(tuple(turns), root["title"].text or None, marks_by=marks_by, language=language)


def _split_joined_turn(turn: JsonNode, block: Block) -> list[Turn]:
    """Splits a turn that the export joined from several, after removing an interjection such as "mm-hm".

    Returns the original turns, or an empty list if the turn wasn't joined or its text was edited since.
    """
    parts = list(turn["joined"].items)
    edges = [edge.value for part in parts for edge in part["span"].items if isinstance(edge.value, int)]
    if len(edges) != 2 * len(parts) or edges != sorted(edges) or edges[-1:] != [len(block.text)]:
        return []
    pieces = split_block(block, edges)
    if any(gap.text.strip() for gap in pieces[::2]):
        return []
    return [
        Turn(part["speaker"].text or None, cut_long_block(piece), *part.times())
        for part, piece in zip(parts, pieces[1::2], strict=True)
    ]


def _parse_headings(turn: JsonNode) -> Iterator[Heading]:
    for item in turn["headings"].items:
        level = item["level"].value
        yield Heading.of(item["text"].text, level if isinstance(level, int) else 1)


def _parse_suggestion_spans(turn: JsonNode, text: str) -> Iterator[Span]:
    done = growth = 0
    for index, item in enumerate(turn["suggestions"].items):
        start, end, original = item["start"].value, item["end"].value, item["original"].text
        if item["feature"].text not in _FEATURES or not (isinstance(start, int) and isinstance(end, int)):
            continue
        if not done <= start <= end <= len(text):
            continue
        feature = Feature(item["feature"].text)
        state = State.ACCEPTED if item["state"].text == State.ACCEPTED else State.PENDING
        stated = item["confidence"].value
        confidence = float(stated) if isinstance(stated, int | float) and 0 <= stated <= 1 else 0.0
        suggestion = Suggestion(feature, start - growth, original, text[start:end], confidence, state)
        if feature is Feature.EDITS:
            suggestion = replace(suggestion, author=item["author"].text or None)
        if suggestion.is_removal and original[-1:].strip() and not original[:1].isalnum():
            suggestion = replace(suggestion, takes_gap_before=True)
        if feature is Feature.QUESTIONS and "?" not in original + suggestion.proposed:
            suggestion = replace(suggestion, cause=feature)
        yield Span(start, end, index, suggestion)
        done, growth = end, growth + end - start - len(original)


def _infer_causes(text: str, spans: list[Span], turn_final: Suggestion | None) -> Iterator[Span]:
    """Fills in each suggestion's `cause` and `before_name`, which the JSON doesn't store.

    A capital letter counts as caused by the punctuation mark or removal just before it if both have the same
    confidence. `turn_final` is the suggestion that ended the same speaker's previous turn.
    """
    words = [match.start() for match in re.finditer(r"\b\w", text)] if spans else []
    causes = {(0, turn_final.confidence): turn_final.feature} if turn_final and turn_final.is_mark else {}
    capitals: dict[int, Span] = {}
    for span in spans:
        item, word = span.suggestion, bisect_left(words, span.start)
        if item.is_mark or item.is_removal:
            causes[bisect_left(words, span.end), item.confidence] = item.feature
        elif item.feature.slot is Slot.LETTERS and words[word : word + 1] == [span.start]:
            capitals[word] = span
    caused = {word: causes.get((word, span.suggestion.confidence)) for word, span in capitals.items()}
    for span in spans:
        item, word = span.suggestion, bisect_left(words, span.start)
        if item.is_mark or item.is_removal:
            word = bisect_left(words, span.end)
            is_name = word < len(words) and not caused.get(word) and text[words[word]].isupper()
            item = replace(item, before_name=is_name)
        elif capitals.get(word) is span:
            item = replace(item, cause=caused[word])
        yield replace(span, suggestion=item)


def _parse_block(turn: JsonNode, text: str, spans: list[Span]) -> Block:
    parts: list[str] = []
    done = 0
    for span in spans:
        parts += (text[done : span.start], span.suggestion.original)
        done = span.end
    words: list[TimedWord] = []
    for word in _parse_timed_words(turn, text, spans):
        if words and word.start < words[-1].end:
            # Two words overlap when one replacement produced both. Merge them into one word that covers both
            # times.
            word = replace(word, start=words[-1].start, begins=words.pop().begins)
        words.append(word)
    return Block("".join(parts) + text[done:], tuple(span.suggestion for span in spans), tuple(words))


def _parse_checks(turn: JsonNode, view: View) -> Iterator[Check]:
    done = 0
    for item in turn["checks"].items:
        try:
            check = convert(item.value, Check)
        except ValueError:
            continue
        if check.fits(len(view.text)) and done <= check.end:
            start, end, done = (
                view.source_offset(check.start + 1) - 1,
                view.source_offset(check.end),
                check.end,
            )
            if check.kind is CheckKind.SPEECH:
                yield replace(check, start=end, end=end)
            elif 0 <= start < end:
                # The JSON stores the risk that the displayed words are wrong, but `Check.risk` refers to the
                # original words. So the risk is inverted if the correction has been applied.
                is_applied = (
                    check.heard and view.text[check.start : check.end].casefold() == check.heard.casefold()
                )
                yield replace(
                    check, start=start, end=end, risk=round(1 - check.risk, 3) if is_applied else check.risk
                )


def _parse_timed_words(turn: JsonNode, text: str, spans: list[Span]) -> Iterator[TimedWord]:
    view = View(text, tuple(spans))
    done = 0
    for item in turn["words"].items:
        word, (begins, ends) = item["text"].text, item.times()
        start = text.find(word, done)
        if start < 0:
            return
        done = start + len(word)
        first, last = view.source_span(start, done)
        if begins is not None and ends is not None and 0 <= first < last:
            yield TimedWord(first, last, begins, max(begins, ends), item.confidence)
