"""The files that `stet evaluate --report` writes."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from engine.arrays import Ints
from engine.evaluation import survey
from engine.evaluation.figures import CONFUSION_CLASSES, comparison_markdown, figures_json
from engine.evaluation.results import ReferenceResults, make_names_unique
from engine.evaluation.word_files import marked_errors_docx

Files = Iterable[tuple[str, bytes | str]]

_LONGEST_STEM = 50


def figure_files(evaluations: Sequence[ReferenceResults], settings: Mapping[str, Any]) -> Files:
    yield "figures.json", json.dumps(figures_json(evaluations, settings), indent=2) + "\n"
    yield "figures.md", comparison_markdown(evaluations)
    for stem, evaluation in zip(
        _unique_file_stems(evaluation.reference for evaluation in evaluations), evaluations, strict=True
    ):
        engines = _unique_file_stems(result.engine for result in evaluation.results)
        for engine, result in zip(engines, evaluation.results, strict=True):
            title = f"{evaluation.reference}, restored by {result.engine}"
            yield f"{stem}.{engine}.confusion.png", confusion_png(result.confusion, CONFUSION_CLASSES, title)
            if len(result.comparisons) == 1:
                yield f"{stem}.{engine}.errors.docx", marked_errors_docx(result.comparisons[0], title)


def survey_files(passages: Sequence[survey.SurveyItem]) -> Files:
    """Yields the survey's sheet and answer key. A hash in their file names tells surveys apart."""
    if passages:
        code = survey.survey_code(passages)
        yield f"survey-{code}.docx", survey.sheet_docx(passages)
        yield f"survey-{code}.key.json", survey.answer_key_json(passages)


def _unique_file_stems(names: Iterable[str]) -> list[str]:
    return make_names_unique(
        re.sub(r"\W+", "-", name)[:_LONGEST_STEM].strip("-") or "unnamed" for name in names
    )


def confusion_png(cells: Ints, classes: Sequence[str], title: str) -> bytes:
    """Draws a confusion matrix.

    Each cell is shaded by its share of its row. By raw counts, the cell for "no mark" would outweigh all
    others.
    """
    shares = cells / np.maximum(cells.sum(axis=1, keepdims=True), 1)
    figure = Figure((5.6, 5.4), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(shares):
        label = f"{cells[row, column]:,}\n{share:.0%}"
        axes.text(column, row, label, ha="center", va="center", color="white" if share > 0.55 else "black")
    axes.set_xticks(range(len(classes)), classes)
    axes.set_yticks(range(len(classes)), classes)
    axes.set(xlabel="Restored (count, and share of the row)", ylabel="Reference")
    axes.set_title(title, parse_math=False)
    return render_png(figure)


def render_png(figure: Figure) -> bytes:
    content = BytesIO()
    figure.savefig(content, format="png", dpi=120)
    return content.getvalue()
