"""A lenient view of the JSON that ASR services write: one value or many in a row, with keys in any case.

The layouts share too little for typed structs: each SDK respells the keys, and the types of values vary.
"""

import json
import re
from dataclasses import dataclass
from functools import lru_cache

from engine.formats.readers.parts.clock import Times, number_to_seconds
from engine.storage.decoding import UnreadableError

# A comment, the log lines that land among Vosk's results when both streams go to one file, or the framing of
# server-sent events.
_LOG = r"(?:\s*+(?://|(?:LOG|WARNING) \(Vosk|event: |data: ?\[DONE\]).*+)*+\s*+(?:data: ?)?"
_START = re.compile(rf'{_LOG}(?=[\[\s]*+\{{\s*+(?:["}}]|\Z)|\[[\[\]\s\d,.]*+\Z|\[\s*+"[^"]*+"\s*+,)')
_BETWEEN = re.compile(rf"\s*+,?{_LOG}")
_DECIMAL_COMMA = re.compile(r'("(?:conf|start|end)" : \d++),(?=\d{6}\b)')
"""Matches a decimal comma, since Vosk prints its numbers as the locale does."""
_CONFIDENCES = ("confidence", "probability", "conf", "p")
"""The keys that hold a word's confidence. WhisperX's "score" is not one: it rates only the alignment."""
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class JsonNode:
    """A value in the tree. What is missing reads as empty; what has the wrong type is refused.

    Keys are looked up in lower case without underscores: "starttime" finds start_time and StartTime.
    """

    value: object = None
    key: str = ""

    def __getitem__(self, key: str) -> "JsonNode":
        return JsonNode(self.value.get(key) if isinstance(self.value, dict) else None, key)

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def __bool__(self) -> bool:
        """Whether there is a value. Zero is one, since a time or a speaker can be 0."""
        return self.value not in (None, "", [])

    @property
    def items(self) -> list["JsonNode"]:
        if self.value is None:
            return []
        if not isinstance(self.value, list):
            raise UnreadableError(f'its JSON is damaged: "{self.key}" should be a list')
        return [JsonNode(item, self.key) for item in self.value]

    @property
    def each(self) -> list["JsonNode"]:
        """The items of a list, or else this one value."""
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
        """A word's confidence, under any of the keys that ASR services use. Google's 0 means none."""
        for key in _CONFIDENCES if isinstance(self.value, dict) else ():
            if (probability := number_to_seconds(self[key].value)) and probability <= 1:
                return round(probability, 3)
        return None

    def time(self, per_second: float = 1) -> float | None:
        return number_to_seconds(self.value, per_second)

    def times(self, start: str = "start", end: str = "end", per_second: float = 1) -> Times:
        return self[start].time(per_second), self[end].time(per_second)


def load_json(text: str) -> JsonNode | None:
    """The value, or a list of them if several follow one another. None if the text isn't meant as JSON."""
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
