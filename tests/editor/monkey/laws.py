"""What must hold whatever the monkey has done."""

import json
import re
from dataclasses import replace
from html import unescape
from io import BytesIO
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from striprtf.striprtf import rtf_to_text

from editor.page.layout import RowSpacing
from engine.formats.options import ExportOptions
from engine.formats.writers.cues import has_times
from engine.formats.writing import FORMATS, to_bytes
from engine.transcript.view import is_emptied, render, shown_text

# The page has a word joiner for each character that Qt can't show.
_UNSHOWABLE = str.maketrans(dict.fromkeys("\ufeff\ufffc", "\u2060"))
_UNSPACED = "\u3040-\u9fff\U00020000-\U0002ffff"


def same(law, found, expected):
    """Fail with the first place where two texts or lists differ."""
    if found != expected:
        pairs = enumerate(zip(found, expected, strict=False))
        at = next((index for index, (one, other) in pairs if one != other), min(len(found), len(expected)))
        near = slice(max(at - 8, 0), at + 12)
        raise AssertionError(f"{law}: at {at}, found {found[near]!r:.600}, expected {expected[near]!r:.600}")


def words(text):
    """Each ideograph and kana counts as one, since a subtitle may end between any two."""
    return re.findall(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+", text)


def letters(text):
    """What no edit elsewhere may change, though it can change a mark or a capital."""
    return "".join(words(text.casefold()))


def page_equals_document(page, document):
    """`page` is Qt's text."""
    ends = {
        RowSpacing.TURN_END: "|",
        RowSpacing.PARAGRAPH_END: "\n",
        RowSpacing.NONE: "",
        RowSpacing.FOLDED: "|",
    }
    row, parts = page.begin(), []
    while row.isValid():
        parts += row.text(), ends[row.userState() % RowSpacing.HEADING.value & ~int(RowSpacing.HEADER)]
        row = row.next()
    turns = (_as_shown(turn, document.features) for turn in document.turns)
    same("The page equals the document", "".join(parts), "|".join([*turns, ""]).translate(_UNSHOWABLE))


def _as_shown(turn, features):
    """Where accepted removals have emptied a turn's last block, each of its rows is folded away."""
    *texts, last = (shown_text(block, features) for block in turn.blocks)
    is_folded = not last.strip() and is_emptied(turn.blocks[-1], frozenset())
    return "".join(texts) + (last.replace("\n", "|") if is_folded else last)


def exports_keep_the_words(document):
    transcript, features = document.transcript, document.features
    turns = ("".join(render(block, features).text for block in turn.blocks) for turn in transcript.turns)
    expected = words(" ".join(turns))
    # With no headings, and names and a title that hold no letter, every word in a file is speech.
    stars = {turn.speaker: "★" * number for number, turn in enumerate(transcript.turns, 1) if turn.speaker}
    starred = tuple(replace(turn, speaker=stars.get(turn.speaker), headings=()) for turn in transcript.turns)
    transcript = replace(transcript, turns=starred, title="★")
    for extension, kind in FORMATS.items():
        if not kind.needs_times or (expected and has_times(transcript)):
            data = to_bytes(transcript, extension, ExportOptions(features, times=False))
            same(f"The {extension} export has the words", words(_SPEECH_IN[extension](data)), expected)


def _untagged(markup):
    return unescape(re.sub(r"<[\w/?][^>]*>", "", markup))


def _in_subtitles(data):
    return _untagged(re.sub(r"\AWEBVTT|(?:(?:\A|\n\n)\d+\n)?[\d:.,]+ --> .*", " ", data.decode()))


def _in_word(data):
    body = ZipFile(BytesIO(data)).read("word/document.xml").decode()
    return _untagged(re.sub("</w:p>|<w:(?:br|tab)/>", " ", body))


def _in_excel(data):
    from openpyxl import load_workbook

    rows = load_workbook(BytesIO(data)).active.iter_rows(min_row=2, values_only=True)
    return " ".join(row[-1] or "" for row in rows)


def _in_elan(data):
    root = fromstring(data)
    order = {slot.get("TIME_SLOT_ID"): int(slot.get("TIME_VALUE")) for slot in root.iter("TIME_SLOT")}
    items = sorted(root.iter("ALIGNABLE_ANNOTATION"), key=lambda item: order[item.get("TIME_SLOT_REF1")])
    return " ".join(item.findtext("ANNOTATION_VALUE") for item in items)


def _in_rtf(data):
    text = rtf_to_text(data.decode()).encode("utf-16", "surrogatepass").decode("utf-16")
    return re.sub(r"#[\d:]+-\d#", "", text)


_SPEECH_IN = {
    ".eaf": _in_elan,
    ".rtf": _in_rtf,
    ".txt": bytes.decode,
    ".md": bytes.decode,
    ".json": lambda data: " ".join(turn["text"] for turn in json.loads(data)["turns"]),
    ".srt": _in_subtitles,
    ".vtt": _in_subtitles,
    ".docx": _in_word,
    ".xlsx": _in_excel,
}
