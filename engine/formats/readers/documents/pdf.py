"""Reads PDFs that have a text layer, removing page headers, footers and line numbers."""

import io
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from statistics import median

from engine.formats.readers.documents.body import Document, Paragraph
from engine.formats.readers.parts.office import check_unpacked_size
from engine.formats.readers.parts.outcome import describe_left_out
from engine.formats.readers.parts.passages import ends_full_sentence
from engine.formats.readers.prose.line_numbers import without_line_numbers
from engine.formats.readers.prose.non_speech import without_cover_pages
from engine.storage.decoding import UnreadableError, split_lines

SIGNATURE = re.compile(rb"\s{0,8}%PDF-")
PAGE_LIMIT = 5000

_MAX_HEADER_LINES = 4
"""The maximum number of lines in a page header or footer."""
_PAGE_NUMBER = re.compile(
    r"(?i)\W*(?:(?:page|seite|p[aá]gina|strona|p\.) ?)?#(?: ?(?:of|/|von|de|sur|z) ?#)?\W*"
)
_NUMBER = re.compile(r"(?<![\d:])\d++(?!:\d)")
"""Matches a number that isn't part of a time.

Page headers are compared with their numbers masked. Masking times too would make the speaker headings "Ana
0:04" and "Ana 9:30" look like a repeated header.
"""
_GAP = re.compile(r"(?<=\S) +(?=\S)")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_CONTROL_OR_SURROGATE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff]")

# pypdf logs every flaw that it works around. Without a handler, Python would print those to stderr.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


@lru_cache(maxsize=1)  # Cached, because PDF parsing is slow and the import preview rereads the same file.
def parse_contents(data: bytes) -> Document:
    pages = _extract_page_lines(data)
    blank = [str(number) for number, page in enumerate(pages, 1) if not any(page)]
    if len(blank) == len(pages):
        raise UnreadableError(
            "it is a PDF with no text, such as a scan; run text recognition (OCR) on it first"
        )
    has_headers = _remove_headers_and_footers(pages)
    document = _document_from_pages("PDF", pages, has_headers)
    return replace(document, left_out=document.left_out + describe_left_out("textless page", blank))


def parse_printed_text(text: str) -> Document | None:
    """Reads plain text that has form feeds and page headers or footers. Returns None for any other text."""
    pages = [[line.rstrip() for line in split_lines(page)] for page in text.split("\f") if page.strip()]
    if len(pages) > 1 and _remove_headers_and_footers(pages):
        return _document_from_pages("plain text", pages, has_headers=True)
    return None


def _document_from_pages(kind: str, pages: list[list[str]], has_headers: bool) -> Document:
    record = without_cover_pages([line for page in pages for line in _trim_blank_lines(page)])
    unnumbered = without_line_numbers(record.lines)
    left_out = (
        *(["the page headers and footers"] if has_headers else []),
        *(["the line numbers"] if unnumbered else []),
        *record.left_out,
    )
    text = "\n".join(_wide_gaps_to_tabs(_undo_double_spacing(unnumbered or record.lines)))
    return Document(kind, [Paragraph(text)], left_out)


def _extract_page_lines(data: bytes) -> list[list[str]]:
    """Returns the lines of each page, with spaces that imitate the printed layout."""
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError, LimitReachedError

    try:
        pages = PdfReader(io.BytesIO(data)).pages
        if len(pages) > PAGE_LIMIT:
            raise UnreadableError(f"it has more than the limit of {PAGE_LIMIT:,} pages")
        size, streams = 0, []
        for page in pages:
            streams.append(stream := page.get_contents())
            check_unpacked_size(size := size + (0 if stream is None else len(stream.get_data())))
        texts = [
            "" if stream is None else page.extract_text(extraction_mode="layout")
            for page, stream in zip(pages, streams, strict=True)
        ]
    except UnreadableError:
        raise
    except FileNotDecryptedError as error:
        raise UnreadableError("it is a PDF with a password; save a copy without one") from error
    except (LimitReachedError, RecursionError) as error:
        raise UnreadableError("it is a PDF with a part that is too large or too deeply nested") from error
    except Exception as error:  # A damaged file can make pypdf raise any type of error.
        raise UnreadableError("it is a PDF that is cut off or damaged") from error
    plain = (_LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text) for text in texts)
    return [[line.rstrip() for line in _CONTROL_OR_SURROGATE.sub("", text).split("\n")] for text in plain]


