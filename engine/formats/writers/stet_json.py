"""Writes Stet's JSON, for scripts: each turn's exported text, with its words, suggestions and checks."""

import json
from collections.abc import Sequence, Set

from engine.formats.options import ExportOptions
from engine.formats.writers.turns import RenderedTurn, encode_utf8, rendered_turns
from engine.text.language_codes import AUTO
from engine.transcript.checking import check_span_in_view, open_checks
from engine.transcript.checks import Check, CheckKind
from engine.transcript.features import Feature
from engine.transcript.languages import languages_of
from engine.transcript.model import Transcript, Turn
from engine.transcript.stories import joined_turn_ranges, with_stories_joined

VERSION = 2


def write(transcript: Transcript, options: ExportOptions) -> bytes:
    features, languages = options.features, languages_of(transcript).turns
    rendered = rendered_turns(with_stories_joined(transcript, features), features)
    turns = [
        _turn_json(turn, languages[story.start], features)
        | _original_turns_json(transcript.turns[story.start : story.stop], turn.block.text)
        for turn, story in zip(rendered, joined_turn_ranges(transcript.turns, features), strict=True)
    ]
    content = {
        "version": VERSION,
        "title": transcript.title,
        "marks_by": transcript.marks_by,
        "language": transcript.language or AUTO,
        "turns": turns,
    }
    return encode_utf8(json.dumps(content, ensure_ascii=False) + "\n")


def _turn_json(turn: RenderedTurn, language: str, features: Set[Feature]) -> dict[str, object]:
    text = turn.view.text
    headings = [{"text": item.text, "level": item.level} for item in turn.original.headings]
    return ({"headings": headings} if headings else {}) | {
        "speaker": turn.original.speaker,
        "start": _round_seconds(turn.begins),
        "end": _round_seconds(turn.ends),
        "language": language,
        "text": text,
        "words": [
            {
                "text": text[word.start : word.end],
                "start": _round_seconds(word.begins),
                "end": _round_seconds(word.ends),
            }
            | ({} if word.confidence is None else {"confidence": word.confidence})
            for word in turn.words()
        ],
        "suggestions": [
            {
                "feature": span.suggestion.feature,
                "start": span.start,
                "end": span.end,
                "original": span.suggestion.original,
                "confidence": span.suggestion.confidence,
                "state": span.suggestion.state,
            }
            | ({"author": span.suggestion.author} if span.suggestion.author else {})
            for span in turn.view.spans
        ],
        "checks": [
            _check_json(check, turn)
            for check in open_checks(turn.block, features)
            if check.kind is not CheckKind.EDIT  # An edit is listed as a suggestion.
        ],
    }


def _original_turns_json(original_turns: Sequence[Turn], whole: str) -> dict[str, object]:
    """Lists the original turns of a joined turn, so that they can be restored if the join is rejected.

    `whole` is the joined text without suggestions. Each turn's `span` is a pair of offsets in it.
    """
    parts, end = [], 0
    for turn in original_turns:
        start = whole.index(turn.text, end)
        end = start + len(turn.text)
        times = {"start": _round_seconds(turn.begins), "end": _round_seconds(turn.ends)}
        parts.append({"speaker": turn.speaker, **times, "span": [start, end]})
    return {"joined": parts} if len(parts) > 1 else {}


def _check_json(check: Check, turn: RenderedTurn) -> dict[str, object]:
    start, end = check_span_in_view(check, turn.view)
    fields = {"kind": check.kind, "start": start, "end": end, "risk": check.risk}
    if check.author:
        fields["author"] = check.author
    if check.feature:
        return fields | {"feature": check.feature}
    if check.kind is CheckKind.SPEECH:
        return fields | {
            "heard": check.heard,
            "begins": _round_seconds(check.begins),
            "ends": _round_seconds(check.ends),
        }
    if check.heard is None:
        return fields
    is_applied = check.heard and turn.view.text[start:end].casefold() == check.heard.casefold()
    return fields | {"heard": check.heard, "risk": round(1 - check.risk, 3) if is_applied else check.risk}


def _round_seconds(time: float | None) -> float | None:
    """Rounds away floating-point noise: 0.3, not 0.30000000000000004."""
    return None if time is None else round(time, 6)
