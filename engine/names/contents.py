"""Extracts all the text from an exported file's bytes, so that it can be searched for leaked names.

The readers in `engine.formats` can't do this, because they skip headers, properties and deleted words.
"""

import html
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from io import BytesIO
from typing import IO, Any, NamedTuple

from engine.names.homonyms import is_also_ordinary_word


class PassageKind(Enum):
    SPEECH = auto()
    """Running text, which may include speakers' names."""
    LABEL = auto()
    """A short text outside the speech, such as a title, a page header or a document property."""
    MARKUP = auto()
    """Technical text, such as font and style names. Only full names count here, not "Roman" alone."""


class Passage(NamedTuple):
    place: str
    """Where the text is in the file, for messages: "a comment", "the header" and so on."""
    text: str
    kind: PassageKind = PassageKind.SPEECH


SEPARATOR = "\n* * * *\n"
"""The separator between unrelated texts, chosen so that no name can match across it."""

_TEXT = "the text"
_CLOCK = r"\d+:\d\d(?::\d\d)?(?:[.,-]\d+)?"
_TIMES_AND_NUMBERS = re.compile(
    rf"(?m)\[{_CLOCK}\]|#{_CLOCK}#|{_CLOCK}(?: --> {_CLOCK})?|^\d{{1,6}}(?:\.\s|$)"
)
_STET_HEADINGS = re.compile(
    r"(?m)^(?:Turn|Timespan|Time|Start|End|Speaker|Speech|Content|Quotes?|Comment|File|Transcript|Stet)$"
    r"|^(?:Date|Place|Participants):\t|\bPage \d+(?: of \d+)?|^default(?:-2)?$"
)
"""Matches the headings and page numbers that Stet itself adds to an export."""
_CUE_START = re.compile(rf"(?m)^{_CLOCK} --> {_CLOCK}\n(.*?: )?")
_RTF_HEADING = re.compile(r"\A\{\\rtf1.*\n")
_RTF_CODE = re.compile(r"\\u(-?\d+)\??|\\'([0-9a-f]{2})|\\([\\{}])|\\[a-z]+-?\d* ?|[{}]")
_JSON_KEYWORD_FIELDS = frozenset(("feature", "state", "kind", "language", "marks_by", "features"))
_JSON_LABELS = {"speaker": "a speaker's name", "speakers": "a speaker's name", "title": "the title"}
_USER_TEXT_ATTRIBUTES = "author initials descr title alt string tooltip AUTHOR PARTICIPANT TIER_ID".split()
_USER_NAMED_ELEMENTS = ("alias", "tag", "bookmarkStart", "sheet")
_NON_TEXT_ELEMENTS = frozenset(
    "created modified posOffset align pctWidth pctHeight PROPERTY v definedName".split()
)
"""The XML elements that hold only numbers, dates or keywords, and so are not searched for names."""
_PLACES = {
    "word/document": _TEXT,
    "word/comments": "a comment",
    "word/header": "the header",
    "word/footer": "the footer",
    "word/_rels/header": "a link in the header",
    "word/_rels/footer": "a link in the footer",
    "word/media": "a picture's data",
    "word/styles": "the styles",
    "xl/sharedStrings": _TEXT,
    "docProps": "the file's properties",
}
_PLACES_WITH_SPEECH = (_TEXT, "a comment")
_PRINTABLE = re.compile(rb"[\x20-\x7e\x80-\xff]{6,}")


def extract_passages(data: bytes, extension: str) -> Iterator[Passage]:
    """Yields all the text in an export. Unknown formats are read as plain text, or part by part if zipped."""
    if data.startswith(b"PK\x03\x04"):
        yield from _zip_passages(data)
    elif extension == ".eaf":
        yield from _xml_passages(BytesIO(data), _TEXT)
    elif extension in (".json", ".stet"):
        yield from _json_passages(data)
    else:
        text = _UNESCAPE.get(extension, str)(data.decode(errors="replace"))
        yield Passage(_TEXT, _TIMES_AND_NUMBERS.sub(" ", text))


