"""A lenient wrapper for the JSON that speech recognition services write.

A file may hold one JSON value or several in a row. Typed records would not work here, because each SDK spells
the keys differently and the types of the values vary.
"""

import json
import re
from dataclasses import dataclass
from functools import lru_cache

from engine.formats.readers.parts.clock import Times, number_to_seconds
from engine.storage.decoding import UnreadableError

# Matches the text to skip between JSON values: a comment, a line of Vosk's log, or the framing of a
# server-sent event.
_NOISE_BETWEEN_VALUES = r"(?:\s*+(?://|(?:LOG|WARNING) \(Vosk|event: |data: ?\[DONE\]).*+)*+\s*+(?:data: ?)?"
_START = re.compile(
    rf'{_NOISE_BETWEEN_VALUES}(?=[\[\s]*+\{{\s*+(?:["}}]|\Z)|\[[\[\]\s\d,.]*+\Z|\[\s*+"[^"]*+"\s*+,)'
)
_BETWEEN = re.compile(rf"\s*+,?{_NOISE_BETWEEN_VALUES}")
_DECIMAL_COMMA = re.compile(r'("(?:conf|start|end)" : \d++),(?=\d{6}\b)')
"""Matches a number with a decimal comma, which Vosk prints in some locales."""
_CONFIDENCES = ("confidence", "probability", "conf", "p")
"""The keys that may hold a word's confidence. WhisperX's "score" is left out: it rates only the timing."""
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class JsonNode:
    """A value in a JSON tree. A missing key reads as empty, and a wrong type raises `UnreadableError`.

    Keys are looked up in lower case without underscores: "starttime" finds start_time and StartTime.
    """

    value: object = None
    key: str = ""

    def __getitem__(self, key: str) -> "JsonNode":
        return JsonNode(self.value.get(key) if isinstance(self.value, dict) else None, key)

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def __bool__(self) -> bool:
        """Whether the value is present.

        Zero counts as present, because a time or a speaker's number can be 0.
        """
        return self.value not in (None, "", [])

    @property
    def items(self) -> list["JsonNode"]:
        if self.value is None:
            return []
        if not isinstance(self.value, list):
            raise UnreadableError(f'its JSON is damaged: "{self.key}" should be a list')
        return [JsonNode(item, self.key) for item in self.value]

    @property
    def as_list(self) -> list["JsonNode"]:
        """The items if the value is a list, and otherwise a list that holds only this node."""
        return self.items if isinstance(self.value, list) else [self]

    @property
    def values(self) -> list["JsonNode"]:
        return (
            [JsonNode(item, self.key) for item in self.value.values()] if isinstance(self.value, dict) else []
        )

    @property
    def first(self) -> "JsonNode":
        return JsonNode(self.value[0] if isinstance(self.value, list) and self.value else None, self.key)

    @property
    def text(self) -> str:
        if isinstance(self.value, str) and self.value.isprintable():
            return self.value
        if isinstance(self.value, dict | list):
            raise UnreadableError(f'its JSON is damaged: "{self.key}" should be text')
        if isinstance(self.value, float) and self.value.is_integer():
            return str(int(self.value))
        return "" if self.value is None else _SURROGATE.sub("\ufffd", str(self.value)).replace("\0", "")

    @property
    def confidence(self) -> float | None:
        """This word's confidence, from 0 to 1, or None.

        A stored 0 also gives None: Google writes 0 for unknown.
        """
        for key in _CONFIDENCES if isinstance(self.value, dict) else ():
            if (probability := number_to_seconds(self[key].value)) and probability <= 1:
                return round(probability, 3)
        return None

    def time(self, per_second: float = 1) -> float | None:
        """Returns the value in seconds, or None. `per_second` is the number of its units in a second."""
        return number_to_seconds(self.value, per_second)

    def times(self, start: str = "start", end: str = "end", per_second: float = 1) -> Times:
        return self[start].time(per_second), self[end].time(per_second)


def load_json(text: str) -> JsonNode | None:
    """Parses JSON text, or returns None if the text doesn't start like JSON.

    Several top-level values in a row are returned as one list.
    """
    if not (start := _START.match(text)):
        return None
    text = _DECIMAL_COMMA.sub(r"\1.", text)
    decoder = json.JSONDecoder(
        object_pairs_hook=lambda pairs: {_normalise_key(k): v for k, v in pairs}, strict=False
    )
    values, place = [], start.end()
    try:
        while place < len(text):
            value, place = decoder.raw_decode(text, place)
            values.append(value)
            place = between.end() if (between := _BETWEEN.match(text, place)) else place
    except RecursionError:
        raise UnreadableError("its JSON is nested deeper than the limit of about 900 levels") from None
    except json.JSONDecodeError as error:
        raise UnreadableError(f"its JSON is cut off or damaged at line {error.lineno}") from error
    except ValueError as error:
        raise UnreadableError("its JSON holds a number that is too long") from error
    return JsonNode(values[0] if len(values) == 1 else values)


@lru_cache(maxsize=1024)
def _normalise_key(key: str) -> str:
    return key.lower().replace("_", "")
