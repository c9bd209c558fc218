"""PDF with a text layer. Its pages become lines, less their headers, footers and line numbers."""

import io
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from statistics import median

from engine.formats.readers.documents.body import Document, Paragraph
from engine.formats.readers.parts.office import check_unpacked
from engine.formats.readers.parts.outcome import listed
from engine.formats.readers.parts.passages import is_finished
from engine.formats.readers.prose.line_numbers import without_line_numbers
from engine.storage.decoding import UnreadableError

SIGNATURE = re.compile(rb"\s{0,8}%PDF-")
PAGE_LIMIT = 5000

_EDGE = 4
"""The most lines in a header or footer."""
_PAGE_NUMBER = re.compile(
    r"(?i)\W*(?:(?:page|seite|p[aá]gina|strona|p\.) ?)?#(?: ?(?:of|/|von|de|sur|z) ?#)?\W*"
)
_NUMBER = re.compile(r"(?<![\d:])\d++(?!:\d)")
"""But not a time, which would make "Ana  0:04" and "Ana  9:30" alike."""
_GAP = re.compile(r"(?<=\S) +(?=\S)")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_NO_TEXT = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff]")

# pypdf logs each flaw that it works around, which Python would print.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


@lru_cache(maxsize=1)  # A preview reads the same file again and again, and this step is slow.
def contents(data: bytes) -> Document:
    pages = _pages(data)
    blank = [str(number) for number, page in enumerate(pages, 1) if not any(page)]
    if len(blank) == len(pages):
        raise UnreadableError(
            "it is a PDF with no text, such as a scan; run text recognition (OCR) on it first"
        )
    furniture = _remove_furniture(pages)
    lines = [line for page in pages for line in _trimmed(page)]
    unnumbered = without_line_numbers(lines)
    left_out = (
        *(["the page headers and footers"] if furniture else []),
        *(["the line numbers"] if unnumbered else []),
        *listed("textless page", blank),
    )
    text = "\n".join(_unhung(_single_spaced(unnumbered or lines)))
    return Document("PDF", [Paragraph(text)], left_out)


def _pages(data: bytes) -> list[list[str]]:
    """Each page's lines, spaced out as they are printed."""
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError, LimitReachedError

    try:
        pages = PdfReader(io.BytesIO(data)).pages
        if len(pages) > PAGE_LIMIT:
            raise UnreadableError(f"it has more than the limit of {PAGE_LIMIT:,} pages")
        size, streams = 0, []
        for page in pages:
            streams.append(stream := page.get_contents())
            check_unpacked(size := size + (0 if stream is None else len(stream.get_data())))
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
    except Exception as error:  # pypdf lets errors of any type out of a damaged file.
        raise UnreadableError("it is a PDF that is cut off or damaged") from error
    plain = (_LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text) for text in texts)
    return [[line.rstrip() for line in _NO_TEXT.sub("", text).split("\n")] for text in plain]


def _remove_furniture(pages: list[list[str]]) -> bool:
    """Blanks page numbers, and the lines that recur in one place at the pages' edges but not between them."""
    keys = [{at: _NUMBER.sub("#", " ".join(x.split())) for at, x in enumerate(page) if x} for page in pages]
    anywhere = Counter(key for page in keys for key in page.values())
    # Odd and even pages may have different headers, and a first page none.
    often = max(2, (len(pages) - 1) // 2)
    removed = False
    for step in (1, -1):
        edges = [list(page.items())[::step][: _EDGE + 1] for page in keys]
        places = Counter((depth, key) for edge in edges for depth, (_, key) in enumerate(edge))
        for page, edge in zip(pages, edges, strict=True):
            for depth, ((at, key), (inner, _)) in enumerate(pairwise([*edge, (-9, "")][: _EDGE + 1])):
                recurs = places[depth, key] >= max(often, anywhere[key] - 1)
                is_number = _PAGE_NUMBER.fullmatch(key) and (key != "#" or not depth)
                # Two pages can start with "Yes." by chance, but speech doesn't stand apart.
                if not (is_number or (recurs and (abs(inner - at) > 2 or not is_finished(key)))):
                    break
                page[at], removed = "", True
    return removed


def _trimmed(page: list[str]) -> list[str]:
    filled = [at for at, line in enumerate(page) if line]
    return page[filled[0] : filled[-1] + 1] if filled else []


def _single_spaced(lines: Sequence[str]) -> Iterator[str]:
    """An empty line stays only where the gap is wider than those in mid-sentence."""
    filled = [at for at, line in enumerate(lines) if line.strip()]
    within = sorted(
        after - at
        for at, after in pairwise(filled)
        if lines[at][-1].isalpha() and lines[after].lstrip()[0].islower()
    )
    leading = within[len(within) * 9 // 10] if within else 1
    for at, after in pairwise([*filled, len(lines)]):
        yield lines[at]
        if after - at > leading:
            yield ""


def _unhung(lines: Iterator[str]) -> Iterator[str]:
    """A tab for each gap between columns. A line that hangs below the last column is joined to it."""
    parts: list[str] = []
    column = 0
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if column and indent >= column:
            parts.append(" ".join(line.split()))
            continue
        yield " ".join(parts)
        gaps = list(_GAP.finditer(line))
        # In a justified line every gap is wide.
        usual = median(len(gap[0]) for gap in gaps) if len(gaps) > 4 else 1
        wide = [gap for gap in gaps[:6] if len(gap[0]) >= 2 * usual + 2]
        # Each page is spaced out to a scale of its own, so halfway there is near enough.
        column = (indent + wide[-1].end()) // 2 + 2 if wide else 0
        cells = (line[start:end] for start, end in pairwise([0, *(gap.end() for gap in wide), len(line)]))
        parts = ["\t".join(_closed_up(cell) for cell in cells)]
    yield " ".join(parts)


def _closed_up(text: str) -> str:
    """With single spaces, but for the two by which "Ana  0:04" is known for a heading."""
    return re.sub(r" {2,}(?!\d+:\d\d| )", " ", text.strip())