def audio_tags_passage(data: bytes) -> Passage:
    """Returns the metadata tags of an audio file, such as its title and artist."""
    import soundfile

    with soundfile.SoundFile(BytesIO(data)) as sound:
        tags = sound.copy_metadata()
    text = SEPARATOR.join(tags[key] for key in tags if key != "software")
    return Passage("the clip's tags", text, PassageKind.LABEL)


def without_stet_headings(text: str) -> str:
    """Blanks out Stet's own headings and page numbers, so that the name Page is not found in "Page 2"."""
    return _STET_HEADINGS.sub(lambda words: " " * len(words[0]), text)


def is_typed_by_person(element: str, attribute: str) -> bool:
    """Whether an XML attribute holds text that a person typed, such as a picture's description."""
    element, attribute = (name.rpartition("}")[2] for name in (element, attribute))
    return attribute in _USER_TEXT_ATTRIBUTES or (
        attribute in ("val", "name") and element in _USER_NAMED_ELEMENTS
    )


def _strings_in_binary(place: str, data: bytes) -> Passage:
    """Extracts the printable strings from binary data.

    Zero bytes are dropped first, to expose UTF-16 text.
    """
    strings = _PRINTABLE.findall(data.replace(b"\0", b""))
    return Passage(place, SEPARATOR.encode().join(strings).decode(errors="replace"), PassageKind.MARKUP)


def _markdown_text(text: str) -> str:
    """Removes Markdown's backslash escapes."""
    return re.sub(r"\\(.)", r"\1", text)


def _subtitle_text(text: str) -> str:
    """Returns the text of a subtitle file, without its tags and cue times.

    One speaker's consecutive cues are joined, since a name may span two.
    """
    text = re.sub(r"<v ([^>]*)>|</?[a-z]>", lambda tag: f"{tag[1]}: " if tag[1] else "", text)
    speaker = ""

    def name_speaker_once(cue: re.Match[str]) -> str:
        nonlocal speaker
        previous, speaker = speaker, cue[1] or ""
        return "\n" if speaker == previous else SEPARATOR + speaker

    return html.unescape(_CUE_START.sub(name_speaker_once, text.removeprefix("WEBVTT")))


def _rtf_text(text: str) -> str:
    def decode_control_word(code: re.Match[str]) -> str:
        if code[1]:
            return chr(int(code[1]) % 0x10000)
        return bytes.fromhex(code[2]).decode("cp1252", "replace") if code[2] else code[3] or ""

    units = _RTF_CODE.sub(decode_control_word, _RTF_HEADING.sub("", text))
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


_UNESCAPE = {".md": _markdown_text, ".srt": _subtitle_text, ".vtt": _subtitle_text, ".rtf": _rtf_text}


def _json_passages(data: bytes) -> Iterator[Passage]:
    """Yields the strings of a JSON file, grouped by field: one passage has all the turns' text, and so on."""
    fields: dict[tuple[str, str], list[str]] = defaultdict(list)

    def collect_strings(pairs: list[tuple[str, Any]]) -> None:
        for key, value in pairs:
            for text in value if isinstance(value, list) else [value]:
                # Skip single letters. They come from capitalisation suggestions, and are not words.
                if (
                    isinstance(text, str)
                    and key not in _JSON_KEYWORD_FIELDS
                    and not (text.isascii() and not text[1:])
                ):
                    fields[pairs[0][0], key].append(text)

    json.loads(data, object_pairs_hook=collect_strings)
    for (_, key), texts in fields.items():
        if key in _JSON_LABELS:
            yield Passage(_JSON_LABELS[key], SEPARATOR.join(dict.fromkeys(texts)), PassageKind.LABEL)
        else:
            yield Passage(_TEXT if key == "text" else f"the field “{key}”", SEPARATOR.join(texts))


