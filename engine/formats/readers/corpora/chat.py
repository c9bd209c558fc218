"""Reads TalkBank's CHAT format, in which utterances (`*CHI:`) are mixed with `@` headers and `%` tiers."""

import re
from collections.abc import Collection
from itertools import islice

from engine.formats.readers.parts.outcome import Reading, describe_left_out
from engine.formats.readers.parts.passages import assemble_transcript
from engine.formats.readers.parts.timed_words import passage_from_segment
from engine.storage.decoding import split_lines

_HEADER = re.compile(r"^@(?:UTF8|Begin|Participants:)|^\*[A-Z\d]{1,7}:\t", re.MULTILINE)
_UTTERANCE = re.compile(r"\*([^\s:]{1,20}):(.*)", re.DOTALL)
_TIME_BULLET = re.compile(r"[\x15•](?:[^\x15•]{0,200}?_)??(\d{1,10})_(\d{1,10})-?[\x15•]")
_PROSODY_SYMBOLS = "⇗↗→↘⇘∞↑↓↻⌈⌉⌊⌋∆∇°◉▁▔☺♋⁎⁇∬∮§∙∾⤇⤆≠↫ˈˌ⁑〔〕"
"""CHAT's symbols for intonation, overlap, pace, loudness, voice quality and stress."""
_CODES = tuple(
    (re.compile(code), plain)
    for code, plain in (
        (r"\x15[^\x15]*\x15|\[[^\[\]]*\]|\([\d:.]+\)", " "),  # Timings, notes, retracings and pauses.
        # Events such as "&=laughs", unspoken words such as "0is", and utterance links such as "+<".
        (r"(?<!\S)(?:&[=*{}]\S*|0\S*(?<![.?!])|\+[\"^<,+≈≋])(?!\S)", " "),
        (r"↫[^↫\s]*↫", ""),  # The repeated sounds of a stutter, as in "↫b-b↫boat".
        (f"[{_PROSODY_SYMBOLS}]", ""),
        (r"(?<![^\s<])www(?![^\s>])", " "),  # Speech that was not transcribed.
        (r"\+\.\.[.?]", "…"),
        (r"\+[/\"!.]*+(?:(\?)|(?<=\.))", r"\1"),
        (r"(?<!\S)&[-+~]?|@[\w:$+]+|[()<>‹›≈≋^]|(?<=\w):+", ""),
        (r"(?<=\w)[+_](?=\w)", " "),
        (r"[‡„]", ","),
        (r"(?<!\s)\s++(?=[.,?!;…])", ""),
    )
)
"""Patterns for the CHAT codes within an utterance, each with its plain-text replacement.

For example, "(be)cause" becomes "because".
"""


def parse(text: str, _chosen: Collection[str]) -> Reading | None:
    if len(list(islice(_HEADER.finditer(text[:20_000].replace("\r", "\n")), 2))) < 2:
        return None
    # An indented line continues the previous line.
    entries = re.split(r"\n(?=\S)", "\n".join(split_lines(text)).strip())
    if not entries[0].startswith(("@", "*")):
        return None
    passages = []
    for utterance in filter(None, map(_UTTERANCE.match, entries)):
        *timed, rest = _TIME_BULLET.split(utterance[2])
        said = " ".join([*timed[::3], rest])
        for code, plain in _CODES:
            said = code.sub(plain, said)
        times = (int(timed[1]) / 1000, int(timed[-1]) / 1000) if timed else (None, None)
        if any(map(str.isalnum, said)):
            passages.append(passage_from_segment(said, (), utterance[1], *times))
    tiers = (entry.partition(":")[0] for entry in entries if entry.startswith("%"))
    strays = (entry for entry in entries if entry[0] not in "@%" and not _UTTERANCE.match(entry))
    left_out = "the headers and codes", *describe_left_out("tier", tiers), *describe_left_out("line", strays)
    return Reading(assemble_transcript(passages), "CHAT", left_out)
