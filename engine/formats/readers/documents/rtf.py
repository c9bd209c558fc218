"""Reads Rich Text Format (RTF), as written by f4transkript, MAXQDA, Word and TextEdit."""

import re
from itertools import accumulate, groupby

from engine.formats.readers.documents.body import Document, Paragraph, Table
from engine.formats.readers.parts.xml_tree import DEPTH_LIMIT
from engine.storage.decoding import UnreadableError

SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{\\rtf")

_LINE, _CELL, _ROW = "\u2028", "\ufffe", "\uffff"
# Replacements for RTF control words, made before striprtf runs. Otherwise striprtf would lose the difference
# between lines, rows and paragraphs, end cells with "|", and add each link's address to its text.
_CONTROL_WORD_REPLACEMENTS = {
    "line": rf"{{\uc0\u{ord(_LINE)} }}",
    "cell": rf"{{\uc0\u{ord(_CELL)} }}",
    "nestcell": r"\par ",
    "row": rf"{{\uc0\u{ord(_ROW)} }}",
    "trowd": "",
    "fldinst": r"\fldinst ",
}
_CONTROL = re.compile(rf"\\(?:[\\{{}}]|({'|'.join(_CONTROL_WORD_REPLACEMENTS)})(?![a-z\d]) ?)|([\x80-\xff])")
_BRACE = re.compile(r"\\.|([{}])")
_TOKEN = re.compile(r"\\([a-zA-Z]+)(-?\d+)? ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)
_HIDING_CONTROL_WORDS = {"deleted": "the deleted text", "v": "the hidden text"}
"""The RTF control words that hide text, with a description for the user. striprtf would keep that text."""
_HIDING_CONTROL_PATTERN = re.compile(rf"\\(?:{'|'.join(_HIDING_CONTROL_WORDS)})(?![a-z])")
_SKIPPED_PART_PATTERNS = {
    "the page headers and footers": re.compile(r"\{\\(?:header|footer)[lrf]?\b"),
    "the footnotes": re.compile(r"\\footnote\b"),
    "the comments": re.compile(r"\\annotation\b"),
}


def parse_contents(data: bytes) -> Document:
    from striprtf.striprtf import remove_pict_groups, rtf_to_text

    source = data.removeprefix(b"\xef\xbb\xbf").decode("latin-1").strip("\0\r\n\t ")
    _check_braces(source)
    try:
        seen, unseen = _strip_deleted_and_hidden_text(remove_pict_groups(source))
        text = rtf_to_text(_CONTROL.sub(_rewrite_for_striprtf, seen), errors="replace")
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise UnreadableError("its RTF is damaged, or in a code page that Stet doesn't know") from error
    # RTF writes an emoji as a surrogate pair, which is joined here.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = text.replace("\r", "\n").replace("\0", "").replace("\xad", "")
    left_out = tuple(name for name, sign in _SKIPPED_PART_PATTERNS.items() if sign.search(source))
    return Document("RTF", _paragraphs_and_tables(text), left_out + unseen)


def _check_braces(source: str) -> None:
    if not source.endswith("}"):
        raise UnreadableError("its RTF is cut off")
    if "\\bin" not in source:  # Skip the check if there is binary data, which may contain brace bytes.
        depths = [*accumulate(1 if brace == "{" else -1 for brace in _BRACE.findall(source) if brace)]
        if max(depths) > DEPTH_LIMIT:
            raise UnreadableError(f"its RTF is nested deeper than the limit of {DEPTH_LIMIT} levels")
        if depths[-1] > 0:
            raise UnreadableError("its RTF is cut off")


def _strip_deleted_and_hidden_text(source: str) -> tuple[str, tuple[str, ...]]:
    r"""Removes deleted and hidden text. Returns the remaining RTF, and descriptions of what was removed.

    The control words `\deleted` and `\v` apply until `\deleted0` or `\v0`, `\plain`, or the end of the group.
    """
    from striprtf.striprtf import specialchars

    if not _HIDING_CONTROL_PATTERN.search(source):
        return source, ()
    text_words = {"u", *specialchars} - {"cell", "nestcell", "row"}
    kept, dropped = [], set[str]()
    groups = [frozenset[str]()]  # For each open group, the `_HIDING_CONTROL_WORDS` control words in force.
    for token in _TOKEN.finditer(source):
        word = token[1]
        if token[0] == "{":
            groups.append(groups[-1])
        elif token[0] == "}":
            groups = groups[:-1] or groups
        elif word in _HIDING_CONTROL_WORDS:
            groups[-1] = groups[-1] - {word} if token[2] == "0" else groups[-1] | {word}
        elif word == "plain":
            groups[-1] = frozenset()
        elif groups[-1] and (word in text_words if word else token[0] != "\\*"):
            dropped.update(groups[-1] if token[0].strip() else ())
            continue
        kept.append(token[0])
    return "".join(kept), tuple(name for word, name in _HIDING_CONTROL_WORDS.items() if word in dropped)


def _rewrite_for_striprtf(match: re.Match[str]) -> str:
    """Replaces a control word, or escapes a non-ASCII byte so that striprtf uses the file's code page."""
    return f"\\'{ord(match[2]):x}" if match[2] else _CONTROL_WORD_REPLACEMENTS.get(match[1], match[0])


def _paragraphs_and_tables(text: str) -> list[Paragraph | Table]:
    found: list[str | list[str]] = []
    for part in text.split(_ROW):
        first, *cells = part.split(_CELL)
        *paragraphs, last = first.split("\n")
        found += [*paragraphs, [last, *cells[:-1]] if cells else last]
    items: list[Paragraph | Table] = []
    for is_row, run in groupby(found, lambda item: isinstance(item, list)):
        if is_row:
            items.append(Table([[cell.replace(_LINE, "\n").strip() for cell in row] for row in run]))
        else:
            items += (Paragraph(str(paragraph).replace(_LINE, "\n")) for paragraph in run)
    return items