def _remove_headers_and_footers(pages: list[list[str]]) -> bool:
    """Blanks page numbers, headers and footers in place, and returns whether there were any.

    A header or footer is a line that recurs at the same position near the top or bottom of many pages, and
    almost nowhere else.
    """
    keys = [
        {at: _header_comparison_key(x, number) for at, x in enumerate(page) if x}
        for number, page in enumerate(pages)
    ]
    total_counts = Counter(key for page in keys for key in page.values())
    # A header need only be on half the pages: odd and even pages may differ, and the first may have none.
    min_pages = max(2, (len(pages) - 1) // 2)
    removed = False
    for step in (1, -1):
        edges = [list(page.items())[::step][: _MAX_HEADER_LINES + 1] for page in keys]
        counts_by_depth = Counter((depth, key) for edge in edges for depth, (_, key) in enumerate(edge))
        for page, edge in zip(pages, edges, strict=True):
            candidates = [*edge, (-9, "")][: _MAX_HEADER_LINES + 1]
            for depth, ((at, key), (inner, _)) in enumerate(pairwise(candidates)):
                recurs = counts_by_depth[depth, key] >= max(min_pages, total_counts[key] - 1)
                if page[at].strip().isdecimal():
                    # A bare number is a page number if it is the outermost line or rises with the pages.
                    # Otherwise it may be a line number.
                    is_number = not depth or counts_by_depth[depth, key] >= min_pages
                else:
                    is_number = bool(_PAGE_NUMBER.fullmatch(key))
                # Two pages can both start with "Yes." by chance. So a full sentence counts as a header only
                # if blank lines separate it from the body.
                if not (is_number or (recurs and (abs(inner - at) > 2 or not ends_full_sentence(key)))):
                    break
                page[at], removed = "", True
    return removed


def _header_comparison_key(line: str, page: int) -> str:
    """Normalises a line so that the same header on different pages compares equal.

    Numbers become "#", and a bare number becomes its offset from the page's index.
    """
    text = " ".join(line.split())
    if text.isdecimal() and len(text) < 6:
        return f"page {int(text) - page:+}"
    return _NUMBER.sub("#", text)


def _trim_blank_lines(page: list[str]) -> list[str]:
    filled = [at for at, line in enumerate(page) if line]
    return page[filled[0] : filled[-1] + 1] if filled else []


def _undo_double_spacing(lines: Sequence[str]) -> Iterator[str]:
    """Drops the blank lines of double spacing. A larger gap, as between paragraphs, leaves one blank line."""
    filled = [at for at, line in enumerate(lines) if line.strip()]
    mid_sentence_gaps = sorted(
        after - at
        for at, after in pairwise(filled)
        if lines[at][-1].isalpha() and lines[after].lstrip()[0].islower()
    )
    line_spacing = mid_sentence_gaps[len(mid_sentence_gaps) * 9 // 10] if mid_sentence_gaps else 1
    for at, after in pairwise([*filled, len(lines)]):
        yield lines[at]
        if after - at > line_spacing:
            yield ""


def _wide_gaps_to_tabs(lines: Iterator[str]) -> Iterator[str]:
    """Turns wide gaps between columns into tabs, and rejoins text that wrapped within the last column."""
    parts: list[str] = []
    column = 0
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if column and indent >= column:
            parts.append(" ".join(line.split()))
            continue
        yield " ".join(parts)
        gaps = list(_GAP.finditer(line))
        # Compare each gap with the line's median gap, because in justified text all the gaps are wide.
        usual = median(len(gap[0]) for gap in gaps) if len(gaps) > 4 else 1
        wide = [gap for gap in gaps[:6] if len(gap[0]) >= 2 * usual + 2]
        # Pages are extracted at different scales, so the column's position is only approximate. A later line
        # therefore counts as wrapped text of the last column if it is indented just halfway to it.
        column = (indent + wide[-1].end()) // 2 + 2 if wide else 0
        cells = (line[start:end] for start, end in pairwise([0, *(gap.end() for gap in wide), len(line)]))
        parts = ["\t".join(_collapse_spaces(cell) for cell in cells)]
    yield " ".join(parts)


def _collapse_spaces(text: str) -> str:
    """Collapses runs of spaces, except the two before a time, which mark "Ana  0:04" as a heading."""
    return re.sub(r" {2,}(?!\d+:\d\d| )", " ", text.strip())
