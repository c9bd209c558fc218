"""Encodes transcripts as a project file's JSON, one turn per line, omitting data that wouldn't load."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import TypeVar

from msgspec import convert, to_builtins

from engine.formats.projects.schema import LeftOut, StoredBlock, valid_time
from engine.transcript.checks import is_valid_span
from engine.transcript.model import Block, MarksBy, Transcript, Turn

_json = json.JSONEncoder(ensure_ascii=False).encode
_OPTIONAL_CHECK_FIELDS = "heard", "feature", "begins", "ends", "author", "revision", "voices", "proposed_name"
_OPTIONAL_SUGGESTION_FIELDS = ("cause", "before_name", "takes_gap_before", "author")
"""The fields of a suggestion that are written only if they are set."""
_Part = TypeVar("_Part", Turn, Block)


@dataclass(frozen=True, slots=True)
class _CachedJson:
    """The cached JSON of a block, or of a turn without its blocks, checked to load back unchanged."""

    part: Turn | Block
    """A reference to the encoded object, so that Python can't reuse its id, which is the cache's key."""
    data: bytes
    left_out: LeftOut


class Encoder:
    """Caches the JSON of the last file's turns and blocks, so that a save encodes only what has changed.

    Several threads may use one at once.
    """

    def __init__(self) -> None:
        self._last: dict[int, _CachedJson] = {}

    def encode_in_pieces(
        self, heading: Mapping[str, object], parts: Mapping[str, Transcript], left_out: LeftOut
    ) -> list[bytes]:
        """Returns one JSON object as a list of byte strings: the fields of `heading`, then those of `parts`.

        Data that the loader would reject is not written, and is counted in `left_out`.
        """
        last, used = self._last, dict[int, _CachedJson]()

        def cached_or_encoded(part: _Part, encode: Callable[[_Part], _CachedJson]) -> bytes:
            key = id(part)
            if key not in used:
                used[key] = last.get(key) or encode(part)
                if used[key].left_out:
                    left_out.update(used[key].left_out)
            return used[key].data

        pieces: list[bytes] = []
        for key, transcript in parts.items():
            about = _json_without_closing_brace(_transcript_metadata(transcript))
            pieces.append(b',\n%s: %s, "turns": [' % (_json_bytes(key), about))
            for number, turn in enumerate(transcript.turns):
                pieces += (
                    b",\n" if number else b"\n",
                    cached_or_encoded(turn, _encode_turn),
                    b', "blocks": [',
                )
                for index, block in enumerate(turn.blocks or (Block(""),)):
                    pieces += (b", " if index else b"", cached_or_encoded(block, _encode_and_verify_block))
                pieces.append(b"]}")
            pieces.append(b"]}")
        self._last = used
        return [_json_without_closing_brace(heading), *pieces, b"}\n"]


def _transcript_metadata(transcript: Transcript) -> dict[str, object]:
    """Returns the transcript's fields other than its turns. Settings left on automatic are omitted."""
    choices = {"marks_by": transcript.marks_by, "language": transcript.language}
    explicit = {name: value for name, value in choices.items() if value not in (MarksBy.AUTO, None)}
    return {"title": transcript.title, "speakers": transcript.speakers, **explicit}


def _encode_turn(turn: Turn) -> _CachedJson:
    left_out = LeftOut()
    begins, ends = valid_time(turn.begins, left_out), valid_time(turn.ends, left_out)
    fields: dict[str, object] = {"speaker": turn.speaker, "begins": begins, "ends": ends}
    if turn.headings:
        fields["headings"] = to_builtins(turn.headings)
    if turn.confirmed:
        fields["confirmed"] = list(filter(is_valid_span, turn.confirmed))
    return _CachedJson(
        turn, _json_without_closing_brace(fields | ({"is_guess": True} if turn.is_guess else {})), +left_out
    )


def _encode_and_verify_block(block: Block) -> _CachedJson:
    """Encodes the block and decodes it again. If that drops invalid data, the decoded block is encoded."""
    left_out, data = LeftOut(), _block_json(block)
    read = convert(json.loads(data), StoredBlock).to_block(left_out)
    return _CachedJson(block, data if read == block else _block_json(read), +left_out)


def _block_json(block: Block) -> bytes:
    fields = to_builtins(block, enc_hook=float)  # The hook converts NumPy floats.
    for suggestion in fields["suggestions"]:
        for name in _OPTIONAL_SUGGESTION_FIELDS:
            if not suggestion[name]:
                del suggestion[name]
    for entry, name in (
        *product(fields["words"], ["confidence"]),
        *product(fields["checks"], _OPTIONAL_CHECK_FIELDS),
        *product(fields["comments"], ["author"]),
    ):
        if entry[name] is None:
            del entry[name]
    return _json_bytes({name: value for name, value in fields.items() if value or name == "text"})


def _json_bytes(content: object) -> bytes:
    # Half a surrogate pair, which UTF-8 can't hold, comes out as its JSON escape.
    return _json(content).encode(errors="backslashreplace")


def _json_without_closing_brace(fields: Mapping[str, object]) -> bytes:
    return _json_bytes(fields).removesuffix(b"}")