def _zip_passages(data: bytes) -> Iterator[Passage]:
    with zipfile.ZipFile(BytesIO(data)) as package:
        names = SEPARATOR.join([*package.namelist(), package.comment.decode(errors="replace")])
        yield Passage("the name of a part of the file", names, PassageKind.MARKUP)
        for name in package.namelist():
            place = next((_PLACES[start] for start in _PLACES if name.startswith(start)), f"its part {name}")
            with package.open(name) as part:
                if not name.endswith((".xml", ".rels")):
                    yield _strings_in_binary(place, part.read())
                elif name == "docProps/app.xml":
                    # This part holds only the names of the program and of the sheets, so treat it as markup.
                    yield from (
                        found._replace(kind=PassageKind.MARKUP) for found in _xml_passages(part, place)
                    )
                else:
                    yield from _xml_passages(part, place)


def _xml_passages(part: IO[bytes], place: str) -> Iterator[Passage]:
    from lxml import etree

    target = _XmlTextCollector()
    etree.parse(part, etree.XMLParser(target=target, huge_tree=True, resolve_entities="internal"))
    kind = PassageKind.SPEECH if place in _PLACES_WITH_SPEECH else PassageKind.LABEL
    for reading in dict.fromkeys(map("".join, (target.accepted, target.rejected))):
        yield Passage(place, _TIMES_AND_NUMBERS.sub(" ", without_stet_headings(reading)), kind)
    yield Passage(place, without_stet_headings(SEPARATOR.join(target.labels)), PassageKind.LABEL)
    yield Passage(place, SEPARATOR.join(target.markup), PassageKind.MARKUP)


class _XmlTextCollector:
    """An lxml parser target that collects text, joining each paragraph's runs, without building a tree."""

    def __init__(self) -> None:
        self.accepted, self.rejected = list[str](), list[str]()
        """The document's text with all tracked changes accepted, and with all of them rejected."""
        self.labels, self.markup = dict[str, None](), dict[str, None]()
        self._open_elements: list[str] = []
        self._in_custom_style = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        """Called by lxml for each opening tag. Collects the text in its attributes."""
        self._open_elements.append(name := tag.rpartition("}")[2])
        if name == "tab" and self._open_elements[-2:-1] == ["r"]:
            self._append_text("\t")
        elif name == "style":
            self._in_custom_style = any(key.endswith("customStyle") for key in attributes)
        for key, value in attributes.items():
            if is_typed_by_person(name, key) or (
                key == "Target" and attributes.get("TargetMode") == "External"
            ):
                self.labels[value] = None
            elif name == "name" and self._in_custom_style:
                self.labels.update((word, None) for word in value.split() if not is_also_ordinary_word(word))
            if not (value.isalnum() and (value.islower() or value.isdigit())):
                self.markup[value] = None

    def data(self, text: str) -> None:
        """Called by lxml with the text inside the current element."""
        name = self._open_elements[-1]
        if name == "instrText":
            (self.labels if "@" in text or "/" in text else self.markup)[text] = None
        elif name not in _NON_TEXT_ELEMENTS and (name in ("t", "delText") or not text.isspace()):
            self._append_text(text)

    def end(self, tag: str) -> None:
        """Called by lxml for each closing tag. Adds the space or separator that the element implies."""
        name = self._open_elements.pop()
        if name == "p":
            self._append_text("\n")
        elif name in ("si", "tc", "comment", "TIER") or self._open_elements == ["coreProperties"]:
            self._append_text(SEPARATOR)
        elif name in ("br", "ANNOTATION_VALUE"):
            self._append_text(" ")

    def comment(self, text: str) -> None:
        """Called by lxml with the text of an XML comment."""
        self.labels[text] = None

    def close(self) -> None:
        pass

    def _append_text(self, text: str) -> None:
        if "del" not in self._open_elements:
            self.accepted.append(text)
        if "ins" not in self._open_elements:
            self.rejected.append(text)
