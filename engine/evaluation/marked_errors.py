"""A Word file of an engine's output, each wrong mark in colour with the right one beside it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from engine.evaluation.comparison import Comparison
from engine.evaluation.word_file import word_file
from engine.formats.writers.word_speech import paragraph, run
from engine.text.marks import Mark

_PARAGRAPH_LETTERS = 600
# Brackets and braces tell the kinds apart without their colours.
_COLOURS = {"Missed": ("0B4A8B", "BFDDFB"), "Extra": ("9C1616", "FBC6C6"), "Swapped": ("5C4300", "FFE38A")}
_LEGEND = (
    (Mark.COMMA, Mark.NONE, "the engine put no mark. The right one is in square brackets."),
    (Mark.NONE, Mark.COMMA, "the engine put the mark in braces, and the reference has none."),
    (Mark.PERIOD, Mark.COMMA, "the engine put the mark in braces. The right one follows."),
)
_HANGING = '<w:ind w:left="1300" w:hanging="1300"/>'


def marked_errors(comparison: Comparison, title: str) -> bytes:
    cells = comparison.confusion
    totals = (cells[1:, 0].sum(), cells[0, 1:].sum(), cells[1:, 1:].sum() - cells[1:, 1:].trace())
    parts = [paragraph("Speaker", run("Legend"))]
    for (due, made, meaning), total in zip(_LEGEND, totals, strict=True):
        explained = run(f"\t{_kind(due, made)} ({total:,}): {meaning}")
        parts.append(paragraph("TableText", run("word") + _error(due, made) + explained, _HANGING))
    return word_file(title, [*parts, paragraph("Speaker", run("Output")), *_paragraphs(comparison)], _COLOURS)


def _kind(due: Mark, made: Mark) -> str:
    return "Swapped" if due and made else "Missed" if due else "Extra"


def _error(due: Mark, made: Mark) -> str:
    return run((f"{{{made.sign}}}" if made else "") + (f"[{due.sign}]" if due else ""), _kind(due, made))


def _paragraphs(comparison: Comparison) -> Iterator[str]:
    expected, output = comparison.expected, comparison.output
    wrong = np.flatnonzero(expected.marks != output.marks)
    for start, end in pairwise(_breaks(comparison)):
        runs, done, text = [], 0, output.between(start, end).rstrip()
        origin = output.start_of(start)
        for letter in wrong[wrong.searchsorted(start) : wrong.searchsorted(end)].tolist():
            due, made = Mark(expected.marks[letter]), Mark(output.marks[letter])
            gap = output.after(letter)
            within = gap.rfind(made.sign) if made else len(gap.partition(" ")[0].rstrip())
            at = output.positions[letter] + 1 - origin + max(within, 0)
            runs += [run(text[done:at]), _error(due, made)]
            done = at + len(made.sign)
        yield paragraph("Speech", "".join(runs) + run(text[done:]))


def _breaks(comparison: Comparison) -> list[int]:
    """Returns the letters that begin paragraphs: each turn's first, and sentence starts in long turns."""
    expected = comparison.expected
    breaks = [0]
    for letter in comparison.word_starts[1:].tolist():
        long = letter - breaks[-1] > _PARAGRAPH_LETTERS and Mark(expected.marks[letter - 1]).ends_sentence
        if long or "\n" in expected.after(letter - 1):
            breaks.append(letter)
    return [*breaks, len(expected.positions)]
