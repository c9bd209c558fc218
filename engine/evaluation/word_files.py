"""Writes the Word files of an evaluation report, such as an engine's output with its errors in colour."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from io import BytesIO
from itertools import pairwise

import numpy as np
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt, RGBColor

from engine.evaluation.comparison import Comparison
from engine.formats.options import DEFAULT_OPTIONS
from engine.formats.writers.word_speech import paragraph_xml, run_xml
from engine.formats.writers.word_template import blank_document
from engine.text.marks import Mark

_PARAGRAPH_LETTERS = 600
# The (text, background) colours for each kind of error. The errors are readable without colour too: a missed
# mark is shown in [brackets] and an extra one in {braces}.
_COLOURS = {"Missed": ("0B4A8B", "BFDDFB"), "Extra": ("9C1616", "FBC6C6"), "Swapped": ("5C4300", "FFE38A")}
_LEGEND = (
    (Mark.COMMA, Mark.NONE, "the engine put no mark. The right one is in square brackets."),
    (Mark.NONE, Mark.COMMA, "the engine put the mark in braces, and the reference has none."),
    (Mark.PERIOD, Mark.COMMA, "the engine put the mark in braces. The right one follows."),
)
_HANGING = '<w:ind w:left="1300" w:hanging="1300"/>'


def build_docx(
    title: str, parts: Iterable[str], colours: Mapping[str, tuple[str, str]] | None = None
) -> bytes:
    """Builds a Word file from XML `parts`. `colours` maps new style names to (text, background) colours."""
    document = blank_document(DEFAULT_OPTIONS, {"title": title}, datetime.now(UTC).replace(microsecond=0))
    for name, (ink, shade) in (colours or {}).items():
        style = document.styles.add_style(name, WD_STYLE_TYPE.CHARACTER)
        style.font.bold, style.font.size, style.font.color.rgb = True, Pt(13), RGBColor.from_string(ink)
        style.element.rPr.append(parse_xml(f'<w:shd {nsdecls("w")} w:val="clear" w:fill="{shade}"/>'))
    end = document.element.body.sectPr
    for part in (paragraph_xml("Title", run_xml(title)), *parts):
        end.addprevious(parse_xml(f"<w:body {nsdecls('w')}>{part}</w:body>")[0])
    content = BytesIO()
    document.save(content)
    return content.getvalue()


def marked_errors_docx(comparison: Comparison, title: str) -> bytes:
    cells = comparison.confusion
    totals = (cells[1:, 0].sum(), cells[0, 1:].sum(), cells[1:, 1:].sum() - cells[1:, 1:].trace())
    parts = [paragraph_xml("Speaker", run_xml("Legend"))]
    for (wanted, predicted, meaning), total in zip(_LEGEND, totals, strict=True):
        explained = run_xml(f"\t{_error_style_name(wanted, predicted)} ({total:,}): {meaning}")
        parts.append(
            paragraph_xml(
                "TableText", run_xml("word") + _error_run_xml(wanted, predicted) + explained, _HANGING
            )
        )
    return build_docx(
        title,
        [*parts, paragraph_xml("Speaker", run_xml("Output")), *_marked_paragraphs_xml(comparison)],
        _COLOURS,
    )


def _error_style_name(wanted: Mark, predicted: Mark) -> str:
    return "Swapped" if wanted and predicted else "Missed" if wanted else "Extra"


def _error_run_xml(wanted: Mark, predicted: Mark) -> str:
    return run_xml(
        (f"{{{predicted.sign}}}" if predicted else "") + (f"[{wanted.sign}]" if wanted else ""),
        _error_style_name(wanted, predicted),
    )


def _marked_paragraphs_xml(comparison: Comparison) -> Iterator[str]:
    expected, output = comparison.expected, comparison.output
    wrong = np.flatnonzero(expected.marks != output.marks)
    for start, end in pairwise(_paragraph_starts(comparison)):
        runs, done, text = [], 0, output.between(start, end).rstrip()
        origin = output.start_of(start)
        for letter in wrong[wrong.searchsorted(start) : wrong.searchsorted(end)].tolist():
            wanted, predicted = Mark(expected.marks[letter]), Mark(output.marks[letter])
            gap = output.after(letter)
            within = gap.rfind(predicted.sign) if predicted else len(gap.partition(" ")[0].rstrip())
            at = output.positions[letter] + 1 - origin + max(within, 0)
            runs += [run_xml(text[done:at]), _error_run_xml(wanted, predicted)]
            done = at + len(predicted.sign)
        yield paragraph_xml("Speech", "".join(runs) + run_xml(text[done:]))


def _paragraph_starts(comparison: Comparison) -> list[int]:
    """Returns the letter indices at which to start paragraphs: at each turn, and within long turns."""
    expected = comparison.expected
    breaks = [0]
    for letter in comparison.word_starts[1:].tolist():
        long = letter - breaks[-1] > _PARAGRAPH_LETTERS and Mark(expected.marks[letter - 1]).ends_sentence
        if long or "\n" in expected.after(letter - 1):
            breaks.append(letter)
    return [*breaks, len(expected.positions)]
